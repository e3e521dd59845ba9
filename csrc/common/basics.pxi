"""What every kernel shares: integer types, hashing, and elementary functions.

libm's `log` and `exp` may round differently from one machine to the next. Whatever feeds
the chain uses the versions here, which need only + - * /.
"""

import numpy as np

from libc.math cimport floor, ldexp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*)
    void prefetch_for "__builtin_prefetch"(const void*, int writing)
    int lowest_bit "__builtin_ctzll"(uint64_t)
    int count_bits "__builtin_popcount"(uint32_t)


cdef inline int require(bint condition, str fault) except -1:
    """Kernels index without checks, so whatever sizes their buffers is checked on the way in."""
    if not condition:
        raise ValueError(fault)
    return 0


cdef inline uint64_t scramble(uint64_t key, uint64_t position) noexcept nogil:
    """SplitMix64 (Steele, Lea and Flood, 2014): 64 random bits for each key and position."""
    cdef uint64_t x = key + (position + 1) * 0x9e3779b97f4a7c15ULL
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL
    x = (x ^ x >> 27) * 0x94d049bb133111ebULL
    return x ^ x >> 31


cdef inline double unit(uint64_t key, uint64_t position) noexcept nogil:
    """Uniform on [0, 1)."""
    return <int64_t>(scramble(key, position) >> 11) * (1.0 / 9007199254740992.0)


cdef inline uint64_t content_key(uint64_t key, const int32_t* words, int64_t length) noexcept nogil:
    """A key that depends on a document's words, and not on their order or its place in a corpus."""
    cdef uint64_t content = 0
    cdef int64_t i
    for i in range(length):
        content += scramble(0, words[i])
    return scramble(key, content)


cdef inline double split_exponent(double x, int64_t* exponent) noexcept nogil:
    """Write a positive x as m * 2**exponent with m in [1, 2), and return m."""
    cdef uint64_t bits = 0
    memcpy(&bits, &x, 8)
    exponent[0] = <int64_t>(bits >> 52) - 1023
    bits = bits & 0xfffffffffffffULL | 0x3ff0000000000000ULL
    memcpy(&x, &bits, 8)
    return x


cdef inline double same_log(double x) noexcept nogil:
    cdef int64_t exponent
    cdef double mantissa = split_exponent(x, &exponent)
    cdef double series = 0
    cdef double s = (mantissa - 1.4142135623730951) / (mantissa + 1.4142135623730951)
    cdef int term
    for term in range(19, 0, -2):
        series = series * (s * s) + 1.0 / term
    return (exponent + 0.5) * 0.6931471805599453 + 2 * s * series


cdef inline double same_exp(double x) noexcept nogil:
    cdef double exponent = floor(x / 0.6931471805599453 + 0.5)
    cdef double series = 1
    cdef int term
    x -= exponent * 0.6931471805599453
    for term in range(13, 0, -1):
        series = 1 + series * x / term
    return ldexp(series, <int>exponent)
