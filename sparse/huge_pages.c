#include "huge_pages.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/* Advice on only a part of the block would split its mapping, and realloc would have to copy it. */
void wf_prefer_huge_pages(void *memory)
{
    enum { HUGE_PAGE = 2 << 20 };
    const size_t size = malloc_usable_size(memory);
    const size_t into_page = (uintptr_t)memory % (size_t)getpagesize();
    if (size >= HUGE_PAGE)
        (void)madvise((char *)memory - into_page, into_page + size, MADV_HUGEPAGE);
}

void *wf_allocate_on_huge_pages(wf_failure *failure, int64_t count, int64_t size)
{
    void *memory = wf_allocate(failure, count, size);
    wf_prefer_huge_pages(memory);
    return memory;
}
