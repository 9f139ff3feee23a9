#include "tests/support/card.h"

#include <sndfile.h>

void card_plug_in(const char *format, int n_channels, int rate_hz)
{
    write_text("alsa.conf",
               scratch_text(
                   "pcm_type.paced { lib \"%s/paced-card.so\" }\n"
                   "pcm.test { type paced; file \"card.raw\"; format %s; channels %d; rate %d }\n",
                   getenv("BUILT"), format, n_channels, rate_hz));
    setenv("ALSA_CONFIG_PATH", "./alsa.conf", 1);
}

void card_play(sound_file sound)
{
    write_sound("card.raw", sound, SF_FORMAT_RAW | SF_FORMAT_PCM_16 | SF_ENDIAN_LITTLE);
    card_plug_in("S16_LE", sound.n_channels, sound.rate_hz);
}

int card_check_take(const char *path, int width)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    REQUIRE(file, "cannot open %s: %s", path, sf_strerror(NULL));
    size_t n_played;
    const size_t size = info.frames * info.channels * width;
    char *held = scratch(size);
    const char *played = read_bytes("card.raw", &n_played);
    const bool is_read = sf_read_raw(file, held, (sf_count_t)size) == (sf_count_t)size;
    sf_close(file);
    CHECK(is_read && size <= n_played && memcmp(held, played, size) == 0);
    return (int)info.frames;
}
