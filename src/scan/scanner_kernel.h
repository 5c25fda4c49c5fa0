/* `scan_plain` of scanner.h, for each vector path. */

/* Returns a vector that is not zero if the bytes are no UTF-8; scanner.h has the method. */
KERNEL ALWAYS_INLINE Vector WIDE(find_faults)(Vector v, Vector before) {
    Vector previous = v_back(v, before, 1);
    Vector of_previous = v_and(v_look_up(FIRST_HIGH, v_high_halves(previous)),
                               v_look_up(FIRST_LOW, v_and(previous, v_all(0xF))));
    Vector of_pair = v_and(of_previous, v_look_up(SECOND_HIGH, v_high_halves(v)));
    Vector third_or_fourth = v_or(v_floor_sub(v_back(v, before, 2), v_all(0xE0 - TWICE)),
                                  v_floor_sub(v_back(v, before, 3), v_all(0xF0 - TWICE)));
    return v_xor(of_pair, v_and(third_or_fourth, v_all(TWICE)));
}

KERNEL ALWAYS_INLINE int WIDE(scan_lanes)(const uint8_t *text, size_t size, Lane *lanes,
                                          uint32_t *stops, int checks) {
    Vector before = v_all(0), faults = v_all(0);
    Carry carry = {0, 0, 0};
    uint8_t spare[64];
    for (size_t at = 0; at < size; at += 64) {
        const uint8_t *bytes = lane_bytes(text, at, size, spare);
        Classes found = {0};
        if (checks) PREFETCH((const void *)((uintptr_t)bytes + 2048));
        for (int k = 0; k < 64; k += WIDTH) {
            Vector v = v_load(bytes + k);
            if (checks) faults = v_or(faults, WIDE(find_faults)(v, before));
            before = v;
            found.stops |= v_between(v, '\t', '\n') << k;
            if (!lanes) continue;
            Vector row = v_look_up(ROW_OF, v_high_halves(v)), low = v_and(v, v_all(0xF));
            found.gaps |= v_between(v, 0, ' ') << k;
            found.leads |= v_between(v, 0xC0, 0xFF) << k;
            found.punctuation |= v_share_bits(v_look_up(punctuation_rows, low), row) << k;
            found.triggers |= v_share_bits(v_look_up(trigger_rows, low), row) << k;
            found.dots |= v_equal(v, v_all('.')) << k;
            found.hyphens |= v_equal(v, v_all('-')) << k;
            found.colons |= v_between(v, ':', ';') << k;
            found.ascii_letters |= v_between(v_or(v, v_all(0x20)), 'a', 'z') << k;
            found.outside_ascii |= v_top_bits(v) << k;
        }
        if (checks) stops = list_bits(found.stops, at, stops, 2);
        if (lanes) lanes[at / 64] = make_lane(found, &carry);
    }
    return v_equal(faults, v_all(0)) == low_bits(WIDTH);
}

KERNEL int WIDE(scan)(const uint8_t *text, size_t size, Lane *lanes, uint32_t *stops) {
    if (!stops) return WIDE(scan_lanes)(text, size, lanes, NULL, 0);
    return WIDE(scan_lanes)(text, size, lanes, stops, 1);
}
