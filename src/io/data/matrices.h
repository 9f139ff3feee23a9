/* Cross-spectral matrices as input, from a data file or from memory. */
#ifndef BEAMCAM_MATRICES_H
#define BEAMCAM_MATRICES_H

#include "src/io/data/datafile.h"

/* All that it points to is borrowed until the matrices are closed. */
typedef struct {
    const char *name;        /* a path, or what messages call `values` */
    const char *frequencies; /* F1,F2,... or FIRST:LAST; NULL for those of the file */
    number_view values; /* unless NULL, these are the matrices: (frequencies, channels, channels) */
    /* If not NULL, these serve where neither `frequencies` nor the file has any. */
    const double *usual_hz;
    int n_usual;
} matrix_spec;

typedef struct {
    const char *name;
    datafile *file;
    int frequency_axis; /* AXIS_UNKNOWN for one matrix alone */
    int n_frequencies, n_channels;
    int n_rows, rows[BC_MAX_MICS]; /* in the file: that of each channel, or -1 */
    double frequencies_hz[BC_MAX_BINS];
    double powers[BC_MAX_MICS]; /* each channel's diagonal, summed over the band last given */
} matrix_file;

/* Whether an input is meant as matrices, and not as sound. Fails if it cannot be opened. */
bool matrices_detect(const matrix_spec *spec, bool *are_matrices, bc_error *error);

matrix_file *matrices_open(const matrix_spec *spec, bc_error *error);
void matrices_close(matrix_file *given);

/* Counts channels that the file has no rows for, and which read as zeros. */
void matrices_add_absent(matrix_file *given, const bool *is_absent, int n_channels);

/* Checks so many matrices, and copies those of the configuration's channels and gains. */
bool matrices_copy(matrix_file *given, const bc_config *config, int first, int n_bins, float *to,
                   bc_error *error);

/* Gives an imager such copies of its band. */
bool matrices_give(matrix_file *given, const bc_config *config, bc_imager *imager, bc_error *error);

/* Fills `info`, and returns room for the matrices of the imager's band, which the caller frees. */
float _Complex *matrices_alloc_band(const bc_imager *imager, bc_info *info, bc_error *error);

#endif
