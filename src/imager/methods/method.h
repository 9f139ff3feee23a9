/* The descriptor of a method: its traits, and the functions that a solver calls. A new method is
 * one file that fills this in, and one row in methods.c. */
#ifndef BEAMCAM_METHOD_H
#define BEAMCAM_METHOD_H

#include "kernels/backend.h"
#include "src/common/notice.h"

typedef struct solver solver;

typedef enum {
    PENDING_NONE,     /* the steered average stands as it is */
    PENDING_VECTORS,  /* a few new blocks, in `spectra` */
    PENDING_MATRICES, /* in `matrices` */
    N_PENDING_KINDS
} pending_kind;

/* What one frame has to steer. */
typedef struct {
    pending_kind kind;
    int n_blocks; /* still to be transformed */
    const buffer *spectra, *matrices;
    bool has_changed; /* since the frame before */
} pending_blocks;

/* What a method needs to know of the last map, to say where it cannot be trusted. */
typedef struct {
    double n_blocks;      /* of equal weight, that would average as well */
    const char *for_more; /* tells the user how to get more of them */
    bool has_diagonal;    /* false for given matrices whose diagonal was cleared */
    double shortfall_db;  /* of its peak below that of delay and sum; 0 where there is no source */
    const double *bin_powers; /* [band.count] */
} map_evidence;

/* One bin of a region, for a solver that covers only that region. */
typedef struct {
    const solver *part;
    const buffer *matrices;
    bin_run bin;
    const bool *is_inside; /* for each pixel: only these count */
    bool sums_power;       /* by source power integration */
    float *weights;        /* [n_pixels]: the room that each stands for, in that sum */
    double reference_m, absorption;
    float *ranges_m;           /* [n_pixels], unless reference_m is 0 */
    const buffer *layer;       /* where the last step left its result */
    buffer *source;            /* [n_mics], complex; it and the next two are room to work in */
    float *values, *of_source; /* [n_pixels] */
} region_bin;

typedef struct {
    bc_method_facts facts;
    bool is_linear;      /* in the matrices: it may sum bins, or blocks, before or after steering */
    bool bends_bins;     /* by a curve, each by itself; it keeps the diagonal */
    bool levels_bins;    /* each counts alike, however loud it is */
    bool counts_sources; /* n_sources is how many modes it takes for signal */
    int n_noise_modes;   /* that must be left beside those */
    int iterations_per_mic;                    /* by default; 0 for a fixed number */
    double extra_values, extra_values_per_bin; /* of memory, beyond what every method needs */

    size_t state_size; /* of solver.state, which starts as zeros */
    bool (*prepare)(solver *v, bc_error *error);
    void (*end)(solver *v); /* frees what its state points to, after a failure too; may be NULL */
    /* A method has one of these two. The first is called inside the back end's `run`. It fills the
     * map and its tops, or the finds if there are any; and with the air's absorption, the referred
     * map. The second may wait for the device, and fills the finds. */
    void (*queue)(const solver *v, const pending_blocks *pending);
    bool (*solve)(solver *v, const buffer *matrices, bc_error *error);
    /* The power of a region in one bin. NULL where the map is made of finds, which are summed. */
    double (*measure_bin)(region_bin *job);
    /* These two may be NULL. */
    bool (*check_region)(const solver *v, const bc_region *region, bc_error *error);
    void (*advise)(const solver *v, const map_evidence *last, notice_list *out);
} method;

#endif
