#include "base/nearest.h"

#include <ctype.h>
#include <string.h>

#include "base/arith.h"

enum { COMPARED_CHARS = 48 };

/* Levenshtein distance, blind to letter case. */
static int edit_distance(const char *a, const char *b) {
    int a_length = (int)strnlen(a, COMPARED_CHARS), b_length = (int)strnlen(b, COMPARED_CHARS);
    int row[COMPARED_CHARS + 1];
    for (int j = 0; j <= b_length; j++)
        row[j] = j;
    for (int i = 1; i <= a_length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int replaced = diagonal + differ;
            diagonal = row[j];
            row[j] = min_int(replaced, min_int(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void nearest_offer(Nearest *nearest, const char *name) {
    int distance = edit_distance(nearest->given, name);
    if (!nearest->name || distance < nearest->distance) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

void nearest_offer_all(Nearest *nearest, const char *const *names) {
    for (; *names; names++)
        nearest_offer(nearest, *names);
}
