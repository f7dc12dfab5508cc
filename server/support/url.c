#include "support/url.h"

#include <ctype.h>
#include <string.h>

Text url_start(Job *job, const char *base) {
    Text url = {job};
    size_t length = strlen(base);
    while (length > 0 && base[length - 1] == '/')
        length--;
    text_append(&url, base, length);
    return url;
}

void url_append(Text *url, const char *text, const char *kept) {
    for (; *text; text++)
        if (isalnum((unsigned char)*text) || strchr("-._~", *text) || strchr(kept, *text))
            text_append(url, text, 1);
        else
            text_print(url, "%%%02X", (unsigned char)*text);
}

const char *url_of_check(Job *job, const char *base, const char *id) {
    Text url = url_start(job, base);
    QordText whole;
    text_print(&url, "/#/checks/");
    url_append(&url, id, "");
    return text_finish(&url, &whole) ? whole.bytes : NULL;
}
