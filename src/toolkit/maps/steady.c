#include "src/toolkit/maps/steady.h"

#include <complex.h>
#include <string.h>

/* Of all the matrices. With more, a baseline reaches only an octave beyond the band. */
static const double max_entries = 1 << 24;
/* So much of a baseline may be missing beyond its scatter; and matrices that do not say have so
 * many blocks. */
static const double most_missing = 0.07, assumed_blocks = 30;
/* A sound may be 1 dB fainter than its baseline. */
static const double least_power_share = 0.794;

static steady_sound *create(const double *gains, int n_mics, const double *frequencies_hz,
                            int n_bins, bc_error *error)
{
    int mics[BC_MAX_MICS], count = 0;
    for (int m = 0; m < n_mics; m++)
        if (gains[m] != 0)
            mics[count++] = m;
    steady_sound *steady =
        allocate(sizeof *steady + sizeof(float[2]) * n_bins * count * count, error);
    if (!steady)
        return NULL;
    memcpy(steady->mics, mics, count * sizeof *mics);
    memcpy(steady->frequencies_hz, frequencies_hz, n_bins * sizeof *frequencies_hz);
    steady->given = (bc_baseline){sizeof(bc_baseline),    n_bins,       count,
                                  steady->frequencies_hz, steady->mics, steady->matrices};
    return steady;
}

bc_config steady_make_config(const bc_config *from, const double *gains)
{
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = from->n_mics;
    config.positions_m = from->positions_m;
    config.gains = gains;
    config.channels = from->channels;
    config.n_channels = from->n_channels;
    config.rate_hz = from->rate_hz;
    config.block = from->block;
    config.window = from->window;
    config.overlap = from->overlap;
    config.width = config.height = 1;
    config.backend = from->backend == BC_BACKEND_REFERENCE ? from->backend : BC_BACKEND_CPU;
    config.sampling = BC_SAMPLING_EXACT;
    config.kernel = BC_KERNEL_MATRIX;
    config.n_threads = from->n_threads;
    config.band = BC_BAND_RANGE;
    return config;
}

static bc_imager *begin(const steady_use *use, bc_error *error)
{
    bc_config config = steady_make_config(use->config, use->gains);
    const bc_info *info = use->info;
    const bool is_whole = use->may_move && pow(config.n_mics, 2) * config.block / 2 <= max_entries;
    config.band_hz[0] = is_whole ? 0 : info->frequencies_hz[0] / 2;
    config.band_hz[1] =
        fmin(is_whole ? INFINITY : 2 * info->frequencies_hz[info->n_bins - 1], config.rate_hz / 2);
    return bc_imager_create(&config, error);
}

static steady_sound *take_matrices(bc_imager *imager, const steady_use *use, bc_error *error)
{
    bc_info info = {.size = sizeof info};
    if (!bc_imager_update(imager, NULL, error))
        return NULL;
    bc_imager_info(imager, &info);
    steady_sound *steady =
        create(use->gains, use->config->n_mics, info.frequencies_hz, info.n_bins, error);
    if (!steady || !bc_imager_csm(imager, info.n_bins, steady->matrices, error)) {
        free(steady);
        return NULL;
    }
    steady->given.n_blocks = info.n_blocks;
    return steady;
}

/* Destroys the imager, whatever it returns. */
static steady_sound *finish(bc_imager *imager, const steady_use *use, bc_error *error)
{
    steady_sound *steady = take_matrices(imager, use, error);
    bc_imager_destroy(imager);
    if (!steady || steady->given.n_blocks > 0)
        return steady;
    free(steady);
    error_set(error, BC_ERROR_INPUT, "the baseline holds no whole block; give more sound");
    return NULL;
}

steady_sound *steady_learn(const steady_use *use, feed *sounds, const frame_span *spans,
                           int n_spans, bc_error *error)
{
    bc_imager *imager = begin(use, error);
    if (!imager)
        return NULL;
    for (int i = 0; i < n_spans; i++) {
        if (i > 0)
            bc_imager_gap(imager, spans[i].first - spans[i - 1].end);
        feed_replay(sounds, spans[i].first, spans[i].end, imager);
    }
    return finish(imager, use, error);
}

static bool check_sound(const sound_facts *facts, const rig *r, bc_error *error)
{
    if (r->given)
        return FAIL(error, BC_ERROR_INPUT,
                    "it is sound, and the input is matrices; make matrices of it with --save-csm");
    if (facts->n_channels != r->n_channels || facts->rate_hz != r->rate_hz)
        return FAIL(error, BC_ERROR_INPUT,
                    "it has %d channels at %g Hz, and the input has %d at %g Hz; record both "
                    "through the same array",
                    facts->n_channels, facts->rate_hz, r->n_channels, r->rate_hz);
    return true;
}

static bool hear_until(player *place, int64_t end, bc_imager *imager, bc_session *session,
                       bc_error *error)
{
    for (player_state now = player_look(place); !now.has_ended && now.position < end;
         now = player_look(place)) {
        player_piece piece;
        if (!session_proceed(session, "reading the baseline", now.share, now.time_s, error) ||
            !player_take(place, end - now.position, &piece, error))
            return false;
        bc_imager_push(imager, piece.samples, piece.n_frames);
    }
    return true;
}

steady_sound *steady_hear(const steady_use *use, player *place, int64_t end, bc_session *session,
                          bc_error *error)
{
    bc_imager *imager = begin(use, error);
    if (imager && hear_until(place, end, imager, session, error))
        return finish(imager, use, error);
    bc_imager_destroy(imager);
    return NULL;
}

static steady_sound *read_sound(const steady_use *use, const rig *r, bc_session *session,
                                const char *path, bc_error *error)
{
    const sound_spec spec = {&path, 1, .duration_s = INFINITY, .rate_hz = r->rate_hz,
                             .is_rate_given = true};
    sound *input = sound_open(&spec, error);
    const bool fits = input && check_sound(sound_describe(input), r, error);
    player *place = fits ? player_create(input, error) : NULL;
    steady_sound *steady = place ? steady_hear(use, place, INT64_MAX, session, error) : NULL;
    if (steady)
        session_tell_bunch(session, &sound_describe(input)->warnings);
    player_destroy(place);
    sound_close(input);
    return steady;
}

/* Beside matrices, they are treated as those are. Beside sound, they are as --save-csm wrote them,
 * with their channels chosen and their gains applied. */
static steady_sound *copy_matrices(const steady_use *use, const rig *r, matrix_file *file,
                                   bc_error *error)
{
    bc_config config = *use->config;
    double gains[BC_MAX_MICS];
    const bool is_raw = r->given || datafile_describe(file->file)->measured;
    const int n_rows = is_raw ? r->n_channels : config.n_mics;
    if (file->n_channels != n_rows) {
        error_set(error, BC_ERROR_INPUT,
                  "its matrices have %d rows, and %d are needed; make both with the same array",
                  file->n_channels, n_rows);
        return NULL;
    }
    for (int m = 0; m < config.n_mics; m++)
        gains[m] = is_raw ? use->gains[m] : use->gains[m] != 0;
    config.gains = gains;
    config.channels = is_raw ? config.channels : NULL;
    steady_sound *steady =
        create(gains, config.n_mics, file->frequencies_hz, file->n_frequencies, error);
    if (steady && matrices_copy(file, &config, 0, file->n_frequencies, steady->matrices, error))
        return steady;
    free(steady);
    return NULL;
}

steady_sound *steady_read(const steady_use *use, const rig *r, bc_session *session,
                          const char *path, bc_error *error)
{
    const matrix_spec spec = {
        path, .usual_hz = r->given ? r->given->frequencies_hz : use->info->frequencies_hz,
        .n_usual = r->given ? r->given->n_frequencies : use->info->n_bins};
    bool has_matrices = false;
    steady_sound *steady = NULL;
    if (sound_is_card(path) || strcmp(path, "-") == 0) {
        error_set(error, BC_ERROR_SETTING, "it must be a file; `beamcam record` makes one");
    } else if (matrices_detect(&spec, &has_matrices, error) && !has_matrices) {
        steady = read_sound(use, r, session, path, error);
    } else if (has_matrices) {
        matrix_file *file = matrices_open(&spec, error);
        steady = file ? copy_matrices(use, r, file, error) : NULL;
        matrices_close(file);
    }
    if (!steady && error->status != BC_ERROR_CANCELLED)
        error_prefix(error, "--subtract %s", path);
    return steady;
}

/* Blocks that overlap by more than half tell less. */
static double count_looks(int64_t n_blocks, const bc_config *config)
{
    return n_blocks > 0 ? fmax((double)n_blocks * fmin(0.9, 1.8 * (1 - config->overlap)), 1)
                        : assumed_blocks;
}

typedef struct {
    double shared, own; /* the inner products of the baseline with the sound, and with itself less
                           its scatter */
    double of_baseline, of_sound; /* the traces */
} likeness;

static likeness compare_bin(const steady_sound *steady, int bin, const float complex *sound_matrix,
                            const int *rows, size_t count, double looks)
{
    const size_t n_mics = steady->given.n_mics;
    const float complex *matrix = (const float complex *)steady->matrices + bin * n_mics * n_mics;
    likeness found = {0};
    for (size_t m = 0; m < count; m++) {
        found.of_baseline += crealf(matrix[rows[m] * (n_mics + 1)]);
        found.of_sound += crealf(sound_matrix[m * (count + 1)]);
        for (size_t n = 0; n < count; n++) {
            const double complex entry = matrix[rows[m] * n_mics + rows[n]];
            found.shared += creal(conj(entry) * sound_matrix[m * count + n]);
            found.own += creal(conj(entry) * entry);
        }
    }
    found.own -= found.of_baseline * found.of_baseline / looks;
    return found;
}

/* The matrices C of a sound that holds a baseline B have <B, C> >= <B, B>, whatever is new. */
bool steady_compare(const steady_sound *steady, const bc_config *config, bc_imager *imager,
                    notice *warning, bc_error *error)
{
    bc_info info;
    float complex *matrices = matrices_alloc_band(imager, &info, error);
    const bool is_read = matrices && bc_imager_csm(imager, info.n_bins, (float *)matrices, error);
    const double looks =
        count_looks(steady->given.n_blocks > 0 ? steady->given.n_blocks : info.n_blocks, config);
    int rows[BC_MAX_MICS];
    size_t count = 0;
    for (int row = 0; row < steady->given.n_mics; row++)
        if (config->gains[steady->mics[row]] != 0)
            rows[count++] = row;
    double shared = 0, own = 0, squares = 0, of_baseline = 0, of_sound = 0;
    for (int k = 0, bin = 0; is_read && k < steady->given.n_bins && bin < info.n_bins; k++) {
        if (fabs(steady->frequencies_hz[k] / info.frequencies_hz[bin] - 1) > 1e-6)
            continue;
        const likeness found =
            compare_bin(steady, k, matrices + bin++ * count * count, rows, count, looks);
        shared += found.shared;
        of_baseline += found.of_baseline;
        of_sound += found.of_sound;
        own += found.own;
        squares += found.own * found.own;
    }
    free(matrices);
    /* Neighbouring bins scatter together, which about doubles the variance. */
    const double scatter = sqrt(2 * squares * (1 / looks + 1 / count_looks(info.n_blocks, config)));
    if (own > 0 && (shared < own * (1 - most_missing) * exp(-3 * scatter / own) ||
                    of_sound < of_baseline * least_power_share))
        notice_set(warning, NOTICE_OTHER_BASELINE,
                   "the sound holds only %.0f %% of the baseline, so too much is taken away, and "
                   "sources may be hidden or false; make the baseline with the same array, gain "
                   "and band, and the same machines running as loudly",
                   100 * fmax(fmin(shared / own, of_sound / of_baseline), 0));
    return is_read;
}
