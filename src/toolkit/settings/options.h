/* Settings as text: by name, as options on a command line, and as option files. */
#ifndef BEAMCAM_OPTIONS_H
#define BEAMCAM_OPTIONS_H

#include "src/toolkit/settings/table.h"

/* The texts that settings borrow. NULL is an empty store. */
typedef struct kept_text kept_text;
const char *options_keep(kept_text **store, const char *text, bc_error *error);
void options_free(kept_text *store);

/* Finds a setting by its name, among those of the settings' commands. */
const setting_row *options_find(const settings *set, const char *name, bc_error *error);

/* These two leave the settings half changed if they fail. The second is
 * bc_session_read_option. */
bool options_apply(settings *set, kept_text **store, const setting_row *row, const char *text,
                   bc_error *error);
int options_read(settings *set, kept_text **store, int n_words, const char *const *words,
                 bc_error *error);

/* The settings that shape a picture, defaults too, as an option file; `with_stretch` keeps --start
 * and --duration. Freed by free(). */
char *options_write(const settings *set, bool with_stretch, bc_error *error);

#endif
