#include "src/toolkit/rig/channels.h"

#include "src/toolkit/checks/health.h"

static const double listening_s = 0.5;
enum { MAX_EMPTY_READS = 20, MAX_ORDERED = 8 };

static bool hear(sound *input, health *heard, bc_error *error)
{
    const sound_facts *facts = sound_describe(input);
    float samples[SOUND_CHUNK_SAMPLES];
    sound_piece piece = {0};
    int64_t n_frames = 0;
    for (int n_empty = 0; (double)n_frames < listening_s * facts->rate_hz && !piece.is_last &&
                          n_empty < MAX_EMPTY_READS;) {
        if (!sound_read(input, INT64_MAX, &piece, error))
            return false;
        samples_to_float(facts->kind, piece.samples, piece.n_frames * facts->n_channels, samples);
        health_hear(heard, n_frames, samples, piece.n_frames);
        n_frames += piece.n_frames;
        n_empty += piece.n_frames == 0;
    }
    return true;
}

/* Boards put silence or processed sound on their first channels, so those are no safe guess. */
static bool refuse_extra(const rig *r, sound *input, bc_error *error)
{
    const sound_facts *facts = sound_describe(input);
    const int n_mics = r->mics.array.n_mics;
    health *heard = health_create(facts, 0, error);
    if (!heard || !hear(input, heard, error)) {
        health_destroy(heard);
        return false;
    }
    bool is_live[BC_MAX_MICS];
    int channels[BC_MAX_MICS], count = 0;
    health_find_live(heard, is_live);
    health_destroy(heard);
    for (int c = 0; c < facts->n_channels; c++)
        if (is_live[c])
            channels[count++] = c;
    char list[200];
    text_list_channels(channels, count, list, sizeof list);
    if (count == n_mics)
        error_set(error, BC_ERROR_INPUT, "only %d of them hold sound, so try --channels %s", count,
                  list);
    else
        error_set(error, BC_ERROR_INPUT,
                  "say which channel each microphone is on with --channels; %s%s hold%s sound, and "
                  "the device's "
                  "manual tells which are microphones",
                  count == 0   ? "none"
                  : count == 1 ? "channel "
                               : "channels ",
                  list, count <= 1 ? "s" : "");
    error_prefix(error, "%s: the sound has %d channels but the array has %d microphones",
                 facts->name, facts->n_channels, n_mics);
    return false;
}

/* ffmpeg and oggenc take so many channels for surround sound, and move each from its place in a WAV
 * to that in Vorbis's order. Other programs leave them as they are. */
static void check_order(rig *r, int n_channels)
{
    static const int places[MAX_ORDERED + 1][MAX_ORDERED] = {[3] = {0, 2, 1},
                                                             [5] = {0, 2, 1, 3, 4},
                                                             [6] = {0, 2, 1, 5, 3, 4},
                                                             [7] = {0, 2, 1, 6, 5, 3, 4},
                                                             [8] = {0, 2, 1, 7, 5, 6, 3, 4}};
    const int n_mics = r->mics.array.n_mics;
    if (n_channels > MAX_ORDERED || n_mics > n_channels || places[n_channels][1] == 0)
        return;
    int channels[MAX_ORDERED];
    for (int m = 0; m < n_mics; m++)
        channels[m] = places[n_channels][r->mics.channels[m]];
    char list[4 * MAX_ORDERED];
    text_list_channels(channels, n_mics, list, sizeof list);
    notice *found = bunch_raise(&r->warnings, NOTICE_CHANNEL_ORDER,
                                "Ogg encoders such as ffmpeg put %d channels into the order of "
                                "surround sound, which moves the "
                                "map's sources; if this file came from a WAV so, give --channels "
                                "%s, and use WAV or FLAC next time",
                                n_channels, list);
    notice_set_remedy(found, "--channels %s", list);
}

bool channels_check(rig *r, const settings *set, sound *input, bc_error *error)
{
    const sound_facts *facts = sound_describe(input);
    if (!r->has_channels && facts->n_channels > r->mics.array.n_mics)
        return refuse_extra(r, input, error);
    if (facts->has_vorbis_order && set->channels.count == 0)
        check_order(r, facts->n_channels);
    return true;
}
