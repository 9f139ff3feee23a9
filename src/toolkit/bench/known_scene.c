#include "src/toolkit/bench/known_scene.h"

#include "src/common/level.h"
#include "src/io/sound/scene.h"

#include <stdio.h>
#include <stdlib.h>

enum { N_MICS = 16, RATE_HZ = 48000, BLOCK = 256, N_FRAMES = RATE_HZ };
/* The source lies on a pixel, off both axes and off the diagonals, so no mirror or turn keeps it.
 */
static const double source_m[3] = {0.3, 0.1, 1}, pitch_m = 0.05, half_width_m = 0.5;
static const double tone_hz = 6000, source_db = 70, noise_db = 55, level_limit_db = 0.3;

struct known_scene {
    mic_array array;
    float sound[N_FRAMES * N_MICS];
};

known_scene *known_scene_create(bc_error *error)
{
    known_scene *known = allocate(sizeof *known, error);
    const double x_m = source_m[0], y_m = source_m[1], z_m = source_m[2];
    const scene_spec spec = {
        .n_sources = 1,
        .sources = {{{x_m, y_m, z_m}, {x_m, y_m, z_m}, source_db, tone_hz}},
        .rate_hz = RATE_HZ,
        .duration_s = (double)N_FRAMES / RATE_HZ,
        .speed_m_s = 343,
        .noise_db = noise_db,
    };
    scene *sim = NULL;
    const bool is_made = known &&
                         array_load(&(array_spec){.name = "spiral:16:0.3"}, &known->array, error) &&
                         (sim = scene_create(&spec, &known->array, error)) &&
                         scene_render(sim, 0, N_FRAMES, known->sound, error);
    scene_destroy(sim);
    if (is_made)
        return known;
    free(known);
    return NULL;
}

void known_scene_destroy(known_scene *known)
{
    free(known);
}

/* The tone lies on a bin, and a rectangular window keeps it there. */
static bc_config configure(const known_scene *known, bc_backend backend, bc_method method)
{
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = config.n_channels = N_MICS;
    config.positions_m = (const double *)known->array.positions_m;
    config.rate_hz = RATE_HZ;
    config.block = BLOCK;
    config.window = BC_WINDOW_RECT;
    config.overlap = 0;
    config.band = BC_BAND_LINE;
    config.band_hz[0] = tone_hz;
    config.focus = BC_FOCUS_PLANE;
    config.distance_m = source_m[2];
    config.width = config.height = 1 + (int)lround(2 * half_width_m / pitch_m);
    config.x_m[0] = config.y_m[0] = -half_width_m;
    config.x_m[1] = config.y_m[1] = half_width_m;
    config.backend = backend;
    config.method = method;
    return config;
}

static bool judge(const bc_spot *peak, bc_method method, char *finding, bc_error *error)
{
    const bool has_level = !bc_method_describe(method)->gives_ratios;
    const double found_db = has_level ? level_from_power(LEVEL_SPL, peak->power) : source_db;
    const int length =
        snprintf(finding, KNOWN_SCENE_TEXT_SIZE, "at %.3f, %.3f m", peak->x_m, peak->y_m);
    if (has_level)
        snprintf(finding + length, KNOWN_SCENE_TEXT_SIZE - length, ", %.2f dB", found_db);
    return (hypot(peak->x_m - source_m[0], peak->y_m - source_m[1]) <= pitch_m / 2 &&
            fabs(found_db - source_db) <= level_limit_db) ||
           FAIL(error, BC_ERROR_SYSTEM, "the source is at %g, %g m, and of %g dB", source_m[0],
                source_m[1], source_db);
}

bool known_scene_find(const known_scene *known, bc_backend backend, bc_method method, char *finding,
                      bc_error *error)
{
    const bc_config config = configure(known, backend, method);
    bc_imager *imager = bc_imager_create(&config, error);
    if (!imager)
        return false;
    bc_imager_push(imager, known->sound, N_FRAMES);
    bc_spot peak = {.size = sizeof peak};
    const int n_peaks =
        bc_imager_update(imager, NULL, error) ? bc_imager_peaks(imager, 10, &peak, 1, error) : -1;
    bc_imager_destroy(imager);
    if (n_peaks == 0)
        return FAIL(error, BC_ERROR_SYSTEM, "the source is not found");
    return n_peaks > 0 && judge(&peak, method, finding, error);
}
