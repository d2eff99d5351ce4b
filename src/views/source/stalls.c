#include "views/source/stalls.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MOST_REASONS = 3 };

/* The least share of a row's samples that makes a main reason, of a kernel's that makes a hot row,
 * and of a row's traffic that makes its excess worth a word. */
static const double MAIN_REASON = 0.1, HOT_ROW = 0.03, NOTABLE_EXCESS = 0.1;

/* Fills in the reasons that have samples, the first with most, and returns their number. */
static size_t rank_reasons(const wg_stalls *stalls, size_t reasons[WG_STALL_REASONS])
{
    size_t count = 0;
    for (size_t reason = 0; reason < WG_STALL_REASONS; reason++) {
        if (stalls->by_reason[reason] == 0)
            continue;
        size_t at = count++;
        for (; at && stalls->by_reason[reasons[at - 1]] < stalls->by_reason[reason]; at--)
            reasons[at] = reasons[at - 1];
        reasons[at] = reason;
    }
    return count;
}

/* NULL unless one instruction or line is behind most of the row's samples of this reason. */
static const wg_awaited *awaited_of(const wg_source_row *row, size_t reason)
{
    return reason < WG_AWAITING_REASONS && row->awaited[reason].step &&
                   row->awaited[reason].samples > row->stalls.by_reason[reason] / 3
               ? &row->awaited[reason]
               : NULL;
}

static const char *reason_words(const wg_source_row *row, size_t reason)
{
    const wg_awaited *awaited = awaited_of(row, reason);
    return wg_stall_reason_words(reason, awaited ? &awaited->step->instruction : NULL);
}

/* Says nothing of a load on the row's own line. */
static void append_awaited(char **text, const wg_source_breakdown *source, const wg_source_row *row,
                           const wg_awaited *awaited)
{
    wg_line line = awaited->step->line;
    const char *opcode = awaited->step->instruction.opcode->name;
    if (source->view != WG_SOURCE_BY_LINE || !line.file)
        wg_append(text, " (%s at %04x)", opcode, awaited->offset);
    else if (strcmp(line.file, row->name) != 0)
        wg_append(text, " (%s at %s:%u)", opcode, basename(line.file), line.number);
    else if (line.number != row->number)
        wg_append(text, " (%s on line %u)", opcode, line.number);
}

/* "global memory 91% (LDG on line 12), its turn 10%" */
static char *main_reasons(const wg_source_breakdown *source, const wg_source_row *row)
{
    size_t reasons[WG_STALL_REASONS], count = rank_reasons(&row->stalls, reasons);
    char *text = NULL;
    for (size_t i = 0; i < count && i < MOST_REASONS; i++) {
        double share = row->stalls.by_reason[reasons[i]] / row->stalls.total;
        if (i && share < MAIN_REASON)
            break;
        wg_append(&text, "%s%s %s", i ? ", " : "", reason_words(row, reasons[i]),
                  wg_number_percent(100 * share).text);
        if (source->view != WG_SOURCE_BY_OPCODE && awaited_of(row, reasons[i]))
            append_awaited(&text, source, row, awaited_of(row, reasons[i]));
    }
    return text;
}

static void put_awaited(wg_item *record, const wg_source_row *row)
{
    const wg_awaited *most = row->awaited;
    for (size_t reason = 1; reason < WG_AWAITING_REASONS; reason++)
        most = row->awaited[reason].samples > most->samples ? &row->awaited[reason] : most;
    if (!most->step)
        return;
    wg_item *own = wg_put_record(record, "waits_for");
    if (most->step->line.file) {
        wg_put_text(own, "file", most->step->line.file);
        wg_put_number(own, "line", most->step->line.number);
    }
    wg_put_number(own, "offset", most->offset);
    wg_put_text(own, "opcode", most->step->instruction.opcode->name);
    wg_put_number(own, "samples", most->samples);
}

void wg_put_stalls(wg_item *record, const wg_source_breakdown *source, const wg_source_row *row)
{
    if (source->stalls.total == 0)
        return;
    double share = row->stalls.total / source->stalls.total;
    wg_put_number(record, "stall_samples", row->stalls.total);
    wg_put_number(record, "stall_share", share);
    size_t reasons[WG_STALL_REASONS], count = rank_reasons(&row->stalls, reasons);
    wg_item *stalls = wg_put_record(record, "stall_reasons");
    for (size_t i = 0; i < count; i++)
        wg_put_number(stalls, wg_stall_reason_name(reasons[i]), row->stalls.by_reason[reasons[i]]);
    if (count && source->stalls.total >= WG_ENOUGH_SAMPLES)
        wg_hide(wg_put_number(record, "shown_share", share));
    if (count && row->stalls.total >= WG_ENOUGH_FOR_REASONS) {
        wg_put_sentence(record, "stalls", main_reasons(source, row));
        wg_hide(wg_put_text(record, "main_stall", reason_words(row, reasons[0])));
    }
    if (source->view != WG_SOURCE_BY_OPCODE)
        put_awaited(record, row);
}

char *wg_stall_note(const wg_query *query, const wg_source_breakdown *source)
{
    const wg_selection *selection = query->selection;
    if (!query->recording->stall_count)
        return NULL;
    if (source->stall_problem)
        return wg_format("samples of stalls are left out: %s", source->stall_problem);
    if (source->stalls.total == 0)
        return wg_strdup("it has no samples of stalls: launch it more often, or record it alone "
                         "with -k");
    if (source->stalls.total < WG_ENOUGH_SAMPLES)
        return wg_format("%.0f sample%s of stalls: too few to say where it waits; launch it more "
                         "often, or record it alone with -k",
                         source->stalls.total, wg_plural((size_t)source->stalls.total, "s"));
    if (selection && (selection->skip || selection->count || selection->range.text))
        return wg_strdup("samples of stalls are of all its launches, and not only the chosen ones");
    return NULL;
}

size_t wg_hot_rows(const wg_source_breakdown *source, const wg_source_row **rows, size_t most)
{
    size_t count = 0;
    double least = fmax(HOT_ROW * source->stalls.total, WG_ENOUGH_FOR_REASONS);
    for (size_t r = 0; source->stalls.total >= WG_ENOUGH_SAMPLES && r < source->count; r++) {
        const wg_source_row *row = &source->rows[r];
        double held = wg_stalls_held(&row->stalls);
        if (held < least || (count == most && held <= wg_stalls_held(&rows[count - 1]->stalls)))
            continue;
        size_t at = count < most ? count++ : count - 1;
        for (; at && wg_stalls_held(&rows[at - 1]->stalls) < held; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
    return count;
}

/* `slot` is that of some traffic, which the slot of its excess follows. */
static void append_excess(char **text, const wg_work *work, size_t slot, const char *what)
{
    double moved = work->slots[slot], excess = work->slots[slot + 1];
    if (!(work->uncounted >> slot & 1) && excess > NOTABLE_EXCESS * moved && excess < moved)
        wg_append(text, "; %.3g times the %s needed", moved / (moved - excess), what);
}

static void say_code(wg_sink *sink, const char *code)
{
    char *safe = wg_text_safe(code);
    char *fitted = wg_text_fit(safe, WG_PAGE_WIDTH - WG_SUMMARY_TITLE - 4);
    wg_say_as(sink, (wg_sentence){"", .title_width = WG_SUMMARY_TITLE + 4}, fitted);
    free(safe);
}

void wg_say_hot_rows(wg_sink *sink, const wg_source_breakdown *source, size_t most,
                     wg_source_text *text)
{
    const wg_source_row **rows = wg_alloc(most, sizeof(wg_source_row *));
    size_t count = source->view == WG_SOURCE_BY_OPCODE ? 0 : wg_hot_rows(source, rows, most);
    for (size_t i = 0; i < count; i++) {
        const wg_source_row *row = rows[i];
        bool is_line = source->view == WG_SOURCE_BY_LINE;
        char *words = !is_line     ? wg_format("The instruction at %04x", row->number)
                      : *row->name ? wg_format("%s:%u", basename(row->name), row->number)
                                   : wg_strdup("Code with no line");
        char *reasons = main_reasons(source, row);
        wg_append(&words, ", with %s of the samples: %s",
                  wg_number_percent(100 * row->stalls.total / source->stalls.total).text, reasons);
        free(reasons);
        append_excess(&words, &row->work, WG_WORK_SECTORS, "sectors");
        append_excess(&words, &row->work, WG_WORK_WAVEFRONTS, "wavefronts");
        wg_say_sentence(sink, WG_SUMMARY_TITLE, i ? "" : "Look at", words);
        const char *code =
            is_line ? wg_source_text_line(text, row->name, row->number) : row->instruction;
        if (code && *code)
            say_code(sink, code);
    }
    free(rows);
}
