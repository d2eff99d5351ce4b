/* What is known of one class, and from that, whether it should be sampled. */
#ifndef WG_SCHEDULE_HISTORY_H
#define WG_SCHEDULE_HISTORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Least urgent first. */
typedef enum {
    WG_NEED_NONE,
    WG_NEED_SOON,    /* worth joining a round, but not worth starting one */
    WG_NEED_AGAIN,   /* its last sample is old */
    WG_NEED_SHIFTED, /* its values show a trend, or its time has changed since its last sample */
    WG_NEED_FIRST,   /* it has no complete sample */
} wg_need;

/* A zeroed history is a class never seen. Counts are of the class's own launches, except
 * `last_seen` and `gap`, which count everybody's. */
typedef struct {
    uint64_t count;
    uint64_t last_seen;
    uint64_t gap;          /* the longest wait between two of its launches */
    uint64_t sampled_at;   /* count at its last sample, complete or not */
    double jitter;         /* stretches the wait for the next sample */
    uint32_t samples;      /* complete ones */
    uint32_t unrest;       /* samples that must still agree before it counts as steady */
    int streak;            /* moves of its values in one direction; negative if down */
    bool timed;            /* a launch has run undisturbed */
    bool interrupted;      /* its last sample missed a pass */
    double duration;       /* recent seconds a launch */
    double baseline;       /* the same just after the last sample */
    uint32_t durations;    /* reported since the last sample */
    uint32_t graph_launch; /* of a whole graph: the launch whose kernels are being added up */
    double graph_seconds;
    double *values; /* each counter's, when it last moved */
} wg_history;

void wg_history_arrive(wg_history *history, uint64_t position);
void wg_history_sampled(wg_history *history, bool complete, uint64_t *random);
void wg_history_add_duration(wg_history *history, double seconds);

/* A whole graph's duration is its kernels'. It is taken when those of another launch begin. */
void wg_history_add_node(wg_history *history, uint32_t launch, double seconds);

/* Compares a sample with the one before. NaN stands for a counter not read. `largest` holds each
 * counter's largest value in any class, against which small classes' noise is discounted. */
void wg_history_add_values(wg_history *history, const double *values, double *largest,
                           size_t count);

/* With `affordable`, classes whose values move are due much sooner. */
wg_need wg_history_need(const wg_history *history, bool affordable);

/* It is long past its warm-up, and its time gives no sign that its work has changed. */
bool wg_history_is_settled(const wg_history *history);

/* The launches of other classes after which this one seems to have stopped coming. */
uint64_t wg_history_patience(const wg_history *history);

#endif
