#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void *wg_allocated(void *memory)
{
    if (!memory) {
        fputs("warpgauge: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

/* Page faults are a fifth of the time of a large report, and more in a virtual machine. */
static void *in_huge_pages(void *memory, size_t bytes)
{
    enum { PAGE = 4096, LARGE = 4 << 20 };
    size_t offset = (uintptr_t)memory % PAGE;
    if (bytes >= LARGE)
        madvise((char *)memory - offset, bytes + offset, MADV_HUGEPAGE);
    return memory;
}

void *wg_resize(void *array, size_t count, size_t size)
{
    return in_huge_pages(wg_allocated(reallocarray(array, count, size)), count * size);
}

void *wg_alloc(size_t count, size_t size)
{
    return in_huge_pages(wg_allocated(calloc(count ? count : 1, size)), count * size);
}

char *wg_strdup(const char *text)
{
    return wg_allocated(strdup(text));
}

char *wg_format(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return wg_allocated(length < 0 ? NULL : text);
}

void *wg_grow(void *array, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0;
    if (full)
        array = wg_resize(array, count ? 2 * count : 1, size);
    memset((char *)array + count * size, 0, size);
    return array;
}

void *wg_grow_by(void *array, size_t count, size_t more, size_t size)
{
    size_t capacity = 1;
    while (capacity < count + more)
        capacity *= 2;
    return wg_resize(array, capacity, size);
}
