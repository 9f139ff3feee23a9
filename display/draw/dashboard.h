/* All that the window shows beside the picture, as plain values. */
#ifndef BEAMCAM_DASHBOARD_H
#define BEAMCAM_DASHBOARD_H

#include "display/draw/controls.h"
#include "display/draw/picture.h"

enum { PANEL_COLUMNS = 640, PANEL_ROWS = 128, PANEL_TEXT_SIZE = 40, PANEL_NOTE_SIZE = 512 };

typedef enum { METER_GOOD, METER_DEAD, METER_NOISY, METER_CLIPPED, METER_EXCLUDED } meter_state;

typedef struct {
    int channel;     /* from 1 */
    double level_db; /* FS */
    meter_state state;
} meter;

typedef struct {
    int width, height; /* of the window, in units; zeros take a size that suits the map */
    int page;          /* of the panels, where they do not all fit; it wraps round */

    /* Row 0 is at 0 Hz. Levels are whole dB above an arbitrary base, and 0 is nothing. */
    double top_hz;
    uint8_t spectrogram[PANEL_ROWS][PANEL_COLUMNS];
    int first_column; /* the columns are a ring */
    double spectrum_db[PANEL_ROWS];
    double scale_db[2]; /* of the spectrum, lower first; zeros until there is sound */
    const char *spectrum_unit;
    double band_hz[2];

    bool has_region;
    marked_region region;
    double region_db[PANEL_ROWS]; /* like the spectrum; -INFINITY outside the band */

    double span_s[2], position_s;  /* of the spectrogram and the bar */
    bool has_event[PANEL_COLUMNS]; /* along the bar */
    int n_meters;
    meter meters[BC_MAX_MICS];

    char values[N_STEPPERS][PANEL_TEXT_SIZE];
    bool is_on[N_CONTROLS];
    char status[256], readout[128];
    char message[sizeof(bc_error)];
    char note[PANEL_NOTE_SIZE]; /* that is being typed */
} dashboard;

#endif
