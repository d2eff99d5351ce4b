#include "schedule/route.h"

#include <math.h>

/* A function is expected to come again if it was among this many last launches, or the last half of
 * all. Another pass is opened only for those among the very latest, which may not last. */
static const double EXPECTED_LAUNCHES = 1100, LATEST_LAUNCHES = 80;

/* A member of a stage is waited for this many times its longest gap. */
static const double MEMBER_PATIENCE = 1.25;

/* Each new function puts steps off by this many launches, up to a limit. */
static const double NEWCOMER_LAUNCHES = 16, MAX_NEWCOMER_LAUNCHES = 256;

/* A program that was given many slots has loaded many kernels, and begins by setting up. That is
 * taken to last until it has had that many launches, or this much GPU time. */
static const double FEW_SLOTS = 64, SET_UP_SECONDS = 0.002;

/* The open pass is kept for this share of the gain that a step needs. */
static const double STAY_SHARE = 0.52;

/* The allowance for many passes is for the leading counters, and for the first measurements of
 * functions with this share of the time. The rest is sampled on the way. */
static const double ALLOWED_SHARE = 0.005;

/* Doubt counts for this much beside first measurements. */
static const double DOUBT_WEIGHT = 0.18;

/* A cheap pass gains more than the doubt that has built up, since it takes many samples: this many
 * times as much as a reason to go there, and to stay. */
static const double CHEAP_WEIGHT = 2.2, CHEAP_STAY = 23;

void wg_route_open(wg_route *route, const wg_demand *demand, const wg_budget *budget)
{
    route->opened = demand->launches;
    route->opened_at = budget->gpu;
    route->passes_opened++;
    route->next_survey = route->steps = 0;
    route->is_done = route->is_free = false;
}

void wg_route_add_function(wg_route *route, const wg_demand *demand, const wg_budget *budget)
{
    if (route->held_until < demand->launches) {
        route->held_until = demand->launches;
        route->held_since = budget->gpu;
    }
    double launches = (double)(route->held_until - demand->launches) +
                      fmin(NEWCOMER_LAUNCHES, demand->function_count);
    route->held_until = demand->launches + (uint64_t)fmin(launches, MAX_NEWCOMER_LAUNCHES);
    route->next_survey = 0;
}

static double patience(const wg_demand *demand)
{
    return fmin(EXPECTED_LAUNCHES, (double)demand->launches / 2);
}

/* Whether it is too early to tell what the program will launch. Waiting never lasts for more GPU
 * time than a step takes. */
static bool is_held(const wg_route *route, const wg_cycle *cycle, const wg_demand *demand,
                    const wg_budget *budget)
{
    double launches = (double)demand->launches, opened = (double)route->opened;
    bool setting_up = launches + FEW_SLOTS < cycle->slots && budget->gpu < SET_UP_SECONDS;
    bool newcomers =
        demand->launches < route->held_until && budget->gpu - route->held_since < cycle->step_cost;
    /* The first step to another pass may have come in the midst of the program's own first step. */
    bool first_step = route->passes_opened == 1 && opened > LATEST_LAUNCHES &&
                      launches - opened < fmin(opened, EXPECTED_LAUNCHES) &&
                      budget->gpu - route->opened_at < cycle->step_cost;
    return setting_up || newcomers || first_step;
}

/* For each group, what its passes would gain. */
typedef struct {
    double expected[WG_MAX_GROUPS], latest[WG_MAX_GROUPS];
    double first[WG_MAX_GROUPS]; /* the part of `expected` that is first measurements */
} gains;

/* A count needs a leading pass, so its gain goes to that. */
static gains add_up_gains(const wg_cycle *cycle, const wg_demand *demand, const wg_budget *budget)
{
    gains sums = {0};
    double usual_weight = wg_budget_usual_weight(budget);
    double expected = patience(demand), latest = fmin(LATEST_LAUNCHES, expected);
    for (uint32_t i = 0; i < demand->function_count; i++) {
        const wg_function_demand *function = &demand->functions[i];
        double age = (double)(demand->launches - function->last_launch);
        for (uint32_t left = age > expected ? 0 : function->wanted; left; left &= left - 1) {
            uint32_t measurement = (uint32_t)__builtin_ctz(left);
            if (measurement == WG_COUNTS && !function->awaits_count)
                continue;
            uint32_t group = measurement == WG_COUNTS ? cycle->leading : measurement;
            double gain = wg_demand_gain(demand, function, measurement) *
                          (function->measured[measurement].taken ? DOUBT_WEIGHT : 1);
            sums.expected[group] += gain;
            sums.first[group] += function->measured[measurement].taken ? 0 : gain;
            bool allowed =
                measurement == cycle->leading ||
                (!function->measured[measurement].taken && gain >= ALLOWED_SHARE * budget->gpu);
            sums.latest[group] += age > latest ? 0 : allowed ? gain : gain * usual_weight;
        }
    }
    return sums;
}

/* What one step must gain. */
static double step_gain(const wg_cycle *cycle, const wg_budget *budget)
{
    return wg_budget_step_price(budget) * cycle->step_cost;
}

static bool is_worth_keeping(const wg_route *route, const wg_cycle *cycle, const wg_demand *demand,
                             const wg_budget *budget, const gains *sums)
{
    uint32_t group = cycle->passes[cycle->open].group;
    double waited = (double)(demand->launches - route->opened), elsewhere = 0;
    for (uint32_t other = 0; other < WG_MAX_GROUPS; other++)
        elsewhere += other == group ? 0 : sums->first[other];
    bool cheap = wg_cycle_is_cheap(cycle, cycle->open);
    /* A stop on the way to functions that lack counters must be over before they are. But with many
     * passes it is long until the next, so it lasts longer. */
    double stop = LATEST_LAUNCHES * pow(wg_budget_allowance(budget), 2);
    if (waited > patience(demand) + 1 ||
        (cheap && route->opened && waited > stop && elsewhere > step_gain(cycle, budget)))
        return false;
    /* Doubt alone keeps a pass for no more GPU time than a step takes. */
    double gain = budget->gpu - route->opened_at > cycle->step_cost
                      ? sums->first[group]
                      : sums->expected[group] * (cheap ? CHEAP_STAY : 1);
    return gain > STAY_SHARE * step_gain(cycle, budget);
}

/* The steps to the first stage that is worth one, if what lies ahead is worth all the steps. */
static uint32_t choose_steps(const wg_cycle *cycle, double waiting[WG_MAX_GROUPS], double needed)
{
    double gain = 0;
    for (uint32_t steps = 1, first = 0; steps <= cycle->count; steps++) {
        uint32_t pass = wg_cycle_after(cycle, steps), group = cycle->passes[pass].group;
        if (wg_cycle_starts_stage(cycle, pass) && waiting[group] > needed) {
            first = first ? first : steps;
            gain += waiting[group];
            waiting[group] = 0;
        }
        if (wg_cycle_ends_stage(cycle, pass) && gain > needed * steps)
            return first;
    }
    return 0;
}

void wg_route_survey(wg_route *route, const wg_cycle *cycle, const wg_demand *demand,
                     const wg_budget *budget, uint64_t idle)
{
    /* Surveys take time in proportion to the functions, and matter most soon after a change. */
    route->next_survey = demand->launches + 1 + demand->function_count / 16 + idle / 32;
    route->steps = 0;
    const wg_pass *open = &cycle->passes[cycle->open];
    gains sums = add_up_gains(cycle, demand, budget);

    double member_patience = MEMBER_PATIENCE * (double)cycle->member_gap;
    bool has_spare = wg_cycle_spare(cycle, wg_cycle_room(cycle)) > 0;
    if (wg_cycle_starts_stage(cycle, cycle->open))
        route->is_done = !(has_spare && is_worth_keeping(route, cycle, demand, budget, &sums)) &&
                         !(wg_cycle_room(cycle) && is_held(route, cycle, demand, budget));
    else
        route->is_done =
            !cycle->unserved || (double)(demand->launches - route->opened) > member_patience;
    /* A stage is given up only when even the members that it has served no longer come. */
    route->is_free =
        route->is_done && (!wg_cycle_is_busy(cycle) || wg_cycle_ends_stage(cycle, cycle->open) ||
                           (double)idle > 2 * member_patience + patience(demand));
    if (!route->is_free)
        return;

    if (has_spare)
        sums.latest[open->group] = 0;
    if (has_spare && open->leading) {
        /* Once new functions have ceased, a cheaper leading pass is worth going to. */
        uint32_t home = wg_cycle_after(cycle, wg_cycle_steps_to_leading(cycle, true));
        bool better = wg_cycle_is_cheap(cycle, home) && !wg_cycle_is_cheap(cycle, cycle->open) &&
                      (double)demand->launches > (double)route->held_until + patience(demand);
        sums.latest[cycle->leading] = better ? CHEAP_WEIGHT * sums.expected[cycle->leading] : 0;
    }
    route->steps = choose_steps(cycle, sums.latest, step_gain(cycle, budget));
    /* A cheap pass on the way costs nothing more to stop at. */
    for (uint32_t steps = 1; steps < route->steps; steps++)
        if (wg_cycle_is_cheap(cycle, wg_cycle_after(cycle, steps)))
            route->steps = steps;
    /* With nothing else to do, be ready for a function that runs once. */
    if (!route->steps && !open->leading && wg_budget_allows(budget, 0))
        route->steps = wg_cycle_steps_to_leading(cycle, true);
}
