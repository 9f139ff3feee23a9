#include "src/live/scouting.h"

#include "src/live/gauges.h"
#include "src/live/transport.h"

#include <string.h>

/* With so few microphones the detector costs the window about a hundredth of a core. */
enum { DETECTOR_MICS = 16 };
/* So many samples of a file are searched before the first frame, and then with each. */
enum { FIRST_SAMPLES = 1 << 23, FRAME_SAMPLES = 1 << 18 };

static void add_mark(void *context, const detection *event)
{
    scouting *scout = context;
    if (scout->count == MAX_MARKS && scout->place)
        return;
    if (scout->count == MAX_MARKS)
        memmove(scout->frames, scout->frames + 1, --scout->count * sizeof *scout->frames);
    scout->frames[scout->count++] = event->onset_frame;
}

/* Another band has other events, so a file is searched again. */
static bool follow_band(controller *c, bc_error *error)
{
    scouting *scout = &c->scout;
    const mapping *map = &c->job.map;
    const double *band_hz = map->info.band_hz;
    if (band_hz[0] == scout->band_hz[0] && band_hz[1] == scout->band_hz[1] &&
        map->info.n_mics == scout->n_mics)
        return true;
    memcpy(scout->band_hz, band_hz, sizeof scout->band_hz);
    scout->n_mics = map->info.n_mics;
    const detector_spec spec = {&map->config,
                                detector_choose_block(&map->config, map->info.aperture_m),
                                {band_hz[0], band_hz[1]},
                                c->job.set->trigger_db,
                                DETECTOR_MICS,
                                add_mark,
                                scout};
    detector_destroy(scout->ear);
    scout->count = scout->place ? 0 : scout->count;
    scout->ear =
        !scout->place || player_seek(scout->place, 0, error) ? detector_create(&spec, error) : NULL;
    if (!scout->ear)
        controller_say(c, "Events are not marked: %s", error->message);
    return scout->ear || error->status != BC_ERROR_SYSTEM;
}

static void read_ahead(controller *c, int64_t n_samples)
{
    scouting *scout = &c->scout;
    follow_band(c, &(bc_error){0});
    while (scout->place && scout->ear && n_samples > 0 && !player_look(scout->place).has_ended) {
        player_piece piece;
        const bool is_read = player_take(scout->place, INT64_MAX, &piece, &(bc_error){0});
        if (is_read)
            detector_hear(scout->ear, piece.first_frame, piece.samples, piece.n_frames);
        if (!is_read || player_look(scout->place).has_ended) {
            detector_flush(scout->ear);
            detector_destroy(scout->ear);
            scout->ear = NULL;
        }
        n_samples -= SOUND_CHUNK_SAMPLES;
    }
}

bool scouting_start(controller *c, bc_error *error)
{
    scouting *scout = &c->scout;
    if (sound_describe(c->job.input)->origin != SOUND_FILE || c->job.set->is_bare)
        return true;
    scout->input = rig_open_sound(c->job.set, 0, error);
    scout->place = scout->input ? player_create(scout->input, error) : NULL;
    if (!scout->place || !gauges_look_through(c, scout->place, error) || !follow_band(c, error))
        return false;
    read_ahead(c, FIRST_SAMPLES);
    return true;
}

void scouting_end(controller *c)
{
    detector_destroy(c->scout.ear);
    player_destroy(c->scout.place);
    sound_close(c->scout.input);
}

void scouting_hear(controller *c, const player_piece *piece)
{
    const player_state now = player_look(c->job.place);
    if (!c->scout.ear || !now.is_live || now.is_frozen || c->time.is_rehearing)
        return;
    if (piece->n_lost > 0)
        detector_gap(c->scout.ear);
    detector_hear(c->scout.ear, now.position - piece->n_frames, piece->samples, piece->n_frames);
}

void scouting_update(controller *c)
{
    const scouting *scout = &c->scout;
    int64_t span[2];
    read_ahead(c, FRAME_SAMPLES);
    transport_span(c, span);
    memset(c->board.has_event, 0, sizeof c->board.has_event);
    for (int i = 0; i < scout->count; i++)
        if (scout->frames[i] >= span[0] && scout->frames[i] < span[1])
            c->board.has_event[(scout->frames[i] - span[0]) * PANEL_COLUMNS / (span[1] - span[0])] =
                true;
}

/* It stops where the newest block has just taken the onset in. */
bool scouting_jump(controller *c, int direction, bc_error *error)
{
    const scouting *scout = &c->scout;
    const player_state now = player_look(c->job.place);
    const int64_t from = c->time.wanted_position >= 0 ? c->time.wanted_position : now.position;
    for (int i = direction > 0 ? 0 : scout->count - 1; i >= 0 && i < scout->count; i += direction) {
        const int64_t after = scout->frames[i] + c->job.map.config.block,
                      wanted = after < now.end ? after : now.end;
        if (direction * (wanted - from) > 0 && scout->frames[i] >= now.first)
            return transport_go(c, (double)wanted, error);
    }
    controller_say(c, "No %s event is marked%s.", direction > 0 ? "later" : "earlier",
                   scout->place && scout->ear ? " yet" : "");
    return true;
}
