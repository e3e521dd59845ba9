"""Dense rows: a 16-bit count for every topic. A wide row is two of these, the low halves and the high."""

cdef inline int_lanes load_counts(const uint16_t* row, int width, bint wide) noexcept nogil:
    if wide:
        return load_shorts(row) | load_shorts(row + width) << 16
    return load_shorts(row)


cdef inline void weigh_dense(
    const uint16_t* row, const float* factor, int width, bint wide, float beta, float* sums, float* columns
) noexcept nogil:
    """Sum factor * (count + beta) down the columns."""
    cdef lanes running[4]
    cdef lanes weight
    cdef int j, part, at
    clear(running)
    for j in range(0, width, 16):
        for part in range(PARTS):
            at = j + part * LANES
            weight = load(factor + at) * (to_floats(load_counts(row + at, width, wide)) + splat(beta))
            running[part] = running[part] + weight
        store_columns(sums + j, running)
    store_columns(columns, running)


cdef inline void add_dense(uint16_t* row, int width, int topic, int amount, bint may_carry) noexcept nogil:
    """Add 1 or -1. Only a wide row ever carries, so there is no need to ask which kind this is."""
    row[topic] += amount
    if may_carry and row[topic] == (0 if amount > 0 else 0xffff):
        row[width + topic] += amount
