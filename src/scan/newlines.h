/* Counting line feeds. */
#include "common/simd.h"

static inline size_t count_newlines_plain(const uint8_t *text, size_t size) {
    size_t total = 0, at = 0;
    for (; at + 128 <= size; at += 128) { /* compilers vectorise a sum that fits a byte */
        uint8_t some = 0;
        for (int i = 0; i < 128; i++) some += text[at + i] == '\n';
        total += some;
    }
    for (; at < size; at++) total += text[at] == '\n';
    return total;
}

#define KERNEL_FILE "scan/newlines_kernel.h"
#include "common/simd.h"
#define count_newlines(text, size) ON_BEST_PATH(count_newlines, text, size)
