/* Binary search for a place in an array, where bsearch finds only an equal element. */
#ifndef WG_BASE_SEARCH_H
#define WG_BASE_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

/* The number of elements that `precedes` the key. They must all come first. */
static inline size_t wg_count_before(const void *key, const void *array, size_t count, size_t size,
                                     bool (*precedes)(const void *element, const void *key))
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (precedes((const char *)array + middle * size, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
