#include "display/web/broadcast.h"

#include "display/web/jpeg.h"
#include "display/web/map_code.h"
#include "src/common/clock.h"
#include "src/io/json.h"

#include <string.h>
#include <zlib.h>

enum { SOUND_ROOM = 1 << 15, KEPT_FRAMES = 64, MOST_SOUND_RATE_HZ = 96000, GZIP_BITS = 15 + 16 };
enum { JSON_FLAGS = JSON_REAL_PRECISION(10) };
/* Pictures that compress badly come less often. */
static const double photo_bits_a_second = 3.6e6;

typedef enum { PART_MAP, PART_PALETTE, PART_SPECTROGRAM_PALETTE, N_PARTS } part_id;
static const char *const part_names[] = {"map", "palette", "spectrogram_palette"};

typedef struct {
    uint8_t *bytes;
    size_t size, room;
    int64_t frame;
} part;

struct broadcast {
    int64_t frame, page_frame; /* the newest, and the newest with layers */
    json_t *state, *frames;    /* the second has the frame of each field of the first */
    part parts[N_PARTS], line;
    map_coder *coder;
    int n_rows, n_columns;
    uint8_t *columns; /* of the spectrogram: [n_columns][n_rows] */
    int64_t *column_frames;

    unsigned char *photo;
    size_t photo_size;
    int64_t photo_number, photo_frame;
    double photo_due_s;

    int16_t sound[SOUND_ROOM];       /* a ring */
    int64_t n_samples;               /* that have gone into it */
    int64_t sound_ends[KEPT_FRAMES]; /* a ring of that count at each frame */
    double sound_rate_hz, sum;
    int n_summed;

    /* The last message, which most viewers want. */
    part plain, packed;
    int64_t packed_after;
    bool packed_has_sound;
    z_stream packer;
};

broadcast *broadcast_create(bc_error *error)
{
    broadcast *cast = allocate(sizeof *cast, error);
    if (!cast)
        return NULL;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    cast->frame = 1000 * (int64_t)now.tv_sec + now.tv_nsec / 1000000;
    cast->frames = json_object();
    if (cast->frames &&
        deflateInit2(&cast->packer, 4, Z_DEFLATED, GZIP_BITS, 8, Z_DEFAULT_STRATEGY) == Z_OK)
        return cast;
    broadcast_destroy(cast);
    (void)FAIL_MEMORY(error);
    return NULL;
}

void broadcast_destroy(broadcast *cast)
{
    if (!cast)
        return;
    deflateEnd(&cast->packer);
    json_decref(cast->state);
    json_decref(cast->frames);
    for (part_id id = 0; id < N_PARTS; id++)
        free(cast->parts[id].bytes);
    free(cast->line.bytes);
    free(cast->plain.bytes);
    free(cast->packed.bytes);
    map_coder_destroy(cast->coder);
    free(cast->columns);
    free(cast->column_frames);
    free(cast->photo);
    free(cast);
}

/* Browsers need not play higher rates. The sound holds only a band within hearing, so the mean of
 * several samples serves. */
bool broadcast_hear(void *context, const float *samples, size_t count, double rate_hz,
                    bc_error *error)
{
    (void)error;
    broadcast *cast = context;
    const int n_joined = (int)ceil(rate_hz / MOST_SOUND_RATE_HZ);
    cast->sound_rate_hz = rate_hz / n_joined;
    for (size_t i = 0; i < count; i++) {
        cast->sum += samples[i];
        if (++cast->n_summed < n_joined)
            continue;
        const double value = fmin(fmax(cast->sum / cast->n_summed, -1), 1);
        cast->sound[cast->n_samples++ % SOUND_ROOM] = (int16_t)lrint(INT16_MAX * value);
        cast->sum = cast->n_summed = 0;
    }
    return true;
}

static bool reserve(part *one, size_t size)
{
    uint8_t *grown = size < one->room ? one->bytes : realloc(one->bytes, 2 * size + 1);
    if (!grown)
        return false;
    one->room = size < one->room ? one->room : 2 * size + 1;
    one->bytes = grown;
    return true;
}

static bool append(part *one, const void *bytes, size_t size)
{
    if (!reserve(one, one->size + size))
        return false;
    memcpy(one->bytes + one->size, bytes, size);
    one->size += size;
    return true;
}

static bool update_part(part *one, const void *bytes, size_t size, int64_t frame)
{
    if (one->bytes && size == one->size && memcmp(bytes, one->bytes, size) == 0)
        return true;
    one->size = 0;
    one->frame = frame;
    return append(one, bytes, size);
}

static bool update_line(broadcast *cast)
{
    static const char *const fields[] = {"time_s", "peaks", "dropped_s", "unit"};
    json_t *line = json_object();
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        json_put(&line, fields[i], json_incref(json_object_get(cast->state, fields[i])));
    char *text = json_dumps(line, JSON_FLAGS);
    const bool is_updated = text && update_part(&cast->line, text, strlen(text) + 1, cast->frame);
    free(text);
    json_decref(line);
    return is_updated;
}

static bool update_state(broadcast *cast, bc_session *view, bc_error *error)
{
    size_t size;
    const char *text = bc_session_bytes(view, ".json", &size, error), *name;
    if (!text)
        return false;
    json_t *state = json_loadb(text, size, 0, NULL), *value;
    json_object_foreach(state, name, value)
    {
        if (!json_equal(value, json_object_get(cast->state, name)))
            json_put(&cast->frames, name, json_integer(cast->frame));
    }
    json_decref(cast->state);
    cast->state = state;
    return (state && cast->frames && update_line(cast)) || FAIL_MEMORY(error);
}

static bool prepare_layers(broadcast *cast, const bc_layers *layers, bc_error *error)
{
    if (cast->coder)
        return true;
    cast->n_rows = layers->n_rows;
    cast->n_columns = layers->n_columns;
    cast->columns = allocate((size_t)cast->n_columns * cast->n_rows, error);
    cast->column_frames = allocate(cast->n_columns * sizeof *cast->column_frames, error);
    if (cast->columns && cast->column_frames)
        cast->coder = map_coder_create(layers->width, layers->height, error);
    return cast->coder != NULL;
}

static void update_columns(broadcast *cast, const uint8_t *spectrogram)
{
    for (int col = 0; col < cast->n_columns; col++) {
        uint8_t *column = cast->columns + col * cast->n_rows, difference = 0;
        for (int row = 0; row < cast->n_rows; row++) {
            difference |= column[row] ^ spectrogram[row * cast->n_columns + col];
            column[row] = spectrogram[row * cast->n_columns + col];
        }
        if (difference || cast->column_frames[col] == 0)
            cast->column_frames[col] = cast->frame;
    }
}

static void update_photo(broadcast *cast, const bc_layers *layers)
{
    const double now_s = clock_now_s();
    if (!layers->photo || layers->photo_number == cast->photo_number || now_s < cast->photo_due_s)
        return;
    free(cast->photo);
    cast->photo = jpeg_encode(layers->photo, layers->width, layers->height, &cast->photo_size);
    cast->photo_number = layers->photo_number;
    cast->photo_frame = cast->frame;
    cast->photo_due_s =
        fmax(cast->photo_due_s, now_s - 0.1) + 8 * (double)cast->photo_size / photo_bits_a_second;
}

static bool update_layers(broadcast *cast, bc_session *view, bc_error *error)
{
    const bc_layers *layers = bc_serve_layers(view, error);
    if (!layers || !prepare_layers(cast, layers, error))
        return false;
    const double range_db =
        json_number_value(json_object_get(json_object_get(cast->state, "settings"), "range"));
    size_t map_size = 0;
    const void *map =
        layers->map ? (const void *)map_coder_encode(cast->coder, layers->map, range_db, &map_size)
                    : "";
    update_columns(cast, layers->spectrogram);
    update_photo(cast, layers);
    cast->page_frame = cast->frame;
    const size_t palette_size = sizeof(uint32_t[BC_N_COLOURS]);
    return (update_part(&cast->parts[PART_MAP], map, map_size, cast->frame) &&
            update_part(&cast->parts[PART_PALETTE], layers->palette, palette_size, cast->frame) &&
            update_part(&cast->parts[PART_SPECTROGRAM_PALETTE], layers->spectrogram_palette,
                        palette_size, cast->frame)) ||
           FAIL_MEMORY(error);
}

bool broadcast_update(broadcast *cast, bc_session *view, bool has_pages, bc_error *error)
{
    cast->frame++;
    cast->sound_ends[cast->frame % KEPT_FRAMES] = cast->n_samples;
    return update_state(cast, view, error) && (!has_pages || update_layers(cast, view, error));
}

int64_t broadcast_frame_number(const broadcast *cast)
{
    return cast->frame;
}

/* Notes in the header that the body's bytes from `start` on are a part. */
static void list_part(json_t **list, const char *name, const part *body, size_t start)
{
    json_add(list, json_pack("[sI]", name, (json_int_t)(body->size - start)));
}

/* Each has its place in two bytes, and then its levels. */
static bool append_columns(const broadcast *cast, int64_t after, part *body)
{
    bool is_whole = true;
    for (int col = 0; is_whole && col < cast->n_columns; col++)
        if (cast->column_frames[col] > after)
            is_whole = append(body, (const uint8_t[]){col & 0xFF, col >> 8}, 2) &&
                       append(body, cast->columns + col * cast->n_rows, cast->n_rows);
    return is_whole;
}

/* A viewer who is far behind gets none. */
static bool append_sound(const broadcast *cast, int64_t after, part *body)
{
    const int64_t end = cast->sound_ends[cast->frame % KEPT_FRAMES];
    const int64_t first =
        cast->frame - after < KEPT_FRAMES ? cast->sound_ends[after % KEPT_FRAMES] : end;
    bool is_whole = true;
    for (int64_t i = first; is_whole && i < end && cast->n_samples - first <= SOUND_ROOM; i++)
        is_whole = append(body, &cast->sound[i % SOUND_ROOM], sizeof *cast->sound);
    return is_whole;
}

/* Fills the body, and returns the list of its parts. */
static json_t *gather_parts(const broadcast *cast, int64_t after, bool with_sound, part *body)
{
    json_t *list = json_array();
    bool is_whole = true;
    body->size = 0;
    for (part_id id = 0; id < N_PARTS; id++)
        if (cast->parts[id].frame > after) {
            const size_t start = body->size;
            is_whole &= append(body, cast->parts[id].bytes, cast->parts[id].size);
            list_part(&list, part_names[id], body, start);
        }
    size_t start = body->size;
    is_whole &= append_columns(cast, after, body);
    list_part(&list, "columns", body, start);
    start = body->size;
    is_whole &= !with_sound || append_sound(cast, after, body);
    list_part(&list, "sound", body, start);
    if (is_whole)
        return list;
    json_decref(list);
    return NULL;
}

static char *write_header(const broadcast *cast, int64_t after, json_t *parts)
{
    json_t *changed = json_object(), *value;
    const char *name;
    json_object_foreach(cast->state, name, value)
    {
        if (json_integer_value(json_object_get(cast->frames, name)) > after)
            json_put(&changed, name, json_incref(value));
    }
    json_t *header =
        json_pack("{sI so so sI si si sf}", "frame", (json_int_t)cast->frame, "state", changed,
                  "parts", parts, "photo_frame", (json_int_t)cast->photo_frame, "n_rows",
                  cast->n_rows, "n_columns", cast->n_columns, "sound_rate_hz", cast->sound_rate_hz);
    char *text = json_dumps(header, JSON_FLAGS | JSON_COMPACT);
    json_decref(header);
    return text;
}

static bool pack(broadcast *cast, const char *header)
{
    const uint32_t length = strlen(header);
    const uint8_t prefix[4] = {length & 0xFF, length >> 8 & 0xFF, length >> 16 & 0xFF,
                               length >> 24};
    const byte_span pieces[] = {
        {prefix, sizeof prefix}, {header, length}, {cast->plain.bytes, cast->plain.size}};
    z_stream *packer = &cast->packer;
    deflateReset(packer);
    if (!reserve(&cast->packed, deflateBound(packer, sizeof prefix + length + cast->plain.size)))
        return false;
    packer->next_out = cast->packed.bytes;
    packer->avail_out = cast->packed.room;
    int outcome = Z_OK;
    for (int i = 0; i < 3; i++) {
        packer->next_in = (Bytef *)pieces[i].bytes;
        packer->avail_in = pieces[i].size;
        outcome = deflate(packer, i == 2 ? Z_FINISH : Z_NO_FLUSH);
    }
    cast->packed.size = packer->total_out;
    return outcome == Z_STREAM_END;
}

byte_span broadcast_message(broadcast *cast, int64_t after_frame, bool with_sound)
{
    const int64_t after = after_frame < 0 || after_frame > cast->frame ? 0 : after_frame;
    if (cast->page_frame != cast->frame || after == cast->frame)
        return (byte_span){0};
    if (cast->packed.frame != cast->frame || cast->packed_after != after ||
        cast->packed_has_sound != with_sound) {
        char *header =
            write_header(cast, after, gather_parts(cast, after, with_sound, &cast->plain));
        cast->packed.frame = header && pack(cast, header) ? cast->frame : 0;
        cast->packed_after = after;
        cast->packed_has_sound = with_sound;
        free(header);
    }
    return (byte_span){cast->packed.frame ? cast->packed.bytes : NULL, cast->packed.size};
}

byte_span broadcast_photo(const broadcast *cast)
{
    return (byte_span){cast->photo, cast->photo_size};
}

const char *broadcast_line(const broadcast *cast, int64_t *frame_number)
{
    *frame_number = cast->line.frame;
    return (const char *)cast->line.bytes;
}
