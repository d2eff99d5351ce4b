/* Decides what to do with each launch of one context: time it, take a pass of counters, replay it
 * or count its instructions. Pure logic: it calls no CUDA and reads no clock, and is not thread
 * safe. Its memory is bounded. docs/estimates.md describes the policy. */
#ifndef WG_SCHEDULE_SCHEDULER_H
#define WG_SCHEDULE_SCHEDULER_H

#include "schedule/decision.h"

#include <stddef.h>

typedef enum { WG_REPLAY_AUTO, WG_REPLAY_NONE, WG_REPLAY_KERNEL, WG_REPLAY_APPLICATION } wg_replay;

typedef struct {
    wg_replay replay;
    bool instructions;
    uint32_t passes; /* 0: there are no counters */
    uint32_t run; /* of WG_REPLAY_APPLICATION, from 0: one for each pass, and a last to be timed */
    uint32_t max_slots;
    size_t counters;
    wg_host host;
} wg_scheduler_options;

typedef struct wg_scheduler wg_scheduler;

/* NULL if out of memory. */
wg_scheduler *wg_scheduler_new(const wg_scheduler_options *options);
void wg_scheduler_free(wg_scheduler *scheduler);

/* `now` is in seconds from any origin. */
wg_decision wg_scheduler_decide(wg_scheduler *scheduler, const wg_arrival *launch, double now);

/* The seconds by which the last decision held the program up. */
void wg_scheduler_charge(wg_scheduler *scheduler, double seconds);

/* What was learnt of a class, whenever it comes. NaN stands for a counter to be ignored. */
void wg_scheduler_add_duration(wg_scheduler *scheduler, uint32_t class_index, double seconds);
void wg_scheduler_add_values(wg_scheduler *scheduler, uint32_t class_index, const double *values);

/* The duration of one kernel of a whole graph. `launch` tells the graph's launches apart. */
void wg_scheduler_add_node(wg_scheduler *scheduler, uint32_t class_index, uint32_t launch,
                           double seconds);

/* Whether a round is open whose samples are not complete yet. */
bool wg_scheduler_is_busy(const wg_scheduler *scheduler);

/* The open round, if any, has been closed or lost without the scheduler asking. */
void wg_scheduler_interrupt(wg_scheduler *scheduler);

/* The decision could not be carried out, and the launch only got timed. Also interrupts. */
void wg_scheduler_retract(wg_scheduler *scheduler, const wg_decision *decision);

#endif
