#include "import/onnx/string_table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "import/onnx/values.h"

double string_number(Import *import, const char *bytes, size_t length) {
    Job *job = import->job;
    StringTable *table = import->strings;
    if (length && memchr(bytes, '\0', length))
        onnx_refuse(import, "a string cannot hold a NUL");
    char *text =
        length && job_alive_after(job, (int64_t)length) ? JOB_NEW(job, char, length + 1) : NULL;
    int *number =
        text ? map_get_named(job, &table->numbers, memcpy(text, bytes, length), sizeof *number)
             : NULL;
    if (number && !*number && list_append(job, &table->texts, text))
        *number = table->texts.count;
    return number ? *number : 0;
}

const char *string_of(const Import *import, double number) {
    const List *texts = &import->strings->texts;
    return number >= 1 && number <= texts->count ? texts->items[(int)number - 1] : "";
}

const Tensor *tensor_of_string_numbers(Import *import, Shape shape, const double *numbers) {
    return tensor_of_data_type(import, tensor_of_values(import, shape, (Reals){numbers}, false),
                               DATA_TYPE(STRING));
}

const Tensor *tensor_of_strings(Import *import, Shape shape, const ProtobufCBinaryData *strings) {
    double *numbers = tensor_room(import, &shape);
    for (int64_t i = 0; job_alive(import->job) && i < shape_elements(&shape); i++)
        numbers[i] = string_number(import, (const char *)strings[i].data, strings[i].len);
    return tensor_of_string_numbers(import, shape, numbers);
}

/* ONNX leaves the count of digits open. This is onnxruntime's. */
const Tensor *tensor_printed(Import *import, const Tensor *numbers) {
    double *values = tensor_copied_values(import, numbers);
    for (int64_t i = 0; job_alive(import->job) && i < shape_elements(&numbers->shape); i++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.*g", numbers->is_integer ? 20 : 8, values[i]);
        const char *text = isfinite(values[i]) ? digits
                           : isnan(values[i])  ? "NaN"
                           : values[i] > 0     ? "INF"
                                               : "-INF";
        values[i] = string_number(import, text, strlen(text));
    }
    return tensor_of_string_numbers(import, numbers->shape, values);
}

const Tensor *tensor_parsed(Import *import, const Tensor *strings) {
    double *values = tensor_copied_values(import, strings);
    for (int64_t i = 0; job_alive(import->job) && i < shape_elements(&strings->shape); i++) {
        const char *text = string_of(import, values[i]);
        char *end;
        values[i] = strtod(text, &end);
        if (end == text || *end)
            return onnx_refuse(import, "\"%.100s\" is not a number", text);
    }
    return tensor_of_values(import, strings->shape, (Reals){values}, false);
}
