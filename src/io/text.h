/* Small text files, and the numbers that people type. */
#ifndef BEAMCAM_TEXT_H
#define BEAMCAM_TEXT_H

#include "src/common/error.h"

/* A whole UTF-8 file of up to 1 MiB, without its byte-order mark. Freed by free(). */
char *text_read(const char *path, bc_error *error);
/* The same with a higher limit. `limit` says what kind of file that is for. */
char *text_read_long(const char *path, size_t max_bytes, const char *limit, bc_error *error);

/* Cuts the next line off `*rest`, whatever its line end is. Returns NULL after the last. */
char *text_next_line(char **rest);

/* Cuts white space off both ends. */
char *text_trim(char *text);

/* Reads a finite decimal number and moves `*at` past it. */
bool text_take_number(const char **at, double *value);
/* The same, with k for thousands. */
bool text_take_frequency(const char **at, double *frequency_hz);

/* Moves `*at` past `word` if that comes next. */
bool text_take(const char **at, const char *word);

/* The same, with any spaces on either side. */
bool text_take_mark(const char **at, const char *mark);

/* Choices are listed as "first|second|third". The place of a word, in either case, or -1; and the
 * word at a place, which is put into `word` and returned. */
enum { TEXT_CHOICE_SIZE = 32 };
int text_find_choice(const char *choices, const char *word);
const char *text_choice(const char *choices, int index, char word[TEXT_CHOICE_SIZE]);

enum { TEXT_CHANNELS_SIZE = 5 * BC_MAX_MICS }; /* holds any list */

/* Writes channels, which count from 0, as options take them: "3,7-9". A list that does not fit ends
 * in "...". Returns `text`. */
const char *text_list_channels(const int *channels, int count, char *text, size_t size);

/* Whether a path ends in an extension such as ".png", in either case. */
bool has_extension(const char *path, const char *extension);
/* The same for several, which are listed as ".png|.csv". */
bool has_any_extension(const char *path, const char *extensions);

#endif
