"""Collapsed Gibbs sampling for the mixture of unigrams (Yin and Wang, 2014).

A document that is in no topic joins topic k with probability proportional to

    (m_k + alpha_k)  *  the product over its tokens i of  (n_kw + beta_w + r_i) / (n_k + B + i)

where m_k counts the topic's documents, and r_i the earlier tokens of the same word.

That product is far too small for a double. It is kept as
a mantissa and a power of two: a logarithm in effect, at a fraction of the cost.
"""

cdef enum:
    FACTORS = 8  # tokens multiplied in before the mantissa is brought back to [1, 2)


cdef class Mixture:
    cdef int32_t[:, ::1] word_topic   # words x topics
    cdef double[::1] tokens, members  # of each topic
    cdef double[::1] mantissa, divisor
    cdef int64_t[::1] exponent
    cdef float[::1] weight, sums, ones
    cdef int n_topics

    def __init__(self, int32_t[:, ::1] word_topic, double[::1] tokens, double[::1] members):
        """`word_topic` is n_kw (words, topics), `tokens` is n_k and `members` is m_k. All three are kept up to date."""
        require(word_topic.shape[1] == tokens.shape[0] == members.shape[0], "the counts differ in their topics")
        self.word_topic = word_topic
        self.tokens = tokens
        self.members = members
        self.n_topics = tokens.shape[0]
        self.mantissa, self.divisor = np.zeros((2, self.n_topics))
        self.exponent = np.zeros(self.n_topics, np.int64)
        self.weight, self.sums, self.ones = aligned_zeros((3, (self.n_topics + 15) // 16 * 16), np.float32)
        self.ones[:] = 1

    cdef inline void add(self, const int32_t* words, int64_t length, int topic, int sign) noexcept nogil:
        cdef int64_t i
        for i in range(length):
            self.word_topic[words[i], topic] += sign
        self.tokens[topic] += sign * length
        self.members[topic] += sign

    cdef void weigh(
        self, const int32_t* words, int64_t length, const double* alpha, const double[::1] beta, double beta_sum
    ) noexcept nogil:
        """Fill `weight` for a document that is in no topic. `words` is sorted."""
        cdef double* mantissa = &self.mantissa[0]
        cdef double* divisor = &self.divisor[0]
        cdef int64_t* exponent = &self.exponent[0]
        cdef float* weight = &self.weight[0]
        cdef const double* tokens = &self.tokens[0]
        cdef const double* members = &self.members[0]
        cdef const int32_t* row
        cdef int64_t repeats = 0
        cdef int64_t i, shift, highest
        cdef int n_topics = self.n_topics
        cdef int k
        cdef int32_t bits
        cdef float power = 0
        cdef double word_prior
        for k in range(n_topics):
            mantissa[k] = members[k] + alpha[k]
            divisor[k] = 1
            exponent[k] = 0
        for i in range(length):
            repeats = repeats + 1 if i and words[i] == words[i - 1] else 0
            row = &self.word_topic[words[i], 0]
            word_prior = beta[words[i] if beta.shape[0] > 1 else 0] + repeats
            for k in range(n_topics):
                mantissa[k] *= row[k] + word_prior
                divisor[k] *= tokens[k] + (beta_sum + i)
            if i % FACTORS == FACTORS - 1 or i == length - 1:
                for k in range(n_topics):
                    mantissa[k] = split_exponent(mantissa[k] / divisor[k], &shift)
                    divisor[k] = 1
                    exponent[k] += shift
        highest = exponent[0]
        for k in range(n_topics):
            highest = max(highest, exponent[k])
        for k in range(n_topics):
            bits = <int32_t>max(exponent[k] - highest + 127, 0) << 23  # the float 2**(exponent - highest), or 0
            memcpy(&power, &bits, 4)
            weight[k] = <float>mantissa[k] * power

    def count(self, const int32_t[::1] words, const int64_t[::1] offsets, const uint16_t[::1] topics):
        """Add documents to the counts. `topics` is (documents)."""
        cdef int64_t document
        for document in range(topics.shape[0]):
            if offsets[document] < offsets[document + 1]:
                self.add(&words[offsets[document]], offsets[document + 1] - offsets[document], topics[document], 1)

    def sweep(
        self, const int32_t[::1] words, const int64_t[::1] offsets, uint16_t[::1] topics,
        const double[::1] alpha, const double[::1] beta, double beta_sum, uint64_t key, bint record,
    ):
        """Resample some documents. With `record`, return their conditionals as sparse rows."""
        cdef int64_t room = topics.shape[0] * self.n_topics * record + 1
        cdef int64_t n = 0
        cdef int64_t document, start, length
        cdef int64_t[::1] out_offsets = np.zeros(topics.shape[0] + 1, np.int64)
        cdef uint16_t[::1] out_topics = np.empty(room, np.uint16)
        cdef float[::1] out_values = np.empty(room, np.float32)
        cdef int width = self.weight.shape[0]
        cdef int k
        cdef float mass
        with nogil:
            for document in range(topics.shape[0]):
                start = offsets[document]
                length = offsets[document + 1] - offsets[document]
                if length:
                    self.add(&words[start], length, topics[document], -1)
                    self.weigh(&words[start], length, &alpha[0], beta, beta_sum)
                    mass = weigh_word(&self.weight[0], &self.ones[0], width, &self.sums[0])
                    k = find(&self.sums[0], width // COLUMNS, <float>unit(key, start) * mass)
                    if k < self.n_topics and self.weight[k] > 0:  # rounding can hit a zero
                        topics[document] = k
                    self.add(&words[start], length, topics[document], 1)
                    for k in range(self.n_topics * record):
                        if self.weight[k] > 1e-9 * mass:
                            out_topics[n] = k
                            out_values[n] = self.weight[k] / mass
                            n += 1
                out_offsets[document + 1] = n
        return np.asarray(out_offsets), np.asarray(out_topics)[:n], np.asarray(out_values)[:n]


def sum_word_rows(const int32_t[::1] words, const int64_t[::1] offsets, const float[:, ::1] rows):
    """For each document, the sum of its tokens' rows."""
    cdef double[:, ::1] sums = np.zeros((offsets.shape[0] - 1, rows.shape[1]))
    cdef int64_t document, i, k
    with nogil:
        for document in range(sums.shape[0]):
            for i in range(offsets[document], offsets[document + 1]):
                for k in range(rows.shape[1]):
                    sums[document, k] += rows[words[i], k]
    return np.asarray(sums)
