/* What this machine has: its devices, its system and its libraries. */
#include "src/beamcam_toolkit.h"
#include "src/common/c_locale.h"
#include "src/io/sound/card.h"

#include <cairo.h>
#include <glob.h>
#include <linux/videodev2.h>
#include <sndfile.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>

enum { LINE_SIZE = 600 };

typedef struct {
    bc_device_reader *read;
    void *context;
} device_reader;

static void list_card(void *context, const card_facts *card)
{
    const device_reader *reader = context;
    char description[LINE_SIZE];
    snprintf(description, sizeof description, "%s: %s", card->title, card->offer);
    reader->read(reader->context, &(bc_device){sizeof(bc_device), NULL, card->input, description});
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
        count = card_list(list_card, &(device_reader){read, context});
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
    snprintf(text, size, "beamcam %s, from compiler %s\n%s %s %s%s%s\n%s, cairo %s, ALSA %s\n",
             bc_version(), __VERSION__, system.sysname, system.release, system.machine,
             has_board ? ", " : "", board, sf_version_string(), cairo_version_string(),
             snd_asoundlib_version());
}
