#include "store/turns.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An interrupted sample has less than this share of the cycles that the driver's lowest clocks
 * would give. Throttling slows the SMs too, so without the DRAM's cycles it must have less still.
 */
static const double MOST_OWN_SHARE = 0.7, MOST_BY_ONE_CLOCK = 0.55;

/* A GPU counts as shared if it was away for this share of its samples' length, and in several
 * samples or for long. A display interrupts less than that. */
static const double LEAST_AWAY_SHARE = 0.1, SEVERAL_SAMPLES = 3, LONG_AWAY_NS = 1e7;

/* Until a long launch has shown better, the turns are taken to be equal. */
static const double USUAL_LONG_SHARE = 0.5;

static const struct {
    const char *cycles, *units;
} clocks[WG_TURN_CLOCKS] = {
    {"sm__cycles_elapsed.sum", "device__attribute_multiprocessor_count"},
    {"dram__cycles_elapsed.sum", "dram__cycles_elapsed.sum.peak_sustained"},
};

static void find_least_rates(const wg_recording *recording, wg_device_turns *devices)
{
    double(*mhz)[WG_TURN_CLOCKS] = wg_alloc(recording->device_count, sizeof *mhz);
    for (size_t i = 0; i < recording->clock_count; i++) {
        const wg_clock *clock = &recording->clocks[i];
        const double read[WG_TURN_CLOCKS] = {clock->sm_mhz, clock->memory_mhz};
        double *least = mhz[clock->device];
        for (int c = 0; c < WG_TURN_CLOCKS && !(clock->throttle & WG_CLOCK_IS_IDLE); c++)
            least[c] = least[c] > 0 ? fmin(least[c], read[c]) : read[c];
    }
    for (size_t i = 0; i < recording->constant_count; i++) {
        const wg_constant *units = &recording->constants[i];
        for (int c = 0; c < WG_TURN_CLOCKS; c++)
            if (strcmp(units->name, clocks[c].units) == 0)
                devices[units->device].least_rates[c] = units->value * mhz[units->device][c] / 1000;
    }
    free(mhz);
}

/* NaN if the sample has none for its first launch. */
static double value_of(const wg_reading *first, const wg_reading *end, int counter)
{
    for (const wg_reading *reading = first; reading < end; reading++)
        if ((int)reading->counter == counter && reading->launch == first->launch)
            return reading->value;
    return NAN;
}

/* NaN if the sample cannot tell. */
static double own_share(const wg_turns *turns, const wg_reading *first, const wg_reading *end)
{
    const double *rates = wg_turns_of_launch(turns, first->launch)->least_rates;
    double length = value_of(first, end, turns->time), share = NAN;
    double most = MOST_OWN_SHARE;
    for (int c = 0; c < WG_TURN_CLOCKS && length > 0; c++) {
        double own = rates[c] > 0 ? value_of(first, end, turns->cycles[c]) / rates[c] : NAN;
        share = fmax(share, own / length);
        most = isnan(own) ? MOST_BY_ONE_CLOCK : most;
    }
    if (!(share > 0))
        return NAN;
    return share < most && (1 - share) * length > WG_SHORTEST_TURN_NS ? share : 1;
}

double wg_turns_own_share(const wg_turns *turns, const wg_reading *first, const wg_reading *end)
{
    return fmin(own_share(turns, first, end), 1);
}

typedef struct {
    double length, away, interrupted;
    double long_length, long_own;
} sample_sums;

static void add_sample(const wg_turns *turns, const wg_reading *first, const wg_reading *end,
                       sample_sums *sums)
{
    double share = own_share(turns, first, end), length = value_of(first, end, turns->time);
    if (isnan(share))
        return;
    sums->length += length;
    sums->away += (1 - share) * length;
    sums->interrupted += share < 1;
    if (share * length > WG_TURN_NS) {
        sums->long_length += length;
        sums->long_own += share * length;
    }
}

wg_turns wg_turns_of(const wg_recording *recording)
{
    wg_turns turns = {recording, wg_alloc(recording->device_count, sizeof *turns.devices),
                      .time = wg_recording_counter(recording, "gpu__time_duration.sum")};
    for (int c = 0; c < WG_TURN_CLOCKS; c++)
        turns.cycles[c] = wg_recording_counter(recording, clocks[c].cycles);
    find_least_rates(recording, turns.devices);
    sample_sums *sums = wg_alloc(recording->device_count, sizeof *sums);
    const wg_reading *readings = recording->readings;
    for (size_t first = 0, end = 0; first < recording->reading_count; first = end) {
        end = wg_sample_end(recording, first);
        add_sample(&turns, readings + first, readings + end,
                   &sums[wg_turns_of_launch(&turns, readings[first].launch) - turns.devices]);
    }
    for (size_t i = 0; i < recording->device_count; i++) {
        const sample_sums *own = &sums[i];
        turns.devices[i].is_shared =
            own->away > LEAST_AWAY_SHARE * own->length &&
            (own->interrupted >= SEVERAL_SAMPLES || own->away > LONG_AWAY_NS);
        turns.devices[i].long_share =
            own->long_length > 0 ? own->long_own / own->long_length : USUAL_LONG_SHARE;
        turns.any_shared |= turns.devices[i].is_shared;
    }
    free(sums);
    return turns;
}

void wg_turns_free(wg_turns *turns)
{
    free(turns->devices);
}
