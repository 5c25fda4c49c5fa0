/* Zeroed memory for a large table. Lookups jump all over it, so it asks Linux for huge pages. */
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
#else
#define new_pages(size) calloc(1, size)
#define free_pages(pages, size) free(pages)
#endif
#endif
