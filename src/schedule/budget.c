#include "schedule/budget.h"

static const double URGENT_ALLOWANCE = 4;
static const double URGENT_SHARE = 0.05;
static const double REPEAT_ALLOWANCE = 0.3;
static const double REPEAT_SHARE = 0.005;
static const double EXTRA_ALLOWANCE = 0.1;

/* One round may not take the whole allowance. */
static const double ALLOWANCE_PER_ROUND = 0.2;

/* For planning, as measured on an H100. What is charged is the real cost. */
static const double ROUND_SECONDS = 0.055;
static const double LAUNCH_SECONDS = 0.0012;

void wg_budget_charge(wg_budget *budget, bool urgent, double seconds)
{
    *(urgent ? &budget->spent_urgent : &budget->spent_repeats) += seconds;
}

bool wg_budget_allows_urgent(const wg_budget *budget, double elapsed)
{
    return budget->spent_urgent < URGENT_ALLOWANCE + URGENT_SHARE * elapsed;
}

static double earned(const wg_budget *budget, double elapsed)
{
    return REPEAT_SHARE * elapsed - budget->spent_repeats;
}

bool wg_budget_allows_extra(const wg_budget *budget, double elapsed)
{
    return earned(budget, elapsed) + REPEAT_ALLOWANCE + EXTRA_ALLOWANCE > 0;
}

bool wg_budget_has_earned(const wg_budget *budget, double elapsed)
{
    return earned(budget, elapsed) > ROUND_SECONDS;
}

uint32_t wg_budget_repeats(const wg_budget *budget, double elapsed, bool settled)
{
    double own = earned(budget, elapsed);
    double credit = own + REPEAT_ALLOWANCE;
    if (credit > ALLOWANCE_PER_ROUND)
        credit = own > ALLOWANCE_PER_ROUND ? own : ALLOWANCE_PER_ROUND;
    double since_last = REPEAT_SHARE * (elapsed - budget->last_round);
    if (settled && credit > since_last)
        credit = since_last;
    return credit > ROUND_SECONDS ? (uint32_t)((credit - ROUND_SECONDS) / LAUNCH_SECONDS) : 0;
}
