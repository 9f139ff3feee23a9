#include "src/cli/imaging.h"

#include "display/draw/axis.h"
#include "display/draw/colormap.h"
#include "src/cli/depth.h"
#include "src/io/export/export.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double screening_memory_s = 0.25;

bool imaging_check_length(const imaging *job, int64_t n_frames, bc_error *error)
{
    const options *opts = job->opts;
    const sound_facts *facts = sound_describe(job->input);
    const bool is_cut = opts->start_s > 0 || isfinite(opts->duration_s);
    return n_frames >= opts->config.block ||
           FAIL(error, BC_ERROR_INPUT,
                "%s has %lld samples (%.4g s)%s, and one block needs %d (%.4g s); give more sound "
                "or a shorter --block",
                facts->name, (long long)n_frames, (double)n_frames / facts->rate_hz,
                is_cut ? " within --start and --duration" : "", opts->config.block,
                opts->config.block / facts->rate_hz);
}

static bool open_input(imaging *job, bc_error *error)
{
    const options *opts = job->opts;
    if (opts->command & AVERAGING && opts->n_inputs == 1 &&
        has_extension(opts->inputs[0], ".npy")) {
        job->name = opts->inputs[0];
        job->given = rig_open_matrices(&job->microphones, opts, &job->config, error);
        return job->given != NULL;
    }
    job->input = rig_open(&job->microphones, opts, &job->config, error);
    if (!job->input || !imaging_check_length(job, sound_describe(job->input)->n_frames, error))
        return false;
    job->name = sound_describe(job->input)->name;
    job->place = player_create(job->input, error);
    return job->place != NULL;
}

static bool start(imaging *job, options *opts, bc_error *error)
{
    job->opts = opts;
    job->info.size = sizeof job->info;
    if (!(opts->command & (VIEW | TRACK) || rig_check_end(opts, error)) || !open_input(job, error))
        return false;
    job->unit = rig_unit(&job->microphones);
    job->imager = bc_imager_create(&job->config, error);
    if (job->imager)
        bc_imager_info(job->imager, &job->info);
    else if (error->status == BC_ERROR_INPUT)
        error_prefix(error, "%s", job->name);
    return job->imager &&
           screening_start(&job->channels, &job->microphones, opts,
                           job->input ? sound_describe(job->input) : NULL,
                           job->config.average_s > 0 ? screening_memory_s : 0, error);
}

imaging *imaging_create(options *opts, bc_error *error)
{
    imaging *job = calloc(1, sizeof *job);
    if (job ? start(job, opts, error) : FAIL_MEMORY(error))
        return job;
    imaging_destroy(job);
    return NULL;
}

void imaging_destroy(imaging *job)
{
    if (!job)
        return;
    bc_imager_destroy(job->imager);
    player_destroy(job->place);
    screening_end(&job->channels);
    sound_close(job->input);
    matrices_close(job->given);
    free(job);
}

bool imaging_reconfigure(imaging *job, bc_error *error)
{
    const bc_config *wanted = &job->opts->config;
    bc_config config = job->config;
    config.band = wanted->band;
    memcpy(config.band_hz, wanted->band_hz, sizeof config.band_hz);
    config.distance_m = wanted->distance_m;
    config.average_s = wanted->average_s;
    config.overlap = wanted->overlap;
    config.method = wanted->method;
    config.keep_matrices = wanted->keep_matrices;
    if (!bc_imager_configure(job->imager, &config, error))
        return false;
    job->config = config;
    bc_imager_info(job->imager, &job->info);
    return true;
}

bool imaging_has_ratios(const bc_config *config)
{
    return config->method == BC_METHOD_MUSIC || config->weighting == BC_WEIGHTING_PHAT;
}

void imaging_shrink(bc_config *config, int side)
{
    const double factor = fmin(1, side / fmax(config->width, config->height));
    config->width = 1 + (int)ceil(factor * (config->width - 1));
    config->height = 1 + (int)ceil(factor * (config->height - 1));
}

int64_t imaging_listen(imaging *job, int64_t max_frames, bc_error *error)
{
    int64_t total = 0;
    for (player_piece piece = {.n_frames = 1}; piece.n_frames > 0 && total < max_frames;
         total += piece.n_frames) {
        if (!player_take(job->place, max_frames - total, &piece, error))
            return -1;
        if (piece.n_lost > 0)
            bc_imager_gap(job->imager, piece.n_lost);
        bc_imager_push(job->imager, piece.samples, piece.n_frames);
        health_hear(job->channels.samples, piece.first_frame, piece.samples, piece.n_frames);
        if (job->tap)
            job->tap(job->tap_context, &piece);
    }
    return total;
}

static bool find_peaks(imaging *job, bc_error *error)
{
    const int max_peaks = job->opts->max_peaks;
    job->peaks[0].size = sizeof *job->peaks;
    const int count = bc_imager_peaks(job->imager, job->scale.range_db, job->peaks,
                                      max_peaks > 0 ? max_peaks : 1, error);
    job->peak_power = count > 0 ? job->peaks[0].power : 0;
    job->n_peaks = 0;
    while (job->n_peaks < count && job->n_peaks < max_peaks &&
           job->peaks[job->n_peaks].power >= job->scale.floor_power)
        job->n_peaks++;
    return count >= 0;
}

void imaging_warn(imaging *job, const char *text)
{
    if (!*text)
        return;
    memmove(job->warnings + 1, job->warnings, (MAX_WARNINGS - 1) * sizeof *job->warnings);
    job->warnings[0] = text;
}

static bool gather_warnings(imaging *job, bc_error *error)
{
    const char *const *of_map = bc_imager_warnings(job->imager, error);
    memset(job->warnings, 0, sizeof job->warnings);
    for (int i = 0; of_map && of_map[i] && i < MAX_WARNINGS; i++)
        job->warnings[i] = of_map[i];
    /* The imager names the samples that are not finite. */
    for (int kind = FINDING_CLIPPED; kind >= 0; kind--)
        imaging_warn(job, job->channels.findings[kind].warning);
    imaging_warn(job, job->microphones.mics.array.warning);
    imaging_warn(job, job->microphones.warning);
    imaging_warn(job, job->depth_warning);
    imaging_warn(job, job->input ? sound_describe(job->input)->warning : "");
    return of_map != NULL;
}

static bool update_in_unit(imaging *job, bc_error *error)
{
    const options *opts = job->opts;
    job->scale = (bc_scale){
        .size = sizeof job->scale,
        .range_db = opts->range_db,
        .top_power = level_to_power(job->unit, opts->max_db),
        .floor_power = level_to_power(job->unit, opts->floor_db),
    };
    colormap_fill(opts->colormap, job->is_see_through, job->scale.palette);
    if (!bc_imager_update(job->imager, &job->scale, error))
        return false;
    bc_imager_info(job->imager, &job->info);
    return find_peaks(job, error) && gather_warnings(job, error);
}

/* A map of ratios has its peak at 0 dB, so --max and --floor can follow only once it is made. */
static bool update_map(imaging *job, bc_error *error)
{
    const bc_config *config = &job->config;
    job->unit = rig_unit(&job->microphones);
    if (!update_in_unit(job, error))
        return false;
    if (!imaging_has_ratios(config))
        return true;
    const float *map = bc_imager_map(job->imager, error);
    double top = job->peak_power;
    for (int pixel = 0; map && job->peak_power == 0 && pixel < config->width * config->height;
         pixel++)
        top = map[pixel] > top ? map[pixel] : top;
    job->unit = LEVEL_RELATIVE(top > 0 ? top : 1);
    return map &&
           ((isinf(job->opts->max_db) && isinf(job->opts->floor_db)) || update_in_unit(job, error));
}

/* The useful band follows the microphones, and an average of the whole input cannot. */
bool imaging_screen(imaging *job, bc_error *error)
{
    bc_config *wanted = &job->opts->config;
    screening_judge(&job->channels);
    if (!job->channels.has_changed)
        return true;
    job->channels.has_changed = false;
    if (wanted->average_s == 0 && wanted->band == BC_BAND_USEFUL) {
        wanted->band = BC_BAND_RANGE;
        memcpy(wanted->band_hz, job->info.useful_band_hz, sizeof wanted->band_hz);
    }
    return imaging_reconfigure(job, error);
}

/* The distance that is found takes the place of the option, so that it is saved too. */
bool imaging_focus(imaging *job, bc_error *error)
{
    double distance_m;
    char text[32];
    if (!job->opts->finds_distance)
        return true;
    if (!depth_find(job->imager, &job->config, &distance_m, job->depth_warning,
                    sizeof job->depth_warning, error))
        return false;
    snprintf(text, sizeof text, "%.4g", distance_m);
    return options_set(job->opts, "distance", text, error) && imaging_reconfigure(job, error);
}

bool imaging_update(imaging *job, bc_error *error)
{
    const bc_config *config = &job->config;

    const double heard_s =
        (double)job->info.n_blocks * config->block * (1 - config->overlap) / config->rate_hz;
    const bool can_focus = job->peak_power > 0 && heard_s >= fmin(config->average_s, 0.25);
    return imaging_screen(job, error) && (!can_focus || imaging_focus(job, error)) &&
           update_map(job, error);
}

const char *imaging_name_method(const imaging *job, char text[METHOD_TEXT_SIZE])
{
    static const char *const methods[] = {"delay and sum", "Capon",    "functional", "MUSIC",
                                          "orthogonal",    "CLEAN-SC", "DAMAS"};
    static const char *const weightings[] = {"", ", A-weighted", ", C-weighted", ", PHAT"};
    snprintf(text, METHOD_TEXT_SIZE, "%s%s", methods[job->config.method],
             weightings[job->config.weighting]);
    return text;
}

const char *imaging_name_sampling(const imaging *job)
{
    return job->info.sampling == BC_SAMPLING_EXACT ? "every pixel" : "lattice";
}

const char *imaging_title(const imaging *job)
{
    return sound_is_card(job->name) ? job->name : basename(job->name);
}

picture imaging_describe(imaging *job, const char *period)
{
    const bc_info *info = &job->info;
    char level[NUMBER_SIZE], peak[64] = "", band[64], method[METHOD_TEXT_SIZE];
    snprintf(band, sizeof band, "%.0f–%.0f", info->band_hz[0], info->band_hz[1]);
    if (info->band_hz[0] == info->band_hz[1])
        snprintf(band, sizeof band, "%g", info->band_hz[0]);
    if (job->peak_power > 0)
        snprintf(peak, sizeof peak, "  ·  peak %s %s",
                 axis_format(level, level_from_power(job->unit, job->peak_power), 1, ""),
                 job->unit.name);
    snprintf(job->caption, sizeof job->caption, "%s Hz  ·  %s, %d microphones  ·  %s %g m  ·  %s%s",
             band, imaging_name_method(job, method), info->n_mics,
             info->focus == BC_FOCUS_SPHERE ? "sphere of radius" : "plane at z =", info->distance_m,
             period, peak);
    return (picture){
        .info = info,
        .scale = &job->scale,
        /* On a scale that follows the peak, noise alone would look like a source. */
        .layer =
            job->peak_power > 0 || job->scale.top_power > 0 ? bc_imager_layer(job->imager) : NULL,
        .remark = job->peak_power == 0                       ? "no source stands out"
                  : job->peak_power < job->scale.floor_power ? "all is below --floor"
                  : job->peak_power < job->scale.top_power * pow(10, -job->scale.range_db / 10)
                      ? "all is below the colour scale"
                      : "",
        .top_power = job->scale.top_power > 0 ? job->scale.top_power : job->peak_power,
        .unit = job->unit,
        .peaks = job->peaks,
        .n_peaks = job->n_peaks,
        .title = imaging_title(job),
        .caption = job->caption,
        .warnings = job->warnings,
        .is_bare = job->opts->is_bare,
    };
}

bool imaging_save(const imaging *job, const canvas *sheet, const char *path, bc_error *error)
{
    char *settings = options_write(job->opts, true), description[1024];
    snprintf(description, sizeof description, "%s  ·  %s", imaging_title(job), job->caption);
    const png_content content = {sheet->pixels, sheet->width, sheet->height, description, settings};
    const bool is_saved = settings ? export_png(path, &content, error) : FAIL_MEMORY(error);
    free(settings);
    return is_saved;
}
