#include "src/imager/configure.h"

#include "src/common/sized.h"
#include "src/imager/baseline.h"
#include "src/imager/methods/methods.h"

#include <string.h>

static const double max_loading = 1000, max_gamma = 100;
enum { MAX_THREADS = 1024, DEFAULT_ITERATIONS = 100 };

const char *bc_version(void)
{
    return BC_VERSION;
}

void bc_config_init(bc_config *config, size_t size)
{
    static const bc_config defaults = {
        .size = sizeof defaults,
        .block = 1024,
        .overlap = 0.5,
        .width = 640,
        .height = 480,
        .fov_rad = M_PI / 3,
        .distance_m = 2,
        .speed_m_s = 343,
        .remove_diagonal = true,
        .loading = 0.01,
        .gamma = 8,
        .damping = 0.6,
        .n_sources = 1,
    };
    memset(config, 0, size);
    config->size = size;
    copy_sized(config, &defaults);
}

static bool check_choices(const bc_config *c, bc_error *error)
{
    unsigned last_method = 0;
    while (methods_find(last_method + 1))
        last_method++;
    const struct {
        const char *name;
        unsigned value, last;
    } choices[] = {
        {"window", c->window, BC_WINDOW_RECT},
        {"band", c->band, BC_BAND_LINE},
        {"focus", c->focus, BC_FOCUS_POINTS},
        {"weighting", c->weighting, BC_WEIGHTING_PHAT},
        {"method", c->method, last_method},
        {"steering", c->steering, BC_STEERING_INVERSE},
        {"clip", c->clip, BC_CLIP_BIN},
        {"music_weights", c->music_weights, BC_MUSIC_WEIGHTS_EIGENVALUE},
        {"backend", c->backend, BC_BACKEND_REFERENCE},
        {"sampling", c->sampling, BC_SAMPLING_LATTICE},
        {"kernel", c->kernel, BC_KERNEL_LOOKUP},
        {"precision", c->precision, BC_PRECISION_HALF_UNPADDED},
    };
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (choices[i].value > choices[i].last)
            return FAIL(error, BC_ERROR_SETTING, "bc_config.%s is %u; this library knows 0 to %u",
                        choices[i].name, choices[i].value, choices[i].last);
    if (c->n_threads < 0 || c->n_threads > MAX_THREADS)
        return FAIL(error, BC_ERROR_SETTING, "--threads is %d; give 1 to %d, or 0 for every core",
                    c->n_threads, MAX_THREADS);
    return true;
}

static bool check_rate(const bc_config *c, bc_error *error)
{
    if (!(c->rate_hz >= 1 && c->rate_hz <= BC_MAX_RATE_HZ))
        return FAIL(error, BC_ERROR_INPUT, "the sample rate is %g Hz; resample to 1 to %d Hz",
                    c->rate_hz, BC_MAX_RATE_HZ);
    return true;
}

/* Comparisons here and below are written so that NaN fails them. */
static bool resolve_blocks(setup *s, bc_error *error)
{
    bc_config *c = &s->config;
    if (c->frequencies_hz) {
        c->rate_hz = c->overlap = c->average_s = 0;
        c->block = 0;
        return true;
    }
    if (c->block < BC_MIN_BLOCK || c->block > BC_MAX_BLOCK)
        return FAIL(error, BC_ERROR_SETTING, "--block is %d; give %d to %d samples", c->block,
                    BC_MIN_BLOCK, BC_MAX_BLOCK);
    if (!(c->overlap >= 0 && c->block * (1 - c->overlap) >= 1))
        return FAIL(error, BC_ERROR_SETTING,
                    "--overlap is %g; give a fraction from 0 to %.5g, such as 0.5", c->overlap,
                    floor(1e5 - 1e5 / c->block) / 1e5);
    if (!(c->average_s >= 0 && isfinite(c->average_s)))
        return FAIL(error, BC_ERROR_SETTING, "--average is %g; give a time above 0 s",
                    c->average_s);
    s->hop = (int)lround(c->block * (1 - c->overlap));
    return true;
}

static bool resolve_method(setup *s, bc_error *error)
{
    bc_config *c = &s->config;
    const method *chosen = s->method;
    const int n_mics = s->mics.count;
    const int most_sources = chosen->counts_sources ? n_mics - chosen->n_noise_modes : BC_MAX_MICS;
    if (!(c->loading >= 0 && c->loading <= max_loading))
        return FAIL(error, BC_ERROR_SETTING, "--loading is %g; give 0 to %g, such as 0.01",
                    c->loading, max_loading);
    if (!(c->gamma >= 1 && c->gamma <= max_gamma))
        return FAIL(error, BC_ERROR_SETTING, "--gamma is %g; give 1 to %g", c->gamma, max_gamma);
    if (!(c->damping > 0 && c->damping <= 1))
        return FAIL(error, BC_ERROR_SETTING, "--damping is %g; give a share above 0 and up to 1",
                    c->damping);
    if (c->n_sources < 1 || c->n_sources > most_sources)
        return FAIL(error, BC_ERROR_SETTING, "--sources is %d; with %d microphones, give 1 to %d",
                    c->n_sources, n_mics, most_sources);
    if (c->n_iterations < 0 || c->n_iterations > BC_MAX_ITERATIONS)
        return FAIL(error, BC_ERROR_SETTING, "--iterations is %d; give 1 to %d", c->n_iterations,
                    BC_MAX_ITERATIONS);
    if (c->n_iterations == 0)
        c->n_iterations = chosen->iterations_per_mic > 0 ? chosen->iterations_per_mic * n_mics
                                                         : DEFAULT_ITERATIONS;
    if (chosen->bends_bins)
        c->remove_diagonal = false;
    if (!chosen->is_linear)
        c->precision = BC_PRECISION_FLOAT;
    return true;
}

static bool resolve_geometry(setup *s, bc_error *error)
{
    const bc_config *c = &s->config;
    s->method = methods_find(c->method);
    if (!check_choices(c, error) || (!c->frequencies_hz && !check_rate(c, error)))
        return false;
    if (!focus_resolve(&s->points, c, error) || !mics_resolve(&s->mics, c, error) ||
        !propagation_resolve(&s->air, c, &s->mics, error))
        return false;
    band_find_useful(&s->mics, c, s->band.useful_hz);
    return true;
}

static bool resolve_reference(setup *s, bc_error *error)
{
    bc_config *c = &s->config;
    if (c->reference_m != 0 && !(c->reference_m >= 1e-3 && c->reference_m <= 1e5))
        return FAIL(error, BC_ERROR_SETTING, "--reference-distance is %g m; give 0.001 to 100000 m",
                    c->reference_m);
    if (c->has_humidity && !(c->humidity_percent >= 0 && c->humidity_percent <= 100 &&
                             c->temperature_c >= -100 && c->temperature_c <= 150))
        return FAIL(error, BC_ERROR_SETTING,
                    "--humidity is %g %% at %g degrees Celsius; give 0 to 100 %%, at -100 to 150",
                    c->humidity_percent, c->temperature_c);
    if (setup_has_ratios(s))
        c->reference_m = 0;
    return true;
}

/* What the setup keeps of the caller's arrays. */
static bool copy_tables(setup *s, bc_error *error)
{
    focus *points = &s->points;
    if (points->kind->is_list) {
        points->tree = list_create(s->config.points_m, points->width, error);
        if (!points->tree)
            return false;
        points->points_m = (const double(*)[3])points->tree->points_m;
    }
    if (s->config.travel_times_s)
        s->air.given = travel_times_create(&s->config, &s->air, &s->mics, points, error);
    return s->air.given || !s->config.travel_times_s;
}

static bool resolve_all(setup *s, bc_error *error)
{
    return resolve_geometry(s, error) && resolve_blocks(s, error) && resolve_method(s, error) &&
           resolve_reference(s, error) && band_resolve(&s->band, &s->config, error) &&
           copy_tables(s, error) && baseline_resolve(s, error);
}

/* A later field must change the size, so the struct may not end in padding. */
_Static_assert(sizeof(bc_config) == offsetof(bc_config, memory_share) + sizeof(double),
               "no padding");

static setup *create(const bc_config *config, bool (*resolve)(setup *s, bc_error *error),
                     bc_error *error)
{
    setup *s = allocate(sizeof *s, error);
    if (!s)
        return NULL;
    bc_config *c = &s->config;
    bc_config_init(c, sizeof *c);
    copy_sized(c, config);
    if (!check_known(config, error) || !resolve(s, error)) {
        configure_destroy(s);
        return NULL;
    }
    c->positions_m = c->gains = c->frequencies_hz = c->points_m = c->travel_times_s = NULL;
    c->channels = NULL;
    c->baseline = NULL;
    return s;
}

setup *configure_setup(const bc_config *config, bc_error *error)
{
    return create(config, resolve_all, error);
}

void configure_destroy(setup *s)
{
    if (!s)
        return;
    list_destroy((point_list *)s->points.tree);
    free((void *)s->air.given);
    free(s->baseline);
    free(s);
}

setup *configure_geometry(const bc_config *config, bc_error *error)
{
    return create(config, resolve_geometry, error);
}

bool configure_same_blocks(const setup *one, const setup *other)
{
    const bc_config *c = &one->config, *d = &other->config;
    return c->n_channels == d->n_channels && c->rate_hz == d->rate_hz && c->block == d->block &&
           c->window == d->window && c->average_s == d->average_s && one->hop == other->hop;
}

void configure_describe(const setup *s, bc_info *info)
{
    const frequency_band *band = &s->band;
    *info = (bc_info){
        .size = sizeof *info,
        .backend = "",
        .device = "",
        .n_mics = s->mics.count,
        .aperture_m = s->mics.widest.distance,
        .band_hz = {band->edges_hz[0], band->edges_hz[1]},
        .useful_band_hz = {band->useful_hz[0], band->useful_hz[1]},
        .bin_hz = band->bin_hz,
        .first_bin = band->first,
        .n_bins = band->count,
        .frequencies_hz = band->frequencies_hz,
        .has_ratios = setup_has_ratios(s),
    };
    focus_describe(&s->points, info);
}

bool bc_config_check(const bc_config *config, bc_info *info, bc_error *error)
{
    if (!check_sized(info, "bc_info", error))
        return false;
    setup *s = configure_geometry(config, error);
    if (!s)
        return false;
    bc_info whole;
    configure_describe(s, &whole);
    whole.frequencies_hz = NULL;
    copy_sized(info, &whole);
    free(s);
    return true;
}
