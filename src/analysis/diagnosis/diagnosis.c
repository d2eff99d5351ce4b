#include "analysis/diagnosis/diagnosis.h"

#include "analysis/diagnosis/typical.h"
#include "analysis/origin_of_row.h"
#include "base/id_map.h"
#include "base/memory.h"
#include "metric/language/comparison.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The share of a roof that a mended kernel is taken to reach. */
static const double ATTAINABLE = 0.85;

typedef enum { METRIC, REACHED, SHARE, MEDIAN } operand_kind;

typedef struct {
    operand_kind kind;
    size_t index; /* of the metric, or of the roof */
    const char *name;
} operand;

typedef struct {
    wg_comparison comparison;
    operand left, right;
} condition;

typedef struct {
    const wg_stanza *stanza;
    condition conditions[WG_MAX_CONDITIONS], exception;
    size_t condition_count;
    bool has_exception;
    operand evidence[WG_MAX_EVIDENCE];
    size_t evidence_count;
    operand leaves;
    bool of_shape; /* it names a property of a launch */
} rule;

struct wg_diagnoser {
    const wg_query *query;
    wg_evaluator *evaluator;
    wg_roof_reader *roofs;
    rule *rules;
    size_t rule_count;
    wg_string_set names; /* of the operands */
    /* Those of single launches, of which there can be millions, by class and rule. */
    wg_id_map *place_index;
    wg_fault_place *places;
    size_t place_count;
};

/* The rules are ours and tested, so a malformed one is a bug. */
static operand operand_of(wg_diagnoser *diagnoser, const char *text, size_t length)
{
    operand result = {.name = wg_string_set_intern(&diagnoser->names, "%.*s", (int)length, text)};
    if (!strcmp(result.name, "reached"))
        result.kind = REACHED;
    else if (!strcmp(result.name, "median"))
        result.kind = MEDIAN;
    else if (wg_starts_with(result.name, "reached_"))
        for (result.kind = SHARE; strcmp(result.name + strlen("reached_"),
                                         wg_roof_kind_of((wg_roof_id)result.index).name) != 0;)
            result.index++;
    else
        result.index = wg_evaluator_builtin(diagnoser->evaluator, result.name);
    return result;
}

static condition condition_of(wg_diagnoser *diagnoser, const char *text)
{
    condition own;
    if (!wg_comparison_parse(&own.comparison, text))
        abort();
    own.left = operand_of(diagnoser, own.comparison.left.text, strlen(own.comparison.left.text));
    own.right = operand_of(diagnoser, own.comparison.right.text, strlen(own.comparison.right.text));
    return own;
}

static void read_rule(wg_diagnoser *diagnoser, const wg_stanza *stanza, rule *r)
{
    r->stanza = stanza;
    for (size_t i = 0; i < stanza->field_count; i++) {
        if (!strcmp(stanza->fields[i].key, "when")) {
            assert(r->condition_count < WG_MAX_CONDITIONS);
            r->conditions[r->condition_count++] = condition_of(diagnoser, stanza->fields[i].value);
        }
        r->of_shape |= strstr(stanza->fields[i].value, "launch__") != NULL;
    }
    const char *exception = wg_stanza_value(stanza, "except");
    r->has_exception = exception;
    if (exception)
        r->exception = condition_of(diagnoser, exception);
    const char *leaves = wg_stanza_value(stanza, "leaves");
    r->leaves = operand_of(diagnoser, leaves, strlen(leaves));
    for (const char *at = wg_stanza_value(stanza, "say"); (at = strchr(at, '{')); at++) {
        assert(r->evidence_count < WG_MAX_EVIDENCE);
        r->evidence[r->evidence_count++] = operand_of(diagnoser, at + 1, strcspn(at + 1, ":}"));
    }
}

wg_diagnoser *wg_diagnoser_new(const wg_query *query, const wg_roof_options *options)
{
    wg_diagnoser *diagnoser = wg_alloc(1, sizeof *diagnoser);
    diagnoser->query = query;
    diagnoser->evaluator = query->evaluator;
    diagnoser->roofs = wg_roof_reader_new(query->recording, query->evaluator, options);
    const wg_stanza *stanzas = wg_stanzas("rules.txt", &diagnoser->rule_count);
    diagnoser->rules = wg_alloc(diagnoser->rule_count, sizeof *diagnoser->rules);
    for (size_t i = 0; i < diagnoser->rule_count; i++)
        read_rule(diagnoser, &stanzas[i], &diagnoser->rules[i]);
    return diagnoser;
}

void wg_diagnoser_free(wg_diagnoser *diagnoser)
{
    if (!diagnoser)
        return;
    wg_roof_reader_free(diagnoser->roofs);
    wg_string_set_clear(&diagnoser->names);
    wg_id_map_clear(&diagnoser->place_index);
    free(diagnoser->places);
    free(diagnoser->rules);
    free(diagnoser);
}

typedef struct {
    wg_evaluator *evaluator;
    const wg_bottleneck *bottleneck;
    double median; /* seconds */
} facts;

/* NaN if missing, which fails every comparison. */
static double value_of(const facts *row, const operand *o)
{
    switch (o->kind) {
    case REACHED:
        return row->bottleneck->kind == WG_BOTTLENECK_UNKNOWN ? NAN
                                                              : 100 * row->bottleneck->reached;
    case SHARE:
        return 100 * row->bottleneck->shares[o->index];
    case MEDIAN:
        return row->median;
    default:
        break;
    }
    wg_value value = wg_evaluator_value(row->evaluator, o->index).value;
    /* An export may give launches' sizes without their shapes, and then there is only the mean. */
    return value.caveats & WG_CAVEAT_MEAN && strstr(o->name, "launch__") ? NAN : value.value;
}

/* What the rule leaves of the time, or the roofs that mending it does not relieve, if that is more.
 */
static double share_saved(const facts *row, const rule *r)
{
    double left = value_of(row, &r->leaves);
    if (isnan(left) || row->bottleneck->kind == WG_BOTTLENECK_UNKNOWN)
        return NAN;
    for (wg_roof_id id = 0; id < WG_ROOF_COUNT; id++)
        if (!wg_listed(wg_stanza_value(r->stanza, "relieves"), wg_roof_kind_of(id).name))
            left = fmax(left, row->bottleneck->shares[id] / ATTAINABLE);
    return 1 - fmin(1, fmax(0, left));
}

static bool is_met(const facts *row, const condition *c)
{
    return wg_comparison_holds(&c->comparison, value_of(row, &c->left), value_of(row, &c->right));
}

static bool holds(const facts *row, const rule *r, wg_finding *finding)
{
    for (size_t i = 0; i < r->condition_count; i++)
        if (!is_met(row, &r->conditions[i]))
            return false;
    if (r->has_exception && is_met(row, &r->exception))
        return false;
    *finding =
        (wg_finding){r->stanza->title, wg_stanza_value(r->stanza, "say"),
                     .evidence_count = r->evidence_count, .saving_share = share_saved(row, r)};
    for (size_t i = 0; i < r->condition_count; i++) {
        finding->sides[i][0] = value_of(row, &r->conditions[i].left);
        finding->sides[i][1] = value_of(row, &r->conditions[i].right);
    }
    for (size_t i = 0; i < r->evidence_count; i++) {
        finding->evidence[i].name = r->evidence[i].name;
        finding->evidence[i].value = value_of(row, &r->evidence[i]);
        if (!isfinite(finding->evidence[i].value))
            return false;
    }
    return true;
}

static bool is_explained(const wg_diagnosis *diagnosis, const rule *r)
{
    for (size_t i = 0; i < diagnosis->finding_count; i++)
        if (wg_listed(wg_stanza_value(r->stanza, "unless"), diagnosis->findings[i].rule))
            return true;
    return false;
}

/* Of one rule in one row. */
typedef struct {
    double share; /* of the time for which it holds */
    wg_finding finding;
} verdict;

/* Tries the rules on the evaluator's launches, which have this share of the row's time. */
static void try_rules(const wg_diagnoser *diagnoser, const facts *known, bool of_shape,
                      double share, verdict *verdicts)
{
    wg_finding finding;
    for (size_t i = 0; i < diagnoser->rule_count; i++) {
        if (diagnoser->rules[i].of_shape != of_shape ||
            !holds(known, &diagnoser->rules[i], &finding))
            continue;
        if (verdicts[i].share == 0)
            verdicts[i].finding = finding;
        verdicts[i].share += share;
    }
}

/* `source` is the row's breakdown by instruction, which is worked out when first needed. */
static wg_fault_place find_place(const wg_query *query, const wg_row *row, const char *at,
                                 wg_source_breakdown *source)
{
    if (!strcmp(at, "launch")) {
        wg_main_origin origin = wg_main_origin_of(query, row);
        bool is_known = origin.line && origin.line->line && origin.share > 0.5;
        return is_known ? (wg_fault_place){.line = {origin.line->file, origin.line->line}}
                        : (wg_fault_place){0};
    }
    if (!query->recording->listing_count || row->whole_graph)
        return (wg_fault_place){0};
    if (source->view != WG_SOURCE_BY_INSTRUCTION)
        *source = wg_source_of(wg_profile_counts(query->profile), row->launches, row->count,
                               WG_SOURCE_BY_INSTRUCTION);
    return wg_fault_place_of(source, at);
}

static wg_fault_place place_of(wg_diagnoser *diagnoser, const wg_row *row, size_t rule_index,
                               wg_source_breakdown *source)
{
    const wg_query *query = diagnoser->query;
    const char *at = wg_stanza_value(diagnoser->rules[rule_index].stanza, "at");
    if (row->count != 1 || !strcmp(at, "launch"))
        return find_place(query, row, at, source);
    uint64_t key = wg_hash(query->recording->launches[*row->launches].class_index, rule_index);
    uint32_t index = (uint32_t)diagnoser->place_count;
    if (!wg_id_map_get(diagnoser->place_index, key, &index)) {
        wg_fault_place place = find_place(query, row, at, source);
        *WG_APPEND(diagnoser->places, diagnoser->place_count) = place;
        wg_id_map_put(&diagnoser->place_index, key, index);
    }
    return diagnoser->places[index];
}

/* Puts it last, or before the first finding that its rule outranks. */
static void add_finding(wg_diagnosis *diagnosis, const rule *r, const wg_finding *finding)
{
    wg_finding *end = WG_APPEND(diagnosis->findings, diagnosis->finding_count);
    wg_finding *place = diagnosis->findings;
    while (place < end && !wg_listed(wg_stanza_value(r->stanza, "outranks"), place->rule))
        place++;
    memmove(place + 1, place, (size_t)(end - place) * sizeof *place);
    *place = *finding;
}

wg_diagnosis wg_diagnosis_of(wg_diagnoser *diagnoser, const wg_row *row,
                             const wg_row_totals *totals)
{
    wg_evaluator *evaluator = diagnoser->evaluator;
    wg_diagnosis diagnosis = {.roofs = wg_roofs_of(diagnoser->roofs, row)};
    diagnosis.bottleneck = wg_bottleneck_of(&diagnosis.roofs, row->seconds);
    wg_typical typical;
    wg_typical_find(&typical, diagnoser->query->recording, wg_evaluator_estimator(evaluator), row);
    /* An export's averages do not tell how long any launch took. */
    facts known = {evaluator, &diagnosis.bottleneck, isnan(totals->median) ? NAN : typical.seconds};
    verdict *verdicts = wg_alloc(diagnoser->rule_count, sizeof *verdicts);
    try_rules(diagnoser, &known, false, 1, verdicts);
    for (size_t i = 0; i < typical.group_count; i++) {
        wg_evaluator_row(evaluator, typical.groups[i].launches, typical.groups[i].count);
        try_rules(diagnoser, &known, true, typical.groups[i].share, verdicts);
    }
    if (typical.one_shape)
        try_rules(diagnoser, &known, true, 1, verdicts);
    else
        wg_evaluator_row(evaluator, row->launches, row->count);
    wg_source_breakdown source = {0};
    for (size_t i = 0; i < diagnoser->rule_count; i++) {
        if (verdicts[i].share <= 0.5 || is_explained(&diagnosis, &diagnoser->rules[i]))
            continue;
        wg_finding *finding = &verdicts[i].finding;
        finding->place = place_of(diagnoser, row, i, &source);
        finding->saving_share *= verdicts[i].share * diagnosis.bottleneck.coverage;
        finding->saving = row->seconds > 0 ? finding->saving_share * row->seconds : NAN;
        add_finding(&diagnosis, &diagnoser->rules[i], finding);
    }
    free(source.rows);
    free(verdicts);
    return diagnosis;
}

void wg_diagnosis_clear(wg_diagnosis *diagnosis)
{
    free(diagnosis->findings);
    *diagnosis = (wg_diagnosis){0};
}

/* A known limit with no saving, which is NaN, goes before an unknown one. */
static double rank_of(const wg_bottleneck *bottleneck)
{
    return bottleneck->kind == WG_BOTTLENECK_UNKNOWN ? -2 : fmax(bottleneck->saving, -1);
}

static int by_saving(const void *left, const void *right)
{
    const wg_diagnosis *a = left, *b = right;
    double x = rank_of(&a->bottleneck), y = rank_of(&b->bottleneck);
    return x != y ? (x < y) - (x > y) : (a->row > b->row) - (a->row < b->row);
}

void wg_diagnoses_rank(wg_diagnosis *diagnoses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        diagnoses[i].row = i;
    qsort(diagnoses, count, sizeof *diagnoses, by_saving);
}

void wg_diagnoses_free(wg_diagnosis *diagnoses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        wg_diagnosis_clear(&diagnoses[i]);
    free(diagnoses);
}

bool wg_idleness_matters(const wg_breakdown *breakdown)
{
    const double notable = 0.25;
    return wg_idle_is_own(breakdown) && breakdown->seconds[WG_PART_IDLE] - breakdown->tracing >
                                            notable * (breakdown->total - breakdown->tracing);
}
