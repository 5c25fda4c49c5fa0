/* One pass over text: checks UTF-8, lists the tabs and line feeds, and marks bytes in bitmaps.

   Each 64 bytes get a Lane, with one bit a byte in each bitmap:

       text         K ā p ē c   1 9 ?        (ā and ē take two bytes each)
       STARTS       1 0000000 0 1 0 0        a token starts here
       LEADS        0 1001000 0 0 0 0        a character of several bytes starts here
       PUNCTUATION  0 0000000 0 0 0 1        this may be punctuation
       TRIGGERS     0 0000000 0 1 1 0        this may belong to a protected span
       LETTERS      1 1111111 0 0 0 0        an ASCII letter, or any byte outside ASCII

   The vector paths and the plain one give the same bits. */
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

#ifdef HAS_VECTOR_PATH
#include "scan_vector.h"
#endif

/* `text` ends in a line feed, and `stops` has room for two more than it needs. `lanes` may be
   NULL. Returns whether the text is UTF-8. */
static inline int scan(const uint8_t *text, size_t size, Lane *lanes, uint32_t *stops) {
#ifdef HAS_VECTOR_PATH
    if (use_vector == 2) return scan_wide(text, size, lanes, stops);
    if (use_vector) return scan_vector(text, size, lanes, stops);
#endif
    return scan_plain(text, size, lanes, stops);
}
