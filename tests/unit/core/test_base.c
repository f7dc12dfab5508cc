#include <string.h>

#include "base/text.h"
#include "fixture.h"

static void divides_alike_on_both_sides_of_32_bits(void **state) {
    const int64_t edge = (int64_t)1 << 32;
    const int64_t values[] = {1, 2, 7, INT32_MAX, edge / 2, edge - 1, edge, edge + 1, INT64_MAX};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        for (size_t k = 0; k < COUNT_OF(values); k++) {
            int64_t a = values[i], b = values[k];
            assert_int_equal(div_i64(a, b), a / b);
            assert_int_equal(div_i64(-a, b), -a / b);
            assert_int_equal(mod_i64(a, b), a % b);
            assert_int_equal(mod_i64(-a, b), -a % b);
            assert_int_equal(ceil_div(a, b), (a - 1) / b + 1);
        }
    }
}

static void finds_the_largest_residue_as_counting_does(void **state) {
    (void)state;
    for (int64_t modulus = 1; modulus <= 60; modulus++) {
        for (int64_t step = 0; step <= 2 * modulus; step++) {
            for (int64_t count = 0, most = 0; count <= modulus + 2; count++) {
                most = max_i64(most, count * step % modulus);
                assert_int_equal(largest_residue(step, modulus, count), most);
            }
        }
    }
}

static void gives_zeroes_again_after_a_rewind(void **state) {
    enum { MOST_BYTES = 100000, PIECES = 8 };
    static const char zeroes[MOST_BYTES];
    Arena *arena = &((Job *)*state)->arena;
    assert_non_null(job_alloc(*state, 1, 1));
    const ArenaMark mark = arena_mark(arena);
    const size_t held_bytes = arena->held_bytes;
    for (uint64_t round = 0; round < 8; round++) {
        /* Every other round asks for the same sizes as the one before. */
        uint64_t seed = round / 2;
        for (int i = 0; i < PIECES; i++) {
            size_t bytes = (size_t)draw(&seed, 1, MOST_BYTES);
            char *memory = job_alloc(*state, 1, bytes);
            assert_memory_equal(memory, zeroes, bytes);
            memset(memory, 0xFF, bytes);
        }
        assert_true(arena->peak_bytes >= arena->held_bytes);
        arena_rewind(arena, mark);
        assert_int_equal(arena->held_bytes, held_bytes);
    }
}

static void formats_text_of_any_length(void **state) {
    enum { LONGEST = 1200 };
    char letters[LONGEST + 1] = {0};
    Text text = {*state};
    size_t total = 0;
    for (size_t length = 0; length < LONGEST; letters[length++] = 'x') {
        assert_string_equal(job_format(*state, "%s", letters), letters);
        text_print(&text, "%s", letters);
        assert_string_equal(text.bytes + total, letters);
        total += length;
    }
    assert_int_equal(strlen(text.bytes), total);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(divides_alike_on_both_sides_of_32_bits),
                                       cmocka_unit_test(finds_the_largest_residue_as_counting_does),
                                       JOB_TEST(gives_zeroes_again_after_a_rewind),
                                       JOB_TEST(formats_text_of_any_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
