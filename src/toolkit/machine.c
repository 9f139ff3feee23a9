/* What this machine has: its devices, its system and its libraries. */
#include "src/beamcam_toolkit.h"
#include "src/common/c_locale.h"
#include "src/io/sound/card.h"

#include <SDL_version.h>
#include <alsa/asoundlib.h>
#include <glob.h>
#include <linux/videodev2.h>
#include <sndfile.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>

enum { LINE_SIZE = 600 };

static int list_card(int card, bc_device_reader *read, void *context)
{
    char name[128], offer[200], choice[LINE_SIZE], description[LINE_SIZE];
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
        snprintf(choice, sizeof choice, "alsa:%s", name);
        snprintf(description, sizeof description, "%s: %s", snd_ctl_card_info_get_name(about),
                 offer);
        read(context, &(bc_device){sizeof(bc_device), NULL, choice, description});
        count++;
    }
    snd_ctl_close(control);
    return count;
}

/* A webcam has a second node for its metadata, which gives no picture. */
static int list_camera(const char *path, bc_device_reader *read, void *context)
{
    struct v4l2_capability about = {0};
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0) {
        read(context, &(bc_device){sizeof(bc_device), "camera", path, strerror(errno)});
        return 1;
    }
    const bool is_camera = ioctl(descriptor, VIDIOC_QUERYCAP, &about) == 0 &&
                           about.device_caps & V4L2_CAP_VIDEO_CAPTURE;
    close(descriptor);
    if (is_camera)
        read(context, &(bc_device){sizeof(bc_device), "camera", path, (const char *)about.card});
    return is_camera;
}

/* A back end is usable if an imager starts on it. */
static int list_backend(bc_backend backend, const char *name, bc_device_reader *read, void *context)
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
    if (imager)
        bc_imager_info(imager, &info);
    read(context, &(bc_device){sizeof(bc_device), "backend", imager ? name : NULL,
                               imager ? info.device : error.message});
    bc_imager_destroy(imager);
    return 1;
}

int bc_devices_list(bc_device_kind kind, bc_device_reader *read, void *context)
{
    IN_C_LOCALE;
    int count = 0;
    if (kind == BC_DEVICE_CARD) {
        card_silence_alsa();
        for (int card = -1; snd_card_next(&card) == 0 && card >= 0;)
            count += list_card(card, read, context);
    } else if (kind == BC_DEVICE_CAMERA) {
        glob_t found = {0};
        glob("/dev/video*", 0, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++)
            count += list_camera(found.gl_pathv[i], read, context);
        globfree(&found);
    } else if (kind == BC_DEVICE_BACKEND) {
        count += list_backend(BC_BACKEND_CUDA, "cuda", read, context);
        count += list_backend(BC_BACKEND_CPU, "cpu", read, context);
    }
    return count;
}

void bc_machine_describe(char *text, size_t size)
{
    struct utsname system = {0};
    uname(&system);
    char board[128] = "";
    FILE *model = fopen("/proc/device-tree/model", "r");
    const bool has_board = model && fgets(board, sizeof board, model);
    if (model)
        fclose(model);
    SDL_version sdl;
    SDL_GetVersion(&sdl);
    snprintf(text, size, "beamcam %s, from compiler %s\n%s %s %s%s%s\n%s, SDL %d.%d.%d, ALSA %s\n",
             bc_version(), __VERSION__, system.sysname, system.release, system.machine,
             has_board ? ", " : "", board, sf_version_string(), sdl.major, sdl.minor, sdl.patch,
             snd_asoundlib_version());
}
