/* Prints a digest of all that the vector code gives for a file: kernels FILE PATH */
#include "lexicon/neighbours.h"
#include "lexicon/runs.h"
#include "noise/rules/tickets.h"
#include "records/special.h"
#include "scan/newlines.h"
#include "scan/scanner.h"
#include "scan/sieve.h"
#include "scan/window.h"

enum { MOST = 1 << 22, SPARE = 256, LONGEST = 4096 };
static uint8_t text[MOST + SPARE];
static Lane lanes[MOST / 64];
static uint32_t numbers[MOST + SPARE];
static Run hot[1 << HOT_BITS], slots[1 << 20];
static uint64_t digest;

static void add(uint64_t value) { digest = scramble(digest + value); }

static void add_bytes(const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) add(((const uint8_t *)data)[i]);
}

static void scan_lines(size_t size) {
    for (size_t start = 0, stop = 0; stop < size; start = stop) {
        while (text[stop++] != '\n') {}
        add(count_newlines(text + start, size - start < 999 ? size - start : 999));
        if (!scan(text + start, stop - start, lanes, numbers)) add(start);
        add_bytes(lanes, (stop - start + 63) / 64 * sizeof(Lane));
        add(numbers[0]);
    }
}

static void look_through_windows(size_t size) {
    static const uint8_t members[16] = {0x48, 0xC0, 0x40, 0x80, 0x10, 0xF0, 0, 0x60};
    uint8_t flipped[WINDOW];
    uint16_t pairs[16];
    Bucket bucket;
    for (size_t at = 0; at + 64 < size; at += 7) {
        uint32_t in_token = (uint32_t)through_lowest(byte_range(text + at, 0, 33) | 1ull << 32) >> 1;
        add(byte_range(text + at, 'a', 26) + (uint64_t)may_repeat(text + at));
        add(ascii_members(text + at, members) & in_token);
        flip_case(flipped, text + at, 'A');
        add_bytes(flipped, WINDOW);
        memcpy(&bucket, text + at, sizeof bucket);
        memcpy(pairs, text + at, sizeof pairs);
        add(match_bucket(&bucket, text[at + 5]) + v_equal_pairs(pairs, pairs[3]));
        add(next_of(text + at, text + size, '"', ',') - next_to_escape(text + at, text + size, 1));
    }
}

static void count_words(size_t size) {
    size_t runs = (list_edges(lanes, 0, (uint32_t)size - 1, numbers) - numbers) / 2;
    for (size_t done = 0; done < runs; done += AT_ONCE) {
        size_t count = runs - done < AT_ONCE ? runs - done : AT_ONCE;
        add(count_runs(hot, slots, 44, text, numbers + 2 * done, &count));
        add(count);
    }
    add_bytes(hot, sizeof hot);
}

static void fill(void *table, size_t size) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)table)[i] = (uint8_t)scramble(digest + i);
}

/* The passes of a rules file and of the sieve, with random tables, for one line. */
static void draw_in_line(uint32_t start, uint32_t stop) {
    static uint8_t by_code[0x1000], of_forms[256], sorts[LONGEST], roots[2 * LONGEST];
    static uint32_t offsets[LONGEST], starts[LONGEST];
    static PieceStarts pieces[LONGEST / 64];
    static Ceilings ceilings = {{0}, of_forms, 56, {0}};
    static Sieve sieve = {1, {0xD0, 0xC4}, {{0}}};
    if (!start) {
        fill(by_code, sizeof by_code), fill(of_forms, sizeof of_forms), fill(sieve.passed, 32);
        fill(ceilings.of_cases, 256), fill(ceilings.of_places, sizeof ceilings.of_places);
    }
    if (stop - start + 2 * PADDING > LONGEST || !is_utf8(text + start, stop - start)) return;
    add_bytes(numbers, 4 * (run_sieve(&sieve, text, lanes, start, stop, numbers) - numbers));
    int has_undecoded = 0;
    size_t count = list_sorts(by_code, text, lanes, start, stop, offsets, sorts + 1, &has_undecoded);
    memset(sorts + 1 + count, 0, PADDING);
    uint32_t *end = list_pieces(sorts + 1, count, pieces, starts + 1);
    size_t words = (size_t)(end - starts) / 2;
    end[0] = (uint32_t)count, end[1] = (uint32_t)count + 1;
    look_up_ceilings(&ceilings, sorts + 1, count, starts, words, roots);
    Lottery lottery = {scramble(start), 1u << (18 + start % 4)};
    add_bytes(numbers, 4 * (draw_tickets(lottery, roots, 2 * words + count, numbers) - numbers));
    add_bytes(offsets, 4 * count), add_bytes(sorts, count + 1), add_bytes(starts, 8 * words);
    add_bytes(pieces, (count / 64 + 1) * sizeof *pieces);
}

static void draw_in_lines(size_t size) {
    for (size_t i = 0; i < size / 64; i++) /* as if some digits and signs were protected */
        lanes[i].bits[GUARDED] = i % 3 ? 0 : lanes[i].bits[TRIGGERS] & ~lanes[i].bits[LETTERS];
    for (uint32_t start = 0, stop = 0; stop < size; start = ++stop) {
        while (text[stop] != '\n') stop++;
        draw_in_line(start, stop);
    }
}

int main(int count, char **arguments) {
    FILE *file = fopen(arguments[1], "rb");
    size_t size = fread(text, 1, MOST, file);
    int path = choose_path(atoi(arguments[2]));
    prepare_scanner();
    scan_lines(size);
    look_through_windows(size);
    scan(text, size, lanes, numbers);
    count_words(size);
    draw_in_lines(size);
    printf("%d %llx\n", path, (unsigned long long)digest);
    return 0;
}
