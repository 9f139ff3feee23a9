#include "tests/support/setups.h"

#include "src/io/sound/scene.h"

static int count_frames(const bc_config *config)
{
    return config->block + 5 * SETUPS_BLOCK;
}

typedef enum { FLAT, DEEP, OFF_CENTRE, LINE, N_LAYOUTS } layout;

static void draw_array(rng_state *rng, mic_array *array)
{
    const layout kind = (layout)rng_pick(rng, N_LAYOUTS);
    const double radius_m = rng_logarithmic(rng, 0.03, 0.8), turn_rad = rng_uniform(rng, 0, M_PI);
    double centre_m[3] = {0};
    for (int axis = 0; axis < 3 && kind == OFF_CENTRE; axis++)
        centre_m[axis] = rng_uniform(rng, -4, 4) * radius_m;
    array->n_mics = (int)rng_logarithmic(rng, 2, 65);
    for (int m = 0; m < array->n_mics; m++) {
        double *at = array->positions_m[m];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = centre_m[axis] +
                       (axis < 2 || kind == DEEP ? rng_uniform(rng, -radius_m, radius_m) : 0);
        if (kind == LINE) {
            const double along_m =
                radius_m * (2 * (m + rng_uniform(rng, 0, 0.8)) / array->n_mics - 1);
            at[0] = along_m * cos(turn_rad), at[1] = along_m * sin(turn_rad);
        }
    }
}

static void draw_view(rng_state *rng, bc_config *config)
{
    static const int sizes[][2] = {{640, 480}, {320, 240}, {320, 240}, {401, 1}, {97, 333}};
    const int *size = sizes[rng_pick(rng, COUNT(sizes))];
    config->width = size[0], config->height = size[1];
    config->focus = (bc_focus)(rng_pick(rng, 5) % 3);
    config->distance_m = rng_logarithmic(rng, 0.05, 30);
    config->fov_rad = rng_uniform(rng, 5, 170) * M_PI / 180;
    for (int axis = 0; axis < 2; axis++) {
        double *bounds_m = axis ? config->y_m : config->x_m;
        bounds_m[0] = config->distance_m * rng_uniform(rng, -2, 1);
        bounds_m[1] = bounds_m[0] + config->distance_m * rng_uniform(rng, 0.1, 3);
    }
}

static void draw_method(rng_state *rng, bc_config *config)
{
    config->rate_hz = 48000;
    config->block = SETUPS_BLOCK;
    config->band = BC_BAND_RANGE;
    config->band_hz[0] = rng_logarithmic(rng, 200, 16000);
    config->band_hz[1] = config->band_hz[0] + rng_logarithmic(rng, 190, 4000);
    config->steering = (bc_steering)rng_pick(rng, 4);
    config->remove_diagonal = rng_pick(rng, 3) > 0;
    config->clip = rng_pick(rng, 4) ? BC_CLIP_BAND : BC_CLIP_BIN;
    const double most_mach = rng_pick(rng, 3) ? 0 : 0.4;
    for (int axis = 0; axis < 3; axis++)
        config->mach[axis] = rng_uniform(rng, -most_mach, most_mach);
}

/* A tone at the band's top draws the finest detail. No source at all leaves only noise. */
float *setups_draw_sound(rng_state *rng, const mic_array *array, const bc_config *config)
{
    scene_spec spec = {rng_pick(rng, 4),
                       .rate_hz = config->rate_hz,
                       .duration_s = 1,
                       .speed_m_s = config->speed_m_s,
                       .noise_db = rng_uniform(rng, 0, 60),
                       .seed = rng->state};
    memcpy(spec.mach, config->mach, sizeof spec.mach);
    for (scene_source *source = spec.sources; source < spec.sources + spec.n_sources; source++) {
        for (int axis = 0; axis < 3; axis++)
            source->from_m[axis] = source->to_m[axis] =
                config->distance_m * (axis < 2 ? rng_uniform(rng, -1.5, 1.5) : 1);
        source->level_db = rng_uniform(rng, 50, 80);
        source->tone_hz =
            rng_pick(rng, 2) ? config->band_hz[1] - 100.0 * SETUPS_BLOCK / config->block : 0;
    }
    bc_error error;
    float *sound = scratch(sizeof *sound * count_frames(config) * array->n_mics);
    scene *sim = scene_create(&spec, array, &error);
    REQUIRE(sim && scene_render(sim, 0, count_frames(config), sound, &error), "%s", error.message);
    scene_destroy(sim);
    return sound;
}

float *setups_map(bc_config config, bc_sampling sampling, const float *sound, bc_info *info,
                  double *mic_power)
{
    bc_error error;
    config.sampling = sampling;
    bc_imager *imager = bc_imager_create(&config, &error);
    REQUIRE(imager, "%s", error.message);
    bc_imager_push(imager, sound, count_frames(&config));
    CHECK(bc_imager_update(imager, NULL, &error));
    const float *values = bc_imager_map(imager, &error),
                *spectra = bc_imager_spectrum(imager, &error);
    CHECK(values && spectra);
    bc_imager_info(imager, info);
    *mic_power = 0;
    for (int m = 0; m < info->n_mics; m++)
        for (int k = info->first_bin; k < info->first_bin + info->n_bins; k++)
            *mic_power += (double)spectra[m * (config.block / 2 + 1) + k] / info->n_mics;
    const size_t size = sizeof *values * info->width * info->height;
    float *copy = memcpy(scratch(size), values, size);
    bc_imager_destroy(imager);
    return copy;
}

const mic_array *setups_draw(rng_state *rng, const char *backend_name, bc_config *config)
{
    mic_array *array = scratch(sizeof *array);
    bc_config_init(config, sizeof *config);
    draw_array(rng, array);
    draw_view(rng, config);
    draw_method(rng, config);
    config->n_mics = config->n_channels = array->n_mics;
    config->positions_m = (const double *)array->positions_m;
    config->backend = strcmp(backend_name, "cuda") == 0 ? BC_BACKEND_CUDA : BC_BACKEND_CPU;
    return array;
}
