/* A program that records itself: as `record`, with the collector loaded into this process. */
#include "analysis/profile.h"
#include "api/entry.h"
#include "api/job.h"
#include "base/temporary_file.h"
#include "base/text.h"
#include "record/collector_file.h"
#include "record/empty_run.h"
#include "record/job_options.h"
#include "record/log_folder.h"
#include "record/output_name.h"
#include "record/plan_file.h"
#include "record/processes.h"
#include "store/file.h"
#include "store/output_file.h"

#include <stdlib.h>
#include <unistd.h>

#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"

struct wg_recorder {
    wg_options options;
    wg_job job;
    char *output;
    char *folder;                  /* of its logs, while they are ours to remove */
    const wg_collector *collector; /* while it is recording */
    pid_t process;                 /* that started it; 0 before */
    bool only_thread, set_nvtx_variable;
};

typedef struct {
    wg_recorder *recorder;
    const char *name, *value;
    wg_profile *profile;
} call;

static bool enter(bool (*work)(void *call, wg_error *err), call *c, wg_error *err)
{
    wg_error ignored;
    return wg_enter(work, c, err ? err : &ignored);
}

wg_recorder *wg_recorder_new(wg_error *err)
{
    wg_recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder)
        recorder->job.is_running = true;
    else
        wg_error_set_code(err, WG_ERROR_MEMORY, "out of memory");
    return recorder;
}

static bool set_option(void *context, wg_error *err)
{
    static const char shared[] = "kernel-name nvtx-include launch-skip launch-count metrics set "
                                 "define section section-folder force-overwrite";
    const call *c = context;
    wg_recorder *recorder = c->recorder;
    if (recorder->process)
        return wg_fail_code(err, WG_ERROR_OPTION, "options come before the recording starts");
    if (wg_job_has_option(c->name))
        return wg_job_set(&recorder->job, c->name, c->value, err);
    if (wg_listed(shared, c->name))
        return wg_options_parse(&recorder->options, c->name, c->value, err);
    if (strcmp(c->name, "one-call") == 0 && !c->value)
        return recorder->job.one_call = true;
    if (strcmp(c->name, "only-thread") == 0 && !c->value)
        return recorder->only_thread = true;
    if (strcmp(c->name, "output") != 0 || !c->value || !*c->value)
        return wg_fail_code(err, WG_ERROR_OPTION, "recording has no option '%s'", c->name);
    free(recorder->output);
    recorder->output = NULL;
    recorder->output = wg_strdup(c->value);
    return true;
}

bool wg_recorder_set(wg_recorder *recorder, const char *name, const char *value, wg_error *err)
{
    return enter(set_option, &(call){recorder, name, value, NULL}, err);
}

void wg_recorder_on_warning(wg_recorder *recorder, wg_warning_handler *handler, void *user)
{
    wg_options_on_warning(&recorder->options, handler, user);
}

/* The program may change its current folder before it ends the recording. */
static bool settle_output(wg_recorder *recorder, wg_error *err)
{
    char *name = wg_output_name(recorder->output, recorder->options.overwrite, err);
    bool usable = name && wg_output_file_check(name, recorder->options.overwrite, err);
    char *here = usable && *name != '/' ? getcwd(NULL, 0) : NULL;
    if (usable) {
        char *whole = wg_format("%s%s%s", here ? here : "", here ? "/" : "", name);
        free(recorder->output);
        recorder->output = whole;
    }
    free(here);
    free(name);
    return usable;
}

static bool write_plan(wg_recorder *recorder, wg_error *err)
{
    char *stem = wg_format("%s/warpgauge", wg_temporary_folder());
    recorder->folder = wg_log_folder_create(recorder->output ? recorder->output : stem, err);
    free(stem);
    recorder->job.command = wg_process_command(getpid());
    return recorder->folder && wg_plan_file_write(recorder->folder, &recorder->job, err);
}

static bool start(void *context, wg_error *err)
{
    wg_recorder *recorder = ((call *)context)->recorder;
    if (recorder->process)
        return wg_fail(err, "a recorder can be started only once");
    recorder->process = getpid();
    const char *path = NULL;
    const wg_collector *collector = NULL;
    if (!wg_job_take_options(&recorder->job, &recorder->options, err) ||
        (recorder->output && !settle_output(recorder, err)) ||
        !(collector = wg_collector_load(&path, err)) || !write_plan(recorder, err))
        return false;
    if (!collector->start(recorder->folder, recorder->only_thread, err))
        return wg_fail(err, "cannot record this process: %s", err->message);
    recorder->collector = collector;
    /* Each copy of NVTX in the program reads this once, when it is first used. */
    recorder->set_nvtx_variable = !getenv(NVTX_VARIABLE) && setenv(NVTX_VARIABLE, path, 0) == 0;
    return true;
}

bool wg_recorder_start(wg_recorder *recorder, wg_error *err)
{
    return enter(start, &(call){.recorder = recorder}, err);
}

bool wg_recorder_next_call(wg_recorder *recorder)
{
    return recorder->collector && recorder->collector->next_call();
}

static void stop(wg_recorder *recorder)
{
    if (recorder->collector)
        recorder->collector->stop();
    if (recorder->set_nvtx_variable)
        unsetenv(NVTX_VARIABLE);
    recorder->collector = NULL;
    recorder->set_nvtx_variable = false;
}

static void remove_logs(wg_recorder *recorder)
{
    if (recorder->folder && recorder->process == getpid())
        wg_log_folder_remove(recorder->folder);
    free(recorder->folder);
    recorder->folder = NULL;
}

static void keep_logs(wg_recorder *recorder, wg_error *err)
{
    char *word = wg_text_for_shell(recorder->folder);
    wg_error_set_code(err, err->code,
                      "%s; `warpgauge record --recover %s -o FILE` makes the recording",
                      err->message, word);
    free(word);
    free(recorder->folder);
    recorder->folder = NULL;
}

static bool has_launches(const wg_converted *converted, wg_error *err)
{
    if (wg_has_chosen_launch(converted->recording))
        return true;
    wg_string_set reasons = wg_why_nothing(converted);
    wg_error_set(err, "nothing was recorded: %s", reasons.items[0]);
    wg_string_set_clear(&reasons);
    return false;
}

static bool finish(void *context, wg_error *err)
{
    call *c = context;
    wg_recorder *recorder = c->recorder;
    if (!recorder->collector || recorder->process != getpid())
        return wg_fail(err, "the recorder is not recording this process");
    stop(recorder);
    wg_converted converted;
    if (!wg_convert_folder(recorder->folder, &converted, err))
        return false;
    wg_recording *recording = converted.recording;
    bool done = has_launches(&converted, err);
    if (done && recorder->output &&
        !(done = wg_recording_write(recording, recorder->output, recorder->options.overwrite, err)))
        keep_logs(recorder, err);
    for (size_t i = 0; done && !wg_was_collected(&converted) && i < recording->notice_count; i++)
        wg_warn(&recorder->options.input.warner, "%s", recording->notices[i].text);
    if (done)
        c->profile = wg_profile_adopt(recording, recorder->output);
    else
        wg_recording_free(recording);
    remove_logs(recorder);
    return done;
}

wg_profile *wg_recorder_finish(wg_recorder *recorder, wg_error *err)
{
    call c = {.recorder = recorder};
    enter(finish, &c, err);
    return c.profile;
}

static bool discard(void *context, wg_error *err)
{
    (void)err;
    remove_logs(((call *)context)->recorder);
    return true;
}

void wg_recorder_free(wg_recorder *recorder)
{
    if (!recorder)
        return;
    stop(recorder);
    enter(discard, &(call){.recorder = recorder}, NULL);
    free(recorder->job.command);
    wg_job_clear(&recorder->job);
    wg_options_clear(&recorder->options);
    free(recorder->output);
    free(recorder);
}
