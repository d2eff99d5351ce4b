/* A recording's readings, as a series for each population and counter. Part of the estimator. */
#ifndef WG_ANALYSIS_ESTIMATE_SAMPLES_H
#define WG_ANALYSIS_ESTIMATE_SAMPLES_H

#include "analysis/estimate/populations.h"
#include "base/subset.h"
#include "store/turns.h"

/* Differences this small come from starting and ending a kernel, and say nothing of its work. */
#define WG_TIME_NOISE_NS 2000.0

/* Counters are read over a span that is longer than the launch. */
typedef enum {
    WG_NATURE_WORK,      /* grows with the work done */
    WG_NATURE_SPAN,      /* grows with that span; its points are per nanosecond */
    WG_NATURE_OVER_SPAN, /* work divided by the span; its points are the work, unless `exact` */
    WG_NATURE_LEVEL,     /* any other ratio */
} wg_nature;

typedef struct {
    wg_nature nature;
    bool cached; /* it depends on what the caches held before the launch */
    bool bytes;
    /* For a count of what the L2 did or did not hold, the bytes that each stands for; else 0. */
    double miss_bytes;
    bool tensor;  /* it grows with the tensor cores' work */
    bool patched; /* it is counted by changing the kernel's code */
} wg_counter_traits;

typedef struct {
    uint32_t launch;
    uint32_t counter : 30;
    bool disturbed : 1; /* by a replay or another process's turn, which change what caches hold */
    bool exact : 1;     /* it is the launch's whole value, with nothing assumed */
    double value;
} wg_point;

typedef struct {
    const wg_point *points; /* by launch, which has one at most */
    size_t count;
} wg_series;

typedef struct {
    size_t counter_count;
    wg_counter_traits *traits;
    int instructions, tensor_cycles, l2_bytes; /* those counters, or -1 */
    uint32_t
        *order; /* all counters, the first two of those first: others are estimated from them */

    wg_turns turns;

    wg_point *points; /* by population, counter and launch */
    size_t point_count;
    uint32_t *series_starts; /* population * counter_count + counter, and one more */
    wg_subset sampled;       /* the launches that have points */
    /* Such a launch's are points[own[i]], for i from own_starts[its rank] to the next's. */
    uint32_t *own, *own_starts;
    /* The instructions of counted launches, by launch. A kernel that polls runs more of them when
     * it is slowed, so they are no samples. */
    wg_point *counted;
    size_t counted_count;
} wg_samples;

wg_samples wg_samples_of(const wg_recording *recording, const wg_populations *populations);
void wg_samples_free(wg_samples *samples);

static inline wg_series wg_samples_series(const wg_samples *samples, size_t population,
                                          size_t counter)
{
    const uint32_t *start = &samples->series_starts[population * samples->counter_count + counter];
    return (wg_series){samples->points + start[0], start[1] - start[0]};
}

static inline bool wg_is_sampled(const wg_samples *samples, uint32_t launch)
{
    return wg_subset_has(&samples->sampled, launch);
}

/* Sets `count`, and returns that many indices into `points`. */
static inline const uint32_t *wg_own_points(const wg_samples *samples, uint32_t launch,
                                            size_t *count)
{
    const uint32_t *start = &samples->own_starts[wg_subset_rank(&samples->sampled, launch)];
    *count = wg_is_sampled(samples, launch) ? start[1] - start[0] : 0;
    return samples->own + start[0];
}

/* What was read of a counter, which may be -1, on the launch itself. NaN if nothing was. */
double wg_samples_work(const wg_samples *samples, uint32_t launch, int counter);

/* The part of a series that is worth searching for points like a launch: a few hundred at most. */
wg_series wg_series_near(wg_series series, uint32_t launch);

#endif
