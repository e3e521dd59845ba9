"""The state of the LDA chain, as the kernels see it. gibbs.pxi explains the symbols.

Words are numbered from the most frequent. The first `n_wide` have a wide row and those up to
`n_dense` a narrow one (dense.pxi). The rest have a sparse row (sparse.pxi). `width` is the number
of topics, rounded up to whole groups of COLUMNS. The topics in that padding have no weight.
"""

cdef enum:
    MAX_SLOTS = 32
    LINE_BYTES = 32   # rows start at multiples of this
    TOKENS_AHEAD = 4  # the kernels read this far past the last token, so the token arrays are padded
    PIECES_AHEAD = 4  # and likewise for pieces

cdef enum RowKind:  # a table of one kind may also hold rows of the kinds before it
    NARROW, WIDE, SPARSE

cdef struct Piece:  # a document, or part of a long one
    int64_t start     # its first token
    int32_t length
    int32_t long_row  # its document's row of `long_counts`, or -1 if it is the whole document

cdef struct Move:  # a token changed its topic
    int32_t word
    uint16_t old, new

cdef struct Chain:
    const int32_t* words       # (tokens): sorted within each document
    uint16_t* topics           # (tokens): z
    uint8_t* table             # n_kw, a row for each word; frozen during a batch
    const uint32_t* row_line   # (words + 1): the line at which each row starts
    int32_t* long_counts       # (long documents, width): n_dk, kept between their pieces
    const float* alpha         # (kinds of document, width). A topic that a document may not use has zero.
    const Piece* pieces
    const int32_t* kinds       # (pieces): each one's row of `alpha`; NULL if there is only one
    const float* beta          # (words) if `beta_by_word`, else (1)
    bint beta_by_word
    float beta_sum             # B
    int n_topics, width, n_wide, n_dense, n_slots
    RowKind table_kind
    int64_t first_token        # where these tokens start in the whole corpus
    uint64_t key               # of this sweep's random numbers

cdef struct Document:  # an open piece
    const int32_t* words   # from its next token on
    uint16_t* topics
    const float* alpha     # (width)
    int32_t* count         # (width): n_dk
    float* outside         # (width): n_k - n_dk + B, which the document's own moves do not change
    float* factor          # (width): the document factor, (n_dk + alpha_k) / (n_k + B)
    uint8_t* own_row       # n_kw of `own_word`, with this document's moves applied
    int32_t* long_count    # where `count` goes when the piece ends, if the document has more pieces
    double factor_sum      # kept only for sparse tables
    int32_t own_word
    int32_t remaining      # tokens

cdef struct Round:  # one token from each slot. "Its topic" is the one that the token has now.
    float columns[MAX_SLOTS * COLUMNS]  # the weight of the other topics, in COLUMNS parts
    float smoothing[MAX_SLOTS]          # the sum of their factors, if `columns` leaves out beta
    float beta[MAX_SLOTS]
    float factor_with[MAX_SLOTS]        # its topic's factor, with the token counted
    float factor_without[MAX_SLOTS]     # and with the token removed
    float* factor_at[MAX_SLOTS]         # where the document keeps that factor
    int32_t word_count[MAX_SLOTS]       # its topic's n_kw
    int32_t document_count[MAX_SLOTS]   # its topic's n_dk
    float alpha[MAX_SLOTS]              # its topic's alpha
    float outside[MAX_SLOTS]            # its topic's Document.outside
    float remainder[MAX_SLOTS]          # how far into `column` the draw fell
    int32_t column[MAX_SLOTS]           # where the draw fell; COLUMNS means in the smoothing
    int32_t depth[MAX_SLOTS]            # how many running sums each column has
    uint32_t counter[MAX_SLOTS]         # these two are hashed into the token's random number
    uint32_t salt[MAX_SLOTS]
    const uint8_t* row[MAX_SLOTS]       # the word's n_kw

cdef struct Sampler:  # one thread's workspace
    Round round
    Document documents[MAX_SLOTS]
    int n_open               # the first this many slots hold a piece
    uint32_t n_rounds
    float* topic_size        # (width): n_k, as the batch began
    float* running_sums      # (n_slots + 1, width): each slot's weights, summed down the columns; and a spare row
    Move* log                # where the next move goes


cdef inline uint8_t* find_row(const Chain* chain, int32_t word, int width, RowKind table_kind) noexcept nogil:
    if table_kind == SPARSE:
        return chain.table + LINE_BYTES * <size_t>chain.row_line[word]
    # A wide row takes the room of two narrow ones.
    cdef size_t narrow_rows = word + min(word, chain.n_wide) if table_kind == WIDE else word
    return chain.table + 2 * narrow_rows * width


cdef inline void prefetch_row(const Chain* chain, int32_t word, int width, RowKind table_kind) noexcept nogil:
    cdef const uint8_t* row = find_row(chain, word, width, table_kind)
    cdef int offset, size
    if table_kind == SPARSE:
        size = LINE_BYTES * <int>(chain.row_line[word + 1] - chain.row_line[word])
        for offset in range(0, 256, 64):  # no further than the row's end, and without a branch
            prefetch(row + (offset & (offset - size) >> 31))
    else:
        for offset in range(0, 2 * width, 64):
            prefetch(row + offset)
        if width % 32:
            prefetch(row + 2 * width - 1)


cdef inline int32_t sparse_padding(const Chain* chain) noexcept nogil:
    """The entry that ends a sparse row: no tokens, in the topic after the last."""
    return chain.n_topics << 16
