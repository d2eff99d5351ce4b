#include "analysis/time/clocks.h"

#include "analysis/estimate/model.h"
#include "base/memory.h"
#include "base/string_set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SM_CYCLES "sm__cycles_elapsed.sum"

/* A counted clock is believed for a kernel with this share of its device's time, and differs from
 * the driver's if it is this much lower. */
static const double NOTABLE_SHARE = 0.01, NOTABLE_DROP = 0.03;

static void include(wg_clock_range *range, uint32_t mhz)
{
    if (mhz && (!range->least || mhz < range->least))
        range->least = mhz;
    if (mhz > range->most)
        range->most = mhz;
}

static void add_reported(const wg_recording *recording, wg_device_clocks *results)
{
    bool *read_busy = wg_alloc(recording->device_count, sizeof *read_busy);
    for (size_t i = 0; i < recording->clock_count; i++)
        read_busy[recording->clocks[i].device] |=
            !(recording->clocks[i].throttle & WG_CLOCK_IS_IDLE);
    for (size_t i = 0; i < recording->clock_count; i++) {
        const wg_clock *clock = &recording->clocks[i];
        if (read_busy[clock->device] && clock->throttle & WG_CLOCK_IS_IDLE)
            continue;
        include(&results[clock->device].sm, clock->sm_mhz);
        include(&results[clock->device].memory, clock->memory_mhz);
        results[clock->device].throttle |= clock->throttle;
    }
    free(read_busy);
}

/* One function's launches in one process, on one device. */
typedef struct {
    uint32_t device;
    double nanoseconds;
    double cycles; /* of all SMs, in a nanosecond; NaN if they were not read */
} kernel_clock;

static kernel_clock clock_of(const wg_model *model, size_t population, size_t counter)
{
    const wg_population *own = &model->populations.populations[population];
    kernel_clock clock = {.device = model->recording->classes[own->classes[0]].device};
    wg_series series = wg_samples_series(&model->samples, population, counter);
    double weight = 0;
    for (const wg_point *point = series.points; point < series.points + series.count; point++) {
        double nanoseconds = fmax(1, wg_duration(&model->durations, point->launch));
        clock.cycles += point->value * nanoseconds;
        weight += nanoseconds;
    }
    clock.cycles = weight > 0 ? clock.cycles / weight : NAN;
    return clock;
}

static void lower(wg_device_clocks *clocks, double mhz)
{
    if (!(mhz >= 1 && mhz < clocks->sm.least && mhz < (1 - NOTABLE_DROP) * clocks->sm.most))
        return;
    clocks->sm.least = (uint32_t)lround(mhz);
    if (!(clocks->throttle & ~(uint32_t)WG_CLOCK_IS_IDLE))
        clocks->throttle |= 1U << WG_THROTTLE_UNDER_LOAD_BIT;
}

static void add_counted(const wg_model *model, size_t counter, wg_device_clocks *results)
{
    const wg_recording *recording = model->recording;
    double *sms = wg_alloc(recording->device_count, sizeof *sms);
    for (size_t i = 0; i < recording->constant_count; i++)
        if (strcmp(recording->constants[i].name, SM_CYCLES ".peak_sustained") == 0)
            sms[recording->constants[i].device] = recording->constants[i].value;
    double *totals = wg_alloc(recording->device_count, sizeof *totals);
    kernel_clock *kernels = wg_alloc(model->populations.count, sizeof *kernels);
    for (size_t p = 0; p < model->populations.count; p++)
        kernels[p] = clock_of(model, p, counter);
    for (size_t i = 0; i < recording->launch_count; i++) {
        uint32_t class_index = recording->launches[i].class_index;
        kernel_clock *own = &kernels[model->populations.classes[class_index].population];
        double nanoseconds = fmax(0, wg_duration(&model->durations, i));
        own->nanoseconds += nanoseconds;
        totals[own->device] += nanoseconds;
    }
    for (const kernel_clock *k = kernels; k < kernels + model->populations.count; k++)
        if (sms[k->device] > 0 && k->nanoseconds >= NOTABLE_SHARE * totals[k->device])
            lower(&results[k->device], 1000 * k->cycles / sms[k->device]);
    free(kernels);
    free(totals);
    free(sms);
}

wg_device_clocks *wg_device_clocks_of(const wg_recording *recording, const wg_estimator *estimator)
{
    wg_device_clocks *results = wg_alloc(recording->device_count, sizeof *results);
    add_reported(recording, results);
    const wg_model *model = wg_estimator_model(estimator);
    int counter = wg_recording_counter(recording, SM_CYCLES);
    if (model && counter >= 0)
        add_counted(model, (size_t)counter, results);
    return results;
}

const char *wg_throttle_name(unsigned bit)
{
    /* In the order of NVML's clock event reasons. The first is "idle". */
    static const char *const names[] = {
        NULL,
        "the application clock setting",
        "the power cap",
        "hardware slowdown",
        "sync boost",
        "software thermal slowdown",
        "hardware thermal slowdown",
        "the power brake",
        "the display clock setting",
    };
    if (bit == WG_THROTTLE_UNDER_LOAD_BIT)
        return "its load";
    return bit < WG_COUNT(names) ? names[bit] : "an unknown cause";
}

static void append_clock(char **text, const char *name, wg_clock_range range)
{
    if (range.least != range.most)
        wg_append(text, ", %s %u-%u MHz", name, range.least, range.most);
    else if (range.most)
        wg_append(text, ", %s %u MHz", name, range.most);
}

void wg_append_clocks(char **text, wg_clock_range sm, wg_clock_range memory)
{
    append_clock(text, "SM clock", sm);
    append_clock(text, "memory", memory);
}

bool wg_append_throttling(char **text, uint32_t throttle)
{
    unsigned causes = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        if (throttle >> bit & 1 && wg_throttle_name(bit))
            wg_append(text, "%s %s", causes++ ? " and" : ", throttled by", wg_throttle_name(bit));
    return causes;
}
