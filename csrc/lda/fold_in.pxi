"""New documents against fixed topics, where a token's topic has weight phi_kw * (n_dk + alpha_dk).

`phi` is (words, width), with zeros in the padding.
"""

cdef inline float weigh_word(const float* phi, const float* weight, int width, float* sums) noexcept nogil:
    """Sum phi * weight down the columns into `sums`, and return the total."""
    cdef lanes running[4]
    cdef int group, part, k
    clear(running)
    for group in range(0, width, 16):
        for part in range(PARTS):
            k = group + part * LANES
            running[part] = running[part] + load(phi + k) * load(weight + k)
        store_columns(sums + group, running)
    return total(running)


cdef inline void add_product(float* to, const float* a, const float* b, float scale, int width) noexcept nogil:
    cdef int group, part, k
    for group in range(0, width, 16):
        for part in range(PARTS):
            k = group + part * LANES
            store(to + k, load(to + k) + load(a + k) * load(b + k) * splat(scale))


cdef inline void update_responsibility(
    float* responsibility, const float* phi, const float* counts, const float* alpha, int64_t repeats, int width,
    float* new_counts,
) noexcept nogil:
    """One word's CVB0 step: weigh the topics with one of its tokens taken out, and add the result to `new_counts`."""
    cdef lanes running[4]
    cdef lanes weight
    cdef int group, part, k
    clear(running)
    for group in range(0, width, 16):
        for part in range(PARTS):
            k = group + part * LANES
            weight = load(phi + k) * ((load(counts + k) - load(responsibility + k)) + load(alpha + k))
            store(responsibility + k, weight)
            running[part] = running[part] + weight
    cdef float scale = 1 / total(running)
    for group in range(0, width, 16):
        for part in range(PARTS):
            k = group + part * LANES
            weight = load(responsibility + k) * splat(scale)
            store(responsibility + k, weight)
            store(new_counts + k, load(new_counts + k) + weight * splat(repeats))


cdef class FoldIn:
    """One thread's workspace. Every result depends on one document's words and alpha alone."""

    cdef const float[:, ::1] phi
    cdef const float[:, ::1] alphas
    cdef const float* alpha      # the open document's. This and the buffers below are (width).
    cdef float[::1] count        # n_dk
    cdef float[::1] weight       # n_dk + alpha_k
    cdef float[::1] sums         # running sums, from `weigh_word`
    cdef float[::1] expected     # the expected n_dk, less what has gone into `carried`
    cdef double[::1] carried
    cdef double uncarried        # tokens in `expected`
    cdef int n_topics, width
    cdef uint64_t seed, key, n_draws

    def __init__(self, const float[:, ::1] phi, alpha, uint64_t seed):
        """`phi` is (words, width), and `alpha` is (topics) or (documents, topics). Both are only read."""
        alphas = np.atleast_2d(np.float32(alpha))
        self.n_topics = alphas.shape[1]
        require(phi.shape[1] % COLUMNS == 0 and 0 < self.n_topics <= phi.shape[1], "phi is not padded to fit the topics")
        require((alphas.max(1) > 0).all(), "a document has no topic that it may use")
        self.phi = phi
        self.width = phi.shape[1]
        self.seed = seed
        self.alphas = np.pad(alphas, ((0, 0), (0, self.width - self.n_topics)))
        self.count, self.weight, self.sums, self.expected = aligned_zeros((4, self.width), np.float32)
        self.carried = np.zeros(self.width)

    cdef check_documents(self, const int64_t[::1] offsets):
        require(self.alphas.shape[0] in (1, offsets.shape[0] - 1), "alpha does not fit the documents")

    cdef inline void begin_document(self, int64_t document, const int32_t* words, int64_t length) noexcept nogil:
        self.alpha = &self.alphas[min(document, self.alphas.shape[0] - 1), 0]
        self.key = content_key(self.seed, words, length)
        self.n_draws = 0

    cdef inline void clear_counts(self) noexcept nogil:
        memset(&self.count[0], 0, 4 * self.width)
        memcpy(&self.weight[0], self.alpha, 4 * self.width)

    cdef inline void add(self, int topic, float amount) noexcept nogil:
        self.count[topic] += amount
        self.weight[topic] = self.count[topic] + self.alpha[topic]

    cdef inline void make_room(self, double tokens) noexcept nogil:
        """Call before adding this many tokens to `expected`."""
        if self.uncarried >= FLOAT_TERMS:
            carry(&self.expected[0], &self.carried[0], self.width)
            self.uncarried = 0
        self.uncarried += tokens

    cdef inline float weigh(self, int32_t word) noexcept nogil:
        return weigh_word(&self.phi[word, 0], &self.weight[0], self.width, &self.sums[0])

    cdef inline int draw(self, float mass) noexcept nogil:
        """Draw from the weights that `weigh` left in `sums`."""
        self.n_draws += 1
        cdef int topic = find(&self.sums[0], self.width // COLUMNS, <float>unit(self.key, self.n_draws) * mass)
        while self.alpha[topic] == 0:  # rounding can hit the padding, or a topic that is ruled out
            topic = (topic or self.n_topics) - 1
        return topic

    cdef void resample(self, const int32_t* words, uint16_t* topics, int64_t length, bint record) noexcept nogil:
        """A Gibbs pass. With `record`, add each token's conditional to `expected`."""
        cdef int64_t i
        cdef float mass
        for i in range(length):
            self.add(topics[i], -1)
            mass = self.weigh(words[i])
            if record:
                self.make_room(1)
                add_product(&self.expected[0], &self.phi[words[i], 0], &self.weight[0], 1 / mass, self.width)
            topics[i] = self.draw(mass)
            self.add(topics[i], 1)

    cdef void cvb0(self, const int32_t* words, int64_t length, int steps, float* responsibilities) noexcept nogil:
        """Leave the expected n_dk in `expected` (Asuncion et al., 2009). `words` is sorted.

        `responsibilities` has a row for each distinct word: its tokens' distribution over topics.
        """
        cdef float* before = &self.count[0]
        cdef float* after = &self.expected[0]
        cdef float* responsibility
        cdef int width = self.width
        cdef int64_t i, repeats
        cdef int step
        memset(after, 0, 4 * width)
        for step in range(steps):
            memcpy(before, after, 4 * width)
            memset(after, 0, 4 * width)
            self.uncarried = 0
            responsibility = responsibilities
            i = 0
            while i < length:
                repeats = 1
                while i + repeats < length and words[i + repeats] == words[i]:
                    repeats += 1
                if step == 0:
                    memset(responsibility, 0, 4 * width)
                self.make_room(repeats)
                update_responsibility(responsibility, &self.phi[words[i], 0], before, self.alpha, repeats, width, after)
                responsibility += width
                i += repeats
            if length > FLOAT_TERMS:
                carry_back(after, &self.carried[0], width)

    cdef void draw_topics(self, const int32_t* words, uint16_t* topics, int64_t length) noexcept nogil:
        """Draw every token's topic from the mix in `expected`, and count them."""
        cdef int64_t i
        for i in range(self.width):
            self.weight[i] = self.expected[i] + self.alpha[i]
        for i in range(length):
            topics[i] = self.draw(self.weigh(words[i]))
        self.clear_counts()
        for i in range(length):
            self.add(topics[i], 1)

    def fit(self, const int32_t[::1] words, const int64_t[::1] offsets, int steps, int sweeps, float cvb0_weight):
        """Returns the expected n_dk (documents, topics), and a topic for each token. Documents are sorted by word.

        `steps` of CVB0 find the mode quickly but are overconfident. Gibbs `sweeps` from there are noisy
        but unbiased. The result averages the two, with CVB0 counting as `cvb0_weight` sweeps.
        """
        cdef int64_t most_distinct = min(np.diff(offsets).max(initial=0), self.phi.shape[0])
        cdef float[:, ::1] responsibilities = aligned_zeros((most_distinct + 1, self.width), np.float32)
        cdef double[:, ::1] counts = np.empty((offsets.shape[0] - 1, self.n_topics))
        cdef uint16_t[::1] topics = np.empty(words.shape[0], np.uint16)
        cdef int64_t document, start, length
        cdef int k, sweep
        self.check_documents(offsets)
        with nogil:
            for document in range(counts.shape[0]):
                start = offsets[document]
                length = offsets[document + 1] - start
                self.begin_document(document, &words[start], length)
                self.cvb0(&words[start], length, steps, &responsibilities[0, 0])
                self.draw_topics(&words[start], &topics[start], length)
                for k in range(self.width):
                    self.expected[k] *= cvb0_weight
                self.uncarried = cvb0_weight * length
                for sweep in range(sweeps):
                    self.resample(&words[start], &topics[start], length, True)
                for k in range(self.n_topics):
                    counts[document, k] = (self.carried[k] + self.expected[k]) / (<double>cvb0_weight + sweeps)
                    self.carried[k] = 0
        return np.asarray(counts), np.asarray(topics)

    def left_to_right(self, const int32_t[::1] words, const int64_t[::1] offsets, int particles, bint resample):
        """Each token's probability given those before it (Wallach et al., 2009, algorithm 1)."""
        cdef double[::1] probability = np.zeros(words.shape[0])
        cdef uint16_t[::1] topics = np.empty(words.shape[0], np.uint16)
        cdef double alpha_sum
        cdef int64_t document, start, i
        cdef int particle
        cdef float mass
        self.check_documents(offsets)
        with nogil:
            for document in range(offsets.shape[0] - 1):
                start = offsets[document]
                self.begin_document(document, &words[start], offsets[document + 1] - start)
                alpha_sum = precise_total(self.alpha, self.width)
                for particle in range(particles):
                    self.clear_counts()
                    for i in range(start, offsets[document + 1]):
                        if resample:
                            self.resample(&words[start], &topics[start], i - start, False)
                        mass = self.weigh(words[i])
                        probability[i] += mass / ((alpha_sum + (i - start)) * particles)
                        topics[i] = self.draw(mass)
                        self.add(topics[i], 1)
        return np.asarray(probability)


def token_probabilities(
    const int32_t[::1] words, const int64_t[::1] offsets, const float[:, ::1] theta, const float[:, ::1] phi
):
    """The sum over topics of theta * phi, for each token. `theta` is (documents, width)."""
    require(theta.shape[1] == phi.shape[1] and phi.shape[1] % COLUMNS == 0, "theta and phi are not padded alike")
    cdef double[::1] probability = np.empty(words.shape[0])
    cdef float[::1] sums = np.empty(phi.shape[1], np.float32)
    cdef int64_t document, i
    with nogil:
        for document in range(offsets.shape[0] - 1):
            for i in range(offsets[document], offsets[document + 1]):
                probability[i] = weigh_word(&phi[words[i], 0], &theta[document, 0], phi.shape[1], &sums[0])
    return np.asarray(probability)
