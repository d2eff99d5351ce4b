#include "schedule/rotation.h"

#include "base/hash.h"
#include "schedule/budget.h"

#include <stdlib.h>

enum {
    FEW_SLOTS = 16,
    SOME_SLOTS = 32,
    IMPATIENCE = 32,   /* launches for which a class with no sample waits for a pass to end */
    MIN_WORTHWHILE = 8 /* due classes that a repeat round must afford, if there are so many */
};

/* Opening a round leaves the L2 cache full of CUPTI's writes, and the next kernels would be charged
 * for writing them back. So up to this many launches go by first, if their classes can spare them.
 */
enum { SETTLING_LAUNCHES = 24, REPEATS_TO_SPARE = 4 };

/* A further sample comes when a class's launches have grown by about this share. */
static const double EXTRA_GROWTH = 0.12;

typedef struct {
    uint32_t class_index;
    uint32_t passes;    /* taken so far */
    bool dropped;       /* it missed one */
    uint64_t extra_due; /* its count at which a further sample is taken */
} member;

typedef struct {
    uint32_t class_index;
    wg_need need;
    double weight;
} candidate;

typedef enum { CLOSED, ROTATING, LINGERING } round_state;

struct wg_rotation {
    wg_history *histories;
    uint32_t class_count;
    uint32_t passes;
    uint32_t max_slots;
    uint64_t random;
    wg_budget budget;
    bool urgent;          /* which budget pays now */
    bool setting_up;      /* CUPTI must be set up anew, which no repeat should pay for */
    uint32_t ready_slots; /* what it has been set up for */
    uint64_t next_survey; /* no repeat round is considered before this position */

    round_state state;
    uint32_t pass;
    uint64_t settled_at; /* until here the round only lets launches by; then 0 */
    uint64_t pass_start;
    uint64_t awaited_deadline; /* when every member still awaited is overdue */
    uint64_t members_deadline; /* when every member is */
    uint32_t awaited;
    uint32_t slots, slots_used;
    member members[WG_MAX_SLOTS]; /* member i has slot i */
    uint32_t member_count;
    uint8_t member_of[WG_MAX_CLASSES]; /* index + 1, or 0 */
    uint8_t waits[WG_MAX_CLASSES];     /* launches in this pass, of classes with no sample */
    candidate candidates[WG_MAX_CLASSES];
};

wg_rotation *wg_rotation_new(wg_history *histories, uint32_t passes, uint32_t max_slots)
{
    wg_rotation *rotation = calloc(1, sizeof *rotation);
    if (rotation) {
        rotation->histories = histories;
        rotation->passes = passes;
        rotation->max_slots = max_slots < WG_MAX_SLOTS ? max_slots : WG_MAX_SLOTS;
    }
    return rotation;
}

void wg_rotation_free(wg_rotation *rotation)
{
    free(rotation);
}

void wg_rotation_charge(wg_rotation *rotation, double seconds)
{
    wg_budget_charge(&rotation->budget, rotation->urgent || rotation->setting_up, seconds);
    rotation->setting_up = false;
}

bool wg_rotation_is_busy(const wg_rotation *rotation)
{
    return rotation->state == ROTATING;
}

static member *member_of(wg_rotation *rotation, uint32_t class_index)
{
    uint8_t place = rotation->member_of[class_index];
    return place ? &rotation->members[place - 1] : NULL;
}

static void drop(wg_rotation *rotation, member *late)
{
    late->dropped = true;
    wg_history_sampled(&rotation->histories[late->class_index], false, &rotation->random);
}

static bool close_round(wg_rotation *rotation)
{
    for (uint32_t i = 0; i < rotation->member_count; i++) {
        member *each = &rotation->members[i];
        if (!each->dropped && each->passes < rotation->passes)
            drop(rotation, each);
        rotation->member_of[each->class_index] = 0;
    }
    rotation->member_count = rotation->slots_used = 0;
    bool was_open = rotation->state != CLOSED;
    rotation->state = CLOSED;
    return was_open;
}

bool wg_rotation_abandon(wg_rotation *rotation)
{
    rotation->ready_slots = 0;
    return close_round(rotation);
}

static bool is_awaited(const wg_rotation *rotation, const member *each)
{
    return !each->dropped && each->passes == rotation->pass;
}

static void count_awaited(wg_rotation *rotation)
{
    rotation->awaited = 0;
    rotation->awaited_deadline = rotation->members_deadline = rotation->pass_start;
    for (uint32_t i = 0; i < rotation->member_count; i++) {
        const member *each = &rotation->members[i];
        const wg_history *history = &rotation->histories[each->class_index];
        uint64_t deadline = history->last_seen + wg_history_patience(history);
        if (deadline > rotation->members_deadline)
            rotation->members_deadline = deadline;
        if (is_awaited(rotation, each) && deadline > rotation->awaited_deadline)
            rotation->awaited_deadline = deadline;
        rotation->awaited += is_awaited(rotation, each);
    }
}

static void begin_pass(wg_rotation *rotation, uint32_t pass, uint64_t position)
{
    rotation->pass = pass;
    rotation->pass_start = position;
    for (uint32_t i = 0; i < rotation->class_count; i++)
        rotation->waits[i] = 0;
    count_awaited(rotation);
}

static member *enrol(wg_rotation *rotation, uint32_t class_index)
{
    member *added = &rotation->members[rotation->member_count++];
    *added = (member){.class_index = class_index};
    rotation->member_of[class_index] = (uint8_t)rotation->member_count;
    rotation->slots_used = rotation->member_count;
    return added;
}

static void plan_extra(wg_rotation *rotation, member *each)
{
    uint64_t count = rotation->histories[each->class_index].count;
    /* As the free slots run out the samples thin out, so that they last until the next round. */
    double thinning = (double)(rotation->slots - rotation->member_count + 1) /
                      (rotation->slots - rotation->slots_used + 1);
    double wait =
        (double)count * EXTRA_GROWTH * thinning * (0.5 + wg_random_unit(&rotation->random));
    each->extra_due = count + 2 + (uint64_t)wait;
}

static void measure(wg_rotation *rotation, member *chosen, wg_decision *decision)
{
    decision->treatment = WG_ROTATED;
    decision->pass = rotation->pass;
    decision->slot = (uint32_t)(chosen - rotation->members);
    if (++chosen->passes == rotation->passes) {
        wg_history_sampled(&rotation->histories[chosen->class_index], true, &rotation->random);
        plan_extra(rotation, chosen);
    }
    count_awaited(rotation);
}

static int most_deserving_first(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    bool a_urgent = a->need >= WG_NEED_SHIFTED;
    if (a_urgent != (b->need >= WG_NEED_SHIFTED))
        return a_urgent ? -1 : 1;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->class_index < b->class_index ? -1 : 1;
}

/* Lists the classes that need at least `least` and are still coming. Returns their number. */
static uint32_t survey(wg_rotation *rotation, wg_need least, bool affordable, uint64_t position)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < rotation->class_count; i++) {
        const wg_history *history = &rotation->histories[i];
        wg_need need = wg_history_need(history, affordable);
        if (need < least || position - history->last_seen > wg_history_patience(history))
            continue;
        /* The time it stands for; launches alone until the trace has reported. */
        double launches = (double)(history->count - history->sampled_at);
        double weight = launches * (history->duration + 1e-6) * (history->unrest ? 4 : 1);
        rotation->candidates[count++] = (candidate){i, need, weight};
    }
    qsort(rotation->candidates, count, sizeof(candidate), most_deserving_first);
    return count;
}

/* How many of the surveyed classes a round started for `need` should take; 0 for no round. */
static uint32_t plan_round(wg_rotation *rotation, wg_need need, bool settled, uint64_t position,
                           double elapsed)
{
    bool affordable = wg_budget_has_earned(&rotation->budget, elapsed);
    if (need >= WG_NEED_SHIFTED) {
        if (!wg_budget_allows_urgent(&rotation->budget, elapsed))
            return 0;
        return survey(rotation, WG_NEED_SHIFTED, affordable, position);
    }
    if (need < WG_NEED_AGAIN || position < rotation->next_survey)
        return 0;
    uint32_t most = wg_budget_repeats(&rotation->budget, elapsed, settled) / rotation->passes;
    uint32_t due = most ? survey(rotation, WG_NEED_SOON, affordable, position) : 0;
    if (most >= due || most >= MIN_WORTHWHILE)
        return due < most ? due : most;
    rotation->next_survey = position + rotation->class_count;
    return 0;
}

/* CUPTI's cost grows with the slots and growing them is slow, so there are few sizes. */
static uint32_t slots_for(const wg_rotation *rotation, uint32_t members)
{
    uint32_t wanted = members + members / 2;
    uint32_t slots = wanted <= FEW_SLOTS    ? FEW_SLOTS
                     : wanted <= SOME_SLOTS ? SOME_SLOTS
                                            : WG_MAX_SLOTS;
    return slots < rotation->max_slots ? slots : rotation->max_slots;
}

static void open_round(wg_rotation *rotation, uint32_t members, wg_need need, uint64_t position,
                       wg_decision *decision)
{
    decision->close_round |= close_round(rotation);
    rotation->urgent = need >= WG_NEED_SHIFTED;
    uint32_t expected = members;
    for (uint32_t i = 0; need == WG_NEED_FIRST && i < rotation->class_count; i++)
        expected += rotation->histories[i].count == 1 && rotation->histories[i].samples == 0;
    decision->open_slots = rotation->slots = slots_for(rotation, expected);
    rotation->setting_up = rotation->slots > rotation->ready_slots;
    if (rotation->setting_up)
        rotation->ready_slots = rotation->slots;
    rotation->state = ROTATING;
    for (uint32_t i = 0; i < members && i < rotation->slots; i++)
        enrol(rotation, rotation->candidates[i].class_index);
    begin_pass(rotation, 0, position);
}

static bool any_member_moves(const wg_rotation *rotation)
{
    for (uint32_t i = 0; i < rotation->member_count; i++)
        if (!rotation->members[i].dropped &&
            rotation->histories[rotation->members[i].class_index].unrest)
            return true;
    return false;
}

static void end_pass(wg_rotation *rotation, uint64_t position, wg_decision *decision)
{
    for (uint32_t i = 0; i < rotation->member_count; i++)
        if (is_awaited(rotation, &rotation->members[i]))
            drop(rotation, &rotation->members[i]);
    bool last = rotation->pass + 1 == rotation->passes;
    if (!last)
        begin_pass(rotation, rotation->pass + 1, position);
    if (last && any_member_moves(rotation))
        rotation->state = LINGERING;
    else if (last || rotation->awaited == 0)
        decision->close_round = close_round(rotation);
}

static bool pass_is_over(wg_rotation *rotation, uint32_t class_index, uint64_t position)
{
    const member *own = member_of(rotation, class_index);
    if (own && is_awaited(rotation, own))
        return false;
    /* Classes may join in the first pass, so that one lasts until the program comes round. */
    bool may_end = rotation->pass > 0 || (own && !own->dropped);
    if (may_end && (rotation->awaited == 0 || position > rotation->awaited_deadline))
        return true;
    const wg_history *history = &rotation->histories[class_index];
    if (history->samples == 0 && rotation->waits[class_index] < IMPATIENCE)
        rotation->waits[class_index]++;
    return rotation->waits[class_index] == IMPATIENCE || position > rotation->members_deadline;
}

static void rotate(wg_rotation *rotation, uint64_t position, const wg_host *host,
                   wg_decision *decision)
{
    if (position < rotation->settled_at)
        return;
    if (rotation->settled_at)
        begin_pass(rotation, 0, position);
    rotation->settled_at = 0;
    uint32_t index = decision->class.index;
    member *own = member_of(rotation, index);
    if (!own && rotation->pass == 0 && rotation->slots_used < rotation->slots &&
        wg_history_need(&rotation->histories[index], false) == WG_NEED_FIRST && rotation->urgent) {
        if (host->quiet(host->user))
            measure(rotation, enrol(rotation, index), decision);
        return;
    }
    bool over = pass_is_over(rotation, index, position);
    if (!(over || (own && is_awaited(rotation, own))) || !host->quiet(host->user))
        return;
    if (over)
        end_pass(rotation, position, decision);
    if (rotation->state == ROTATING && own && is_awaited(rotation, own))
        measure(rotation, own, decision);
}

static void linger(wg_rotation *rotation, double elapsed, const wg_host *host,
                   wg_decision *decision)
{
    member *own = member_of(rotation, decision->class.index);
    const wg_history *history = &rotation->histories[decision->class.index];
    if (!own || own->dropped || !history->unrest || history->count < own->extra_due ||
        !host->quiet(host->user))
        return;
    rotation->urgent = false;
    if (rotation->slots_used == rotation->slots ||
        !wg_budget_allows_extra(&rotation->budget, elapsed)) {
        decision->close_round = close_round(rotation);
        return;
    }
    decision->treatment = WG_ROTATED;
    decision->pass = rotation->pass;
    decision->slot = rotation->slots_used++;
    plan_extra(rotation, own);
}

void wg_rotation_decide(wg_rotation *rotation, uint64_t position, double elapsed,
                        const wg_host *host, wg_decision *decision)
{
    uint32_t index = decision->class.index;
    if (index >= rotation->class_count)
        rotation->class_count = index + 1;
    if (rotation->state == ROTATING)
        rotate(rotation, position, host, decision);
    if (rotation->state == ROTATING)
        return;

    bool affordable = wg_budget_has_earned(&rotation->budget, elapsed);
    const wg_history *history = &rotation->histories[index];
    wg_need need = wg_history_need(history, affordable);
    uint32_t members =
        plan_round(rotation, need, wg_history_is_settled(history), position, elapsed);
    if (members && host->quiet(host->user)) {
        open_round(rotation, members, need, position, decision);
        rotation->budget.last_round = elapsed;
        uint64_t settling = history->gap < SETTLING_LAUNCHES ? history->gap : SETTLING_LAUNCHES;
        rotation->settled_at = history->count >= REPEATS_TO_SPARE ? position + settling : 0;
        if (!rotation->settled_at && member_of(rotation, index))
            measure(rotation, member_of(rotation, index), decision);
    } else if (rotation->state == LINGERING) {
        linger(rotation, elapsed, host, decision);
    }
}
