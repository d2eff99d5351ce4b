#include "record/run.h"

#include "base/launcher.h"
#include "base/text.h"
#include "record/collector_file.h"
#include "record/convert.h"
#include "record/empty_run.h"
#include "record/log_folder.h"
#include "record/output_name.h"
#include "record/plan_file.h"
#include "record/program.h"
#include "record/standby.h"
#include "store/file.h"
#include "store/output_file.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void explain_nothing(const wg_converted *converted)
{
    wg_string_set reasons = wg_why_nothing(converted);
    for (size_t i = 0; i < reasons.count; i++)
        fprintf(stderr, "warpgauge: %s\n", reasons.items[i]);
    fputs("warpgauge: no recording was written\n", stderr);
    wg_string_set_clear(&reasons);
}

/* A rank that --rank passes over has not failed, and its launcher would end the job if it had. */
static bool is_passed_over(const wg_job *job)
{
    return wg_launcher_rank() >= 0 && !wg_selection_has_rank(&job->selection, wg_launcher_rank());
}

typedef struct {
    const char *folder;
    bool keep_logs; /* even once they have been saved */
    const wg_destination *to;
    wg_error *err;
    const wg_recording *recording; /* NULL if there is nothing to write */
    bool done;
} saving;

static void *write_and_tidy(void *argument)
{
    saving *work = argument;
    work->done = !work->recording || wg_recording_write(work->recording, work->to->path,
                                                        work->to->overwrite, work->err);
    if (work->done && !work->keep_logs)
        wg_log_folder_remove(work->folder);
    return NULL;
}

static bool save(saving work, bool passed_over, wg_outcome *outcome)
{
    wg_converted converted;
    if (!wg_convert_folder(work.folder, &converted, work.err))
        return false;
    const wg_recording *recording = converted.recording;
    if (passed_over || wg_has_chosen_launch(recording))
        work.recording = recording;
    else
        explain_nothing(&converted);
    pthread_t writer;
    if (work.recording && work.to->meanwhile &&
        pthread_create(&writer, NULL, write_and_tidy, &work) == 0) {
        work.to->meanwhile(recording, work.to->user);
        pthread_join(writer, NULL);
    } else {
        write_and_tidy(&work);
    }
    if (!work.recording || !work.done) {
        wg_recording_free(converted.recording);
        return work.done;
    }
    outcome->recording = converted.recording;
    outcome->collected = wg_was_collected(&converted);
    return true;
}

/* Application replay asks for further runs, and a run that fails is the last. */
static bool run_program(const wg_job *job, const char *collector, const char *folder, int *status,
                        wg_error *err)
{
    for (unsigned run = 0;; run++) {
        if (!wg_program_run(job->command, collector, folder, run, status, err))
            return false;
        if (*status != 0 || !wg_log_folder_next_run(folder))
            return true;
        fprintf(stderr, "warpgauge: pass %u is done; running the program again\n", run + 1);
    }
}

/* Returns the log folder. */
static char *prepare_output(wg_destination *to, wg_error *err)
{
    if (to->numbered)
        return wg_output_name_claim(&to->path, err);
    return wg_output_file_check(to->path, to->overwrite, err) ? wg_log_folder_create(to->path, err)
                                                              : NULL;
}

static void suggest_recovery(const char *folder, const wg_error *err)
{
    char *word = wg_text_for_shell(folder);
    fprintf(stderr,
            "warpgauge: %s\nwarpgauge: the logs are kept; `warpgauge record --recover %s -o FILE` "
            "makes the recording\n",
            err->message, word);
    free(word);
}

/* Saves the logs of a program that `ran`, and otherwise removes them. Frees `folder`, which may be
 * NULL if it did not. */
static void conclude(char *folder, bool ran, bool passed_over, const wg_destination *to,
                     wg_outcome *outcome, wg_error *err)
{
    if (ran && !save((saving){.folder = folder, .to = to, .err = err}, passed_over, outcome))
        suggest_recovery(folder, err);
    else if (folder && !ran)
        wg_log_folder_remove(folder);
    free(folder);
}

bool wg_record_run(wg_job *job, wg_destination *to, wg_outcome *outcome, wg_error *err)
{
    char *program = wg_program_find(job->command[0], err);
    char *collector = program ? wg_collector_find(err) : NULL;
    char *folder = collector ? prepare_output(to, err) : NULL;
    bool ran = folder && wg_plan_file_write(folder, job, err) &&
               run_program(job, collector, folder, &outcome->program_status, err);
    conclude(folder, ran, is_passed_over(job), to, outcome, err);
    free(collector);
    free(program);
    return ran;
}

void wg_record_stand_by(char *const *command, wg_error *err)
{
    char *collector = wg_collector_find(err);
    if (collector)
        wg_program_stand_by(command, collector, err);
    free(collector);
}

bool wg_record_capture(wg_job *job, pid_t process, double seconds, wg_destination *to,
                       wg_outcome *outcome, wg_error *err)
{
    char *folder = prepare_output(to, err);
    bool ran = folder && wg_plan_file_write(folder, job, err) &&
               wg_standby_capture(process, folder, seconds, &job->warner, err);
    conclude(folder, ran, false, to, outcome, err);
    return ran;
}

bool wg_record_recover(const char *folder, const wg_destination *to, wg_outcome *outcome,
                       wg_error *err)
{
    return wg_output_file_check(to->path, to->overwrite, err) &&
           save((saving){.folder = folder, .keep_logs = true, .to = to, .err = err}, false,
                outcome);
}
