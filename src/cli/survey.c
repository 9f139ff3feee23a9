#include "src/cli/survey.h"

#include <stdio.h>

/* Larger arrays have beams that this grid would miss, low side lobes, and a high cost. */
enum { WIDTH = 121, HEIGHT = 61, MAX_MICS = 128, N_PEAKS = 16 };
static const double step_rad = 2 * M_PI / (WIDTH - 1);
static const double about_as_loud = 0.8; /* 1 dB */

static bool is_flat(const mic_array *array, double aperture_m)
{
    for (int m = 0; m < array->n_mics; m++)
        if (fabs(array->positions_m[m][2] - array->positions_m[0][2]) > 0.1 * aperture_m)
            return false;
    return true;
}

static bool is_outside(const bc_spot *spot, const bc_info *view)
{
    const double reach = view->distance_m / spot->z_m,
                 margin_m = step_rad * view->distance_m * reach;
    const double x_m = spot->x_m * reach, y_m = spot->y_m * reach;
    return spot->z_m <= 0 || x_m < view->across[0] - margin_m || x_m > view->across[1] + margin_m ||
           (view->height > 1 && (y_m < view->up[0] - margin_m || y_m > view->up[1] + margin_m));
}

bool survey_outside(imaging *job, bc_spot *loudest, bc_error *error)
{
    bc_info view = {.size = sizeof view};
    bc_imager_info(job->imager, &view);
    loudest->power = 0;
    if (view.focus == BC_FOCUS_SPHERE || view.distance_m < view.aperture_m ||
        view.n_mics > MAX_MICS)
        return true;
    bc_config around = job->config;
    around.focus = BC_FOCUS_SPHERE;
    around.width = WIDTH, around.height = HEIGHT;
    around.sampling = BC_SAMPLING_EXACT;
    bc_spot peaks[N_PEAKS] = {{.size = sizeof *peaks}};
    if (!bc_imager_configure(job->imager, &around, error) ||
        !bc_imager_update(job->imager, NULL, error))
        return false;
    const int count = bc_imager_peaks(job->imager, 10, peaks, N_PEAKS, error);
    /* Behind a flat array lies only the image of what is in front. */
    const bool sees_behind = !is_flat(&job->microphones.mics.array, view.aperture_m);
    for (int i = count - 1; i >= 0; i--)
        if (is_outside(&peaks[i], &view) && (sees_behind || peaks[i].z_m > -1e-6))
            *loudest = peaks[i];
    return count >= 0 && bc_imager_configure(job->imager, &job->config, error);
}

void survey_warn(imaging *job, const bc_spot *outside, char *text, size_t size)
{
    if (job->peak_power == 0 || outside->power < about_as_loud * job->peak_power)
        return;
    snprintf(
        text, size,
        "a direction outside the view, at azimuth %.0f and elevation %.0f degrees, reads %.1f %s: "
        "the peaks here may be its ghosts; look with --sphere, or with a lower --band",
        to_degrees(outside->azimuth_rad), to_degrees(outside->elevation_rad),
        level_from_power(job->unit, outside->power), job->unit.name);
    imaging_warn(job, text);
}
