/* An ALSA plug-in that acts as a sound card, so that tests run the real capture code. It gives the
 * frames of a raw file as the clock makes them due, overruns when it is not read in time, and is
 * unplugged at the file's end unless it loops:
 *   pcm.NAME { type paced; file PATH; format S16_LE; channels 16; rate 48000; loops 0 }
 * `buffer BYTES` limits its buffer, and it then says on standard error how that is cut up. */
#define PIC /* makes ALSA's macros declare a shared plug-in */

#include "src/common/clock.h"

#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

enum { TICK_NS = 2000000 };

typedef struct {
    snd_pcm_ioplug_t io;
    int file;
    bool loops, has_small_buffer;
    int64_t frame_size, n_frames;
    double plugged_s;
    int64_t started_at, next; /* frames since it was plugged in */
} card;

static int64_t count_due(const card *c)
{
    return (int64_t)((clock_now_s() - c->plugged_s) * c->io.rate);
}

static int start(snd_pcm_ioplug_t *io)
{
    card *c = io->private_data;
    if (c->has_small_buffer && c->plugged_s == 0)
        fprintf(stderr, "card: %lu periods\n", io->buffer_size / io->period_size);
    c->next = c->started_at = c->plugged_s > 0 ? count_due(c) : 0;
    c->plugged_s = c->plugged_s > 0 ? c->plugged_s : clock_now_s();
    return timerfd_settime(io->poll_fd, 0, &(struct itimerspec){{0, TICK_NS}, {0, TICK_NS}}, NULL);
}

static int stop(snd_pcm_ioplug_t *io)
{
    return timerfd_settime(io->poll_fd, 0, &(struct itimerspec){0}, NULL);
}

static snd_pcm_sframes_t find_pointer(snd_pcm_ioplug_t *io)
{
    const card *c = io->private_data;
    if (io->state != SND_PCM_STATE_RUNNING)
        return 0;
    const int64_t due = count_due(c);
    return due - c->next >= (int64_t)io->buffer_size
               ? -EPIPE
               : (due - c->started_at) % (int64_t)io->buffer_size;
}

static snd_pcm_sframes_t transfer(snd_pcm_ioplug_t *io, const snd_pcm_channel_area_t *areas,
                                  snd_pcm_uframes_t offset, snd_pcm_uframes_t count)
{
    card *c = io->private_data;
    const ssize_t n_bytes =
        pread(c->file, (char *)areas->addr + offset * c->frame_size, count * c->frame_size,
              (c->loops ? c->next % c->n_frames : c->next) * c->frame_size);
    if (n_bytes < c->frame_size)
        return -ENODEV;
    c->next += n_bytes / c->frame_size;
    return n_bytes / c->frame_size;
}

static int read_events(snd_pcm_ioplug_t *io, struct pollfd *polled, unsigned count,
                       unsigned short *events)
{
    (void)polled, (void)count;
    uint64_t n_ticks;
    *events = read(io->poll_fd, &n_ticks, sizeof n_ticks) > 0 ? POLLIN : 0;
    return 0;
}

static int close_card(snd_pcm_ioplug_t *io)
{
    card *c = io->private_data;
    close(c->file);
    close(io->poll_fd);
    free(c);
    return 0;
}

static const char *find_text(snd_config_t *settings, const char *key)
{
    snd_config_t *entry;
    const char *text;
    return snd_config_search(settings, key, &entry) == 0 && snd_config_get_string(entry, &text) == 0
               ? text
               : "";
}

static unsigned find_number(snd_config_t *settings, const char *key)
{
    snd_config_t *entry;
    long number;
    return snd_config_search(settings, key, &entry) == 0 &&
                   snd_config_get_integer(entry, &number) == 0
               ? number
               : 0;
}

#pragma GCC visibility push(default)
SND_PCM_PLUGIN_DEFINE_FUNC(paced);
SND_PCM_PLUGIN_SYMBOL(paced)
#pragma GCC visibility pop

SND_PCM_PLUGIN_DEFINE_FUNC(paced)
{
    static const snd_pcm_ioplug_callback_t callbacks = {.start = start,
                                                        .stop = stop,
                                                        .pointer = find_pointer,
                                                        .transfer = transfer,
                                                        .poll_revents = read_events,
                                                        .close = close_card};
    (void)root;
    const unsigned access = SND_PCM_ACCESS_RW_INTERLEAVED,
                   format = snd_pcm_format_value(find_text(conf, "format"));
    const unsigned n_channels = find_number(conf, "channels"), rate_hz = find_number(conf, "rate");
    const int64_t frame_size = snd_pcm_format_size(format, n_channels);
    struct stat status;
    card *c =
        frame_size > 0 && stat(find_text(conf, "file"), &status) == 0 ? calloc(1, sizeof *c) : NULL;
    if (!c)
        return -ENOENT;
    *c = (card){.io = {.version = SND_PCM_IOPLUG_VERSION,
                       .name = "paced",
                       .callback = &callbacks,
                       .private_data = c,
                       .poll_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC),
                       .poll_events = POLLIN},
                .file = open(find_text(conf, "file"), O_RDONLY | O_CLOEXEC),
                .loops = find_number(conf, "loops"),
                .frame_size = frame_size,
                .n_frames = status.st_size / frame_size};
    const int result = snd_pcm_ioplug_create(&c->io, name, stream, mode);
    if (result < 0) {
        close_card(&c->io);
        return result;
    }
    snd_pcm_ioplug_set_param_list(&c->io, SND_PCM_IOPLUG_HW_ACCESS, 1, &access);
    snd_pcm_ioplug_set_param_list(&c->io, SND_PCM_IOPLUG_HW_FORMAT, 1, &format);
    snd_pcm_ioplug_set_param_list(&c->io, SND_PCM_IOPLUG_HW_CHANNELS, 1, &n_channels);
    snd_pcm_ioplug_set_param_list(&c->io, SND_PCM_IOPLUG_HW_RATE, 1, &rate_hz);
    snd_pcm_ioplug_set_param_minmax(&c->io, SND_PCM_IOPLUG_HW_PERIODS, 2, 1024);
    snd_pcm_ioplug_set_param_minmax(&c->io, SND_PCM_IOPLUG_HW_PERIOD_BYTES, 64, 1 << 22);
    c->has_small_buffer = find_number(conf, "buffer") > 0;
    if (c->has_small_buffer)
        snd_pcm_ioplug_set_param_minmax(&c->io, SND_PCM_IOPLUG_HW_BUFFER_BYTES, 128,
                                        find_number(conf, "buffer"));
    *pcmp = c->io.pcm;
    return 0;
}
