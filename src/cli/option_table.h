/* The one list of options, from which they are read, explained and stored. */
#ifndef BEAMCAM_OPTION_TABLE_H
#define BEAMCAM_OPTION_TABLE_H

#include "src/cli/options.h"

typedef struct option option;

/* Returns false if the text is not what option.form and option.expected describe. A switch gets
 * "" or "no-". */
typedef bool option_reader(const option *row, const char *text, options *to);

struct option {
    const char *name; /* without its dashes; NULL in a row whose `help` is a heading */
    const char *form; /* of the value; NULL for a switch */
    unsigned commands;
    const char *fallback; /* the default, as a user would type it; or NULL */
    const char *help;
    option_reader *read;
    size_t offset;        /* of the field in `options` that a general reader fills */
    double least, most;   /* for a general reader of numbers */
    const char *expected; /* where the form and those bounds do not say enough */
    bool is_path;         /* in an option file, it is relative to that file */
    bool is_unstored;     /* it does not shape the picture */
};

extern const option option_table[];
extern const int n_option_rows;

#endif
