/* beamcam devices: each line begins with the words that choose the device. */
#include "src/cli/commands.h"
#include "src/io/sound/card.h"

#include <alsa/asoundlib.h>
#include <glob.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>

static int list_card(int card)
{
    char name[128], offer[200];
    snprintf(name, sizeof name, "hw:%d", card);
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
        snprintf(name, sizeof name, "hw:CARD=%s,DEV=%d", snd_ctl_card_info_get_id(about), device);
        card_describe(name, offer, sizeof offer);
        printf("  alsa:%-28s %s: %s\n", name, snd_ctl_card_info_get_name(about), offer);
        count++;
    }
    snd_ctl_close(control);
    return count;
}

/* A webcam has a second node for its metadata, which gives no picture. */
static int list_camera(const char *path)
{
    struct v4l2_capability about = {0};
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return printf("  --camera %-24s %s\n", path, strerror(errno)) > 0;
    const bool is_camera = ioctl(descriptor, VIDIOC_QUERYCAP, &about) == 0 &&
                           about.device_caps & V4L2_CAP_VIDEO_CAPTURE;
    close(descriptor);
    return is_camera && printf("  --camera %-24s %s\n", path, (const char *)about.card) > 0;
}

static void list_backend(bc_backend backend)
{
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = config.n_channels = 2;
    config.positions_m = (const double[]){0, 0, 0, 0.1, 0, 0};
    config.rate_hz = 48000;
    config.width = config.height = 1;
    config.backend = backend;
    bc_error error;
    bc_info info = {.size = sizeof info};
    bc_imager *imager = bc_imager_create(&config, &error);
    if (imager) {
        bc_imager_info(imager, &info);
        printf("  --backend %-23s %s\n", info.backend, info.device);
    } else {
        printf("  (%s)\n", error.message);
    }
    bc_imager_destroy(imager);
}

bool command_devices(options *opts, bc_error *error)
{
    (void)opts, (void)error;
    puts("Sound cards");
    int count = 0;
    for (int card = -1; snd_card_next(&card) == 0 && card >= 0;)
        count += list_card(card);
    if (count == 0)
        puts("  (none; if one is plugged in, is this user in the group `audio`?)");

    puts("Cameras");
    glob_t found = {0};
    glob("/dev/video*", 0, NULL, &found);
    count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += list_camera(found.gl_pathv[i]);
    globfree(&found);
    if (count == 0)
        puts("  (none)");

    puts("Back ends");
    list_backend(BC_BACKEND_CUDA);
    list_backend(BC_BACKEND_CPU);
    return true;
}
