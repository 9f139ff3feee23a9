/* Chooses the source, and cuts the stretch from start_s for duration_s out of it. */
#include "src/io/foreign.h"
#include "src/io/sound/sound_source.h"
#include "src/io/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct sound {
    const sound_source *source;
    sound_facts facts;
    int64_t first_frame;
    int64_t position; /* below 0 while a stream is still before start_s */
    sample chunk[SOUND_CHUNK_SAMPLES];
    max_align_t state[];
};

bool sound_is_card(const char *name)
{
    return text_take(&name, "alsa:");
}

static const sound_source *choose_source(const sound_spec *spec, bc_error *error)
{
    struct stat status;
    if (spec->samples.values)
        return &source_data;
    if (spec->n_names > 1)
        return &source_joined;
    if (sound_is_card(spec->names[0]))
        return &source_card;
    if (strcmp(spec->names[0], "-") == 0)
        return &source_pipe;
    if (datafile_is_named(spec->names[0]))
        return &source_data;
    /* libsndfile has no name for one of the raw layouts, so such a file is read as a stream. */
    if (stat(spec->names[0], &status) != 0)
        error_set(error, BC_ERROR_INPUT, "cannot read %s: %s", spec->names[0], strerror(errno));
    else if (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode))
        return S_ISFIFO(status.st_mode) || spec->raw.layout == PACKED_S24_IN_32 ? &source_pipe
                                                                                : &source_file;
    else
        error_set(
            error, BC_ERROR_INPUT,
            "%s is a folder or a device; give a sound file, alsa:DEVICE, or - for standard input",
            spec->names[0]);
    return NULL;
}

static bool refuse_start(const sound_facts *facts, double first, double length, bc_error *error)
{
    return FAIL(error, BC_ERROR_INPUT,
                "--start is %g s, but %s is %g s long; give an earlier --start",
                first / facts->rate_hz, facts->name, length / facts->rate_hz);
}

static bool cut_stretch(sound *input, const sound_spec *spec, bc_error *error)
{
    sound_facts *facts = &input->facts;
    const double first = round(spec->start_s * facts->rate_hz), length = (double)facts->n_frames;
    if (first >= length && facts->warnings.count > 0 && input->source != &source_data)
        return FAIL(error, BC_ERROR_INPUT, "%s: %s", facts->name, facts->warnings.items[0].text);
    if (first >= length && spec->start_s > 0)
        return refuse_start(facts, first, length, error);
    input->first_frame = (int64_t)first;
    input->position = -input->first_frame;
    facts->n_claimed = (int64_t)fmax((double)facts->n_claimed - first, 0);
    facts->n_frames =
        (int64_t)fmin(fmin(length - first, round(spec->duration_s * facts->rate_hz)), 0x1p62);
    return first == 0 || !input->source->seek || sound_seek(input, 0, error);
}

sound *sound_open(const sound_spec *spec, bc_error *error)
{
    const sound_source *source = choose_source(spec, error);
    if (!source)
        return NULL;
    sound *input = allocate(sizeof *input + source->state_size, error);
    if (!input)
        return NULL;
    input->source = source;
    input->facts.name = strcmp(spec->names[0], "-") == 0 ? "standard input" : spec->names[0];
    input->facts.n_frames = INT64_MAX;
    const bool is_open = source->open(input->state, spec, &input->facts, error);
    if (is_open && cut_stretch(input, spec, error))
        return input;
    if (!is_open && source == &source_file && spec->raw.n_channels == 0)
        foreign_explain_sound(spec->names[0], error);
    sound_close(input);
    return NULL;
}

void sound_close(sound *input)
{
    if (!input)
        return;
    if (input->source->close)
        input->source->close(input->state);
    free(input->facts.stored_rig);
    free(input);
}

const sound_facts *sound_describe(const sound *input)
{
    return &input->facts;
}

bool sound_read(sound *input, int64_t max_frames, sound_piece *piece, bc_error *error)
{
    const bool is_before = input->position < 0;
    const int64_t n_left = (is_before ? 0 : input->facts.n_frames) - input->position;
    int64_t count = SOUND_CHUNK_SAMPLES / input->facts.n_channels;
    count = count < max_frames ? count : max_frames;
    count = count < n_left ? count : n_left;
    *piece = (sound_piece){.samples = input->chunk};
    if (count > 0 && !input->source->read(input->state, count, input->chunk, piece, error))
        return false;
    input->position += piece->n_frames;
    piece->is_last |= input->position == input->facts.n_frames;
    if (is_before && piece->is_last)
        return refuse_start(&input->facts, (double)input->first_frame,
                            (double)(input->first_frame + input->position), error);
    if (is_before)
        piece->n_frames = piece->n_lost = 0;
    return true;
}

bool sound_seek(sound *input, int64_t frame, bc_error *error)
{
    input->position = frame;
    return input->source->seek(input->state, input->first_frame + frame, error);
}

bool sound_read_at(const sound *input, int64_t frame, int64_t n_frames, float *to, bc_error *error)
{
    return input->source->read_at(input->state, input->first_frame + frame, n_frames, to, error);
}
