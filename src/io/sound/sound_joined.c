/* Several files as one input: their channels side by side, in the order in which they are named. */
#include "src/io/sound/sound_source.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

typedef struct {
    const sound_facts *facts;
    int n_parts;
    sound *parts[BC_MAX_MICS];
    char name[256];
    float converted[SOUND_CHUNK_SAMPLES];
} reader;

static bool add_part(reader *r, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    const char *const *name = spec->names + r->n_parts;
    for (const char *const *before = spec->names; before < name; before++)
        if (strcmp(*before, *name) == 0)
            return FAIL(error, BC_ERROR_SETTING,
                        "%s is named twice; each microphone needs its own sound", *name);
    const bool is_stream = sound_is_card(*name) || strcmp(*name, "-") == 0;
    sound *part =
        is_stream
            ? NULL
            : sound_open(&(sound_spec){name, 1, 0, INFINITY, spec->raw, .rate_hz = spec->rate_hz,
                                       .is_rate_given = spec->is_rate_given},
                         error);
    if (!part && !is_stream)
        return false;
    r->parts[r->n_parts++] = part;
    if (is_stream || sound_describe(part)->origin != SOUND_FILE)
        return FAIL(error, BC_ERROR_SETTING,
                    "only files can be joined as several inputs, and %s is none", *name);
    const sound_facts *own = sound_describe(part), *first = sound_describe(r->parts[0]);
    if (own->measured)
        return FAIL(error, BC_ERROR_SETTING,
                    "%s is a whole measurement, with its own array and unit; map it alone", *name);
    if (own->rate_hz != first->rate_hz)
        return FAIL(
            error, BC_ERROR_INPUT,
            "%s has %g samples a second, but %s has %g; the inputs must come from one recording",
            own->name, own->rate_hz, first->name, first->rate_hz);
    facts->kind = own == first || own->kind == facts->kind ? own->kind : SAMPLES_FLOAT;
    facts->n_channels += own->n_channels;
    facts->rate_hz = own->rate_hz;
    for (int i = 0; i < r->n_parts; i++) {
        const sound_facts *each = sound_describe(r->parts[i]);
        facts->loses_precision |=
            each->loses_precision || (each->kind == SAMPLES_32 && facts->kind != SAMPLES_32);
    }
    if (own->warnings.count > 0)
        bunch_raise(&facts->warnings, own->warnings.items[0].code, "%.100s: %.290s", own->name,
                    own->warnings.items[0].text);
    return facts->n_channels <= BC_MAX_MICS ||
           FAIL(error, BC_ERROR_INPUT, "the inputs have over %d channels, which is the limit",
                BC_MAX_MICS);
}

static void compare_lengths(const reader *r, sound_facts *facts)
{
    const sound_facts *shortest = sound_describe(r->parts[0]), *longest = shortest;
    for (int i = 1; i < r->n_parts; i++) {
        const sound_facts *own = sound_describe(r->parts[i]);
        shortest = own->n_frames < shortest->n_frames ? own : shortest;
        longest = own->n_frames > longest->n_frames ? own : longest;
    }
    facts->n_frames = shortest->n_frames;
    if (shortest != longest)
        bunch_raise(&facts->warnings, NOTICE_UNEQUAL_FILES,
                    "%.100s has %lld samples, but %.100s has %lld; the shorter length is used, and "
                    "the map is wrong unless all the files begin at the same sample",
                    shortest->name, (long long)shortest->n_frames, longest->name,
                    (long long)longest->n_frames);
}

/* A shell puts mic10.wav before mic2.wav, which gives a plausible wrong map. */
static void check_order(const sound_spec *spec, sound_facts *facts)
{
    for (int i = 1; i < spec->n_names; i++) {
        const char *before = spec->names[i - 1], *name = spec->names[i];
        if (strlen(before) > strlen(name) && strverscmp(before, name) > 0 &&
            strcmp(before, name) < 0) {
            bunch_raise(
                &facts->warnings, NOTICE_FILE_ORDER,
                "%.100s comes before %.100s, and the channels are taken in that order; if a * "
                "sorted them so, name them like mic{1..%d}.wav",
                before, name, spec->n_names);
            return;
        }
    }
}

static bool open_joined(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    reader *r = state;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    snprintf(r->name, sizeof r->name, "%.200s and %d more", spec->names[0], spec->n_names - 1);
    r->facts = facts;
    facts->name = r->name;
    while (r->n_parts < spec->n_names)
        if (!add_part(r, spec, facts, error))
            return false;
    compare_lengths(r, facts);
    check_order(spec, facts);
    return true;
}

static void close_joined(void *state)
{
    const reader *r = state;
    for (int i = 0; i < r->n_parts; i++)
        sound_close(r->parts[i]);
}

static bool read_joined(void *state, int64_t max_frames, sample *to, sound_piece *piece,
                        bc_error *error)
{
    reader *r = state;
    for (int i = 0; i < r->n_parts; i++) {
        const sound_facts *own = sound_describe(r->parts[i]);
        sound_piece part;
        if (!sound_read(r->parts[i], max_frames, &part, error))
            return false;
        const bool converts = own->kind != r->facts->kind;
        if (converts)
            samples_to_float(own->kind, part.samples, max_frames * own->n_channels, r->converted);
        for (int channel = 0; channel < own->n_channels; channel++, to++)
            for (int64_t frame = 0, at = channel; frame < max_frames;
                 frame++, at += own->n_channels)
                to[frame * r->facts->n_channels] =
                    converts ? (sample){.real = r->converted[at]} : part.samples[at];
    }
    piece->n_frames = max_frames;
    return true;
}

static bool seek_joined(void *state, int64_t frame, bc_error *error)
{
    const reader *r = state;
    for (int i = 0; i < r->n_parts; i++)
        if (!sound_seek(r->parts[i], frame, error))
            return false;
    return true;
}

const sound_source source_joined = {sizeof(reader), open_joined, close_joined, read_joined,
                                    seek_joined};
