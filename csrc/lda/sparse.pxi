"""Sparse rows: `topic << 16 | count` for each topic that the word has, sorted by topic.

A row ends in at least one padding entry, `n_topics << 16`, and fills whole groups of COLUMNS.
Sorting makes it a function of the counts alone, whatever order the moves came in.
"""

cdef inline int sparse_length(const int32_t* row, int32_t padding) noexcept nogil:
    cdef int length = COLUMNS
    while row[length - 1] != padding:
        length += COLUMNS
    return length


cdef inline int weigh_sparse(
    const int32_t* row, const float* factor, int32_t padding, int topic, float* sums, float* columns, int32_t* depth
) noexcept nogil:
    """Sum factor * count down the columns, and return the count of `topic`."""
    cdef lanes running[4]
    cdef int_lanes own = splat_int(topic << 16)
    cdef int_lanes entries
    cdef int j = 0
    cdef int before_own = 0
    cdef int part, at
    clear(running)
    while True:
        for part in range(PARTS):
            at = j + part * LANES
            entries = load_ints(row + at)
            running[part] = running[part] + gather(factor, row + at) * to_floats(entries & splat_int(0xffff))
            before_own += count_bits(true_bits(below(entries, own)))
        store_columns(sums + j, running)
        j += COLUMNS
        if row[j - 1] == padding:
            break
    store_columns(columns, running)
    depth[0] = j // COLUMNS
    return row[before_own] & 0xffff


cdef inline int find_in_smoothing(const float* factor, int width, float target, float* sums) noexcept nogil:
    """Place a draw that fell in the smoothing. Few do."""
    cdef lanes running[4]
    cdef int j, part
    clear(running)
    for j in range(0, width, 16):
        for part in range(PARTS):
            running[part] = running[part] + load(factor + j + part * LANES)
        store_columns(sums + j, running)
    return find(sums, width // COLUMNS, target)


cdef inline void copy_sparse(const int32_t* row, int32_t* to, int32_t padding) noexcept nogil:
    """Copy a row, possibly onto itself, and leave room for it to grow."""
    cdef int length = sparse_length(row, padding)
    cdef int j, part
    for j in range(0, length, 16):
        for part in range(PARTS):
            store_ints(to + j + part * LANES, load_ints(row + j + part * LANES))
    for part in range(PARTS):
        store_ints(to + length + part * LANES, splat_int(padding))


cdef inline void move_sparse(int32_t* row, int32_t padding, int old, int new) noexcept nogil:
    """Move one count between two different topics. `old` may be -1, to add a count.

    Entries are dropped and inserted by shifting lanes, because branches here would be coin flips.
    """
    cdef int_lanes olds = splat_int(old)
    cdef int_lanes news = splat_int(new)
    cdef int_lanes before = splat_int(0)
    cdef int_lanes entries, after
    cdef int old_at = 0
    cdef int new_at = 0
    cdef int32_t* end = row
    while True:
        entries = load_ints(end) >> 16
        old_at += count_bits(true_bits(below(entries, olds)))
        new_at += count_bits(true_bits(below(entries, news)))
        end += LANES
        if (end - 1)[0] == padding:
            break
    cdef bint emptied = row[old_at] == old * 65536 + 1
    cdef bint present = row[new_at] >> 16 == new
    if (end - row > 2 * COLUMNS) & present & (not emptied):  # the usual case for a long row
        row[old_at] -= old >= 0
        row[new_at] += 1
        return
    # All ones but the sign bit lies beyond every entry, and so changes nothing.
    cdef int_lanes drop_from = splat_int((old * 65536 | (<int32_t>emptied - 1)) & 0x7fffffff)
    cdef int_lanes added = splat_int((new << 16 | 1 | -<int32_t>present) & 0x7fffffff)
    entries = load_ints(row)
    while row < end:
        after = load_ints(row + LANES) if row + LANES < end else splat_int(padding)
        entries = choose_ints(below(entries, drop_from), entries, successors(entries, after))
        entries = entries + equal(entries >> 16, olds) - equal(entries >> 16, news)
        before = predecessors(before, entries)
        before = choose_ints(below(before, added), added, before)
        store_ints(row, choose_ints(below(entries, added), entries, before))
        before = entries
        entries = after
        row += LANES
