/* The ops on strings. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <unicase.h>

#include "import/onnx/constant/constant.h"
#include "import/onnx/reorder.h"
#include "import/onnx/string_table.h"

static const char *string_at(const Import *import, const Tensor *tensor, int64_t index) {
    return string_of(import, value_at(tensor, index));
}

static bool check_strings(Import *import) {
    for (size_t i = 0; i < import->node->n_input; i++)
        if (!tensor_has_strings(import->inputs[i]))
            return onnx_refuse(import, "\"%.100s\" must hold strings", import->node->input[i]);
    return true;
}

const Tensor *fold_string_concat(Import *import) {
    Shape shape;
    if (!check_strings(import) ||
        !onnx_broadcast(import, &import->inputs[0]->shape, &import->inputs[1]->shape, &shape))
        return NULL;
    const Tensor *a = tensor_expanded(import, import->inputs[0], &shape);
    const Tensor *b = tensor_expanded(import, import->inputs[1], &shape);
    double *numbers = tensor_room(import, &shape);
    Text text = {import->job};
    for (int64_t i = 0; job_alive(import->job) && i < shape_elements(&shape); i++) {
        text.length = 0;
        text_print(&text, "%s%s", string_at(import, a, i), string_at(import, b, i));
        numbers[i] = string_number(import, text.bytes, text.length);
    }
    return tensor_of_string_numbers(import, shape, numbers);
}

/* Returns the count of pieces, and writes them unless `numbers` is NULL. Without a delimiter, runs
 * of spaces part them. */
static int64_t split(Import *import, const char *text, const char *delimiter, double *numbers) {
    int64_t most_cuts = onnx_integer(import, "maxsplit", -1), count = 0;
    for (bool has_more = *text; has_more && job_alive_after(import->job, 16); count++) {
        if (!*delimiter && !*(text += strspn(text, " ")))
            break;
        const char *end = count == most_cuts ? NULL : strstr(text, *delimiter ? delimiter : " ");
        size_t length = end ? (size_t)(end - text) : strlen(text);
        while (!*delimiter && text[length - 1] == ' ')
            length--;
        if (numbers)
            numbers[count] = string_number(import, text, length);
        has_more = end;
        text += length + (end ? strlen(delimiter) : 0);
    }
    return count;
}

const Tensor *fold_string_split(Import *import) {
    const Tensor *x = import->inputs[0], *given = onnx_attribute_tensor(import, "delimiter");
    const char *delimiter = given ? string_at(import, given, 0) : "";
    double *counts = check_strings(import) ? tensor_room(import, &x->shape) : NULL;
    if (!counts)
        return NULL;
    int64_t count = shape_elements(&x->shape), width = 0;
    for (int64_t i = 0; job_alive(import->job) && i < count; i++) {
        counts[i] = (double)split(import, string_at(import, x, i), delimiter, NULL);
        width = max_i64(width, (int64_t)counts[i]);
    }
    if (import->output_index == 1)
        return tensor_of_values(import, x->shape, (Reals){counts}, true);
    Shape shape = x->shape;
    if (shape.rank++ < SHAPE_MAX_RANK)
        shape.axes[x->shape.rank] = width;
    double *numbers = tensor_room(import, &shape);
    for (int64_t i = 0; job_alive(import->job) && i < count; i++)
        split(import, string_at(import, x, i), delimiter, numbers + i * width);
    return tensor_of_string_numbers(import, shape, numbers);
}

typedef enum { CASE_KEPT, CASE_LOWER, CASE_UPPER } Case;

static double recased(Import *import, double number, Case wanted) {
    const char *text = string_of(import, number);
    size_t length;
    if (wanted == CASE_KEPT)
        return number;
    uint8_t *bytes = (wanted == CASE_LOWER ? u8_tolower : u8_toupper)(
        (const uint8_t *)text, strlen(text), NULL, NULL, NULL, &length);
    if (bytes)
        number = string_number(import, (const char *)bytes, length);
    else
        job_fail(import->job, QORD_BUSY, "there is no memory left");
    free(bytes);
    return number;
}

const Tensor *fold_string_normalizer(Import *import) {
    const Tensor *x = import->inputs[0], *stops = onnx_attribute_tensor(import, "stopwords");
    Case wanted = (Case)onnx_choice(import, "case_change_action", "NONE",
                                    (const char *const[]){"NONE", "LOWER", "UPPER", NULL});
    Case compared = onnx_integer(import, "is_case_sensitive", 0) ? CASE_KEPT : CASE_LOWER;
    int64_t length = shape_elements(&x->shape), count = 0;
    if (!check_strings(import) || x->shape.rank == 0 ||
        axes_product(&x->shape, 0, x->shape.rank - 1) != 1)
        return onnx_refuse(import, "%s is not one row", shape_name(&x->shape).text);
    Map stopped = {0};
    for (int64_t i = 0; stops && job_alive(import->job) && i < shape_elements(&stops->shape); i++)
        map_get(import->job, &stopped,
                &(MapWord){(MapWord)recased(import, value_at(stops, i), compared)}, 1, 1);
    double *numbers = JOB_NEW(import->job, double, length + 1);
    for (int64_t i = 0; job_alive(import->job) && i < length; i++)
        if (!map_find(&stopped, &(MapWord){(MapWord)recased(import, value_at(x, i), compared)}, 1))
            numbers[count++] = recased(import, value_at(x, i), wanted);
    return tensor_of_string_numbers(import, shape_with_row_length(&x->shape, max_i64(count, 1)),
                                    numbers);
}

/* Between a match's steps, each of which may scan the whole string. */
static int poll_job(pcre2_callout_block *block, void *job) {
    return job_alive_after(job, (int64_t)block->subject_length + 1) ? 0 : PCRE2_ERROR_CALLOUT;
}

/* ONNX's patterns are RE2's, whose syntax is a part of PCRE2's. */
const Tensor *fold_regex_full_match(Import *import) {
    const Tensor *x = import->inputs[0], *given = onnx_attribute_tensor(import, "pattern");
    double *matches = check_strings(import) ? tensor_room(import, &x->shape) : NULL;
    /* The limits bound the steps and the kibibytes that one match may take. */
    const char *pattern = job_format(import->job, "(*LIMIT_MATCH=1000000)(*LIMIT_HEAP=4096)%s",
                                     given ? string_at(import, given, 0) : "");
    if (!matches || !pattern)
        return NULL;
    int status;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                     PCRE2_UTF | PCRE2_ANCHORED | PCRE2_ENDANCHORED |
                                         PCRE2_DOLLAR_ENDONLY | PCRE2_AUTO_CALLOUT,
                                     &status, &(PCRE2_SIZE){0}, NULL);
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    if (context)
        pcre2_set_callout(context, poll_job, import->job);
    bool is_sound = code;
    for (int64_t i = 0; is_sound && job_alive(import->job) && i < shape_elements(&x->shape); i++) {
        status = pcre2_match(code, (PCRE2_SPTR)string_at(import, x, i), PCRE2_ZERO_TERMINATED, 0, 0,
                             data, context);
        matches[i] = status >= 0;
        is_sound = status >= PCRE2_ERROR_NOMATCH;
    }
    pcre2_match_context_free(context);
    pcre2_match_data_free(data);
    pcre2_code_free(code);
    if (is_sound)
        return tensor_of_values(import, x->shape, (Reals){matches}, true);
    PCRE2_UCHAR cause[128];
    pcre2_get_error_message(status, cause, sizeof cause);
    return onnx_refuse(import, "its `pattern` cannot be matched: %s", (const char *)cause);
}
