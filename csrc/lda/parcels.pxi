"""A thread's moves in one batch, packed to send to other processes.

Moves are sorted into buckets by the low bits of their word. A record then needs only the word's other
bits and the two topics, and threads can apply different buckets without meeting in a row. More buckets
would shorten the records, but moves in one row then come too close together, and wait for each other.

A parcel is whole uint64s: the bounds of its buckets, counted in records, and then the records' bits.
"""

cdef enum:
    BUCKET_BITS = 6
    BUCKETS = 1 << BUCKET_BITS
    UNPACKED_MOVES = 1024  # at a time

cdef struct Packing:
    int topic_bits
    int record_bits  # at most 50, so that one load of 8 bytes holds a record wherever it starts


cdef Packing packing_for(n_words, n_topics):
    topic_bits = (n_topics - 1).bit_length()
    return Packing(topic_bits, 2 * topic_bits + ((n_words - 1) >> BUCKET_BITS).bit_length())


cdef inline int64_t parcel_size(Packing packing, int64_t n_moves) noexcept nogil:
    return BUCKETS + 1 + n_moves * packing.record_bits // 64 + 2  # the last record is loaded whole too


cdef void pack(Packing packing, const Move* moves, int64_t n_moves, uint64_t* records, uint64_t* parcel) noexcept nogil:
    """`parcel` comes as zeros. `records` is room for a uint64 a move."""
    cdef uint64_t places[BUCKETS]
    cdef uint64_t record
    cdef int64_t i
    cdef int bucket
    for i in range(n_moves):
        parcel[1 + moves[i].word % BUCKETS] += 1
    for bucket in range(BUCKETS):
        places[bucket] = parcel[bucket]
        parcel[bucket + 1] += parcel[bucket]
    for i in range(n_moves):
        bucket = moves[i].word % BUCKETS
        record = moves[i].word // BUCKETS
        records[places[bucket]] = (record << packing.topic_bits | moves[i].new) << packing.topic_bits | moves[i].old
        places[bucket] += 1

    cdef uint8_t* packed = <uint8_t*>(parcel + BUCKETS + 1)
    cdef uint64_t bits = 0  # from the byte at `packed` on, little-endian
    cdef int n_bits = 0
    for i in range(n_moves):
        bits |= records[i] << n_bits
        n_bits += packing.record_bits
        memcpy(packed, &bits, 8)
        packed += n_bits >> 3
        bits >>= n_bits & ~7
        n_bits &= 7


cdef inline void unpack(
    Packing packing, const uint64_t* parcel, int bucket, uint64_t first, int n_moves, Move* moves
) noexcept nogil:
    """Some of a bucket's records, from the parcel's `first`."""
    cdef const uint8_t* packed = <const uint8_t*>(parcel + BUCKETS + 1)
    cdef uint64_t record_mask = (<uint64_t>1 << packing.record_bits) - 1
    cdef uint64_t topic_mask = (1 << packing.topic_bits) - 1
    cdef uint64_t records[UNPACKED_MOVES]
    cdef uint64_t bit = first * packing.record_bits
    cdef uint64_t record = 0
    cdef int i
    for i in range(n_moves):
        memcpy(&record, packed + (bit >> 3), 8)
        records[i] = record >> (bit & 7)
        bit += packing.record_bits
    for i in range(n_moves):  # a Move, built as one number so that this loop is vectorised
        record = records[i] & record_mask
        records[i] = (
            (record >> 2 * packing.topic_bits) * BUCKETS + bucket
            | (record & topic_mask) << 32
            | (record >> packing.topic_bits & topic_mask) << 48
        )
    memcpy(moves, records, n_moves * sizeof(Move))


cdef void apply_parcels(
    const Chain* chain, Packing packing, const uint64_t* parcel, const uint64_t* end,
    int first_bucket, int last_bucket, int64_t* topic_sizes,
) noexcept nogil:
    cdef Move moves[2 * UNPACKED_MOVES]
    cdef int n_waiting = 0
    cdef int bucket, n_moves
    cdef uint64_t first
    while parcel < end:
        for bucket in range(first_bucket, last_bucket):
            first = parcel[bucket]
            while first < parcel[bucket + 1]:
                n_moves = min(parcel[bucket + 1] - first, <uint64_t>UNPACKED_MOVES)
                unpack(packing, parcel, bucket, first, n_moves, moves + n_waiting)
                first += n_moves
                n_waiting += n_moves
                if n_waiting >= UNPACKED_MOVES:
                    apply_all(chain, moves, moves + n_waiting, topic_sizes)
                    n_waiting = 0
        parcel += parcel_size(packing, parcel[BUCKETS])
    apply_all(chain, moves, moves + n_waiting, topic_sizes)
