/* Names the conflict when the program's own profiler, such as torch.profiler, asks for CUPTI. */
#ifndef WG_COLLECT_RIVAL_H
#define WG_COLLECT_RIVAL_H

/* Call once the collector has subscribed. It covers the libraries that are loaded by then. */
void wg_rival_watch(void);

#endif
