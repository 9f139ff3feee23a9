/* The spectrum and the spectrogram, from the imager's own spectra, and the channels' meters. */
#include "src/cli/view/viewer.h"

#include <string.h>

static const double clip_memory_s = 2, base_db = -200;

void gauges_start(viewer *v)
{
    const bc_info *info = &v->job->info;
    v->board.top_hz =
        fmin(v->job->config.rate_hz / 2, fmax(2 * info->useful_band_hz[1], 1.2 * info->band_hz[1]));
}

static void read_meters(viewer *v, double time_s)
{
    const take_rig *mics = &v->job->microphones.mics;
    const screening *channels = &v->job->channels;
    v->board.n_meters = mics->array.n_mics;
    for (int m = 0; m < v->board.n_meters; m++) {
        const channel_health *verdict = &channels->verdicts[m];
        const bool clips = screening_finds(channels, FINDING_CLIPPED, m) &&
                           fabs(time_s - verdict->last_clip_s) < clip_memory_s;
        v->board.meters[m] =
            (meter){mics->channels[m] + 1, level_from_power(LEVEL_FS, verdict->power),
                    mics->is_excluded[m]              ? METER_EXCLUDED
                    : verdict->state == CHANNEL_DEAD  ? METER_DEAD
                    : verdict->state == CHANNEL_NOISY ? METER_NOISY
                    : clips                           ? METER_CLIPPED
                                                      : METER_GOOD};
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
    read_meters(v, now.time_s);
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
