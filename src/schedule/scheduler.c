#include "schedule/scheduler.h"

#include "schedule/rotation.h"

#include <stdlib.h>

/* Replay may cost more while hardly anything repeats, since rotation would then get nothing. */
static const double REPLAY_SECONDS = 2;
static const double REPLAY_SECONDS_WITHOUT_REPEATS = 4;

/* A program that has only repeated itself for this long is not a short test. */
static const double REPEATING_SECONDS = 1;

/* Repeats in a row before rotation starts while replay is still allowed. Changing between the two
 * is slow, so this doubles each time that a new class changes it back. */
enum { REPEATS_BEFORE_ROTATING = 32 };

/* Application replay picks a class's launches at gaps of a tenth of its count, so all of the first
 * ten. Past this many samples, which are kept on disk, it picks only first launches. */
enum { APPLICATION_GAP = 10, APPLICATION_SAMPLES = 2048 };

struct wg_scheduler {
    wg_scheduler_options options;
    wg_classifier *classifier;
    wg_rotation *rotation;
    wg_history histories[WG_MAX_CLASSES];
    bool counted[WG_MAX_CLASSES];
    double *largest;
    uint64_t random;

    uint64_t position; /* launches that had a class */
    uint64_t new_shapes;
    double start, spent;
    wg_treatment last_treatment;

    bool replay_over;
    bool rotating;
    double replay_spent;
    uint64_t repeats, repeats_needed;
    double repeating_since;
    uint32_t picked;
};

wg_scheduler *wg_scheduler_new(const wg_scheduler_options *options)
{
    wg_scheduler *scheduler = calloc(1, sizeof *scheduler);
    if (!scheduler)
        return NULL;
    scheduler->options = *options;
    scheduler->classifier = wg_classifier_new();
    scheduler->rotation =
        wg_rotation_new(scheduler->histories, options->passes, options->max_slots);
    scheduler->largest = calloc(options->counters + 1, sizeof *scheduler->largest);
    scheduler->replay_over = options->replay == WG_REPLAY_NONE;
    scheduler->repeats_needed = REPEATS_BEFORE_ROTATING;
    if (scheduler->classifier && scheduler->rotation && scheduler->largest)
        return scheduler;
    wg_scheduler_free(scheduler);
    return NULL;
}

void wg_scheduler_free(wg_scheduler *scheduler)
{
    if (!scheduler)
        return;
    for (size_t i = 0; i < WG_MAX_CLASSES; i++)
        free(scheduler->histories[i].values);
    wg_classifier_free(scheduler->classifier);
    wg_rotation_free(scheduler->rotation);
    free(scheduler->largest);
    free(scheduler);
}

/* Under WG_REPLAY_AUTO: follows how much the program repeats itself and what replay has cost. */
static void review_replay(wg_scheduler *scheduler, bool new_class, double elapsed)
{
    if (new_class)
        scheduler->repeats = 0;
    else if (scheduler->repeats++ == 0)
        scheduler->repeating_since = elapsed;
    if (scheduler->repeats >= scheduler->repeats_needed)
        scheduler->rotating = true;

    bool few_repeats = 4 * scheduler->new_shapes > 3 * scheduler->position;
    double limit = few_repeats ? REPLAY_SECONDS_WITHOUT_REPEATS : REPLAY_SECONDS;
    scheduler->replay_over = scheduler->replay_spent > limit ||
                             (scheduler->repeats >= REPEATS_BEFORE_ROTATING &&
                              elapsed - scheduler->repeating_since > REPEATING_SECONDS);
}

static bool wants_replay(wg_scheduler *scheduler, const wg_arrival *launch, bool new_class,
                         double elapsed)
{
    const wg_host *host = &scheduler->options.host;
    bool automatic = scheduler->options.replay == WG_REPLAY_AUTO;
    if (automatic && !scheduler->replay_over)
        review_replay(scheduler, new_class, elapsed);
    if (scheduler->replay_over || (automatic && !new_class))
        return false;
    if (!launch->runs_once && host->may_replay(host->user))
        return true;
    scheduler->rotating = true;
    return false;
}

static void replay(wg_scheduler *scheduler, wg_decision *decision)
{
    decision->close_round = wg_rotation_abandon(scheduler->rotation);
    decision->treatment = WG_REPLAYED;
    wg_history_sampled(&scheduler->histories[decision->class.index], true, &scheduler->random);
    if (scheduler->rotating)
        scheduler->repeats_needed *= 2;
    scheduler->rotating = false;
}

/* Depends on nothing but the order of launches, so that every run picks the same ones. */
static void pick_for_application(wg_scheduler *scheduler, wg_history *history,
                                 wg_decision *decision)
{
    const wg_scheduler_options *options = &scheduler->options;
    uint64_t gap = history->sampled_at / APPLICATION_GAP;
    if (history->count <= history->sampled_at + gap ||
        (history->count > 1 && scheduler->picked >= APPLICATION_SAMPLES))
        return;
    history->sampled_at = history->count;
    decision->sample = ++scheduler->picked;
    if (options->run < options->passes && options->host.quiet(options->host.user))
        decision->treatment = WG_ROTATED;
}

wg_decision wg_scheduler_decide(wg_scheduler *scheduler, const wg_arrival *launch, double now)
{
    wg_decision decision = {.class = wg_classify(scheduler->classifier, launch)};
    uint32_t index = decision.class.index;
    if (index == WG_NO_CLASS)
        return decision;
    if (scheduler->position++ == 0)
        scheduler->start = now;
    scheduler->new_shapes += decision.class.new_shape;
    double elapsed = now - scheduler->start - scheduler->spent;
    wg_history *history = &scheduler->histories[index];
    wg_history_arrive(history, scheduler->position);

    const wg_host *host = &scheduler->options.host;
    bool counters = scheduler->options.passes > 0;
    /* Only a whole graph's trace tells which kernels its counts belong to. */
    bool count = scheduler->options.instructions && !scheduler->counted[index] &&
                 (history->timed || !launch->runs_once);
    if (counters && scheduler->options.replay == WG_REPLAY_APPLICATION) {
        pick_for_application(scheduler, history, &decision);
    } else if (counters && wants_replay(scheduler, launch, history->count == 1, elapsed)) {
        if (host->quiet(host->user)) {
            replay(scheduler, &decision);
            decision.count = count;
        }
    } else if (count) {
        if (host->quiet(host->user))
            decision.treatment = WG_COUNTED;
    } else if (counters && (scheduler->replay_over || scheduler->rotating)) {
        wg_rotation_decide(scheduler->rotation, scheduler->position, elapsed, host, &decision);
    }
    scheduler->counted[index] |= decision.count || decision.treatment == WG_COUNTED;
    history->timed |= decision.treatment == WG_TIMED;
    scheduler->last_treatment = decision.treatment;
    return decision;
}

void wg_scheduler_charge(wg_scheduler *scheduler, double seconds)
{
    scheduler->spent += seconds;
    if (scheduler->last_treatment == WG_REPLAYED)
        scheduler->replay_spent += seconds;
    else if (scheduler->last_treatment != WG_COUNTED)
        wg_rotation_charge(scheduler->rotation, seconds);
}

void wg_scheduler_add_duration(wg_scheduler *scheduler, uint32_t class_index, double seconds)
{
    wg_history_add_duration(&scheduler->histories[class_index], seconds);
}

void wg_scheduler_add_node(wg_scheduler *scheduler, uint32_t class_index, uint32_t launch,
                           double seconds)
{
    wg_history_add_node(&scheduler->histories[class_index], launch, seconds);
}

void wg_scheduler_add_values(wg_scheduler *scheduler, uint32_t class_index, const double *values)
{
    wg_history_add_values(&scheduler->histories[class_index], values, scheduler->largest,
                          scheduler->options.counters);
}

bool wg_scheduler_is_busy(const wg_scheduler *scheduler)
{
    return wg_rotation_is_busy(scheduler->rotation);
}

void wg_scheduler_interrupt(wg_scheduler *scheduler)
{
    wg_rotation_abandon(scheduler->rotation);
}

void wg_scheduler_retract(wg_scheduler *scheduler, const wg_decision *decision)
{
    wg_scheduler_interrupt(scheduler);
    wg_history *history = &scheduler->histories[decision->class.index];
    if (decision->treatment == WG_REPLAYED) {
        history->samples--;
        scheduler->rotating = true;
    }
    history->timed = true;
}
