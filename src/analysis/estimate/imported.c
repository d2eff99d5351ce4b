#include "analysis/estimate/imported.h"

#include "analysis/estimate/durations.h"
#include "base/memory.h"
#include "base/quantile.h"
#include "metric/catalog/name.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One counter over one row. */
typedef struct {
    double total, weighted, covered, first;
    size_t launches;
    const char *text, *reason;
    bool rounded, differs;
} value_sum;

struct wg_imported {
    const wg_recording *recording;
    int duration; /* the counter, or -1 */
    wg_imported_value *values;
    value_sum *sums;
    wg_value *totals;
    double *means, *times;
    const char **texts;
};

wg_imported *wg_imported_new(const wg_recording *recording)
{
    size_t count = recording->counter_count;
    wg_imported *imported = wg_alloc(1, sizeof *imported);
    *imported = (wg_imported){.recording = recording,
                              .duration = wg_recording_counter(recording, WG_DURATION),
                              .values = wg_alloc(count, sizeof(wg_imported_value)),
                              .sums = wg_alloc(count, sizeof(value_sum)),
                              .totals = wg_alloc(count, sizeof(wg_value)),
                              .means = wg_alloc(count, sizeof(double)),
                              .times = wg_alloc(recording->launch_count, sizeof(double)),
                              .texts = wg_alloc(count, sizeof(const char *))};
    return imported;
}

void wg_imported_free(wg_imported *imported)
{
    if (!imported)
        return;
    free(imported->values);
    free(imported->sums);
    free(imported->totals);
    free(imported->means);
    free(imported->times);
    free(imported->texts);
    free(imported);
}

static void add_launches(wg_imported *imported, const wg_value_list *list, size_t launches,
                         double weight)
{
    char *const *texts = imported->recording->imported->texts;
    size_t count = wg_value_list_read(list, imported->values);
    for (const wg_imported_value *f = imported->values; f < imported->values + count; f++) {
        value_sum *sum = &imported->sums[f->counter];
        if (f->kind == WG_IMPORTED_ABSENT) {
            sum->reason = texts[(size_t)f->value];
        } else if (f->kind == WG_IMPORTED_TEXT) {
            sum->differs |= sum->text && sum->text != texts[(size_t)f->value];
            sum->text = texts[(size_t)f->value];
        } else {
            sum->first = sum->launches ? sum->first : f->value;
            sum->differs |= f->value != sum->first;
            sum->rounded |= f->kind == WG_IMPORTED_ROUNDED;
            sum->total += f->value * (double)launches;
            sum->weighted += f->value * weight;
            sum->covered += weight;
            sum->launches += launches;
        }
    }
}

static wg_value value_of(const value_sum *sum, size_t launches, double weight, uint32_t caveats)
{
    if (!sum->launches)
        return (wg_value){.value = NAN,
                          .spread = NAN,
                          .basis = WG_MISSING,
                          .reason =
                              sum->text && sum->differs
                                  ? "it is text that differs between launches; see --by launch"
                              : sum->text   ? "it is text, and no number"
                              : sum->reason ? sum->reason
                                            : "the file does not give it for these launches"};
    return (wg_value){.value = sum->total,
                      .spread = sum->differs ? NAN : 0,
                      .coverage = sum->launches == launches ? 1 : sum->covered / weight,
                      .samples = (uint32_t)sum->launches,
                      .caveats = caveats,
                      .basis = sum->rounded ? WG_ROUNDED : WG_MEASURED};
}

static void take_time(wg_imported *imported, size_t timed, bool averaged, wg_row_totals *row)
{
    static const value_sum none = {.reason = "the file has no duration, nor cycles and a clock "
                                             "rate; add gpu__time_duration.sum to its metrics"};
    row->time =
        imported->duration < 0 ? value_of(&none, 0, 0, 0) : imported->totals[imported->duration];
    row->time.value /= 1e9;
    row->time.spread = NAN;
    /* Averages do not tell how the launches' times are spread. */
    row->median = wg_quantile(imported->times, averaged ? 0 : timed, 0.5) / 1e9;
    row->p95 = wg_quantile(imported->times, averaged ? 0 : timed, 0.95) / 1e9;
}

wg_row_totals wg_imported_totals(wg_imported *imported, const uint32_t *launches, size_t count)
{
    const wg_recording *recording = imported->recording;
    const wg_value_list *lists = recording->imported->lists;
    size_t timed = 0, sources = 0;
    bool averaged = false, by_time = true;
    for (size_t i = 0; i < count; i++) {
        const wg_value_list *list = &lists[launches[i]];
        averaged |= list->stands_for != 1;
        by_time &= list->nanoseconds > 0;
        if (!isnan(list->nanoseconds))
            imported->times[timed++] = list->nanoseconds;
    }
    memset(imported->sums, 0, recording->counter_count * sizeof *imported->sums);
    double all = 0;
    for (size_t i = 0, end = 0; i < count; i = end, sources++) {
        const wg_value_list *list = &lists[launches[i]];
        for (end = i + 1; end < count && lists[launches[end]].bytes == list->bytes;)
            end++;
        double weight = (by_time ? list->nanoseconds : 1) * (double)(end - i);
        add_launches(imported, list, end - i, weight);
        all += weight;
    }
    for (size_t k = 0; k < recording->counter_count; k++) {
        const value_sum *sum = &imported->sums[k];
        imported->totals[k] = value_of(sum, count, all, averaged ? WG_CAVEAT_AVERAGED : 0);
        imported->means[k] = !sum->launches ? NAN
                             : sum->differs ? sum->weighted / sum->covered
                                            : sum->first;
        imported->texts[k] = sum->launches || sum->differs ? NULL : sum->text;
    }
    wg_row_totals row = {.totals = imported->totals,
                         .means = imported->means,
                         .texts = imported->texts,
                         .as_printed = sources == 1,
                         .unweighted = !by_time};
    take_time(imported, timed, averaged, &row);
    return row;
}
