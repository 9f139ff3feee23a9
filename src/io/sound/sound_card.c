/* Capture through ALSA. */
#include "src/common/clock.h"
#include "src/io/sound/card.h"
#include "src/io/sound/sound_source.h"
#include "src/io/text.h"

enum { PERIOD_US = 5000, BUFFER_US = 500000, LEAST_PERIODS = 8 };
/* A busy machine can keep a thread waiting for about this long. */
static const double least_buffer_s = 0.05;
/* A card that gives nothing for this long has hung. */
static const double max_silence_s = 5;

static const snd_pcm_format_t formats[N_PACKINGS] = {
    [PACKED_S32] = SND_PCM_FORMAT_S32_LE,       [PACKED_S24] = SND_PCM_FORMAT_S24_3LE,
    [PACKED_S24_IN_32] = SND_PCM_FORMAT_S24_LE, [PACKED_FLOAT] = SND_PCM_FORMAT_FLOAT_LE,
    [PACKED_S16] = SND_PCM_FORMAT_S16_LE,
};

typedef struct {
    const sound_facts *facts;
    snd_pcm_t *pcm;
    packing layout;
    char chosen[CARD_NAME_SIZE]; /* by alsa:auto */
    double buffer_s;
    bool has_started;
    double newest_s; /* when the newest frame that was read had been captured */
    double waited_s; /* in vain, since then */
    uint8_t bytes[SOUND_CHUNK_SAMPLES * sizeof(sample)];
} capture;

/* The buffer is chosen first, so that a small one is cut into many periods. */
static bool choose_buffer(capture *c, snd_pcm_hw_params_t *params)
{
    unsigned buffer_us = BUFFER_US;
    if (snd_pcm_hw_params_set_buffer_time_near(c->pcm, params, &buffer_us, NULL) < 0)
        return false;
    unsigned period_us =
        buffer_us / LEAST_PERIODS < PERIOD_US ? buffer_us / LEAST_PERIODS : PERIOD_US;
    c->buffer_s = buffer_us / 1e6;
    return snd_pcm_hw_params_set_period_time_near(c->pcm, params, &period_us, NULL) >= 0;
}

/* Takes the fewest channels that are enough, the nearest rate, and the best format. */
static bool negotiate(capture *c, const sound_spec *spec, sound_facts *facts)
{
    snd_pcm_hw_params_t *params;
    snd_pcm_hw_params_alloca(&params);
    unsigned n_channels = spec->n_channels, rate_hz = (unsigned)spec->rate_hz;
    if (snd_pcm_hw_params_any(c->pcm, params) < 0 ||
        snd_pcm_hw_params_set_access(c->pcm, params, SND_PCM_ACCESS_RW_INTERLEAVED) < 0 ||
        snd_pcm_hw_params_set_channels_min(c->pcm, params, &n_channels) < 0 ||
        snd_pcm_hw_params_set_channels_first(c->pcm, params, &n_channels) < 0 ||
        n_channels > BC_MAX_MICS ||
        snd_pcm_hw_params_set_rate_near(c->pcm, params, &rate_hz, NULL) < 0)
        return false;
    while (c->layout < N_PACKINGS &&
           snd_pcm_hw_params_test_format(c->pcm, params, formats[c->layout]) < 0)
        c->layout++;
    if (c->layout == N_PACKINGS ||
        snd_pcm_hw_params_set_format(c->pcm, params, formats[c->layout]) < 0 ||
        !choose_buffer(c, params) || snd_pcm_hw_params(c->pcm, params) < 0 ||
        snd_pcm_hw_params_get_rate(params, &rate_hz, NULL) < 0)
        return false;
    facts->kind = samples_packed_kind(c->layout);
    facts->n_channels = (int)n_channels;
    facts->rate_hz = rate_hz;
    return true;
}

static bool open_card(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    capture *c = state;
    c->facts = facts;
    facts->origin = SOUND_CARD;
    if (strcmp(facts->name, "alsa:auto") == 0) {
        if (!card_choose(spec->n_channels, c->chosen, error))
            return false;
        facts->name = c->chosen;
    }
    const int status = card_open(&c->pcm, facts->name);
    if (status < 0) {
        c->pcm = NULL;
        return FAIL(error, BC_ERROR_INPUT, "cannot open %s: %s; %s", facts->name,
                    snd_strerror(status),
                    status == -EBUSY ? "close the program that is recording from it"
                                     : "`beamcam devices` lists the cards");
    }
    if (!negotiate(c, spec, facts)) {
        char offer[CARD_OFFER_SIZE];
        card_describe(c->pcm, offer, sizeof offer);
        return FAIL(error, BC_ERROR_INPUT,
                    "%s cannot give %d channels as S16_LE, S24_3LE, S24_LE, S32_LE or FLOAT_LE; it "
                    "offers %s",
                    facts->name, spec->n_channels, offer);
    }
    if (text_find_choice("default|pulse|pipewire", facts->name + strlen("alsa:")) >= 0)
        bunch_raise(
            &facts->warnings, NOTICE_SOUND_SERVER,
            "a sound server may mix or reorder channels; take the card itself from `beamcam "
            "devices`");
    if (facts->rate_hz != spec->rate_hz)
        bunch_raise(&facts->warnings, NOTICE_OTHER_RATE,
                    "the card runs at %g Hz, not %g Hz; --rate %g silences this", facts->rate_hz,
                    spec->rate_hz, facts->rate_hz);
    if (c->buffer_s < least_buffer_s)
        bunch_raise(&facts->warnings, NOTICE_SMALL_BUFFER,
                    "the card holds only %.0f ms of sound, so a busy machine may drop some; allow "
                    "this user real-time priority (`ulimit -r 10`), or lower --rate",
                    1e3 * c->buffer_s);
    return true;
}

static void close_card(void *state)
{
    const capture *c = state;
    if (c->pcm)
        snd_pcm_close(c->pcm);
    snd_config_update_free_global();
}

static bool fail_to_capture(const capture *c, const char *cause, bc_error *error)
{
    return FAIL(error, BC_ERROR_INPUT, "%s stopped (%s); it may have been unplugged",
                c->facts->name, cause);
}

/* Capture starts with the first read, so that setting up the rest causes no overrun. */
static bool read_card(void *state, int64_t max_frames, sample *to, sound_piece *piece,
                      bc_error *error)
{
    capture *c = state;
    const double rate_hz = c->facts->rate_hz;
    long status = c->has_started ? 0 : snd_pcm_start(c->pcm);
    c->has_started = true;
    if (status >= 0)
        status = snd_pcm_wait(c->pcm, SOURCE_WAIT_MS);
    c->waited_s += status == 0 ? SOURCE_WAIT_MS / 1e3 : 0;
    if (status > 0)
        status = snd_pcm_readi(c->pcm, c->bytes, max_frames);
    if (status == -EPIPE || status == -ESTRPIPE) {
        /* Preparing drops what the buffer held, so all since the newest frame is lost. */
        if ((status = snd_pcm_prepare(c->pcm)) >= 0)
            status = snd_pcm_start(c->pcm);
        const double now_s = clock_now_s();
        piece->n_lost = c->newest_s > 0 ? 1 + (int64_t)((now_s - c->newest_s) * rate_hz) : 1;
        c->newest_s = now_s;
    } else if (status > 0) {
        const double now_s = clock_now_s();
        const snd_pcm_sframes_t n_behind = snd_pcm_avail_update(c->pcm);
        c->newest_s = n_behind < 0 ? c->newest_s : now_s - (double)n_behind / rate_hz;
        c->waited_s = 0;
        piece->n_frames = status;
        samples_unpack(c->layout, c->bytes, status * c->facts->n_channels, to);
    }
    if (status < 0 && status != -EAGAIN && status != -EINTR)
        return fail_to_capture(c, snd_strerror((int)status), error);
    return c->waited_s < max_silence_s || fail_to_capture(c, "it gives no samples", error);
}

const sound_source source_card = {sizeof(capture), open_card, close_card, read_card, NULL};
