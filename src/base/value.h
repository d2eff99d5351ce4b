/* A number together with how far it can be trusted. */
#ifndef WG_BASE_VALUE_H
#define WG_BASE_VALUE_H

#include <stdbool.h>
#include <stdint.h>

/* Strongest first: a formula takes the largest among its operands. */
typedef enum { WG_MEASURED, WG_ROUNDED, WG_ESTIMATED, WG_MISSING } wg_basis;

/* Caveats. A formula takes the union of its operands'. */
enum {
    WG_CAVEAT_DRIFT = 1 << 0,       /* the work of a launch changes over the run */
    WG_CAVEAT_BORROWED = 1 << 1,    /* partly taken from similar launches of another class */
    WG_CAVEAT_REPLAYED = 1 << 2,    /* from replayed launches, which find warm caches */
    WG_CAVEAT_TIME_FILLED = 1 << 3, /* some launches have the time of similar ones */
    WG_CAVEAT_RESCALED = 1 << 4,    /* elapsed cycles were scaled to the traced time */
    WG_CAVEAT_UNSAMPLED = 1 << 5,   /* some launches took far more or less time than any sample */
    WG_CAVEAT_TERMS_LEFT_OUT = 1 << 6, /* a sum lacks terms, such as a precision of FLOPs */
    WG_CAVEAT_TERM_MISSED = 1 << 7,    /* and one that it lacks may well be the largest */
    WG_CAVEAT_LOWER_BOUND = 1 << 9,    /* the true value is at least this, and may be far more */
    WG_CAVEAT_MEAN = 1 << 10,          /* the mean of launches that differ, which none may have */
    WG_CAVEAT_ONLY_ZEROS = 1 << 11,    /* it covers only launches whose code has no such work */
    WG_CAVEAT_AVERAGED = 1 << 12,      /* an import gives only the average of its launches */
    WG_CAVEAT_INTERRUPTED = 1 << 13,   /* the time includes other processes' turns on the GPU */
    WG_CAVEAT_DELAYED = 1 << 14,       /* or launches that were held up for an unknown reason */
    WG_CAVEAT_UNDECIDABLE = 1 << 8,    /* other source could have given the same machine code */
};

/* The reason for a value that needs instruction counts, in a file that has none. */
#define WG_WHY_NOT_COUNTED(imported)                                                               \
    ((imported) ? "an imported file has no instruction counts; record with --instructions"         \
                : "instructions were not counted; record with --instructions")

typedef struct {
    double value;  /* NaN if missing */
    double spread; /* relative standard deviation within classes; NaN if unknown */
    /* How far off an estimated value may be: the relative half-width of an interval that holds the
     * true value nine times in ten. 0 unless the value is estimated, and NaN if it is not known. */
    double error;
    double coverage;    /* share of the row's time that the value covers, 0 to 1 */
    double at_most;     /* of a missing value: an upper bound, or 0 if there is none */
    uint32_t samples;   /* readings behind the value */
    uint32_t caveats;   /* WG_CAVEAT_* */
    wg_basis basis;     /* WG_MISSING goes with a reason */
    const char *reason; /* why it is missing, and what would get it; owned by the value's maker */
} wg_value;

/* A coverage that counts as all of a row, as with one cold launch in a thousand. */
#define WG_NEARLY_ALL 0.999

/* Whether the error is large enough for text to show it. */
static inline bool wg_error_is_shown(const wg_value *value)
{
    return value->basis == WG_ESTIMATED && value->error > 0.05;
}

#endif
