#include "support/terminal.h"

#include <string.h>
#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

static bool is_inert(ucs4_t character) {
    return !uc_is_cntrl(character) && !uc_is_property_bidi_control(character);
}

int terminal_write(FILE *stream, const char *text) {
    const uint8_t *at = (const uint8_t *)text, *end = at + strlen(text);
    int columns = 0;
    while (at < end) {
        char shown[16] = "";
        ucs4_t character;
        int length = u8_mbtoucr(&character, at, (size_t)(end - at));
        if (length < 0) {
            length = 1;
            columns += snprintf(shown, sizeof shown, "\\x%02x", *at);
        } else if (is_inert(character)) {
            memcpy(shown, at, (size_t)length);
            columns += uc_width(character, "UTF-8");
        } else {
            columns += snprintf(shown, sizeof shown, "\\u%04x", character);
        }
        if (stream)
            fputs(shown, stream);
        at += length;
    }
    return columns;
}
