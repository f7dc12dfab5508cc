/* A plan's figures as one vector, so that any goal or budget is a set of weights. */
#ifndef QORD_FOLD_SCORE_H
#define QORD_FOLD_SCORE_H

#include <math.h>

#include "target/target.h"

/* The resources come first, under their own indices. */
enum {
    SCORE_LATENCY = RESOURCE_COUNT,
    SCORE_MISPLACED, /* tables that would rather be in UltraRAM */
    SCORE_COUNT
};

typedef struct {
    double of[SCORE_COUNT];
} Score;

#define SCORE_NO_CAPS                                                                              \
    ((Score){{INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY}})

static inline Score score_of_resources(Resources resources) {
    Score score = {0};
    for (int r = 0; r < RESOURCE_COUNT; r++)
        score.of[r] = (double)resources.of[r];
    return score;
}

static inline Score score_axis(int axis) {
    Score weights = {0};
    weights.of[axis] = 1;
    return weights;
}

static inline void score_add(Score *sum, Score term) {
    for (int i = 0; i < SCORE_COUNT; i++)
        sum->of[i] += term.of[i];
}

static inline double score_weigh(const Score *weights, const Score *score) {
    double sum = 0;
    for (int i = 0; i < SCORE_COUNT; i++)
        sum += weights->of[i] * score->of[i];
    return sum;
}

static inline bool score_within(const Score *score, const Score *caps) {
    for (int i = 0; i < SCORE_COUNT; i++)
        if (score->of[i] > caps->of[i])
            return false;
    return true;
}

static inline bool score_equal(const Score *a, const Score *b) {
    return score_within(a, b) && score_within(b, a);
}

#endif
