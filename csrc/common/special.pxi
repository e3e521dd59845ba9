"""The Dirichlet-multinomial. Importing scipy's special functions would double a small run's time.

Counts come as a histogram (group, count, times): `times` cells hold `count`, and their prior is
prior[group]. All three are (entries), sorted by group.
"""

from libc.math cimport fabs, lgamma


cdef inline double digamma(double x) noexcept nogil:
    cdef double result = 0
    while x < 10:
        result -= 1 / x
        x += 1
    cdef double s = 1 / (x * x)
    return result + same_log(x) - 0.5 / x - s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s / 240)))


cdef void sum_digamma_gains(
    const double* prior, const int64_t[::1] group, const int64_t[::1] count, const int64_t[::1] times, double* gains
) noexcept nogil:
    """Add times * (digamma(prior + count) - digamma(prior)) to each entry's group in `gains`."""
    cdef double base = 0
    cdef int64_t i
    for i in range(group.shape[0]):
        if i == 0 or group[i] != group[i - 1]:
            base = digamma(prior[group[i]])
        gains[group[i]] += times[i] * (digamma(prior[group[i]] + count[i]) - base)


def fixed_point(values, int64_t repeats, cells, totals, int steps, double rate, double low, double high):
    """Minka's (2000) update of a Dirichlet's parameters, with the same bits everywhere. Returns the new values.

                              sum over cells of  digamma(count + value) - digamma(value)
        value  <-  value  *  ---------------------------------------------------------------
                             rate + sum over rows of  digamma(total + sum) - digamma(sum)

    Each of `values` stands for `repeats` outcomes. `cells` is the histogram of the counts, and `totals`
    that of the rows' sums. `rate` is that of an exponential prior on each value.
    """
    values = np.array(values, float)
    cdef double[::1] prior = values
    cdef double[::1] gains = np.empty_like(values)
    cdef const int64_t[::1] group, count, times, total_group, total_count, total_times
    group, count, times = cells
    total_group, total_count, total_times = totals
    cdef double prior_sum, total_gain, ratio, largest_change
    cdef int64_t i
    for _ in range(steps):
        prior_sum = (prior[0] if prior.shape[0] == 1 else values.sum()) * repeats
        total_gain = 0
        gains[:] = 0
        sum_digamma_gains(&prior_sum, total_group, total_count, total_times, &total_gain)
        sum_digamma_gains(&prior[0], group, count, times, &gains[0])
        largest_change = 0
        for i in range(prior.shape[0]):
            ratio = gains[i] / (total_gain * repeats + rate)
            prior[i] = min(max(prior[i] * ratio, low), high)
            largest_change = max(largest_change, fabs(ratio - 1))
        if largest_change < 1e-7:
            break
    return values


def log_gamma_gain(const double[::1] prior, const int64_t[::1] group, const int64_t[::1] count, const int64_t[::1] times):
    """The sum of times * (log Gamma(prior + count) - log Gamma(prior))."""
    cdef double gain = 0
    cdef double base = 0
    cdef int64_t i
    for i in range(group.shape[0]):
        if i == 0 or group[i] != group[i - 1]:
            base = lgamma(prior[group[i]])
        gain += times[i] * (lgamma(prior[group[i]] + count[i]) - base)
    return gain


def between(double start, double end, double fraction):
    """Geometric interpolation, with the same bits everywhere."""
    return start * same_exp(fraction * same_log(end / start))


def exponentials(const double[:, ::1] exponents):
    """With the same bits everywhere, as are `logarithms`."""
    cdef double[:, ::1] powers = np.empty_like(exponents)
    cdef int64_t row, column
    with nogil:
        for row in range(powers.shape[0]):
            for column in range(powers.shape[1]):
                powers[row, column] = same_exp(exponents[row, column])
    return np.asarray(powers)


def logarithms(const double[:, ::1] values):
    cdef double[:, ::1] logs = np.empty_like(values)
    cdef int64_t row, column
    with nogil:
        for row in range(logs.shape[0]):
            for column in range(logs.shape[1]):
                logs[row, column] = same_log(values[row, column])
    return np.asarray(logs)
