/* `list_dense` of places.h, for each vector path. */
KERNEL uint32_t *WIDE(list_dense)(uint64_t bits, uint32_t at, uint32_t *list) {
    return v_list_bits(bits, at, list);
}
