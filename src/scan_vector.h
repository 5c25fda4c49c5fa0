/* The scanner of scan.h for AVX2 and for AVX-512. */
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
} Found;

VECTOR_CODE static ALWAYS_INLINE Found scan_half(__m256i before, __m256i v, __m256i *faults) {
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
    __m256i letter = _mm256_add_epi8(v | ALL(0x20), ALL(0x80 - 'a'));
    Found half = {
        BITS(_mm256_cmpeq_epi8(v, ALL('\t')) | _mm256_cmpeq_epi8(v, ALL('\n'))),
        BITS(_mm256_subs_epu8(ALL(0x80 + ' '), v)),
        BITS(_mm256_subs_epu8(v, ALL(0xC0 - 0x80))),
        BITS(_mm256_adds_epu8(LOOK_UP(punctuation_rows, low) & row, ALL(0x7F))),
        BITS(_mm256_adds_epu8(LOOK_UP(trigger_rows, low) & row, ALL(0x7F)) | after_dot),
        BITS(_mm256_cmpgt_epi8(ALL(0x80 + 26), letter) | v),
    };
    return half;
}

/* Stores what was found in the 64 bytes at `at`, and returns the next free stop. */
VECTOR_CODE static ALWAYS_INLINE uint32_t *store_lane(Found found, size_t at, Lane *lanes,
                                                      uint32_t *stops, uint64_t *after_gap,
                                                      uint64_t *rank) {
    /* Writing two stops whether or not they exist saves a branch that cannot be predicted. */
    uint64_t bits = found.stops;
    uint32_t *stop = stops;
    do {
        *stop++ = (uint32_t)(at + _tzcnt_u64(bits));
        bits = _blsr_u64(bits);
        *stop++ = (uint32_t)(at + _tzcnt_u64(bits));
        bits = _blsr_u64(bits);
    } while (bits);
    if (lanes) {
        uint64_t starts = ~found.gaps & (found.gaps << 1 | *after_gap);
        lanes[at / 64] = (Lane){
            {starts, found.leads, found.punctuation, found.triggers, 0, found.letters}, *rank};
        *rank += __builtin_popcountll(starts);
        *after_gap = found.gaps >> 63;
    }
    return stops + __builtin_popcountll(found.stops);
}

VECTOR_CODE static int scan_vector(const uint8_t *text, size_t size, Lane *lanes, uint32_t *stops) {
    __m256i before = ALL(0), faults = ALL(0);
    uint64_t after_gap = 1, rank = 0;
    uint8_t spare[64];
    for (size_t at = 0; at < size; at += 64) {
        const __m256i *bytes = (const __m256i *)lane_bytes(text, at, size, spare);
        __m256i first = _mm256_loadu_si256(bytes), second = _mm256_loadu_si256(bytes + 1);
        Found a = scan_half(before, first, &faults), b = scan_half(first, second, &faults);
#define BOTH(name) (a.name | b.name << 32)
        Found found = {BOTH(stops),       BOTH(gaps),     BOTH(leads),
                       BOTH(punctuation), BOTH(triggers), BOTH(letters)};
        stops = store_lane(found, at, lanes, stops, &after_gap, &rank);
        before = second;
    }
    return _mm256_testz_si256(faults, faults);
}

#define WIDE(byte) _mm512_set1_epi8((char)(byte))
#define WIDE_LOOK_UP(table, halves) \
    _mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)(table))), halves)

/* `scan_half`, step for step, on all 64 bytes. */
WIDE_CODE static int scan_wide(const uint8_t *text, size_t size, Lane *lanes, uint32_t *stops) {
    __m512i before = WIDE(0), faults = WIDE(0);
    uint64_t after_gap = 1, rank = 0;
    for (size_t at = 0; at < size; at += 64) {
        uint64_t inside = size - at < 64 ? _bzhi_u64(~(uint64_t)0, size - at) : ~(uint64_t)0;
        __m512i v = _mm512_mask_loadu_epi8(WIDE(' '), inside, text + at);
        __m512i across = _mm512_alignr_epi64(v, before, 6);
        __m512i back1 = _mm512_alignr_epi8(v, across, 15);
        __m512i high = _mm512_srli_epi16(v, 4) & WIDE(0xF), low = v & WIDE(0xF);
        __m512i row = WIDE_LOOK_UP(ROW_OF, high);
        __m512i pairs = WIDE_LOOK_UP(FIRST_HIGH, _mm512_srli_epi16(back1, 4) & WIDE(0xF)) &
                        WIDE_LOOK_UP(FIRST_LOW, back1 & WIDE(0xF)) &
                        WIDE_LOOK_UP(SECOND_HIGH, high);
        __m512i deep = _mm512_subs_epu8(_mm512_alignr_epi8(v, across, 14), WIDE(0xE0 - 0x80)) |
                       _mm512_subs_epu8(_mm512_alignr_epi8(v, across, 13), WIDE(0xF0 - 0x80));
        faults |= pairs ^ (deep & WIDE(TWICE));

        uint64_t after_dot =
            _mm512_mask_cmpgt_epi8_mask(_mm512_cmpeq_epi8_mask(back1, WIDE('.')), v, WIDE('@'));
        __m512i letter = _mm512_sub_epi8(v | WIDE(0x20), WIDE('a'));
        Found found = {
            _mm512_cmplt_epu8_mask(_mm512_sub_epi8(v, WIDE('\t')), WIDE(2)),
            _mm512_cmple_epu8_mask(v, WIDE(' ')),
            _mm512_cmpge_epu8_mask(v, WIDE(0xC0)),
            _mm512_test_epi8_mask(WIDE_LOOK_UP(punctuation_rows, low), row),
            _mm512_test_epi8_mask(WIDE_LOOK_UP(trigger_rows, low), row) | after_dot,
            _mm512_cmplt_epu8_mask(letter, WIDE(26)) | _mm512_movepi8_mask(v),
        };
        stops = store_lane(found, at, lanes, stops, &after_gap, &rank);
        before = v;
    }
    return !_mm512_test_epi8_mask(faults, faults);
}
