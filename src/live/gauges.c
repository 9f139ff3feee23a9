#include "src/live/gauges.h"

#include "src/live/transport.h"

#include <string.h>

static const double clip_memory_s = 2, base_db = -200;
/* The spectrum's scale spans at least the first, and reaches so far below the band's loudest row.
 * It shrinks only once it has been too wide by the third for so long. */
static const double least_span_db = 50, below_band_db = 20, slack_db = 20, patience_s = 3;
/* A column of a file's first spectrogram hears so many blocks' sound. After a gap, less may hold no
 * whole block. */
enum { SAMPLED_BLOCKS = 2 };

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
static void read_spectrum(controller *c, const float *spectra, uint8_t column[PANEL_ROWS])
{
    const bc_info *info = &c->job.map.info;
    const int n_bins = c->job.map.config.block / 2 + 1;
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

static void hold_scale(controller *c)
{
    dashboard *board = &c->board;
    const double *band_hz = c->job.map.info.band_hz, row_hz = board->top_hz / PANEL_ROWS;
    double loudest_db = -INFINITY, of_band_db = -INFINITY, *scale_db = board->scale_db;
    for (int row = 0; row < PANEL_ROWS; row++) {
        loudest_db = fmax(loudest_db, board->spectrum_db[row]);
        if ((row + 1) * row_hz >= band_hz[0] && row * row_hz <= band_hz[1])
            of_band_db = fmax(of_band_db, board->spectrum_db[row]);
    }
    if (!isfinite(loudest_db))
        return;
    const double top_db = 10 * ceil(loudest_db / 10 + 0.1);
    const double bottom_db =
        fmin(top_db - least_span_db,
             isfinite(of_band_db) ? 10 * floor((of_band_db - below_band_db) / 10) : INFINITY);
    if (scale_db[1] - top_db < slack_db && bottom_db - scale_db[0] < slack_db)
        c->scale_due_s = c->time.played_s + patience_s;
    const bool starts_anew = scale_db[0] == scale_db[1] || c->time.played_s > c->scale_due_s;
    scale_db[1] = starts_anew ? top_db : fmax(scale_db[1], top_db);
    if (starts_anew || of_band_db < scale_db[0] + below_band_db / 2)
        scale_db[0] = starts_anew ? bottom_db : fmin(scale_db[0], bottom_db);
}

static bool sample_column(controller *c, bc_imager *imager, player *place, int col, bc_error *error)
{
    const int64_t block = c->job.map.config.block, n_frames = player_look(place).end;
    const double pitch = (double)n_frames / (PANEL_COLUMNS - 1);
    const int64_t length = block * SAMPLED_BLOCKS;
    const int64_t first = (int64_t)fmax(fmin(col * pitch, (double)(n_frames - length)), 0);
    if (!player_seek(place, first, error))
        return false;
    bc_imager_gap(imager, INT32_MAX);
    for (int64_t n_left = length; n_left > 0 && !player_look(place).has_ended;) {
        player_piece piece;
        if (!player_take(place, n_left, &piece, error))
            return false;
        bc_imager_push(imager, piece.samples, piece.n_frames);
        n_left -= piece.n_frames;
    }
    const float *spectra =
        bc_imager_update(imager, NULL, error) ? bc_imager_spectrum(imager, error) : NULL;
    if (!spectra)
        return false;
    uint8_t column[PANEL_ROWS];
    read_spectrum(c, spectra, column);
    for (int row = 0; row < PANEL_ROWS; row++)
        c->board.spectrogram[row][col] = column[row];
    return true;
}

/* Where a damaged file cannot be read, the rest stays blank, and playing says why. */
bool gauges_look_through(controller *c, player *place, bc_error *error)
{
    const mapping *map = &c->job.map;
    const int64_t position = player_look(place).position;
    bc_config config = steady_make_config(&map->config, map->config.gains);
    config.band = BC_BAND_LINE;
    config.band_hz[0] = map->info.frequencies_hz[0];
    config.average_s = SAMPLED_BLOCKS * config.block / config.rate_hz;
    config.n_threads = 1;
    bc_imager *imager = bc_imager_create(&config, error);
    bool is_read = imager != NULL;
    for (int col = 0; is_read && col < PANEL_COLUMNS; col++)
        is_read = sample_column(c, imager, place, col, error);
    bc_imager_destroy(imager);
    return (is_read || error->status == BC_ERROR_INPUT) && player_seek(place, position, error);
}

bool gauges_update(controller *c, bc_error *error)
{
    const float *spectra = bc_imager_spectrum(c->job.map.imager, error);
    if (!spectra)
        return false;
    const double rate_hz = c->job.map.config.rate_hz;
    const player_state now = player_look(c->job.place);
    uint8_t column[PANEL_ROWS];
    int64_t span[2];
    if (c->job.map.info.band_hz[1] > c->board.top_hz) {
        c->board.top_hz = fmin(rate_hz / 2, 2 * c->job.map.info.band_hz[1]);
        memset(c->board.spectrogram, 0, sizeof c->board.spectrogram);
        if (c->scout.place && !gauges_look_through(c, c->scout.place, error))
            return false;
    }
    read_meters(c, now.time_s);
    read_spectrum(c, spectra, column);
    hold_scale(c);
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
