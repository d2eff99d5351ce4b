/* Brings traced durations to the scheduler, each to the class of its launch. */
#ifndef WG_COLLECT_DURATIONS_H
#define WG_COLLECT_DURATIONS_H

#include "base/event.h"

/* From any thread. Waits in a queue, whose oldest entries are lost if nothing takes them. */
void wg_durations_report(const wg_trace_event *traced, uint64_t name_hash);

/* These need the gate. A graph's kernels are expected one after another. */
void wg_durations_expect(const wg_launch_event *launch, uint64_t name_hash);
void wg_durations_deliver(void);

#endif
