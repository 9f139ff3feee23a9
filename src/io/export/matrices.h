/* Files of cross-spectral matrices: a complex .npy of shape (frequencies, channels, channels). */
#ifndef BEAMCAM_MATRICES_H
#define BEAMCAM_MATRICES_H

#include "src/io/export/npy.h"
#include "src/io/export/output.h"

typedef struct {
    const char *path;
    npy_file file;
    int n_frequencies, n_channels;
    int n_rows, rows[BC_MAX_MICS]; /* in the file: that of each channel, or -1 */
    double frequencies_hz[BC_MAX_BINS];
} matrix_file;

/* `frequencies` is F1,F2,... or FIRST:LAST, or NULL. Borrows the path until closed. */
matrix_file *matrices_open(const char *path, const char *frequencies, bc_error *error);
void matrices_close(matrix_file *given);

/* Counts channels that the file has no rows for, and which read as zeros. */
void matrices_add_absent(matrix_file *given, const bool *is_absent, int n_channels);

/* Checks the matrices of an imager's band, and gives it those of the configuration's channels and
 * gains. */
bool matrices_give(const matrix_file *given, const bc_config *config, bc_imager *imager,
                   bc_error *error);

/* A channel's diagonal, summed over the band. */
double matrices_find_power(const matrix_file *given, const bc_info *info, int channel);

/* Writes the band's matrices, with zeros for a microphone that is left out. */
bool matrices_save(output *out, const char *path, const bc_config *config, bc_imager *imager,
                   bc_error *error);

#endif
