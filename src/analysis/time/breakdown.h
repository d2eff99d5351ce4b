/* Where each device's time went. */
#ifndef WG_ANALYSIS_TIME_BREAKDOWN_H
#define WG_ANALYSIS_TIME_BREAKDOWN_H

#include "analysis/time/activity.h"
#include "analysis/time/clocks.h"

/* A moment with several of these belongs to the first. */
typedef enum {
    WG_PART_KERNELS,
    WG_PART_COLLECTIVES,
    WG_PART_COPIES, /* and memsets */
    WG_PART_PROFILER,
    WG_PART_IDLE,
    WG_PART_COUNT,
} wg_part;

enum { WG_PAUSE_NS = 10000000 };

extern const char *const wg_part_names[WG_PART_COUNT];

typedef struct {
    double seconds[WG_PART_COUNT]; /* within the device's windows */
    double total;                  /* of all but the profiler's part */
    double
        launch_seconds; /* every launch's time added up, in a window or not; overlap counts twice */
    double paused;      /* the idle seconds that lie in gaps of WG_PAUSE_NS or more */
    double brief;       /* and in gaps under a millisecond, as launching leaves them */
    double tracing;     /* the most of the idle seconds that tracing can have caused */
    size_t filled_count;  /* launches with an estimated time */
    size_t unknown_count; /* launches with no time at all */
    bool is_estimated;    /* for those launches, gaps that measuring hid, or files on two clocks */
    bool idle_is_hidden;  /* measuring hid most gaps, so idle and total are lower bounds */
    bool is_shared;       /* other processes' turns lie in both its kernels and its idle time */
    bool is_narrowed;     /* to windows */
    wg_device_clocks clocks;
    bool has_trace; /* false for an import, of which only launch_seconds means anything */
} wg_breakdown;

/* False if launches with no time, or other processes' turns, would pass for idleness. */
static inline bool wg_idle_is_own(const wg_breakdown *breakdown)
{
    return !breakdown->unknown_count && !breakdown->is_shared;
}

/* The stretches of a device's time that a question is about. With none, it is about all of it, from
 * the first activity to the last. */
typedef struct {
    wg_period *periods; /* in order and apart */
    size_t count;
} wg_windows;

/* One for each device, over all launches in its windows, chosen or not. `windows` has an entry for
 * each device, or is NULL. The caller frees the array. */
wg_breakdown *wg_breakdowns(const wg_recording *recording, const wg_estimator *estimator,
                            const wg_windows *windows);

/* The same for one device alone, without its clocks. It has some windows, and is idle in all
 * that is left of them. */
wg_breakdown wg_breakdown_of_windows(const wg_recording *recording, const wg_estimator *estimator,
                                     uint32_t device, wg_windows windows);

/* With its seconds divided, as among steps. */
wg_breakdown wg_breakdown_divided(wg_breakdown breakdown, double divisor);

#endif
