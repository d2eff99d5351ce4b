/* warpgauge report FILE... */
#include "render/report.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/foreign_options.h"
#include "cli/input.h"
#include "cli/metric_options.h"
#include "cli/output_options.h"
#include "cli/roof_options.h"
#include "cli/selection_options.h"
#include "store/output_file.h"

#include <strings.h>

enum { OPTION_BY = 0x100, OPTION_SOURCE };

typedef struct {
    wg_selection selection;
    wg_request request;
    wg_output_options output;
    wg_roof_options roofs;
    wg_grouping by;
    bool by_given;
    wg_source_text *source_text;
    char **files;
    size_t file_count;
} arguments;

static wg_grouping grouping(struct argp_state *state, const char *name)
{
    static const char *const names[] = {[WG_BY_KERNEL] = "kernel",
                                        [WG_BY_LAUNCH] = "launch",
                                        [WG_BY_PROCESS] = "process",
                                        [WG_BY_RUN] = "run",
                                        [WG_BY_RANGE] = "range"};
    for (size_t i = 0; i < WG_COUNT(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return (wg_grouping)i;
    argp_error(state, "--by takes kernel, launch, range, process or run, not '%s'", name);
    return WG_BY_KERNEL;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *args = state->input;
    wg_error err;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &args->selection;
        state->child_inputs[1] = &args->request;
        state->child_inputs[2] = state->child_inputs[3] = &args->output;
        state->child_inputs[4] = &args->roofs;
        return 0;
    case OPTION_BY:
        args->by = grouping(state, text);
        args->by_given = true;
        return 0;
    case ARGP_KEY_SUCCESS:
        if (args->output.page && !args->by_given && wg_output_style(&args->output) != WG_STYLE_HTML)
            args->by = WG_BY_LAUNCH;
        /* ncu's columns are those of a launch. */
        if (args->output.as_ncu && args->by_given && args->by != WG_BY_LAUNCH)
            args->output.style = WG_STYLE_CSV;
        return 0;
    case OPTION_SOURCE:
        if (!wg_source_text_allow(args->source_text, text, &err))
            argp_error(state, "%s", err.message);
        return 0;
    case ARGP_KEY_END:
        if (wg_output_style(&args->output) == WG_STYLE_HTML && args->by != WG_BY_KERNEL)
            argp_error(state, "the HTML report has a row for each kernel; leave out --by");
        return 0;
    case ARGP_KEY_ARGS:
        args->files = state->argv + state->next;
        args->file_count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a recording; `warpgauge record` makes one");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp wg_report_argp = {
    .options =
        (const struct argp_option[]){
            {"by", OPTION_BY, "WHAT", 0,
             "A row for each kernel (the default), launch, NVTX range or "
             "process, or one for the run",
             0},
            {"source", OPTION_SOURCE, "PATH", 0,
             "For HTML: a source file, or a folder to look in before the current one; repeatable",
             0},
            {0}},
    .parser = parse,
    .args_doc = "FILE...",
    .doc = "Show where a recording's time went, and each kernel's time, FLOPs and bytes. Several "
           "files are shown as one job.",
    .children = (const struct argp_child[]){{&wg_selection_argp, 0, "Launches:", 1},
                                            {&wg_metric_options, 0, "Metrics:", 2},
                                            {&wg_report_style_argp, 0, "Output:", 3},
                                            {&wg_output_argp, 0, NULL, 4},
                                            {&wg_roof_argp, 0, "Roofs, for the diagnosis:", 5},
                                            {&wg_input_argp, 0, "Exports of ncu and nvprof:", 6},
                                            {0}},
};

static bool print(FILE *out, arguments *args, wg_error *err)
{
    wg_recording *recording = wg_input_read(args->files, args->file_count, err);
    const wg_report_options options = {.style = wg_output_style(&args->output),
                                       .source_text = args->source_text,
                                       .by = args->by,
                                       .selection = &args->selection,
                                       .roofs = &args->roofs,
                                       .request = &args->request};
    bool done = recording && wg_report_print(out, recording, &options, err);
    wg_recording_free(recording);
    return done;
}

static int run(int argc, char **argv)
{
    arguments args = {.output.extra_style = WG_STYLE_HTML, .source_text = wg_source_text_new()};
    argp_parse(&wg_report_argp, argc, argv, 0, NULL, &args);
    wg_source_text_allow(args.source_text, ".", NULL);
    wg_error err;
    wg_output_file file;
    bool done = wg_output_begin(&file, &args.output, args.files, args.file_count, &err) &&
                wg_output_end(&file, print(file.stream, &args, &err), &err);
    wg_source_text_free(args.source_text);
    wg_request_clear(&args.request);
    wg_selection_clear(&args.selection);
    return done ? WG_EXIT_OK : wg_command_refuse(&err);
}

const wg_command wg_command_report = {"report", "show a recording as tables, CSV, JSON or HTML",
                                      run};
