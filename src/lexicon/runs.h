/* The hot loop of counting: from a bitmap of letters to counts of raw runs. runs.pxd has the
   method. */
#include "common/pages.h"
#include "scan/scanner.h"

enum { RUN_BYTES = 28, HOT_BITS = 12, AT_ONCE = 512, PATIENCE = 8, FETCHED = 24 };

typedef union { /* all zero if it is free */
    struct {
        uint8_t text[RUN_BYTES]; /* padded with zeros */
        uint32_t count;
    };
    uint64_t eights[4];
} Run;

/* The 32 bytes at KEEP + RUN_BYTES - size are a mask that keeps the first `size` bytes. */
static const uint8_t KEEP[RUN_BYTES + 32] = {
    255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
    255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};

/* 32 bytes must be readable. */
static ALWAYS_INLINE void read_run(Run *run, const uint8_t *text, size_t size) {
    const uint8_t *keep = KEEP + RUN_BYTES - size;
    for (int k = 0; k < 32; k += WIDTH)
        v_store((uint8_t *)run + k, v_and(v_load(text + k), v_load(keep + k)));
}

/* For a run whose count is 0. */
static ALWAYS_INLINE uint64_t hash_run(const Run *run) {
    const uint64_t *part = run->eights;
    return (part[0] + part[3]) * GOLDEN + (part[1] + 3 * part[2]) * ROOT_TWO;
}

static ALWAYS_INLINE int is_same_run(const Run *first, const Run *second) {
    const uint8_t *a = (const uint8_t *)first, *b = (const uint8_t *)second;
    Vector later = v_and(v_xor(v_load(a + WIDTH), v_load(b + WIDTH)), v_load(KEEP + WIDTH));
    return v_equal(v_or(v_xor(v_load(a), v_load(b)), later), v_all(0)) == low_bits(WIDTH);
}

/* Returns the slot that holds the run's text, or the free one where it belongs. */
#define find_run(slots, shift, run) find_hashed(slots, shift, run, hash_run(run))
static ALWAYS_INLINE Run *find_hashed(Run *slots, unsigned shift, const Run *run, uint64_t hash) {
    size_t at = hash >> shift;
    while (!LIKELY(is_same_run(run, slots + at)) && slots[at].count)
        at = (at + 1) & (UINT64_MAX >> shift);
    return slots + at;
}

/* Lists where the runs start and stop between two offsets, and returns the next free place.
   `edges` needs room for 21 extra items. */
static inline uint32_t *list_edges(const Lane *lanes, uint32_t start, uint32_t stop, uint32_t *edges) {
    const uint64_t last = (uint64_t)1 << 63;
    uint64_t carry = 0, wanted = ~bits_below(start);
    for (uint32_t at = start & ~63u; at <= stop; at += 64, wanted = UINT64_MAX) {
        uint64_t letters = lanes[at / 64].bits[LETTERS] & ~lanes[at / 64].bits[GUARDED] & wanted;
        if (stop - at < 64) letters &= bits_below(stop - at);
        uint64_t bits = letters ^ ((letters << 1) | carry);
        uint32_t *next = edges;
        carry = letters >> 63;
        edges += count_bits(bits);
        for (int k = 0; k < 16; k++, bits &= bits - 1) *next++ = at + lowest_bit(bits | last);
        do
            for (int k = 0; k < 5; k++, bits &= bits - 1) *next++ = at + lowest_bit(bits | last);
        while (bits);
    }
    return edges;
}

/* Swaps a frequent run with the run that occupies its hot slot. */
static inline void promote(Run *slots, unsigned shift, Run *slot, Run *hot) {
    uint32_t count = hot->count;
    hot->count = 0;
    if (count) find_run(slots, shift, hot)->count += count;
    *hot = *slot;
    hot->count--;
    slot->count = 1;
}

/* Counts the runs between `count` pairs of edges, AT_ONCE at most, and returns how many were new.
   The pairs of runs that are too long move to the front, and `count` becomes their number.
   The loops stay apart: a count stored among the comparisons would stall them. */
static inline size_t count_runs(Run *hot, Run *slots, unsigned shift, const uint8_t *text,
                                uint32_t *edges, size_t *count) {
    size_t total = 0, too_long = 0, missed = 0, added = 0;
    Run runs[AT_ONCE];
    uint64_t hashes[AT_ONCE];
    uint8_t are_hot[AT_ONCE];
    uint16_t misses[AT_ONCE + FETCHED];
    for (size_t i = 0; i < *count; i++) {
        uint32_t start = edges[2 * i], stop = edges[2 * i + 1];
        if (!LIKELY(stop - start <= RUN_BYTES)) {
            edges[2 * too_long] = start;
            edges[2 * too_long++ + 1] = stop;
            continue;
        }
        read_run(runs + total, text + start, stop - start);
        hashes[total] = hash_run(runs + total);
        total++;
    }
    for (size_t i = 0; i < total; i++)
        are_hot[i] = (uint8_t)is_same_run(runs + i, hot + (hashes[i] >> (64 - HOT_BITS)));
    for (size_t i = 0; i < total; i++) {
        hot[hashes[i] >> (64 - HOT_BITS)].count += are_hot[i];
        misses[missed] = (uint16_t)i;
        missed += !are_hot[i];
    }
    memset(misses + missed, 0, FETCHED * sizeof(*misses));
    for (size_t i = 0; i < FETCHED && missed; i++) PREFETCH(slots + (hashes[misses[i]] >> shift));
    for (size_t i = 0; i < missed; i++) {
        PREFETCH(slots + (hashes[misses[i + FETCHED]] >> shift));
        Run *run = runs + misses[i], *slot = find_hashed(slots, shift, run, hashes[misses[i]]);
        Run *rival = hot + (hashes[misses[i]] >> (64 - HOT_BITS));
        uint32_t seen = slot->count;
        added += !seen;
        *slot = *run;
        slot->count = seen + 1;
        if (!LIKELY(seen / 2 < rival->count + PATIENCE)) promote(slots, shift, slot, rival);
    }
    *count = too_long;
    return added;
}
