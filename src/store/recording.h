/* src/store holds recordings, in memory and on disk. A recording is a set of tables, each an array
 * of the structures below, whose rows refer to one another by index. schema.h describes those
 * tables once, and freeing, checking, merging, reading and writing (file.h) all work from that.
 *
 * A recording in memory: raw values, and nothing derived from them.
 *
 * Invariants, which whoever builds or reads one establishes: every index is in range, no string is
 * NULL, every number is finite, times and durations are within WG_TIME_LIMIT, and durations are not
 * negative. The recording owns its arrays and strings. Times are nanoseconds from its start. */
#ifndef WG_STORE_RECORDING_H
#define WG_STORE_RECORDING_H

#include "base/error.h"
#include "base/launch.h"
#include "store/imported_values.h"

#include <stdbool.h>
#include <stddef.h>

/* About 36 years either way, so that sums and differences of a few times cannot overflow. */
#define WG_TIME_LIMIT (INT64_C(1) << 60)

/* How the recording was made: "version", "command", "replay", "selection", and, repeated in the
 * order given, "metric" for each name asked for and "define" for each NAME=EXPR in force. */
typedef struct {
    char *key;
    char *value;
} wg_setting;

typedef struct {
    uint32_t pid;
    bool complete; /* the collector saw the process end */
    char *name;
} wg_process;

/* A process's place in a job of mpirun, srun or torchrun. Sorted by process, which has one at most.
 * Several processes may have one rank, as a rank's children do. */
typedef struct {
    uint32_t process;
    uint32_t rank;
} wg_rank;

/* Something that limited collection, as a sentence for the user. */
typedef struct {
    uint32_t process;
    char *text;
} wg_notice;

typedef struct {
    char *name; /* "NVIDIA H200" */
    char *chip; /* "GH100"; empty if CUPTI could not tell */
} wg_device;

/* A number that holds for the whole device: "device__attribute_multiprocessor_count" and the other
 * driver attributes, and each collected "*.peak_sustained". */
typedef struct {
    uint32_t device;
    char *name;
    double value;
} wg_constant;

/* The constant for a roof that `ceilings` measured is this, and then the roof's name. */
#define WG_CEILING_CONSTANT "ceiling__"

/* The clocks, whenever they or the reasons for them changed. */
typedef struct {
    uint32_t device;
    int64_t time;
    uint32_t sm_mhz;
    uint32_t memory_mhz;
    uint32_t throttle; /* NVML's clock event reasons, as bits */
} wg_clock;

enum { WG_CLOCK_IS_IDLE = 1 }; /* among those reasons */

typedef struct {
    char *mangled;
    uint32_t registers;    /* per thread */
    uint32_t shared_bytes; /* static, per block */
    uint32_t local_bytes;  /* per thread */
    bool collective;       /* NCCL or NVSHMEM */
} wg_function;

typedef struct {
    uint32_t function;
    uint32_t process;
    uint32_t device;
    uint32_t kind; /* wg_class_kind */
} wg_class;

/* What CUDA calls an execution configuration: all that stands between <<< and >>>. */
typedef struct {
    wg_shape shape;
    uint32_t stream;
} wg_launch_config;

enum { WG_CONFIG_MASK = (1 << 28) - 1 };

/* In launch order within a process; processes follow one another. A run can have tens of millions,
 * so every byte counts. */
typedef struct {
    int64_t start;    /* on the GPU if WG_TIMED, otherwise when it was launched */
    int64_t duration; /* 0 unless WG_TIMED */
    uint32_t class_index;
    uint32_t config : 28; /* set by wg_launch_configure */
    wg_treatment treatment : 3;
    bool chosen : 1; /* by -k, -s and -c of `record`; the others are only timed */
} wg_launch;

typedef struct {
    int64_t start;
    int64_t duration;
    uint64_t bytes;
    uint32_t process;
    uint32_t device;
    uint8_t kind; /* wg_span_kind */
} wg_span;

/* A name that was collected, as CUPTI spells it, with CUPTI's unit and description. */
typedef struct {
    char *name;
    char *unit;
    char *description;
} wg_counter;

/* One counter's value. The readings of one sample are one set of passes over one class: a single
 * launch if it was replayed, a launch for each pass under rotation. Sorted by sample. */
typedef struct {
    uint32_t sample;
    uint32_t launch; /* the one that completed the value */
    uint32_t counter;
    double value;
} wg_reading;

/* What the collector knew of a function's counter without reading it. In no order; a function may
 * have several facts about one counter. */
typedef struct {
    uint32_t function;
    uint32_t counter;
    uint32_t kind; /* wg_code_fact_kind */
    double value;  /* 0 unless the kind gives it a meaning */
} wg_code_fact;

/* The machine code of one function and its private subroutines, as nvdisasm prints it with line
 * information. The text is empty if the code could not be disassembled; a notice says why. */
typedef struct {
    char *name; /* mangled; a kernel, or a function that kernels call */
    char *text;
} wg_listing;

/* What a listing leaves out: which scoreboards each instruction raises and waits for, as
 * sass/scoreboard.h reads them. Only listings with samples of stalls have them. Sorted by listing.
 */
typedef struct {
    uint32_t listing;
    uint16_t *fields; /* bits 110 to 121 of each instruction */
    size_t count;
} wg_scoreboards;

typedef struct {
    uint64_t threads; /* executions by threads whose predicate was true */
    uint64_t warps;
} wg_executions;

/* How often each instruction of one listing ran. A launch has one profile for its kernel and one
 * for each separately compiled function that it called. Sorted by launch. */
typedef struct {
    uint32_t launch;
    uint32_t launches; /* covered, at least 1: in a graph, this one and its function's next ones */
    uint32_t listing;
    wg_executions *executions; /* indexed by the instruction's offset / 16 */
    size_t execution_count;
} wg_instruction_counts;

/* One further count for each instruction of a profile, from which waste is worked out. Sorted by
 * profile and then by kind. A kind that has no row was not counted. */
typedef struct {
    uint32_t profile;
    uint32_t kind;    /* a wg_count_kind, from WG_COUNT_SECTORS on */
    uint64_t *counts; /* indexed like the executions; those past the end are 0 */
    size_t count;
} wg_waste_counts;

/* How often a sampled warp was found in one state before each instruction of one listing, over any
 * number of launches. Sorted by listing. Rows add up. */
typedef struct {
    uint32_t listing;
    uint32_t process;
    uint32_t device;
    char *reason;      /* CUPTI's name for the state, such as "long_scoreboard" */
    uint64_t *samples; /* indexed by the instruction's offset / 16 */
    size_t sample_count;
} wg_stall_samples;

enum { WG_RANGE_DEPTH_LIMIT = 128 }; /* of names in a path */

/* An NVTX range within those that were open around it: a node of a tree. Processes, and so files,
 * each have nodes of their own. */
typedef struct {
    uint32_t parent; /* an earlier range, or its own index at the top */
    char *name;
} wg_range;

/* Consecutive launches whose innermost range is the same. Sorted, and never overlapping. */
typedef struct {
    uint32_t launch;
    uint32_t launches;
    uint32_t range;
} wg_range_run;

/* One time that a range was open, on the host. Recorded with --timeline only. */
typedef struct {
    int64_t start;
    int64_t duration;
    uint32_t range;
    uint32_t process;
    uint32_t thread; /* 0 for a range that was started, not pushed */
} wg_range_span;

/* A line of the program. Compiled code without debug information has no line, and its library or
 * program as its file. What is unknown is empty. */
typedef struct {
    char *file;
    uint32_t line;
    char *function;
} wg_code_place;

/* A frame with all of its callers: a node of the tree of call stacks. */
typedef struct {
    uint32_t caller; /* an earlier frame, or its own index for the outermost */
    uint32_t place;
} wg_stack_frame;

/* An operator of PyTorch's, as it was called. The name is empty for none. */
typedef struct {
    char *name;
    char *shapes; /* each input's sizes joined by x, and then a comma: "8x512,,64," */
    bool backward;
} wg_operator_call;

/* Where launches came from. In a backward pass the stack is that of the forward one. */
typedef struct {
    uint32_t frame; /* the innermost */
    uint32_t op;
} wg_origin;

typedef struct {
    uint32_t origin;
} wg_origin_of_launch;

/* A stretch of time over which --timeline sampled a whole device. Those of one process on one
 * device lie together, in order and without overlap. Time between them was not sampled. */
typedef struct {
    int64_t start;
    int64_t duration; /* at least 1 */
    uint32_t process;
    uint32_t device;
} wg_interval;

enum { WG_TRACK_LIMIT = 1 << 20 };

/* One counter's values over consecutive intervals of one process on one device. Sorted by interval;
 * a counter's tracks do not overlap, and it has no value in an interval that none covers. */
typedef struct {
    uint32_t interval; /* the first */
    uint32_t counter;
    double *values;
    size_t value_count; /* at most WG_TRACK_LIMIT */
} wg_track;

typedef struct {
    wg_setting *settings;
    size_t setting_count;
    wg_process *processes;
    size_t process_count;
    wg_notice *notices;
    size_t notice_count;
    wg_device *devices;
    size_t device_count;
    wg_constant *constants;
    size_t constant_count;
    wg_clock *clocks;
    size_t clock_count;
    wg_function *functions;
    size_t function_count;
    wg_class *classes;
    size_t class_count;
    wg_launch *launches;
    size_t launch_count;
    wg_launch_config *configs; /* of the launches: not a table of its own in a file */
    size_t config_count;
    wg_span *spans;
    size_t span_count;
    wg_counter *counters;
    size_t counter_count;
    wg_reading *readings;
    size_t reading_count;
    wg_listing *listings;
    size_t listing_count;
    wg_instruction_counts *counted_listings;
    size_t counted_listing_count;
    wg_interval *intervals;
    size_t interval_count;
    wg_track *tracks;
    size_t track_count;
    wg_range *ranges;
    size_t range_count;
    wg_range_run *range_runs;
    size_t range_run_count;
    wg_range_span *range_spans;
    size_t range_span_count;
    wg_rank *ranks;
    size_t rank_count;
    wg_code_fact *code_facts;
    size_t code_fact_count;
    wg_code_place *places;
    size_t place_count;
    wg_stack_frame *frames;
    size_t frame_count;
    wg_operator_call *operators;
    size_t operator_count;
    wg_origin *origins;
    size_t origin_count;
    wg_origin_of_launch *launch_origins; /* one for each launch, or none */
    size_t launch_origin_count;
    wg_waste_counts *waste;
    size_t waste_count;
    wg_stall_samples *stalls;
    size_t stall_count;
    wg_scoreboards *scoreboards;
    size_t scoreboard_count;
    wg_imported_values
        *imported; /* in place of readings, in an import of another tool's export; or NULL */
} wg_recording;

static inline const wg_launch_config *wg_config_of(const wg_recording *recording,
                                                   const wg_launch *launch)
{
    return &recording->configs[launch->config];
}

/* One past the last reading of the sample whose first reading this is. */
static inline size_t wg_sample_end(const wg_recording *recording, size_t first)
{
    size_t end = first;
    while (end < recording->reading_count &&
           recording->readings[end].sample == recording->readings[first].sample)
        end++;
    return end;
}

static inline const wg_shape *wg_launch_shape(const wg_recording *recording, size_t launch)
{
    return &wg_config_of(recording, &recording->launches[launch])->shape;
}

/* Frees a recording from wg_alloc and all that it holds. Accepts NULL. */
void wg_recording_free(wg_recording *recording);

/* Whether the invariants hold, those on order and on the values of enumerations included. */
bool wg_recording_check(const wg_recording *recording, wg_error *err);

/* For each process, whether it has intervals. The caller frees the array. */
bool *wg_recording_sampled(const wg_recording *recording);

/* Likewise, whether it has no readings, and a notice that may say why. */
bool *wg_recording_silenced(const wg_recording *recording);

/* The process's rank, or -1. */
int64_t wg_recording_rank(const wg_recording *recording, uint32_t process);

/* The first setting with this key, or NULL. */
const char *wg_recording_setting(const wg_recording *recording, const char *key);

/* Whether the caches were emptied before each measured launch. */
bool wg_recording_has_cold_caches(const wg_recording *recording);

/* The index of the counter with this name, or -1. */
int wg_recording_counter(const wg_recording *recording, const char *name);

#endif
