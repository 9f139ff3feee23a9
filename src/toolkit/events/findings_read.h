/* From a PNG that beamcam has made to an entry of a report. */
#ifndef BEAMCAM_FINDINGS_READ_H
#define BEAMCAM_FINDINGS_READ_H

#include "display/draw/report_pages.h"
#include "src/io/export/png_file.h"
#include "src/toolkit/events/places.h"
#include "src/toolkit/maps/finding.h"

typedef struct {
    report_entry entry;
    char path[PATH_MAX]; /* of its picture, or "" */
    double level_db, reference_m;
    char unit[16], date[16]; /* the second is "" for a file */
    int order;               /* in which it was given */
} read_finding;

/* A picture of release 1.0 gives only its description. */
bool findings_read_picture(const char *path, const png_file *texts, read_finding *to,
                           bc_error *error);

/* A place of a watch, with the picture of its loudest event. */
bool findings_read_place(const event_log *log, const event_place *place, read_finding *to,
                         bc_error *error);

/* Starts as zeros, and holds what one finding's figures point to. */
typedef struct {
    png_file picture;
    finding_spectrum spectrum;
    plot_curve curves[2];
    char unit[16];
} finding_figures;

bool findings_fetch(const read_finding *from, finding_figures *room, report_figures *to,
                    bc_error *error);

#endif
