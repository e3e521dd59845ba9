"""Dirichlet-multinomial regression (Mimno and McCallum, 2008), with the same bits everywhere.

Documents of one *kind* r share their features x_r, and so their alpha:

    alpha_rk  =  exposure_rk * exp(x_r . lambda_k)

Minka's (2000) lower bound on the evidence, taken at the present alpha, is the likelihood of a Poisson regression for
each topic:

    sum over r of  uptake_rk * log(alpha_rk)  -  chances_r * alpha_rk

    uptake_rk  =  sum over the kind's documents of  alpha_rk * (digamma(alpha_rk + n_dk) - digamma(alpha_rk))
    chances_r  =  sum over the kind's documents of  digamma(A_r + n_d) - digamma(A_r),  where A_r sums alpha_rk

So each topic takes a Newton step of its own. Features are sparse: a kind has `values` at `columns`, both (kinds, slots).
n_dk comes as sparse rows, one for each document.
"""

cdef enum:
    SUMMED_COUNTS = 12  # up to here, adding the terms of a digamma gain is quicker than two digammas
    SOLVED_TOPICS = 16  # at a time, side by side


cdef inline double digamma_gain(double prior, int64_t count) noexcept nogil:
    if count > SUMMED_COUNTS:
        return digamma(prior + count) - digamma(prior)
    cdef double gain = 0
    cdef int64_t i
    for i in range(count):
        gain += 1 / (prior + i)
    return gain


def linear_predictors(const int32_t[:, ::1] columns, const double[:, ::1] values, const double[:, ::1] coefficients):
    """x_r . lambda_k (kinds, topics), from `coefficients` (features, topics)."""
    require(np.max(columns, initial=0) < coefficients.shape[0], "a feature has no coefficient")
    cdef double[:, ::1] sums = np.zeros((columns.shape[0], coefficients.shape[1]))
    cdef int64_t kind, slot, topic
    with nogil:
        for kind in range(columns.shape[0]):
            for slot in range(columns.shape[1]):
                for topic in range(coefficients.shape[1]):
                    sums[kind, topic] += values[kind, slot] * coefficients[columns[kind, slot], topic]
    return np.asarray(sums)


def add_bound(
    const int64_t[::1] offsets, const uint16_t[::1] topics, const float[::1] counts, const int32_t[::1] kinds,
    const double[:, ::1] alpha, const double[::1] alpha_sums, double[:, ::1] uptake, double[::1] chances,
):
    """Add some documents to `uptake` (kinds, topics) and `chances` (kinds). `kinds` is (documents)."""
    cdef int64_t document, i, kind, length
    cdef double prior
    with nogil:
        for document in range(kinds.shape[0]):
            kind = kinds[document]
            length = 0
            for i in range(offsets[document], offsets[document + 1]):
                prior = alpha[kind, topics[i]]
                uptake[kind, topics[i]] += prior * digamma_gain(prior, <int64_t>counts[i])
                length += <int64_t>counts[i]
            chances[kind] += digamma_gain(alpha_sums[kind], length)


def add_evidence(
    const int64_t[::1] offsets, const uint16_t[::1] topics, const float[::1] counts, const int32_t[::1] kinds,
    const double[:, ::1] alpha, const double[::1] alpha_sums, double evidence,
):
    """`evidence`, plus log p(z) of some documents."""
    cdef int64_t document, i, kind, length
    cdef double prior
    with nogil:
        for document in range(kinds.shape[0]):
            kind = kinds[document]
            length = 0
            for i in range(offsets[document], offsets[document + 1]):
                prior = alpha[kind, topics[i]]
                evidence += same_log(prior) if counts[i] == 1 else lgamma(prior + counts[i]) - lgamma(prior)
                length += <int64_t>counts[i]
            evidence -= lgamma(alpha_sums[kind] + length) - lgamma(alpha_sums[kind])
    return evidence


cdef void solve(double[:, :, ::1] matrix, double[:, ::1] vector) noexcept nogil:
    """Gaussian elimination, in place, of SOLVED_TOPICS positive definite systems. Only the upper triangles are read."""
    cdef int size = vector.shape[0]
    cdef double ratio[SOLVED_TOPICS]
    cdef int pivot, row, column, k
    for pivot in range(size):
        for row in range(pivot + 1, size):
            for k in range(SOLVED_TOPICS):
                ratio[k] = matrix[pivot, row, k] / matrix[pivot, pivot, k]
                vector[row, k] -= ratio[k] * vector[pivot, k]
            for column in range(row, size):
                for k in range(SOLVED_TOPICS):
                    matrix[row, column, k] -= ratio[k] * matrix[pivot, column, k]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            for k in range(SOLVED_TOPICS):
                vector[row, k] -= matrix[row, column, k] * vector[column, k]
        for k in range(SOLVED_TOPICS):
            vector[row, k] /= matrix[row, row, k]


def newton_steps(
    const int32_t[:, ::1] columns, const double[:, ::1] values, const double[:, ::1] observed,
    const double[:, ::1] expected, const double[:, ::1] coefficients, const double[::1] precision,
):
    """The change to `coefficients` (features, topics) for Poisson regressions under a Gaussian prior around zero.

    `observed` and `expected` are (kinds, topics), and `precision` is (features). Each row of `columns` ascends.
    """
    cdef int n_features = coefficients.shape[0]
    cdef int n_topics = coefficients.shape[1]
    cdef double[:, ::1] steps = np.empty_like(coefficients)
    cdef double[:, :, ::1] hessian = np.empty((n_features, n_features, SOLVED_TOPICS))
    cdef double[:, ::1] gradient = np.empty((n_features, SOLVED_TOPICS))
    cdef double weight
    cdef int64_t kind
    cdef int first, n, feature, slot, other, k
    for first in range(0, n_topics, SOLVED_TOPICS):
        n = min(SOLVED_TOPICS, n_topics - first)
        with nogil:
            hessian[:] = 0
            gradient[:] = 0
            for feature in range(n_features):
                hessian[feature, feature, :] = precision[feature]
                for k in range(n):
                    gradient[feature, k] = -precision[feature] * coefficients[feature, first + k]
            for kind in range(columns.shape[0]):
                for slot in range(columns.shape[1]):
                    feature = columns[kind, slot]
                    for k in range(n):
                        gradient[feature, k] += values[kind, slot] * (observed[kind, first + k] - expected[kind, first + k])
                    for other in range(slot, columns.shape[1]):
                        weight = values[kind, slot] * values[kind, other]
                        for k in range(n):
                            hessian[feature, columns[kind, other], k] += weight * expected[kind, first + k]
            solve(hessian, gradient)
            steps[:, first : first + n] = gradient[:, :n]
    return np.asarray(steps)
