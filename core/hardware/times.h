/* The earliest and the latest cycle in which each step of each unit can take its last beat. */
#ifndef QORD_HARDWARE_TIMES_H
#define QORD_HARDWARE_TIMES_H

#include "hardware/schedule.h"

typedef struct {
    const Design *design;
    const Fold *folds;
    const Schedule *schedule; /* its links are filled in */
    /* Where a reader waits only for every few rows, those between are spread evenly, and are not
     * each as late as can be. That keeps the runs long. */
    bool smooths;
    Polyline scratch[3];
    const Polyline *paces;   /* the earliest times, during times_just_in_time */
    int64_t settling_frames; /* before the times of the last times_earliest do repeat */
} Timer;

/* Each step as soon as possible, by unit index. With `latest`, sources are no earlier than there,
 * and nor are units that only give again what their buffers keep. With a `period`, the times can
 * repeat at that distance. Returns the cycle of the last output. */
int64_t times_earliest(Timer *timer, const Polyline *latest, int64_t period, Polyline *times);
/* Each step as late as it can be without moving the last output past `end`. */
void times_latest(Timer *timer, const Polyline *earliest, int64_t end, int64_t period,
                  Polyline *times);
/* The same, but without moving any output. Units that are faster than their producers then do not
 * fall behind and catch up, which would fill the buffer that is held back before them. */
void times_just_in_time(Timer *timer, const Polyline *earliest, int64_t end, int64_t period,
                        Polyline *times);
/* Fills in the span's weights, as recurrence.h has them. */
void times_weigh(const Timer *timer, const Recurrent *span, int64_t *weights);

#endif
