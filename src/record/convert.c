#include "record/convert.h"

#include "base/hash.h"
#include "base/memory.h"
#include "ceilings/cache.h"
#include "record/conversion.h"
#include "record/counted.h"
#include "record/log_folder.h"
#include "record/plan_file.h"
#include "store/shared_gpus.h"
#include "store/turns.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    wg_mapped_file file;
    wg_event process;
} opened_log;

/* What the logs of one run share. */
typedef struct {
    wg_converted *result;
    wg_id_map *devices;   /* by UUID */
    wg_id_map *constants; /* by device and name */
    uint32_t samples;     /* that earlier logs used up */
    wg_counted counted;
    wg_origin_index origins;
} run;

static bool is_constant(const char *counter)
{
    return fnmatch("*.peak_sustained", counter, 0) == 0;
}

static void add_constant(run *shared, uint32_t device, const char *name, double value)
{
    wg_recording *recording = shared->result->recording;
    uint64_t key = wg_hash(wg_hash_text(name), device);
    uint32_t unused;
    if (wg_id_map_get(shared->constants, key, &unused))
        return;
    wg_id_map_put(&shared->constants, key, 0);
    *WG_APPEND(recording->constants, recording->constant_count) =
        (wg_constant){device, wg_strdup(name), value};
}

static void declare_device(run *shared, wg_conversion *conversion, const wg_event *event)
{
    wg_recording *recording = conversion->recording;
    uint64_t halves[2];
    memcpy(halves, event->device.uuid, sizeof halves);
    uint64_t key = wg_hash(wg_hash(0, halves[0]), halves[1]);
    uint32_t index = (uint32_t)recording->device_count;
    if (!wg_id_map_get(shared->devices, key, &index)) {
        wg_id_map_put(&shared->devices, key, index);
        *WG_APPEND(recording->devices, recording->device_count) =
            (wg_device){wg_strdup(event->texts[0]), wg_strdup(event->texts[1])};
        wg_ceilings_attach(recording, index, event->device.uuid);
        add_constant(shared, index, WG_GPU_IDENTITY, (double)(key >> 12));
    }
    wg_id_map_put(&conversion->devices, event->device.device, index);
}

static void declare_counter(wg_conversion *conversion, const wg_event *event)
{
    wg_recording *recording = conversion->recording;
    const char *name = event->texts[0];
    *WG_APPEND(conversion->counter_names, conversion->counter_count) = name;
    if (is_constant(name))
        return;
    if (wg_recording_counter(recording, name) < 0)
        *WG_APPEND(recording->counters, recording->counter_count) =
            (wg_counter){wg_strdup(name), wg_strdup(event->texts[1]), wg_strdup(event->texts[2])};
    wg_id_map_put(&conversion->counters, event->counter.counter,
                  (uint32_t)wg_recording_counter(recording, name));
}

static void take_declaration(run *shared, wg_conversion *conversion, const wg_event *event)
{
    wg_recording *recording = conversion->recording;
    if (event->type == WG_EVENT_END) {
        recording->processes[conversion->process].complete = true;
    } else if (event->type == WG_EVENT_NOTICE || event->type == WG_EVENT_FAILURE) {
        shared->result->failure |= event->type == WG_EVENT_FAILURE;
        *WG_APPEND(recording->notices, recording->notice_count) =
            (wg_notice){conversion->process, wg_strdup(event->texts[0])};
    } else if (event->type == WG_EVENT_DEVICE) {
        declare_device(shared, conversion, event);
    } else if (event->type == WG_EVENT_COUNTER) {
        declare_counter(conversion, event);
    } else if (event->type == WG_EVENT_FUNCTION) {
        *WG_APPEND(conversion->functions, conversion->function_count) = (wg_logged_function){
            event->function, event->texts[0], wg_hash_text(event->texts[0]), 0};
    } else if (event->type == WG_EVENT_RANGE) {
        size_t own = recording->range_count;
        size_t parent = conversion->first_range + event->range.parent - 1;
        *WG_APPEND(recording->ranges, recording->range_count) =
            (wg_range){(uint32_t)(event->range.parent && parent < own ? parent : own),
                       wg_strdup(event->texts[0])};
    }
}

static void take_reading(run *shared, const wg_conversion *conversion,
                         const wg_reading_event *event)
{
    wg_recording *recording = conversion->recording;
    size_t entry;
    if (event->counter >= conversion->counter_count ||
        wg_entries_find(conversion, event->serial, &entry) == 0)
        return;
    uint32_t launch = (uint32_t)(conversion->first_launch + entry);
    uint32_t counter;
    if (wg_id_map_get(conversion->counters, event->counter, &counter))
        *WG_APPEND(recording->readings, recording->reading_count) =
            (wg_reading){shared->samples + event->sample, launch, counter, event->value};
    else
        add_constant(shared,
                     recording->classes[conversion->entries[entry].launch.class_index].device,
                     conversion->counter_names[event->counter], event->value);
}

static void take_fact(const wg_conversion *conversion, const wg_fact_event *event)
{
    wg_recording *recording = conversion->recording;
    uint32_t counter;
    if (event->function < conversion->function_count &&
        conversion->functions[event->function].index && event->kind <= WG_FACT_COUNT_FAILED &&
        isfinite(event->value) && wg_id_map_get(conversion->counters, event->counter, &counter))
        *WG_APPEND(recording->code_facts, recording->code_fact_count) = (wg_code_fact){
            conversion->functions[event->function].index - 1, counter, event->kind, event->value};
}

static void take_range_span(const wg_conversion *conversion, const wg_range_span_event *event)
{
    wg_recording *recording = conversion->recording;
    size_t range = conversion->first_range + event->range - 1;
    if (event->range && range < recording->range_count && event->end >= event->start &&
        conversion->devices)
        *WG_APPEND(recording->range_spans, recording->range_span_count) =
            (wg_range_span){event->start - conversion->origin, event->end - event->start,
                            (uint32_t)range, conversion->process, event->thread};
}

static void take_measurement(run *shared, const wg_conversion *conversion, const wg_event *event)
{
    wg_recording *recording = conversion->recording;
    const wg_span_event *span = &event->span;
    const wg_clock_event *clock = &event->clock;
    uint32_t device;
    if (event->type == WG_EVENT_READING)
        take_reading(shared, conversion, &event->reading);
    else if (event->type == WG_EVENT_FACT)
        take_fact(conversion, &event->fact);
    else if (event->type == WG_EVENT_RANGE_SPAN)
        take_range_span(conversion, &event->range_span);
    else if (event->type == WG_EVENT_COUNTS || event->type == WG_EVENT_STALLS)
        wg_counted_take(&shared->counted, conversion, event);
    else if (event->type == WG_EVENT_CONSTANT &&
             wg_id_map_get(conversion->devices, event->constant.device, &device))
        add_constant(shared, device, event->texts[0], event->constant.value);
    else if (event->type == WG_EVENT_CLOCK &&
             wg_id_map_get(conversion->devices, clock->device, &device))
        *WG_APPEND(recording->clocks, recording->clock_count) =
            (wg_clock){device, clock->time - conversion->origin, clock->sm_mhz, clock->memory_mhz,
                       clock->throttle};
    else if (event->type == WG_EVENT_SPAN && span->end >= span->start &&
             wg_id_map_get(conversion->devices, span->device, &device))
        *WG_APPEND(recording->spans, recording->span_count) = (wg_span){
            .start = span->start - conversion->origin,
            .duration = span->end - span->start,
            .bytes = span->bytes,
            .process = conversion->process,
            .device = device,
            .kind = (uint8_t)span->kind,
        };
}

/* Measurements refer to launches, so they wait until those are in their places. */
static void take_events(run *shared, wg_conversion *conversion)
{
    wg_joiner *join = wg_joiner_new(conversion);
    wg_event event;
    for (size_t at = 0, next = 0; wg_conversion_read(conversion->log, &next, &event); at = next) {
        wg_mapped_file_pass(conversion->log, at, next);
        if (wg_joiner_take(join, &event))
            continue;
        take_declaration(shared, conversion, &event);
        conversion->has_intervals |= event.type == WG_EVENT_INTERVAL;
        *WG_APPEND(conversion->others, conversion->other_count) = at;
    }
    wg_joiner_finish(join);
    for (size_t i = 0; i < conversion->other_count; i++) {
        event = wg_conversion_other(conversion, i);
        take_measurement(shared, conversion, &event);
    }
    wg_convert_timeline(conversion);
    wg_convert_origins(conversion, &shared->origins);
    free(conversion->others);
    wg_entries_store(conversion);
    free(conversion->sources);
}

static int by_sample(const void *left, const void *right)
{
    const wg_reading *a = left;
    const wg_reading *b = right;
    if (a->sample != b->sample)
        return a->sample < b->sample ? -1 : 1;
    return (a->counter > b->counter) - (a->counter < b->counter);
}

/* Samples mostly come in order, and sorting each alone saves the copy that qsort makes. */
static void sort_readings(wg_reading *readings, size_t count)
{
    bool ordered = true;
    for (size_t i = 1; i < count; i++)
        ordered &= readings[i - 1].sample <= readings[i].sample;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && (!ordered || readings[end].sample == readings[first].sample))
            end++;
        qsort(readings + first, end - first, sizeof *readings, by_sample);
    }
}

static void convert_log(run *shared, const opened_log *log, wg_conversion conversion)
{
    wg_recording *recording = conversion.recording;
    conversion.log = &log->file;
    conversion.first_class = recording->class_count;
    conversion.first_launch = recording->launch_count;
    conversion.first_range = recording->range_count;
    conversion.process = (uint32_t)recording->process_count;
    *WG_APPEND(recording->processes, recording->process_count) =
        (wg_process){.pid = log->process.process.pid, .name = wg_strdup(log->process.texts[0])};
    size_t notices = recording->notice_count;
    size_t readings = recording->reading_count;

    take_events(shared, &conversion);

    if (recording->reading_count > readings) {
        sort_readings(recording->readings + readings, recording->reading_count - readings);
        shared->samples = recording->readings[recording->reading_count - 1].sample + 1;
    }
    /* Helpers and workers often start CUDA and never use it. */
    if (!conversion.devices && recording->notice_count == notices)
        free(recording->processes[--recording->process_count].name);
    else if (log->process.process.rank >= 0)
        *WG_APPEND(recording->ranks, recording->rank_count) =
            (wg_rank){conversion.process, (uint32_t)log->process.process.rank};
    wg_id_map_clear(&conversion.devices);
    wg_id_map_clear(&conversion.counters);
    free(conversion.counter_names);
    free(conversion.functions);
    free(conversion.class_functions);
}

static int by_start(const void *left, const void *right)
{
    int64_t a = ((const opened_log *)left)->process.process.time;
    int64_t b = ((const opened_log *)right)->process.process.time;
    return (a > b) - (a < b);
}

/* Leaves out logs that are empty: their process died before it could write anything. */
static bool open_logs(const char *folder, opened_log **logs, size_t *count, wg_error *err)
{
    glob_t found = wg_log_folder_list(folder, "*.log");
    bool opened = true;
    for (size_t i = 0; opened && i < found.gl_pathc; i++) {
        opened_log log;
        size_t offset = 0;
        opened = wg_mapped_file_open(&log.file, found.gl_pathv[i], err);
        if (!wg_conversion_read(&log.file, &offset, &log.process)) {
            wg_mapped_file_close(&log.file);
            continue;
        }
        *WG_APPEND(*logs, *count) = log;
        if (log.process.type != WG_EVENT_PROCESS || log.process.process.version != WG_LOG_VERSION)
            opened =
                wg_fail(err, "%s is not a log of this version of warpgauge", found.gl_pathv[i]);
    }
    globfree(&found);
    if (opened && *logs)
        qsort(*logs, *count, sizeof **logs, by_start);
    return opened;
}

static void note_other_processes(wg_recording *recording)
{
    wg_turns turns = wg_turns_of(recording);
    bool *noted = wg_alloc(recording->process_count, sizeof *noted);
    for (size_t i = 0; i < recording->class_count; i++) {
        const wg_class *class = &recording->classes[i];
        if (!turns.devices[class->device].is_shared || noted[class->process])
            continue;
        noted[class->process] = true;
        *WG_APPEND(recording->notices, recording->notice_count) = (wg_notice){
            class->process,
            wg_strdup("another process or context took turns on the GPU. Kernels' times and idle "
                      "time include those turns, and bytes include what changing over moved. "
                      "Record on an idle GPU")};
    }
    free(noted);
    wg_turns_free(&turns);
}

bool wg_convert_folder(const char *folder, wg_converted *result, wg_error *err)
{
    *result = (wg_converted){.recording = wg_alloc(1, sizeof(wg_recording))};
    run shared = {.result = result, .counted = {.folder = folder}};
    wg_conversion common = {.recording = result->recording};
    opened_log *logs = NULL;
    bool converted = wg_plan_file_read(folder, result->recording, &common.selects_by_order, err) &&
                     open_logs(folder, &logs, &result->logs, err);
    for (size_t i = 0; logs && i < result->logs; i++) {
        common.origin = logs[0].process.process.time;
        if (converted)
            convert_log(&shared, &logs[i], common);
        wg_mapped_file_close(&logs[i].file);
    }
    if (logs)
        *WG_APPEND(result->recording->settings, result->recording->setting_count) =
            (wg_setting){wg_strdup(WG_STARTED), wg_format("%lld", (long long)common.origin)};
    wg_counted_finish(&shared.counted, result->recording);
    if (converted)
        note_other_processes(result->recording);
    free(logs);
    wg_origin_index_clear(&shared.origins);
    wg_id_map_clear(&shared.devices);
    wg_id_map_clear(&shared.constants);
    if (!converted) {
        wg_recording_free(result->recording);
        result->recording = NULL;
    }
    return converted;
}
