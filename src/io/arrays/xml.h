/* Acoular's XML files, which list their items as <pos .../> elements; and HARK's, whose items are
 * <position .../>. */
#ifndef BEAMCAM_XML_H
#define BEAMCAM_XML_H

#include "src/common/error.h"

/* Whether a file's text is XML rather than a table. */
bool xml_is_xml(const char *text);

/* Reads the numbers that the named attributes of each item hold, into values [count][n_names].
 * Returns that count, which is at most BC_MAX_MICS; or -1. */
int xml_read_items(const char *text, const char *const *names, int n_names, double *values,
                   bc_error *error);

#endif
