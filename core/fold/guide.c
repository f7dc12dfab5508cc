#include "fold/guide.h"

#include <stdlib.h>

enum { MOST_SORTED_BY_INSERTION = 24, CHOICES_BETWEEN_CHECKS = 256 };

static int compare_ranked(const void *a, const void *b) {
    const Ranked *left = a, *right = b;
    return left->key != right->key ? (left->key > right->key) - (left->key < right->key)
                                   : left->index - right->index;
}

/* Most lists are a handful long, where qsort's own overhead is most of the work. */
void sort_ranked(Ranked *ranked, int count) {
    if (count > MOST_SORTED_BY_INSERTION) {
        qsort(ranked, (size_t)count, sizeof *ranked, compare_ranked);
        return;
    }
    for (int i = 1; i < count; i++) {
        Ranked next = ranked[i];
        int at = i;
        for (; at > 0 && compare_ranked(&ranked[at - 1], &next) > 0; at--)
            ranked[at] = ranked[at - 1];
        ranked[at] = next;
    }
}

static Job *job_of(const Space *space) {
    return space->forest->design->job;
}

bool guide_new(const Space *space, Guide *guide) {
    Job *job = job_of(space);
    int count = space->forest->variable_count;
    *guide =
        (Guide){.subtrees = JOB_RAW(job, double *, count), .shares = JOB_RAW(job, double *, count)};
    for (int i = 0; i < count && !job_failed(job); i++) {
        int parent = space->forest->variables[i].parent;
        guide->subtrees[i] = JOB_RAW(job, double, space->domains[i].choice_count);
        guide->shares[i] =
            JOB_RAW(job, double, parent < 0 ? 1 : space->domains[parent].choice_count);
    }
    return !job_failed(job);
}

/* A variable's widths by the least that each can cost, cheapest first. */
static Ranked *rank_widths(const Guide *guide, const Space *space, int variable) {
    const Domain *domain = &space->domains[variable];
    Ranked *widths = JOB_RAW(job_of(space), Ranked, domain->width_count);
    if (!widths)
        return NULL;
    for (int w = 0; w < domain->width_count; w++)
        widths[w] = (Ranked){INFINITY, w};
    for (int c = 0; c < domain->choice_count; c++) {
        double *least = &widths[domain->choices[c].width].key;
        *least = min_real(*least, guide->subtrees[variable][c]);
    }
    sort_ranked(widths, domain->width_count);
    return widths;
}

static bool weighs_links(const Score *weights) {
    return weights->of[RESOURCE_LUT] > 0 || weights->of[RESOURCE_FF] > 0 ||
           weights->of[RESOURCE_BRAM] > 0 || weights->of[SCORE_LATENCY] > 0;
}

static double least_share(const Guide *guide, const Space *space, int variable,
                          const Ranked *widths, const Choice *reader, int64_t *work) {
    const Domain *domain = &space->domains[variable];
    const Operand *link = space->forest->variables[variable].exits.items[0];
    if (!weighs_links(&guide->weights))
        return widths[0].key;
    double least = INFINITY;
    for (int w = 0; w < domain->width_count && widths[w].key < least; w++, ++*work) {
        Score score = space_link_score(space, link, widths[w].index, reader);
        least = min_real(least, widths[w].key + score_weigh(&guide->weights, &score));
    }
    return least;
}

static void share_with_parent(Guide *guide, const Space *space, int variable, const Ranked *widths,
                              int64_t *work) {
    int parent = space->forest->variables[variable].parent;
    const Domain *readers = &space->domains[parent];
    double *shares = guide->shares[variable];
    for (int c = 0; c < readers->choice_count; c++) {
        if (c % CHOICES_BETWEEN_CHECKS == CHOICES_BETWEEN_CHECKS - 1 && !job_alive(job_of(space)))
            return;
        const Choice *reader = &readers->choices[c];
        bool repeats = c > 0 && reader->pair == reader[-1].pair;
        shares[c] =
            repeats ? shares[c - 1] : least_share(guide, space, variable, widths, reader, work);
        guide->subtrees[parent][c] += shares[c];
    }
}

bool guide_solve(Guide *guide, const Space *space, Score weights, int64_t *work) {
    Job *job = job_of(space);
    int count = space->forest->variable_count;
    guide->weights = weights;
    guide->bound = 0;
    for (int i = 0; i < count; i++)
        for (int c = 0; c < space->domains[i].choice_count; c++)
            guide->subtrees[i][c] = score_weigh(&weights, &space->domains[i].choices[c].score);
    for (int i = 0; i < count; i++) {
        ArenaMark mark = arena_mark(&job->arena);
        const Ranked *widths = rank_widths(guide, space, i);
        if (!widths)
            return false;
        if (space->forest->variables[i].parent < 0)
            guide->bound += guide->shares[i][0] = widths[0].key;
        else
            share_with_parent(guide, space, i, widths, work);
        arena_rewind(&job->arena, mark);
    }
    return job_alive(job);
}

Score *exit_scores(const Space *space, int variable, const int *picks, int64_t *work) {
    const Domain *domain = &space->domains[variable];
    const List *exits = &space->forest->variables[variable].exits;
    Score *scores = JOB_NEW(job_of(space), Score, domain->width_count);
    for (int i = 0; scores && i < exits->count; i++) {
        const Operand *link = exits->items[i];
        int reader = space->forest->variable_of[link->reader->index];
        const Choice *picked = &space->domains[reader].choices[picks[reader]];
        for (int w = 0; w < domain->width_count; w++, ++*work)
            score_add(&scores[w], space_link_score(space, link, w, picked));
    }
    return scores;
}

double guide_rise(const Guide *guide, const Space *space, int variable, const int *picks,
                  int choice, const Score *exits) {
    int parent = space->forest->variables[variable].parent;
    return guide->subtrees[variable][choice] + score_weigh(&guide->weights, exits) -
           guide->shares[variable][parent < 0 ? 0 : picks[parent]];
}

bool guide_pick(const Guide *guide, const Space *space, int *picks, int64_t *work) {
    Arena *arena = &job_of(space)->arena;
    for (int i = space->forest->variable_count - 1; i >= 0; i--) {
        const Domain *domain = &space->domains[i];
        ArenaMark mark = arena_mark(arena);
        const Score *exits = exit_scores(space, i, picks, work);
        double least = INFINITY;
        if (!exits)
            return false;
        for (int c = 0; c < domain->choice_count; c++) {
            double rise = guide_rise(guide, space, i, picks, c, &exits[domain->choices[c].width]);
            if (rise < least) {
                least = rise;
                picks[i] = c;
            }
        }
        arena_rewind(arena, mark);
    }
    return true;
}
