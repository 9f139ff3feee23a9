/* Cross-spectral matrices as a .npy output. */
#ifndef BEAMCAM_MATRIX_OUTPUT_H
#define BEAMCAM_MATRIX_OUTPUT_H

#include "src/io/export/output.h"

/* Writes the band's matrices, with zeros for a microphone that is left out. */
bool matrix_output_save(output *out, const char *path, const bc_config *config, bc_imager *imager,
                        bc_error *error);

#endif
