"""What a training document's words say of its topics, had the model never seen it. analysis/unshrunk.py says why."""

def left_out_ratios(
    const int64_t[::1] offsets, const int32_t[::1] words, const float[::1] repeats, const double[:, ::1] theta,
    const float[:, ::1] counts, double samples, const double[:] beta, const double[::1] sizes, const double[::1] shares,
    double alpha_sum,
):
    """A token's *ratios* are phi_kw / p(w), with its own document's uses of the word taken out of n_kw.

    offsets, words, repeats   each document's distinct words, and how often it has them
    theta                     in (documents, topics)
    counts                    in (words, topics): n_kw, summed over `samples` states
    beta                      in (words)
    sizes, shares             in (topics): n_k + B, and each topic's share of the corpus

    Returns the sums of the ratios for each document, and how much the leaving out changes their sums for each topic's
    tokens (topics, topics).
    """
    cdef int n_topics = theta.shape[1]
    require(counts.shape[1] == sizes.shape[0] == shares.shape[0] == n_topics, "the topics do not fit")
    cdef double[:, ::1] by_document = np.zeros_like(theta)
    cdef double[:, ::1] by_topic = np.zeros((n_topics, n_topics))
    cdef double[::1] inverse_sizes = 1 / np.asarray(sizes)
    cdef double[::1] posterior = np.empty(n_topics)
    cdef double[::1] phi = np.empty(n_topics)
    cdef double[::1] change = np.empty(n_topics)
    cdef double tiny = 1e-30
    cdef double least = 0.003 / n_topics  # a token's chance of a topic, below which it is not worth counting
    cdef double length, word_count, total, left, scale, probability, whole_probability, weight
    cdef int64_t document, i
    cdef int32_t word
    cdef int k, j
    with nogil:
        for document in range(theta.shape[0]):
            length = 0
            for i in range(offsets[document], offsets[document + 1]):
                length += repeats[i]
            for i in range(offsets[document], offsets[document + 1]):
                word = words[i]
                word_count = 0
                whole_probability = tiny
                total = tiny
                for k in range(n_topics):
                    phi[k] = counts[word, k] * (1 / samples)
                    word_count += phi[k]
                    change[k] = (phi[k] + beta[word]) * inverse_sizes[k]
                    whole_probability += change[k] * shares[k]
                    posterior[k] = theta[document, k] * change[k]
                    total += posterior[k]

                left = tiny
                for k in range(n_topics):
                    posterior[k] *= 1 / total
                    phi[k] = max(phi[k] - repeats[i] * posterior[k], 0.0)
                    left += phi[k]
                scale = max(word_count - repeats[i], 0.0) / left

                probability = tiny
                total = tiny
                for k in range(n_topics):
                    phi[k] = (phi[k] * scale + beta[word] + 1e-9) * inverse_sizes[k]
                    probability += phi[k] * shares[k]
                    posterior[k] = max(theta[document, k] - posterior[k] * (1 / (length + alpha_sum)), 1e-12) * phi[k]
                    total += posterior[k]

                for k in range(n_topics):
                    phi[k] *= 1 / probability
                    change[k] = phi[k] - change[k] * (1 / whole_probability)
                    by_document[document, k] += repeats[i] * phi[k]
                for k in range(n_topics):
                    if posterior[k] > least * total:
                        weight = repeats[i] * posterior[k] / total
                        for j in range(n_topics):
                            by_topic[k, j] += weight * change[j]
    return np.asarray(by_document), np.asarray(by_topic)
