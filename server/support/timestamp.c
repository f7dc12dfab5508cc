#include "support/timestamp.h"

#include <ctype.h>
#include <string.h>

/* Reads the text's start by a pattern in which each run of 'd' is a number, and moves past it. */
static bool read_pattern(const char **text, const char *pattern, int *numbers) {
    for (const char *wanted = pattern; *wanted; wanted++, ++*text) {
        unsigned char found = (unsigned char)**text;
        if (*wanted == 'd' ? !isdigit(found) : toupper(found) != *wanted)
            return false;
        if (*wanted == 'd')
            *numbers = *numbers * 10 + (found - '0');
        else if (wanted > pattern)
            numbers++;
    }
    return true;
}

static int days_in_month(int year, int month) {
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month == 2 ? 28 + is_leap : 30 + (month + month / 8) % 2;
}

/* From the start of the year 0, which was a leap year. */
static int64_t day_number(int year, int month, int day) {
    int64_t days = 365 * (int64_t)year + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    for (int earlier = 1; earlier < month; earlier++)
        days += days_in_month(year, earlier);
    return days + day - 1;
}

/* A '+' that was not escaped in a URL arrives as a space. */
static bool apply_zone(const char *text, Timestamp *time) {
    char sign = *text++;
    int zone[2] = {0};
    if (sign == 'Z' || sign == 'z')
        return !*text;
    if (!sign || !strchr("+ -", sign) || !read_pattern(&text, "dd:dd", zone) || *text)
        return false;
    time->seconds += (sign == '-' ? 60 : -60) * (60 * (int64_t)zone[0] + zone[1]);
    return zone[0] < 24 && zone[1] < 60;
}

bool timestamp_read(const char *text, Timestamp *time) {
    int date[3] = {0}, clock[3] = {0};
    if (!read_pattern(&text, "dddd-dd-dd", date) || date[1] < 1 || date[1] > 12 || date[2] < 1 ||
        date[2] > days_in_month(date[0], date[1]))
        return false;
    *time = (Timestamp){86400 * (day_number(date[0], date[1], date[2]) - day_number(1970, 1, 1))};
    if (!*text)
        return true;
    if (!read_pattern(&text, "Tdd:dd:dd", clock) || clock[0] > 23 || clock[1] > 59 || clock[2] > 60)
        return false;
    time->seconds += 3600 * clock[0] + 60 * clock[1] + clock[2];
    if (*text == '.' && isdigit((unsigned char)text[1]))
        while (isdigit((unsigned char)*++text))
            time->has_fraction |= *text != '0';
    return apply_zone(text, time);
}
