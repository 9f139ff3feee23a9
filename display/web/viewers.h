/* The pages that are open. Each names itself by a random number, and counts while it keeps asking
 * for frames. */
#ifndef BEAMCAM_VIEWERS_H
#define BEAMCAM_VIEWERS_H

#include <stdbool.h>
#include <stdint.h>

/* Pages and streams of peaks together. */
enum { MAX_VIEWERS = 16 };

/* Starts as zeros. */
typedef struct {
    struct {
        int64_t id;
        double until_s; /* on the clock */
        bool listens;
    } pages[MAX_VIEWERS];
} viewers;

/* Returns false for a new page if there are `most` already. */
bool viewers_greet(viewers *all, int64_t id, bool listens, int most);

int viewers_count(const viewers *all);
bool viewers_has_listener(const viewers *all);

#endif
