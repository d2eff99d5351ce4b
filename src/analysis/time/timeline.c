#include "analysis/time/timeline.h"

#include "base/memory.h"
#include "base/quantile.h"

#include <math.h>
#include <stdlib.h>

static int64_t end_of(const wg_interval *interval)
{
    return interval->start + interval->duration;
}

/* Sampling goes on until the process ends, which says nothing about its work. A process that was
 * cut short may have lost the end of its trace, so it keeps its last samples. */
static void choose_window(wg_timeline *line, const wg_activity *activity, bool complete)
{
    const wg_interval *first = line->intervals, *last = first + line->count - 1;
    line->window = (wg_period){first->start, end_of(last)};
    if (!activity->count)
        return;
    wg_period busy = {activity->periods[0].start, activity->periods[activity->count - 1].end};
    while (first < last && end_of(first) <= busy.start)
        first++;
    while (complete && first < last && last->start >= busy.end)
        last--;
    line->intervals = first;
    line->count = (size_t)(last - first) + 1;
    line->window = (wg_period){busy.start < first->start ? busy.start : first->start,
                               busy.end > end_of(last) ? busy.end : end_of(last)};
}

static void measure_intervals(wg_timeline *line)
{
    double *lengths = wg_alloc(line->count, sizeof *lengths);
    int64_t sum = 0;
    for (size_t i = 0; i < line->count; i++) {
        lengths[i] = (double)line->intervals[i].duration;
        sum += line->intervals[i].duration;
    }
    line->sampled_seconds = (double)sum / 1e9;
    line->interval = wg_quantile(lengths, line->count, 0.5) / 1e9;
    free(lengths);
}

/* A loss is at least one interval long; anything much shorter is the clock's rounding. */
static void find_gaps(wg_timeline *line)
{
    int64_t reach = line->window.start;
    for (size_t i = 0; i <= line->count; i++) {
        int64_t next = i < line->count ? line->intervals[i].start : line->window.end;
        if ((double)(next - reach) / 1e9 > line->interval / 10)
            *WG_APPEND(line->gaps, line->gap_count) = (wg_period){reach, next};
        if (i < line->count)
            reach = end_of(&line->intervals[i]);
    }
}

static void place(wg_timeline *line, const wg_recording *recording)
{
    bool complete = recording->processes[line->process].complete;
    wg_activity activity = wg_activity_of(recording, line->process, line->device);
    choose_window(line, &activity, complete);
    measure_intervals(line);
    find_gaps(line);
    double busy = (double)wg_activity_within(&activity, &line->window, 1);
    double lost = (double)wg_activity_within(&activity, line->gaps, line->gap_count);
    line->idle_share = line->coverage = NAN;
    if (busy > 0) {
        int64_t traced = activity.periods[activity.count - 1].end - activity.periods[0].start;
        line->idle_share = 1 - busy / (double)traced;
        line->coverage = 1 - lost / busy;
    }
    free(activity.periods);
}

wg_timelines wg_timelines_find(const wg_recording *recording)
{
    wg_timelines found = {0};
    wg_timeline *line = NULL;
    for (size_t i = 0; i < recording->interval_count; i++) {
        const wg_interval *interval = &recording->intervals[i];
        if (!line || line->process != interval->process || line->device != interval->device) {
            line = WG_APPEND(found.items, found.count);
            *line = (wg_timeline){
                .process = interval->process, .device = interval->device, .intervals = interval};
        }
        line->count++;
    }
    for (size_t i = 0; i < found.count; i++)
        place(&found.items[i], recording);
    return found;
}

void wg_timelines_clear(wg_timelines *timelines)
{
    for (size_t i = 0; i < timelines->count; i++) {
        wg_timeline *line = &timelines->items[i];
        for (size_t c = 0; c < line->curve_count; c++) {
            free(line->curves[c].name);
            free(line->curves[c].unit);
            free(line->curves[c].reason);
            free(line->curves[c].note);
            free(line->curves[c].values);
        }
        free(line->curves);
        free(line->gaps);
    }
    free(timelines->items);
    *timelines = (wg_timelines){0};
}

double wg_curve_height(const wg_timeline *timeline, const wg_curve *curve, size_t interval)
{
    double value = curve->values[interval];
    return curve->is_total ? value * 1e9 / (double)timeline->intervals[interval].duration : value;
}

void wg_curve_bins(const wg_timeline *timeline, const wg_curve *curve, wg_bin *bins, size_t count)
{
    double scale = (double)count / (double)(timeline->window.end - timeline->window.start);
    double *weights = wg_alloc(count, sizeof *weights);
    for (size_t b = 0; b < count; b++)
        bins[b] = (wg_bin){NAN, 0, NAN};
    for (size_t i = 0; i < timeline->count; i++) {
        const wg_interval *interval = &timeline->intervals[i];
        double height = wg_curve_height(timeline, curve, i);
        double from = (double)(interval->start - timeline->window.start) * scale;
        double to = (double)(end_of(interval) - timeline->window.start) * scale;
        for (size_t b = (size_t)from; !isnan(height) && b < count && (double)b < to; b++) {
            double weight = fmin(to, (double)b + 1) - fmax(from, (double)b);
            if (weight < 1e-9) /* a rounding error at the bin's edge */
                continue;
            weights[b] += weight;
            bins[b] = (wg_bin){fmin(bins[b].least, height), bins[b].mean + weight * height,
                               fmax(bins[b].most, height)};
        }
    }
    for (size_t b = 0; b < count; b++)
        bins[b].mean = weights[b] > 0 ? bins[b].mean / weights[b] : NAN;
    free(weights);
}
