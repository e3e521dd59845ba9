"""A sweep on any number of threads.

Each batch has two phases: sample its pieces against frozen counts, then apply the moves. The work of
a phase is cut into a *portion* for each thread. A thread claims its own portion first, then what is
left of the others'. A phase ends when its work is done, not when every thread has arrived, so a
thread that lost its core between phases holds nobody up.

With one table, a portion of the moves is those of one group of words. A small table is instead copied
for each thread, and a portion is one copy: applying every move to each costs less than sending the
changed cache lines between cores.
"""

cdef extern from "common/atomics.h" nogil:
    int64_t fetch_add(int64_t*, int64_t)
    int64_t peek(const int64_t*)
    int sched_yield()

cdef enum:
    APART = 16        # counters lie this many int64 apart, so that cores do not share their cache lines
    CLAIM = 8         # pieces claimed at a time
    SPINS = 2000      # before a waiting thread offers its core to others

cdef enum:            # the counters of a batch
    SAMPLED = 0       # pieces
    APPLIED = 1       # portions
    PORTIONS = 2      # then, for each portion, the pieces claimed and whether its moves are


cdef inline void wait_for(const int64_t* counter, int64_t goal) noexcept nogil:
    cdef int spins = 0
    while peek(counter) < goal:
        if spins < SPINS:
            spins += 1
        else:
            sched_yield()


cdef class Sweeper:
    """One process's part of a chain: its tokens, and the whole word-by-topic table.

    It owns its buffers, and so all their padding. Fill `words` and `topics`, `count` every token of the
    corpus, `finish_counting` and `set_alpha`. Then, for each sweep, `prepare` it and `run` it on each thread.
    """

    cdef Chain chain
    cdef Packing packing
    cdef readonly object words, topics    # (tokens)
    cdef int n_threads
    cdef int n_groups                     # of words: n_threads with one table, and 1 with copies
    cdef const uint32_t[::1] row_line
    cdef uint8_t[:, ::1] tables           # (copies, bytes)
    cdef int32_t[:, ::1] long_counts
    cdef const Piece[::1] pieces
    cdef const int64_t[::1] bounds
    cdef const int32_t[::1] kinds
    cdef float[:, ::1] alpha
    cdef float[::1] beta
    cdef int64_t[:, :, ::1] counters      # (batches, counters, APART)
    cdef int64_t[:, ::1] topic_totals     # (portions, width): n_k, as far as each portion's moves go
    cdef uint64_t[:, ::1] logs            # (threads, room): each thread's moves in this batch
    cdef uint64_t[:, ::1] posted          # the same, grouped for the other threads to read
    cdef int64_t[:, ::1] post_bounds      # (threads, n_groups + 2): the groups' bounds, then the batch that they are of
    cdef float[:, :, ::1] scratch         # (threads, rows, room): what a Sampler points at

    def __init__(
        self, *, int n_topics, int width, int n_wide, int n_dense, row_line, starts, lengths, long_rows, bounds,
        kinds, int n_threads, bint copy_table, int64_t first_token,
    ):
        """
        n_topics, width      K, and K padded to whole groups of 16. Sparse rows need a topic to spare.
        n_wide, n_dense      how many words have a wide row, and how many a wide or a narrow one
        row_line             in (words + 1): the 32-byte line at which each word's row starts, then the total
        starts, lengths      in (pieces): each piece's first token here, and its number of tokens
        long_rows            in (pieces): which long document each piece is part of, from 0; or -1
        bounds               in (batches * n_threads + 1): the first piece of each portion of each batch
        kinds                in (pieces): each one's row of alpha; or None if all have the same
        copy_table           whether each thread keeps a copy of the table
        first_token          where these tokens start in the whole corpus
        """
        n_words = len(row_line) - 1
        n_tokens = int(lengths.sum())
        lines = np.diff(row_line)
        require(0 <= n_wide <= n_dense <= n_words, "the kinds of row are out of order")
        require(width % COLUMNS == 0 and 0 < n_topics <= width - (n_dense < n_words), "the topics do not fit the width")
        require(row_line[0] == 0 and row_line[n_words] < 2**32, "the table is out of range")
        require((lines[:n_wide] * LINE_BYTES == 4 * width).all(), "a wide row has the wrong size")
        require((lines[n_wide:n_dense] * LINE_BYTES == 2 * width).all(), "a narrow row has the wrong size")
        require((lines[n_dense:] * LINE_BYTES >= 4 * COLUMNS).all(), "a sparse row is too small")
        require(((starts >= 0) & (lengths > 0) & (starts + lengths <= n_tokens)).all(), "a piece is out of range")
        require(n_threads > 0 and (len(bounds) - 1) % n_threads == 0, "a batch lacks a portion")
        require(bounds[0] == 0 and bounds[len(bounds) - 1] == len(starts), "the portions leave out pieces")
        require((np.diff(bounds) >= 0).all(), "the portions are out of order")
        require(kinds is None or (len(kinds) == len(starts) and (kinds >= 0).all()), "a piece has no row of alpha")

        self.n_threads = n_threads
        self.n_groups = 1 if copy_table else n_threads
        self.bounds = np.array(bounds, np.int64)
        self.chain.n_topics = n_topics
        self.chain.width = width
        self.chain.n_wide = n_wide
        self.chain.n_dense = n_dense
        self.chain.n_slots = MAX_SLOTS if width <= 64 else 16
        self.chain.table_kind = SPARSE if n_dense < n_words else WIDE if n_wide else NARROW
        self.chain.first_token = first_token
        self.packing = packing_for(n_words, n_topics)
        self.allocate_tokens(n_tokens, starts, lengths, long_rows)
        self.allocate_table(row_line)
        self.allocate_alpha(kinds)
        tokens_before = np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))
        self.allocate_workspaces(np.diff(tokens_before[bounds[::n_threads]]))

    cdef allocate_tokens(self, int64_t n_tokens, starts, lengths, long_rows):
        cdef int32_t[::1] words = aligned_zeros(n_tokens + TOKENS_AHEAD, np.int32)
        cdef uint16_t[::1] topics = aligned_zeros(n_tokens + TOKENS_AHEAD, np.uint16)
        self.words = np.asarray(words)[:n_tokens]
        self.topics = np.asarray(topics)[:n_tokens]
        self.chain.words = &words[0]
        self.chain.topics = &topics[0]
        pieces = np.zeros(len(starts) + PIECES_AHEAD, [("start", "i8"), ("length", "i4"), ("long_row", "i4")])
        pieces["start"][: len(starts)] = starts
        pieces["length"][: len(starts)] = lengths
        pieces["long_row"][: len(starts)] = long_rows
        self.pieces = pieces
        self.chain.pieces = &self.pieces[0]
        self.long_counts = aligned_zeros((long_rows.max(initial=0) + 1, self.chain.width), np.int32)
        self.chain.long_counts = &self.long_counts[0, 0]

    cdef allocate_table(self, row_line):
        self.row_line = row_line.astype(np.uint32)
        # Rows are copied a whole vector at a time, and copies of the table must not share a cache line.
        size = (LINE_BYTES * int(row_line.max()) + 127) // 128 * 128
        tables = aligned_zeros((self.n_threads // self.n_groups, size), np.uint8)
        tables[0, LINE_BYTES * int(row_line[self.chain.n_dense]) :].view(np.int32)[:] = sparse_padding(&self.chain)
        self.tables = tables
        self.topic_totals = aligned_zeros((self.n_threads, self.chain.width), np.int64)
        self.chain.row_line = &self.row_line[0]
        self.chain.table = &self.tables[0, 0]

    cdef allocate_alpha(self, kinds):
        n_kinds = 1
        if kinds is not None:
            n_kinds += kinds.max(initial=-1)
            self.kinds = np.array(kinds, np.int32)
            self.chain.kinds = &self.kinds[0]
        self.alpha = aligned_zeros((n_kinds, self.chain.width), np.float32)

    cdef allocate_workspaces(self, batch_tokens):
        cdef int n_threads = self.n_threads
        spacing = APART if n_threads > 1 else 1
        self.counters = aligned_zeros((len(batch_tokens), PORTIONS + 2 * n_threads, spacing), np.int64)
        self.logs = np.zeros((n_threads, batch_tokens.max(initial=0) + APART), np.uint64)
        self.posted = np.zeros((n_threads, batch_tokens.max(initial=0) + APART), np.uint64)
        self.post_bounds = aligned_zeros((n_threads, ((n_threads + 1) // APART + 1) * APART), np.int64)
        # A private sparse row may grow by a group of COLUMNS, and is padded with another.
        rows = 5 * self.chain.n_slots + 2
        self.scratch = aligned_zeros((n_threads, rows, self.chain.width + 2 * COLUMNS), np.float32)

    def count(self, const int32_t[::1] words, const uint16_t[::1] topics):
        """Add tokens to the table. No word may get more than its row was sized for."""
        require(words.shape[0] == topics.shape[0], "each token needs a topic")
        with nogil:
            count_tokens(&self.chain, words, topics, &self.topic_totals[0, 0])

    def finish_counting(self):
        """Fill the table's copies, and count the topics of long documents."""
        n_copies = self.tables.shape[0]
        for array in (np.asarray(self.tables), np.asarray(self.topic_totals)):
            array[1:n_copies] = array[0]
        cdef Piece piece
        cdef int64_t i, token
        for i in range(self.pieces.shape[0]):
            piece = self.pieces[i]
            if piece.long_row >= 0:
                for token in range(piece.start, piece.start + piece.length):
                    self.long_counts[piece.long_row, self.chain.topics[token]] += 1

    def set_alpha(self, const double[:, ::1] alpha):
        """`alpha` is (kinds of document, topics). No token may be in a topic for which its document has zero."""
        cdef int64_t kind, topic
        require(alpha.shape[0] == self.alpha.shape[0] and alpha.shape[1] == self.chain.n_topics, "alpha does not fit")
        for kind in range(alpha.shape[0]):
            for topic in range(alpha.shape[1]):
                self.alpha[kind, topic] = alpha[kind, topic]
        self.chain.alpha = &self.alpha[0, 0]

    def prepare(self, uint64_t key, const double[::1] beta, double beta_sum):
        """Get ready for a sweep. `beta` is (1) or (words)."""
        cdef int64_t i
        require(self.chain.alpha != NULL, "alpha is not set")
        require(beta.shape[0] in (1, self.row_line.shape[0] - 1), "beta does not fit the words")
        if self.chain.beta == NULL or self.beta.shape[0] != beta.shape[0]:
            self.beta = np.empty(beta.shape[0], np.float32)
        for i in range(beta.shape[0]):
            self.beta[i] = beta[i]
        self.chain.beta = &self.beta[0]
        self.chain.beta_by_word = beta.shape[0] > 1
        self.chain.beta_sum = beta_sum
        self.chain.key = key
        memset(&self.counters[0, 0, 0], 0, self.counters.shape[0] * self.counters.strides[0])
        for i in range(self.n_threads):
            self.post_bounds[i, self.n_groups + 1] = -1

    def run(self, int thread, int first, int last):
        """Take part in batches `first` up to `last`. Any one thread can finish them alone."""
        require(self.chain.beta != NULL, "the sweep is not prepared")
        require(0 <= thread < self.n_threads and 0 <= first <= last <= self.counters.shape[0], "no such thread or batch")
        cdef Sampler sampler
        cdef int batch
        with nogil:
            self.set_up(&sampler, thread)
            for batch in range(first, last):
                self.sample_batch(&sampler, thread, batch)
                self.apply_batch(thread, batch)

    cdef void set_up(self, Sampler* sampler, int thread) noexcept nogil:
        cdef int n_slots = self.chain.n_slots
        cdef Document* document
        cdef int slot
        memset(sampler, 0, sizeof(Sampler))
        for slot in range(n_slots):
            document = sampler.documents + slot
            document.count = <int32_t*>&self.scratch[thread, slot, 0]
            document.outside = &self.scratch[thread, n_slots + slot, 0]
            document.factor = &self.scratch[thread, 2 * n_slots + slot, 0]
            document.own_row = <uint8_t*>&self.scratch[thread, 3 * n_slots + slot, 0]
            sampler.round.beta[slot] = self.beta[0]
        sampler.topic_size = &self.scratch[thread, 4 * n_slots, 0]
        sampler.running_sums = &self.scratch[thread, 4 * n_slots + 1, 0]

    cdef inline Chain chain_of(self, int portion) noexcept nogil:
        """The chain, with the copy of the table that goes with a portion."""
        cdef Chain chain = self.chain
        chain.table = &self.tables[portion // self.n_groups, 0]
        return chain

    cdef void sample_batch(self, Sampler* sampler, int thread, int batch) noexcept nogil:
        cdef const int64_t* bounds = &self.bounds[batch * self.n_threads]
        cdef Chain chain = self.chain_of(thread)
        cdef const Piece* piece
        cdef const Piece* end
        cdef int64_t first
        cdef int64_t n_taken = 0
        cdef int turn, portion
        for turn in range(self.n_threads):
            portion = (thread + turn) % self.n_threads
            while True:
                first = bounds[portion] + fetch_add(&self.counters[batch, PORTIONS + 2 * portion, 0], CLAIM)
                if first >= bounds[portion + 1]:
                    break
                if n_taken == 0:  # only now is it certain that the batch has not moved on to its second phase
                    self.sum_topic_sizes(thread, sampler.topic_size)
                    sampler.log = <Move*>&self.logs[thread, 0]
                piece = &self.pieces[first]
                end = &self.pieces[min(first + CLAIM, bounds[portion + 1])]
                n_taken += end - piece
                while piece < end:
                    piece = advance(&chain, sampler, piece, end)
        if n_taken:
            while sampler.n_open:
                advance(&chain, sampler, NULL, NULL)
            self.post_moves(thread, batch, sampler.log)
            fetch_add(&self.counters[batch, SAMPLED, 0], n_taken)
        wait_for(&self.counters[batch, SAMPLED, 0], bounds[self.n_threads] - bounds[0])

    cdef void sum_topic_sizes(self, int thread, float* topic_size) noexcept nogil:
        cdef int first = thread - thread % self.n_groups
        cdef int64_t size
        cdef int topic, portion
        for topic in range(self.chain.n_topics):
            size = 0
            for portion in range(first, first + self.n_groups):
                size += self.topic_totals[portion, topic]
            topic_size[topic] = size

    cdef void post_moves(self, int thread, int batch, const Move* end) noexcept nogil:
        cdef const Move* log = <Move*>&self.logs[thread, 0]
        cdef Move* posted = <Move*>&self.posted[thread, 0]
        cdef int64_t* bounds = &self.post_bounds[thread, 0]
        cdef int64_t n_moves = end - log
        memset(bounds, 0, 8 * (self.n_groups + 1))
        bounds[self.n_groups + 1] = batch
        if self.n_groups > 1:
            group_moves(log, n_moves, self.n_groups, posted, bounds)
            return
        bounds[1] = n_moves
        if self.n_threads > 1:  # other cores read the copy, so the log itself stays in this core's cache
            memcpy(posted, log, n_moves * sizeof(Move))

    cdef void apply_batch(self, int thread, int batch) noexcept nogil:
        cdef const Move* moves
        cdef const int64_t* bounds
        cdef Chain chain
        cdef int turn, portion, group, source
        for turn in range(self.n_threads):
            portion = (thread + turn) % self.n_threads
            if fetch_add(&self.counters[batch, PORTIONS + 2 * portion + 1, 0], 1):
                continue
            group = portion % self.n_groups
            chain = self.chain_of(portion)
            for source in range(self.n_threads):
                bounds = &self.post_bounds[source, 0]
                if bounds[self.n_groups + 1] == batch:
                    moves = <Move*>(&self.posted[source, 0] if self.n_threads > 1 else &self.logs[source, 0])
                    apply_all(&chain, moves + bounds[group], moves + bounds[group + 1], &self.topic_totals[portion, 0])
            fetch_add(&self.counters[batch, APPLIED, 0], 1)
        wait_for(&self.counters[batch, APPLIED, 0], self.n_threads)

    def parcel(self, int thread, int batch):
        """A thread's moves in the batch that it has just run, for other processes to apply."""
        require(0 <= thread < self.n_threads, "no such thread")
        cdef const int64_t* bounds = &self.post_bounds[thread, 0]
        cdef int64_t n_moves = bounds[self.n_groups] if bounds[self.n_groups + 1] == batch else 0
        if not n_moves:
            return np.zeros(0, np.uint64)
        cdef uint64_t[::1] parcel = np.zeros(parcel_size(self.packing, n_moves), np.uint64)
        with nogil:  # the batch is over, so nobody reads what was posted
            pack(self.packing, <Move*>&self.logs[thread, 0], n_moves, &self.posted[thread, 0], &parcel[0])
        return np.asarray(parcel)

    def apply_foreign(self, const uint64_t[::1] parcels, int thread):
        """Apply a portion of other processes' parcels, laid end to end. Every thread must, before the next batch."""
        require(0 <= thread < self.n_threads, "no such thread")
        cdef Chain chain = self.chain_of(thread)
        cdef const uint64_t* first = &parcels[0]
        cdef int group = thread % self.n_groups
        with nogil:
            apply_parcels(
                &chain, self.packing, first, first + parcels.shape[0],
                BUCKETS * group // self.n_groups, BUCKETS * (group + 1) // self.n_groups, &self.topic_totals[thread, 0],
            )

    def topic_sizes(self):
        """n_k (topics)."""
        return np.asarray(self.topic_totals)[: self.n_groups].sum(0)[: self.chain.n_topics]

    def nonzero_counts(self, int32_t first, int32_t last):
        """The non-zero n_kw of words `first` up to `last`, as rows of words, topics and counts (3, cells)."""
        require(0 <= first <= last < self.row_line.shape[0], "no such words")
        # No line holds more cells than this.
        cdef int64_t room = LINE_BYTES // 2 * <int64_t>(self.row_line[last] - self.row_line[first])
        cdef int32_t[:, ::1] cells = np.empty((3, room), np.int32)
        cdef int64_t start, i
        cdef int64_t n = 0
        cdef int32_t word
        with nogil:
            for word in range(first, last):
                start = n
                n += list_row(&self.chain, word, &cells[1, n], &cells[2, n])
                for i in range(start, n):
                    cells[0, i] = word
        return np.asarray(cells)[:, :n]
