/* What rotation may cost. First samples, and samples of classes whose time has shifted, are urgent
 * and have one budget; repeats have another. Each is an allowance plus a share of `elapsed`, the
 * seconds that the program has spent on its own work. A zeroed budget is unspent. */
#ifndef WG_SCHEDULE_BUDGET_H
#define WG_SCHEDULE_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double spent_urgent;
    double spent_repeats;
    double last_round; /* `elapsed` when it began */
} wg_budget;

void wg_budget_charge(wg_budget *budget, bool urgent, double seconds);

bool wg_budget_allows_urgent(const wg_budget *budget, double elapsed);

/* Whether one more launch may be measured in a round that is open anyway. */
bool wg_budget_allows_extra(const wg_budget *budget, double elapsed);

/* Whether the program's own time pays for a repeat round, without the allowance. */
bool wg_budget_has_earned(const wg_budget *budget, double elapsed);

/* The measured launches that the next repeat round may have. For a `settled` class, the time since
 * the last round must pay, and what is left of the allowance is kept for a class that changes. */
uint32_t wg_budget_repeats(const wg_budget *budget, double elapsed, bool settled);

#endif
