#include "views/report/next_command.h"

#include "base/text.h"

#include <string.h>

enum { MOST_FILES = 4 };

static void append_file(char **command, const char *path)
{
    char *word = wg_text_for_shell(path);
    wg_append(command, " %s%s", *path == '-' ? "./" : "", word);
    free(word);
}

/* A pipe cannot be read a second time. */
static bool is_pipe(const char *path)
{
    return strcmp(path, "-") == 0 || wg_starts_with(path, "/dev/fd/") ||
           strcmp(path, "/dev/stdin") == 0;
}

char *wg_file_command(const wg_report *report, const char *name)
{
    const wg_options *options = report->options;
    const wg_string_set *paths = wg_profile_paths(report->query.profile);
    char *command = wg_format("warpgauge %s", name);
    if (wg_profile_is_unsaved(report->query.profile))
        append_file(&command, "FILE");
    else if (!paths->count) /* `record` has just saved it */
        append_file(&command, options->saved_as ? options->saved_as
                                                : wg_profile_label(report->query.profile));
    if (paths->count > MOST_FILES)
        wg_append(&command, " FILE...");
    for (size_t i = 0; i < paths->count && paths->count <= MOST_FILES; i++)
        append_file(&command, is_pipe(paths->items[i]) ? "FILE" : paths->items[i]);
    return command;
}

char *wg_report_command(const wg_report *report)
{
    char *command = wg_file_command(report, "report");
    wg_append(&command, "%s", report->options->context ? report->options->context : "");
    return command;
}

char *wg_kernel_command(const wg_report *report, size_t number)
{
    const char *context = report->options->kernel_context;
    char *command = wg_file_command(report, "kernel");
    wg_append(&command, "%s -k %zu", context ? context : "", number);
    return command;
}
