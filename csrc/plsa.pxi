"""PLSA's EM step (Hofmann, 1999). With documents and words swapped, it is the same for theta and phi."""

cdef enum:
    GROUP = 16  # cells whose dot products are summed side by side


cdef inline double expect_row(
    const float* own, const float* others, const int32_t* columns, const float* counts, int64_t n, int64_t n_ahead,
    int width, float* ratios, double* carried, bint score,
) noexcept nogil:
    """Set `ratios` to the sum over cells of count * other / (own . other). Returns the log-likelihood, if asked."""
    cdef lanes running[4]
    cdef lanes parts[COLUMNS]
    cdef float products[GROUP * COLUMNS]
    cdef float probability[GROUP]
    cdef float scale[GROUP]
    cdef const float* other[GROUP]
    cdef lanes gathered
    cdef double log_likelihood = 0
    cdef int i, j, part, size
    cdef int64_t first
    memset(ratios, 0, 4 * width)
    for first in range(0, n, 16):
        size = min(n - first, 16)
        if first and first % FLOAT_TERMS == 0:
            carry(ratios, carried, width)
        for i in range(size):
            other[i] = others + <size_t>columns[first + i] * width
            clear(running)
            for j in range(0, width, 16):
                prefetch(others + <size_t>columns[min(first + i + GROUP, n_ahead - 1)] * width + j)
                for part in range(PARTS):
                    running[part] = running[part] + load(own + j + part * LANES) * load(other[i] + j + part * LANES)
            store_columns(products + i * COLUMNS, running)
        memset(products + size * COLUMNS, 0, 4 * COLUMNS * (GROUP - size))
        for part in range(PARTS):
            for j in range(PARTS):
                transpose(products + part * LANES * COLUMNS + j * LANES, parts + j * LANES)
            gathered = parts[0]
            for j in range(1, COLUMNS):
                gathered = gathered + parts[j]
            store(probability + part * LANES, gathered)
        for i in range(size):
            scale[i] = counts[first + i] / probability[i]
        if score:
            for i in range(size):
                log_likelihood += counts[first + i] * same_log(probability[i])
        for j in range(0, width, 16):
            for part in range(PARTS):
                running[part] = load(ratios + j + part * LANES)
            for i in range(size):
                for part in range(PARTS):
                    running[part] = running[part] + splat(scale[i]) * load(other[i] + j + part * LANES)
            store_columns(ratios + j, running)
    if n > FLOAT_TERMS:
        carry_back(ratios, carried, width)
    return log_likelihood


def em_rows(
    float[:, ::1] rows, const float[:, ::1] others, const int64_t[::1] offsets, const int32_t[::1] columns,
    const float[::1] counts, int n_topics, float least, bint normalise, double[::1] scores = None,
):
    """Replace each row by its expected counts, at least `least`; or, given `scores`, only fill those in.

    `rows` is (rows, width), and is changed. `others` is (columns, width), and `scores` is (rows).
    Row r has the cells offsets[r] to offsets[r + 1], each a row of `others` and a count. With
    `normalise`, the expected counts are divided by the row's tokens.
    """
    require(rows.shape[1] == others.shape[1] and rows.shape[1] % COLUMNS == 0, "the tables are not padded alike")
    cdef int width = rows.shape[1]
    cdef int topic
    cdef float[::1] ratios = aligned_zeros(width, np.float32)
    cdef double[::1] carried = np.zeros(width)
    cdef bint score = scores is not None
    cdef int64_t row, start, cell
    cdef double log_likelihood, tokens
    cdef float scale
    cdef float* own
    with nogil:
        for row in range(rows.shape[0]):
            start = offsets[row]
            own = &rows[row, 0]
            log_likelihood = expect_row(
                own, &others[0, 0], &columns[start], &counts[start], offsets[row + 1] - start,
                columns.shape[0] - start, width, &ratios[0], &carried[0], score,
            )
            if score:
                scores[row] = log_likelihood
            elif start < offsets[row + 1] or not normalise:
                tokens = 0
                for cell in range(start, offsets[row + 1] if normalise else start):
                    tokens += counts[cell]
                scale = 1 / tokens if normalise else 1
                for topic in range(n_topics):
                    own[topic] = max(own[topic] * ratios[topic] * scale, least)


def multiply_rows(
    float[:, ::1] rows, const float[:, ::1] others, const int64_t[::1] offsets, const int32_t[::1] columns,
    const float[::1] counts,
):
    """Set each row to the sum over its cells of count * other: a sparse matrix times a dense one.

    The arguments are as for `em_rows`. BLAS would add in an order that depends on the machine.
    """
    require(rows.shape[1] == others.shape[1] and rows.shape[1] % COLUMNS == 0, "the tables are not padded alike")
    require(rows.shape[0] == offsets.shape[0] - 1, "each row needs its cells")
    cdef int width = rows.shape[1]
    cdef lanes running[4]
    cdef int64_t row, cell
    cdef int j, part
    with nogil:
        for row in range(rows.shape[0]):
            for j in range(0, width, 16):
                clear(running)
                for cell in range(offsets[row], offsets[row + 1]):
                    for part in range(PARTS):
                        running[part] = running[part] + splat(counts[cell]) * load(&others[columns[cell], j + part * LANES])
                store_columns(&rows[row, j], running)
