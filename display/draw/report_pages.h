/* A report on A4 pages: a table of the findings, and then each with its picture and its spectrum.
 */
#ifndef BEAMCAM_REPORT_PAGES_H
#define BEAMCAM_REPORT_PAGES_H

#include "display/draw/plot.h"
#include "display/draw/timeline.h"

enum { REPORT_MAX_FACTS = 10, REPORT_FACT_SIZE = 320 };

typedef struct {
    char heading[512]; /* its note, or else its name */
    char time[96], place[96], level[48];
    int n_facts;
    struct {
        const char *name;
        char text[REPORT_FACT_SIZE];
    } facts[REPORT_MAX_FACTS];
    char remarks[2048]; /* how it was mapped */
    char warnings[4096];
} report_entry;

/* What is fetched for one entry at a time. Either part may be missing. */
typedef struct {
    const uint32_t *pixels;
    int width, height;
    plot spectrum; /* of the source, and of the microphones */
} report_figures;

typedef struct {
    const char *title, *subtitle, *level_name;
    int n_entries;
    const report_entry *const *entries;
    const timeline *events; /* or NULL */
    /* What it gives is valid until its next call. */
    bool (*fetch)(void *context, int index, report_figures *to, bc_error *error);
    void *context;
} report_content;

/* On a document's canvas, which it starts too. */
bool report_pages_draw(canvas *sheet, const report_content *content, bc_error *error);

#endif
