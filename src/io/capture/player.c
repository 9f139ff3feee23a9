#include "src/io/capture/player.h"

#include "src/common/clock.h"

#include <stdlib.h>

/* Some of a backlog is kept, so that a method which is always late still has sound to average. */
static const double max_backlog_s = 0.25, kept_backlog_s = 0.125;
static const double card_buffer_s = 4;

struct player {
    sound *input;
    const sound_facts *facts;
    feed *live, *frozen;
    bool may_hurry, has_ended;
    bool is_patient; /* its feed only buffers a card: a backlog is kept, and a failure is one at
                        once */
    int64_t position;
    int64_t thawed_at; /* what lies before this is heard again on purpose, and is not late */
    int64_t n_lost, n_skipped; /* by the card, as far as we have come; and by us */
    double heard_s;
    sample raw[SOUND_CHUNK_SAMPLES];
    float samples[SOUND_CHUNK_SAMPLES];
};

player *player_create(sound *input, bc_error *error)
{
    player *p = allocate(sizeof *p, error);
    if (!p)
        return NULL;
    p->input = input;
    p->facts = sound_describe(input);
    return p;
}

void player_destroy(player *p)
{
    if (!p)
        return;
    feed_destroy(p->frozen);
    feed_destroy(p->live);
    free(p);
}

bool player_go_live(player *p, double history_s, bool may_hurry, bc_error *error)
{
    if (p->facts->origin == SOUND_FILE)
        return true;
    p->may_hurry = may_hurry;
    p->live = feed_create(p->input, history_s, may_hurry, error);
    return p->live != NULL;
}

/* A pipe may be ahead of the clock, and then nothing in it is late. */
static int64_t count_late(const player *p, const feed_state *heard)
{
    const double rate_hz = p->facts->rate_hz, due = (clock_now_s() - heard->started_s) * rate_hz;
    const int64_t edge =
        p->facts->origin == SOUND_PIPE && due < (double)heard->end ? (int64_t)due : heard->end;
    if ((double)(edge - p->position) > max_backlog_s * rate_hz && p->position >= p->thawed_at &&
        !heard->has_ended && !p->is_patient)
        return edge - (int64_t)(kept_backlog_s * rate_hz) - p->position;
    return heard->first > p->position ? heard->first - p->position : 0;
}

static void take_from_feed(player *p, int64_t max_frames, sound_piece *piece)
{
    feed *sounds = player_feed(p);
    const feed_state heard = feed_look(sounds, p->position, p->may_hurry);
    *piece = (sound_piece){.samples = p->raw, .n_lost = p->frozen ? 0 : count_late(p, &heard)};
    p->position += piece->n_lost;
    p->n_skipped += piece->n_lost;
    int64_t next_gap;
    const int64_t n_lost = feed_count_lost(sounds, p->position, &next_gap);
    piece->n_lost += n_lost > p->n_lost ? n_lost - p->n_lost : 0;
    p->n_lost = n_lost;
    const int64_t n_ready = (next_gap < heard.end ? next_gap : heard.end) - p->position;
    const int64_t count =
        feed_copy(sounds, p->position, n_ready < max_frames ? n_ready : max_frames, p->raw);
    piece->n_frames = count > 0 ? count : 0;
    const int64_t n_left = heard.end - p->position - piece->n_frames;
    piece->is_last = heard.has_ended && n_left == 0;
    p->heard_s = heard.arrived_s - (double)(n_left + heard.n_lost - n_lost) / p->facts->rate_hz;
    feed_release(sounds, p->position + piece->n_frames);
}

bool player_take(player *p, int64_t max_frames, player_piece *piece, bc_error *error)
{
    if (!p->live && p->facts->origin == SOUND_CARD) {
        p->is_patient = true;
        if (!player_go_live(p, card_buffer_s, true, error))
            return false;
    }
    sound_piece got;
    if (p->live)
        take_from_feed(p, max_frames, &got);
    else if (!sound_read(p->input, max_frames, &got, error))
        return false;
    if (p->is_patient && got.is_last && !player_check_input(p, error))
        return false;
    p->n_lost += p->live ? 0 : got.n_lost;
    p->position += got.n_frames;
    p->has_ended = got.is_last;
    samples_to_float(p->facts->kind, got.samples, got.n_frames * p->facts->n_channels, p->samples);
    *piece = (player_piece){p->samples, got.n_frames, got.n_lost,
                            p->position + p->n_lost - got.n_frames};
    return true;
}

void player_pass(player *p, int64_t n_frames)
{
    p->position += n_frames;
    p->has_ended = p->position == p->facts->n_frames;
}

player_state player_look(const player *p)
{
    const double rate_hz = p->facts->rate_hz;
    const feed_state heard =
        p->live ? feed_look(player_feed(p), 0, false) : (feed_state){.end = p->facts->n_frames};
    int64_t length = p->is_patient ? p->facts->n_frames : heard.end;
    if (!p->live && p->position < p->facts->n_claimed && p->facts->n_claimed < length)
        length = p->facts->n_claimed;
    return (player_state){
        .first = heard.first,
        .position = p->position,
        .end = heard.end,
        .time_s = (double)(p->position + p->n_lost) / rate_hz,
        .share = length < 1LL << 62 ? (double)p->position / (double)length : NAN,
        .dropped_s =
            (double)((p->live ? feed_look(p->live, 0, false).n_lost : p->n_lost) + p->n_skipped) /
            rate_hz,
        .heard_s = p->heard_s,
        .is_live = p->live != NULL,
        .is_frozen = p->frozen != NULL,
        .has_ended = p->has_ended,
    };
}

bool player_seek(player *p, int64_t frame, bc_error *error)
{
    const player_state now = player_look(p);
    p->position = frame < now.first ? now.first : frame > now.end ? now.end : frame;
    p->has_ended = false;
    return p->live || sound_seek(p->input, p->position, error);
}

bool player_freeze(player *p, bc_error *error)
{
    p->frozen = feed_freeze(p->live, error);
    return p->frozen && player_seek(p, p->position, error);
}

void player_thaw(player *p, int64_t n_before)
{
    feed_destroy(p->frozen);
    p->frozen = NULL;
    const feed_state heard = feed_look(p->live, 0, false);
    p->thawed_at = heard.end;
    p->position = heard.end - n_before > heard.first ? heard.end - n_before : heard.first;
    p->has_ended = false;
}

bool player_check_input(const player *p, bc_error *error)
{
    const feed_state heard = p->live ? feed_look(p->live, 0, false) : (feed_state){0};
    if (heard.failure.status != BC_OK)
        *error = heard.failure;
    return heard.failure.status == BC_OK;
}

feed *player_feed(const player *p)
{
    return p->frozen ? p->frozen : p->live;
}
