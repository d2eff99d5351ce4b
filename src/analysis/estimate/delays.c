#include "analysis/estimate/delays.h"

#include "base/memory.h"
#include "base/quantile.h"

#include <math.h>
#include <stdlib.h>

/* A class is steady if its quartiles are within this factor. A delay takes LONGER times its median
 * and a short turn more. It did more work if it has MORE_WORK times the instructions. */
static const double STEADY = 1.25, LONGER = 1.5, MORE_WORK = 1.5;

/* Delays are scattered if this share of them has no other within NEAR launches. */
static const double LEAST_APART_SHARE = 0.8, LEAST_TIME_SHARE = 0.03;
enum { NEAR = 3, LEAST_LAUNCHES = 8, LEAST_FUNCTIONS = 3 };

typedef struct {
    double time, excess;
    size_t delays, apart, functions;
    bool more_work, usual_work; /* a sample of one has shown that */
} device_sums;

typedef struct {
    const wg_recording *recording;
    const wg_populations *populations;
    const wg_samples *samples;
    const bool *overlapped;
    double *paces; /* scratch */
    wg_delayed_launch *found;
    size_t count;
} search;

/* Nanoseconds for each unit of its extent; NaN if it was not traced while it ran alone. */
static double pace_of(const search *in, uint32_t launch)
{
    const wg_launch *own = &in->recording->launches[launch];
    return own->treatment == WG_TIMED && !in->overlapped[launch]
               ? (double)own->duration / wg_extent(in->populations, in->recording, launch)
               : NAN;
}

/* NaN unless the class is steady. */
static double usual_pace(const search *in, const wg_class_launches *class)
{
    size_t count = 0;
    int64_t longest = 0;
    for (size_t i = 0; i < class->count; i++)
        if (in->recording->launches[class->launches[i]].duration > longest)
            longest = in->recording->launches[class->launches[i]].duration;
    for (size_t i = 0; (double)longest > WG_SHORTEST_TURN_NS && i < class->count; i++)
        if (!isnan(in->paces[count] = pace_of(in, class->launches[i])))
            count++;
    if (count < LEAST_LAUNCHES)
        return NAN;
    double noise = WG_TIME_NOISE_NS / wg_extent(in->populations, in->recording, class->launches[0]);
    return wg_quantile(in->paces, count, 0.75) <=
                   STEADY * wg_quantile(in->paces, count, 0.25) + noise
               ? wg_quantile(in->paces, count, 0.5)
               : NAN;
}

static void search_class(search *in, const wg_class_launches *class, device_sums *sums)
{
    double pace = usual_pace(in, class), usual_work = 0, delayed_work = 0;
    for (size_t i = 0; pace > 0 && i < class->count; i++) {
        uint32_t launch = class->launches[i];
        double extent = wg_extent(in->populations, in->recording, launch), usual = pace * extent;
        double work = wg_samples_work(in->samples, launch, in->samples->instructions) / extent;
        if (pace_of(in, launch) * extent > LONGER * usual + WG_SHORTEST_TURN_NS) {
            *WG_APPEND(in->found, in->count) =
                (wg_delayed_launch){.launch = launch, .usual = (float)usual};
            delayed_work = fmax(delayed_work, work);
        } else {
            usual_work = fmax(usual_work, work);
        }
    }
    if (usual_work > 0 && delayed_work > 0) {
        sums->more_work |= delayed_work > MORE_WORK * usual_work;
        sums->usual_work |= delayed_work <= MORE_WORK * usual_work;
    }
}

static int by_launch(const void *left, const void *right)
{
    const wg_delayed_launch *a = left, *b = right;
    return (a->launch > b->launch) - (a->launch < b->launch);
}

static device_sums *sums_for(const wg_recording *recording, device_sums *sums, size_t launch)
{
    return &sums[recording->classes[recording->launches[launch].class_index].device];
}

static void add_up(const search *in, device_sums *sums)
{
    const wg_recording *recording = in->recording;
    for (size_t i = 0; i < recording->launch_count; i++)
        sums_for(recording, sums, i)->time += (double)recording->launches[i].duration;
    for (size_t i = 0; i < in->count; i++) {
        uint32_t launch = in->found[i].launch;
        device_sums *own = sums_for(recording, sums, launch);
        own->delays++;
        own->excess += (double)recording->launches[launch].duration - in->found[i].usual;
        own->apart += (i == 0 || launch - in->found[i - 1].launch > NEAR) &&
                      (i + 1 == in->count || in->found[i + 1].launch - launch > NEAR);
    }
}

static bool are_scattered(const device_sums *sums)
{
    return !sums->more_work && sums->functions >= LEAST_FUNCTIONS &&
           sums->excess >= LEAST_TIME_SHARE * sums->time &&
           (double)sums->apart >= LEAST_APART_SHARE * (double)sums->delays;
}

wg_delayed_launch *wg_delays_of(const wg_recording *recording, const wg_populations *populations,
                                const wg_samples *samples, const bool *overlapped, size_t *count)
{
    size_t largest = 0;
    for (size_t c = 0; c < recording->class_count; c++)
        largest = populations->classes[c].count > largest ? populations->classes[c].count : largest;
    search in = {recording, populations, samples, overlapped,
                 .paces = wg_alloc(largest, sizeof(double))};
    device_sums *sums = wg_alloc(recording->device_count, sizeof *sums);
    for (size_t p = 0; p < populations->count; p++) {
        const wg_population *population = &populations->populations[p];
        device_sums *own = &sums[recording->classes[population->classes[0]].device];
        size_t before = in.count;
        for (size_t c = 0; c < population->count; c++)
            search_class(&in, &populations->classes[population->classes[c]], own);
        own->functions += in.count > before;
    }
    *count = 0;
    if (in.count) {
        qsort(in.found, in.count, sizeof *in.found, by_launch);
        add_up(&in, sums);
    }
    for (size_t i = 0; i < in.count; i++) {
        const device_sums *own = sums_for(recording, sums, in.found[i].launch);
        in.found[i].is_certain = own->usual_work;
        if (are_scattered(own))
            in.found[(*count)++] = in.found[i];
    }
    free(sums);
    free(in.paces);
    return in.found;
}
