/* What the window has beside the picture: buttons, meters, spectra, the time bar and the status. */
#ifndef BEAMCAM_PANELS_H
#define BEAMCAM_PANELS_H

#include "display/draw/controls.h"
#include "display/draw/picture.h"

enum { PANEL_COLUMNS = 640, PANEL_ROWS = 128, PANEL_TEXT_SIZE = 40 };

typedef enum { METER_GOOD, METER_DEAD, METER_NOISY, METER_CLIPPED, METER_EXCLUDED } meter_state;

typedef struct {
    int channel;     /* from 1 */
    double level_db; /* FS */
    meter_state state;
} meter;

typedef struct {
    /* Row 0 is at 0 Hz. Levels are whole dB above an arbitrary base, and 0 is nothing. */
    double top_hz;
    uint8_t spectrogram[PANEL_ROWS][PANEL_COLUMNS];
    int first_column; /* the columns are a ring */
    double spectrum_db[PANEL_ROWS];
    const char *spectrum_unit;
    double band_hz[2];

    bool has_region;
    marked_region region;
    double region_db[PANEL_ROWS]; /* like the spectrum; -INFINITY outside the band */

    double span_s[2], position_s; /* of the spectrogram and the bar */
    int n_meters;
    meter meters[BC_MAX_MICS];

    char values[FIRST_BUTTON][PANEL_TEXT_SIZE];
    bool is_on[N_CONTROLS];
    char status[256], readout[128];
    char message[sizeof(bc_error)];
} dashboard;

/* The picture with its panels. Starts the canvas too. */
bool panels_draw(canvas *sheet, const picture *content, const dashboard *board, bc_error *error);

typedef struct {
    enum { HIT_NOTHING, HIT_MAP, HIT_CONTROL, HIT_SPECTRUM, HIT_BAR, HIT_METER } kind;
    int meter;
    control_id control; /* and -1 for down, else 1 */
    int direction;
    /* These are valid anywhere, for a drag that leaves its panel. */
    int col, row; /* of the map */
    double frequency_hz, share_of_bar;
} hit;

/* Where a control's button lies, or the panel "map", "spectrum", "spectrogram", "time-bar" or
 * "meters". It has no size if there is no such thing. */
box panels_locate(const picture *content, const char *name, int direction);

hit panels_find(const picture *content, const dashboard *board, int x, int y);

#endif
