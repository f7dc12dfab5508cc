/* A sweep's points as rows of CSV: the index, a column for each axis, then the figures. */
#ifndef QORD_CLI_SWEEP_CSV_H
#define QORD_CLI_SWEEP_CSV_H

#include <jansson.h>
#include <stdio.h>

/* `values` is any point's. */
void sweep_csv_heading(FILE *stream, json_t *values);
/* A line of the type `point` or `error`, or a point of the front. */
void sweep_csv_row(FILE *stream, json_t *point);

#endif
