/* `ascii_members_plain` of window.h, for each vector path. It goes on past the token. */
#if WIDTH <= 32
KERNEL uint32_t WIDE(ascii_members)(const uint8_t *data, const uint8_t *members) {
    uint64_t found = 0;
    for (int k = 0; k < WINDOW; k += WIDTH) {
        Vector v = v_load(data + k), rows = v_look_up(members, v_and(v, v_all(0xF)));
        found |= v_share_bits(rows, v_look_up(BIT_OF_ROW, v_high_halves(v))) << k;
    }
    return (uint32_t)found;
}
#endif
