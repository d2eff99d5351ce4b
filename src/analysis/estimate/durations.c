#include "analysis/estimate/durations.h"

#include "analysis/estimate/delays.h"
#include "base/memory.h"
#include "base/quantile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NEIGHBOURS = 3,    /* on each side, whose median a launch is given */
    CANDIDATES = 16,   /* on each side, among which those are chosen */
    CONTEXT_DEPTH = 8, /* launches before, that are compared */
    MIN_LAUNCHES_FOR_DRIFT = 10,
    LONE_AMONG = 64, /* on each side */
    MIN_LAUNCHES_FOR_LONE = 8,
};

/* Times this close are alike, and times this far apart are not. */
static const double ALIKE = 1.25, UNLIKE = 1.5;

/* A launch that shared the GPU for this share of its time may have been slowed down. */
static const double OVERLAP_SHARE = 0.25;

bool wg_same_shape(const wg_shape *a, const wg_shape *b)
{
    return memcmp(a->grid, b->grid, sizeof a->grid) == 0 &&
           memcmp(a->block, b->block, sizeof a->block) == 0 && a->shared_bytes == b->shared_bytes;
}

static wg_untraced_time *untraced_time(const wg_durations *durations, uint32_t launch)
{
    return &durations->untraced_times[wg_subset_rank(&durations->untraced, launch)];
}

static void take_own_times(const wg_recording *recording, wg_durations *durations)
{
    for (size_t i = 0; i < recording->launch_count; i++)
        if (recording->launches[i].treatment != WG_TIMED)
            wg_subset_add(&durations->untraced, i);
    size_t count = wg_subset_count(&durations->untraced);
    durations->untraced_times = wg_alloc(count, sizeof *durations->untraced_times);
    for (size_t i = 0; i < count; i++)
        durations->untraced_times[i].nanoseconds = NAN;
    int counter = wg_recording_counter(recording, "gpu__time_duration.sum");
    for (size_t i = 0; i < recording->reading_count; i++) {
        const wg_reading *reading = &recording->readings[i];
        if ((int)reading->counter == counter &&
            recording->launches[reading->launch].treatment == WG_REPLAYED)
            *untraced_time(durations, reading->launch) =
                (wg_untraced_time){.nanoseconds = reading->value, .source = WG_DURATION_REPLAYED};
    }
}

typedef struct {
    const wg_recording *recording;
    const wg_populations *populations;
    const wg_turns *turns;
    wg_durations durations;
    uint32_t *known; /* scratch: some of a class's launches */
    double *times;   /* scratch, until all times are filled in */
} builder;

/* How many of the launch and those just before it have the same function and shape in both. */
static int likeness(const wg_recording *recording, uint32_t a, uint32_t b)
{
    int depth = 0;
    for (; depth <= CONTEXT_DEPTH && a != UINT32_MAX && b != UINT32_MAX; depth++, a--, b--) {
        const wg_launch *x = &recording->launches[a], *y = &recording->launches[b];
        if (recording->classes[x->class_index].function !=
                recording->classes[y->class_index].function ||
            !wg_same_shape(wg_launch_shape(recording, a), wg_launch_shape(recording, b)))
            break;
    }
    return depth;
}

/* The time of a launch, by the `known` ones of its class, `before` of which precede it: the median
 * of the nearest among those most like it. As many are taken before as after where there are both,
 * so that a trend does not bias it. `agree` is set to whether they leave little doubt. */
static double time_among(const builder *build, uint32_t launch, size_t count, size_t before,
                         bool *agree)
{
    double sides[2][NEIGHBOURS];
    size_t found[2] = {0, 0};
    int best = -1;
    for (size_t away = 0; away < CANDIDATES; away++) {
        for (int after = 0; after < 2; after++) {
            if (away >= (after ? count - before : before))
                continue;
            uint32_t other = build->known[after ? before + away : before - 1 - away];
            int like = likeness(build->recording, launch, other);
            if (like > best)
                found[0] = found[1] = 0, best = like;
            if (like == best && found[after] < NEIGHBOURS)
                sides[after][found[after]++] =
                    wg_duration(&build->durations, other) *
                    (wg_extent(build->populations, build->recording, launch) /
                     wg_extent(build->populations, build->recording, other));
        }
    }
    if (found[0] && found[1])
        found[0] = found[1] = found[0] < found[1] ? found[0] : found[1];
    double window[2 * NEIGHBOURS];
    size_t size = found[0] + found[1];
    memcpy(window, sides[0], found[0] * sizeof *window);
    memcpy(window + found[0], sides[1], found[1] * sizeof *window);
    *agree = best > 1 && wg_quantile(window, size, 1) <=
                             ALIKE * wg_quantile(window, size, 0) + WG_TIME_NOISE_NS;
    return wg_quantile(window, size, 0.5);
}

/* Lists the class's launches whose time comes from `source` as known. Returns their number. */
static size_t gather(builder *build, const wg_class_launches *class, wg_duration_source source)
{
    size_t count = 0;
    for (size_t i = 0; i < class->count; i++) {
        if (wg_duration_source_of(&build->durations, class->launches[i]) == source) {
            build->times[count] = wg_duration(&build->durations, class->launches[i]);
            build->known[count++] = class->launches[i];
        }
    }
    return count;
}

static void fill(builder *build, uint32_t launch, double nanoseconds)
{
    wg_untraced_time *time = untraced_time(&build->durations, launch);
    time->nanoseconds = nanoseconds;
    time->source = WG_DURATION_FILLED;
}

static void fill_within_class(builder *build, size_t class_index)
{
    const wg_class_launches *class = &build->populations->classes[class_index];
    size_t count = gather(build, class, WG_DURATION_TRACED);
    if (count == 0)
        count = gather(build, class, WG_DURATION_REPLAYED);
    for (size_t i = 0, before = 0; i < class->count; i++) {
        uint32_t launch = class->launches[i];
        if (before < count && build->known[before] == launch) {
            before++;
            continue;
        }
        bool agree = false;
        if (count > 0)
            fill(build, launch, time_among(build, launch, count, before, &agree));
        untraced_time(&build->durations, launch)->guessed = !agree;
    }
    wg_class_times *times = &build->durations.classes[class_index];
    if (count >= MIN_LAUNCHES_FOR_DRIFT) {
        double first = wg_quantile(build->times, count / 5, 0.5);
        double last = wg_quantile(build->times + count - count / 5, count / 5, 0.5);
        times->drifts = fmax(first, last) > UNLIKE * fmin(first, last) + WG_TIME_NOISE_NS;
    }
    times->median = wg_quantile(build->times, count, 0.5);
}

/* For a class with no time at all: the class of its population that is most like it, if any is. */
static void fill_from_population(builder *build, uint32_t class_index)
{
    const wg_class_launches *class = &build->populations->classes[class_index];
    const wg_population *population = &build->populations->populations[class->population];
    double best = -INFINITY, per_thread = NAN;
    for (size_t c = 0; c < population->count; c++) {
        const wg_class_launches *other = &build->populations->classes[population->classes[c]];
        double median = build->durations.classes[population->classes[c]].median;
        uint32_t typical = other->launches[other->count / 2];
        double threads = wg_extent(build->populations, build->recording, typical);
        double far = fabs(
            log(wg_extent(build->populations, build->recording, class->launches[0]) / threads));
        double like = likeness(build->recording, class->launches[0], typical) - far +
                      (other->site == class->site) - 0.01 / (double)other->count;
        if (!isnan(median) && far <= log(UNLIKE) && like > best) {
            best = like;
            per_thread = median / threads;
        }
    }
    for (size_t i = 0; !isnan(per_thread) && i < class->count; i++)
        fill(build, class->launches[i],
             per_thread * wg_extent(build->populations, build->recording, class->launches[i]));
}

/* The time that a launch's own reading of a counter tells, by the traced launch of its population
 * that did most nearly as much. NaN if it has no such reading. */
static double time_by_work(const builder *build, const wg_samples *samples, uint32_t launch,
                           int counter)
{
    const wg_launch *launches = build->recording->launches;
    const wg_class_launches *classes = build->populations->classes;
    const wg_class_launches *class = &classes[launches[launch].class_index];
    double work = wg_samples_work(samples, launch, counter), nearest = INFINITY, time = NAN;
    if (!(work > 0))
        return NAN;
    wg_series series =
        wg_series_near(wg_samples_series(samples, class->population, (size_t)counter), launch);
    for (const wg_point *point = series.points; point < series.points + series.count; point++) {
        const wg_launch *other = &launches[point->launch];
        double far = fabs(log(work / point->value)) +
                     (classes[other->class_index].site == class->site ? 0 : log(ALIKE));
        if (other->treatment == WG_TIMED && far < nearest) {
            nearest = far;
            time = (double)other->duration * work / point->value;
        }
    }
    return time;
}

/* A counted launch's work tells its time where other launches leave doubt, or are far off. */
static void fill_from_work(builder *build, const wg_samples *samples, uint32_t launch)
{
    double time = time_by_work(build, samples, launch, samples->tensor_cycles);
    if (isnan(time))
        time = time_by_work(build, samples, launch, samples->instructions);
    double filled = wg_duration(&build->durations, launch);
    if (isfinite(time) && (untraced_time(&build->durations, launch)->guessed ||
                           time > UNLIKE * filled || filled > UNLIKE * time))
        fill(build, launch, time);
}

static int by_start(const void *left, const void *right, void *launches)
{
    int64_t a = ((const wg_launch *)launches)[*(const uint32_t *)left].start;
    int64_t b = ((const wg_launch *)launches)[*(const uint32_t *)right].start;
    return (a > b) - (a < b);
}

static uint32_t stream_of(const wg_recording *recording, const wg_launch *launch)
{
    return wg_config_of(recording, launch)->stream;
}

/* Marks the traced launches that shared their GPU with one from another stream. */
static void find_overlaps(builder *build, size_t first, size_t end, bool *overlapped)
{
    const wg_recording *recording = build->recording;
    size_t count = 0;
    bool streams = false, sorted = true;
    for (size_t i = first; i < end; i++) {
        const wg_launch *launch = &recording->launches[i];
        if (launch->treatment != WG_TIMED ||
            recording->classes[launch->class_index].kind == WG_CLASS_WHOLE_GRAPH)
            continue;
        const wg_launch *last = count ? &recording->launches[build->known[count - 1]] : launch;
        streams |= stream_of(recording, launch) != stream_of(recording, last);
        sorted &= launch->start >= last->start;
        build->known[count++] = (uint32_t)i;
    }
    if (streams && !sorted)
        qsort_r(build->known, count, sizeof *build->known, by_start, recording->launches);
    /* For each device, the launch so far that ends last. */
    const wg_launch **longest = wg_alloc(recording->device_count, sizeof(const wg_launch *));
    for (size_t i = 0; streams && i < count; i++) {
        const wg_launch *launch = &recording->launches[build->known[i]];
        const wg_launch **running = &longest[recording->classes[launch->class_index].device];
        int64_t left = *running ? (*running)->start + (*running)->duration - launch->start : 0;
        if (left > 0 && stream_of(recording, *running) != stream_of(recording, launch)) {
            double shared = (double)(left < launch->duration ? left : launch->duration);
            overlapped[build->known[i]] |= shared > OVERLAP_SHARE * (double)launch->duration;
            overlapped[*running - recording->launches] |=
                shared > OVERLAP_SHARE * (double)(*running)->duration;
        }
        if (left < launch->duration)
            *running = launch;
    }
    free(longest);
}

/* The longest time among the launches around one, if it took far longer than they all did although
 * they are of its shape and alike. Otherwise its own. */
static double unless_lone(const builder *build, const wg_class_launches *class, size_t place)
{
    uint32_t launch = class->launches[place];
    double own = wg_duration(&build->durations, launch), shortest = INFINITY, longest = 0;
    size_t first = place > LONE_AMONG ? place - LONE_AMONG : 0;
    for (size_t i = first; i < class->count && i <= place + LONE_AMONG; i++) {
        uint32_t other = class->launches[i];
        if (i == place)
            continue;
        double time = wg_duration(&build->durations, other);
        if (!(own > UNLIKE * time + WG_TIME_NOISE_NS) ||
            !wg_same_shape(wg_launch_shape(build->recording, other),
                           wg_launch_shape(build->recording, launch)))
            return own;
        shortest = fmin(shortest, time);
        longest = fmax(longest, time);
    }
    bool alike = longest <= UNLIKE * shortest + WG_TIME_NOISE_NS;
    return alike && class->count >= MIN_LAUNCHES_FOR_LONE ? (shortest + longest) / 2 : own;
}

/* On a GPU that other processes use too: the launch's time without their turns. The quickest of the
 * launches around it had none, unless it is too long for that. */
static double without_turns(const builder *build, const wg_class_launches *class, size_t place)
{
    uint32_t launch = class->launches[place];
    double own = wg_duration(&build->durations, launch), quickest = own;
    double extent = wg_extent(build->populations, build->recording, launch);
    if (!(own > WG_SHORTEST_TURN_NS))
        return own;
    size_t first = place > LONE_AMONG ? place - LONE_AMONG : 0;
    for (size_t i = first; i < class->count && i <= place + LONE_AMONG; i++) {
        uint32_t other = class->launches[i];
        quickest = fmin(quickest, wg_duration(&build->durations, other) * extent /
                                      wg_extent(build->populations, build->recording, other));
    }
    double time = own > ALIKE * quickest + WG_SHORTEST_TURN_NS ? quickest : own;
    return time > WG_TURN_NS ? time * wg_turns_of_launch(build->turns, launch)->long_share : time;
}

static void find_work_times(builder *build, const wg_class_launches *class, const bool *overlapped,
                            double unknown)
{
    const wg_launch *launches = build->recording->launches;
    size_t alone = 0;
    for (size_t i = 0; i < class->count; i++)
        if (launches[class->launches[i]].treatment == WG_TIMED && !overlapped[class->launches[i]])
            build->known[alone++] = class->launches[i];
    bool is_shared = wg_turns_of_launch(build->turns, class->launches[0])->is_shared;
    double per_thread = NAN; /* of the launches that ran alone around here */
    for (size_t i = 0, before = 0; i < class->count; i++) {
        uint32_t launch = class->launches[i];
        double work = is_shared ? without_turns(build, class, i) : unless_lone(build, class, i);
        if (before < alone && build->known[before] == launch) {
            before++;
            per_thread = NAN;
        } else if (alone > 0 && overlapped[launch]) {
            bool agree;
            double threads = wg_extent(build->populations, build->recording, launch);
            if (isnan(per_thread))
                per_thread = time_among(build, launch, alone, before, &agree) / threads;
            work = fmin(work, per_thread * threads);
        }
        if (work != wg_duration(&build->durations, launch)) {
            wg_subset_add(&build->durations.misleading, launch);
            build->durations.work_times[launch] = (float)(isnan(work) ? unknown : work);
        }
    }
}

/* Moves them from their launches' indices to their ranks. */
static void pack_work_times(wg_durations *durations, size_t launches)
{
    size_t count = wg_subset_count(&durations->misleading);
    for (size_t i = 0, rank = 0; i < launches; i++)
        if (wg_subset_has(&durations->misleading, i))
            durations->work_times[rank++] = durations->work_times[i];
    durations->work_times = wg_resize(durations->work_times, count + 1, sizeof(float));
}

static void add_delays(builder *build, const wg_samples *samples, const bool *overlapped)
{
    size_t count;
    wg_delayed_launch *all =
        wg_delays_of(build->recording, build->populations, samples, overlapped, &count);
    if (count)
        build->durations.delayed = wg_subset_new(build->recording->launch_count);
    for (size_t i = 0; i < count; i++) {
        if (wg_turns_of_launch(build->turns, all[i].launch)->is_shared)
            continue;
        build->durations.delays_may_be_work |= !all[i].is_certain;
        wg_subset_add(&build->durations.delayed, all[i].launch);
        wg_subset_add(&build->durations.misleading, all[i].launch);
        build->durations.work_times[all[i].launch] = all[i].usual;
    }
    free(all);
}

static void add_work_times(builder *build, const wg_samples *samples)
{
    const wg_recording *recording = build->recording;
    bool *overlapped = wg_alloc(recording->launch_count, sizeof *overlapped);
    for (size_t first = 0, end = 0; first < recording->launch_count; first = end) {
        uint32_t process = recording->classes[recording->launches[first].class_index].process;
        while (end < recording->launch_count &&
               recording->classes[recording->launches[end].class_index].process == process)
            end++;
        find_overlaps(build, first, end, overlapped);
    }
    for (size_t f = 0; f < build->populations->count; f++) {
        const wg_population *population = &build->populations->populations[f];
        double unknown = 0;
        for (size_t c = 0; c < population->count && unknown == 0; c++)
            unknown = fmax(unknown, build->durations.classes[population->classes[c]].median);
        for (size_t c = 0; c < population->count; c++)
            find_work_times(build, &build->populations->classes[population->classes[c]], overlapped,
                            unknown);
    }
    add_delays(build, samples, overlapped);
    free(overlapped);
    pack_work_times(&build->durations, recording->launch_count);
}

wg_durations wg_durations_of(const wg_recording *recording, const wg_populations *populations,
                             const wg_samples *samples)
{
    size_t count = recording->launch_count;
    builder build = {
        recording,
        populations,
        &samples->turns,
        {.launches = recording->launches,
         .untraced = wg_subset_new(count),
         .misleading = wg_subset_new(count),
         .work_times = wg_alloc(count, sizeof(float)),
         .classes = wg_alloc(recording->class_count, sizeof(wg_class_times))},
        .known = wg_alloc(count, sizeof(uint32_t)),
        .times = wg_alloc(count, sizeof(double)),
    };
    take_own_times(recording, &build.durations);
    for (uint32_t c = 0; c < recording->class_count; c++)
        fill_within_class(&build, c);
    for (uint32_t c = 0; c < recording->class_count; c++)
        if (populations->classes[c].count && isnan(build.durations.classes[c].median))
            fill_from_population(&build, c);
    for (uint32_t i = 0; i < count; i++)
        if (recording->launches[i].treatment == WG_COUNTED)
            fill_from_work(&build, samples, i);
    free(build.times);
    add_work_times(&build, samples);
    free(build.known);
    return build.durations;
}

void wg_durations_free(wg_durations *durations)
{
    wg_subset_clear(&durations->untraced);
    free(durations->untraced_times);
    wg_subset_clear(&durations->misleading);
    wg_subset_clear(&durations->delayed);
    free(durations->work_times);
    free(durations->classes);
}
