/* With LD_PRELOAD, ALSA lists the cards that STANDIN_CARDS names, such as "UMA16v2 PCH". Each has
 * one capture device. */
#include <alsa/asoundlib.h>

static char last_asked[64]; /* of the card that was asked for last */

#pragma GCC visibility push(default)

int snd_card_next(int *card)
{
    const char *rest = getenv("STANDIN_CARDS");
    int length = 0;
    ++*card;
    for (int i = 0; i <= *card && *card >= 0; i++, rest += length)
        if (!rest || sscanf(rest, "%63s%n", last_asked, &length) != 1)
            *card = -1;
    return 0;
}

int snd_ctl_open(snd_ctl_t **ctl, const char *name, int mode)
{
    (void)name, (void)mode;
    *ctl = NULL;
    return 0;
}

int snd_ctl_close(snd_ctl_t *ctl)
{
    (void)ctl;
    return 0;
}

int snd_ctl_card_info(snd_ctl_t *ctl, snd_ctl_card_info_t *info)
{
    (void)ctl, (void)info;
    return 0;
}

const char *snd_ctl_card_info_get_id(const snd_ctl_card_info_t *obj)
{
    (void)obj;
    return last_asked;
}

const char *snd_ctl_card_info_get_name(const snd_ctl_card_info_t *obj)
{
    return snd_ctl_card_info_get_id(obj);
}

int snd_ctl_pcm_next_device(snd_ctl_t *ctl, int *device)
{
    (void)ctl;
    *device = *device < 0 ? 0 : -1;
    return 0;
}

int snd_ctl_pcm_info(snd_ctl_t *ctl, snd_pcm_info_t *info)
{
    (void)ctl, (void)info;
    return 0;
}

#pragma GCC visibility pop
