/* One pass over text: checks UTF-8, lists the tabs and line feeds, and marks bytes in bitmaps.

   Each 64 bytes get a Lane, with one bit a byte in each bitmap:

       text         K ā p ē c   1 9 ?        (ā and ē take two bytes each)
       STARTS       1 0000000 0 1 0 0        a token starts here
       LEADS        0 1001000 0 0 0 0        a character of several bytes starts here
       PUNCTUATION  0 0000000 0 0 0 1        this may be punctuation
       TRIGGERS     0 0000000 0 1 1 0        this may belong to a protected span
       LETTERS      1 1111111 0 0 0 0        an ASCII letter, or any byte outside ASCII

   The vector and the plain path give the same bits. */
#include "bits.h"

enum { STARTS, LEADS, PUNCTUATION, TRIGGERS, GUARDED, LETTERS, BITMAPS };

typedef struct {
    uint64_t bits[BITMAPS]; /* GUARDED is cleared here */
    uint64_t rank;          /* the number of tokens that start before this lane */
} Lane;

enum { IS_STOP, IS_GAP, IS_LEAD, IS_PUNCTUATION, IS_TRIGGER, IS_DOT, IS_LATE, IS_LETTER };
static uint8_t byte_classes[256];

/* The vector path looks a byte up by its halves: the high half picks one of eight rows, and
   the low half gives the rows in which it is a member. Rows E and F are the same. */
static const uint8_t ROW_OF[16] = {0, 0, 1, 2, 4, 8, 0, 16, 0, 0, 0, 0, 32, 64, 128, 128};
static uint8_t punctuation_rows[16], trigger_rows[16];
/* The loop has more constants than registers, and GCC would rebuild each in three steps. */
#ifdef HAS_VECTOR_PATH
static _Alignas(32) uint8_t repeated[256][32];
#endif

static inline void prepare_scanner(void) {
    for (int c = 0; c < 256; c++) {
        int ascii = c > 0 && c < 0x80;
        /* No punctuation starts with these leads, which cover most Latin and Cyrillic letters. */
        int only_letters = (c >= 0xC3 && c <= 0xCC) || (c >= 0xCF && c <= 0xD4);
        int punctuation = ascii ? !!strchr("!\"&'(),-.:;?[]{}", c) : c >= 0xC2 && !only_letters;
        /* Digits outside ASCII start with these leads. */
        int trigger = ascii ? !!strchr("0123456789$%&/<@_{", c)
                            : c == 0xD9 || c == 0xDB || (c >= 0xDF && (c & 0xF) != 2);
        int letter = c >= 0x80 || (unsigned)((c | 0x20) - 'a') < 26;
        byte_classes[c] =
            (uint8_t)((c == '\t' || c == '\n') << IS_STOP | (c <= ' ') << IS_GAP |
                      (c >= 0xC0) << IS_LEAD | punctuation << IS_PUNCTUATION |
                      trigger << IS_TRIGGER | (c == '.') << IS_DOT |
                      (c > '@' && ascii) << IS_LATE | letter << IS_LETTER);
        if (punctuation) punctuation_rows[c & 0xF] |= ROW_OF[c >> 4];
        if (trigger) trigger_rows[c & 0xF] |= ROW_OF[c >> 4];
#ifdef HAS_VECTOR_PATH
        memset(repeated[c], c, 32);
#endif
    }
}

/* The 64 bytes at `at`; past the end of the text, spaces. */
static ALWAYS_INLINE const uint8_t *lane_bytes(const uint8_t *text, size_t at, size_t size,
                                               uint8_t *spare) {
    if (LIKELY(at + 64 <= size)) return text + at;
    memset(spare, ' ', 64);
    return (const uint8_t *)memcpy(spare, text + at, size - at);
}

/* ---- The plain path ---- */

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

static int scan_plain(const uint8_t *text, size_t size, Lane *lane, uint32_t *stops) {
    uint64_t after_gap = 1, after_dot = 0, rank = 0, classes[8];
    uint8_t spare[64];
    for (size_t at = 0; at < size; at += 64) {
        classify(lane_bytes(text, at, size, spare), classes);
        for (uint64_t bits = gather(classes, IS_STOP); bits; bits &= bits - 1)
            *stops++ = (uint32_t)at + lowest_bit(bits);
        if (!lane) continue;
        uint64_t gaps = gather(classes, IS_GAP), dots = gather(classes, IS_DOT);
        lane->bits[STARTS] = ~gaps & (gaps << 1 | after_gap);
        lane->bits[LEADS] = gather(classes, IS_LEAD);
        lane->bits[PUNCTUATION] = gather(classes, IS_PUNCTUATION);
        lane->bits[TRIGGERS] =
            gather(classes, IS_TRIGGER) | ((dots << 1 | after_dot) & gather(classes, IS_LATE));
        lane->bits[GUARDED] = 0;
        lane->bits[LETTERS] = gather(classes, IS_LETTER);
        lane->rank = rank;
        rank += count_bits(lane++->bits[STARTS]);
        after_gap = gaps >> 63;
        after_dot = dots >> 63;
    }
    return is_utf8(text, size);
}

/* ---- The vector path ---- */
#ifdef HAS_VECTOR_PATH
#define ALL(byte) _mm256_loadu_si256((const __m256i *)repeated[byte])
#define TABLE(bytes) _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(bytes)))
#define LOOK_UP(table, halves) _mm256_shuffle_epi8(TABLE(table), halves)
#define HIGH_HALVES(v) (_mm256_srli_epi16(v, 4) & ALL(0xF))
#define BITS(v) ((uint64_t)(uint32_t)_mm256_movemask_epi8(v))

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

typedef struct {
    uint64_t stops, gaps, leads, punctuation, triggers, letters;
} Half;

VECTOR_CODE static ALWAYS_INLINE Half scan_half(__m256i before, __m256i v, __m256i *faults) {
    __m256i across = _mm256_permute2x128_si256(before, v, 0x21);
    __m256i back1 = _mm256_alignr_epi8(v, across, 15);
    __m256i high = HIGH_HALVES(v), low = v & ALL(0xF), row = LOOK_UP(ROW_OF, high);
    __m256i pairs = LOOK_UP(FIRST_HIGH, HIGH_HALVES(back1)) &
                    LOOK_UP(FIRST_LOW, back1 & ALL(0xF)) & LOOK_UP(SECOND_HIGH, high);
    __m256i deep = _mm256_subs_epu8(_mm256_alignr_epi8(v, across, 14), ALL(0xE0 - 0x80)) |
                   _mm256_subs_epu8(_mm256_alignr_epi8(v, across, 13), ALL(0xF0 - 0x80));
    *faults |= pairs ^ (deep & ALL(TWICE));

    /* Only a byte's top bit is read; adding 0x7F with saturation sets it in all but zero. */
    __m256i after_dot = _mm256_cmpeq_epi8(back1, ALL('.')) & _mm256_cmpgt_epi8(v, ALL('@'));
    Half half = {
        BITS(_mm256_cmpeq_epi8(v, ALL('\t')) | _mm256_cmpeq_epi8(v, ALL('\n'))),
        BITS(_mm256_subs_epu8(ALL(0x80 + ' '), v)),
        BITS(_mm256_subs_epu8(v, ALL(0xC0 - 0x80))),
        BITS(_mm256_adds_epu8(LOOK_UP(punctuation_rows, low) & row, ALL(0x7F))),
        BITS(_mm256_adds_epu8(LOOK_UP(trigger_rows, low) & row, ALL(0x7F)) | after_dot),
        BITS(_mm256_cmpgt_epi8(ALL(0x80 + 26), _mm256_add_epi8(v | ALL(0x20), ALL(0x80 - 'a'))) | v),
    };
    return half;
}

VECTOR_CODE static ALWAYS_INLINE int scan_lanes(const uint8_t *text, size_t size, Lane *lane,
                                                uint32_t *stops, const int with_lanes) {
    __m256i before = ALL(0), faults = ALL(0);
    uint64_t after_gap = 1, rank = 0;
    uint8_t spare[64];
    for (size_t at = 0; at < size; at += 64) {
        const __m256i *bytes = (const __m256i *)lane_bytes(text, at, size, spare);
        __m256i first = _mm256_loadu_si256(bytes), second = _mm256_loadu_si256(bytes + 1);
        Half a = scan_half(before, first, &faults), b = scan_half(first, second, &faults);
        before = second;

        /* Writing two stops whether or not they exist saves a branch that cannot be predicted. */
        uint64_t bits = a.stops | b.stops << 32;
        int count = __builtin_popcountll(bits), i = 0;
        do {
            stops[i++] = (uint32_t)(at + _tzcnt_u64(bits));
            bits = _blsr_u64(bits);
            stops[i++] = (uint32_t)(at + _tzcnt_u64(bits));
            bits = _blsr_u64(bits);
        } while (bits);
        stops += count;
        if (!with_lanes) continue;

        uint64_t gaps = a.gaps | b.gaps << 32, starts = ~gaps & (gaps << 1 | after_gap);
        lane->bits[STARTS] = starts;
        lane->bits[LEADS] = a.leads | b.leads << 32;
        lane->bits[PUNCTUATION] = a.punctuation | b.punctuation << 32;
        lane->bits[TRIGGERS] = a.triggers | b.triggers << 32;
        lane->bits[GUARDED] = 0;
        lane->bits[LETTERS] = a.letters | b.letters << 32;
        lane++->rank = rank;
        rank += __builtin_popcountll(starts);
        after_gap = gaps >> 63;
    }
    return _mm256_testz_si256(faults, faults);
}

VECTOR_CODE static int scan_vector(const uint8_t *text, size_t size, Lane *lane, uint32_t *stops) {
    return lane ? scan_lanes(text, size, lane, stops, 1) : scan_lanes(text, size, lane, stops, 0);
}
#endif

/* `text` ends in a line feed, and `stops` has room for two more than it needs. `lanes` may be
   NULL. Returns whether the text is UTF-8. */
static inline int scan(const uint8_t *text, size_t size, Lane *lanes, uint32_t *stops) {
#ifdef HAS_VECTOR_PATH
    if (use_vector) return scan_vector(text, size, lanes, stops);
#endif
    return scan_plain(text, size, lanes, stops);
}
