#include "analysis/estimate/estimate.h"

#include "analysis/estimate/fit.h"
#include "analysis/estimate/gaps.h"
#include "analysis/estimate/imported.h"
#include "analysis/estimate/sums.h"
#include "base/memory.h"
#include "base/quantile.h"

#include <math.h>
#include <stdlib.h>

/* A row's time counts as measured while no more of it than the first share was filled in, and
 * needs no note below the second. */
static const double MAX_FILLED_SHARE = 0.2, NOTED_FILLED_SHARE = 0.1;

/* Being held up makes a row's time misleading beyond this share of it. */
static const double NOTED_DELAY_SHARE = 0.1;

/* How far off a time that was filled in may be. */
static const double FILLED_ERROR = 0.15;

struct wg_estimator {
    const wg_recording *recording;
    wg_imported *imported; /* which then does all the work */
    wg_model model;
    wg_sums *sums;
    wg_gaps *gaps;
    wg_value *totals;
    double *means;
    double *times; /* scratch, for each launch */
};

wg_estimator *wg_estimator_new(const wg_recording *recording)
{
    wg_estimator *estimator = wg_alloc(1, sizeof *estimator);
    estimator->recording = recording;
    if (recording->imported) {
        estimator->imported = wg_imported_new(recording);
        return estimator;
    }
    estimator->model = wg_fit_model(recording);
    estimator->sums = wg_sums_new(&estimator->model);
    estimator->gaps = wg_gaps_new(&estimator->model);
    estimator->totals = wg_alloc(recording->counter_count, sizeof *estimator->totals);
    estimator->means = wg_alloc(recording->counter_count, sizeof *estimator->means);
    estimator->times = wg_alloc(recording->launch_count, sizeof *estimator->times);
    return estimator;
}

void wg_estimator_free(wg_estimator *estimator)
{
    if (!estimator)
        return;
    wg_imported_free(estimator->imported);
    wg_gaps_free(estimator->gaps);
    wg_sums_free(estimator->sums);
    wg_model_free(&estimator->model);
    free(estimator->totals);
    free(estimator->means);
    free(estimator->times);
    free(estimator);
}

const wg_model *wg_estimator_model(const wg_estimator *estimator)
{
    return estimator->imported ? NULL : &estimator->model;
}

bool wg_estimator_is_shared(const wg_estimator *estimator, uint32_t device)
{
    return !estimator->imported && estimator->model.samples.turns.devices[device].is_shared;
}

double wg_estimator_duration(const wg_estimator *estimator, uint32_t launch)
{
    return estimator->imported ? estimator->recording->imported->lists[launch].nanoseconds
                               : wg_duration(&estimator->model.durations, launch);
}

static wg_value missing(const char *reason)
{
    return (wg_value){.value = NAN, .spread = NAN, .basis = WG_MISSING, .reason = reason};
}

static void tally_time(wg_estimator *estimator, const uint32_t *launches, size_t count,
                       wg_row_totals *tally)
{
    const wg_durations *durations = &estimator->model.durations;
    double sums[WG_DURATION_FILLED + 1] = {0};
    size_t counts[WG_DURATION_FILLED + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        wg_duration_source source = wg_duration_source_of(durations, launches[i]);
        sums[source] += wg_duration(durations, launches[i]);
        counts[source]++;
    }
    wg_duration_source best = counts[WG_DURATION_TRACED]     ? WG_DURATION_TRACED
                              : counts[WG_DURATION_REPLAYED] ? WG_DURATION_REPLAYED
                                                             : WG_DURATION_FILLED;
    size_t listed = 0;
    for (size_t i = 0; i < count; i++)
        if (wg_duration_source_of(durations, launches[i]) == best)
            estimator->times[listed++] = wg_duration(durations, launches[i]);
    tally->median = wg_quantile(estimator->times, listed, 0.5) / 1e9;
    tally->p95 = wg_quantile(estimator->times, listed, 0.95) / 1e9;
    if (listed == 0) {
        tally->time = missing("no launch of it ran undisturbed and was traced");
        return;
    }
    double total = sums[WG_DURATION_TRACED] + sums[WG_DURATION_REPLAYED] + sums[WG_DURATION_FILLED];
    bool measured =
        !counts[WG_DURATION_UNKNOWN] && sums[WG_DURATION_FILLED] <= MAX_FILLED_SHARE * total;
    tally->time = (wg_value){
        .value = total / 1e9,
        .spread = NAN,
        .coverage = 1 - (double)counts[WG_DURATION_UNKNOWN] / (double)count,
        .samples = (uint32_t)(counts[WG_DURATION_TRACED] + counts[WG_DURATION_REPLAYED]),
        .caveats =
            (sums[WG_DURATION_FILLED] > NOTED_FILLED_SHARE * total ? WG_CAVEAT_TIME_FILLED : 0U) |
            (counts[WG_DURATION_REPLAYED] ? WG_CAVEAT_REPLAYED : 0U),
        .basis = measured ? WG_MEASURED : WG_ESTIMATED,
        .error = measured || total == 0 ? 0 : FILLED_ERROR * sums[WG_DURATION_FILLED] / total,
    };
}

/* Marks a time of which a notable share was lost to other things. Where no sample has ruled out
 * that delayed launches did more work, the work's error allows for that. */
static void allow_for_delays(wg_estimator *estimator, const uint32_t *launches, size_t count,
                             wg_value *time)
{
    const wg_samples *samples = &estimator->model.samples;
    const wg_durations *durations = &estimator->model.durations;
    bool has_delays = durations->delayed.words;
    if (!(samples->turns.any_shared || has_delays) || !(time->value > 0))
        return;
    double in_turns = 0, in_delays = 0;
    for (const uint32_t *launch = launches; launch < launches + count; launch++) {
        double lost = fmax(0, wg_duration(durations, *launch) - wg_work_time(durations, *launch));
        if (wg_turns_of_launch(&samples->turns, *launch)->is_shared)
            in_turns += lost / 1e9 / time->value;
        else if (has_delays && wg_subset_has(&durations->delayed, *launch))
            in_delays += lost / 1e9 / time->value;
    }
    time->caveats |= (in_turns > NOTED_DELAY_SHARE ? WG_CAVEAT_INTERRUPTED : 0U) |
                     (in_delays > NOTED_DELAY_SHARE ? WG_CAVEAT_DELAYED : 0U);
    for (size_t k = 0; durations->delays_may_be_work && k < samples->counter_count; k++) {
        wg_value *total = &estimator->totals[k];
        if (total->basis == WG_ESTIMATED && samples->traits[k].nature == WG_NATURE_WORK) {
            total->error += in_delays / (1 - in_delays);
            total->caveats |= time->caveats & WG_CAVEAT_DELAYED;
        }
    }
}

/* The launches may lack it for different reasons. The weightiest among a few is given. */
static const char *why_missing(wg_estimator *estimator, const uint32_t *launches, size_t count,
                               size_t counter)
{
    enum { ASKED = 32 };
    const uint32_t *cells = estimator->model.cells.of_launch;
    if (count == 0)
        return "no kernel was launched";
    uint32_t chosen = cells[launches[0]];
    wg_gap weightiest = WG_GAP_NONE;
    for (size_t i = 0; count > 1 && i < count; i += 1 + count / ASKED) {
        wg_gap gap = wg_gaps_explain(estimator->gaps, cells[launches[i]], counter).gap;
        chosen = gap > weightiest ? cells[launches[i]] : chosen;
        weightiest = gap > weightiest ? gap : weightiest;
    }
    return wg_gaps_explain(estimator->gaps, chosen, counter).reason;
}

wg_row_totals wg_estimator_totals(wg_estimator *estimator, const uint32_t *launches, size_t count)
{
    if (estimator->imported)
        return wg_imported_totals(estimator->imported, launches, count);
    const wg_recording *recording = estimator->recording;
    wg_row_totals tally = {.totals = estimator->totals, .means = estimator->means};
    tally_time(estimator, launches, count, &tally);
    wg_sums_over(estimator->sums, launches, count, estimator->totals, estimator->means);
    allow_for_delays(estimator, launches, count, &tally.time);
    for (size_t k = 0; k < recording->counter_count; k++)
        if (estimator->totals[k].basis == WG_MISSING && !estimator->totals[k].reason)
            estimator->totals[k].reason = why_missing(estimator, launches, count, k);
    return tally;
}
