/* GCC can only call a hook in each basic block, and libFuzzer refuses that hook. This one takes
 * its place, and counts in the section that libFuzzer reads for coverage of a target's own. */
#include <stdint.h>

enum { COUNTER_COUNT = 1 << 16 };

__attribute__((section("__libfuzzer_extra_counters"), aligned(8),
               used)) static uint8_t counters[COUNTER_COUNT];

void count_block(void) __asm__("__wrap___sanitizer_cov_trace_pc");

/* By offset, which stays the same wherever the program is loaded. */
__attribute__((no_sanitize("address", "undefined"))) void count_block(void) {
    counters[((uintptr_t)__builtin_return_address(0) - (uintptr_t)count_block) % COUNTER_COUNT]++;
}
