#include "analysis/overview.h"

#include "analysis/estimate/whole_graph.h"
#include "analysis/time/windows.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool *devices_in_view(const wg_recording *recording, const wg_selection *selection)
{
    bool *in_view = wg_alloc(recording->device_count, sizeof *in_view);
    bool all = !selection->one_rank;
    memset(in_view, all, recording->device_count);
    for (size_t i = 0; !all && i < recording->class_count; i++)
        in_view[recording->classes[i].device] |= wg_selection_has_rank(
            selection, wg_recording_rank(recording, recording->classes[i].process));
    return in_view;
}

static void add_device(wg_overview *overview, const wg_breakdown *device)
{
    for (int part = 0; part < WG_PART_COUNT; part++)
        overview->time.seconds[part] += device->seconds[part];
    overview->time.total += device->total;
    overview->time.paused += device->paused;
    overview->time.brief += device->brief;
    overview->time.tracing += device->tracing;
    overview->time.is_estimated |= device->is_estimated;
    overview->time.idle_is_hidden |= device->idle_is_hidden;
    overview->time.is_shared |= device->is_shared;
    overview->time.is_narrowed |= device->is_narrowed;
    overview->time.filled_count += device->filled_count;
    overview->time.unknown_count += device->unknown_count;
    overview->launch_seconds += device->launch_seconds;
}

size_t wg_overview_launches(const wg_recording *recording)
{
    size_t count = 0;
    for (size_t i = 0; i < recording->launch_count; i++)
        count += !wg_is_whole_graph(recording, i);
    return count;
}

wg_overview wg_overview_of(const wg_query *query)
{
    const wg_recording *recording = query->recording;
    wg_estimator *estimator = wg_profile_estimator(query->profile);
    wg_overview overview = {.devices = wg_profile_breakdowns(query->profile),
                            .in_view = devices_in_view(recording, query->selection)};
    wg_windows *windows = wg_windows_of(query);
    if (windows)
        overview.devices = overview.narrowed = wg_breakdowns(recording, estimator, windows);
    wg_windows_free(windows, recording->device_count);
    for (size_t i = 0; i < recording->device_count; i++)
        if (overview.in_view[i])
            add_device(&overview, &overview.devices[i]);
    if (!query->selection->one_rank)
        overview.ranks = wg_ranks_new(recording, estimator);
    wg_row total = wg_rows_total(query->rows);
    if (wg_profile_has_trace(query->profile))
        overview.coverage = wg_coverage_of(recording, estimator, total.launches, total.count);
    return overview;
}

void wg_overview_clear(wg_overview *overview)
{
    free(overview->in_view);
    free(overview->narrowed);
    wg_ranks_free(overview->ranks);
}

double wg_overview_share(const wg_overview *overview, const wg_row *row,
                         const wg_row_totals *totals)
{
    bool known = !row->restates && totals->time.basis != WG_MISSING && overview->launch_seconds > 0;
    return known ? fmin(1, row->seconds / overview->launch_seconds) : NAN;
}
