/* Launches that were held up, so that their time says nothing of their work. Part of the estimator.
 *
 * A *delay* is a launch that took far longer than its otherwise steady class. In one function, or
 * in neighbouring launches, that is a step with more work. Scattered over several functions it is
 * not: page faults in managed memory do that, and so do other processes' turns on the GPU. */
#ifndef WG_ANALYSIS_ESTIMATE_DELAYS_H
#define WG_ANALYSIS_ESTIMATE_DELAYS_H

#include "analysis/estimate/samples.h"

typedef struct {
    uint32_t launch;
    float usual;     /* the nanoseconds that it should have taken */
    bool is_certain; /* a sample of some delay on its device has shown the usual work */
} wg_delayed_launch;

/* In the order of launches, on devices where delays are scattered and take a notable share of the
 * time. Launches that `overlapped` others are left out. The caller frees the array. */
wg_delayed_launch *wg_delays_of(const wg_recording *recording, const wg_populations *populations,
                                const wg_samples *samples, const bool *overlapped, size_t *count);

#endif
