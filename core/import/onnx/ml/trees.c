/* Ensembles of decision trees, on constants. TreeEnsemble and the two older ops write the same
 * trees in different forms. */
#include <inttypes.h>
#include <math.h>

#include "import/onnx/ml/ml.h"
#include "import/onnx/string_table.h"

/* These two are in the order of their numbers in TreeEnsemble. */
typedef enum { AT_MOST, UNDER, AT_LEAST, OVER, EQUAL, UNEQUAL, MEMBER, LEAF } Test;
typedef enum { AVERAGE, SUM, LEAST, MOST, AGGREGATE_COUNT } Aggregate;

typedef struct Vote {
    int64_t target;
    double weight;
    const struct Vote *next;
} Vote;

typedef struct Branch {
    Test test;
    int64_t feature;
    double threshold;
    const double *members; /* up to a NaN */
    bool passes_missing;
    const struct Branch *next[2]; /* where the test fails, and where it passes */
    const Vote *votes;
} Branch;

typedef struct {
    Import *import;
    int64_t targets, branch_count;
    List roots;
} Forest;

/* An attribute with a number for each branch, or for each vote. */
static const double *column(Import *import, const char *name, int64_t count) {
    const Tensor *given = ml_numbers(import, name, 0);
    if (given && given->shape.axes[0] != count)
        return onnx_refuse(import, "its `%s` has %" PRId64 " items, and not %" PRId64, name,
                           given->shape.axes[0], count);
    return given ? tensor_copied_values(import, given) : NULL;
}

static Branch *read_branches(Forest *forest, const char *thresholds_name) {
    Import *import = forest->import;
    const Tensor *features = ml_numbers(import, "nodes_featureids", 0);
    int64_t count = forest->branch_count = features ? features->shape.axes[0] : 0;
    const double *thresholds = column(import, thresholds_name, count);
    const Onnx__AttributeProto *missing = onnx_attribute(import, "nodes_missing_value_tracks_true");
    Branch *branches = JOB_NEW(import->job, Branch, count + 1);
    for (int64_t i = 0; i < count && job_alive_after(import->job, 1); i++)
        branches[i] = (Branch){
            .feature = onnx_index_within(import, value_at(features, i), SHAPE_MAX_ELEMENTS),
            .threshold = thresholds[i],
            .passes_missing = missing && (size_t)i < missing->n_ints && missing->ints[i]};
    return branches;
}

static void add_vote(Forest *forest, Branch *leaf, double target, double weight) {
    Vote *vote = leaf ? JOB_NEW(forest->import->job, Vote, 1) : NULL;
    if (!vote)
        return;
    *vote = (Vote){onnx_index_within(forest->import, target, forest->targets), weight, leaf->votes};
    leaf->votes = vote;
}

static Branch *at_place(Import *import, Branch *all, int64_t count, double place) {
    return &all[max_i64(onnx_index_within(import, place, count), 0)];
}

/* Branches and leaves are named by their places in two lists. */
static void read_by_places(Forest *forest) {
    Import *import = forest->import;
    Job *job = import->job;
    Branch *branches = read_branches(forest, "nodes_splits");
    const Tensor *weights = ml_numbers(import, "leaf_weights", 0);
    const Tensor *roots = ml_numbers(import, "tree_roots", 0);
    const Tensor *sets = onnx_attribute_tensor(import, "membership_values");
    int64_t count = forest->branch_count, leaf_count = weights ? weights->shape.axes[0] : 0;
    int64_t member = 0, member_count = sets ? shape_elements(&sets->shape) : 0;
    const double *targets = column(import, "leaf_targetids", leaf_count);
    const double *tests = column(import, "nodes_modes", count);
    const double *nexts[] = {column(import, "nodes_falsenodeids", count),
                             column(import, "nodes_truenodeids", count)};
    const double *ends[] = {column(import, "nodes_falseleafs", count),
                            column(import, "nodes_trueleafs", count)};
    Branch *leaves = JOB_NEW(job, Branch, leaf_count + 1);
    double *members = JOB_NEW(job, double, member_count + 1);
    for (int64_t i = 0; members && i <= member_count; i++)
        members[i] = i < member_count ? value_at(sets, i) : NAN;
    for (int64_t i = 0; i < leaf_count && job_alive_after(job, 1); i++) {
        leaves[i].test = LEAF;
        add_vote(forest, &leaves[i], targets[i], value_at(weights, i));
    }
    for (int64_t i = 0; i < count && job_alive_after(job, 1); i++) {
        branches[i].test = (Test)max_i64(onnx_index_within(import, tests[i], LEAF), 0);
        branches[i].members = members + member;
        while (branches[i].test == MEMBER && member < member_count && !isnan(members[member++]))
            continue;
        for (int side = 0; side < 2; side++)
            branches[i].next[side] = ends[side][i] != 0
                                         ? at_place(import, leaves, leaf_count, nexts[side][i])
                                         : at_place(import, branches, count, nexts[side][i]);
    }
    for (int64_t i = 0; job_alive_after(job, 1) && i < roots->shape.axes[0]; i++)
        list_append(job, &forest->roots, at_place(import, branches, count, value_at(roots, i)));
}

static Branch **slot_of(Import *import, Map *named, double tree, double id) {
    const MapWord key[] = {onnx_index_within(import, tree, INT32_MAX),
                           onnx_index_within(import, id, INT32_MAX)};
    return MAP_GET(import->job, named, key, Branch *);
}

static Branch *with_id(Import *import, Map *named, double tree, double id) {
    Branch **slot = slot_of(import, named, tree, id);
    return slot && *slot ? *slot : onnx_refuse(import, "its tree %g has no node %g", tree, id);
}

static Test test_named(Import *import, const char *name) {
    static const char *const names[] = {"BRANCH_LEQ", "BRANCH_LT",  "BRANCH_GTE", "BRANCH_GT",
                                        "BRANCH_EQ",  "BRANCH_NEQ", NULL,         "LEAF"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] && strcmp(names[i], name) == 0)
            return (Test)i;
    onnx_refuse(import, "there is no mode \"%.40s\"", name);
    return LEAF;
}

/* Branches and leaves are one list, and are named by their tree and an id. A tree's first is its
 * root. The attributes of the votes start with `kind`. */
static void read_by_ids(Forest *forest, const char *kind) {
    Import *import = forest->import;
    Job *job = import->job;
    Branch *branches = read_branches(forest, "nodes_values");
    int64_t count = forest->branch_count;
    const double *trees = column(import, "nodes_treeids", count);
    const double *ids = column(import, "nodes_nodeids", count);
    const double *tests = column(import, "nodes_modes", count);
    const double *nexts[] = {column(import, "nodes_falsenodeids", count),
                             column(import, "nodes_truenodeids", count)};
    Map named = {0};
    for (int64_t i = 0; i < count && job_alive_after(job, 8); i++) {
        Branch **slot = slot_of(import, &named, trees[i], ids[i]);
        branches[i].test = test_named(import, string_of(import, tests[i]));
        if (slot)
            *slot = &branches[i];
        if (i == 0 || trees[i] != trees[i - 1])
            list_append(job, &forest->roots, &branches[i]);
    }
    for (int64_t i = 0; i < count && job_alive_after(job, 8); i++)
        for (int side = 0; side < 2 && branches[i].test != LEAF; side++)
            branches[i].next[side] = with_id(import, &named, trees[i], nexts[side][i]);
    const char *names[] = {"weights", "ids", "treeids", "nodeids"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!(names[i] = job_format(job, "%s_%s", kind, names[i])))
            return;
    const Tensor *weights = ml_numbers(import, names[0], 0);
    count = weights ? weights->shape.axes[0] : 0;
    const double *targets = column(import, names[1], count);
    trees = column(import, names[2], count);
    ids = column(import, names[3], count);
    for (int64_t i = 0; i < count && job_alive_after(job, 8); i++)
        add_vote(forest, with_id(import, &named, trees[i], ids[i]), targets[i],
                 value_at(weights, i));
}

static bool passes(Job *job, const Branch *branch, double x) {
    double limit = branch->threshold;
    const double *member = branch->members;
    if (isnan(x) && branch->passes_missing)
        return true;
    const bool results[] = {
        [AT_MOST] = x <= limit,       [UNDER] = isless(x, limit), [AT_LEAST] = x >= limit,
        [OVER] = isgreater(x, limit), [EQUAL] = x == limit,       [UNEQUAL] = x != limit};
    if (branch->test != MEMBER)
        return results[branch->test];
    while (!isnan(*member) && *member != x && job_alive_after(job, 1))
        member++;
    return *member == x;
}

static const Vote *votes_of(const Forest *forest, const Branch *at, const Tensor *x, int64_t row) {
    Import *import = forest->import;
    for (int64_t depth = 0; at->test != LEAF && job_alive_after(import->job, 1); depth++) {
        if (depth == forest->branch_count || at->feature >= x->shape.axes[1])
            return onnx_refuse(import, "a tree has a cycle, or reads a feature that is not there");
        at = at->next[passes(import->job, at, value_at(x, row * x->shape.axes[1] + at->feature))];
    }
    return at->votes;
}

static const Tensor *scores_of(const Forest *forest, Aggregate aggregate) {
    Import *import = forest->import;
    const Tensor *x = ml_features(import);
    Shape shape = {2, {x ? x->shape.axes[0] : 0, forest->targets}};
    double *scores = tensor_room(import, &shape), *counts = tensor_room(import, &shape);
    double share = aggregate == AVERAGE ? 1.0 / max_int(forest->roots.count, 1) : 1;
    for (int64_t i = 0; job_alive(import->job) && i < shape.axes[0] * forest->roots.count; i++) {
        int64_t row = i / forest->roots.count;
        for (const Vote *vote =
                 votes_of(forest, forest->roots.items[i % forest->roots.count], x, row);
             vote && job_alive_after(import->job, 1); vote = vote->next) {
            int64_t at = row * forest->targets + vote->target;
            scores[at] = aggregate < LEAST    ? scores[at] + share * vote->weight
                         : counts[at]++ == 0  ? vote->weight
                         : aggregate == LEAST ? fmin(scores[at], vote->weight)
                                              : fmax(scores[at], vote->weight);
        }
    }
    return tensor_of_values(import, shape, (Reals){scores}, false);
}

const Tensor *ml_tree_ensemble(Import *import) {
    Forest forest = {import, onnx_integer(import, "n_targets", 0)};
    int64_t aggregate = onnx_index_within(
        import, (double)onnx_integer(import, "aggregate_function", SUM), AGGREGATE_COUNT);
    read_by_places(&forest);
    return ml_transformed(import, scores_of(&forest, (Aggregate)max_i64(aggregate, 0)));
}

const Tensor *ml_tree_regressor(Import *import) {
    static const char *const names[] = {"AVERAGE", "SUM", "MIN", "MAX", NULL};
    Forest forest = {import, onnx_integer(import, "n_targets", 0)};
    read_by_ids(&forest, "target");
    const Tensor *scores =
        scores_of(&forest, (Aggregate)onnx_choice(import, "aggregate_function", "SUM", names));
    return ml_transformed(import, ml_shifted(import, scores, "base_values"));
}

/* Of two classes, all votes may go to one. Its score then stands for the second, as a probability
 * if no weight is negative. */
const Tensor *ml_tree_classifier(Import *import) {
    if (import->outputs)
        return import->outputs[import->output_index];
    const Tensor *labels = ml_class_labels(import), *ids = ml_numbers(import, "class_ids", 0);
    const Tensor *weights = ml_numbers(import, "class_weights", 0);
    if (job_failed(import->job))
        return NULL;
    Forest forest = {import, labels->shape.axes[0]};
    read_by_ids(&forest, "class");
    const Tensor *scores = ml_shifted(import, scores_of(&forest, SUM), "base_values");
    double id;
    if (forest.targets != 2 || !tensor_is_uniform(ids, &id)) {
        const Tensor *winners = ml_winners(import, scores, 0);
        return ml_classified(import, winners, ml_transformed(import, scores));
    }
    bool is_probability = true;
    for (int64_t i = 0; i < weights->shape.axes[0]; i++)
        is_probability &= value_at(weights, i) >= 0;
    scores = ml_looked_up(import, scores, tensor_of_integer(import, id));
    const Tensor *winners = ml_winners(import, scores, is_probability ? 0.5 : 0);
    return ml_classified(import, winners, ml_paired(import, scores, is_probability));
}
