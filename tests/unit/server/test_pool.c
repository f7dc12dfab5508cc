#include <sched.h>
#include <semaphore.h>

#include "support/pool.h"
#include "testing.h"

/* Long enough that no test reaches it. */
enum { AMPLE_GRACE_MS = 600000 };

/* What a group of tasks did. cmocka's assertions belong to the main thread, so tasks only count. */
typedef struct {
    sem_t started, may_end, finished;
    atomic_int run_count, cancelled_count;
    Pool *pool;
    PoolAdmission resubmission;
} Tally;

static int make_tally(void **state) {
    static Tally tally;
    tally = (Tally){0};
    *state = &tally;
    return sem_init(&tally.started, 0, 0) || sem_init(&tally.may_end, 0, 0) ||
           sem_init(&tally.finished, 0, 0);
}

static int free_tally(void **state) {
    Tally *tally = *state;
    pool_free(tally->pool);
    return sem_destroy(&tally->started) || sem_destroy(&tally->may_end) ||
           sem_destroy(&tally->finished);
}

static bool count(void *context, const atomic_bool *cancel) {
    Tally *tally = context;
    tally->run_count++;
    tally->cancelled_count += atomic_load(cancel);
    return true;
}

static bool hold(void *context, const atomic_bool *cancel) {
    Tally *tally = context;
    sem_post(&tally->started);
    sem_wait(&tally->may_end);
    return count(context, cancel);
}

static bool hold_until_cancelled(void *context, const atomic_bool *cancel) {
    while (!atomic_load(cancel))
        sched_yield();
    return count(context, cancel);
}

static void announce(void *context) {
    sem_post(&((Tally *)context)->finished);
}

static PoolAdmission submit(Tally *tally, bool (*run)(void *, const atomic_bool *)) {
    return pool_submit(tally->pool, (PoolTask){run, announce, tally});
}

static void holds_its_workers_and_queue_and_no_more(void **state) {
    Tally *tally = *state;
    tally->pool = pool_new(2, 3, POOL_IN_FOREGROUND);
    for (int i = 0; i < 5; i++)
        assert_int_equal(submit(tally, hold), POOL_ACCEPTED);
    /* Both workers are inside a task at once. */
    sem_wait(&tally->started);
    sem_wait(&tally->started);
    PoolAdmission sixth = submit(tally, count);

    sem_post(&tally->may_end);
    sem_wait(&tally->finished);
    PoolAdmission after_one_ended = submit(tally, count);

    for (int i = 0; i < 4; i++)
        sem_post(&tally->may_end);
    pool_stop(tally->pool, AMPLE_GRACE_MS);
    assert_int_equal(sixth, POOL_FULL);
    assert_int_equal(after_one_ended, POOL_ACCEPTED);
    assert_int_equal(tally->run_count, 6);
}

typedef struct {
    Tally *tally;
    int position;
} Turn;

static bool take_turn(void *context, const atomic_bool *cancel) {
    (void)cancel;
    Turn *turn = context;
    turn->position = turn->tally->run_count++;
    return true;
}

static void end_turn(void *context) {
    announce(((Turn *)context)->tally);
}

static void runs_tasks_in_order_as_the_ring_wraps(void **state) {
    enum { TURNS = 100, PLACES = 4 };
    Tally *tally = *state;
    Turn turns[TURNS];
    tally->pool = pool_new(1, PLACES - 1, POOL_IN_FOREGROUND);
    for (int i = 0; i < TURNS; i++) {
        if (i >= PLACES)
            sem_wait(&tally->finished);
        turns[i] = (Turn){tally, -1};
        assert_int_equal(pool_submit(tally->pool, (PoolTask){take_turn, end_turn, &turns[i]}),
                         POOL_ACCEPTED);
    }
    pool_stop(tally->pool, AMPLE_GRACE_MS);
    for (int i = 0; i < TURNS; i++)
        assert_int_equal(turns[i].position, i);
}

static void resubmit(void *context) {
    Tally *tally = context;
    tally->resubmission = submit(tally, count);
    announce(tally);
}

static void frees_a_place_before_it_announces_the_result(void **state) {
    Tally *tally = *state;
    tally->pool = pool_new(1, 0, POOL_IN_FOREGROUND);
    tally->resubmission = POOL_FULL;
    assert_int_equal(pool_submit(tally->pool, (PoolTask){count, resubmit, tally}), POOL_ACCEPTED);
    sem_wait(&tally->finished);
    assert_int_equal(tally->resubmission, POOL_ACCEPTED);
}

static bool hand_over(void *context, const atomic_bool *cancel) {
    (void)cancel;
    sem_post(&((Tally *)context)->started);
    return false;
}

static void a_task_that_is_handed_over_frees_its_worker_but_not_its_place(void **state) {
    Tally *tally = *state;
    tally->pool = pool_new(1, 1, POOL_IN_FOREGROUND);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(submit(tally, hand_over), POOL_ACCEPTED);
        sem_wait(&tally->started);
    }
    assert_int_equal(submit(tally, count), POOL_FULL);
    assert_int_equal(sem_trywait(&tally->finished), -1);
    for (int i = 0; i < 2; i++) {
        pool_end_task(tally->pool, (PoolTask){hand_over, announce, tally});
        assert_int_equal(sem_trywait(&tally->finished), 0);
    }
    assert_int_equal(submit(tally, count), POOL_ACCEPTED);
}

static void a_stop_lets_accepted_tasks_finish_and_refuses_more(void **state) {
    Tally *tally = *state;
    tally->pool = pool_new(2, 1000, POOL_IN_FOREGROUND);
    for (int i = 0; i < 1000; i++)
        assert_int_equal(submit(tally, count), POOL_ACCEPTED);
    pool_stop(tally->pool, AMPLE_GRACE_MS);
    assert_int_equal(tally->run_count, 1000);
    assert_int_equal(tally->cancelled_count, 0);
    assert_int_equal(submit(tally, count), POOL_STOPPING);
}

static void a_stop_cancels_what_outlasts_the_grace(void **state) {
    Tally *tally = *state;
    tally->pool = pool_new(1, 2, POOL_IN_FOREGROUND);
    assert_int_equal(submit(tally, hold_until_cancelled), POOL_ACCEPTED);
    assert_int_equal(submit(tally, count), POOL_ACCEPTED);
    assert_int_equal(submit(tally, count), POOL_ACCEPTED);
    pool_stop(tally->pool, 1);
    int finished;
    sem_getvalue(&tally->finished, &finished);
    assert_int_equal(tally->cancelled_count, 3);
    assert_int_equal(finished, 3);
}

#define POOL_TEST(test) cmocka_unit_test_setup_teardown(test, make_tally, free_tally)

int main(void) {
    const struct CMUnitTest tests[] = {
        POOL_TEST(holds_its_workers_and_queue_and_no_more),
        POOL_TEST(runs_tasks_in_order_as_the_ring_wraps),
        POOL_TEST(frees_a_place_before_it_announces_the_result),
        POOL_TEST(a_task_that_is_handed_over_frees_its_worker_but_not_its_place),
        POOL_TEST(a_stop_lets_accepted_tasks_finish_and_refuses_more),
        POOL_TEST(a_stop_cancels_what_outlasts_the_grace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
