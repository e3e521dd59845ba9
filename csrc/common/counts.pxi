"""Document-by-topic counts, worked out from the topics of tokens."""

from cython cimport floating


def key_for(uint64_t key, uint64_t position):
    return scramble(key, position)


def random_topics(uint64_t key, int64_t first, int64_t n, int n_topics):
    """Uniform topics for n items, from position `first` on."""
    cdef uint16_t[::1] topics = np.empty(n, np.uint16)
    cdef int64_t i
    for i in range(n):
        topics[i] = (scramble(key, first + i) >> 32) * n_topics >> 32
    return np.asarray(topics)


def topics_by_word(uint64_t key, int64_t first, const int32_t[::1] words, int n_topics, uint32_t spread):
    """Random topics for tokens from position `first` on, each word keeping to `spread` of them."""
    cdef uint16_t[::1] topics = np.empty(words.shape[0], np.uint16)
    cdef uint64_t choice
    cdef int64_t i
    with nogil:
        for i in range(words.shape[0]):
            choice = (scramble(key, first + i) >> 32) * spread >> 32
            topics[i] = (scramble(~key, <uint64_t>words[i] * spread + choice) >> 32) * n_topics >> 32
    return np.asarray(topics)


def count_histogram(const uint16_t[::1] topics, const int64_t[::1] offsets, int n_topics, int cap):
    """How many documents have each n_dk below `cap` (topics x cap), and each other (topic, n_dk)."""
    cdef int64_t[:, ::1] histogram = np.zeros((n_topics, cap), np.int64)
    cdef int64_t[:, ::1] large = np.empty(((offsets[offsets.shape[0] - 1] - offsets[0]) // cap + 1, 2), np.int64)
    cdef int32_t[::1] counts = np.zeros(n_topics, np.int32)
    cdef int64_t n_large = 0
    cdef int64_t document, i, start, length
    cdef int32_t topic, count
    with nogil:
        for document in range(offsets.shape[0] - 1):
            start = offsets[document]
            length = offsets[document + 1] - offsets[document]
            for i in range(start, start + length):
                counts[topics[i]] += 1
            for i in range(min(length, n_topics)):
                topic = topics[start + i] if length < n_topics else i
                count = counts[topic]
                counts[topic] = 0
                if count < cap:
                    histogram[topic, count] += 1
                else:
                    large[n_large, 0] = topic
                    large[n_large, 1] = count
                    n_large += 1
    np.asarray(histogram)[:, 0] = 0
    return np.asarray(histogram), np.asarray(large)[:n_large]


def add_rows(
    const int64_t[::1] offsets, const uint16_t[::1] topics, const floating[::1] values,
    const int64_t[::1] more_offsets, const uint16_t[::1] more_topics, const float[::1] more_values, int n_topics,
):
    """Add two sets of sparse rows of positive values. Without `more_values`, each is 1."""
    cdef int64_t n_rows = offsets.shape[0] - 1
    cdef int64_t n = 0
    cdef int64_t row, i, start
    cdef int64_t room = topics.shape[0] + more_offsets[n_rows] - more_offsets[0] + 1
    cdef int64_t[::1] out_offsets = np.zeros(n_rows + 1, np.int64)
    cdef uint16_t[::1] out_topics = np.empty(room, np.uint16)
    cdef floating[::1] out_values = np.empty(room, np.asarray(values).dtype)
    cdef double[::1] sums = np.zeros(n_topics)  # a float32 would stop counting at 2**24
    cdef bint ones = more_values is None
    with nogil:
        for row in range(n_rows):
            start = n
            for i in range(offsets[row], offsets[row + 1]):
                sums[topics[i]] = values[i]
                out_topics[n] = topics[i]
                n += 1
            for i in range(more_offsets[row], more_offsets[row + 1]):
                out_topics[n] = more_topics[i]
                n += sums[more_topics[i]] == 0
                sums[more_topics[i]] += 1 if ones else more_values[i]
            for i in range(start, n):
                out_values[i] = sums[out_topics[i]]
                sums[out_topics[i]] = 0
            out_offsets[row + 1] = n
    return np.asarray(out_offsets), np.asarray(out_topics)[:n], np.asarray(out_values)[:n]


def normalise_rows(
    const int64_t[::1] offsets, const uint16_t[::1] topics, const float[::1] values, const double[::1] prior
):
    """Dense rows of values + prior, each scaled to sum to 1. A row of zeros becomes uniform."""
    cdef double[:, ::1] out = np.empty((offsets.shape[0] - 1, prior.shape[0]))
    cdef double prior_total = 0
    cdef double total, scale
    cdef int64_t row, i
    with nogil:
        for i in range(prior.shape[0]):
            prior_total += prior[i]
        for row in range(out.shape[0]):
            total = prior_total
            for i in range(offsets[row], offsets[row + 1]):
                total += values[i]
            scale = 1 / total if total > 0 else 0
            for i in range(prior.shape[0]):
                out[row, i] = prior[i] * scale if total > 0 else 1.0 / prior.shape[0]
            for i in range(offsets[row], offsets[row + 1]):
                out[row, topics[i]] += values[i] * scale
    return np.asarray(out)


def add_cells(floating[:, ::1] table, const int32_t[:, :] cells):
    """`cells` is 3 x n: rows, columns and the amounts to add."""
    cdef int64_t i
    with nogil:
        for i in range(cells.shape[1]):
            table[cells[0, i], cells[1, i]] += cells[2, i]
