/* `count_newlines_plain` of newlines.h, for each vector path. */
KERNEL size_t WIDE(count_newlines)(const uint8_t *text, size_t size) {
    size_t total = 0, at = 0;
    for (; at + 64 <= size; at += 64) {
        uint64_t found = 0;
        for (int k = 0; k < 64; k += WIDTH)
            found |= v_equal(v_load(text + at + k), v_all('\n')) << k;
        total += __builtin_popcountll(found);
    }
    return total + count_newlines_plain(text + at, size - at);
}
