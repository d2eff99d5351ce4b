/* Every launch's time, including those that were disturbed by being measured. Part of the
 * estimator. */
#ifndef WG_ANALYSIS_ESTIMATE_DURATIONS_H
#define WG_ANALYSIS_ESTIMATE_DURATIONS_H

#include "analysis/estimate/samples.h"

typedef enum {
    WG_DURATION_UNKNOWN,
    WG_DURATION_TRACED,
    WG_DURATION_REPLAYED, /* the class was never traced, so the replay's own time stands */
    WG_DURATION_FILLED,   /* from traced launches like it */
} wg_duration_source;

typedef struct {
    double median; /* nanoseconds; NaN if no launch of the class has a time of its own */
    bool drifts;   /* its last launches take much more or less time than its first */
} wg_class_times;

typedef struct {
    double nanoseconds; /* NaN if unknown */
    wg_duration_source source;
    bool guessed; /* it has no time, or one from launches that disagree */
} wg_untraced_time;

/* It holds only what the recording does not say, as there may be tens of millions of launches. */
typedef struct {
    const wg_launch *launches;
    wg_subset untraced;
    wg_untraced_time *untraced_times;
    wg_subset misleading; /* launches whose time does not show their work */
    float *work_times;    /* of those */
    wg_subset delayed;    /* those that delays.h has found; it has no words if there are none */
    bool delays_may_be_work;
    wg_class_times *classes; /* for each class */
} wg_durations;

/* In nanoseconds; NaN if unknown. */
static inline double wg_duration(const wg_durations *durations, size_t launch)
{
    if (durations->launches[launch].treatment == WG_TIMED)
        return (double)durations->launches[launch].duration;
    return durations->untraced_times[wg_subset_rank(&durations->untraced, launch)].nanoseconds;
}

static inline wg_duration_source wg_duration_source_of(const wg_durations *durations, size_t launch)
{
    if (!wg_subset_has(&durations->untraced, launch))
        return WG_DURATION_TRACED;
    return durations->untraced_times[wg_subset_rank(&durations->untraced, launch)].source;
}

/* The time that shows how much work a launch did. That is the time of launches like it if it shared
 * the GPU with other streams or processes or was a lone outlier, and a guess if it has none. */
static inline float wg_work_time(const wg_durations *durations, size_t launch)
{
    if (wg_subset_has(&durations->misleading, launch))
        return durations->work_times[wg_subset_rank(&durations->misleading, launch)];
    return (float)wg_duration(durations, launch);
}

wg_durations wg_durations_of(const wg_recording *recording, const wg_populations *populations,
                             const wg_samples *samples);
void wg_durations_free(wg_durations *durations);

bool wg_same_shape(const wg_shape *a, const wg_shape *b);

#endif
