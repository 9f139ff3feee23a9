/* The imager's state, for the two files that make up its public functions: imager.c changes it, and
 * results.c reads it. */
#ifndef BEAMCAM_IMAGER_H
#define BEAMCAM_IMAGER_H

#include "src/imager/hearing.h"
#include "src/imager/methods/region.h"
#include "src/imager/reading.h"

typedef struct {
    setup *s;
    hearing heard; /* zeros in an imager that shares another's */
    mapper *m;
    reading *r;
    region_meter *meter; /* of the region that was last asked for, or NULL */
} stages;

struct bc_imager {
    stages now;
    bc_imager *source; /* the one that hears: itself, unless it shares */
    int n_users;       /* of a source: its caller, and the imagers that share it */
    /* A source counts each change to its sound or settings. An imager is up to date while this is
     * what its source's count was at its last update. */
    int64_t n_changes, updated_at;
    bool is_spoilt; /* the last update was cancelled half way */
    notice_list notices;
};

/* The matrices of an imager's band, which hold every whole block so far. `from` gets the analysis
 * that they belong to. */
const buffer *imager_settle_matrices(bc_imager *imager, const analysis **from, bc_error *error);

bool imager_check_bins(const bc_imager *imager, int n_bins, bc_error *error);

#endif
