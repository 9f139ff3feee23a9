/* Takes a baseline's matrices from those of the sound, and says where the rest is more than chance.
 * docs/maths.md has the formulas. */
#ifndef BEAMCAM_SUBTRACTION_H
#define BEAMCAM_SUBTRACTION_H

#include "src/imager/engine.h"

typedef struct subtraction subtraction;

/* For a setup that subtracts. Borrows the engine and the setup until destroyed. */
subtraction *subtraction_create(const engine *e, const setup *s, bc_error *error);
void subtraction_destroy(subtraction *sub);

/* These two are called inside the back end's `run`. The first needs `earlier`, the slow average,
 * only for a setup with new_s. The second sets negative eigenvalues to 0, for a method that needs
 * that. */
void subtraction_queue(const subtraction *sub, const buffer *matrices, const buffer *earlier);
void subtraction_queue_positive(const subtraction *sub, const buffer *from);

/* Where each leaves its result. The second is NULL unless the method needs it. */
const buffer *subtraction_difference(const subtraction *sub);
const buffer *subtraction_positive(const subtraction *sub);

/* How well the two averages are known. */
typedef struct {
    double n_looks, n_earlier_looks; /* independent ones in each bin */
    double bins_per_look;
    double rarity; /* chance may pass for a source with a probability of exp(-rarity) */
    const double *bin_weights;
} subtraction_scatter;

/* The first must follow each update. The second says whether the difference at a point of the focus
 * exceeds what two takes of the same sound would leave. */
void subtraction_renew(subtraction *sub, subtraction_scatter scatter);
bool subtraction_stands_out(subtraction *sub, focus_point point);

#endif
