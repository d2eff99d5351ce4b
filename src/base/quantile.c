#include "base/quantile.h"

#include <math.h>

/* Hoare's selection: leaves the value of rank `rank` in its place, with none larger before it. */
static double select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = values[rank];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (pivot < values[right])
                right--;
            if (left <= right) {
                double swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
    return values[rank];
}

double wg_quantile(double *values, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double place = share * (double)(count - 1);
    size_t rank = (size_t)place;
    double below = select_rank(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    double above = rank + 1 < count ? INFINITY : below;
    for (size_t i = rank + 1; i < count; i++)
        above = values[i] < above ? values[i] : above;
    return below + (above - below) * (place - (double)rank);
}
