/* What the commands that make maps share: an input, its imager, and the last map's findings. */
#ifndef BEAMCAM_IMAGING_H
#define BEAMCAM_IMAGING_H

#include "display/draw/picture.h"
#include "src/cli/screening.h"
#include "src/io/capture/player.h"

enum { MAX_WARNINGS = 28 };

typedef struct {
    options *opts;
    rig microphones;
    screening channels;
    const char *name; /* of the input */
    sound *input;     /* these two are NULL for an input of matrices */
    player *place;
    matrix_file *given;
    bc_config config;
    bc_imager *imager;
    bool is_see_through; /* the layer, where it is quiet */
    /* If set, it is shown all the sound that goes to the imager. */
    void (*tap)(void *context, const player_piece *piece);
    void *tap_context;

    /* As of the last update. */
    bc_info info;
    level_unit unit; /* of the map */
    bc_scale scale;
    double peak_power; /* 0 if no source stands out */
    int n_peaks;
    bc_spot peaks[MAX_PEAKS];
    const char *warnings[MAX_WARNINGS + 1]; /* ends with NULL */
    char caption[256];
    char depth_warning[256]; /* from --distance auto, or "" */
} imaging;

/* Borrows the options until destroyed, and follows changes to those of the picture. */
imaging *imaging_create(options *opts, bc_error *error);
void imaging_destroy(imaging *job);

/* Takes over changes to the options of the band, the overlap, the distance, the average and the
 * method. */
bool imaging_reconfigure(imaging *job, bc_error *error);

/* Whether its maps are in dB rel. */
bool imaging_has_ratios(const bc_config *config);

/* Keeps the view, with at most so many pixels on a side. */
void imaging_shrink(bc_config *config, int side);

/* Pushes up to max_frames of the input. Returns how many, or -1 on failure. They are fewer at its
 * end, and where a pipe or a card has no more yet. */
int64_t imaging_listen(imaging *job, int64_t max_frames, bc_error *error);

/* Refuses an input of so many frames if they make no block. */
bool imaging_check_length(const imaging *job, int64_t n_frames, bc_error *error);

/* Leaves out the channels that have turned out dead or noisy. An update does it too. */
bool imaging_screen(imaging *job, bc_error *error);

/* Settles --distance auto, if that is still to do. An update does it too, once an earlier one has
 * found a source in enough sound. */
bool imaging_focus(imaging *job, bc_error *error);
bool imaging_update(imaging *job, bc_error *error);

/* Puts one before the last update's warnings, and borrows the text. Passes over "". */
void imaging_warn(imaging *job, const char *text);

/* Such as "Capon, A-weighted". Returns `text`. */
enum { METHOD_TEXT_SIZE = 64 };
const char *imaging_name_method(const imaging *job, char text[METHOD_TEXT_SIZE]);
const char *imaging_title(const imaging *job);

/* "every pixel" or "lattice". */
const char *imaging_name_sampling(const imaging *job);

/* The last update as a picture, valid until the next. `period` says what time it stands for. */
picture imaging_describe(imaging *job, const char *period);

/* Writes a canvas that was drawn from imaging_describe, with the settings inside. */
bool imaging_save(const imaging *job, const canvas *sheet, const char *path, bc_error *error);

#endif
