/* Vector lanes as wide as the build allows: 16, 8 or 4.
 *
 * Nothing here adds across lanes. Kernels sum in COLUMNS running totals, whatever
 * the width, so with -ffp-contract=off every build gives the same bits. */
#include <stdint.h>
#include <string.h>

#define COLUMNS 16
#if defined(__AVX512F__)
#define LANES 16
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#elif defined(__AVX2__)
#define LANES 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define LANES 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#endif
#define PARTS (COLUMNS / LANES)
#ifdef __SSE2__
#include <immintrin.h>
#endif

#define LANE_OP static inline __attribute__((always_inline))
#define VECTOR __attribute__((vector_size(4 * LANES), aligned(4), may_alias))

typedef float lanes VECTOR;
typedef int32_t int_lanes VECTOR;
typedef uint32_t bit_lanes VECTOR;
typedef uint16_t short_lanes __attribute__((vector_size(2 * LANES), aligned(2), may_alias));

#ifdef __clang__
#define SHUFFLE(a, b, pick) __builtin_shufflevector(a, b, EACH_LANE(pick))
#else
#define SHUFFLE(a, b, pick) __builtin_shuffle(a, b, (int_lanes){EACH_LANE(pick)})
#endif

#define SAME(i) x
#define NUMBER(i) i
LANE_OP lanes splat(float x) { return (lanes){EACH_LANE(SAME)}; }
LANE_OP int_lanes splat_int(int32_t x) { return (int_lanes){EACH_LANE(SAME)}; }
LANE_OP int_lanes lane_numbers(void) { return (int_lanes){EACH_LANE(NUMBER)}; }
LANE_OP lanes load(const float *from) { return *(const lanes *)from; }
LANE_OP int_lanes load_ints(const int32_t *from) { return *(const int_lanes *)from; }
LANE_OP void store(float *to, lanes x) { *(lanes *)to = x; }
LANE_OP void store_ints(int32_t *to, int_lanes x) { *(int_lanes *)to = x; }
LANE_OP lanes to_floats(int_lanes x) { return __builtin_convertvector(x, lanes); }

LANE_OP int_lanes load_shorts(const uint16_t *from) {
#if LANES == 16
    return (int_lanes)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)from));
#elif LANES == 8
    return (int_lanes)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from));
#elif defined(__SSE2__)
    return (int_lanes)_mm_unpacklo_epi16(_mm_loadl_epi64((const __m128i *)from), _mm_setzero_si128());
#else
    return __builtin_convertvector(*(const short_lanes *)from, int_lanes);
#endif
}

/* A comparison gives -1 in the lanes where it holds and 0 in the others. */
LANE_OP int_lanes at_most(lanes a, lanes b) { return a <= b; }
LANE_OP int_lanes equal(int_lanes a, int_lanes b) { return a == b; }
LANE_OP int_lanes below(int_lanes a, int_lanes b) { return a < b; }
LANE_OP int_lanes choose_ints(int_lanes where, int_lanes yes, int_lanes no) { return (yes & where) | (no & ~where); }
LANE_OP lanes choose(int_lanes where, lanes yes, lanes no) { return (lanes)choose_ints(where, (int_lanes)yes, (int_lanes)no); }

/* Bit i is set where lane i of a comparison holds. */
LANE_OP uint32_t true_bits(int_lanes where) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)where);
#elif LANES == 8
    return _mm256_movemask_ps((__m256)where);
#elif defined(__SSE2__)
    return _mm_movemask_ps((__m128)where);
#else
    return (where[0] & 1) | (where[1] & 2) | (where[2] & 4) | (where[3] & 8);
#endif
}

/* table[entries[i] >> 16]. Plain loads, because gather instructions are slower on most CPUs. */
#define LOOK_UP(i) table[halves[2 * i + (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)]]
LANE_OP lanes gather(const float *table, const int32_t *entries) {
    const uint16_t __attribute__((may_alias)) *halves = (const void *)entries;
#if LANES == 16
    /* A quarter at a time, or gcc loads all the indices first and runs out of registers. */
    __m128 quarters[4];
    _Pragma("GCC unroll 4") for (int quarter = 0; quarter < 4; quarter++, halves += 8) {
        quarters[quarter] = (__m128){LOOK_UP(0), LOOK_UP(1), LOOK_UP(2), LOOK_UP(3)};
        __asm__ volatile("" : "+v"(quarters[quarter]), "+r"(halves));
    }
    __m512 low = _mm512_castps256_ps512(_mm256_set_m128(quarters[1], quarters[0]));
    return (lanes)_mm512_insertf32x8(low, _mm256_set_m128(quarters[3], quarters[2]), 1);
#else
    return (lanes){EACH_LANE(LOOK_UP)};
#endif
}

/* Each lane's right-hand or left-hand neighbour, in a row of several vectors. */
#define NEXT(i) i + 1
#define PREVIOUS(i) i + LANES - 1
LANE_OP int_lanes successors(int_lanes x, int_lanes after) { return SHUFFLE(x, after, NEXT); }
LANE_OP int_lanes predecessors(int_lanes before, int_lanes x) { return SHUFFLE(before, x, PREVIOUS); }

/* Transpose a LANES x LANES block whose rows lie COLUMNS apart, swapping one index bit a step. */
#define LOW(i) (i & BIT ? i - BIT + LANES : i)
#define HIGH(i) (i & BIT ? i + LANES : i + BIT)
#define SWAP_BIT(bit)                                                   \
    _Pragma("GCC unroll 16") for (int row = 0; row < LANES; row++) {    \
        enum { BIT = bit };                                             \
        if (row & BIT) continue;                                        \
        lanes a = rows[row], b = rows[row + BIT];                       \
        rows[row] = SHUFFLE(a, b, LOW);                                 \
        rows[row + BIT] = SHUFFLE(a, b, HIGH);                          \
    }
LANE_OP void transpose(const float *from, lanes *rows) {
    _Pragma("GCC unroll 16") for (int row = 0; row < LANES; row++) rows[row] = load(from + COLUMNS * row);
#if LANES > 8
    SWAP_BIT(8)
#endif
#if LANES > 4
    SWAP_BIT(4)
#endif
    SWAP_BIT(2)
    SWAP_BIT(1)
}

/* Two rounds of an xorshift-multiply hash (constants from Wellons's hash prospector). */
LANE_OP bit_lanes mix(bit_lanes x) {
    x = (x ^ x >> 16) * 0x21f0aaadu;
    x = (x ^ x >> 15) * 0xd35a2d97u;
    return x ^ x >> 15;
}

/* Uniform on [0, 1): a function of each lane's counter, its salt and the step alone. */
LANE_OP lanes uniform(const uint32_t *counters, const uint32_t *salts, uint32_t step) {
    bit_lanes bits = mix(mix(*(const bit_lanes *)counters + step) ^ *(const bit_lanes *)salts);
    return to_floats((int_lanes)(bits >> 8)) * 0x1p-24f;
}
