/* Counts the nodes that a lattice needs, before any sound arrives.
 *
 * Interpolating w^H C w from nodes j with weights L_j errs by trace(C E), where
 * E = sum_j L_j w_j w_j^H - w w^H. For any sound that is at most trace(C) |E|, with the Frobenius
 * norm: the mean microphone power times M |E|. |E| comes from inner products of steering vectors.
 * It is measured at the band's top bin, midway between nodes, along several lines of each axis,
 * and an axis gets the fewest nodes that hold the limit on all its lines.
 *
 * A field w^H X errs by e^H X, with e = sum_j L_j w_j - w. Its power then errs by at most
 * 2 |e| |w| |X|^2, which is measured in the same way. */
#ifndef BEAMCAM_PROOF_H
#define BEAMCAM_PROOF_H

#include "src/imager/focus/nodes.h"

/* Sets each axis's n_nodes. Fails only for want of memory. */
bool proof_count_nodes(const setup *s, thread_pool *threads, double top_hz, axis *across, axis *up);

#endif
