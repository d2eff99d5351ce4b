/* src/analysis turns a recording's raw values into numbers about kernels. Everything starts from a
 * *profile*: one run of a program, opened from recordings or from other tools' exports.
 *
 *   profile.h    opens the files, and keeps what all questions about them share
 *   query.h      chooses launches, groups them into rows, and evaluates metrics over a row
 *   overview.h   what holds for the whole run
 *   estimate/    from the few launches that were measured to all of them; private to this layer
 *   rows/, evaluate/                              the two halves of a query
 *   steps/                                        the run's repeating step, and its steady state
 *   diagnosis/, roofline/, diff/, source/, time/  further arithmetic, each for one question
 *
 * Nothing here prints, or knows how its numbers will be shown. */
#ifndef WG_ANALYSIS_PROFILE_H
#define WG_ANALYSIS_PROFILE_H

#include "analysis/estimate/counts.h"
#include "analysis/input.h"
#include "analysis/rows/origins.h"
#include "analysis/time/breakdown.h"

/* The public header declares wg_profile and wg_profile_free. */

/* Reads the files as one run. */
wg_profile *wg_profile_read(const char *const *paths, size_t count, const wg_input_options *options,
                            wg_error *err);

typedef enum {
    WG_JOIN_RANKS, /* neighbours of different ranks are one run */
    WG_JOIN_ALL,
    WG_JOIN_NONE,
} wg_joining;

/* Reads the files as runs to compare, and returns how many; 0 on failure. */
size_t wg_profile_read_runs(const char *const *paths, size_t count, wg_joining joining,
                            const wg_input_options *options, wg_profile **runs, wg_error *err);

/* For a recording that is already in memory, and must outlive the profile. */
wg_profile *wg_profile_borrow(const wg_recording *recording, const char *label);

/* The same, and frees the recording with itself. With no label, it is a run that has no file. */
wg_profile *wg_profile_adopt(wg_recording *recording, const char *label);

/* What the user calls the run: its file, or the first of several. */
const char *wg_profile_label(const wg_profile *profile);
bool wg_profile_is_unsaved(const wg_profile *profile);
const wg_recording *wg_profile_recording(const wg_profile *profile);

/* Its files, as they were named. None if it is borrowed. */
const wg_string_set *wg_profile_paths(const wg_profile *profile);

/* Those that reading its files gave. */
const wg_string_set *wg_profile_warnings(const wg_profile *profile);

/* Whether this is one of the profile's files, by any name. */
bool wg_profile_has_file(const wg_profile *profile, const char *path);

/* Whether launches have a place in time. In another tool's export they have none. */
bool wg_profile_has_trace(const wg_profile *profile);

/* Whether any FLOPs or bytes can be had. */
bool wg_profile_has_work(const wg_profile *profile);

/* Whether some launches are known only as an average, and so share a row even by launch. */
bool wg_profile_has_averages(const wg_profile *profile);

/* Whether this name, such as a label, means something only because an export has it. */
bool wg_profile_has_own_name(const wg_profile *profile, const char *name);

/* The rest are worked out when first asked for, and belong to the profile. */

/* A function's demangled name. */
const char *wg_profile_kernel_name(wg_profile *profile, uint32_t function);

/* The number of a function's kernel, as in rows/kernel_numbers.h. */
uint32_t wg_profile_kernel_number(wg_profile *profile, uint32_t function);

/* One for each device. */
const wg_breakdown *wg_profile_breakdowns(wg_profile *profile);

const wg_origins *wg_profile_origins(wg_profile *profile);
wg_estimator *wg_profile_estimator(wg_profile *profile);
wg_counts *wg_profile_counts(wg_profile *profile);

/* A profile is spoiled when memory runs out in the middle of using it. It can still be freed. */
void wg_profile_spoil(wg_profile *profile);
bool wg_profile_is_spoiled(const wg_profile *profile);

#endif
