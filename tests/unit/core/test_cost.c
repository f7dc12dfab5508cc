/* The expected counts are Yosys 0.23's, or the coarse model's worked out on paper. */
#include "fixture.h"
#include "hardware/product.h"

static void counts_blocks_by_their_shapes(void **state) {
    static const struct {
        Storage storage;
        MemoryShape shape;
        int64_t count; /* halves of block RAM, UltraRAMs, or LUTs of RAM */
    } cases[] = {
        {STORAGE_BLOCK, {64, 16}, 1},        {STORAGE_BLOCK, {512, 36}, 1},
        {STORAGE_BLOCK, {1024, 18}, 1},      {STORAGE_BLOCK, {16384, 1}, 1},
        {STORAGE_BLOCK, {512, 72}, 2},       {STORAGE_BLOCK, {1025, 16}, 2},
        {STORAGE_BLOCK, {4096, 8}, 2},       {STORAGE_BLOCK, {3072, 16}, 3},
        {STORAGE_BLOCK, {4096, 16}, 4},      {STORAGE_BLOCK, {32768, 16}, 32},
        {STORAGE_BLOCK, {32, 256}, 8},       {STORAGE_BLOCK, {7, 5120}, 143},
        {STORAGE_ULTRA, {1024, 16}, 1},      {STORAGE_ULTRA, {4096, 72}, 1},
        {STORAGE_ULTRA, {4096, 73}, 2},      {STORAGE_ULTRA, {8192, 64}, 2},
        {STORAGE_ULTRA, {32768, 16}, 2},     {STORAGE_DISTRIBUTED, {32, 16}, 16},
        {STORAGE_DISTRIBUTED, {64, 16}, 24}, {STORAGE_DISTRIBUTED, {256, 16}, 96},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Tally tally = {FAMILY_ULTRASCALE_PLUS};
        tally_ram(&tally, cases[i].shape, cases[i].storage);
        assert_int_equal(tally.bram + tally.uram + (int64_t)tally.logic[LOGIC_RAM], cases[i].count);
    }
}

static void cuts_wide_products_over_dsps(void **state) {
    static const struct {
        int a, b;
        int64_t on_7series, on_ultrascale;
    } cases[] = {{4, 4, 0, 0},   {8, 1, 0, 0},   {5, 4, 1, 1},   {16, 16, 1, 1}, {25, 18, 1, 1},
                 {27, 18, 2, 1}, {28, 18, 2, 2}, {24, 24, 2, 2}, {32, 32, 4, 4}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Type a = {cases[i].a, 0, true}, b = {cases[i].b, 0, true};
        Product product = {a, b, product_wants_dsp(MULTIPLIER_AUTO, a, b)};
        assert_int_equal(product_dsps(&product, FAMILY_7SERIES), cases[i].on_7series);
        assert_int_equal(product_dsps(&product, FAMILY_ULTRASCALE_PLUS), cases[i].on_ultrascale);
    }
}

static const Report *coarse_layer(Job *job, int inputs, int outputs) {
    return &estimate_of(job,
                        "{'target':'ZU3EG','options':{'model':'coarse'},'graph':{'nodes':["
                        "{'id':'x','op':'input','type':'Q8.8','shape':[%d]},"
                        "{'id':'w','op':'constant','type':'Q8.8','shape':[%d,%d]},"
                        "{'id':'leak','op':'constant','type':'Q8.8','values':0.125},"
                        "{'id':'gain','op':'constant','type':'Q8.8','values':1},"
                        "{'id':'fc','op':'dense_forward','inputs':['x','w','leak','gain']},"
                        "{'id':'y','op':'output','inputs':['fc']}]}}",
                        inputs, outputs, inputs)
                ->report;
}

static void gives_the_coarse_models_worked_cases(void **state) {
    const Report *small = coarse_layer(*state, 4, 3), *large = coarse_layer(*state, 64, 32);
    const Resources expected = {{452, 372, 12, 2, 0}};
    assert_memory_equal(&small->total, &expected, sizeof expected);
    assert_true(small->fits && small->path_ns == 4.0 && !small->dense_fold_plan);

    assert_false(large->fits);
    assert_int_equal(large->dense_fold_plan->lanes.out, 5);
    assert_int_equal(large->dense_fold_plan->lanes.in, 64);
    assert_int_equal(large->dense_fold_plan->dsps, 320);
    assert_int_equal(fold_cycles(large->dense_fold_plan), 7);
}

static const Report *relu_at(Job *job, int clock_mhz) {
    return &estimate_of(job,
                        "{'target':{'sku':'xc7z020','clock_mhz':%d},'graph':{'nodes':["
                        "{'id':'x','op':'input','type':'int8','shape':[4]},"
                        "{'id':'r','op':'relu','inputs':['x']},"
                        "{'id':'y','op':'output','inputs':['r']}]}}",
                        clock_mhz)
                ->report;
}

static void holds_the_path_against_the_clock(void **state) {
    assert_true(relu_at(*state, 100)->meets_timing);
    assert_false(relu_at(*state, 2000)->meets_timing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_blocks_by_their_shapes),
        cmocka_unit_test(cuts_wide_products_over_dsps),
        JOB_TEST(gives_the_coarse_models_worked_cases),
        JOB_TEST(holds_the_path_against_the_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
