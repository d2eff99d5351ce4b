#include "schedule/budget.h"

#include <math.h>

/* The share of the run that a second of measuring must gain. It falls in a long run, and has halved
 * after LONG_RUN seconds. */
static const double PRICE = 0.009, LONG_RUN = 100;

/* Spending of less than about this many seconds hardly adds to the run. */
static const double FREE_SECONDS = 0.43;

/* Steps are spread over the run, since each finds the functions that have come since the last.
 * Their price climbs steeply once they have cost these seconds and this share of the program's
 * time. */
static const double STEP_SECONDS = 0.056, STEP_SHARE = 0.8;
static const double STEP_PRICE = 0.0032, STEP_SPENDING_SHARE = 0.086;

/* A user who asks for more passes than this expects to wait for them, so steps are cheaper. */
static const double USUAL_PASSES = 5;

/* What has been spent does not stand against counting a function with this share of the GPU's time,
 * nor against steps that gain this share in a second. */
static const double NOTABLE_SHARE = 0.02, HIGHEST_STEP_PRICE = 0.8;

/* Measuring stops when it has cost these seconds and this share of the program's time. */
static const double LIMIT_SECONDS = 8, LIMIT_SHARE = 0.05;

/* But a function with this share of the GPU's time is counted while that keeps all spending within
 * these seconds and the program's own time. */
static const double LARGE_SHARE = 0.1, LARGE_LIMIT_SECONDS = 10;

/* This share of the program's time goes on samples at random, however steady it seems. */
static const double UPKEEP_SHARE = 0.002;

static double discount(const wg_budget *budget)
{
    return LONG_RUN / (LONG_RUN + budget->run);
}

void wg_budget_advance(wg_budget *budget, double now, double gpu, double traced)
{
    if (!budget->started)
        budget->start = now - budget->delay;
    budget->started = true;
    double run = now - budget->start - budget->delay, spent = budget->spent;
    budget->run = run > traced ? run : traced;
    budget->gpu = gpu;
    budget->price = PRICE * (gpu + spent * spent / (spent + FREE_SECONDS)) * discount(budget);
}

bool wg_budget_allows(const wg_budget *budget, double cost)
{
    return budget->spent + cost < LIMIT_SECONDS + LIMIT_SHARE * budget->run;
}

bool wg_budget_is_worth_first_count(const wg_budget *budget, double gain, double cost)
{
    bool notable = gain > NOTABLE_SHARE * budget->gpu && gain > PRICE * budget->gpu * cost;
    return (notable || gain > budget->price * cost) && wg_budget_allows(budget, cost);
}

bool wg_budget_allows_large(const wg_budget *budget, double gain, double cost)
{
    return gain > LARGE_SHARE * budget->gpu &&
           budget->spent + budget->spent_on_large + cost < LARGE_LIMIT_SECONDS + budget->run;
}

double wg_budget_allowance(const wg_budget *budget)
{
    return fmax(1, ((double)budget->passes - USUAL_PASSES) / 2 + 1);
}

static double step_price_with(const wg_budget *budget, double allowance)
{
    double steps = budget->spent_on_steps / allowance;
    double used = steps / (STEP_SECONDS + STEP_SHARE * budget->run);
    double price =
        STEP_PRICE * (budget->gpu + STEP_SPENDING_SHARE * steps) * (1 + used * used * used);
    return fmin(price * discount(budget), HIGHEST_STEP_PRICE * budget->gpu) / allowance;
}

double wg_budget_step_price(const wg_budget *budget)
{
    return wg_budget_allows(budget, 0) ? step_price_with(budget, wg_budget_allowance(budget))
                                       : INFINITY;
}

double wg_budget_usual_weight(const wg_budget *budget)
{
    double usual = step_price_with(budget, 1);
    return usual > 0 ? step_price_with(budget, wg_budget_allowance(budget)) / usual : 1;
}

double wg_budget_savings(const wg_budget *budget)
{
    return UPKEEP_SHARE * budget->run - budget->upkeep;
}

double wg_budget_time_to_save(const wg_budget *budget, double cost)
{
    return cost / UPKEEP_SHARE * budget->gpu / budget->run;
}
