/* The trace of kernels, copies and memsets: CUPTI's activity records in, log events out.
 *
 * Records arrive on any thread, at times while the gate's holder waits for CUPTI, so nothing here
 * takes the gate. */
#ifndef WG_COLLECT_TRACE_H
#define WG_COLLECT_TRACE_H

#include "base/error.h"

bool wg_trace_start(wg_error *err);

/* A traced kernel's instruction and FLOP counters are wrong, so a measured one is not traced. */
bool wg_trace_pause(wg_error *err);
void wg_trace_resume(void);

/* Delivers the records that are complete. `last` delivers the rest too, which loses their times. */
void wg_trace_flush(bool last);

#endif
