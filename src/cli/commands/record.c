/* warpgauge record: run a program, save a recording, print the summary. */
#include "cli/foreign_options.h"
#include "cli/job_options.h"
#include "cli/recording.h"
#include "record/dry_run.h"
#include "views/options.h"

#include <string.h>

enum { DRY_RUN = WG_RECORDING_OWN_KEY, RECOVER, STANDBY };

static const struct argp_option own_options[] = {
    {"dry-run", DRY_RUN, NULL, 0, "Print the counters and passes, and run nothing", 0},
    WG_RECORDING_OPTIONS,
    {"recover", RECOVER, "FOLDER", 0, "Make the recording from the logs of a run cut short", 0},
    {"standby", STANDBY, NULL, 0, "Record nothing until `warpgauge capture` asks", 0},
    {0},
};

typedef struct {
    wg_recording_arguments recording; /* first, so that it can stand for the whole */
    bool dry_run, standby;
    const char *recover;
} arguments;

static bool has_only_standby(char *const *words, char *const *command)
{
    return command == words + 2 || (command == words + 3 && strcmp(words[2], "--") == 0);
}

static void check_arguments(const arguments *given, const struct argp_state *state)
{
    char *const *command = given->recording.job.command;
    if (given->recording.common.options->chip && !given->dry_run)
        argp_error(state, "--chip goes with --dry-run; a real run uses the GPU's own chip");
    if (given->recover && command)
        argp_error(state, "--recover runs no program");
    if (!command && (given->standby || (!given->dry_run && !given->recover)))
        argp_error(state, "no program to run");
    if (given->standby && !has_only_standby(state->argv, command))
        argp_error(state, "--standby takes no other option; give them to `warpgauge capture`");
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case DRY_RUN:
        given->dry_run = true;
        break;
    case STANDBY:
        given->standby = true;
        break;
    case RECOVER:
        given->recover = text;
        break;
    case ARGP_KEY_ARG:
        given->recording.job.command = &state->argv[state->next - 1];
        state->next = state->argc;
        break;
    case ARGP_KEY_END:
        check_arguments(given, state);
        break;
    default:
        return wg_recording_parse(key, text, state);
    }
    return 0;
}

static bool make(wg_recording_arguments *recording, wg_destination *to, wg_outcome *outcome,
                 wg_error *err)
{
    const char *folder = ((const arguments *)recording)->recover;
    return folder ? wg_record_recover(folder, to, outcome, err)
                  : wg_record_run(&recording->job, to, outcome, err);
}

static int run_parsed(arguments *given)
{
    wg_recording_arguments *recording = &given->recording;
    wg_error err;
    if (given->standby)
        wg_record_stand_by(recording->job.command, &err);
    if (given->standby || !wg_recording_prepare(recording, &err))
        return wg_command_refuse(&err);
    if (!given->dry_run)
        return wg_recording_make(recording);
    return wg_dry_run(stdout, &recording->job, recording->common.options->chip, &err)
               ? WG_EXIT_OK
               : wg_command_refuse(&err);
}

static const struct argp_child children[] = {{.argp = &wg_job_argp},
                                             {.argp = &wg_output_argp},
                                             {.argp = &wg_report_format_argp},
                                             {.argp = &wg_metric_argp},
                                             {.argp = &wg_selection_argp},
                                             {.argp = &wg_chip_argp},
                                             {0}};

const struct argp wg_record_argp = {
    .options = own_options,
    .parser = parse,
    .args_doc = "[--] PROGRAM [ARGS]",
    .doc = "Runs a CUDA program, saves a recording and prints its summary on standard error."
           "\vIn the output's name %p is the process, %h the host, %r the rank, %i the first "
           "unused number and %q{VAR} a "
           "variable. The exit status is the program's, or 125 if it succeeded and nothing "
           "could be collected.",
    .children = children,
};

static int run(int argc, char **argv)
{
    arguments given = {.recording = {wg_command_arguments(&wg_record_argp), .make = make}};
    argp_parse(&wg_record_argp, argc, argv, ARGP_IN_ORDER, NULL, &given);
    int status = run_parsed(&given);
    wg_job_clear(&given.recording.job);
    wg_options_free(given.recording.common.options);
    return status;
}

const wg_command wg_command_record = {"record",
                                      "run a program, save a recording, print the summary", run};
