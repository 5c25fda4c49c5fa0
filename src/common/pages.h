/* Memory tuning: huge pages for hash tables, and malloc settings that reuse freed blocks. */
#ifndef FASTNOISE_PAGES_H
#define FASTNOISE_PAGES_H
#include "common/bits.h"

#if defined(__linux__) && !defined(FASTNOISE_CHECKED)
#include <sys/mman.h>

static inline void *new_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

static inline void free_pages(void *pages, size_t size) {
    if (pages) munmap(pages, size);
}

#define advise_huge_pages(pages, size) ((void)madvise(pages, size, MADV_HUGEPAGE))
#else
#define advise_huge_pages(pages, size) ((void)0)
#define new_pages(size) calloc(1, size)
#define free_pages(pages, size) free(pages)
#endif

#ifdef __GLIBC__
#include <malloc.h>

static inline void keep_freed_pages(void) {
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 24 << 20);
}
#else
#define keep_freed_pages() ((void)0)
#endif
#endif
