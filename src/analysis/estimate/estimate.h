/* From a recording's samples to the time and the counters of any set of its launches.
 * docs/dev/sampling.md gives the method, and fit.c the order of its steps. */
#ifndef WG_ANALYSIS_ESTIMATE_ESTIMATE_H
#define WG_ANALYSIS_ESTIMATE_ESTIMATE_H

#include "analysis/estimate/row_totals.h"
#include "store/recording.h"

typedef struct wg_estimator wg_estimator;

/* The recording must outlive the estimator. */
wg_estimator *wg_estimator_new(const wg_recording *recording);
void wg_estimator_free(wg_estimator *estimator);

/* For the estimator's own parts. NULL for an import. */
const struct wg_model *wg_estimator_model(const wg_estimator *estimator);

/* Whether other processes took turns on the device. */
bool wg_estimator_is_shared(const wg_estimator *estimator, uint32_t device);

/* A launch's nanoseconds: traced, or else those of launches like it, or else its replay's. NaN if
 * there are none of these. */
double wg_estimator_duration(const wg_estimator *estimator, uint32_t launch);

/* `launches` are indices in rising order. Elapsed cycles and gpu__time_duration come out matching
 * the row's time, whatever the span over which they were read. */
wg_row_totals wg_estimator_totals(wg_estimator *estimator, const uint32_t *launches, size_t count);

/* In place of a row: a stretch of time over which a whole device was sampled. */
typedef struct {
    uint32_t device;
    double nanoseconds;
    const double *values; /* for each of the recording's counters; NaN if it was not sampled */
} wg_stretch;

#endif
