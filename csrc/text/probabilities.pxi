"""Probabilities as text, to seven significant digits. printf would take ten times as long."""

cdef double POWERS[48]
cdef uint32_t QUADS[10000]  # four digits each


cdef void fill_tables() noexcept:
    cdef int i
    cdef uint8_t* quad
    for i in range(48):
        POWERS[i] = POWERS[i - 1] * 10 if i else 1
    for i in range(10000):
        quad = <uint8_t*>&QUADS[i]
        quad[0] = 48 + i // 1000
        quad[1] = 48 + i // 100 % 10
        quad[2] = 48 + i // 10 % 10
        quad[3] = 48 + i % 10


fill_tables()


cdef inline uint8_t* put_probability(uint8_t* out, double x) noexcept nogil:
    """Write x, which lies in [0, 1], much as %.7g would. May scribble on 16 bytes."""
    cdef int64_t exponent
    if not 1e-38 <= x < 0.99999995:
        out[0] = 48 + (x > 0.5)
        return out + 1
    split_exponent(x, &exponent)
    cdef int zeros = (-(exponent + 1) * 78913) >> 18  # after the point: log10(2) is 78913 / 2**18
    zeros += x * POWERS[zeros + 7] < 999999.95
    cdef uint32_t digits = <uint32_t>(x * POWERS[zeros + 7] + 0.5)
    if zeros < 4:
        memcpy(out, b"0.000000", 8)
        memcpy(out + 1 + zeros + 4, &QUADS[digits % 10000], 4)
        memcpy(out + 1 + zeros, &QUADS[digits // 10000], 4)
        memcpy(out + 1, b".", 1)
        out += zeros + 9
        while digits % 10 == 0:
            digits //= 10
            out -= 1
        return out
    memcpy(out, &QUADS[digits // 10000], 4)
    memcpy(out + 4, &QUADS[digits % 10000], 4)
    memcpy(out + 8, &QUADS[zeros + 1], 4)
    out[0] = 48 + digits // 1000000
    memcpy(out + 1, b".", 1)
    memcpy(out + 8, b"e-", 2)
    return out + 12


def format_rows(tuple heads, const double[:, ::1] values, tuple tails, uint8_t separator):
    """Each row of probabilities between its head and its tail, which come as joined bytes and offsets."""
    cdef const char* head = heads[0]
    cdef const char* tail = tails[0]
    cdef const int64_t[::1] head_at = heads[1]
    cdef const int64_t[::1] tail_at = tails[1]
    cdef int64_t n = values.shape[0]
    cdef int64_t row, column
    cdef uint8_t[::1] text = np.empty(head_at[n] + 13 * n * values.shape[1] + tail_at[n] + 16, np.uint8)
    cdef uint8_t* out = &text[0]
    with nogil:
        for row in range(n):
            memcpy(out, head + head_at[row], head_at[row + 1] - head_at[row])
            out += head_at[row + 1] - head_at[row]
            for column in range(values.shape[1]):
                out[0] = separator
                out = put_probability(out + 1, values[row, column])
            memcpy(out, tail + tail_at[row], tail_at[row + 1] - tail_at[row])
            out += tail_at[row + 1] - tail_at[row]
    return np.asarray(text)[: out - &text[0]].data
