#include "analysis/profile.h"

#include "analysis/rows/kernel_numbers.h"
#include "base/kernel_name.h"
#include "base/memory.h"
#include "metric/catalog/definitions.h"
#include "store/merge.h"
#include "store/shared_gpus.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    dev_t device;
    ino_t inode;
} file_identity;

struct wg_profile {
    const wg_recording *recording;
    wg_recording *owned; /* the same, unless it is borrowed */
    char *label;
    wg_string_set paths;
    file_identity *files;
    size_t file_count;
    wg_string_set warnings;
    bool spoiled;
    /* NULL until needed. */
    char **kernel_names;
    uint32_t *kernel_numbers;
    wg_origins *origins;
    wg_estimator *estimator;
    wg_breakdown *breakdowns;
    wg_counts *counts;
};

wg_profile *wg_profile_borrow(const wg_recording *recording, const char *label)
{
    wg_profile *profile = wg_alloc(1, sizeof *profile);
    profile->recording = recording;
    profile->label = label ? wg_strdup(label) : NULL;
    return profile;
}

wg_profile *wg_profile_adopt(wg_recording *recording, const char *label)
{
    wg_profile *profile = wg_profile_borrow(recording, label);
    profile->owned = recording;
    return profile;
}

static void add_file(wg_profile *profile, const char *path)
{
    wg_string_set_add(&profile->paths, path);
    struct stat status;
    if (stat(path, &status) == 0)
        *WG_APPEND(profile->files, profile->file_count) =
            (file_identity){status.st_dev, status.st_ino};
}

/* Keeps the warnings that it passes on. */
typedef struct {
    const wg_warner *next;
    wg_string_set kept;
} warning_relay;

static void relay_warning(const char *text, void *user)
{
    warning_relay *relay = user;
    wg_string_set_add(&relay->kept, text);
    wg_warn(relay->next, "%s", text);
}

wg_profile *wg_profile_read(const char *const *paths, size_t count, const wg_input_options *options,
                            wg_error *err)
{
    warning_relay relay = {.next = &options->warner};
    wg_input_options relayed = *options;
    relayed.warner = (wg_warner){relay_warning, &relay};
    wg_recording *recording = wg_input_read(paths, count, &relayed, err);
    if (!recording) {
        wg_string_set_clear(&relay.kept);
        return NULL;
    }
    wg_profile *profile = wg_profile_adopt(recording, paths[0]);
    profile->warnings = relay.kept;
    for (size_t i = 0; i < count; i++)
        add_file(profile, paths[i]);
    return profile;
}

/* The file of a rank that never used a GPU has no process, and so belongs to any job. */
static bool is_another_rank(const wg_recording *job, const wg_recording *next)
{
    if (!job->process_count || !next->process_count)
        return job->rank_count || next->rank_count;
    return wg_are_other_ranks(job, next);
}

size_t wg_profile_read_runs(const char *const *paths, size_t count, wg_joining joining,
                            const wg_input_options *options, wg_profile **runs, wg_error *err)
{
    /* Exports can be joined only while they are read. */
    if (joining == WG_JOIN_ALL || (options->exports.join && joining != WG_JOIN_NONE)) {
        runs[0] = wg_profile_read(paths, count, options, err);
        if (runs[0] && count > 1)
            wg_append(&runs[0]->label, " and %zu more, merged", count - 1);
        return runs[0] != NULL;
    }
    if (!wg_input_check_distinct(paths, count, err))
        return 0;
    size_t run_count = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        wg_profile *next = wg_profile_read(&paths[i], 1, options, err);
        wg_profile *last = run_count ? runs[run_count - 1] : NULL;
        if (!next) {
            while (run_count)
                wg_profile_free(runs[--run_count]);
            return 0;
        }
        if (!last || joining == WG_JOIN_NONE || !wg_profile_has_trace(last) ||
            !wg_profile_has_trace(next) || !is_another_rank(last->recording, next->recording)) {
            first = i;
            runs[run_count++] = next;
            continue;
        }
        wg_recording_merge(last->owned, next->owned);
        next->owned = NULL;
        wg_profile_free(next);
        add_file(last, paths[i]);
        free(last->label);
        last->label = wg_format("%s and %zu more, merged", paths[first], i - first);
    }
    return run_count;
}

void wg_profile_free(wg_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; profile->kernel_names && i < profile->recording->function_count; i++)
        free(profile->kernel_names[i]);
    free(profile->kernel_names);
    free(profile->kernel_numbers);
    wg_origins_free(profile->origins);
    wg_string_set_clear(&profile->paths);
    if (profile->counts)
        wg_counts_free(profile->counts);
    free(profile->breakdowns);
    wg_estimator_free(profile->estimator);
    wg_recording_free(profile->owned);
    wg_string_set_clear(&profile->warnings);
    free(profile->files);
    free(profile->label);
    free(profile);
}

const char *wg_profile_label(const wg_profile *profile)
{
    return profile->label ? profile->label : "this run";
}

bool wg_profile_is_unsaved(const wg_profile *profile)
{
    return !profile->label;
}

const wg_recording *wg_profile_recording(const wg_profile *profile)
{
    return profile->recording;
}

const wg_string_set *wg_profile_warnings(const wg_profile *profile)
{
    return &profile->warnings;
}

bool wg_profile_has_file(const wg_profile *profile, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    for (size_t i = 0; i < profile->file_count; i++)
        if (profile->files[i].device == status.st_dev && profile->files[i].inode == status.st_ino)
            return true;
    return false;
}

bool wg_profile_has_trace(const wg_profile *profile)
{
    return !profile->recording->imported;
}

bool wg_profile_has_work(const wg_profile *profile)
{
    const wg_recording *recording = profile->recording;
    /* An export's counters are the names that it has, and those that follow from them. */
    for (size_t i = 0; recording->imported && i < recording->counter_count; i++) {
        const char *name = recording->counters[i].name;
        if (strstr(name, "bytes") || strstr(name, "flops") || strstr(name, "_pred_on.sum") ||
            strstr(name, "_ops_"))
            return true;
    }
    return recording->reading_count || recording->counted_listing_count;
}

bool wg_profile_has_averages(const wg_profile *profile)
{
    const wg_recording *recording = profile->recording;
    for (size_t i = 0; recording->imported && i < recording->launch_count; i++)
        if (wg_imported_values_repeat(recording->imported, i))
            return true;
    return false;
}

bool wg_profile_has_own_name(const wg_profile *profile, const char *name)
{
    return profile->recording->imported && !wg_builtin_find(name) && !strstr(name, "__") &&
           wg_recording_counter(profile->recording, name) >= 0;
}

const char *wg_profile_kernel_name(wg_profile *profile, uint32_t function)
{
    const wg_recording *recording = profile->recording;
    if (!profile->kernel_names)
        profile->kernel_names = wg_alloc(recording->function_count, sizeof(char *));
    char **name = &profile->kernel_names[function];
    if (!*name)
        *name = wg_allocated(wg_kernel_demangle(recording->functions[function].mangled));
    return *name;
}

wg_estimator *wg_profile_estimator(wg_profile *profile)
{
    if (!profile->estimator)
        profile->estimator = wg_estimator_new(profile->recording);
    return profile->estimator;
}

const wg_breakdown *wg_profile_breakdowns(wg_profile *profile)
{
    if (!profile->breakdowns)
        profile->breakdowns =
            wg_breakdowns(profile->recording, wg_profile_estimator(profile), NULL);
    return profile->breakdowns;
}

wg_counts *wg_profile_counts(wg_profile *profile)
{
    if (!profile->counts)
        profile->counts = wg_counts_new(profile->recording, wg_profile_estimator(profile));
    return profile->counts;
}

void wg_profile_spoil(wg_profile *profile)
{
    profile->spoiled = true;
}

bool wg_profile_is_spoiled(const wg_profile *profile)
{
    return profile->spoiled;
}

const wg_string_set *wg_profile_paths(const wg_profile *profile)
{
    return &profile->paths;
}

const wg_origins *wg_profile_origins(wg_profile *profile)
{
    if (!profile->origins)
        profile->origins = wg_origins_new(profile->recording);
    return profile->origins;
}

uint32_t wg_profile_kernel_number(wg_profile *profile, uint32_t function)
{
    if (!profile->kernel_numbers)
        profile->kernel_numbers =
            wg_kernel_numbers(profile->recording, wg_profile_estimator(profile));
    return profile->kernel_numbers[function];
}
