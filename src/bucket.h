/* Comparing a bucket of the neighbour index at once. */
#include "bits.h"

enum { BUCKET = 8 };

/* Returns a bit for each entry that has the tag. */
static inline unsigned match_bucket(const uint32_t *bucket, uint32_t tag, uint32_t tag_mask) {
    unsigned matches = 0;
#ifdef HAS_VECTOR_PATH /* SSE2, which every x86-64 has */
    for (int i = 0; i < BUCKET; i += 4) {
        __m128i tags = _mm_loadu_si128((const __m128i *)(bucket + i)) & _mm_set1_epi32(tag_mask);
        matches |= _mm_movemask_ps((__m128)_mm_cmpeq_epi32(tags, _mm_set1_epi32(tag))) << i;
    }
#else
    for (int i = 0; i < BUCKET; i++) matches |= (unsigned)((bucket[i] & tag_mask) == tag) << i;
#endif
    return matches;
}
