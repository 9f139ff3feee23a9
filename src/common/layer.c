#include "src/common/layer.h"

#include <math.h>

static const double least_gap_m = 1e-3, farthest_m = 1e5;

bool layer_resolve(shear_layer *layer, double z_m, const double mach[3], const double *positions_m,
                   int n_mics, bc_error *error)
{
    if (!(fabs(z_m) <= farthest_m))
        return FAIL(error, BC_ERROR_SETTING, "--shear-layer is at z = %g m; keep it within %g m",
                    z_m, farthest_m);
    if (mach[2] != 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "--flow has Mach %g along z, which goes through the shear layer; give a flow "
                    "along it, such as --flow %g,%g,0",
                    mach[2], hypot(mach[0], mach[1]) > 0 ? mach[0] : mach[2], mach[1]);
    *layer = (shear_layer){z_m > positions_m[2] ? 1 : -1, z_m};
    for (size_t m = 0; m < (size_t)n_mics; m++)
        if (layer->side * (z_m - positions_m[3 * m + 2]) < least_gap_m)
            return FAIL(
                error, BC_ERROR_SETTING,
                "--shear-layer %g goes through the array, which has a microphone at z = %g m; "
                "put it between the array and the flow, or leave it out if the array stands in the "
                "flow",
                z_m, positions_m[3 * m + 2]);
    if (layer->side * z_m < least_gap_m)
        return FAIL(error, BC_ERROR_SETTING,
                    "--shear-layer %g puts the origin, where levels are taken, into the flow; add "
                    "--centre, and measure the layer and the focus from the array's middle",
                    z_m);
    return true;
}
