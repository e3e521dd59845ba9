"""The collapsed Gibbs step (Griffiths and Steyvers, 2004).

A token of word w in document d, taken out of the counts, gets topic k with probability proportional to

                 n_dk + alpha_dk
    weight_k  =  ---------------  *  (n_kw + beta_w)
                     n_k + B

where n_dk counts the document's tokens in the topic, n_kw the word's, n_k all the topic's, and B is
the sum of beta. The fraction is the *document factor*. An open document keeps it for every topic,
and a move changes only two of them. Seed words are counts in n_kw and n_k that never move.

Most tokens keep their topic, so the draw first decides between two masses:

    stay   =  weight_z, for the token's present topic z
    leave  =  the sum of weight_k over the other topics

Only `stay` needs the token taken out of the counts, and `leave` is a dot product of the factors with
the word's row. With u uniform on [0, 1), the token stays if u * (leave + stay) >= leave. Otherwise
that same number falls within `leave`, and picks the new topic. The steps are:

    look_up         fetch z's counts, and set its factor to zero
    weigh           sum `leave`, keeping the running sums
    draw            work out `stay`, and decide
    find_new_topic  for a token that leaves, search the running sums
    move_in_*       update the document, and log the move for the word's row

A sparse row lists only the topics with n_kw > 0. There `leave` has two parts: the sum of factor_k *
n_kw over that list, and the *smoothing*, beta_w times the sum of the factors (Yao et al., 2009).

One token's steps form a long chain of dependent instructions. So a thread keeps a document open in
each of several *slots*. A *round* takes one token from each, and runs each step as its own loop, so
that one token's latency hides behind the others'. `step` is the token's place from the document's
`words` on. `width` and `table_kind` are arguments so that the compiler can specialise on them.
"""

cdef inline void look_up(
    const Chain* chain, Sampler* sampler, int slot, int step, int width, RowKind table_kind
) noexcept nogil:
    """Gather the counts of the token's topic, and hide that topic from `weigh`.

    Hiding it, where subtracting it afterwards would be simpler, keeps tiny priors precise.
    """
    cdef Round* round = &sampler.round
    cdef Document* document = sampler.documents + slot
    cdef int32_t word = document.words[step]
    cdef int topic = document.topics[step]
    cdef const uint8_t* rows[2]  # indexed, not branched on: repeats of a word are unpredictable
    rows[0] = find_row(chain, word, width, table_kind)
    rows[1] = document.own_row
    cdef const uint8_t* row = rows[word == document.own_word]
    cdef float* factor = document.factor + topic
    round.row[slot] = row
    round.document_count[slot] = document.count[topic]
    round.alpha[slot] = document.alpha[topic]
    round.outside[slot] = document.outside[topic]
    if chain.beta_by_word:
        round.beta[slot] = chain.beta[word]
    round.factor_at[slot] = factor
    round.factor_with[slot] = factor[0]
    factor[0] = 0
    if table_kind == SPARSE:
        prefetch(chain.row_line + document.words[step + 2])
    else:
        round.word_count[slot] = (<const uint16_t*>row)[topic]


cdef inline void weigh(
    const Chain* chain, Sampler* sampler, int slot, int step, int width, RowKind table_kind, RowKind row_kind
) noexcept nogil:
    """Sum the weights of the other topics, then put the hidden factor back."""
    cdef Round* round = &sampler.round
    cdef const Document* document = sampler.documents + slot
    cdef const uint16_t* row = <const uint16_t*>round.row[slot]
    cdef float* sums = sampler.running_sums + slot * width
    cdef float* columns = round.columns + slot * COLUMNS
    prefetch_row(chain, document.words[step + 1], width, table_kind)
    if row_kind == SPARSE:
        round.word_count[slot] = weigh_sparse(
            <const int32_t*>row, document.factor, sparse_padding(chain), document.topics[step],
            sums, columns, round.depth + slot,
        )
        round.smoothing[slot] = document.factor_sum - round.factor_with[slot]
    else:
        weigh_dense(row, document.factor, width, row_kind == WIDE, round.beta[slot], sums, columns)
        if table_kind == SPARSE:
            round.word_count[slot] = row[document.topics[step]]
            round.smoothing[slot] = 0
            round.depth[slot] = width // COLUMNS
        if row_kind == WIDE:
            round.word_count[slot] += row[width + document.topics[step]] << 16
    round.factor_at[slot][0] = round.factor_with[slot]


cdef inline void weigh_each(
    const Chain* chain, Sampler* sampler, uint64_t slots, int step, int width, RowKind table_kind, RowKind row_kind
) noexcept nogil:
    """`slots` has a bit for each token to weigh."""
    while slots:
        weigh(chain, sampler, lowest_bit(slots), step, width, table_kind, row_kind)
        slots &= slots - 1


cdef inline uint64_t draw(Round* round, int first, int step, RowKind table_kind) noexcept nogil:
    """Draw for the LANES slots from `first` on, and return a bit for each token that leaves its topic."""
    cdef lanes column_ends[COLUMNS]
    cdef int i
    for i in range(PARTS):
        transpose(round.columns + first * COLUMNS + i * LANES, column_ends + i * LANES)
    for i in range(1, COLUMNS):
        column_ends[i] = column_ends[i] + column_ends[i - 1]

    cdef lanes beta = load(round.beta + first)
    cdef lanes n_dk = to_floats(load_ints(round.document_count + first) - splat_int(1))
    cdef lanes n_kw = to_floats(load_ints(round.word_count + first) - splat_int(1))
    cdef lanes factor = (n_dk + load(round.alpha + first)) / (n_dk + load(round.outside + first))
    cdef lanes stay = factor * (n_kw + beta)
    cdef lanes leave = column_ends[COLUMNS - 1]
    if table_kind == SPARSE:
        leave = leave + beta * load(round.smoothing + first)
    cdef lanes target = uniform(round.counter + first, round.salt + first, step) * (leave + stay)

    # Count the columns that end before the target. The smoothing lies after the last.
    cdef lanes column_start = splat(0)
    cdef int_lanes column = splat_int(0)
    cdef int_lanes passed
    for i in range(COLUMNS - 1 + (table_kind == SPARSE)):
        passed = at_most(column_ends[i], target)
        column = column - passed  # true is -1
        column_start = choose(passed, column_ends[i], column_start)
    store(round.factor_without + first, factor)
    store_ints(round.column + first, column)
    store(round.remainder + first, target - column_start)
    return <uint64_t>true_bits(~at_most(leave, target)) << first


cdef inline int find_new_topic(
    const Chain* chain, Sampler* sampler, int slot, int step, int width, RowKind table_kind
) noexcept nogil:
    cdef const Round* round = &sampler.round
    cdef const Document* document = sampler.documents + slot
    cdef int32_t word = document.words[step]
    cdef int old = document.topics[step]
    cdef int depth = round.depth[slot] if table_kind == SPARSE else width // COLUMNS
    cdef float* spare_sums = sampler.running_sums + chain.n_slots * width
    cdef int topic
    if table_kind == SPARSE and round.column[slot] == COLUMNS:
        round.factor_at[slot][0] = 0
        topic = find_in_smoothing(document.factor, width, round.remainder[slot] / round.beta[slot], spare_sums)
        round.factor_at[slot][0] = round.factor_with[slot]
    else:
        topic = find_in_column(sampler.running_sums + slot * width, depth, round.column[slot], round.remainder[slot])
        if table_kind == SPARSE and word >= chain.n_dense:  # that was a place in the row's list
            topic = (<const int32_t*>round.row[slot])[topic] >> 16
    return topic if document.factor[topic] > 0 else old  # rounding can hit the padding, or a topic that is ruled out


cdef inline void move_in_document(
    Document* document, int old, int new, float factor_without, RowKind table_kind
) noexcept nogil:
    if table_kind == SPARSE:
        document.factor_sum += <double>factor_without - document.factor[old]
    document.count[old] -= 1
    document.factor[old] = factor_without
    document.count[new] += 1
    cdef float n_dk = document.count[new]
    cdef float factor = (n_dk + document.alpha[new]) / (n_dk + document.outside[new])
    if table_kind == SPARSE:
        document.factor_sum += <double>factor - document.factor[new]
    document.factor[new] = factor


cdef inline void move_in_row(
    const Chain* chain, uint8_t* row, int32_t word, int old, int new, RowKind table_kind
) noexcept nogil:
    if table_kind == SPARSE and word >= chain.n_dense:
        if old != new:
            move_sparse(<int32_t*>row, sparse_padding(chain), old, new)
    else:
        add_dense(<uint16_t*>row, chain.width, old, -1, table_kind != NARROW)
        add_dense(<uint16_t*>row, chain.width, new, 1, table_kind != NARROW)


cdef inline void move_in_own_row(
    const Chain* chain, Document* document, const uint8_t* row, Move move, int width, RowKind table_kind
) noexcept nogil:
    """Let the word's next token in this document see the move, which the frozen table cannot show."""
    cdef bint wide = table_kind != NARROW and move.word < chain.n_wide
    cdef int size = 4 * width if wide else 2 * width
    cdef uint8_t* own_row = document.own_row
    cdef int offset = 0
    if table_kind == SPARSE and move.word >= chain.n_dense:
        copy_sparse(<const int32_t*>row, <int32_t*>own_row, sparse_padding(chain))
    else:
        while offset < size:
            store_ints(<int32_t*>(own_row + offset), load_ints(<const int32_t*>(row + offset)))
            offset += 4 * LANES
    move_in_row(chain, own_row, move.word, move.old, move.new, table_kind)
    document.own_word = move.word


cdef inline void run_round(const Chain* chain, Sampler* sampler, int step, int width, RowKind table_kind) noexcept nogil:
    """One Gibbs step in each open slot."""
    cdef int n_open = sampler.n_open
    cdef uint64_t open_slots = (<uint64_t>1 << n_open) - 1
    cdef int slot, i

    # The CPU cannot follow this many streams of tokens, so each gets a turn at being fetched ahead.
    sampler.n_rounds += 1
    for slot in range(sampler.n_rounds % 16, n_open, 16):
        prefetch(sampler.documents[slot].words + step + 40)
        prefetch_for(sampler.documents[slot].topics + step + 56, 1)

    cdef uint64_t wide = 0
    cdef uint64_t sparse = 0
    cdef int32_t word
    for slot in range(n_open):
        word = sampler.documents[slot].words[step]
        look_up(chain, sampler, slot, step, width, table_kind)
        wide |= <uint64_t>(word < chain.n_wide) << slot
        if table_kind == SPARSE:
            sparse |= <uint64_t>(word >= chain.n_dense) << slot

    if table_kind == NARROW:
        for slot in range(n_open):
            weigh(chain, sampler, slot, step, width, table_kind, NARROW)
    else:  # a loop for each kind of row, where one loop would guess wrong at every turn
        weigh_each(chain, sampler, sparse, step, width, table_kind, SPARSE)
        weigh_each(chain, sampler, wide, step, width, table_kind, WIDE)
        weigh_each(chain, sampler, open_slots & ~(wide | sparse), step, width, table_kind, NARROW)

    cdef uint64_t leavers = 0
    slot = 0
    while slot < n_open:
        leavers |= draw(&sampler.round, slot, step, table_kind)
        slot += LANES
    leavers &= open_slots

    cdef int moved_slots[MAX_SLOTS]
    cdef int new_topics[MAX_SLOTS]
    cdef int n_moves = 0
    while leavers:
        moved_slots[n_moves] = lowest_bit(leavers)
        new_topics[n_moves] = find_new_topic(chain, sampler, moved_slots[n_moves], step, width, table_kind)
        leavers &= leavers - 1
        n_moves += 1

    cdef Move* log = sampler.log
    cdef Document* document
    cdef int repeats[MAX_SLOTS]  # the moves whose word is also the document's next
    cdef int n_repeats = 0
    for i in range(n_moves):
        slot = moved_slots[i]
        document = sampler.documents + slot
        log[i] = Move(document.words[step], document.topics[step], new_topics[i])
        move_in_document(document, document.topics[step], new_topics[i], sampler.round.factor_without[slot], table_kind)
        document.topics[step] = new_topics[i]
        repeats[n_repeats] = i
        n_repeats += document.words[step + 1] == document.words[step]
    for i in range(n_repeats):
        slot = moved_slots[repeats[i]]
        move_in_own_row(chain, sampler.documents + slot, sampler.round.row[slot], log[repeats[i]], width, table_kind)
    sampler.log += n_moves
