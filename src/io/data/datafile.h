/* Sound, matrices or positions as an array of numbers: in a .npy, a .mat or an HDF5 file, or in the
 * caller's memory. It is read a stretch of one axis at a time. docs/files.md has the rules. */
#ifndef BEAMCAM_DATAFILE_H
#define BEAMCAM_DATAFILE_H

#include "src/common/notice.h"
#include "src/io/data/numbers.h"

#include <limits.h>

/* What to look for in a file that holds several things. One that lacks it may give another. */
typedef enum { DATA_SOUND, DATA_MATRICES, DATA_POSITIONS } data_kind;

enum { AXIS_UNKNOWN = -1 };

/* What a benchmark file says of its measurement, whose values are in pascals. */
typedef struct {
    int n_mics; /* 0: not stated */
    double positions_m[BC_MAX_MICS][3];
    double speed_m_s; /* NaN: not stated */
    double mach[3];
    char flow_type[64]; /* such as "open jet", or "" */
} measurement;

typedef struct {
    const char *name;  /* for messages */
    number_view whole; /* its values are NULL unless they are all in memory */
    /* Such as "values of type <f4 in the shape (8, 100)". */
    char found[64 + NUMBERS_SHAPE_SIZE];
    /* That along which time, frequency or the microphones run, where the format says so. */
    int axis;
    bool reads_anywhere; /* by datafile_read */
    notice_bunch warnings;
    const measurement *measured; /* or NULL */

    double rate_hz;        /* of sound; NaN if it is not stated */
    const char *rate_name; /* what the file calls it */
    const char *no_rate;   /* why there is none, to follow "since" */

    const double *frequencies_hz; /* of matrices, one for each; NULL if they are not stated */
    double scale;                 /* turns them into mean squares */
    bool is_conjugate;            /* of X_m conj(X_n) */
} data_facts;

typedef struct datafile datafile;

/* Parts FILE.mat:NAME. Returns the variable's name, or NULL where `name` is just a path. */
const char *datafile_split_name(const char *name, char path[PATH_MAX]);

/* Whether a name is that of such a file, by its first bytes or its extension. */
bool datafile_is_named(const char *name);

/* Both borrow the name until closed, and the second the values, whose first axis is data_facts'. */
datafile *datafile_open(const char *name, data_kind wanted, bc_error *error);
datafile *datafile_wrap(const char *name, const number_view *values, bc_error *error);
void datafile_close(datafile *file);

const data_facts *datafile_describe(const datafile *file);

/* Whether the numbers can be no sound, and so are meant as matrices. */
bool datafile_has_matrices(const datafile *file);

/* Steps of an axis, which it must have, with that axis moved to the front. They are valid until the
 * next call. The caller has made sure that the other axes are of a size to hold in memory. */
bool datafile_view(datafile *file, int axis, int64_t first, int64_t count, number_view *part,
                   bc_error *error);

/* The same where it reads anywhere, for several threads at once. `room` holds the part. */
bool datafile_read(const datafile *file, int axis, int64_t first, int64_t count, void *room,
                   number_view *part, bc_error *error);

#endif
