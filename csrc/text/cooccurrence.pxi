"""How often topics' top words share a window, counted with a bit for each word and window."""

cdef extern from * nogil:
    int count_long_bits "__builtin_popcountll"(uint64_t)

cdef enum:
    SPAN = 4096  # windows held at a time


cdef void count_pairs(uint64_t[:, ::1] present, const int32_t[:, ::1] top, int64_t[:, :, ::1] together) noexcept nogil:
    cdef const uint64_t* first
    cdef const uint64_t* second
    cdef int topic, a, b, j
    cdef int64_t both
    for topic in range(top.shape[0]):
        for a in range(top.shape[1]):
            for b in range(a + 1):
                first = &present[top[topic, a], 0]
                second = &present[top[topic, b], 0]
                both = 0
                for j in range(SPAN // 64):
                    both += count_long_bits(first[j] & second[j])
                together[topic, a, b] += both
    memset(&present[0, 0], 0, present.shape[0] * (SPAN // 8))


def cooccurrences(
    const int32_t[::1] words, const int64_t[::1] offsets, const int32_t[::1] row_of_word, const int32_t[:, ::1] top,
    int64_t window,
):
    """Count the windows that hold each pair of a topic's top words (topics x n x n, lower triangle), and all windows.

    `top` holds rows, and `row_of_word` is -1 for other words. A `window` of 0 is the whole document.
    """
    cdef uint64_t[:, ::1] present = np.zeros((np.max(top) + 1, SPAN // 64), np.uint64)
    cdef int64_t[:, :, ::1] together = np.zeros((top.shape[0], top.shape[1], top.shape[1]), np.int64)
    cdef int64_t used = 0
    cdef int64_t windows = 0
    cdef int64_t document, length, size, first, last, i, bit
    cdef int32_t row
    with nogil:
        for document in range(offsets.shape[0] - 1):
            length = offsets[document + 1] - offsets[document]
            size = min(window, length) if window else length
            first = 0
            while length and first <= length - size:
                last = min(length - size + 1, first + SPAN - used)  # windows first..last fit in what is left
                for i in range(first, last + size - 1):
                    row = row_of_word[words[offsets[document] + i]]
                    if row >= 0:
                        for bit in range(used + max(i - size + 1, first) - first, used + min(i + 1, last) - first):
                            present[row, bit >> 6] |= <uint64_t>1 << (bit & 63)
                used += last - first
                windows += last - first
                first = last
                if used == SPAN:
                    count_pairs(present, top, together)
                    used = 0
        count_pairs(present, top, together)
    return np.asarray(together), windows
