/* The one table of settings. The command line, option files, the library and --help all use it. */
#ifndef BEAMCAM_TABLE_H
#define BEAMCAM_TABLE_H

#include "src/toolkit/settings/values.h"

extern const setting_row setting_table[];
extern const int n_setting_rows;

/* By the first `length` bytes of a name; or NULL. */
const setting_row *table_find(const char *name, size_t length);

/* Gives every setting its default. */
void table_fill_defaults(settings *set);
void table_reset(settings *set, const setting_row *row);
void table_copy(settings *to, const settings *from, const setting_row *row);

/* Keeps only the settings that one command has. */
void table_restrict(settings *set, command_id command);

/* A setting's text as value_kind.write gives it; NULL also where nothing has given it a value. */
const char *table_write(const settings *set, const setting_row *row, int index, char *room);
bool table_is_same(const settings *one, const settings *other, const setting_row *row);

/* Whether the user gave the setting that fills a field, even with its default value. */
#define IS_GIVEN(set, field) table_has_flag((set)->is_given, offsetof(settings, field))
#define IS_FROM_FILE(set, field) table_has_flag((set)->is_from_file, offsetof(settings, field))
bool table_has_flag(const bool flags[MAX_ROWS], size_t offset);

#endif
