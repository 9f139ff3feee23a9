#include "src/live/gauges.h"

#include "src/live/transport.h"

#include <string.h>

static const double clip_memory_s = 2, base_db = -200;

void gauges_start(controller *c)
{
    const bc_info *info = &c->job.map.info;
    c->board.top_hz = fmin(c->job.map.config.rate_hz / 2,
                           fmax(2 * info->useful_band_hz[1], 1.2 * info->band_hz[1]));
}

static void read_meters(controller *c, double time_s)
{
    const take_rig *mics = &c->job.microphones.mics;
    const screening *channels = &c->job.channels;
    c->board.n_meters = mics->array.n_mics;
    for (int m = 0; m < c->board.n_meters; m++) {
        const channel_health *verdict = &channels->verdicts[m];
        const bool clips = screening_finds(channels, FINDING_CLIPPED, m) &&
                           fabs(time_s - verdict->last_clip_s) < clip_memory_s;
        c->board.meters[m] =
            (meter){mics->channels[m] + 1, level_from_power(LEVEL_FS, verdict->power),
                    mics->is_excluded[m]              ? METER_EXCLUDED
                    : verdict->state == CHANNEL_DEAD  ? METER_DEAD
                    : verdict->state == CHANNEL_NOISY ? METER_NOISY
                    : clips                           ? METER_CLIPPED
                                                      : METER_GOOD};
    }
}

void gauges_find_bins(const controller *c, int row, int bins[2])
{
    const double bins_per_row = c->board.top_hz / PANEL_ROWS / c->job.map.info.bin_hz;
    bins[0] = (int)fmax(2, round(row * bins_per_row));
    bins[1] = (int)fmax(bins[0] + 1, round((row + 1) * bins_per_row));
}

/* A row shows the loudest of its bins, so that no tone falls between rows. */
static void read_spectrum(controller *c, const float *spectra, int n_bins,
                          uint8_t column[PANEL_ROWS])
{
    const bc_info *info = &c->job.map.info;
    const level_unit unit = rig_unit(&c->job.microphones);
    c->board.spectrum_unit = unit.name;
    for (int row = 0; row < PANEL_ROWS; row++) {
        double loudest = 0;
        int bins[2];
        gauges_find_bins(c, row, bins);
        for (int k = bins[0]; k < bins[1] && k < n_bins; k++) {
            double power = 0;
            for (int m = 0; m < info->n_mics; m++)
                power += spectra[m * n_bins + k];
            loudest = power > loudest ? power : loudest;
        }
        c->board.spectrum_db[row] = level_from_power(unit, loudest / info->n_mics);
        column[row] =
            (uint8_t)fmin(fmax(10 * log10(loudest / info->n_mics) - base_db, 1), UINT8_MAX);
    }
}

/* A column keeps the loudest of its frames, so that a click shows. What was passed over is blank.
 */
static void add_column(controller *c, const uint8_t column[PANEL_ROWS], int64_t now,
                       int64_t max_step)
{
    const int64_t last = c->last_column;
    const bool is_live = player_look(c->job.place).is_live,
               follows = now >= last && now - last <= max_step;
    int64_t first = follows || is_live ? last + (now > last) : now;
    first = first > now - PANEL_COLUMNS ? first : now - PANEL_COLUMNS + 1;
    for (int64_t col = first; col <= now; col++)
        for (int row = 0; row < PANEL_ROWS; row++) {
            uint8_t *level = &c->board.spectrogram[row][col % PANEL_COLUMNS];
            *level = !follows && col < now                 ? 0
                     : col == last && *level > column[row] ? *level
                                                           : column[row];
        }
    c->last_column = now;
}

bool gauges_update(controller *c, bc_error *error)
{
    const float *spectra = bc_imager_spectrum(c->job.map.imager, error);
    if (!spectra)
        return false;
    const double rate_hz = c->job.map.config.rate_hz;
    const int n_bins = c->job.map.config.block / 2 + 1;
    const player_state now = player_look(c->job.place);
    uint8_t column[PANEL_ROWS];
    int64_t span[2];
    if (c->job.map.info.band_hz[1] > c->board.top_hz) {
        c->board.top_hz = fmin(rate_hz / 2, 2 * c->job.map.info.band_hz[1]);
        memset(c->board.spectrogram, 0, sizeof c->board.spectrogram);
    }
    read_meters(c, now.time_s);
    read_spectrum(c, spectra, n_bins, column);
    transport_span(c, span);
    const double per_frame = (PANEL_COLUMNS - 1.0) / (double)(span[1] - span[0]);
    if (!now.is_frozen)
        add_column(c, column, (int64_t)((double)now.position * per_frame),
                   1 + (int64_t)(0.5 * rate_hz * per_frame));
    c->board.first_column = now.is_live ? (int)((c->last_column + 1) % PANEL_COLUMNS) : 0;
    /* A live input's time counts back from its edge. */
    const double zero_s = now.is_live ? (double)span[1] / rate_hz : -c->job.set->start_s;
    for (int edge = 0; edge < 2; edge++)
        c->board.span_s[edge] = (double)span[edge] / rate_hz - zero_s;
    c->board.position_s = (double)now.position / rate_hz - zero_s;
    return true;
}
