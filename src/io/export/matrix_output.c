#include "src/io/export/matrix_output.h"

#include "src/io/data/matrices.h"
#include "src/io/export/npy.h"

#include <complex.h>
#include <stdlib.h>

bool matrix_output_save(output *out, const char *path, const bc_config *config, bc_imager *imager,
                        bc_error *error)
{
    bc_info info;
    float complex *matrices = matrices_alloc_band(imager, &info, error);
    if (!matrices || !bc_imager_csm(imager, info.n_bins, (float *)matrices, error) ||
        !output_open(out, path, error)) {
        free(matrices);
        return false;
    }
    npy_write_header(out->file,
                     &(npy_layout){"<c8", 3, {info.n_bins, config->n_mics, config->n_mics}});
    const float complex *next = matrices, zero = 0;
    for (int k = 0; k < info.n_bins; k++)
        for (int m = 0; m < config->n_mics; m++)
            for (int n = 0; n < config->n_mics; n++)
                fwrite(config->gains[m] != 0 && config->gains[n] != 0 ? next++ : &zero, sizeof zero,
                       1, out->file);
    free(matrices);
    return output_close(out, true, error);
}
