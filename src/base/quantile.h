/* Medians and other quantiles. */
#ifndef WG_BASE_QUANTILE_H
#define WG_BASE_QUANTILE_H

#include <stddef.h>

/* Linear between neighbours; NaN for no values. Reorders them. */
double wg_quantile(double *values, size_t count, double share);

#endif
