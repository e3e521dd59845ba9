"""Changing and reading the word-by-topic table, between batches."""

cdef inline int group_of(int32_t word, int n_groups) noexcept nogil:
    cdef uint32_t hashed = (word >> 1) * 0x9e3779b1u  # neighbours may share a cache line, so they stay together
    return (<uint64_t>hashed * n_groups) >> 32


cdef void group_moves(const Move* log, int64_t n_moves, int n_groups, Move* grouped, int64_t* starts) noexcept nogil:
    """A counting sort by the word's group. `starts` comes as n_groups + 1 zeros, and leaves as the groups' bounds."""
    cdef int64_t i
    cdef int group
    for i in range(n_moves):
        starts[group_of(log[i].word, n_groups)] += 1
    for group in range(n_groups):
        starts[group + 1] += starts[group]
    for i in range(n_moves):
        group = group_of(log[i].word, n_groups)
        starts[group] -= 1
        grouped[starts[group]] = log[i]


cdef inline void apply_moves(
    const Chain* chain, const Move* move, const Move* end, int64_t* topic_sizes, RowKind table_kind
) noexcept nogil:
    cdef const uint8_t* ahead
    cdef uint8_t* row
    while move < end:
        prefetch(move + 256)  # the log may be in another core's cache
        if move + 24 < end:
            if table_kind == SPARSE:
                prefetch(chain.row_line + move[24].word)
            ahead = find_row(chain, move[12].word, chain.width, table_kind)
            if table_kind == SPARSE and move[12].word >= chain.n_dense:
                prefetch_for(ahead, 1)
                prefetch(ahead + 64)
                prefetch(ahead + 128)
            else:
                prefetch_for(ahead + 2 * move[12].old, 1)
                prefetch_for(ahead + 2 * move[12].new, 1)
        row = find_row(chain, move.word, chain.width, table_kind)
        move_in_row(chain, row, move.word, move.old, move.new, table_kind)
        topic_sizes[move.old] -= 1
        topic_sizes[move.new] += 1
        move += 1


cdef void apply_all(const Chain* shared, const Move* move, const Move* end, int64_t* topic_sizes) noexcept nogil:
    cdef Chain chain = shared[0]  # a private copy stays in registers
    if chain.table_kind == SPARSE:
        apply_moves(&chain, move, end, topic_sizes, SPARSE)
    elif chain.table_kind == WIDE:
        apply_moves(&chain, move, end, topic_sizes, WIDE)
    else:
        apply_moves(&chain, move, end, topic_sizes, NARROW)


cdef void count_tokens(
    const Chain* chain, const int32_t[::1] words, const uint16_t[::1] topics, int64_t* topic_sizes
) noexcept nogil:
    cdef int64_t last = words.shape[0] - 1
    cdef uint8_t* row
    cdef int64_t i
    for i in range(words.shape[0]):
        prefetch_for(find_row(chain, words[min(i + 16, last)], chain.width, chain.table_kind), 1)
        row = find_row(chain, words[i], chain.width, chain.table_kind)
        if words[i] >= chain.n_dense:
            move_sparse(<int32_t*>row, sparse_padding(chain), -1, topics[i])
        else:
            add_dense(<uint16_t*>row, chain.width, topics[i], 1, True)
        topic_sizes[topics[i]] += 1


cdef inline int list_row(const Chain* chain, int32_t word, int32_t* topics, int32_t* counts) noexcept nogil:
    """Write out a word's non-zero counts and their topics, and return how many there are."""
    cdef const uint8_t* row = find_row(chain, word, chain.width, chain.table_kind)
    cdef const int32_t* entries = <const int32_t*>row
    cdef int n = 0
    if word >= chain.n_dense:
        while entries[n] != sparse_padding(chain):
            topics[n] = entries[n] >> 16
            counts[n] = entries[n] & 0xffff
            n += 1
        return n
    cdef int_lanes loaded
    cdef int32_t cells[LANES]
    cdef uint32_t nonzero
    cdef int lane
    cdef int first = 0
    while first < chain.width:
        loaded = load_counts(<const uint16_t*>row + first, chain.width, word < chain.n_wide)
        store_ints(cells, loaded)
        nonzero = true_bits(below(splat_int(0), loaded))
        while nonzero:
            lane = lowest_bit(nonzero)
            topics[n] = first + lane
            counts[n] = cells[lane]
            n += 1
            nonzero &= nonzero - 1
        first += LANES
    return n
