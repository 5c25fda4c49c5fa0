/* A bucket of the neighbour index: one cache line, whose tags are compared at once. */
#include "common/simd.h"

enum { BUCKET = 12 };

typedef struct {
    uint8_t tags[BUCKET]; /* 0 in a free place */
    uint32_t spilt;       /* a bit, chosen by the tag, for each entry that overflowed this bucket */
    uint32_t entries[BUCKET];
} Bucket;

/* Returns a bit for each place that has the tag. */
static inline unsigned match_bucket(const Bucket *bucket, uint8_t tag) {
    return (unsigned)(v_equal(v_load(bucket), v_all(tag)) & low_bits(BUCKET));
}
