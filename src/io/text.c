#include "src/io/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 1 << 20 };

/* Reads up to max_bytes and one more, into memory that grows. */
static bool read_bytes(FILE *file, size_t max_bytes, char **text, size_t *size)
{
    for (size_t room = MAX_BYTES + 1;; room = 2 * room < max_bytes + 1 ? 2 * room : max_bytes + 1) {
        char *grown = realloc(*text, room + 1);
        if (!grown)
            return false;
        *text = grown;
        *size += fread(grown + *size, 1, room - *size, file);
        grown[*size] = '\0';
        if (*size < room || *size > max_bytes || strlen(grown) < *size)
            return true;
    }
}

static bool read_whole(const char *path, size_t max_bytes, const char *limit, char **text,
                       bc_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    size_t size = 0;
    const bool has_memory = read_bytes(file, max_bytes, text, &size);
    const int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (!has_memory)
        return FAIL_MEMORY(error);
    if (cause)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", path, strerror(cause));
    if (strlen(*text) < size)
        return FAIL(error, BC_ERROR_INPUT, "%s is not UTF-8 text; save it as plain text in UTF-8",
                    path);
    if (size > max_bytes)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s is over %zu MiB, the limit for %s; is it the right file?", path,
                    max_bytes >> 20, limit);
    const char *start = *text;
    if (text_take(&start, "\xEF\xBB\xBF"))
        memmove(*text, start, strlen(start) + 1);
    return true;
}

char *text_read_long(const char *path, size_t max_bytes, const char *limit, bc_error *error)
{
    char *text = NULL;
    if (read_whole(path, max_bytes, limit, &text, error))
        return text;
    free(text);
    return NULL;
}

char *text_read(const char *path, bc_error *error)
{
    return text_read_long(path, MAX_BYTES, "an array, calibration or option file", error);
}

char *text_next_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    if (!*line)
        return NULL;
    *rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
    *end = '\0';
    return line;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

bool text_take_number(const char **at, double *value)
{
    /* strtod alone would take "0x480" and "nan" too. */
    char digits[64];
    snprintf(digits, sizeof digits, "%.*s", (int)strspn(*at, "+-.0123456789eE"), *at);
    char *end;
    *value = strtod(digits, &end);
    *at += end - digits;
    return end != digits && isfinite(*value);
}

bool text_take(const char **at, const char *word)
{
    const bool is_next = strncmp(*at, word, strlen(word)) == 0;
    *at += is_next ? strlen(word) : 0;
    return is_next;
}

bool text_take_frequency(const char **at, double *frequency_hz)
{
    if (!text_take_number(at, frequency_hz))
        return false;
    *frequency_hz *= text_take(at, "k") || text_take(at, "K") ? 1000 : 1;
    return isfinite(*frequency_hz);
}

bool text_take_mark(const char **at, const char *mark)
{
    const char *after = *at + strspn(*at, " ");
    if (!text_take(&after, mark))
        return false;
    *at = after + strspn(after, " ");
    return true;
}

int text_find_choice(const char *choices, const char *word)
{
    for (int index = 0; *choices; index++) {
        const size_t length = strcspn(choices, "|");
        if (length == strlen(word) && strncasecmp(choices, word, length) == 0)
            return index;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

const char *text_choice(const char *choices, int index, char word[TEXT_CHOICE_SIZE])
{
    for (int i = 0; i < index; i++)
        choices += strcspn(choices, "|") + 1;
    snprintf(word, TEXT_CHOICE_SIZE, "%.*s", (int)strcspn(choices, "|"), choices);
    return word;
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool has_any_extension(const char *path, const char *extensions)
{
    const char *dot = strrchr(path, '.');
    return dot && text_find_choice(extensions, dot) >= 0;
}

const char *text_list_channels(const int *channels, int count, char *text, size_t size)
{
    size_t length = 0;
    text[0] = '\0';
    for (int first = 0, last; first < count; first = last + 1) {
        if (length + sizeof ",1023-1024,..." > size) {
            snprintf(text + length, size - length, ",...");
            break;
        }
        for (last = first; last + 1 < count && channels[last + 1] == channels[last] + 1;)
            last++;
        last = last - first > 1 ? last : first;
        length +=
            snprintf(text + length, size - length, "%s%d", first ? "," : "", channels[first] + 1);
        if (last > first)
            length += snprintf(text + length, size - length, "-%d", channels[last] + 1);
    }
    return text;
}
