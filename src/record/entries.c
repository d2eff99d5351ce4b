/* A process's launches once they have been joined with their trace. */
#include "base/memory.h"
#include "base/search.h"
#include "record/conversion.h"

#include <stdlib.h>

static bool is_whole_graph(const wg_recording *recording, const wg_entry *entry)
{
    return recording->classes[entry->launch.class_index].kind == WG_CLASS_WHOLE_GRAPH;
}

static int in_launch_order(const void *left, const void *right, void *recording)
{
    const wg_entry *a = left;
    const wg_entry *b = right;
    if (a->serial != b->serial)
        return a->serial < b->serial ? -1 : 1;
    int wholes = is_whole_graph(recording, b) - is_whole_graph(recording, a);
    return wholes ? wholes
                  : (a->launch.start > b->launch.start) - (a->launch.start < b->launch.start);
}

static void sort(wg_conversion *conversion)
{
    qsort_r(conversion->entries, conversion->entry_count, sizeof(wg_entry), in_launch_order,
            conversion->recording);
}

void wg_entries_arrange(wg_conversion *conversion)
{
    sort(conversion);
    wg_id_map *last_traced = NULL; /* a whole graph's function to its entry */
    size_t count = conversion->entry_count;
    for (size_t i = 0; i < count; i++) {
        wg_entry whole = conversion->entries[i];
        uint32_t model;
        if (!is_whole_graph(conversion->recording, &whole))
            continue;
        if (i + 1 < count && conversion->entries[i + 1].serial == whole.serial) {
            wg_id_map_put(&last_traced, whole.function, (uint32_t)i);
        } else if (wg_id_map_get(last_traced, whole.function, &model)) {
            for (size_t k = model + 1;
                 conversion->entries[k].serial == conversion->entries[model].serial; k++) {
                wg_entry kernel = conversion->entries[k];
                kernel.serial = whole.serial;
                kernel.range = whole.range;
                kernel.launch.start = whole.launch.start + (int64_t)(k - model);
                kernel.launch.duration = 0;
                kernel.launch.treatment = whole.launch.treatment;
                *WG_APPEND(conversion->entries, conversion->entry_count) = kernel;
            }
        }
    }
    wg_id_map_clear(&last_traced);
    if (conversion->entry_count > count)
        sort(conversion);
}

void wg_entries_store(wg_conversion *conversion)
{
    wg_recording *recording = conversion->recording;
    conversion->first_launch = recording->launch_count;
    recording->launches = wg_grow_by(recording->launches, recording->launch_count,
                                     conversion->entry_count, sizeof(wg_launch));
    for (size_t i = 0; i < conversion->entry_count; i++) {
        const wg_entry *entry = &conversion->entries[i];
        recording->launches[recording->launch_count++] = entry->launch;
        size_t range = conversion->first_range + entry->range - 1;
        if (entry->range == 0 || range >= recording->range_count)
            continue;
        if (i == 0 || entry[-1].range != entry->range)
            *WG_APPEND(recording->range_runs, recording->range_run_count) =
                (wg_range_run){(uint32_t)(conversion->first_launch + i), 0, (uint32_t)range};
        recording->range_runs[recording->range_run_count - 1].launches++;
    }
}

static bool has_lower_serial(const void *entry, const void *serial)
{
    return ((const wg_entry *)entry)->serial < *(const uint64_t *)serial;
}

size_t wg_entries_find(const wg_conversion *conversion, uint64_t serial, size_t *first)
{
    size_t low = wg_count_before(&serial, conversion->entries, conversion->entry_count,
                                 sizeof(wg_entry), has_lower_serial);
    size_t end = low;
    while (end < conversion->entry_count && conversion->entries[end].serial == serial)
        end++;
    *first = low;
    return end - low;
}
