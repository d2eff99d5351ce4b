#include "analysis/time/breakdown.h"

#include "base/memory.h"
#include "base/search.h"
#include "store/shared_gpus.h"

#include <math.h>
#include <stdlib.h>

const char *const wg_part_names[] = {"kernels", "collectives", "copies", "profiler", "idle"};

enum { BUSY_PARTS = WG_PART_IDLE };

/* The collector keeps one span of measuring open over gaps between launches up to this long. */
enum { HIDDEN_GAP_NS = 1000000 };

/* From which others can be estimated. */
enum { FEWEST_GAPS = 50 };

/* The most that tracing was seen to cost: for each launch of a PyTorch step that is bound by the
 * CPU, and as a share of a loop of empty launches (3.1 us natively, and 4.3 us traced). */
static const double TRACING_NS = 12000, TRACING_SHARE = 0.28;

/* The same where PyTorch's operators were observed too, which bench/origins.py finds to add up to 5
 * us a launch, or a third of a loop that is bound by the CPU. */
static const double OBSERVING_NS = 17000, OBSERVING_SHARE = 0.52;

/* A clock that runs only within some windows, or always if there are none. */
typedef struct {
    wg_windows windows;
    int64_t *stopped; /* for each window, how long it stood still before it */
    size_t latest;    /* the window last read in, which is mostly the next too */
} window_clock;

/* Launches, or else spans, by their indices: a copy of their times would take four times the room.
 */
typedef struct {
    const wg_launch *launches;
    const wg_span *spans;
    window_clock *clock;
    uint32_t *items;
    size_t count;
    bool unsorted;
} period_list;

/* All of one device, by its clock. */
typedef struct {
    window_clock clock;
    period_list parts[BUSY_PARTS];
    double filled[BUSY_PARTS]; /* nanoseconds of launches that the trace cannot place */
    double measured;           /* those of them that lie inside the profiler's spans */
    int64_t paused, brief;     /* idle in gaps of WG_PAUSE_NS or more, and under HIDDEN_GAP_NS */
    size_t hidden;             /* launches that follow another within a span of measuring */
    wg_period extent;
    bool active;
    bool fills_windows; /* its extent is theirs, whatever ran in them */
} timeline;

static bool ends_before(const void *period, const void *time)
{
    return ((const wg_period *)period)->end < *(const int64_t *)time;
}

/* The first window that does not end before this time, or else the last. */
static size_t window_at(window_clock *clock, int64_t time)
{
    const wg_period *periods = clock->windows.periods;
    if (time > periods[clock->latest].end ||
        (clock->latest > 0 && time <= periods[clock->latest - 1].end))
        clock->latest =
            wg_count_before(&time, periods, clock->windows.count - 1, sizeof *periods, ends_before);
    return clock->latest;
}

static bool runs_at(window_clock *clock, int64_t time)
{
    if (!clock->windows.count)
        return true;
    wg_period window = clock->windows.periods[window_at(clock, time)];
    return window.start <= time && time <= window.end;
}

static int64_t read_clock(window_clock *clock, int64_t time)
{
    if (!clock->windows.count)
        return time;
    size_t index = window_at(clock, time);
    wg_period window = clock->windows.periods[index];
    time = time < window.start ? window.start : time > window.end ? window.end : time;
    return time - clock->stopped[index];
}

static void widen(timeline *line, int64_t start, int64_t end)
{
    if (!line->active || start < line->extent.start)
        line->extent.start = start;
    if (!line->active || end > line->extent.end)
        line->extent.end = end;
    line->active = true;
}

static inline wg_period period_of(const period_list *list, uint32_t item)
{
    int64_t start = list->launches ? list->launches[item].start : list->spans[item].start;
    int64_t duration = list->launches ? list->launches[item].duration : list->spans[item].duration;
    return (wg_period){read_clock(list->clock, start), read_clock(list->clock, start + duration)};
}

static wg_period period_at(const period_list *list, size_t place)
{
    return period_of(list, list->items[place]);
}

static void add_period(timeline *line, wg_part part, uint32_t item)
{
    period_list *list = &line->parts[part];
    wg_period added = period_of(list, item);
    if (line->clock.windows.count && added.start == added.end)
        return;
    list->unsorted |= list->count && added.start < period_at(list, list->count - 1).start;
    *WG_APPEND(list->items, list->count) = item;
    widen(line, added.start, added.end);
}

static void add_launch(timeline *line, wg_breakdown *result, uint32_t index, wg_part part,
                       double nanoseconds)
{
    const wg_launch *launch = &line->parts[part].launches[index];
    result->launch_seconds += isnan(nanoseconds) ? 0 : nanoseconds / 1e9;
    if (launch->treatment == WG_TIMED) {
        add_period(line, part, index);
    } else if (isnan(nanoseconds)) {
        result->unknown_count += runs_at(&line->clock, launch->start);
    } else if (runs_at(&line->clock, launch->start)) {
        int64_t start = read_clock(&line->clock, launch->start);
        widen(line, start, start);
        line->filled[part] += nanoseconds;
        line->measured += launch->treatment == WG_UNTRACED ? 0 : nanoseconds;
        result->filled_count++;
    }
}

static int by_start(const void *left, const void *right, void *list)
{
    int64_t a = period_of(list, *(const uint32_t *)left).start;
    int64_t b = period_of(list, *(const uint32_t *)right).start;
    return (a > b) - (a < b);
}

static void add_gap(timeline *line, int64_t gap)
{
    line->paused += gap >= WG_PAUSE_NS ? gap : 0;
    line->brief += gap > 0 && gap < HIDDEN_GAP_NS ? gap : 0;
}

/* covered[p] becomes the length of the union of parts 0 to p. */
static void sweep(timeline *line, int64_t covered[BUSY_PARTS])
{
    size_t next[BUSY_PARTS] = {0};
    int64_t reach[BUSY_PARTS];
    for (int p = 0; p < BUSY_PARTS; p++) {
        period_list *list = &line->parts[p];
        if (list->unsorted)
            qsort_r(list->items, list->count, sizeof *list->items, by_start, list);
        reach[p] = line->extent.start;
    }
    for (;;) {
        wg_period first = {.start = INT64_MAX};
        int part = -1;
        for (int p = 0; p < BUSY_PARTS; p++) {
            const period_list *list = &line->parts[p];
            if (next[p] < list->count && period_at(list, next[p]).start < first.start) {
                first = period_at(list, next[p]);
                part = p;
            }
        }
        if (part < 0)
            break;
        next[part]++;
        add_gap(line, first.start - reach[BUSY_PARTS - 1]);
        for (int p = part; p < BUSY_PARTS && first.end > reach[p]; p++) {
            covered[p] += first.end - (first.start > reach[p] ? first.start : reach[p]);
            reach[p] = first.end;
        }
    }
    if (line->fills_windows)
        add_gap(line, line->extent.end - reach[BUSY_PARTS - 1]);
}

/* The gap before a launch that follows another within one span of measuring cannot be seen. The
 * lists must be sorted. */
static void count_hidden_gaps(timeline *line)
{
    const period_list *kernels = &line->parts[WG_PART_KERNELS];
    const period_list *spans = &line->parts[WG_PART_PROFILER];
    for (size_t i = 0, next = 0; i < spans->count; i++) {
        wg_period span = period_at(spans, i);
        while (next < kernels->count && period_at(kernels, next).start < span.start)
            next++;
        for (size_t first = next;
             next < kernels->count && period_at(kernels, next).start < span.end; next++)
            line->hidden += next > first;
    }
}

static double traced_launches(const timeline *line)
{
    return (double)(line->parts[WG_PART_KERNELS].count + line->parts[WG_PART_COLLECTIVES].count);
}

/* Hidden gaps are taken to be as long as the brief ones that can be seen, if those are the most. */
static double hidden_idleness(const timeline *line, wg_breakdown *result)
{
    if (!line->hidden)
        return 0;
    double seen = traced_launches(line) - (double)line->hidden;
    result->is_estimated = true;
    result->idle_is_hidden = (double)line->hidden > seen;
    return result->idle_is_hidden || seen < FEWEST_GAPS
               ? 0
               : (double)line->brief * (double)line->hidden / seen;
}

static void divide(timeline *line, bool has_operators, wg_breakdown *result)
{
    int64_t covered[BUSY_PARTS] = {0};
    sweep(line, covered);
    count_hidden_gaps(line);
    double parts[WG_PART_COUNT], filled = 0;
    for (int p = 0; p < BUSY_PARTS; p++) {
        parts[p] = (double)(covered[p] - (p ? covered[p - 1] : 0)) + line->filled[p];
        filled += line->filled[p];
    }
    double idle = (double)(line->extent.end - line->extent.start - covered[BUSY_PARTS - 1]);
    double from_profiler = fmin(line->measured, parts[WG_PART_PROFILER]);
    parts[WG_PART_PROFILER] -= from_profiler;
    double hidden = fmin(hidden_idleness(line, result), parts[WG_PART_PROFILER]);
    parts[WG_PART_PROFILER] -= hidden;
    parts[WG_PART_IDLE] = fmax(0, idle - (filled - from_profiler)) + hidden;
    result->paused = fmin((double)line->paused, parts[WG_PART_IDLE]) / 1e9;
    for (int p = 0; p < WG_PART_COUNT; p++) {
        result->seconds[p] = parts[p] / 1e9;
        result->total += p == WG_PART_PROFILER ? 0 : result->seconds[p];
    }
    result->brief = ((double)line->brief + hidden) / 1e9;
    result->tracing =
        fmin(fmin(result->seconds[WG_PART_IDLE] - result->paused,
                  traced_launches(line) * (has_operators ? OBSERVING_NS : TRACING_NS) / 1e9),
             (has_operators ? OBSERVING_SHARE : TRACING_SHARE) * (result->total - result->paused));
    result->is_estimated |= result->filled_count > 0;
}

static void start_timeline(timeline *line, const wg_recording *recording, wg_windows windows)
{
    int64_t *stopped = wg_alloc(windows.count, sizeof *stopped);
    line->clock = (window_clock){windows, .stopped = stopped};
    for (size_t i = 1; i < windows.count; i++)
        stopped[i] = stopped[i - 1] + windows.periods[i].start - windows.periods[i - 1].end;
    for (int p = 0; p < BUSY_PARTS; p++)
        line->parts[p].clock = &line->clock;
    line->parts[WG_PART_KERNELS].launches = recording->launches;
    line->parts[WG_PART_COLLECTIVES].launches = recording->launches;
    line->parts[WG_PART_COPIES].spans = line->parts[WG_PART_PROFILER].spans = recording->spans;
}

/* Of `count` devices from `first` on, each of which has a started timeline and a result. */
static void break_down(const wg_recording *recording, const wg_estimator *estimator, uint32_t first,
                       size_t count, timeline *lines, wg_breakdown *results)
{
    bool has_operators = false;
    for (size_t i = 0; i < recording->operator_count; i++)
        has_operators |= *recording->operators[i].name != '\0';
    for (uint32_t i = 0; i < recording->launch_count; i++) {
        const wg_class *class = &recording->classes[recording->launches[i].class_index];
        uint32_t at = class->device - first;
        if (class->kind == WG_CLASS_WHOLE_GRAPH || at >= count)
            continue;
        bool collective = recording->functions[class->function].collective;
        add_launch(&lines[at], &results[at], i, collective ? WG_PART_COLLECTIVES : WG_PART_KERNELS,
                   wg_estimator_duration(estimator, i));
    }
    for (uint32_t i = 0; i < recording->span_count; i++) {
        const wg_span *span = &recording->spans[i];
        if (span->device - first < count)
            add_period(&lines[span->device - first],
                       span->kind == WG_SPAN_PROFILER ? WG_PART_PROFILER : WG_PART_COPIES, i);
    }
    for (size_t i = 0; i < count; i++) {
        results[i].has_trace = !recording->imported;
        results[i].is_shared = wg_estimator_is_shared(estimator, first + (uint32_t)i);
        results[i].is_narrowed = lines[i].clock.windows.count > 0;
        results[i].is_estimated = wg_recording_setting(recording, WG_CLOCKS_ASSUMED) != NULL;
        divide(&lines[i], has_operators, &results[i]);
        for (int p = 0; p < BUSY_PARTS; p++)
            free(lines[i].parts[p].items);
        free(lines[i].clock.stopped);
    }
}

wg_breakdown *wg_breakdowns(const wg_recording *recording, const wg_estimator *estimator,
                            const wg_windows *windows)
{
    wg_breakdown *results = wg_alloc(recording->device_count, sizeof *results);
    timeline *lines = wg_alloc(recording->device_count, sizeof *lines);
    for (size_t i = 0; i < recording->device_count; i++)
        start_timeline(&lines[i], recording, windows ? windows[i] : (wg_windows){0});
    break_down(recording, estimator, 0, recording->device_count, lines, results);
    free(lines);
    wg_device_clocks *clocks = wg_device_clocks_of(recording, estimator);
    for (size_t i = 0; i < recording->device_count; i++)
        results[i].clocks = clocks[i];
    free(clocks);
    return results;
}

wg_breakdown wg_breakdown_of_windows(const wg_recording *recording, const wg_estimator *estimator,
                                     uint32_t device, wg_windows windows)
{
    wg_breakdown result = {0};
    timeline line = {.fills_windows = true};
    start_timeline(&line, recording, windows);
    widen(&line, windows.periods->start,
          read_clock(&line.clock, windows.periods[windows.count - 1].end));
    break_down(recording, estimator, device, 1, &line, &result);
    return result;
}

wg_breakdown wg_breakdown_divided(wg_breakdown breakdown, double divisor)
{
    for (int p = 0; p < WG_PART_COUNT; p++)
        breakdown.seconds[p] /= divisor;
    breakdown.total /= divisor;
    breakdown.launch_seconds /= divisor;
    breakdown.paused /= divisor;
    breakdown.brief /= divisor;
    breakdown.tracing /= divisor;
    return breakdown;
}
