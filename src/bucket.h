/* A bucket of the neighbour index: one cache line, whose tags are compared at once. */
#include "bits.h"

enum { BUCKET = 12 };

typedef struct {
    uint8_t tags[BUCKET]; /* 0 in a free place */
    uint32_t spilt;       /* a bit, chosen by the tag, for each entry that went on to the next */
    uint32_t entries[BUCKET];
} Bucket;

/* Returns a bit for each place that has the tag. */
static inline unsigned match_bucket(const Bucket *bucket, uint8_t tag) {
#ifdef HAS_VECTOR_PATH /* SSE2, which every x86-64 has */
    __m128i tags = _mm_loadu_si128((const __m128i *)bucket);
    return _mm_movemask_epi8(_mm_cmpeq_epi8(tags, _mm_set1_epi32(tag * 0x01010101u))) & 0xFFF;
#else
    unsigned matches = 0;
    for (int i = 0; i < BUCKET; i++) matches |= (unsigned)(bucket->tags[i] == tag) << i;
    return matches;
#endif
}
