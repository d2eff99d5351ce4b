/* Allocation for the command: running out of memory ends it with a message and status 2.
 * Code that runs inside the profiled program must not use these. */
#ifndef WG_BASE_MEMORY_H
#define WG_BASE_MEMORY_H

#include "base/error.h"

#include <stddef.h>

#define WG_COUNT(array) (sizeof(array) / sizeof *(array))
#define WG_ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

/* Passes on what another allocator returned, unless that is NULL. */
void *wg_allocated(void *memory) WG_ALLOCATES;

/* Not zeroed. `count` is not 0. */
void *wg_resize(void *array, size_t count, size_t size) WG_ALLOCATES;

/* Zeroed. */
void *wg_alloc(size_t count, size_t size) WG_ALLOCATES;
char *wg_strdup(const char *text) WG_ALLOCATES;
char *wg_format(const char *format, ...) WG_PRINTF(1, 2) WG_ALLOCATES;

/* Returns the array with room for a zeroed element at [count]. Capacity is implied by the count,
 * so the array must have been grown only by this function, starting from NULL. */
void *wg_grow(void *array, size_t count, size_t size) WG_ALLOCATES;

/* Likewise with room for `more` elements, which are not zeroed. */
void *wg_grow_by(void *array, size_t count, size_t more, size_t size) WG_ALLOCATES;

/* Appends a zeroed element to such an array, and is a pointer to it. */
#define WG_APPEND(array, count)                                                                    \
    ((array) = wg_grow((array), (count), sizeof(__typeof__(*(array)))), &(array)[(count)++])

#endif
