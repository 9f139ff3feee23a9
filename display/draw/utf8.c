#include "display/draw/utf8.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Surrogates are no characters, and neither are the codes that Unicode keeps for programs. */
static bool is_character(uint32_t code)
{
    return (code >= ' ' || code == '\n') && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) &&
           (code < 0xFDD0 || code > 0xFDEF) && (code & 0xFFFE) != 0xFFFE;
}

/* The bytes of the first character, or 0 if it is none. */
static size_t measure_character(const unsigned char *bytes)
{
    static const uint32_t least_codes[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (bytes[0] < 0x80)
        return is_character(bytes[0]);
    if (bytes[0] < 0xC0 || bytes[0] > 0xF7)
        return 0;
    const size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code = bytes[0] & 0x7F >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    return code >= least_codes[length] && is_character(code) ? length : 0;
}

char *utf8_mend(const char *text, char *mended, size_t size)
{
    size_t n_written = 0;
    while (*text) {
        const size_t n_good = measure_character((const unsigned char *)text);
        const size_t length = n_good ? n_good : UTF8_GROWTH;
        if (n_written + length >= size)
            break;
        memcpy(mended + n_written, n_good ? text : "\xEF\xBF\xBD", length);
        n_written += length;
        text += n_good ? n_good : 1;
    }
    mended[n_written] = '\0';
    return mended;
}
