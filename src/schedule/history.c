#include "schedule/history.h"

#include "base/hash.h"

#include <math.h>
#include <stdlib.h>

/* A class is due when its launches have multiplied by this much since its last sample. */
static const double GROWTH_STEADY = 4;
static const double GROWTH_UNSURE = 3;
static const double GROWTH_SHIFTED = 1.4;
static const double GROWTH_MOVING = 1.2;

static const double VALUE_TOLERANCE = 0.05;
static const double VALUE_FLOOR = 0.02; /* of the counter's largest value */
static const double DURATION_TOLERANCE = 0.25;
static const double DURATION_FLOOR = 3e-6;

enum { MIN_WAIT = 24, BASELINE_LAUNCHES = 8, RECENT_LAUNCHES = 16, SAMPLES_TO_CALM = 12 };

/* A class has settled after this many launches and samples, while its time stays this near. */
enum { SETTLED_LAUNCHES = 1000, SETTLED_SAMPLES = 3 };
static const double SETTLED_TOLERANCE = 0.1;

/* Moves in one direction that are taken for a trend, not for noise. */
enum { TREND_MOVES = 4 };

void wg_history_arrive(wg_history *history, uint64_t position)
{
    if (history->count++ && position - history->last_seen > history->gap)
        history->gap = position - history->last_seen;
    history->last_seen = position;
}

void wg_history_sampled(wg_history *history, bool complete, uint64_t *random)
{
    history->sampled_at = history->count;
    history->samples += complete;
    history->interrupted = !complete;
    history->jitter = 0.85 + 0.3 * wg_random_unit(random);
    history->durations = 0;
}

void wg_history_add_duration(wg_history *history, double seconds)
{
    if (history->durations < RECENT_LAUNCHES)
        history->durations++;
    /* One launch that was preempted must not look like a change. */
    if (history->durations > 1 && seconds > 2 * history->duration)
        seconds = 2 * history->duration + DURATION_FLOOR;
    history->duration += (seconds - history->duration) / history->durations;
    if (history->durations <= BASELINE_LAUNCHES)
        history->baseline = history->duration;
}

void wg_history_add_node(wg_history *history, uint32_t launch, double seconds)
{
    if (launch != history->graph_launch && history->graph_seconds > 0) {
        wg_history_add_duration(history, history->graph_seconds);
        history->graph_seconds = 0;
    }
    history->graph_launch = launch;
    history->graph_seconds += seconds;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

void wg_history_add_values(wg_history *history, const double *values, double *largest, size_t count)
{
    if (!history->values) {
        history->values = malloc(count * sizeof *history->values);
        if (!history->values)
            return;
        for (size_t i = 0; i < count; i++)
            history->values[i] = NAN;
    }
    bool compared = false;
    double move = 0; /* the largest, relative and signed */
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        largest[i] = larger(values[i], largest[i]);
        double before = history->values[i];
        double scale = larger(larger(values[i], before), VALUE_FLOOR * largest[i]);
        bool moved = fabs(values[i] - before) > VALUE_TOLERANCE * scale;
        compared |= !isnan(before);
        if (moved && fabs(values[i] - before) > fabs(move) * scale)
            move = (values[i] - before) / scale;
        /* Otherwise the old value stays, so that a slow drift adds up to a move. */
        if (moved || isnan(before))
            history->values[i] = values[i];
    }
    if (move != 0) {
        int direction = move > 0 ? 1 : -1;
        history->streak = direction * history->streak > 0 ? history->streak + direction : direction;
        history->unrest = SAMPLES_TO_CALM;
    } else if (compared && history->unrest) {
        history->unrest--;
    }
}

/* The share of the wait for the next sample that has passed. */
static double waited(const wg_history *history, double growth)
{
    double wait = larger((double)history->sampled_at * (growth - 1), MIN_WAIT) * history->jitter;
    return (double)(history->count - history->sampled_at) / wait;
}

static bool time_has_moved(const wg_history *history, double tolerance)
{
    return fabs(history->duration - history->baseline) >
           tolerance * history->baseline + DURATION_FLOOR;
}

bool wg_history_is_settled(const wg_history *history)
{
    return history->count > SETTLED_LAUNCHES && history->samples >= SETTLED_SAMPLES &&
           !time_has_moved(history, SETTLED_TOLERANCE);
}

static bool shifted(const wg_history *history)
{
    return (history->unrest && abs(history->streak) >= TREND_MOVES) ||
           time_has_moved(history, DURATION_TOLERANCE);
}

wg_need wg_history_need(const wg_history *history, bool affordable)
{
    /* A measured launch has no time of its own, so one must have been timed first. */
    if (!history->timed)
        return WG_NEED_NONE;
    if (history->samples == 0) {
        /* A class that keeps missing passes is tried less and less often. */
        uint64_t wait = history->interrupted ? history->sampled_at / 4 : 0;
        return history->count > history->sampled_at + wait ? WG_NEED_FIRST : WG_NEED_NONE;
    }
    if (shifted(history) && waited(history, GROWTH_SHIFTED) >= 1)
        return WG_NEED_SHIFTED;
    double growth = history->unrest || history->samples < 2 ? GROWTH_UNSURE : GROWTH_STEADY;
    double share = waited(history, history->unrest && affordable ? GROWTH_MOVING : growth);
    return share >= 1 ? WG_NEED_AGAIN : share >= 0.6 ? WG_NEED_SOON : WG_NEED_NONE;
}

uint64_t wg_history_patience(const wg_history *history)
{
    return 2 * history->gap + 2;
}
