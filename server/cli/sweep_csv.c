#include "cli/sweep_csv.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "support/buffer.h"

static const char *const figures[] = {
    "target_name",        "clock_mhz",         "fits",
    "lut_estimated",      "ff_estimated",      "dsp_estimated",
    "bram_36k_estimated", "uram_estimated",    "latency_cycles",
    "interval_cycles",    "frames_per_second", "critical_path_estimate_ns",
    "meets_timing",       "meets_interval",    NULL};

/* A spreadsheet would run a cell that starts like a formula, but not after an apostrophe. */
static void write_text(FILE *stream, const char *text) {
    Buffer cell = {0};
    if (text[0] && strchr("=+-@\t\r", text[0]))
        buffer_append(&cell, "'", 1);
    buffer_append(&cell, text, strlen(text));
    csv_fwrite(stream, buffer_text(&cell).bytes, cell.length);
    buffer_free(&cell);
}

static void write_cell(FILE *stream, const json_t *value) {
    const size_t format = JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(12);
    fputc(',', stream);
    if (json_is_string(value)) {
        write_text(stream, json_string_value(value));
    } else if (json_is_object(value) || json_is_array(value)) {
        char *text = json_dumps(value, format);
        write_text(stream, text ? text : "");
        free(text);
    } else if (value) {
        json_dumpf(value, stream, format);
    }
}

void sweep_csv_heading(FILE *stream, json_t *values) {
    const char *axis;
    json_t *value;
    fputs("index", stream);
    json_object_foreach(values, axis, value) {
        fputc(',', stream);
        write_text(stream, axis);
    }
    for (const char *const *name = figures; *name; name++)
        fprintf(stream, ",%s", *name);
    fputs(",error\n", stream);
}

void sweep_csv_row(FILE *stream, json_t *point) {
    const char *axis;
    json_t *value;
    json_dumpf(json_object_get(point, "index"), stream, JSON_ENCODE_ANY);
    json_object_foreach(json_object_get(point, "values"), axis, value) {
        write_cell(stream, value);
    }
    for (const char *const *name = figures; *name; name++)
        write_cell(stream, json_object_get(point, *name));
    write_cell(stream, json_object_get(point, "detail"));
    fputc('\n', stream);
}
