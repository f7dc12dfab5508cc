#include <string.h>

#include "http/cache.h"
#include "testing.h"

/* The cache has room for exactly four entries of the usual size, which is also the largest. */
enum { USUAL_BYTES = 744, CAPACITY_BYTES = 4 * (USUAL_BYTES + CACHE_ENTRY_OVERHEAD_BYTES) };

static int make_cache(void **state) {
    *state = cache_new(CAPACITY_BYTES);
    return *state == NULL;
}

static int free_cache(void **state) {
    cache_free(*state);
    return 0;
}

/* Keys differ in their last byte alone. */
static CacheKey key_of(char name) {
    CacheKey key = {0};
    key.bytes[sizeof key.bytes - 1] = (uint8_t)name;
    return key;
}

/* Puts a body of `length` copies of the name. */
static void put(Cache *cache, char name, size_t length) {
    char body[CAPACITY_BYTES] = "";
    memset(body, name, length);
    CacheKey key = key_of(name);
    const Reply *reply = reply_new((Reply){200, MEDIA_JSON, {body, length}});
    cache_put(cache, &key, reply);
    reply_release(reply);
}

static void put_each(Cache *cache, const char *names, size_t length) {
    for (; *names; names++)
        put(cache, *names, length);
}

static const Reply *get(Cache *cache, char name) {
    CacheKey key = key_of(name);
    return cache_get(cache, &key);
}

static void assert_holds(Cache *cache, const char *expected) {
    char found[27] = "";
    size_t count = 0;
    for (int name = 'a'; name <= 'z'; name++) {
        const Reply *reply = get(cache, (char)name);
        if (reply)
            found[count++] = reply->body.bytes[0];
        reply_release(reply);
    }
    assert_string_equal(found, expected);
}

static void drops_the_least_recently_used(void **state) {
    put_each(*state, "abcd", USUAL_BYTES);
    reply_release(get(*state, 'a'));
    put(*state, 'e', USUAL_BYTES);
    assert_holds(*state, "acde");
}

static void drops_as_many_as_the_newcomer_needs(void **state) {
    /* Eight entries charged 500 bytes fill it; one charged 1,000 displaces two. */
    put_each(*state, "abcdefgh", 500 - CACHE_ENTRY_OVERHEAD_BYTES);
    put(*state, 'z', USUAL_BYTES);
    assert_holds(*state, "cdefghz");
}

static void passes_over_a_reply_larger_than_its_share(void **state) {
    put_each(*state, "abcd", USUAL_BYTES);
    put(*state, 'e', USUAL_BYTES + 1);
    assert_holds(*state, "abcd");
}

static void charges_a_repeated_key_once(void **state) {
    put_each(*state, "abcddd", USUAL_BYTES);
    assert_holds(*state, "abcd");
}

static void a_reply_in_use_outlives_its_entry(void **state) {
    put(*state, 'a', 3);
    const Reply *held = get(*state, 'a');
    put_each(*state, "bcde", USUAL_BYTES);
    assert_holds(*state, "bcde");
    assert_string_equal(held->body.bytes, "aaa");
    reply_release(held);
}

static void keeps_nothing_without_capacity(void **state) {
    (void)state;
    Cache *cache = cache_new(0);
    put(cache, 'a', 1);
    assert_holds(cache, "");
    cache_free(cache);
}

#define CACHE_TEST(test) cmocka_unit_test_setup_teardown(test, make_cache, free_cache)

int main(void) {
    const struct CMUnitTest tests[] = {
        CACHE_TEST(drops_the_least_recently_used),
        CACHE_TEST(drops_as_many_as_the_newcomer_needs),
        CACHE_TEST(passes_over_a_reply_larger_than_its_share),
        CACHE_TEST(charges_a_repeated_key_once),
        CACHE_TEST(a_reply_in_use_outlives_its_entry),
        cmocka_unit_test(keeps_nothing_without_capacity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
