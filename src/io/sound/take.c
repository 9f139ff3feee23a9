#include "src/io/sound/take.h"

#include "src/common/level.h"
#include "src/io/export/wav_output.h"
#include "src/io/json.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VERSION = 1, MAX_RIG_BYTES = 1 << 20 };
/* Of a chunk over 50 KiB libsndfile writes only the size, reports nothing, and cannot open the
 * file. */
enum { MAX_WRITTEN_RIG_BYTES = 50000 };
static const double header_period_s = 0.25;
static const SF_CHUNK_INFO rig_chunk = {.id = "bcam", .id_size = 4};

struct take_writer {
    output out;
    SNDFILE *file; /* NULL before the first sound */
    int older;     /* the file that has the name until then; else -1 */
    bool has_stand_in;
    SF_CHUNK_INFO chunk;
    sound_facts format;
    int64_t n_frames, n_in_header;
    char path[PATH_MAX];
};

/* Microns, and no spaces, keep a large array within what libsndfile lets a header hold. */
char *take_encode_rig(const take_rig *mics)
{
    json_t *positions = json_array(), *channels = json_array(), *excluded = json_array(),
           *inverted = json_array();
    for (int m = 0; m < mics->array.n_mics; m++) {
        const double *at = mics->array.positions_m[m];
        json_add(&positions, json_pack("[fff]", round(at[0] * 1e6) / 1e6 + 0,
                                       round(at[1] * 1e6) / 1e6 + 0, round(at[2] * 1e6) / 1e6 + 0));
        json_add(&channels, json_integer(mics->channels[m] + 1));
        if (mics->is_excluded[m])
            json_add(&excluded, json_integer(mics->channels[m] + 1));
        if (mics->is_inverted[m])
            json_add(&inverted, json_integer(mics->channels[m] + 1));
    }
    const array_pose *pose = &mics->array.pose;
    json_t *whole =
        json_pack("{si so so so so so sb sf}", "version", VERSION, "positions_m", positions,
                  "channels", channels, "excluded", excluded, "inverted", inverted, "gain_pa",
                  mics->gain_pa > 0 ? json_real(mics->gain_pa) : json_null(), "mirrored",
                  pose->is_mirrored, "rotated_deg", to_degrees(pose->rotate_rad));
    const double *middle_m = mics->array.middle_m;
    if (pose->tilt_rad != 0)
        json_put(&whole, "tilted_deg", json_real(to_degrees(pose->tilt_rad)));
    if (pose->is_centred)
        json_put(&whole, "centred_from_m",
                 json_pack("[fff]", middle_m[0], middle_m[1], middle_m[2]));
    const take_camera *lens = &mics->camera;
    if (lens->fov_deg > 0)
        json_put(&whole, "camera",
                 json_pack("{sf s[ff] s[fff] sb}", "fov_deg", lens->fov_deg, "offset_m",
                           lens->offset_m[0], lens->offset_m[1], "turn_deg", lens->turn_deg[0],
                           lens->turn_deg[1], lens->turn_deg[2], "mirrored", lens->is_mirrored));
    json_t *factors = mics->cal.n_channels > 0 ? json_array() : NULL;
    for (int channel = 0; channel < mics->cal.n_channels; channel++)
        json_array_append_new(factors, json_real(mics->cal.factors[channel]));
    const bool is_whole = whole && json_array_size(factors) == (size_t)mics->cal.n_channels &&
                          (!factors || json_object_set(whole, "calibration", factors) == 0);
    json_decref(factors);
    char *text = is_whole ? json_dumps(whole, JSON_COMPACT | JSON_REAL_PRECISION(12)) : NULL;
    json_decref(whole);
    return text;
}

char *take_read_rig(SNDFILE *file)
{
    SF_CHUNK_INFO chunk = rig_chunk;
    SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(file, &chunk);
    if (!found || sf_get_chunk_size(found, &chunk) != 0 || chunk.datalen > MAX_RIG_BYTES)
        return NULL;
    chunk.data = calloc(chunk.datalen + 1, 1);
    if (chunk.data)
        sf_get_chunk_data(found, &chunk);
    return chunk.data;
}

static bool lists(const json_t *channels, json_int_t channel)
{
    for (size_t i = 0; i < json_array_size(channels); i++)
        if (json_integer_value(json_array_get(channels, i)) == channel)
            return true;
    return false;
}

static bool unpack_point(json_t *point, double at[3])
{
    return json_unpack(point, "[FFF!]", &at[0], &at[1], &at[2]) == 0;
}

static bool unpack_camera(json_t *from, take_camera *to)
{
    int is_mirrored = 0;
    if (from && json_unpack(from, "{sF s[FF] s[FFF] sb}", "fov_deg", &to->fov_deg, "offset_m",
                            &to->offset_m[0], &to->offset_m[1], "turn_deg", &to->turn_deg[0],
                            &to->turn_deg[1], &to->turn_deg[2], "mirrored", &is_mirrored) != 0)
        return false;
    to->is_mirrored = is_mirrored;
    return !from || (to->fov_deg > 0 && to->fov_deg < 180);
}

static bool unpack_rig(json_t *whole, take_rig *mics)
{
    json_t *positions, *channels, *excluded, *gain;
    int is_mirrored;
    double rotated_deg;
    if (json_unpack(whole, "{so so so so sb sF}", "positions_m", &positions, "channels", &channels,
                    "excluded", &excluded, "gain_pa", &gain, "mirrored", &is_mirrored,
                    "rotated_deg", &rotated_deg) != 0 ||
        json_array_size(positions) > BC_MAX_MICS)
        return false;
    json_t *middle = json_object_get(whole, "centred_from_m");
    const double tilted_deg = json_number_value(json_object_get(whole, "tilted_deg"));
    *mics = (take_rig){.array.n_mics = (int)json_array_size(positions),
                       .array.pose = {middle != NULL, is_mirrored, to_radians(rotated_deg),
                                      to_radians(tilted_deg)},
                       .gain_pa = json_number_value(gain)};
    if ((middle && !unpack_point(middle, mics->array.middle_m)) ||
        !unpack_camera(json_object_get(whole, "camera"), &mics->camera))
        return false;
    for (int m = 0; m < mics->array.n_mics; m++) {
        const json_int_t channel = json_integer_value(json_array_get(channels, m));
        if (!unpack_point(json_array_get(positions, m), mics->array.positions_m[m]) ||
            channel < 1 || channel > BC_MAX_MICS)
            return false;
        mics->channels[m] = (int)channel - 1;
        mics->is_excluded[m] = lists(excluded, channel);
        mics->is_inverted[m] = lists(json_object_get(whole, "inverted"), channel);
    }
    const json_t *factors = json_object_get(whole, "calibration");
    for (size_t i = 0; i < json_array_size(factors); i++)
        if (i == BC_MAX_MICS || !((mics->cal.factors[mics->cal.n_channels++] =
                                       json_number_value(json_array_get(factors, i))) > 0))
            return false;
    return true;
}

bool take_decode_rig(const char *text, take_rig *mics, bc_error *error)
{
    json_t *whole = json_loads(text, 0, NULL);
    const json_int_t version = json_integer_value(json_object_get(whole, "version"));
    const bool is_read = version == VERSION && unpack_rig(whole, mics);
    json_decref(whole);
    if (version > VERSION)
        return FAIL(error, BC_ERROR_INPUT,
                    "the stored array has format version %lld, and this program knows %d; update "
                    "beamcam, or give --array",
                    (long long)version, VERSION);
    return is_read || FAIL(error, BC_ERROR_INPUT, "the stored array is damaged; give --array");
}

static bool fail_to_write(const take_writer *take, const char *cause, bc_error *error)
{
    if (take->older >= 0)
        return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", take->path, cause);
    return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s, which holds the first %.2f s: %s",
                take->path, (double)take->n_frames / take->format.rate_hz, cause);
}

/* The chunk is filled up with spaces to whole words, which libsndfile would pad with rubbish. */
static bool make_chunk(take_writer *take, const take_rig *mics, bc_error *error)
{
    char *text = take_encode_rig(mics), *padded = NULL;
    const bool has_text = text && asprintf(&padded, "%s    ", text) >= 0;
    free(text);
    if (!has_text)
        return FAIL_MEMORY(error);
    take->chunk = rig_chunk;
    take->chunk.data = padded;
    take->chunk.datalen = strlen(padded) / 4 * 4;
    if (take->chunk.datalen > MAX_WRITTEN_RIG_BYTES)
        return FAIL(error, BC_ERROR_SETTING,
                    "the array and its calibration take %u bytes, and a take holds %d; leave "
                    "--calibration out, and give it when the take is read",
                    take->chunk.datalen, MAX_WRITTEN_RIG_BYTES);
    return true;
}

/* Keeps other recorders from the name. Where it has no file yet, an empty one stands in. */
static bool claim_name(take_writer *take, bc_error *error)
{
    const bool is_new = access(take->path, F_OK) != 0;
    take->older = open(take->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (take->older < 0)
        return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", take->path, strerror(errno));
    if (!output_claim(take->older, take->path, error))
        return false;
    take->has_stand_in = is_new;
    return true;
}

take_writer *take_create(const char *path, const sound_facts *format, const take_rig *mics,
                         bc_error *error)
{
    take_writer *take = allocate(sizeof *take, error);
    if (!take)
        return NULL;
    take->format = *format;
    take->older = -1;
    snprintf(take->path, sizeof take->path, "%s", path);
    if (make_chunk(take, mics, error) && claim_name(take, error))
        return take;
    take_close(take, &(bc_error){0});
    return NULL;
}

static bool start_file(take_writer *take, bc_error *error)
{
    static const int encodings[] = {[SAMPLES_16] = SF_FORMAT_PCM_16,
                                    [SAMPLES_24] = SF_FORMAT_PCM_24,
                                    [SAMPLES_32] = SF_FORMAT_PCM_32,
                                    [SAMPLES_FLOAT] = SF_FORMAT_FLOAT};
    const sound_facts *format = &take->format;
    output *out = &take->out;
    if (!output_open(out, take->path, error) ||
        !output_claim(fileno(out->file), out->partial_path, error))
        return false;
    take->file = wav_start(out->file, encodings[format->kind], format->n_channels,
                           (int)format->rate_hz, format->n_frames);
    return (take->file && sf_set_chunk(take->file, &take->chunk) == 0) ||
           fail_to_write(take, sf_strerror(take->file), error);
}

/* A program that is reading the older file keeps the whole of it. */
static bool replace_older(take_writer *take, bc_error *error)
{
    if (!output_publish(&take->out, error))
        return false;
    close(take->older);
    take->older = -1;
    return true;
}

bool take_write(take_writer *take, const sample *samples, int64_t n_frames, bc_error *error)
{
    if (n_frames == 0)
        return true;
    const bool is_first = !take->file;
    if (is_first && !start_file(take, error))
        return false;
    const int64_t count = take->format.kind == SAMPLES_FLOAT
                              ? sf_writef_float(take->file, &samples->real, n_frames)
                              : sf_writef_int(take->file, &samples->whole, n_frames);
    take->n_frames += count;
    if (count < n_frames)
        return fail_to_write(take, sf_strerror(take->file), error);
    if (is_first ||
        (double)(take->n_frames - take->n_in_header) >= header_period_s * take->format.rate_hz) {
        sf_command(take->file, SFC_UPDATE_HEADER_NOW, NULL, 0);
        wav_clear_speakers(take->out.file, take->format.n_channels);
        take->n_in_header = take->n_frames;
    }
    return !is_first || replace_older(take, error);
}

bool take_close(take_writer *take, bc_error *error)
{
    const int status = take->file ? sf_close(take->file) : 0;
    if (take->file)
        wav_clear_speakers(take->out.file, take->format.n_channels);
    bool is_closed = status == 0 || fail_to_write(take, sf_error_number(status), error);
    if (take->out.file && fclose(take->out.file) != 0 && is_closed)
        is_closed = fail_to_write(take, strerror(errno), error);
    output_abandon(&take->out);
    if (take->older >= 0) {
        if (take->has_stand_in)
            unlink(take->path);
        close(take->older);
        is_closed = FAIL(error, BC_ERROR_INPUT, "no sound came, so %s is %s; check the input",
                         take->path, take->has_stand_in ? "not made" : "left as it was");
    }
    free(take->chunk.data);
    free(take);
    return is_closed;
}
