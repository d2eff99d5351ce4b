/* warpgauge roofline FILE... */
#include "render/roofline.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output_options.h"
#include "cli/roof_options.h"
#include "cli/selection_options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { OPTION_INSTRUCTIONS = 0x700, OPTION_PRECISION, OPTION_LEVEL, OPTION_MERGE, OPTION_OVERLAY };

typedef struct {
    wg_selection selection;
    wg_output_options output;
    wg_roofline_options roofline;
    wg_input_joining joining;
    char **files;
    size_t file_count;
} arguments;

static const struct argp_option options[] = {
    {"instructions", OPTION_INSTRUCTIONS, NULL, 0, "Plot warp instructions in place of FLOPs", 0},
    {"precision", OPTION_PRECISION, "NAME", 0,
     "Count only the FLOPs of fp64, fp32, fp16, tensor, or one format such as tensor_bf16", 0},
    {"level", OPTION_LEVEL, "A,B", 0, "Only these of dram, l2, l1 and l1_writeback", 0},
    {"merge", OPTION_MERGE, NULL, 0, "Take all the files as one run", 0},
    {"overlay", OPTION_OVERLAY, NULL, 0, "Take each file as a run of its own", 0},
    {0},
};

static unsigned levels_of(struct argp_state *state, char *list)
{
    unsigned levels = 0;
    for (char *name; (name = strsep(&list, ","));) {
        name += strspn(name, " ");
        wg_roof_id level = 0;
        while (level < WG_LEVELS && strcasecmp(name, wg_roof_kind_of(level).name) != 0)
            level++;
        if (level == WG_LEVELS)
            argp_error(state, "--level takes dram, l2, l1 and l1_writeback, not '%s'", name);
        levels |= 1U << level;
    }
    return levels;
}

static const char *precision_of(struct argp_state *state, char *name)
{
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (!wg_precision_roofs(name))
        argp_error(state,
                   "--precision takes fp64, fp32, fp16, tensor, or tensor_ and one of fp64, tf32, "
                   "bf16, fp16, fp8 and fp4; not '%s'",
                   name);
    return name;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    arguments *args = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &args->selection;
        state->child_inputs[1] = &args->roofline.roofs;
        state->child_inputs[2] = state->child_inputs[3] = &args->output;
        return 0;
    case OPTION_INSTRUCTIONS:
        args->roofline.instructions = true;
        return 0;
    case OPTION_PRECISION:
        args->roofline.precision = precision_of(state, text);
        return 0;
    case OPTION_LEVEL:
        args->roofline.levels |= levels_of(state, text);
        return 0;
    case OPTION_MERGE:
    case OPTION_OVERLAY:
        args->joining = key == OPTION_MERGE ? WG_JOIN_ALL : WG_JOIN_NONE;
        return 0;
    case ARGP_KEY_ARGS:
        args->files = state->argv + state->next;
        args->file_count = (size_t)(state->argc - state->next);
        if (args->roofline.instructions && args->roofline.precision)
            argp_error(state, "--precision chooses FLOPs, so does not go with --instructions");
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a recording; `warpgauge record` makes one");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "FILE...",
    .doc = "Place each kernel under the roofs of its GPU, at DRAM, the L2 and the L1. The ranks of "
           "one job are merged; other files are overlaid, oldest first.",
    .children = (const struct argp_child[]){{&wg_selection_argp, 0, "Launches:", 1},
                                            {&wg_roof_argp, 0, "Roofs:", 2},
                                            {&wg_style_argp, 0, "Output:", 3},
                                            {&wg_output_argp, 0, NULL, 4},
                                            {&wg_input_argp, 0, "Exports of ncu and nvprof:", 5},
                                            {0}},
};

static bool print(const arguments *args, const wg_study *studies, size_t count, wg_error *err)
{
    static void (*const printers[])(FILE *, const wg_roofline *) = {
        [WG_STYLE_TEXT] = wg_roofline_print_text,
        [WG_STYLE_CSV] = wg_roofline_print_csv,
        [WG_STYLE_JSON] = wg_roofline_print_json,
        [WG_STYLE_SVG] = wg_roofline_print_svg};
    wg_output_file file;
    if (!wg_output_begin(&file, &args->output, args->files, args->file_count, err))
        return false;
    wg_roofline roofline;
    wg_roofline_build(&roofline, studies, count, &args->roofline);
    printers[wg_output_style(&args->output)](file.stream, &roofline);
    wg_roofline_clear(&roofline);
    return wg_output_end(&file, true, err);
}

static bool show(const arguments *args, wg_error *err)
{
    wg_input_runs runs;
    wg_request nothing = {0};
    bool done = wg_input_read_runs(&runs, args->files, args->file_count, args->joining, err);
    wg_study *studies = wg_alloc(runs.count, sizeof *studies);
    for (size_t i = 0; done && i < runs.count; i++)
        done = wg_study_open(&studies[i], runs.items[i].label, runs.items[i].recording, &nothing,
                             &args->selection, err) &&
               wg_study_has_kernels(&studies[i], err);
    done = done && print(args, studies, runs.count, err);
    for (size_t i = 0; i < runs.count; i++)
        wg_study_clear(&studies[i]);
    free(studies);
    wg_input_runs_clear(&runs);
    wg_request_clear(&nothing);
    return done;
}

static int run(int argc, char **argv)
{
    arguments args = {.output.extra_style = WG_STYLE_SVG};
    argp_parse(&parser, argc, argv, 0, NULL, &args);
    wg_error err;
    bool done = show(&args, &err);
    wg_selection_clear(&args.selection);
    return done ? WG_EXIT_OK : wg_command_refuse(&err);
}

const wg_command wg_command_roofline = {"roofline", "each kernel under the GPU's roofs", run};
