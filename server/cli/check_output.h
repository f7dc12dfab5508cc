/* Checks, written for people and for CI systems. */
#ifndef QORD_CLI_CHECK_OUTPUT_H
#define QORD_CLI_CHECK_OUTPUT_H

#include <jansson.h>
#include <stdio.h>

/* `checks` lists replies of POST /checks, each with its `url`. In the place of one that could not
 * be made stands an object with its `design`, the `status` "error", and `reasons`. */
typedef void CheckWriter(FILE *stream, const json_t *checks);

/* The first writes to standard output, whatever the stream. */
CheckWriter check_write_text, check_write_markdown, check_write_junit, check_write_json;

#endif
