/* How many shared cores and copies of callees a process needs. */
#include <stdlib.h>

#include "hls/cost.h"

/* Outside a pipeline operands share registers, so a core has few to choose between. */
enum { MOST_PLAIN_CHOICES = 8 };

/* Cores of one sort, or copies of one callee, that operations take turns on. */
typedef struct {
    CoreKind kind;
    Resources each;
    bool is_pipelined, is_private; /* the latter: they never rest, so no caller can borrow them */
    int64_t instances, operations;
    const Operation *sample; /* NULL where only callees use it */
    List in_block;
} Pool;

static bool is_loaded_for(const Operation *product, int operand) {
    const Operation *value = product->operands[operand];
    return operation_uses_ram(value) && value->uses == 1 && value->block == product->block;
}

/* An integer multiplier of several DSPs is shared where that takes no multiplexer, since both its
 * operands come from RAM ports. Outside a pipeline, some tools always share it. */
bool operation_is_pooled(const Counter *counter, const Operation *operation) {
    if (operation->allocation)
        return true;
    if (operation->kind != CORE_MUL)
        return operation->kind != CORE_COUNT || operation->code == OP_CALL;
    return operation->core.dsp > 1 &&
           ((is_loaded_for(operation, 0) && is_loaded_for(operation, 1)) ||
            (counter->hls->synthesis->chain->tool.shares_plain_multipliers &&
             !operation->block->ii));
}

static Pool *pool_of(Counter *counter, CoreKind kind, const Function *callee, Resources each,
                     bool is_private) {
    MapWord key[] = {kind, MAP_POINTER(callee), each.of[RESOURCE_DSP], each.of[RESOURCE_LUT],
                     is_private};
    Pool *pool = MAP_GET(counter->job, &counter->pools, key, Pool);
    if (pool && pool->operations++ == 0) {
        *pool = (Pool){kind, each, .is_private = is_private, .operations = 1};
        list_append(counter->job, &counter->pool_list, pool);
    }
    return pool;
}

/* What a callee takes, but for the cores that it shares with its caller. */
static Resources callee_resources(const FunctionFigures *callee) {
    Resources own = callee->total;
    for (int i = 0; i < callee->shared_cores.count; i++) {
        const SharedCores *cores = callee->shared_cores.items[i];
        charge(&own, &cores->each, -cores->count);
    }
    return own;
}

static void join_pool(Counter *counter, Operation *operation, List *busy) {
    const Synthesis *synthesis = counter->hls->synthesis;
    const Function *callee = operation->invocation ? operation->invocation->callee : NULL;
    Pool *pool = pool_of(counter, operation->kind, callee,
                         callee ? callee_resources(&synthesis->functions[callee->index])
                                : core_resources(operation->core),
                         synthesis->chain->tool.keeps_busy_cores && operation->block->ii == 1);
    if (!pool)
        return;
    if (pool->in_block.count == 0)
        list_append(counter->job, busy, pool);
    pool->sample = operation;
    pool->is_pipelined |= operation->block->ii > 0;
    list_append(counter->job, &pool->in_block, operation);
}

/* Calls that start in one state each need their own. */
static void borrow_cores(Counter *counter, const Operation *call, Map *by_state) {
    const List *shared =
        &counter->hls->synthesis->functions[call->invocation->callee->index].shared_cores;
    for (int i = 0; i < shared->count; i++) {
        const SharedCores *cores = shared->items[i];
        Pool *pool = pool_of(counter, cores->kind, NULL, cores->each, false);
        MapWord key[] = {MAP_POINTER(pool), call->cycle};
        int64_t *count = MAP_GET(counter->job, by_state, key, int64_t);
        if (pool && count)
            pool->instances = max_i64(pool->instances, *count += cores->count);
    }
}

static void lend_cores(Counter *counter, const Pool *pool) {
    if (pool->kind >= CORE_MUL || pool->is_private ||
        counter->figures->flow.function->is_dataflow || counter->figures->flow.function->pipeline ||
        !counter->hls->synthesis->chain->tool.shares_callees_cores)
        return;
    SharedCores *cores = JOB_NEW(counter->job, SharedCores, 1);
    if (cores && list_append(counter->job, &counter->figures->shared_cores, cores))
        *cores = (SharedCores){pool->kind, pool->each, pool->instances};
}

static int64_t most_within(int64_t *cycles, int count, int64_t span) {
    int most = 0;
    qsort(cycles, (size_t)count, sizeof *cycles, compare_i64);
    for (int first = 0, last = 0; last < count; last++) {
        while (cycles[first] + span <= cycles[last])
            first++;
        most = max_int(most, last - first + 1);
    }
    return most;
}

/* A callee or a divider is busy until it is done; other cores take new operands in every cycle.
 * The earliest times are as valid as the latest, so whichever crowd less count. */
static int64_t most_at_once(Job *job, const List *operations) {
    const Operation *first = operations->items[0];
    bool is_pipelined = first->code == OP_CALL && first->invocation->callee->pipeline;
    int64_t span = (first->code == OP_CALL && !is_pipelined) || first->code == OP_DIVIDE
                       ? first->core.stages
                       : 1;
    int count = operations->count;
    int64_t *latest = JOB_NEW(job, int64_t, 2 * count);
    if (!latest)
        return 1;
    for (int i = 0; i < count; i++) {
        const Operation *operation = operations->items[i];
        latest[i] = operation->cycle;
        latest[count + i] = operation->earliest_cycle;
    }
    return min_i64(most_within(latest, count, span), most_within(latest + count, count, span));
}

static Operation *leader_of(Operation *operation) {
    while (operation->peer != operation)
        operation = operation->peer = operation->peer->peer;
    return operation;
}

static void join_peers(const Block *block) {
    for (int i = 0; block->limit.kind == LIMIT_RECURRENCE && i < block->operations.count; i++) {
        Operation *operation = block->operations.items[i];
        if (operation->access && operation->access->phase != PHASE_EVERY)
            continue;
        if (operation->code == OP_LOAD && operation_memory(operation)->array->is_written)
            operation->peer = operation;
        if (operation->core.stages > 1 && operation->code != OP_LOAD &&
            operation->cycle != operation->earliest_cycle)
            continue;
        for (int k = 0; k < MOST_OPERANDS && operation->code != OP_LOAD; k++) {
            Operation *operand = operation->operands[k];
            if (!operand || operand->block != block || !operand->peer)
                continue;
            operation->peer = operation->peer ? operation->peer : operation;
            leader_of(operation)->peer = leader_of(operand);
        }
    }
}

/* Operations move apart to share a core, but not those of one recurrence that sets the II. Of
 * those, the two sides of a branch still share. */
static int64_t most_in_pipeline(Job *job, const Block *block, const List *operations) {
    int64_t most = ceil_div(operations->count, block->ii);
    Map slots = {0};
    for (int i = 0; i < operations->count && !(block->loop && block->loop->has_sunk); i++) {
        Operation *operation = operations->items[i];
        const Condition *condition = operation->condition;
        if (!operation->peer)
            continue;
        MapWord key[] = {operation->cycle, MAP_POINTER(leader_of(operation))};
        struct Crowd {
            int64_t always, sides[2];
        } *crowd = MAP_GET(job, &slots, key, struct Crowd);
        if (!crowd)
            break;
        ++*(condition ? &crowd->sides[condition->holds] : &crowd->always);
        most = max_i64(most, crowd->always + max_i64(crowd->sides[0], crowd->sides[1]));
    }
    return most;
}

/* An operation that is under way while a callee has the cores needs one more. */
static int64_t most_beside_calls(const Pool *pool, const Map *by_state) {
    int64_t most = 0;
    for (int i = 0; i < pool->in_block.count && by_state->count; i++) {
        const Operation *operation = pool->in_block.items[i];
        for (int64_t state = 0; state < operation->core.stages && operation->code == OP_FLOAT;
             state++) {
            MapWord key[] = {MAP_POINTER(pool), operation->earliest_cycle + state};
            const int64_t *borrowed = MAP_FIND(by_state, key);
            most = max_i64(most, borrowed ? *borrowed + 1 : 0);
        }
    }
    return most;
}

void pools_take_block(Counter *counter, const Block *block) {
    List busy = {0};
    Map by_state = {0};
    join_peers(block);
    for (int i = 0; i < block->operations.count; i++) {
        Operation *operation = block->operations.items[i];
        if (operation_is_pooled(counter, operation))
            join_pool(counter, operation, &busy);
        if (operation->code == OP_CALL)
            borrow_cores(counter, operation, &by_state);
    }
    for (int i = 0; i < busy.count && !job_failed(counter->job); i++) {
        Pool *pool = busy.items[i];
        pool->instances = max_i64(pool->instances,
                                  block->ii ? most_in_pipeline(counter->job, block, &pool->in_block)
                                            : most_at_once(counter->job, &pool->in_block));
        pool->instances = max_i64(pool->instances, most_beside_calls(pool, &by_state));
        const Allocation *allocation = ((const Operation *)pool->in_block.items[0])->allocation;
        pool->instances =
            allocation ? min_i64(pool->instances, allocation->limit) : pool->instances;
        pool->in_block.count = 0;
    }
}

static void sort_pool(Counter *counter, const Pool *pool, int64_t turns) {
    const Operation *sample = pool->sample;
    if (!sample || !sample->invocation) {
        sort_luts(counter, SORT_CORE, pool->each.of[RESOURCE_LUT] * pool->instances);
        if (sample)
            sort_luts(counter, SORT_SHARING, 2 * pool->instances * (turns - 1) * sample->bits);
        return;
    }
    const FunctionFigures *callee =
        &counter->hls->synthesis->functions[sample->invocation->callee->index];
    logic_add(&counter->figures->logic, &callee->logic, pool->instances);
    sort_luts(counter, SORT_CORE,
              (pool->each.of[RESOURCE_LUT] - callee->total.of[RESOURCE_LUT]) * pool->instances);
}

void pools_charge(Counter *counter) {
    for (int i = 0; i < counter->pool_list.count && !job_failed(counter->job); i++) {
        const Pool *pool = counter->pool_list.items[i];
        int64_t turns = ceil_div(pool->operations, pool->instances);
        turns = pool->is_pipelined ? turns : min_i64(turns, MOST_PLAIN_CHOICES);
        charge(&counter->parts[PART_INSTANCE], &pool->each, pool->instances);
        lend_cores(counter, pool);
        sort_pool(counter, pool, turns);
        charge_logic(counter, PART_MULTIPLEXER, 2 * pool->instances * multiplexer_luts(turns), 0);
    }
}
