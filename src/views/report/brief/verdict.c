#include "views/report/brief/parts.h"

#include "base/number.h"
#include "base/stanza.h"
#include "views/report/steps.h"

#include <math.h>
#include <string.h>

enum { MOST_LIMITS = 4 };

/* The least share of the kernels' time for which a limit is named. */
static const double NOTABLE_LIMIT = 0.05;

const char *wg_limit_words(const wg_bottleneck *bottleneck, const char *key)
{
    wg_roof_id roof = bottleneck->roof;
    const char *title = wg_roof_kind_of(roof).name;
    if (bottleneck->kind == WG_BOTTLENECK_LATENCY)
        title = "latency";
    else if (wg_roof_is_arithmetic(roof))
        title = wg_roof_is_tensor(roof) ? "tensor" : "arithmetic";
    else if (!wg_stanza_find("limits.txt", title))
        title = "cache";
    return wg_stanza_value(wg_stanza_find("limits.txt", title), key);
}

typedef struct {
    const char *called;
    double seconds;
} limited_time;

static int longest_first(const void *left, const void *right)
{
    const limited_time *a = left, *b = right;
    return a->seconds != b->seconds ? (a->seconds < b->seconds) - (a->seconds > b->seconds)
                                    : strcmp(a->called, b->called);
}

/* The time for which its limit holds. */
static double judged_seconds(const wg_judged_kernel *kernel)
{
    const wg_bottleneck *bottleneck = &kernel->diagnosis.bottleneck;
    return bottleneck->kind == WG_BOTTLENECK_UNKNOWN
               ? 0
               : kernel->row.seconds * kernel->part * bottleneck->coverage;
}

/* A whole graph's time is its nodes' again, so only one kind of row counts: the better known.
 * `limits` has room for every roof. Returns how many there are. */
static size_t add_up_by_limit(const wg_brief *brief, limited_time *limits)
{
    const wg_judged_kernel *end = brief->kernels + brief->count;
    double known[2] = {0};
    for (const wg_judged_kernel *kernel = brief->kernels; kernel < end; kernel++)
        known[kernel->row.restates] += judged_seconds(kernel);
    size_t count = 0;
    for (const wg_judged_kernel *kernel = brief->kernels; kernel < end; kernel++) {
        if (kernel->row.restates != (known[true] > known[false]) || !(judged_seconds(kernel) > 0))
            continue;
        const char *called = wg_limit_words(&kernel->diagnosis.bottleneck, "called");
        size_t at = 0;
        while (at < count && strcmp(limits[at].called, called) != 0)
            at++;
        if (at == count)
            limits[count++] = (limited_time){called, 0};
        limits[at].seconds += judged_seconds(kernel);
    }
    qsort(limits, count, sizeof *limits, longest_first);
    return count;
}

/* "62% of kernel time is limited by DRAM bandwidth and 30% by latency."; or NULL. */
static char *limits_sentence(const wg_brief *brief)
{
    limited_time limits[WG_ROOF_COUNT];
    size_t count = add_up_by_limit(brief, limits), named = 0;
    double all = brief->kernel_seconds, unknown = 1;
    for (size_t i = 0; i < count; i++) {
        unknown -= limits[i].seconds / all;
        named += i < MOST_LIMITS && limits[i].seconds >= NOTABLE_LIMIT * all;
    }
    char *text = NULL;
    for (size_t i = 0; i < named; i++) {
        wg_number share = wg_number_percent(100 * fmin(1, limits[i].seconds / all));
        if (i == 0)
            wg_append(&text, "%s of %s time is limited", share.text,
                      brief->report->options->selection.kernel.count ? "their" : "kernel");
        else
            wg_append(&text, "%s %s", i + 1 < named ? "," : " and", share.text);
        wg_append(&text, " by %s", limits[i].called);
    }
    if (text && unknown >= NOTABLE_LIMIT)
        wg_append(&text, "; for %s the limit is unknown", wg_number_percent(100 * unknown).text);
    if (text)
        wg_append(&text, ".");
    return text;
}

/* The part with most of the run's time, where idleness counts only as far as tracing cannot have
 * caused it. NULL if idleness is not known well enough to tell. */
static char *bound_sentence(const wg_brief *brief)
{
    const wg_breakdown *time = &brief->time;
    const char *whole = brief->steps ? "a step" : "the run";
    const double *seconds = time->seconds;
    if (!wg_idle_is_own(time) || time->idle_is_hidden || !(time->total > 0))
        return NULL;
    wg_part largest = WG_PART_KERNELS;
    for (wg_part part = WG_PART_COLLECTIVES; part <= WG_PART_COPIES; part++)
        largest = seconds[part] > seconds[largest] ? part : largest;
    wg_number idle = wg_number_share(seconds[WG_PART_IDLE] / time->total);
    if (seconds[WG_PART_IDLE] - time->tracing > seconds[largest])
        return wg_format("The CPU: the GPU is idle for %s of %s, mostly %s.", idle.text, whole,
                         time->paused <= seconds[WG_PART_IDLE] / 2
                             ? "in short gaps between launches"
                         : brief->steps ? "in long pauses"
                                        : "in long pauses such as start-up");
    char *text = wg_format("%s, which take %s of %s.",
                           largest == WG_PART_KERNELS  ? "Kernels"
                           : largest == WG_PART_COPIES ? "Copies and memsets"
                                                       : "Collectives between GPUs",
                           wg_number_share(seconds[largest] / time->total).text, whole);
    if (wg_idleness_matters(time))
        wg_append(&text, " But the GPU is also idle for %s.", idle.text);
    else if (seconds[WG_PART_IDLE] > seconds[largest])
        wg_append(&text, " The GPU is idle for %s, but tracing may have caused that.", idle.text);
    return text;
}

void wg_say_verdict(wg_sink *sink, const wg_brief *brief)
{
    char *bound = brief->is_about_run ? bound_sentence(brief) : NULL;
    char *limits = limits_sentence(brief);
    bool has_steps = brief->is_about_run && brief->report->steps;
    if (bound || limits || has_steps)
        wg_say_blank(sink);
    if (bound)
        wg_say_as(
            sink,
            (wg_sentence){"Bound by", WG_SUMMARY_TITLE, .wraps = true, .tone = WG_TONE_ANSWER},
            bound);
    if (has_steps)
        wg_say_steps(sink, brief->report);
    if (limits)
        wg_say_sentence(sink, WG_SUMMARY_TITLE, "Limits", limits);
}
