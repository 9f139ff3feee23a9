/* Each file of tests is one group, and returns how many of them failed. */
#ifndef BEAMCAM_TESTS_GROUPS_H
#define BEAMCAM_TESTS_GROUPS_H

typedef int test_group(void);

/* One line for each room: kernels, imager, io, toolkit, live, display and cli. */
test_group test_backends, test_launches;
test_group test_fit, test_hosts, test_interface, test_lattice, test_lookup, test_methods,
    test_peaks, test_sharing, test_updates;
test_group test_arrays, test_capture, test_choosing, test_datafiles, test_footage, test_formats,
    test_inputs, test_matrices, test_parsers, test_tables, test_takes;
test_group test_air, test_focus, test_regions, test_channels, test_checking, test_cures, test_data,
    test_figures, test_ghosts, test_levels, test_maps, test_notices, test_offline, test_outputs,
    test_scenes, test_sessions, test_settings, test_signals, test_simulate, test_video;
test_group test_baselines, test_hermitian, test_leaks, test_reports, test_roster, test_watching;
test_group test_filming, test_layout, test_backdrop, test_bounds, test_cards, test_controls,
    test_pointer;
test_group test_window;
test_group test_faults, test_install, test_limits, test_options, test_released, test_selftest;

#endif
