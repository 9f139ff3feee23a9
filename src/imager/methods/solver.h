/* One method's way from spectra or matrices to a map, all on the device. Each method is written
 * once, in terms of the back end's operations. */
#ifndef BEAMCAM_SOLVER_H
#define BEAMCAM_SOLVER_H

#include "src/imager/focus/surface.h"

enum { SOLVER_MAX_BUFFERS = 16 };

struct solver {
    const engine *e;
    const method_ops *ops;
    const setup *s;
    int n_pixels;
    buffer *map;
    buffer *shown;  /* the map itself, or its finds drawn as spots */
    buffer *tops;   /* of that */
    buffer *survey; /* likewise */
    /* With a reference distance, finds are scaled where they lie. Any other map stays at the origin
     * for the sake of its peaks, and gets a second one, to which the tops then belong. */
    level_reference reference;
    buffer *referred;

    /* The method sets these. */
    surface *grid;
    find_list finds; /* only where the map is made of them */
    int spot_radius;
    double pitch_rad; /* of the points, where a method solves for them all; as in subgrid.h */
    void *state;

    /* What the functions below have made for it, so that the solver frees them. */
    int n_buffers;
    buffer *buffers[SOLVER_MAX_BUFFERS];
    eigen_plan *eigen;
    steer_plan *pixel_plan;
    setup *own_setup;
};

/* Borrows the engine and the setup until destroyed. */
solver *solver_create(const engine *e, const setup *s, bc_error *error);
void solver_destroy(solver *v);
void solver_queue(const solver *v, pending_blocks pending);

/* For the methods. NULL `values` are zeros. Each but the first may be called once. */
buffer *solver_alloc(solver *v, const float *values, size_t count);
mode_set solver_make_modes(solver *v);
setup *solver_copy_setup(solver *v, bc_error *error);
bool solver_plan_pixels(solver *v, const setup *s, bool remove_diagonal, bc_error *error);

/* Runs a step of a region's bin, downloads the layer that it leaves, and returns the
 * loudest pixel inside. */
int solver_fetch_layer(region_bin *job, void (*queue)(void *job), float *to);
/* What the reference distance multiplies the power at a pixel of the region by. */
double solver_find_gain(const region_bin *job, int pixel);

/* The path from each pixel to the origin. */
void solver_find_ranges(const setup *s, float *ranges_m);

/* For methods that decompose the matrices. Returns whether they have a diagonal, and else says so.
 */
bool solver_check_diagonal(const map_evidence *last, notice_list *out);
/* For those that take the largest modes for sources. Returns false, and says so, if one of them is
 * a single channel's noise. */
bool solver_check_modes(const solver *v, mode_set modes, const map_evidence *last,
                        notice_list *out);

#endif
