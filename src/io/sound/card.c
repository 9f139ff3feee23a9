#include "src/io/sound/card.h"

/* Our own messages say what went wrong. */
static void keep_quiet(const char *file, int line, const char *function, int cause,
                       const char *format, ...)
{
    (void)file, (void)line, (void)function, (void)cause, (void)format;
}

/* Resampling or mixing by ALSA's plug layer would give a plausible wrong map. */
int card_open(snd_pcm_t **pcm, const char *input)
{
    snd_lib_error_set_handler(keep_quiet);
    return snd_pcm_open(pcm, input + strlen("alsa:"), SND_PCM_STREAM_CAPTURE,
                        SND_PCM_NONBLOCK | SND_PCM_NO_AUTO_RESAMPLE | SND_PCM_NO_AUTO_CHANNELS |
                            SND_PCM_NO_AUTO_FORMAT);
}

static void write_range(FILE *to, unsigned least, unsigned most, const char *unit)
{
    if (least < most)
        fprintf(to, "%u to ", least);
    fprintf(to, "%u %s,", most, unit);
}

int card_describe(snd_pcm_t *pcm, char *text, size_t size)
{
    snd_pcm_hw_params_t *offer;
    snd_pcm_hw_params_alloca(&offer);
    memset(text, 0, size);
    FILE *to = snd_pcm_hw_params_any(pcm, offer) >= 0 ? fmemopen(text, size - 1, "w") : NULL;
    if (!to)
        return 0;
    unsigned least, most, max_channels;
    snd_pcm_hw_params_get_channels_min(offer, &least);
    snd_pcm_hw_params_get_channels_max(offer, &max_channels);
    write_range(to, least, max_channels, "channels");
    fputc(' ', to);
    snd_pcm_hw_params_get_rate_min(offer, &least, NULL);
    snd_pcm_hw_params_get_rate_max(offer, &most, NULL);
    write_range(to, least, most, "Hz");
    for (snd_pcm_format_t format = 0; format <= SND_PCM_FORMAT_LAST; format++)
        if (snd_pcm_format_name(format) && snd_pcm_hw_params_test_format(pcm, offer, format) == 0)
            fprintf(to, " %s", snd_pcm_format_name(format));
    if (snd_pcm_hw_params_test_access(pcm, offer, SND_PCM_ACCESS_RW_INTERLEAVED) < 0)
        fputs(", but not interleaved: write plughw: for hw:", to);
    fclose(to);
    return (int)max_channels;
}

static void probe(card_facts *card)
{
    snd_pcm_t *pcm;
    const int status = card_open(&pcm, card->input);
    if (status < 0) {
        snprintf(card->offer, sizeof card->offer, "%s", snd_strerror(status));
        return;
    }
    card->max_channels = card_describe(pcm, card->offer, sizeof card->offer);
    snd_pcm_close(pcm);
}

static int list_devices(int number, void (*read)(void *context, const card_facts *card),
                        void *context)
{
    char name[32];
    snprintf(name, sizeof name, "hw:%d", number);
    snd_ctl_t *control;
    if (snd_ctl_open(&control, name, 0) < 0)
        return 0;
    snd_ctl_card_info_t *about;
    snd_pcm_info_t *stream;
    snd_ctl_card_info_alloca(&about);
    snd_pcm_info_alloca(&stream);
    snd_ctl_card_info(control, about);
    snd_pcm_info_set_stream(stream, SND_PCM_STREAM_CAPTURE);
    int count = 0;
    for (int device = -1; snd_ctl_pcm_next_device(control, &device) == 0 && device >= 0;) {
        snd_pcm_info_set_device(stream, device);
        if (snd_ctl_pcm_info(control, stream) < 0)
            continue;
        /* A card's number changes from plug to plug, and its name does not. */
        card_facts card = {.title = snd_ctl_card_info_get_name(about)};
        snprintf(card.input, sizeof card.input, "alsa:hw:CARD=%s,DEV=%d",
                 snd_ctl_card_info_get_id(about), device);
        probe(&card);
        read(context, &card);
        count++;
    }
    snd_ctl_close(control);
    return count;
}

int card_list(void (*read)(void *context, const card_facts *card), void *context)
{
    int count = 0;
    snd_lib_error_set_handler(keep_quiet);
    for (int number = -1; snd_card_next(&number) == 0 && number >= 0;)
        count += list_devices(number, read, context);
    return count;
}

typedef struct {
    int count;
    char last[CARD_NAME_SIZE], list[320];
} card_group;

typedef struct {
    int n_channels;
    card_group all, enough, exact;
} card_search;

static void join_group(card_group *group, const card_facts *card)
{
    char offer[CARD_OFFER_SIZE];
    snprintf(offer, sizeof offer, "%d channels", card->max_channels);
    const size_t length = strlen(group->list);
    snprintf(group->list + length, sizeof group->list - length, "%s%.60s (%.40s)",
             group->count++ ? ", " : "", card->input, card->max_channels > 0 ? offer : card->offer);
    memcpy(group->last, card->input, sizeof group->last);
}

static void consider(void *context, const card_facts *card)
{
    card_search *search = context;
    join_group(&search->all, card);
    if (card->max_channels >= search->n_channels)
        join_group(&search->enough, card);
    if (card->max_channels == search->n_channels)
        join_group(&search->exact, card);
}

/* A card with just those channels goes before any that have more. */
bool card_choose(int n_channels, char input[CARD_NAME_SIZE], bc_error *error)
{
    card_search search = {n_channels};
    if (card_list(consider, &search) == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "alsa:auto finds no sound card; plug the array in, and see that this user is "
                    "in the group `audio`");
    const card_group *fit = search.exact.count > 0 ? &search.exact : &search.enough;
    if (fit->count == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "alsa:auto finds no free card with %d channels; there %s %s", n_channels,
                    search.all.count > 1 ? "are" : "is only", search.all.list);
    if (fit->count > 1)
        return FAIL(error, BC_ERROR_INPUT,
                    "alsa:auto finds %d cards with %d channels or more; name one of %s", fit->count,
                    n_channels, fit->list);
    memcpy(input, fit->last, CARD_NAME_SIZE);
    return true;
}
