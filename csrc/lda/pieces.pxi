"""Keeping a thread's slots full: opening pieces, running rounds until one ends, and closing it."""

cdef inline void open_piece(
    const Chain* chain, Sampler* sampler, const Piece* piece, int width, RowKind table_kind
) noexcept nogil:
    """Put a piece in the next free slot, and work out its document's counts and factors."""
    cdef int slot = sampler.n_open
    cdef Document* document = sampler.documents + slot
    cdef uint16_t* topics = chain.topics + piece.start
    cdef uint64_t key = scramble(chain.key, chain.first_token + piece.start)
    sampler.n_open += 1
    sampler.round.counter[slot] = <uint32_t>key
    sampler.round.salt[slot] = key >> 32
    document.words = chain.words + piece.start
    document.topics = topics
    document.remaining = piece.length
    document.own_word = -1
    document.alpha = chain.alpha
    if chain.kinds:
        document.alpha += <size_t>chain.kinds[piece - chain.pieces] * width
    prefetch_row(chain, document.words[0], width, table_kind)

    cdef int32_t* counts = document.count
    cdef int i
    if piece.long_row < 0:
        document.long_count = NULL
        memset(counts, 0, 4 * width)
        for i in range(piece.length):
            counts[topics[i]] += 1
    else:
        counts = chain.long_counts + <size_t>piece.long_row * width
        document.long_count = counts

    cdef lanes n_dk, outside
    cdef int group, part, k
    for group in range(0, width, 16):
        for part in range(PARTS):
            k = group + part * LANES
            n_dk = to_floats(load_ints(counts + k))
            outside = (load(sampler.topic_size + k) - n_dk) + splat(chain.beta_sum)
            store_ints(document.count + k, load_ints(counts + k))
            store(document.outside + k, outside)
            store(document.factor + k, (n_dk + load(document.alpha + k)) / (n_dk + outside))
    if table_kind == SPARSE:
        document.factor_sum = precise_total(document.factor, width)


cdef inline void close_finished(Sampler* sampler, int steps, int width) noexcept nogil:
    """Move every open piece on by `steps` tokens. The last one takes the slot of any that has ended."""
    cdef Document* document
    cdef int slot, last
    for slot in range(sampler.n_open - 1, -1, -1):
        document = sampler.documents + slot
        document.words += steps
        document.topics += steps
        document.remaining -= steps
        sampler.round.counter[slot] += steps
        if document.remaining == 0:
            if document.long_count:
                memcpy(document.long_count, document.count, 4 * width)
            sampler.n_open -= 1
            last = sampler.n_open
            document[0], sampler.documents[last] = sampler.documents[last], document[0]  # each has its own buffers
            sampler.round.counter[slot] = sampler.round.counter[last]
            sampler.round.salt[slot] = sampler.round.salt[last]


cdef inline const Piece* fill_and_sample(
    const Chain* chain, Sampler* sampler, const Piece* piece, const Piece* end, int width, RowKind table_kind
) noexcept nogil:
    cdef const Piece* ahead
    cdef int slot, step, steps, token
    while sampler.n_open < chain.n_slots and piece < end:
        ahead = piece + PIECES_AHEAD
        for token in range(0, min(ahead.length + 15, 64), 16):
            prefetch(chain.words + ahead.start + token)
            prefetch_for(chain.topics + ahead.start + token, 1)
        open_piece(chain, sampler, piece, width, table_kind)
        piece += 1
    if sampler.n_open == chain.n_slots or end == NULL:
        steps = sampler.documents[0].remaining
        for slot in range(1, sampler.n_open):
            steps = min(steps, sampler.documents[slot].remaining)
        for step in range(steps):
            run_round(chain, sampler, step, width, table_kind)
        close_finished(sampler, steps, width)
    return piece


cdef inline const Piece* fill_and_sample_dense(
    const Chain* chain, Sampler* sampler, const Piece* piece, const Piece* end, RowKind table_kind
) noexcept nogil:
    """The common widths each get a copy of the code, with its loops unrolled."""
    if chain.width == 16:
        return fill_and_sample(chain, sampler, piece, end, 16, table_kind)
    if chain.width == 32:
        return fill_and_sample(chain, sampler, piece, end, 32, table_kind)
    if chain.width == 64:
        return fill_and_sample(chain, sampler, piece, end, 64, table_kind)
    return fill_and_sample(chain, sampler, piece, end, chain.width, table_kind)


cdef const Piece* advance(const Chain* shared, Sampler* sampler, const Piece* piece, const Piece* end) noexcept nogil:
    """Fill the free slots from `piece` on. If none is left free, or `end` is NULL, sample until a piece ends.

    Returns the first piece not taken.
    """
    cdef Chain chain = shared[0]  # a private copy stays in registers
    if chain.table_kind == SPARSE:
        return fill_and_sample(&chain, sampler, piece, end, chain.width, SPARSE)
    if chain.table_kind == WIDE:
        return fill_and_sample_dense(&chain, sampler, piece, end, WIDE)
    return fill_and_sample_dense(&chain, sampler, piece, end, NARROW)
