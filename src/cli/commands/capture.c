/* warpgauge capture: record some seconds of a program that `record --standby` has started. */
#include "cli/job_options.h"
#include "cli/recording.h"
#include "record/job_options.h"
#include "record/processes.h"

#include <limits.h>
#include <stdlib.h>

enum { FOR = WG_RECORDING_OWN_KEY };
static const double DEFAULT_SECONDS = 5, MOST_SECONDS = 24 * 3600;

static const struct argp_option own_options[] = {
    {"for", FOR, "TIME", 0, "How long to record, such as 500ms or 2min (default 5s)", 0},
    WG_RECORDING_OPTIONS,
    {0},
};

typedef struct {
    wg_recording_arguments recording; /* first, so that it can stand for the whole */
    pid_t process;
    double seconds;
} arguments;

static double parse_time(const struct argp_state *state, const char *text)
{
    double seconds;
    wg_error err;
    if (!wg_parse_seconds("--for", text, &seconds, &err))
        argp_error(state, "%s", err.message);
    if (!(seconds > 0 && seconds <= MOST_SECONDS))
        argp_error(state, "--for is above 0 and at most 24h, not '%s'", text);
    return seconds;
}

static pid_t parse_process(const struct argp_state *state, const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number <= 0 || number > INT_MAX)
        argp_error(state, "'%s' is not a process's number", text);
    return (pid_t)number;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case FOR:
        given->seconds = parse_time(state, text);
        break;
    case ARGP_KEY_ARG:
        if (given->process)
            argp_error(state, "name one process; its children are recorded with it");
        given->process = parse_process(state, text);
        break;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a process, by the number that `record --standby` printed");
        break;
    default:
        return wg_recording_parse(key, text, state);
    }
    return 0;
}

static const struct argp_child children[] = {
    {.argp = &wg_job_argp},    {.argp = &wg_output_argp},    {.argp = &wg_report_format_argp},
    {.argp = &wg_metric_argp}, {.argp = &wg_selection_argp}, {0}};

static const struct argp parser = {
    .options = own_options,
    .parser = parse,
    .args_doc = "PID",
    .doc = "Records a running program that was started with `record --standby`, and its children, "
           "saves the recording and prints its summary on standard error."
           "\vCtrl-C ends it early. The exit status is 125 if nothing could be collected.",
    .children = children,
};

static bool make(wg_recording_arguments *recording, wg_destination *to, wg_outcome *outcome,
                 wg_error *err)
{
    const arguments *given = (const arguments *)recording;
    return wg_record_capture(&recording->job, given->process, given->seconds, to, outcome, err);
}

static int run(int argc, char **argv)
{
    arguments given = {{wg_command_arguments(&parser), .job.is_running = true, .make = make},
                       .seconds = DEFAULT_SECONDS};
    wg_recording_arguments *recording = &given.recording;
    argp_parse(&parser, argc, argv, 0, NULL, &given);
    recording->job.command = wg_process_command(given.process);
    wg_error err;
    int status = wg_recording_prepare(recording, &err) ? wg_recording_make(recording)
                                                       : wg_command_refuse(&err);
    free(recording->job.command);
    wg_job_clear(&recording->job);
    wg_options_free(recording->common.options);
    return status;
}

const wg_command wg_command_capture = {"capture", "record some seconds of a running program", run};
