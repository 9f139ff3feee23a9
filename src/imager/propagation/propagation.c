#include "src/imager/propagation/propagation.h"

#include "kernels/path.h"
#include "src/common/layer.h"
#include "src/imager/propagation/travel_times.h"

#include <string.h>

static const double origin[3] = {0};

bool propagation_resolve(propagation *air, const bc_config *config, const mic_set *mics,
                         bc_error *error)
{
    static const steering_form forms[] = {
        [BC_STEERING_LEVEL] = FORM_LEVEL,
        [BC_STEERING_LOCATION] = FORM_LOCATION,
        [BC_STEERING_CLASSIC] = FORM_CLASSIC,
        [BC_STEERING_INVERSE] = FORM_INVERSE,
    };
    if (!(config->speed_m_s >= BC_MIN_SPEED_M_S && config->speed_m_s <= BC_MAX_SPEED_M_S))
        return FAIL(error, BC_ERROR_SETTING, "--speed is %g; give %d to %d m/s (air has 343)",
                    config->speed_m_s, BC_MIN_SPEED_M_S, BC_MAX_SPEED_M_S);
    const double mach = aperture_distance(config->mach, origin);
    if (!(mach < 1))
        return FAIL(error, BC_ERROR_SETTING,
                    "--flow is Mach %g; it must be below 1 (divide m/s by the speed of sound)",
                    mach);
    air->speed_m_s = config->speed_m_s;
    memcpy(air->mach, config->mach, sizeof air->mach);
    air->form = forms[config->steering];
    if (config->has_shear_layer && config->travel_times_s)
        return FAIL(
            error, BC_ERROR_SETTING,
            "--travel-times and --shear-layer both say how sound travels; give one of them");
    return !config->has_shear_layer ||
           layer_resolve(&air->layer, config->shear_layer_m, air->mach,
                         (const double *)mics->positions_m, mics->count, error);
}

bool propagation_check_point(const double point_m[3], bc_error *error)
{
    if (!(aperture_distance(point_m, origin) <= 1e6))
        return FAIL(error, BC_ERROR_SETTING, "the point %g,%g,%g is not within 1000 km", point_m[0],
                    point_m[1], point_m[2]);
    return true;
}

double propagation_paths(const propagation *air, const mic_set *mics, const double point_m[3],
                         double *paths_m)
{
    const airflow flow = path_airflow(air->mach, air->layer);
    const shear bend = shear_prepare(air->layer, air->mach);
    const place from = path_place(&flow, point_m[0], point_m[1], point_m[2]);
    for (int m = 0; m < mics->count; m++) {
        const double *mic = mics->positions_m[m];
        paths_m[m] = path_bent_m(&bend, from, path_place(&flow, mic[0], mic[1], mic[2]));
    }
    return path_bent_m(&bend, from, (place){0});
}

double propagation_weights(const propagation *air, const mic_set *mics, const double point_m[3],
                           double *amplitudes, double *paths_m)
{
    const double origin_m = propagation_paths(air, mics, point_m, paths_m);
    double taper_sum = 0;
    for (int m = 0; m < mics->count; m++) {
        amplitudes[m] = path_taper(air->form, (float)paths_m[m]);
        taper_sum += amplitudes[m] * amplitudes[m];
    }
    const double norm = path_norm(air->form, mics->count, origin_m, taper_sum);
    for (int m = 0; m < mics->count; m++)
        amplitudes[m] *= norm;
    return origin_m;
}

void propagation_add_detours(const propagation *air, const double point_m[3], double *paths_m)
{
    double distance_m;
    if (air->given)
        travel_times_add_detours(air->given,
                                 focus_nearest(&air->given->points, point_m, &distance_m), paths_m);
}

double propagation_longest_delay_s(const propagation *air, const mic_set *mics)
{
    double reach_m = 0;
    for (int m = 0; m < mics->count; m++)
        reach_m = fmax(reach_m, aperture_distance(mics->positions_m[m], origin));
    return reach_m / (air->speed_m_s * (1 - aperture_distance(air->mach, origin)));
}

void propagation_describe(const propagation *air, const mic_set *mics, steer_spec *spec)
{
    spec->n_mics = mics->count;
    spec->mics_m = (const double *)mics->positions_m;
    memcpy(spec->mach, air->mach, sizeof spec->mach);
    spec->layer = air->layer;
    spec->form = air->form;
}
