/* What `record` and `capture` share: naming the output, saving a recording, printing its summary.
 */
#ifndef WG_CLI_RECORDING_H
#define WG_CLI_RECORDING_H

#include "cli/command.h"
#include "record/run.h"

typedef struct wg_recording_arguments {
    wg_arguments common; /* first, so that it can stand for the whole */
    wg_job job;
    const char *log_file;
    /* One of the functions of record/run.h. */
    bool (*make)(struct wg_recording_arguments *given, wg_destination *to, wg_outcome *outcome,
                 wg_error *err);
} wg_recording_arguments;

enum { WG_RECORDING_BY = WG_OWN_KEY, WG_RECORDING_LOG_FILE, WG_RECORDING_OWN_KEY };

/* For a command's table of options. */
#define WG_RECORDING_OPTIONS                                                                       \
    {"by", WG_RECORDING_BY, "WHAT", 0, "Print the report, with these rows, as `report --by` does", \
     0},                                                                                           \
    {                                                                                              \
        "log-file", WG_RECORDING_LOG_FILE, "FILE", 0, "Write the summary or report here", 0        \
    }

/* For the keys that a command's parser leaves. Its input starts with wg_recording_arguments, and
 * its first child is wg_job_argp. */
error_t wg_recording_parse(int key, char *text, struct argp_state *state);

/* After parsing: completes the job, and refuses what is wrong wherever it is run. */
bool wg_recording_prepare(wg_recording_arguments *given, wg_error *err);

/* Returns the exit status. */
int wg_recording_make(wg_recording_arguments *given);

#endif
