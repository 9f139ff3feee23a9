#include "src/imager/setup.h"

#include "src/common/sized.h"
#include "src/imager/analysis/band.h"
#include "src/imager/focus/focus.h"

#include <stdlib.h>
#include <string.h>

/* Keeps a phase within what kernels/path.h can reduce, at the coarsest bins and the least speed. */
static const double max_position_m = 1000;
static const double max_gain = 1e9, max_loading = 1000, max_gamma = 100;
enum { MAX_THREADS = 1024, DEFAULT_SWEEPS = 100 };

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
    const struct {
        const char *name;
        unsigned value, last;
    } choices[] = {
        {"window", c->window, BC_WINDOW_RECT},
        {"band", c->band, BC_BAND_LINE},
        {"focus", c->focus, BC_FOCUS_SPHERE},
        {"weighting", c->weighting, BC_WEIGHTING_PHAT},
        {"method", c->method, BC_METHOD_DAMAS},
        {"steering", c->steering, BC_STEERING_INVERSE},
        {"clip", c->clip, BC_CLIP_BIN},
        {"backend", c->backend, BC_BACKEND_REFERENCE},
        {"sampling", c->sampling, BC_SAMPLING_LATTICE},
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

/* Comparisons here and below are written so that NaN fails them. */
static bool check_time(const bc_config *c, bc_error *error)
{
    if (!(c->rate_hz >= 1 && c->rate_hz <= BC_MAX_RATE_HZ))
        return FAIL(error, BC_ERROR_INPUT, "the sample rate is %g Hz; resample to 1 to %d Hz",
                    c->rate_hz, BC_MAX_RATE_HZ);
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
    return true;
}

static bool check_air(const bc_config *c, bc_error *error)
{
    if (!(c->speed_m_s >= BC_MIN_SPEED_M_S && c->speed_m_s <= BC_MAX_SPEED_M_S))
        return FAIL(error, BC_ERROR_SETTING, "--speed is %g; give %d to %d m/s (air has 343)",
                    c->speed_m_s, BC_MIN_SPEED_M_S, BC_MAX_SPEED_M_S);
    const double mach = aperture_distance(c->mach, (const double[3]){0});
    if (!(mach < 1))
        return FAIL(error, BC_ERROR_SETTING,
                    "--flow is Mach %g; it must be below 1 (divide m/s by the speed of sound)",
                    mach);
    return true;
}

static bool check_counts(const bc_config *c, bc_error *error)
{
    if (c->n_mics < 2 || c->n_mics > BC_MAX_MICS || !c->positions_m)
        return FAIL(error, BC_ERROR_INPUT, "the array has %d microphones; it needs 2 to %d",
                    c->positions_m ? c->n_mics : 0, BC_MAX_MICS);
    if (c->n_channels < 1 || c->n_channels > BC_MAX_MICS)
        return FAIL(error, BC_ERROR_INPUT, "the sound has %d channels; it needs 2 to %d",
                    c->n_channels, BC_MAX_MICS);
    if (c->n_channels < c->n_mics)
        return FAIL(error, BC_ERROR_INPUT,
                    "the sound has %d channel%s but the array has %d microphones; give the --array "
                    "that it was recorded with",
                    c->n_channels, c->n_channels == 1 ? "" : "s", c->n_mics);
    if (!c->channels && c->n_channels != c->n_mics)
        return FAIL(error, BC_ERROR_INPUT,
                    "the sound has %d channels but the array has %d microphones; say which channel "
                    "each microphone is on, such as --channels 1-%d",
                    c->n_channels, c->n_mics, c->n_mics);
    return true;
}

static bool take_mics(setup *s, const bc_config *c, bc_error *error)
{
    bool taken[BC_MAX_MICS] = {false};
    for (int m = 0; m < c->n_mics; m++) {
        const double *at = c->positions_m + (size_t)3 * m;
        const double reach_m = aperture_distance(at, (const double[3]){0});
        const double gain = c->gains ? c->gains[m] : 1;
        const int channel = c->channels ? c->channels[m] : m;
        if (!(reach_m <= max_position_m))
            return FAIL(error, BC_ERROR_INPUT,
                        "microphone %d is %g m from the origin; measure from a point within %g m",
                        m + 1, reach_m, max_position_m);
        if (channel < 0 || channel >= c->n_channels)
            return FAIL(error, BC_ERROR_INPUT,
                        "--channels names channel %ld, but the sound has channels 1 to %d",
                        channel + 1L, c->n_channels);
        if (taken[channel])
            return FAIL(error, BC_ERROR_SETTING,
                        "--channels names channel %d twice; each microphone needs its own",
                        channel + 1);
        taken[channel] = true;
        if (gain == 0)
            continue;
        if (!(fabs(gain) >= 1 / max_gain && fabs(gain) <= max_gain))
            return FAIL(error, BC_ERROR_SETTING, "--gain is %g; give %g to %g", gain, 1 / max_gain,
                        max_gain);
        memcpy(s->mics_m[s->n_mics], at, sizeof *s->mics_m);
        s->gains[s->n_mics] = gain;
        s->channels[s->n_mics++] = channel;
    }
    if (s->n_mics < 2)
        return FAIL(error, BC_ERROR_SETTING,
                    "--exclude leaves %d of %d microphones; a map needs at least 2", s->n_mics,
                    c->n_mics);
    mic_pair closest;
    aperture_find_pairs((const double *)s->mics_m, s->n_mics, &closest, &s->widest);
    if (closest.distance < APERTURE_SAME_PLACE_M)
        return FAIL(error, BC_ERROR_INPUT,
                    "the microphones on channels %d and %d are at one place; correct the array",
                    s->channels[closest.first] + 1, s->channels[closest.second] + 1);
    return true;
}

static bool resolve_method(setup *s, bc_error *error)
{
    bc_config *c = &s->config;
    const int most_sources = c->method == BC_METHOD_MUSIC        ? s->n_mics - 1
                             : c->method == BC_METHOD_ORTHOGONAL ? s->n_mics
                                                                 : BC_MAX_MICS;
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
                    c->n_sources, s->n_mics, most_sources);
    if (c->n_iterations < 0 || c->n_iterations > BC_MAX_ITERATIONS)
        return FAIL(error, BC_ERROR_SETTING, "--iterations is %d; give 1 to %d", c->n_iterations,
                    BC_MAX_ITERATIONS);
    if (c->n_iterations == 0)
        c->n_iterations = c->method == BC_METHOD_CLEAN_SC ? 2 * s->n_mics : DEFAULT_SWEEPS;
    c->remove_diagonal &= !setup_sharpens(s);
    c->precision = c->method == BC_METHOD_DAS ? c->precision : BC_PRECISION_FLOAT;
    return true;
}

/* The microphones' spectra then have room for each frequency. */
static bool adopt_frequencies(setup *s, bc_error *error)
{
    bc_config *c = &s->config;
    if (c->n_frequencies < 1 || c->n_frequencies > BC_MAX_BINS)
        return FAIL(error, BC_ERROR_INPUT, "there are %d frequencies; give 1 to %d",
                    c->n_frequencies, BC_MAX_BINS);
    for (int i = 0; i < c->n_frequencies; i++) {
        const double frequency_hz = c->frequencies_hz[i];
        if (!((i > 0 ? frequency_hz > c->frequencies_hz[i - 1] : frequency_hz >= 0) &&
              frequency_hz <= BC_MAX_RATE_HZ / 2.0))
            return FAIL(error, BC_ERROR_SETTING,
                        "number %d of --frequencies is %g Hz; they must rise, within 0 to %d Hz",
                        i + 1, frequency_hz, BC_MAX_RATE_HZ / 2);
    }
    s->has_given_bins = true;
    c->rate_hz = BC_MAX_RATE_HZ;
    c->block = 2 * c->n_frequencies > BC_MIN_BLOCK ? 2 * c->n_frequencies : BC_MIN_BLOCK;
    c->overlap = c->average_s = 0;
    return true;
}

static bool resolve(setup *s, bc_error *error)
{
    bc_config *c = &s->config;
    if ((c->frequencies_hz && !adopt_frequencies(s, error)) || !check_choices(c, error) ||
        !check_time(c, error) || !check_air(c, error) || !grid_resolve(s, error) ||
        !check_counts(c, error) || !take_mics(s, c, error) || !resolve_method(s, error) ||
        !band_resolve(s, error))
        return false;
    c->positions_m = c->gains = c->frequencies_hz = NULL;
    c->channels = NULL;
    s->hop = (int)lround(c->block * (1 - c->overlap));
    return true;
}

/* A later field must change the size, so the struct may not end in padding. */
_Static_assert(sizeof(bc_config) == offsetof(bc_config, n_threads) + sizeof(int), "no padding");

setup *setup_create(const bc_config *config, bc_error *error)
{
    setup *s = calloc(1, sizeof *s);
    if (!s) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    bc_config_init(&s->config, sizeof s->config);
    copy_sized(&s->config, config);
    if (check_known(config, error) && resolve(s, error))
        return s;
    free(s);
    return NULL;
}

double setup_top_hz(const setup *s)
{
    return s->frequencies_hz[s->n_bins - 1];
}

bin_run setup_run(const setup *s, int first, int most)
{
    if (s->has_given_bins)
        return (bin_run){first, 1, true,
                         s->frequencies_hz[first] / (s->first_bin + first) / s->config.speed_m_s};
    return (bin_run){first, s->n_bins - first < most ? s->n_bins - first : most, true};
}

bool setup_inverts(const setup *s)
{
    return s->config.method == BC_METHOD_CAPON || s->config.method == BC_METHOD_MUSIC;
}

bool setup_sharpens(const setup *s)
{
    return setup_inverts(s) || s->config.method == BC_METHOD_FUNCTIONAL;
}

bool setup_clips_bins(const setup *s)
{
    return s->config.method == BC_METHOD_DAS && s->config.clip == BC_CLIP_BIN &&
           s->config.remove_diagonal && s->n_bins > 1;
}

bool setup_averages_steered(const setup *s)
{
    const bc_config *c = &s->config;
    return c->average_s > 0 && c->method == BC_METHOD_DAS && c->weighting == BC_WEIGHTING_NONE &&
           !c->keep_matrices && !setup_clips_bins(s);
}

bool setup_hears_part(const setup *part, const setup *whole, int *mics)
{
    const bc_config *c = &part->config, *d = &whole->config;
    bool alike =
        c->n_channels == d->n_channels && c->rate_hz == d->rate_hz && c->block == d->block &&
        c->window == d->window && c->average_s == d->average_s && part->hop == whole->hop &&
        part->first_bin == whole->first_bin && part->n_bins == whole->n_bins &&
        part->has_given_bins == whole->has_given_bins &&
        memcmp(part->frequencies_hz, whole->frequencies_hz, part->n_bins * sizeof(double)) == 0;
    for (int m = 0, old = 0; alike && m < part->n_mics; mics[m++] = old++) {
        while (old < whole->n_mics && whole->channels[old] != part->channels[m])
            old++;
        alike = old < whole->n_mics && whole->gains[old] == part->gains[m];
    }
    return alike;
}
