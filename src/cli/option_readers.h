/* How each kind of value is read from its text. */
#ifndef BEAMCAM_OPTION_READERS_H
#define BEAMCAM_OPTION_READERS_H

#include "src/cli/option_table.h"

/* General: they fill the field at the row's offset. A choice is stored as its place in the form. */
option_reader read_switch, read_text, read_choice, read_integer, read_number, read_frequency,
    read_degrees, read_channels;

/* Particular to one option. */
option_reader read_output, read_unit, read_band, read_size, read_fov, read_plane, read_sphere,
    read_flow, read_diagonal, read_exact, read_source, read_seed, read_raw, read_offset, read_turn,
    read_distance, read_temperature, read_aim, read_region, read_point;

#endif
