#include "cli/recording.h"

#include "api/job.h"
#include "base/buffer.h"
#include "cli/safe_stderr.h"
#include "cli/used_files.h"
#include "output/formats.h"
#include "record/output_name.h"
#include "record/signals.h"
#include "store/output_file.h"
#include "views/report/subject.h"

#include <malloc.h>
#include <poll.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

/* The report of a new recording, to the log file or else to a stream. `shown_on` is where
 * that stream's text will go later, or NULL. */
static bool report(const wg_recording_arguments *given, const wg_recording *recording,
                   const char *saved_as, FILE *out, FILE *shown_on, wg_error *err)
{
    /* The job has the request, and the recording holds only what the selection chose. */
    const wg_options *own = given->common.options;
    wg_options options = {.input = own->input,
                          .request = given->job.request,
                          .page = own->page,
                          .by = own->by,
                          .format = own->format ? own->format : "text",
                          .with_peak = own->with_peak,
                          .as_ncu = own->as_ncu,
                          .base_units = own->base_units,
                          .all = own->all,
                          .top = own->top,
                          .shown_on = shown_on,
                          .overwrite = own->overwrite,
                          .saved_as = own->page || own->by ? NULL : saved_as};
    wg_profile *profile = wg_profile_borrow(recording, saved_as);
    bool done = given->log_file
                    ? wg_view_save("report", &profile, 1, &options, given->log_file, err)
                    : wg_view_write("report", &profile, 1, &options, out, err);
    wg_profile_free(profile);
    return done;
}

/* The summary is worked out while the recording is written, and held back until that has worked. */
typedef struct {
    const wg_recording_arguments *given;
    const wg_destination *to;
    char *text; /* NULL if it has not been made */
} early_summary;

static void summarise(const wg_recording *recording, void *user)
{
    early_summary *summary = user;
    wg_buffer *buffer = wg_buffer_open();
    bool made = report(summary->given, recording, summary->to->path, buffer->stream,
                       wg_stderr_unfiltered(), NULL);
    char *text = wg_buffer_close(buffer);
    if (made)
        summary->text = text;
    else
        free(text);
}

/* A reader that has seen enough, such as `head`, is no failure of the run. */
static void forgive_closed_pipe(void)
{
    struct pollfd reader = {.fd = STDOUT_FILENO};
    fflush(stdout);
    if (ferror(stdout) && poll(&reader, 1, 0) == 1 && reader.revents & (POLLERR | POLLHUP)) {
        __fpurge(stdout);
        clearerr(stdout);
    }
}

static int record(wg_recording_arguments *given, wg_destination *to)
{
    early_summary summary = {given, to, NULL};
    bool wants_report =
        given->common.options->format || given->common.options->page || given->common.options->by;
    to->meanwhile = given->log_file || wants_report ? NULL : summarise;
    to->user = &summary;
    wg_outcome outcome = {0};
    wg_error err;
    bool done = given->make(given, to, &outcome, &err);
    if (outcome.recording && summary.text)
        fputs(summary.text, wg_stderr_unfiltered());
    else if (outcome.recording) /* main() sees to a standard output that cannot be written */
        done = report(given, outcome.recording, to->path,
                      wants_report ? stdout : wg_stderr_unfiltered(), NULL, &err) ||
               (!given->log_file && err.code == WG_ERROR_WRITE);
    forgive_closed_pipe();
    free(summary.text);
    wg_recording_free(outcome.recording);
    int status = outcome.collected ? WG_EXIT_OK : WG_EXIT_NOT_COLLECTED;
    if (!done)
        status = wg_command_refuse(&err);
    return outcome.program_status ? outcome.program_status : status;
}

static char *name_log_file(const wg_recording_arguments *given, const char *output, wg_error *err)
{
    char *name = wg_output_name(given->log_file, true, err);
    if (name && wg_used_files_spare(name, err) &&
        wg_output_file_check(name, given->common.options->overwrite, err) &&
        (!wg_output_names_clash(name, output) ||
         wg_fail(err, "--log-file and the recording are the same file, %s", output)))
        return name;
    free(name);
    return NULL;
}

error_t wg_recording_parse(int key, char *text, struct argp_state *state)
{
    wg_recording_arguments *given = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        wg_parse_command(key, text, state);
        state->child_inputs[0] = &given->job;
        return 0;
    case WG_RECORDING_BY:
        return wg_parse_option(key, text, state);
    case WG_RECORDING_LOG_FILE:
        given->log_file = text;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

bool wg_recording_prepare(wg_recording_arguments *given, wg_error *err)
{
    wg_options *options = given->common.options;
    wg_grouping by;
    if (!wg_grouping_of(options, WG_BY_KERNEL, &by, err) ||
        !wg_format_check(&wg_view_report, options, NULL, err) ||
        !wg_job_take_options(&given->job, options, err))
        return false;
    for (size_t i = 0; i < given->job.request.section_count; i++)
        wg_used_file_note(given->job.request.sections[i]->path, "a section file");
    return wg_output_name_check(given->common.output, err) &&
           wg_output_name_check(given->log_file, err);
}

int wg_recording_make(wg_recording_arguments *given)
{
    wg_error err;
    wg_signals_survive_closed_pipes();
    /* Left alone, glibc raises this limit to 32 MB, and then keeps such arrays once they are freed.
     */
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    if (given->job.command)
        wg_used_files_note_command(given->job.command);
    wg_destination to = {
        .path = wg_output_name(given->common.output, given->common.options->overwrite, &err),
        .numbered = !given->common.output && !given->common.options->overwrite,
        .overwrite = given->common.options->overwrite};
    bool named = to.path && wg_used_files_spare(to.path, &err);
    char *log_file = named && given->log_file ? name_log_file(given, to.path, &err) : NULL;
    named = named && (log_file || !given->log_file);
    given->log_file = log_file;
    int status = named ? record(given, &to) : wg_command_refuse(&err);
    free(log_file);
    free(to.path);
    return status;
}
