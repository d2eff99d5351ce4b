/* What measuring has cost, and so what it must gain to be worth more. Part of the scheduler.
 *
 * A gain is in seconds of GPU time that a measurement explains, and counts as a share of the run.
 * The run's length is not known beforehand, so its time so far stands in for it, together with what
 * has been spent. The more that is, the more a measurement must gain, which keeps a program's first
 * moments from using up what its later parts need. */
#ifndef WG_SCHEDULE_BUDGET_H
#define WG_SCHEDULE_BUDGET_H

#include <stdbool.h>

/* In seconds. Starts zeroed. */
typedef struct {
    bool started;
    unsigned passes; /* in a cycle */
    double start;
    double run, gpu; /* the program's own time so far, and its kernels' */
    double delay;    /* all that it was held up by */
    double spent, spent_on_steps;
    double upkeep;         /* spent on samples that nothing called for, and no part of `spent` */
    double spent_on_large; /* on counts that are taken whatever they cost, and no part of `spent`
                              either */
    double price;          /* the gain that a second of samples or counts must bring */
} wg_budget;

/* `gpu` is what all launches so far should take, and `traced` what is known of that. */
void wg_budget_advance(wg_budget *budget, double now, double gpu, double traced);

/* Whether the limit on all spending leaves room for this much more. */
bool wg_budget_allows(const wg_budget *budget, double cost);

static inline bool wg_budget_is_worth(const wg_budget *budget, double gain, double cost)
{
    return gain > budget->price * cost && wg_budget_allows(budget, cost);
}

/* The same for a function's first count. */
bool wg_budget_is_worth_first_count(const wg_budget *budget, double gain, double cost);

/* Whether a function with this much time is large enough to be counted at this cost anyway. */
bool wg_budget_allows_large(const wg_budget *budget, double gain, double cost);

/* How many times cheaper steps are taken to be, because many passes were asked for. At least 1. */
double wg_budget_allowance(const wg_budget *budget);

/* The gain that a second of steps must bring. Infinite if the limit is reached. */
double wg_budget_step_price(const wg_budget *budget);

/* A factor of at most 1, for gains that are to pay the usual price with no allowance. */
double wg_budget_usual_weight(const wg_budget *budget);

/* What has been saved up for upkeep, and the seconds of GPU time in which `cost` more would be. */
double wg_budget_savings(const wg_budget *budget);
double wg_budget_time_to_save(const wg_budget *budget, double cost);

#endif
