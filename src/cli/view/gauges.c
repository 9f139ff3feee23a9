/* The spectrum, the spectrogram and the channels' meters, from the imager's own spectra. */
#include "src/cli/view/viewer.h"
#include "src/clock.h"
#include "src/sort.h"

#include <stdlib.h>
#include <string.h>

/* Healthy channels of real arrays lie up to 16 dB from the median. */
static const double dead_db = -30, noisy_db = 25;
static const float clipping = 0.999F;
static const double clip_memory_s = 2, base_db = -200;

void gauges_start(viewer *v)
{
    const bc_info *info = &v->job->info;
    v->board.top_hz =
        fmin(v->job->config.rate_hz / 2, fmax(2 * info->useful_band_hz[1], 1.2 * info->band_hz[1]));
    for (int channel = 0; channel < BC_MAX_MICS; channel++)
        v->levels.clipped_s[channel] = -INFINITY;
}

/* Float samples have no full scale. */
void gauges_hear(viewer *v, const player_piece *piece)
{
    const sound_facts *facts = sound_describe(v->job->input);
    int may_clip = 0;
    for (int64_t i = 0; facts->kind != SAMPLES_FLOAT && i < piece->n_frames * facts->n_channels;
         i++)
        may_clip |= fabsf(piece->samples[i]) >= clipping;
    const double now_s = clock_now_s();
    for (int64_t i = 0; may_clip && i < piece->n_frames * facts->n_channels; i++)
        if (fabsf(piece->samples[i]) >= clipping)
            v->levels.clipped_s[i % facts->n_channels] = now_s;
}

/* Bins 0 and 1 are left out: they hold an offset, which is no sound. */
static void read_meters(viewer *v, const float *spectra, int n_bins)
{
    const rig *r = &v->job->microphones;
    double sorted_db[BC_MAX_MICS];
    int n_used = 0;
    v->board.n_meters = r->mics.array.n_mics;
    for (int m = 0; m < v->board.n_meters; m++) {
        meter *gauge = &v->board.meters[m];
        *gauge = (meter){r->mics.channels[m] + 1, -INFINITY, METER_EXCLUDED};
        if (r->mics.is_excluded[m])
            continue;
        double power = 0;
        for (int k = 2; k < n_bins; k++)
            power += spectra[n_used * n_bins + k];
        gauge->level_db = sorted_db[n_used++] =
            level_from_power(LEVEL_FS, power / (r->gains[m] * r->gains[m]));
    }
    sort_ascending(sorted_db, n_used);
    const double median_db = sorted_db[n_used / 2], now_s = clock_now_s();
    for (int m = 0; m < v->board.n_meters; m++) {
        meter *gauge = &v->board.meters[m];
        if (!r->mics.is_excluded[m])
            gauge->state =
                now_s - v->levels.clipped_s[gauge->channel - 1] < clip_memory_s ? METER_CLIPPED
                : gauge->level_db < median_db + dead_db ||
                        (isinf(gauge->level_db) && isfinite(sorted_db[n_used - 1]))
                    ? METER_DEAD
                : gauge->level_db > median_db + noisy_db && isfinite(median_db) ? METER_NOISY
                                                                                : METER_GOOD;
    }
}

void gauges_find_bins(const viewer *v, int row, int bins[2])
{
    const double bins_per_row = v->board.top_hz / PANEL_ROWS / v->job->info.bin_hz;
    bins[0] = (int)fmax(2, round(row * bins_per_row));
    bins[1] = (int)fmax(bins[0] + 1, round((row + 1) * bins_per_row));
}

/* A row shows the loudest of its bins, so that no tone falls between rows. */
static void read_spectrum(viewer *v, const float *spectra, int n_bins, uint8_t column[PANEL_ROWS])
{
    const bc_info *info = &v->job->info;
    const level_unit unit = rig_unit(&v->job->microphones);
    v->board.spectrum_unit = unit.name;
    for (int row = 0; row < PANEL_ROWS; row++) {
        double loudest = 0;
        int bins[2];
        gauges_find_bins(v, row, bins);
        for (int k = bins[0]; k < bins[1] && k < n_bins; k++) {
            double power = 0;
            for (int m = 0; m < info->n_mics; m++)
                power += spectra[m * n_bins + k];
            loudest = power > loudest ? power : loudest;
        }
        v->board.spectrum_db[row] = level_from_power(unit, loudest / info->n_mics);
        column[row] =
            (uint8_t)fmin(fmax(10 * log10(loudest / info->n_mics) - base_db, 1), UINT8_MAX);
    }
}

/* A column keeps the loudest of its frames, so that a click shows. What was passed over is blank.
 */
static void add_column(viewer *v, const uint8_t column[PANEL_ROWS], int64_t now, int64_t max_step)
{
    const int64_t last = v->levels.last_column;
    const bool is_live = player_look(v->job->place).is_live,
               follows = now >= last && now - last <= max_step;
    int64_t first = follows || is_live ? last + (now > last) : now;
    first = first > now - PANEL_COLUMNS ? first : now - PANEL_COLUMNS + 1;
    for (int64_t col = first; col <= now; col++)
        for (int row = 0; row < PANEL_ROWS; row++) {
            uint8_t *level = &v->board.spectrogram[row][col % PANEL_COLUMNS];
            *level = !follows && col < now                 ? 0
                     : col == last && *level > column[row] ? *level
                                                           : column[row];
        }
    v->levels.last_column = now;
}

bool gauges_update(viewer *v, bc_error *error)
{
    const float *spectra = bc_imager_spectrum(v->job->imager, error);
    if (!spectra)
        return false;
    const double rate_hz = v->job->config.rate_hz;
    const int n_bins = v->job->config.block / 2 + 1;
    const player_state now = player_look(v->job->place);
    uint8_t column[PANEL_ROWS];
    int64_t span[2];
    if (v->job->info.band_hz[1] > v->board.top_hz) {
        v->board.top_hz = fmin(rate_hz / 2, 2 * v->job->info.band_hz[1]);
        memset(v->board.spectrogram, 0, sizeof v->board.spectrogram);
    }
    read_meters(v, spectra, n_bins);
    read_spectrum(v, spectra, n_bins, column);
    transport_span(v, span);
    const double per_frame = (PANEL_COLUMNS - 1.0) / (double)(span[1] - span[0]);
    if (!now.is_frozen)
        add_column(v, column, (int64_t)((double)now.position * per_frame),
                   1 + (int64_t)(0.5 * rate_hz * per_frame));
    v->board.first_column = now.is_live ? (int)((v->levels.last_column + 1) % PANEL_COLUMNS) : 0;
    /* A live input's time counts back from its edge. */
    const double zero_s = now.is_live ? (double)span[1] / rate_hz : -v->opts->start_s;
    for (int edge = 0; edge < 2; edge++)
        v->board.span_s[edge] = (double)span[edge] / rate_hz - zero_s;
    v->board.position_s = (double)now.position / rate_hz - zero_s;
    return true;
}
