#include <string.h>

#include "fixture.h"

#define X "{'id':'x','op':'input','type':'Q8.8','shape':[2]}"
#define W "{'id':'w','op':'constant','type':'Q8.8','values':[[1,2],[3,0.5]]}"
#define FC "{'id':'fc','op':'dense','inputs':['x','w'],'type':'Q8.8'}"
#define Y "{'id':'y','op':'output','inputs':['fc']}"

static Request *graph_of(Job *job, const char *nodes) {
    return request_of(job, "{'target':'ZU3EG','graph':{'nodes':[%s]}}", nodes);
}

static const char *hash_of(Job *job, const char *nodes) {
    const Request *request = graph_of(job, nodes);
    assert_string_equal(job->error.detail, "");
    return request->key.graph_hash;
}

static void spelling_leaves_the_hash_alone(void **state) {
    static const char *const spellings[] = {
        Y "," FC "," W "," X,
        "{'shape':[2.0],'type':'ap_fixed<16,8>','op':'input','id':'x'}," W "," FC "," Y,
        X ",{'id':'w','op':'constant','type':'Q8.8','shape':[2,2],'raw':[256,512,768,128]}," FC
          "," Y,
        /* 1, 2, 3 and 0.5 as little-endian f32. */
        X ",{'id':'w','op':'constant','type':'Q8.8','shape':[2,2],'storage':'auto',"
          "'data':'AACAPwAAAEAAAEBAAAAAPw=='}," FC "," Y,
        X "," W ",{'id':'fc','op':'dense','inputs':['x','w'],'type':'Q8.8','shape':[2],'fold':{},"
          "'rounding':'floor','overflow':'saturate','multiplier':'auto'}," Y,
        X "," W "," FC ",{'id':'y','op':'output','inputs':['fc'],'type':'Q8.8'}",
    };
    const char *plain = hash_of(*state, X "," W "," FC "," Y);
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(hash_of(*state, spellings[i]), plain);
}

static void each_change_gives_another_hash(void **state) {
    static const char *const changes[] = {
        "",
        "'w':{'values':[[1,2],[3,0.25]]}",
        "'w':{'storage':'block'}",
        "'x':{'type':'Q7.9'}",
        "'x':{'shape':[1,2]}",
        "'fc':{'rounding':'nearest'}",
        "'fc':{'overflow':'wrap'}",
        "'fc':{'multiplier':'lut'}",
        "'fc':{'fold':{'input_parallelism':1}}",
        "'fc':{'fold':{'output_parallelism':1}}",
        "'fc':{'op':'add'}",
        "'fc':{'op':'add','inputs':['w','x']}",
    };
    const char *hashes[COUNT_OF(changes)];
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const Request *request = request_of(
            *state,
            "{'target':'ZU3EG','overrides':{%s},'graph':{'nodes':[" X "," W "," FC "," Y "]}}",
            changes[i]);
        assert_non_null(request);
        hashes[i] = request->key.graph_hash;
        for (size_t k = 0; k < i; k++)
            assert_string_not_equal(hashes[k], hashes[i]);
    }
}

static void orders_nodes_by_dependence_then_id(void **state) {
    static const char *const order[] = {"w", "x", "a", "fc", "y"};
    const Request *request =
        graph_of(*state, Y "," FC ",{'id':'a','op':'relu','inputs':['x']}," X "," W);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        assert_string_equal(request->graph.nodes[i]->id, order[i]);
}

static void points_at_each_mistake(void **state) {
    static const struct {
        const char *node, *pointer, *words;
    } cases[] = {
        {"{'id':'fc','op':'dens'}", "/op", "\"dense\""},
        {"{'id':'fc','op':'relu','inputs':['x'],'tipe':'int8'}", "/tipe", "`type`"},
        {"{'id':'fc','op':'relu','inputs':['xx']}", "/inputs/0", "\"x\""},
        {"{'id':'fc','op':'relu','inputs':['fc']}", "/inputs/0", "cycle"},
        {"{'id':'fc','op':'relu','inputs':['x','x']}", "/inputs", "one input"},
        {"{'id':'fc','op':'relu','inputs':['x'],'shape':[3]}", "/shape", "[2]"},
        {"{'id':'fc','op':'dense','inputs':['w','x']}", "/inputs/1", "[n_outputs, n_inputs]"},
        {"{'id':'fc','op':'input','type':'int8','shape':[65536,65536]}", "/shape", "at most"},
        {"{'id':'fc','op':'input','type':'int8','shape':[0]}", "/shape/0", "1 or more"},
        {"{'id':'fc','op':'constant','type':'int4','raw':[1,8]}", "/raw/1", "int4"},
        {"{'id':'x','op':'relu','inputs':['w']}", "/id", "another node"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Job *job = renew_job(state);
        assert_null(graph_of(job, job_format(job, X "," W ",%s," Y, cases[i].node)));
        const char *node = "/graph/nodes/2";
        assert_memory_equal(job->error.pointer, node, strlen(node));
        assert_string_equal(job->error.pointer + strlen(node), cases[i].pointer);
        if (!strstr(job->error.detail, cases[i].words))
            fail_msg("%s", job->error.detail);
    }
}

static void names_stay_plain_and_apart(void **state) {
    static const char *const texts[] = {"a.b", "a_b", "a b", "a_b_0", "\xC3\xA9*/"};
    static const char *const expected[] = {"a_b_0_", "a_b", "a_b_2", "a_b_0", "___"};
    const char *names[COUNT_OF(texts)];
    NameWish wishes[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        wishes[i] = (NameWish){texts[i], &names[i], true};
    assert_true(grant_names(*state, wishes, COUNT_OF(texts)));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_string_equal(names[i], expected[i]);
    assert_string_equal(top_module_name(*state, &(Graph){"module"}), "net_module");
    assert_string_equal(top_module_name(*state, &(Graph){"3 layers"}), "net_3_layers");
}

/* Each limit makes another allocation the one that fails. */
static void runs_out_of_memory_cleanly(void **state) {
    QordSource source = source_of(
        *state,
        "{'target':'U250','graph':{'nodes':[" X "," W "," FC
        ",{'id':'s','op':'add','inputs':['x','fc']},{'id':'y','op':'output','inputs':['s']}]}}");
    bool is_done = false;
    int failures = 0;
    for (size_t limit = 1; !is_done; limit += 64 + limit / 64) {
        Job *job = qord_job_new(&(QordLimits){.memory_bytes = limit});
        Request *request = qord_read_request(job, &source);
        const Estimate *estimate = request ? qord_estimate(job, request) : NULL;
        QordText report;
        QordBundle bundle;
        is_done = estimate && qord_write_report(job, estimate, &report) &&
                  qord_write_bundle(job, estimate, &bundle);
        assert_int_equal(job->error.status, is_done ? QORD_OK : QORD_TOO_LARGE);
        failures += !is_done;
        qord_job_free(job);
    }
    assert_true(failures > 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(spelling_leaves_the_hash_alone),     JOB_TEST(each_change_gives_another_hash),
        JOB_TEST(orders_nodes_by_dependence_then_id), JOB_TEST(points_at_each_mistake),
        JOB_TEST(names_stay_plain_and_apart),         JOB_TEST(runs_out_of_memory_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
