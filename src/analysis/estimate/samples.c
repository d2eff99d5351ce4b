#include "analysis/estimate/samples.h"

#include "base/memory.h"
#include "base/search.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static wg_nature nature_of(const char *name)
{
    static const struct {
        const char *pattern;
        wg_nature nature;
    } rules[] = {
        {"*__cycles_elapsed.*.*", WG_NATURE_LEVEL},
        {"*.peak_sustained*.per_second", WG_NATURE_LEVEL},
        {"gpu__time_duration.???", WG_NATURE_SPAN},
        {"gpu__cycles_active.???", WG_NATURE_SPAN},
        {"*__cycles_elapsed.???", WG_NATURE_SPAN},
        {"*.peak_sustained_elapsed", WG_NATURE_SPAN},
        {"*_elapsed", WG_NATURE_OVER_SPAN},
        {"*.per_second", WG_NATURE_OVER_SPAN},
        {"*.sum", WG_NATURE_WORK},
        {"*.avg", WG_NATURE_WORK},
    };
    for (size_t i = 0; i < WG_COUNT(rules); i++)
        if (fnmatch(rules[i].pattern, name, 0) == 0)
            return rules[i].nature;
    return WG_NATURE_LEVEL;
}

static double miss_bytes_of(const char *name)
{
    if (fnmatch("dram__bytes*.sum", name, 0) == 0)
        return 1;
    return fnmatch("@(dram__sectors*|lts__t_sectors*_@(hit|miss)).sum", name, FNM_EXTMATCH) == 0
               ? 32
               : 0;
}

static wg_counter_traits traits_of(const char *name)
{
    return (wg_counter_traits){
        .nature = nature_of(name),
        .cached = fnmatch("@(dram|lts)__*", name, FNM_EXTMATCH) == 0 && !strstr(name, "_elapsed."),
        .bytes = strstr(name, "_bytes") != NULL,
        .miss_bytes = miss_bytes_of(name),
        .tensor = strstr(name, "_tensor_") || strstr(name, "_tma_"),
        .patched = strstr(name, "_sass_") != NULL,
    };
}

/* What an elapsed-cycle counter gains in a nanosecond, by the clock recorded nearest to the launch.
 * NaN for a unit that does not run on the SM's clock. */
static double cycles_per_nanosecond(const wg_recording *recording, const wg_reading *reading)
{
    const char *name = recording->counters[reading->counter].name;
    if (fnmatch("@(sm|smsp|l1tex)__cycles_elapsed.sum", name, FNM_EXTMATCH) != 0)
        return NAN;
    const wg_launch *launch = &recording->launches[reading->launch];
    uint32_t device = recording->classes[launch->class_index].device;
    const wg_clock *nearest = NULL;
    for (size_t i = 0; i < recording->clock_count; i++) {
        const wg_clock *clock = &recording->clocks[i];
        if (clock->device == device &&
            (!nearest || llabs(clock->time - launch->start) < llabs(nearest->time - launch->start)))
            nearest = clock;
    }
    size_t length = strlen(name);
    for (size_t i = 0; nearest && i < recording->constant_count; i++) {
        const wg_constant *instances = &recording->constants[i];
        if (instances->device == device && strncmp(instances->name, name, length) == 0 &&
            strcmp(instances->name + length, ".peak_sustained") == 0)
            return instances->value * nearest->sm_mhz / 1000;
    }
    return NAN;
}

/* Not finite if the reading is of no use. `timing` is its sample's reading of time, or NULL. Only
 * one pass of a sample is timed, and the spans of others differ from it by tens of microseconds. */
static wg_point point_of(const wg_recording *recording, wg_nature nature, const wg_reading *reading,
                         const wg_reading *timing)
{
    uint8_t treatment = recording->launches[reading->launch].treatment;
    bool spans = nature == WG_NATURE_SPAN || nature == WG_NATURE_OVER_SPAN;
    wg_point point = {
        .launch = reading->launch,
        .counter = reading->counter & INT32_MAX / 2,
        .disturbed = treatment == WG_REPLAYED,
        .exact = treatment == WG_REPLAYED || (treatment != WG_ROTATED && !spans),
        .value = reading->value,
    };
    bool timed = timing && timing->launch == reading->launch;
    if (nature == WG_NATURE_SPAN)
        point.value =
            timed ? point.value / timing->value : cycles_per_nanosecond(recording, reading);
    else if (spans && !point.exact)
        point.value *= timed ? timing->value : NAN;
    return point;
}

/* Adds the points of one sample's readings. */
static void add_sample(const wg_recording *recording, wg_samples *samples, const wg_reading *first,
                       const wg_reading *end, int clock)
{
    const wg_reading *timing = NULL;
    for (const wg_reading *reading = first; reading < end; reading++)
        if ((int)reading->counter == clock)
            timing = reading;
    /* The counts of a replay are attached to the timed launch that it repeats. */
    uint8_t treatment = recording->launches[first->launch].treatment;
    bool counted = treatment == WG_COUNTED;
    for (const wg_reading *reading = first; treatment == WG_TIMED && !timing && reading < end;
         reading++)
        counted |= samples->traits[reading->counter].patched;
    double own_share = wg_turns_own_share(&samples->turns, first, end);
    for (const wg_reading *reading = first; reading < end; reading++) {
        wg_nature nature = samples->traits[reading->counter].nature;
        wg_point point = point_of(recording, nature, reading, timing);
        if (nature == WG_NATURE_SPAN && reading != timing && reading->launch == first->launch)
            point.value /= own_share;
        point.disturbed |= own_share < 1;
        if (counted && (int)reading->counter == samples->instructions)
            *WG_APPEND(samples->counted, samples->counted_count) = point;
        else if (isfinite(point.value))
            samples->points[samples->point_count++] = point;
    }
}

static size_t series_of(const wg_recording *recording, const wg_populations *populations,
                        const wg_point *point)
{
    return populations->classes[recording->launches[point->launch].class_index].population *
               recording->counter_count +
           point->counter;
}

/* Turns starts[i], the size of run i, into its end. Filling each run backwards leaves its start. */
static void sum_up(uint32_t *starts, size_t count)
{
    for (size_t i = 1; i <= count; i++)
        starts[i] += starts[i - 1];
}

static void index_by_launch(wg_samples *samples, size_t launches)
{
    wg_subset *sampled = &samples->sampled;
    wg_subset_clear(sampled);
    *sampled = wg_subset_new(launches);
    for (size_t i = 0; i < samples->point_count; i++)
        wg_subset_add(sampled, samples->points[i].launch);
    size_t count = wg_subset_count(sampled);
    uint32_t *starts = samples->own_starts =
        wg_resize(samples->own_starts, count + 1, sizeof *starts);
    memset(starts, 0, (count + 1) * sizeof *starts);
    for (size_t i = 0; i < samples->point_count; i++)
        starts[wg_subset_rank(sampled, samples->points[i].launch)]++;
    sum_up(starts, count);
    for (uint32_t i = (uint32_t)samples->point_count; i-- > 0;)
        samples->own[--starts[wg_subset_rank(sampled, samples->points[i].launch)]] = i;
}

static void sort_into_series(const wg_recording *recording, const wg_populations *populations,
                             wg_samples *samples)
{
    index_by_launch(samples, recording->launch_count);
    for (size_t i = 0; i < samples->point_count; i++)
        samples->series_starts[series_of(recording, populations, &samples->points[i])]++;
    sum_up(samples->series_starts, populations->count * recording->counter_count);
    wg_point *sorted = wg_alloc(samples->point_count, sizeof *sorted);
    for (size_t i = samples->point_count; i-- > 0;) {
        const wg_point *point = &samples->points[samples->own[i]];
        sorted[--samples->series_starts[series_of(recording, populations, point)]] = *point;
    }
    free(samples->points);
    samples->points = sorted;
}

/* Leaves out a launch's second reading of a counter. And where the caches were disturbed, its
 * bytes are left out if the launch's class has others. */
static void drop_lesser_points(const wg_recording *recording, const wg_populations *populations,
                               wg_samples *samples)
{
    /* For each class, one more than the last series in which it has an ordinary point. */
    size_t *ordinary = wg_alloc(recording->class_count, sizeof *ordinary);
    size_t series_count = populations->count * recording->counter_count;
    uint32_t kept = 0;
    for (size_t s = 0; s < series_count; s++) {
        uint32_t first = samples->series_starts[s], end = samples->series_starts[s + 1];
        bool cached = samples->traits[s % recording->counter_count].cached;
        for (uint32_t i = first; cached && i < end; i++) {
            const wg_launch *launch = &recording->launches[samples->points[i].launch];
            if (!samples->points[i].disturbed)
                ordinary[launch->class_index] = s + 1;
        }
        samples->series_starts[s] = kept;
        for (uint32_t i = first, last = UINT32_MAX; i < end; i++) {
            wg_point point = samples->points[i];
            const wg_launch *launch = &recording->launches[point.launch];
            if (point.launch != last &&
                (!point.disturbed || ordinary[launch->class_index] != s + 1))
                samples->points[kept++] = point;
            last = point.launch;
        }
    }
    samples->point_count = samples->series_starts[series_count] = kept;
    free(ordinary);
}

static int by_launch(const void *left, const void *right)
{
    const wg_point *a = left, *b = right;
    return (a->launch > b->launch) - (a->launch < b->launch);
}

wg_samples wg_samples_of(const wg_recording *recording, const wg_populations *populations)
{
    wg_samples samples = {
        .counter_count = recording->counter_count,
        .traits = wg_alloc(recording->counter_count, sizeof *samples.traits),
        .instructions = wg_recording_counter(recording, "sm__inst_executed.sum"),
        .tensor_cycles = wg_recording_counter(recording, "sm__pipe_tensor_cycles_active.sum"),
        .l2_bytes = wg_recording_counter(recording, "lts__t_bytes.sum"),
        .order = wg_alloc(recording->counter_count, sizeof *samples.order),
        .turns = wg_turns_of(recording),
        .points = wg_alloc(recording->reading_count, sizeof *samples.points),
        .series_starts =
            wg_alloc(populations->count * recording->counter_count + 1, sizeof(uint32_t)),
        .own = wg_alloc(recording->reading_count, sizeof *samples.own),
    };
    for (size_t k = 0; k < recording->counter_count; k++)
        samples.traits[k] = traits_of(recording->counters[k].name);
    for (size_t pass = 0, placed = 0; pass < 2; pass++)
        for (int k = 0; k < (int)recording->counter_count; k++)
            if ((k == samples.instructions || k == samples.tensor_cycles) == (pass == 0))
                samples.order[placed++] = (uint32_t)k;
    int clock = wg_recording_counter(recording, "gpu__time_duration.sum");
    const wg_reading *readings = recording->readings;
    for (size_t first = 0, end = 0; first < recording->reading_count; first = end) {
        end = wg_sample_end(recording, first);
        add_sample(recording, &samples, readings + first, readings + end, clock);
    }
    sort_into_series(recording, populations, &samples);
    drop_lesser_points(recording, populations, &samples);
    index_by_launch(&samples, recording->launch_count);
    if (samples.counted)
        qsort(samples.counted, samples.counted_count, sizeof *samples.counted, by_launch);
    return samples;
}

void wg_samples_free(wg_samples *samples)
{
    free(samples->traits);
    free(samples->order);
    wg_turns_free(&samples->turns);
    free(samples->points);
    free(samples->series_starts);
    wg_subset_clear(&samples->sampled);
    free(samples->own);
    free(samples->own_starts);
    free(samples->counted);
}

double wg_samples_work(const wg_samples *samples, uint32_t launch, int counter)
{
    size_t count;
    const uint32_t *own = wg_own_points(samples, launch, &count);
    for (size_t i = 0; i < count; i++)
        if ((int)samples->points[own[i]].counter == counter)
            return samples->points[own[i]].value;
    const wg_point *counted = NULL;
    if (counter == samples->instructions && samples->counted)
        counted = bsearch(&(wg_point){.launch = launch}, samples->counted, samples->counted_count,
                          sizeof *counted, by_launch);
    return counted ? counted->value : NAN;
}

static bool is_earlier(const void *point, const void *launch)
{
    return ((const wg_point *)point)->launch < *(const uint32_t *)launch;
}

wg_series wg_series_near(wg_series series, uint32_t launch)
{
    enum { MOST = 256 };
    if (series.count <= MOST)
        return series;
    size_t before =
        wg_count_before(&launch, series.points, series.count, sizeof(wg_point), is_earlier);
    size_t first = before > MOST / 2 ? before - MOST / 2 : 0;
    return (wg_series){series.points + (first < series.count - MOST ? first : series.count - MOST),
                       MOST};
}
