#include "metric/dag/value_notes.h"

#include <string.h>

enum { QUOTED = 120, MAX_NAMED = 6, MAX_VISITED = 1024 };

/* `text` is for JSON, CSV and `explain`. Tables have `for_reader`, or else the same. They leave out
 * what only says how an estimate was made, since its mark and its error say how far to trust it. */
static const struct {
    uint32_t caveat;
    const char *text, *for_reader;
} caveats[] = {
    {WG_CAVEAT_DRIFT, "drift: the work of a launch changes over the run",
     "the work of a launch changes over the run, so no one launch need be like this"},
    {WG_CAVEAT_BORROWED, "partly taken from similar launches", ""},
    {WG_CAVEAT_UNSAMPLED, "some launches took far more or less time than any sample",
     "some launches took far more or less time than any that was measured, so this is a rough "
     "guess"},
    {WG_CAVEAT_REPLAYED, "from replayed launches, which find warm caches",
     "measured by running a launch again, with its data already cached, so times and DRAM traffic "
     "may be low"},
    {WG_CAVEAT_TIME_FILLED,
     "measuring disturbed some launches, so their times are taken from similar ones", ""},
    {WG_CAVEAT_INTERRUPTED, "the time includes another process's turns on the GPU", NULL},
    {WG_CAVEAT_DELAYED,
     "a few launches seem to have been held up, as by page faults in managed memory or another "
     "process on the GPU",
     NULL},
    {WG_CAVEAT_RESCALED, "elapsed cycles are scaled to the traced time", NULL},
    {WG_CAVEAT_AVERAGED, "from the file's average over several launches", NULL},
    {WG_CAVEAT_UNDECIDABLE,
     "includes approximate reciprocals or roots (as under -use_fast_math), where machine code does "
     "not tell a/b from a*(1/b) or from the inside of a library function",
     NULL},
};

const char *wg_note_for_reader(const char *part, const char *unit)
{
    for (size_t i = 0; i < WG_COUNT(caveats); i++) {
        if (strcmp(part, caveats[i].text) != 0)
            continue;
        /* What the caches hold changes no count of arithmetic. */
        if (caveats[i].caveat == WG_CAVEAT_REPLAYED && wg_listed("flop flop/s op op/s", unit))
            return NULL;
        const char *words = caveats[i].for_reader ? caveats[i].for_reader : part;
        return *words ? words : NULL;
    }
    return part;
}

const char *wg_value_note(wg_sheet *sheet, const wg_cell *cell)
{
    const char *note = cell->note;
    for (size_t i = 0; i < WG_COUNT(caveats); i++)
        if (cell->caveats & caveats[i].caveat)
            note = wg_sheet_note(sheet, note, caveats[i].text);
    return note;
}

/* The names nearest to the node that `record` knows without the user's definitions, and that the
 * row lacks. False if there are too many to list. */
static bool list_to_record(const wg_sheet *sheet, wg_node_id root, wg_string_set *names)
{
    wg_node_id pending[MAX_VISITED] = {root};
    for (size_t next = 0, count = 1; next < count; next++) {
        const wg_node *node = &sheet->dag->nodes[pending[next]];
        if (wg_sheet_cell(sheet, pending[next])->basis != WG_MISSING)
            continue;
        if (node->kind == WG_NODE_NAME && (!node->definition || node->definition->stanza)) {
            wg_string_set_add(names, node->text);
            continue;
        }
        uint32_t children = node->kind == WG_NODE_FORMULA ? 1 : node->child_count;
        if (count + children > MAX_VISITED)
            return false;
        for (uint32_t i = 0; i < children; i++)
            pending[count++] = node->children[i];
    }
    return names->count > 0 && names->count <= MAX_NAMED;
}

static char *not_collected(const wg_sheet *sheet, wg_node_id id, const wg_node *lack)
{
    if (sheet->dag->scope.imported)
        return wg_format("the file has no %s, nor what it follows from", lack->text);
    char *text = wg_format("%s was not collected; record with ", lack->text);
    wg_string_set names = {0};
    bool listed = list_to_record(sheet, id, &names);
    char *list = wg_string_set_join(&names, ",", ",");
    if (listed)
        wg_append(&text, "--metrics %s", list);
    else
        wg_append(&text, "the --define or --section that asks for it");
    free(list);
    wg_string_set_clear(&names);
    return text;
}

static char *quoting(const char *before, const wg_node *node, const char *after)
{
    bool cut = node->length > QUOTED;
    char *text = wg_format("%s%.*s%s%s", before, cut ? QUOTED : (int)node->length, node->text,
                           cut ? "..." : "", after);
    for (char *c = text; *c; c++)
        *c = (char)((unsigned char)*c < ' ' ? ' ' : *c);
    return text;
}

char *wg_value_reason(const wg_sheet *sheet, wg_node_id node, const char *input_reason)
{
    const wg_node *cause = &sheet->dag->nodes[wg_sheet_cell(sheet, node)->cause];
    if (cause->kind == WG_NODE_LACK || cause->kind == WG_NODE_FORMULA)
        return cause->note_or_reason ? wg_strdup(cause->note_or_reason)
                                     : not_collected(sheet, node, cause);
    if (cause->kind == WG_NODE_INPUT && cause->input == WG_INPUT_INSTRUCTIONS)
        return wg_strdup(input_reason);
    if (cause->kind == WG_NODE_INPUT)
        return wg_format("no %s for this row: %s",
                         cause->input == WG_INPUT_TIME ? "time" : cause->text, input_reason);
    if (cause->op == WG_OP_DIVIDE && wg_sheet_cell(sheet, cause->children[1])->whole == 0)
        return quoting("division by zero: ", &sheet->dag->nodes[cause->children[1]], " is 0");
    return quoting("overflow: ", cause, " is too large for a double");
}

const char *wg_formula_lead(const wg_node *formula)
{
    static const char *const leads[] = {[WG_FORMULA_EXACT] = "",
                                        [WG_FORMULA_IF_ZERO] = "0 if this is 0: ",
                                        [WG_FORMULA_AT_MOST] = "at most ",
                                        [WG_FORMULA_AT_LEAST] = "at least ",
                                        [WG_FORMULA_BOUND] = "at most "};
    return leads[formula->formula_kind];
}
