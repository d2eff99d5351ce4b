/* Finds whether other processes took turns on a GPU with the recorded ones.
 *
 * The GPU runs one context at a time, and changes every few milliseconds, also in the midst of a
 * kernel. The trace's times and a sample's length go on meanwhile, but counters stand still. So a
 * sample that was *interrupted* has far fewer elapsed cycles than its length would give. */
#ifndef WG_STORE_TURNS_H
#define WG_STORE_TURNS_H

#include "store/recording.h"

/* A context's turn lasts about this long, and another's is seldom shorter than the second. */
#define WG_TURN_NS 2e6
#define WG_SHORTEST_TURN_NS 2e5

enum { WG_TURN_CLOCKS = 2 };

typedef struct {
    bool is_shared;    /* enough samples were interrupted for it to matter */
    double long_share; /* of a launch that is longer than a turn, the share in which it ran */
    double least_rates[WG_TURN_CLOCKS]; /* of the cycle counters, in a nanosecond; 0 if unknown */
} wg_device_turns;

typedef struct {
    const wg_recording *recording;
    wg_device_turns *devices;
    bool any_shared;
    int time, cycles[WG_TURN_CLOCKS]; /* counters, or -1 */
} wg_turns;

wg_turns wg_turns_of(const wg_recording *recording);
void wg_turns_free(wg_turns *turns);

static inline const wg_device_turns *wg_turns_of_launch(const wg_turns *turns, size_t launch)
{
    const wg_recording *recording = turns->recording;
    return &turns->devices[recording->classes[recording->launches[launch].class_index].device];
}

/* The share of a sample's length in which its own context had the GPU: 1 unless it was interrupted.
 */
double wg_turns_own_share(const wg_turns *turns, const wg_reading *first, const wg_reading *end);

#endif
