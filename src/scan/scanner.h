/* One pass over text: checks UTF-8, lists the tabs and line feeds, and marks bytes in bitmaps.

   Each 64 bytes get a Lane, with one bit a byte in each bitmap:

       text         K ā p ē c   1 9 ?        (ā and ē take two bytes each)
       STARTS       1 0000000 0 1 0 0        a token starts here
       LEADS        0 1001000 0 0 0 0        a character of several bytes starts here
       PUNCTUATION  0 0000000 0 0 0 1        this may be punctuation
       TRIGGERS     0 0000000 0 1 1 0        this may belong to a protected span
       LETTERS      1 1111111 0 0 0 0        an ASCII letter, or any byte outside ASCII

   The vector paths and the plain one give the same bits. */
#pragma once
#include "common/simd.h"

enum { STARTS, LEADS, PUNCTUATION, TRIGGERS, GUARDED, LETTERS, BITMAPS };

typedef struct {
    uint64_t bits[BITMAPS]; /* GUARDED is cleared here */
    uint64_t rank;          /* the number of tokens that start before this lane */
} Lane;

/* The bits of the 64 bytes from `at`. Those past the text's last lane mean nothing. */
static ALWAYS_INLINE uint64_t bits_at(const Lane *lanes, int bitmap, uint32_t at) {
    const Lane *lane = lanes + at / 64;
    /* Two shifts, as one of 64 places would be undefined. */
    return lane[0].bits[bitmap] >> at % 64 | lane[1].bits[bitmap] << 1 << (63 - at % 64);
}

typedef struct { /* which of 64 bytes are what, each taken alone */
    uint64_t stops, gaps, leads, punctuation, triggers, dots, ascii_letters, outside_ascii;
    uint64_t hyphens, colons; /* the latter with semicolons */
} Classes;

typedef struct { /* what a lane needs of those before it */
    uint64_t in_token, after_dot, rank;
} Carry;

/* For the plain path: a bit for each of the first eight members of Classes, in their order. */
static uint8_t byte_classes[256];

/* The vector path looks a byte up by its halves: the high half picks one of eight rows, and
   the low half gives the rows in which it is a member. Rows 4 and 6 are the same, as are E
   and F. */
static const uint8_t ROW_OF[16] = {0, 0, 1, 2, 4, 8, 4, 16, 0, 0, 0, 0, 32, 64, 128, 128};
static uint8_t punctuation_rows[16], trigger_rows[16];

static inline void prepare_scanner(void) {
    for (int c = 0; c < 256; c++) {
        int ascii = c > 0 && c < 0x80;
        /* No punctuation starts with these leads, which cover most Latin and Cyrillic letters. */
        int only_letters = (c >= 0xC3 && c <= 0xCC) || (c >= 0xCF && c <= 0xD4);
        int punctuation = ascii ? !!strchr("!\"&'(),-.:;?[]{}", c) : c >= 0xC2 && !only_letters;
        /* Digits outside ASCII start with these leads. */
        int trigger = ascii ? !!strchr("0123456789$%&/<@_{" "#*=Xx\\[]^`|", c)
                            : c == 0xD9 || c == 0xDB || (c >= 0xDF && (c & 0xF) != 2);
        int classes[8] = {c == '\t' || c == '\n', c <= ' ', c >= 0xC0, punctuation, trigger,
                          c == '.', (unsigned)((c | 0x20) - 'a') < 26, c >= 0x80};
        for (int bit = 0; bit < 8; bit++) byte_classes[c] |= (uint8_t)(classes[bit] << bit);
        if (punctuation) punctuation_rows[c & 0xF] |= ROW_OF[c >> 4];
        if (trigger) trigger_rows[c & 0xF] |= ROW_OF[c >> 4];
    }
}

/* The 64 bytes at `at`; past the end of the text, spaces. */
static ALWAYS_INLINE const uint8_t *lane_bytes(const uint8_t *text, size_t at, size_t size,
                                               uint8_t *spare) {
    if (LIKELY(at + 64 <= size)) return text + at;
    memset(spare, ' ', 64);
    return (const uint8_t *)memcpy(spare, text + at, size - at);
}

static ALWAYS_INLINE Lane make_lane(Classes found, Carry *carry) {
    uint64_t starts = run_starts(~found.gaps, carry->in_token);
    uint64_t after_dots = (found.dots << 1) | carry->after_dot;
    uint64_t letters = found.ascii_letters | found.outside_ascii;
    /* Most hyphens and colons, and an x inside a word, are plainly no part of a span. */
    uint64_t before_gaps = ((letters | found.gaps) << 1) & (found.gaps >> 1);
    uint64_t in_words = found.hyphens & (letters << 1) & (letters >> 1);
    uint64_t marks = (found.hyphens | found.colons) & ~(before_gaps | in_words);
    uint64_t later_letters = found.ascii_letters & (found.ascii_letters << 1);
    uint64_t triggers = marks | (found.triggers & ~later_letters) | (after_dots & found.ascii_letters);
    Lane lane = {{starts, found.leads, found.punctuation, triggers, 0, letters}, carry->rank};
    *carry = (Carry){~found.gaps >> 63, found.dots >> 63, carry->rank + count_bits(starts)};
    return lane;
}

/* Lists the set bits of the 64 bytes at `at`, and returns the next free place. Writing the `usual`
   number, whether or not they exist, saves a branch that cannot be predicted. */
static ALWAYS_INLINE uint32_t *list_bits(uint64_t bits, size_t at, uint32_t *list, int usual) {
    uint32_t *end = list + count_bits(bits);
    do
        for (int k = 0; k < usual; k++, bits &= bits - 1)
            *list++ = (uint32_t)at + lowest_bit(bits | (uint64_t)1 << 63);
    while (bits);
    return end;
}

static inline int is_utf8(const uint8_t *text, size_t size) {
    for (size_t at = 0; at < size;) {
        uint64_t eight;
        if (at + 8 <= size && (memcpy(&eight, text + at, 8), !(eight & 0x8080808080808080u))) {
            at += 8;
            continue;
        }
        uint8_t lead = text[at++];
        if (lead < 0x80) continue;
        size_t more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
        if (lead < 0xC2 || lead > 0xF4 || at + more > size) return 0;
        if (text[at] < (lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80)) return 0;
        if (text[at] > (lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF)) return 0;
        for (; more; more--)
            if ((text[at++] & 0xC0) != 0x80) return 0;
    }
    return 1;
}

static ALWAYS_INLINE void classify(const uint8_t *bytes, uint64_t *classes) {
    for (int i = 0; i < 8; i++) {
        classes[i] = 0;
        for (int j = 0; j < 8; j++) classes[i] |= (uint64_t)byte_classes[bytes[8 * i + j]] << 8 * j;
    }
}

/* The multiplication collects one bit from each of eight bytes. */
static ALWAYS_INLINE uint64_t gather(const uint64_t *classes, int bit) {
    uint64_t bits = 0;
    for (int i = 0; i < 8; i++)
        bits |= ((classes[i] >> bit & 0x0101010101010101u) * 0x0102040810204080u >> 56) << 8 * i;
    return bits;
}

static int scan_plain(const uint8_t *text, size_t size, Lane *lanes, uint32_t *stops) {
    Carry carry = {0, 0, 0};
    uint64_t of[8];
    uint8_t spare[64];
    for (size_t at = 0; at < size; at += 64) {
        const uint8_t *bytes = lane_bytes(text, at, size, spare);
        classify(bytes, of);
        if (stops) stops = list_bits(gather(of, 0), at, stops, 2);
        if (!lanes) continue;
        Classes found = {0,             gather(of, 1), gather(of, 2), gather(of, 3),
                         gather(of, 4), gather(of, 5), gather(of, 6), gather(of, 7), 0, 0};
        for (int k = 0; k < 64; k += WIDTH) {
            found.hyphens |= v_equal(v_load(bytes + k), v_all('-')) << k;
            found.colons |= v_between(v_load(bytes + k), ':', ';') << k;
        }
        lanes[at / 64] = make_lane(found, &carry);
    }
    return !stops || is_utf8(text, size);
}

/* Keiser and Lemire (2021), "Validating UTF-8 in less than one instruction per byte": each
   fault is a bit that three tables share for just the pairs of bytes that show it. */
enum {
    SHORT_ = 1,    /* a lead without its continuation */
    STRAY = 2,     /* a continuation after ASCII */
    LONG2 = 4,     /* C0 or C1 */
    LONG3 = 8,     /* E0 80..9F */
    HALF = 16,     /* ED A0..BF, a surrogate */
    PAST = 32,     /* F4..FF 90..BF */
    LONG4 = 64,    /* F0 80..8F, or F5..FF 80..8F */
    TWICE = 128,   /* two continuations: right only in a character of three or four bytes */
    ANY = SHORT_ | STRAY | TWICE,
    NEXT = STRAY | LONG2 | TWICE,
    BIG = ANY | PAST | LONG4,
};
static const uint8_t FIRST_HIGH[16] = {
    STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, TWICE, TWICE, TWICE, TWICE,
    SHORT_ | LONG2, SHORT_, SHORT_ | LONG3 | HALF, SHORT_ | PAST | LONG4};
static const uint8_t FIRST_LOW[16] = {
    ANY | LONG2 | LONG3 | LONG4, ANY | LONG2, ANY, ANY, ANY | PAST, BIG, BIG, BIG,
    BIG, BIG, BIG, BIG, BIG, BIG | HALF, BIG, BIG};
static const uint8_t SECOND_HIGH[16] = {
    SHORT_, SHORT_, SHORT_, SHORT_, SHORT_, SHORT_, SHORT_, SHORT_, NEXT | LONG3 | LONG4,
    NEXT | LONG3 | PAST, NEXT | HALF | PAST, NEXT | HALF | PAST, SHORT_, SHORT_, SHORT_, SHORT_};

#define KERNEL_FILE "scan/scanner_kernel.h"
#include "common/simd.h"

/* `text` ends in a line feed, and `stops` needs room for two extra items. `lanes` may be
   NULL, and so may `stops` for text that is known to be UTF-8. Returns whether it is. */
static inline int scan(const uint8_t *text, size_t size, Lane *lanes, uint32_t *stops) {
    return ON_BEST_PATH(scan, text, size, lanes, stops);
}
