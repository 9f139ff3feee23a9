/* The pattern |mean of exp(i kappa (u - z) . m)|^2 is followed along rays from the axis outwards.
 * The main lobe ends at a ray's first minimum. */
#include "src/toolkit/checks/pattern.h"

#include <math.h>

enum { LEAST_STEPS = 32, MOST_STEPS = 400, LEAST_RAYS = 72, MOST_RAYS = 360, HALVINGS = 20 };

static double respond(const mic_array *array, double kappa, double round_rad, double aside_rad)
{
    const double u[3] = {sin(aside_rad) * cos(round_rad), sin(aside_rad) * sin(round_rad),
                         cos(aside_rad) - 1};
    float re = 0, im = 0;
    for (int m = 0; m < array->n_mics; m++) {
        const double *at = array->positions_m[m];
        const float phase = (float)(kappa * (u[0] * at[0] + u[1] * at[1] + u[2] * at[2]));
        re += cosf(phase), im += sinf(phase);
    }
    return (re * re + im * im) / pow(array->n_mics, 2);
}

static double find_half_width_rad(const mic_array *array, double kappa, double round_rad,
                                  int n_steps)
{
    double step = M_PI / 2 / n_steps, inside = 0;
    while (inside < M_PI / 2 && respond(array, kappa, round_rad, inside + step) > 0.5)
        inside += step;
    for (int i = 0; i < HALVINGS; i++) {
        step /= 2;
        inside += respond(array, kappa, round_rad, inside + step) > 0.5 ? step : 0;
    }
    return inside < M_PI / 2 ? inside : NAN;
}

bool pattern_measure(const mic_array *array, double aperture_m, double wavelength_m,
                     beam_pattern *pattern, bc_session *session, bc_error *error)
{
    const double kappa = 2 * M_PI / wavelength_m, n_waves = aperture_m / wavelength_m;
    const int n_steps = (int)fmin(fmax(12 * n_waves, LEAST_STEPS), MOST_STEPS);
    const int n_rays = 8 * (int)(fmin(fmax(24 * n_waves, LEAST_RAYS), MOST_RAYS) / 8);
    double highest = 0;
    for (int ray = 0; ray < n_rays; ray++) {
        if (!session_proceed(session, "measuring", NAN, 0, error))
            return false;
        double last = 1;
        bool is_outside = false;
        for (int step = 1; step <= n_steps; step++) {
            const double response =
                respond(array, kappa, 2 * M_PI * ray / n_rays, M_PI / 2 * step / n_steps);
            is_outside |= response > last + 1e-5;
            highest = is_outside && response > highest ? response : highest;
            last = response;
        }
    }
    pattern->side_lobe_db = highest > 0 ? 10 * log10(highest) : NAN;
    for (int axis = 0; axis < 2; axis++)
        pattern->widths_rad[axis] =
            find_half_width_rad(array, kappa, axis * M_PI / 2, n_steps) +
            find_half_width_rad(array, kappa, axis * M_PI / 2 + M_PI, n_steps);
    return true;
}
