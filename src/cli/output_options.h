/* Where output goes and in what form, as two argp children. Each takes a zeroed
 * wg_output_options as its input, and they may share one. */
#ifndef WG_CLI_OUTPUT_OPTIONS_H
#define WG_CLI_OUTPUT_OPTIONS_H

#include "render/style.h"
#include "store/output_file.h"

#include <argp.h>
#include <stdbool.h>

typedef struct {
    const char *path; /* NULL without -o */
    bool overwrite;
    wg_style style;
    bool style_given;
    wg_style extra_style; /* a command may set this first, to allow SVG or HTML */
    bool as_ncu;          /* --csv came after any --format */
    bool base_units;
    const char *page; /* NULL without --page */
} wg_output_options;

/* -o and -f. */
extern const struct argp wg_output_argp;

/* --format and --csv. */
extern const struct argp wg_style_argp;

/* The style asked for, or else the one that -o's file name ends in. */
wg_style wg_output_style(const wg_output_options *output);

/* Opens -o's file, which must be none of the inputs; without -o, the stream is standard output. */
bool wg_output_begin(wg_output_file *file, const wg_output_options *output, char *const *inputs,
                     size_t input_count, wg_error *err);

/* Puts the file in place if it is `complete`, and otherwise discards it and returns false. */
bool wg_output_end(wg_output_file *file, bool complete, wg_error *err);

/* The same for a report, whose --csv has ncu's columns, with --page. */
extern const struct argp wg_report_style_argp;

#endif
