/* One imager's last map in the user's terms: its unit, colours, peaks, notices and picture. */
#ifndef BEAMCAM_MAPPING_H
#define BEAMCAM_MAPPING_H

#include "display/draw/picture.h"
#include "src/beamcam_toolkit.h"
#include "src/toolkit/maps/identities.h"
#include "src/toolkit/settings/settings.h"

enum { CAPTION_SIZE = 576 };

typedef struct {
    bc_config config;
    bc_imager *imager;
    bool is_unseen;      /* so it needs no colours */
    bool is_see_through; /* the layer, where it is quiet */
    bool is_indexed;     /* the layer holds places in the palette, and no colours */
    double part_power;   /* unless 0, the top of the colours where no setting gives one */
    point_table *model;  /* to draw over the map; or NULL */

    /* As of the last update. */
    bc_info info;
    level_unit unit;
    bc_scale scale;
    double peak_power; /* 0 if no source stands out */
    int n_peaks;
    bc_spot peaks[MAX_PEAKS];
    peak_tag tags[MAX_PEAKS];
    int ids[MAX_PEAKS];
    bool has_talkers; /* the peaks are those of these who speak */
    compass talkers;
    const float *power; /* the map, where the picture needs more than its colours; else NULL */
    double top_power;   /* of the colours, where they follow the map */
    int n_regions;
    marked_region regions[MAX_AREAS];
    notice_list notices;
    const char *drawn[MAX_NOTICES + 1];

    /* NULL, or the last update's values in memory of their own. */
    struct {
        float *power;
        uint32_t *layer;
        double *frequencies_hz;
        char *device;
    } kept;

    char caption[CAPTION_SIZE], summary[CAPTION_SIZE];
    bc_map result; /* it points to the fields round it */
    bc_peak public_peaks[MAX_PEAKS];
    const bc_peak *peak_list[MAX_PEAKS + 1];
    bc_region_level public_regions[MAX_AREAS];
    const bc_region_level *region_list[MAX_AREAS + 1];
} mapping;

/* Reads the setting "outline", if it names a file. */
bool mapping_read_outline(mapping *map, const settings *set, bc_error *error);

/* Copies all that the last update borrows from the imager, which may then be destroyed. */
bool mapping_keep(mapping *map, bc_error *error);
/* Frees that copy, and the outline. */
void mapping_end(mapping *map);

/* `absolute` is the unit unless the map has ratios. */
bool mapping_update(mapping *map, const settings *set, level_unit absolute, bc_error *error);

/* Puts a notice, if there is one, before those of the last update. */
void mapping_warn(mapping *map, const notice *item);

/* These three are valid until the next update. `period` says what time the map stands for. */
const char *mapping_caption(mapping *map, const char *period, bool with_peak);
picture mapping_describe(mapping *map, const settings *set, const char *title, const char *period);
bc_map *mapping_publish(mapping *map, const char *period);

bc_peak mapping_convert_peak(const bc_spot *at, level_unit unit, const peak_tag *tag);

/* In a moving map, gives the peaks of an update the ids and the numbers that stay with them. */
void mapping_identify(mapping *map, identities *sources, double time_s);

/* The notices' sentences for a picture, which shows only those about the result itself; NULL if
 * it is to show none. */
const char *const *mapping_list_drawn(mapping *map, const settings *set);

/* "every pixel" or "lattice". */
const char *mapping_name_sampling(const mapping *map);

/* Keeps the view, with at most so many pixels on a side. */
void mapping_shrink(int *width, int *height, int side);

/* Gives `*side` a configuration for the sound of `source`; makes it first if it is NULL. */
bool mapping_share(bc_imager **side, bc_imager *source, const bc_config *config, bc_error *error);

#endif
