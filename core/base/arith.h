/* Small integer helpers. */
#ifndef QORD_BASE_ARITH_H
#define QORD_BASE_ARITH_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

__extension__ typedef __int128 Int128;

static inline int64_t min_i64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int min_int(int a, int b) {
    return a < b ? a : b;
}

static inline int max_int(int a, int b) {
    return a > b ? a : b;
}

/* These two are for values that are never NaN. Unlike fmin and fmax, they cost no call. */
static inline double min_real(double a, double b) {
    return a < b ? a : b;
}

static inline double max_real(double a, double b) {
    return a > b ? a : b;
}

/* a / b. Many processors divide 32 bits several times faster than 64. */
static inline int64_t div_i64(int64_t a, int64_t b) {
    return (uint64_t)(a | b) >> 32 ? a / b : (uint32_t)a / (uint32_t)b;
}

/* a % b. */
static inline int64_t mod_i64(int64_t a, int64_t b) {
    return (uint64_t)(a | b) >> 32 ? a % b : (uint32_t)a % (uint32_t)b;
}

/* For a >= 0 and b > 0. */
static inline int64_t ceil_div(int64_t a, int64_t b) {
    int64_t whole = div_i64(a, b);
    return whole + (whole * b != a);
}

/* The bits that count `n` things: SystemVerilog's $clog2. */
static inline int ceil_log2(int64_t n) {
    return n <= 1 ? 0 : 64 - __builtin_clzll((uint64_t)n - 1);
}

static inline int64_t gcd_i64(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = mod_i64(a, b);
        a = b;
        b = rest;
    }
    return a;
}

/* The most that k * step leaves over `modulus`, for k from 0 to `count`. As in Euclid's algorithm,
 * the nearest misses above and below a multiple are each bettered by adding the other. */
static inline int64_t largest_residue(int64_t step, int64_t modulus, int64_t count) {
    int64_t above = mod_i64(step, modulus), below = modulus - above, k_above = 1, k_below = 1;
    if (above == 0 || count == 0)
        return 0;
    while (above != below && k_above + k_below <= count) {
        if (above > below) {
            int64_t times = min_i64(div_i64(above - 1, below), div_i64(count - k_above, k_below));
            above -= times * below;
            k_above += times * k_below;
        } else {
            int64_t times = min_i64(div_i64(below - 1, above), div_i64(count - k_below, k_above));
            below -= times * above;
            k_below += times * k_above;
        }
    }
    return modulus - below;
}

/* False when the product of two counts passes `limit`. */
static inline bool multiply_within(int64_t a, int64_t b, int64_t limit, int64_t *product) {
    return !__builtin_mul_overflow(a, b, product) && *product <= limit;
}

/* For qsort and bsearch. */
static inline int compare_i64(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

#endif
