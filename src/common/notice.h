/* Notices: reasons to doubt a result, each with a stable code. */
#ifndef BEAMCAM_NOTICE_H
#define BEAMCAM_NOTICE_H

#include "src/common/error.h"
#include "src/common/notice_codes.h"

/* One notice, as a value that may be copied. Zeros stand for none. */
typedef struct {
    const char *code;
    char text[512], remedy[64];
    int n_channels, channel; /* it names at most one */
} notice;

/* Replaces all of a notice; the next two then add to it. */
PRINTF_LIKE(3) void notice_set(notice *to, const char *code, const char *format, ...);
PRINTF_LIKE(2) void notice_set_remedy(notice *to, const char *format, ...);
void notice_set_channel(notice *to, int channel);

/* The public form, which points into the value. */
bc_notice notice_view(const notice *from);

/* What one part finds by itself, such as an input. It may be copied, and starts as zeros. One
 * thread may add notices with no remedy while others read, until it is full. */
enum { BUNCH_NOTICES = 6 };
typedef struct {
    int count;
    notice items[BUNCH_NOTICES];
} notice_bunch;

/* Returns the notice, for its remedy or its channel. In a full bunch it replaces the last. */
PRINTF_LIKE(3) notice *bunch_raise(notice_bunch *bunch, const char *code, const char *format, ...);
int bunch_count(const notice_bunch *bunch);

enum { MAX_NOTICES = 48, NOTICE_STORE_BYTES = 1 << 17 };

/* It keeps copies, and points into itself, so it must not be moved. Starts as zeros. */
typedef struct {
    int count;
    const bc_notice *items[MAX_NOTICES + 1]; /* both end with NULL */
    const char *texts[MAX_NOTICES + 1];
    size_t n_stored;
    _Alignas(bc_notice) char store[NOTICE_STORE_BYTES];
} notice_list;

void notices_clear(notice_list *list);

/* Copies a notice to a place in the list. One with no code, or with no room left, is passed over.
 */
void notices_insert(notice_list *list, int place, bc_notice item);

void notices_remove(notice_list *list, int place);

void notices_insert_bunch(notice_list *list, int place, const notice_bunch *bunch);
/* At the end. */
void notices_add(notice_list *list, const notice *item);
PRINTF_LIKE(3) void notices_raise(notice_list *list, const char *code, const char *format, ...);

/* Whether the list has said as much already: the same code, for all of the item's channels. */
bool notices_cover(const notice_list *list, const bc_notice *item);

#endif
