/* How many float lanes both the CPU and the operating system support. */
#ifdef __x86_64__
#include <cpuid.h>

static int widest_lanes(void) {
    unsigned a, b, c, d, saved;
    const unsigned basics = bit_OSXSAVE | bit_AVX | bit_POPCNT, avx2 = bit_AVX2 | bit_BMI | bit_BMI2;
    const unsigned avx512 = bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basics) != basics) return 4;
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if ((saved & 0x06) != 0x06 || !__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & avx2) != avx2) return 4;
    /* VBMI2 marks the CPUs that do not slow their clock for 512-bit work. */
    return (saved & 0xe0) == 0xe0 && (b & avx512) == avx512 && (c & bit_AVX512VBMI2) ? 16 : 8;
}
#else
static int widest_lanes(void) { return 4; }
#endif
