/* Release 1.1's binary interface on 64-bit Linux. It only has to compile. */
#include "src/beamcam_toolkit.h"

#define IS(type, ...) _Static_assert(__builtin_types_compatible_p(type, __VA_ARGS__), #type)
#define HAS(function, ...) IS(__typeof__(&(function)), __VA_ARGS__)
#define AT(type, field, offset, ...)                                                               \
    _Static_assert(offsetof(type, field) == (offset), #type "." #field);                           \
    IS(__typeof__(((type *)0)->field), __VA_ARGS__)
#define VALUE(name, relation, value) _Static_assert((name)relation(value), #name)

VALUE(BC_MAX_MICS, >=, 1024);
VALUE(BC_MAX_RATE_HZ, >=, 768000);
VALUE(BC_MIN_BLOCK, <=, 32);
VALUE(BC_MAX_BLOCK, >=, 65536);
VALUE(BC_MIN_SPEED_M_S, <=, 100);
VALUE(BC_MAX_SPEED_M_S, >=, 10000);
VALUE(BC_MAX_SIDE, >=, 4096);
VALUE(BC_MAX_POINTS, >=, 16777216);
VALUE(BC_MAX_CORNERS, >=, 256);
VALUE(BC_MAX_BINS, >=, 32768);
VALUE(BC_MAX_ITERATIONS, >=, 10000);
VALUE(BC_MIN_NEW_AVERAGES, <=, 4);
VALUE(BC_N_COLOURS, ==, 256);

VALUE(BC_OK, ==, 0);
VALUE(BC_ERROR_SETTING, ==, 1);
VALUE(BC_ERROR_INPUT, ==, 2);
VALUE(BC_ERROR_SYSTEM, ==, 3);
VALUE(BC_ERROR_CANCELLED, ==, 4);

AT(bc_error, status, 0, bc_status);
AT(bc_error, message, 4, char[512]);

AT(bc_notice, size, 0, size_t);
AT(bc_notice, code, 8, const char *);
AT(bc_notice, text, 16, const char *);
AT(bc_notice, remedy, 24, const char *);
AT(bc_notice, channels, 32, const int *);
AT(bc_notice, n_channels, 40, int);

VALUE(BC_WINDOW_HANN, ==, 0);
VALUE(BC_WINDOW_HAMMING, ==, 1);
VALUE(BC_WINDOW_BLACKMAN, ==, 2);
VALUE(BC_WINDOW_RECT, ==, 3);

VALUE(BC_BAND_USEFUL, ==, 0);
VALUE(BC_BAND_RANGE, ==, 1);
VALUE(BC_BAND_LINE, ==, 2);

VALUE(BC_FOCUS_VIEW, ==, 0);
VALUE(BC_FOCUS_PLANE, ==, 1);
VALUE(BC_FOCUS_SPHERE, ==, 2);
VALUE(BC_FOCUS_CORNERS, ==, 3);
VALUE(BC_FOCUS_VOLUME, ==, 4);
VALUE(BC_FOCUS_POINTS, ==, 5);

VALUE(BC_STEERING_LEVEL, ==, 0);
VALUE(BC_STEERING_LOCATION, ==, 1);
VALUE(BC_STEERING_CLASSIC, ==, 2);
VALUE(BC_STEERING_INVERSE, ==, 3);

VALUE(BC_METHOD_DAS, ==, 0);
VALUE(BC_METHOD_CAPON, ==, 1);
VALUE(BC_METHOD_FUNCTIONAL, ==, 2);
VALUE(BC_METHOD_MUSIC, ==, 3);
VALUE(BC_METHOD_ORTHOGONAL, ==, 4);
VALUE(BC_METHOD_CLEAN_SC, ==, 5);
VALUE(BC_METHOD_DAMAS, ==, 6);
VALUE(BC_METHOD_CMF, ==, 7);

AT(bc_method_facts, size, 0, size_t);
AT(bc_method_facts, name, 8, const char *);
AT(bc_method_facts, title, 16, const char *);
AT(bc_method_facts, gives_ratios, 24, bool);
AT(bc_method_facts, finds_points, 25, bool);

VALUE(BC_WEIGHTING_NONE, ==, 0);
VALUE(BC_WEIGHTING_A, ==, 1);
VALUE(BC_WEIGHTING_C, ==, 2);
VALUE(BC_WEIGHTING_PHAT, ==, 3);

VALUE(BC_MUSIC_WEIGHTS_NONE, ==, 0);
VALUE(BC_MUSIC_WEIGHTS_EIGENVALUE, ==, 1);

VALUE(BC_CLIP_BAND, ==, 0);
VALUE(BC_CLIP_BIN, ==, 1);

VALUE(BC_BACKEND_AUTO, ==, 0);
VALUE(BC_BACKEND_CUDA, ==, 1);
VALUE(BC_BACKEND_CPU, ==, 2);
VALUE(BC_BACKEND_REFERENCE, ==, 3);

VALUE(BC_SAMPLING_AUTO, ==, 0);
VALUE(BC_SAMPLING_EXACT, ==, 1);
VALUE(BC_SAMPLING_LATTICE, ==, 2);

VALUE(BC_PRECISION_FLOAT, ==, 0);
VALUE(BC_PRECISION_HALF, ==, 1);
VALUE(BC_PRECISION_HALF_UNPADDED, ==, 2);

VALUE(BC_KERNEL_AUTO, ==, 0);
VALUE(BC_KERNEL_MATRIX, ==, 1);
VALUE(BC_KERNEL_LOOKUP, ==, 2);

AT(bc_baseline, size, 0, size_t);
AT(bc_baseline, n_bins, 8, int);
AT(bc_baseline, n_mics, 12, int);
AT(bc_baseline, frequencies_hz, 16, const double *);
AT(bc_baseline, mics, 24, const int *);
AT(bc_baseline, matrices, 32, const float *);
AT(bc_baseline, n_blocks, 40, int64_t);

AT(bc_config, size, 0, size_t);
AT(bc_config, n_mics, 8, int);
AT(bc_config, positions_m, 16, const double *);
AT(bc_config, gains, 24, const double *);
AT(bc_config, channels, 32, const int *);
AT(bc_config, n_channels, 40, int);
AT(bc_config, rate_hz, 48, double);
AT(bc_config, block, 56, int);
AT(bc_config, window, 60, bc_window);
AT(bc_config, overlap, 64, double);
AT(bc_config, average_s, 72, double);
AT(bc_config, band, 80, bc_band);
AT(bc_config, band_hz, 88, double[2]);
AT(bc_config, focus, 104, bc_focus);
AT(bc_config, width, 108, int);
AT(bc_config, height, 112, int);
AT(bc_config, fov_rad, 120, double);
AT(bc_config, distance_m, 128, double);
AT(bc_config, x_m, 136, double[2]);
AT(bc_config, y_m, 152, double[2]);
AT(bc_config, speed_m_s, 168, double);
AT(bc_config, mach, 176, double[3]);
AT(bc_config, frequencies_hz, 200, const double *);
AT(bc_config, n_frequencies, 208, int);
AT(bc_config, weighting, 212, bc_weighting);
AT(bc_config, method, 216, bc_method);
AT(bc_config, steering, 220, bc_steering);
AT(bc_config, remove_diagonal, 224, bool);
AT(bc_config, keep_matrices, 225, bool);
AT(bc_config, clip, 228, bc_clip);
AT(bc_config, loading, 232, double);
AT(bc_config, gamma, 240, double);
AT(bc_config, damping, 248, double);
AT(bc_config, n_sources, 256, int);
AT(bc_config, n_iterations, 260, int);
AT(bc_config, backend, 264, bc_backend);
AT(bc_config, sampling, 268, bc_sampling);
AT(bc_config, precision, 272, bc_precision);
AT(bc_config, n_threads, 276, int);
AT(bc_config, music_weights, 280, bc_music_weights);
AT(bc_config, kernel, 284, bc_kernel);
AT(bc_config, keep_going, 288, bool (*)(void *));
AT(bc_config, keep_going_context, 296, void *);
AT(bc_config, n_expected_frames, 304, int64_t);
AT(bc_config, n_expected_updates, 312, int64_t);
AT(bc_config, corners_m, 320, double[3][3]);
AT(bc_config, z_m, 392, double[2]);
AT(bc_config, points_m, 408, const double *);
AT(bc_config, n_points, 416, int);
AT(bc_config, depth, 420, int);
AT(bc_config, travel_times_s, 424, const double *);
AT(bc_config, shear_layer_m, 432, double);
AT(bc_config, reference_m, 440, double);
AT(bc_config, humidity_percent, 448, double);
AT(bc_config, temperature_c, 456, double);
AT(bc_config, has_shear_layer, 464, bool);
AT(bc_config, has_humidity, 465, bool);
AT(bc_config, baseline, 472, const bc_baseline *);
AT(bc_config, new_s, 480, double);
AT(bc_config, memory_share, 488, double);

AT(bc_scale, size, 0, size_t);
AT(bc_scale, range_db, 8, double);
AT(bc_scale, top_power, 16, double);
AT(bc_scale, floor_power, 24, double);
AT(bc_scale, palette, 32, uint32_t[BC_N_COLOURS]);

AT(bc_spot, size, 0, size_t);
AT(bc_spot, col, 8, int);
AT(bc_spot, row, 12, int);
AT(bc_spot, x_m, 16, double);
AT(bc_spot, y_m, 24, double);
AT(bc_spot, z_m, 32, double);
AT(bc_spot, azimuth_rad, 40, double);
AT(bc_spot, elevation_rad, 48, double);
AT(bc_spot, power, 56, double);
AT(bc_spot, edge, 64, bool);
AT(bc_spot, ghost_of, 72, int);
AT(bc_spot, slice, 76, int);

VALUE(BC_INTEGRATION_LOBE, ==, 0);
VALUE(BC_INTEGRATION_POWER, ==, 1);

AT(bc_region, size, 0, size_t);
AT(bc_region, first_col, 8, int);
AT(bc_region, last_col, 12, int);
AT(bc_region, first_row, 16, int);
AT(bc_region, last_row, 20, int);
AT(bc_region, first_slice, 24, int);
AT(bc_region, last_slice, 28, int);
AT(bc_region, integration, 32, bc_integration);
AT(bc_region, n_corners, 36, int);
AT(bc_region, corners, 40, const double *);
AT(bc_region, z_m, 48, double[2]);
AT(bc_region, max_cells, 64, int);

AT(bc_info, size, 0, size_t);
AT(bc_info, backend, 8, const char *);
AT(bc_info, device, 16, const char *);
AT(bc_info, sampling, 24, bc_sampling);
AT(bc_info, precision, 28, bc_precision);
AT(bc_info, n_cols, 32, int);
AT(bc_info, n_rows, 36, int);
AT(bc_info, n_mics, 40, int);
AT(bc_info, aperture_m, 48, double);
AT(bc_info, band_hz, 56, double[2]);
AT(bc_info, useful_band_hz, 72, double[2]);
AT(bc_info, bin_hz, 88, double);
AT(bc_info, first_bin, 96, int);
AT(bc_info, n_bins, 100, int);
AT(bc_info, frequencies_hz, 104, const double *);
AT(bc_info, focus, 112, bc_focus);
AT(bc_info, width, 116, int);
AT(bc_info, height, 120, int);
AT(bc_info, across, 128, double[2]);
AT(bc_info, up, 144, double[2]);
AT(bc_info, distance_m, 160, double);
AT(bc_info, n_blocks, 168, int64_t);
AT(bc_info, n_frames_after, 176, int64_t);
AT(bc_info, is_angular, 184, bool);
AT(bc_info, has_ratios, 185, bool);
AT(bc_info, kernel, 188, bc_kernel);
AT(bc_info, depth, 192, int);
AT(bc_info, n_pixels, 196, int);
AT(bc_info, z_m, 200, double[2]);
AT(bc_info, axes, 216, double[3][3]);
AT(bc_info, points_m, 288, const double *);

AT(bc_verdict, size, 0, size_t);
AT(bc_verdict, backend, 8, const char *);
AT(bc_verdict, device, 16, const char *);
AT(bc_verdict, operation, 24, const char *);
AT(bc_verdict, fault, 32, const char *);
AT(bc_verdict, skipped, 40, const char *);
AT(bc_verdict, error, 48, double);
AT(bc_verdict, limit, 56, double);
AT(bc_verdict, finding, 64, const char *);

AT(bc_setting, size, 0, size_t);
AT(bc_setting, name, 8, const char *);
AT(bc_setting, form, 16, const char *);
AT(bc_setting, fallback, 24, const char *);
AT(bc_setting, help, 32, const char *);
AT(bc_setting, repeats, 40, bool);

AT(bc_numbers, size, 0, size_t);
AT(bc_numbers, values, 8, const void *);
AT(bc_numbers, type, 16, const char *);
AT(bc_numbers, n_axes, 24, int);
AT(bc_numbers, sizes, 32, int64_t[4]);
AT(bc_numbers, strides, 64, int64_t[4]);

AT(bc_progress, size, 0, size_t);
AT(bc_progress, task, 8, const char *);
AT(bc_progress, share, 16, double);
AT(bc_progress, sound_s, 24, double);
AT(bc_progress, runs_until_stopped, 32, bool);

AT(bc_monitor, size, 0, size_t);
AT(bc_monitor, context, 8, void *);
AT(bc_monitor, progress, 16, bool (*)(void *, const bc_progress *));
AT(bc_monitor, notice, 24, void (*)(void *, const bc_notice *));
AT(bc_monitor, message, 32, void (*)(void *, const char *));
AT(bc_monitor, sound, 40, bool (*)(void *, const float *, int64_t, int, double));
AT(bc_monitor, interval_s, 48, double);

VALUE(BC_MAX_TALKERS, >=, 4);

AT(bc_peak, size, 0, size_t);
AT(bc_peak, level_db, 8, double);
AT(bc_peak, x_m, 16, double);
AT(bc_peak, y_m, 24, double);
AT(bc_peak, z_m, 32, double);
AT(bc_peak, azimuth_deg, 40, double);
AT(bc_peak, elevation_deg, 48, double);
AT(bc_peak, col, 56, int);
AT(bc_peak, row, 60, int);
AT(bc_peak, id, 64, int);
AT(bc_peak, edge, 68, bool);
AT(bc_peak, ghost_of, 72, int);
AT(bc_peak, slice, 76, int);
AT(bc_peak, echo_of, 80, int);
AT(bc_peak, slot, 84, int);
AT(bc_peak, confidence, 88, double);

AT(bc_region_level, size, 0, size_t);
AT(bc_region_level, name, 8, const char *);
AT(bc_region_level, level_db, 16, double);
AT(bc_region_level, pixels, 24, const bc_region *);

AT(bc_map, size, 0, size_t);
AT(bc_map, info, 8, const bc_info *);
AT(bc_map, unit, 16, const char *);
AT(bc_map, reference_power, 24, double);
AT(bc_map, summary, 32, const char *);
AT(bc_map, peaks, 40, const bc_peak *const *);
AT(bc_map, notices, 48, const bc_notice *const *);
AT(bc_map, time_s, 56, double);
AT(bc_map, dropped_s, 64, double);
AT(bc_map, bands, 72, const struct bc_map *const *);
AT(bc_map, frequency_hz, 80, double);
AT(bc_map, band_name, 88, const char *);
AT(bc_map, regions, 96, const bc_region_level *const *);
AT(bc_map, range_db, 104, double);

AT(bc_spectrum, size, 0, size_t);
AT(bc_spectrum, map, 8, const bc_map *);
AT(bc_spectrum, n_columns, 16, int);
AT(bc_spectrum, n_rows, 20, int);
AT(bc_spectrum, names, 24, const char *const *);
AT(bc_spectrum, frequencies_hz, 32, const double *);
AT(bc_spectrum, levels_db, 40, const double *);

AT(bc_event, size, 0, size_t);
AT(bc_event, number, 8, int64_t);
AT(bc_event, time_s, 16, double);
AT(bc_event, duration_s, 24, double);
AT(bc_event, rise_db, 32, double);
AT(bc_event, clock, 40, const char *);
AT(bc_event, map, 48, const bc_map *);
AT(bc_event, files, 56, const char *const *);
AT(bc_event, place, 64, int);

AT(bc_picture, size, 0, size_t);
AT(bc_picture, width, 8, int);
AT(bc_picture, height, 12, int);
AT(bc_picture, pixels, 16, const uint32_t *);

AT(bc_check, size, 0, size_t);
AT(bc_check, summary, 8, const char *);
AT(bc_check, faults, 16, const bc_notice *const *);
AT(bc_check, doubts, 24, const bc_notice *const *);
AT(bc_check, is_judged, 32, bool);

AT(bc_array, size, 0, size_t);
AT(bc_array, info, 8, const bc_info *);
AT(bc_array, summary, 16, const char *);
AT(bc_array, positions_m, 24, const double *);
AT(bc_array, channels, 32, const int *);
AT(bc_array, n_rows, 40, int);
AT(bc_array, frequencies_hz, 48, const double *);
AT(bc_array, widths_across_deg, 56, const double *);
AT(bc_array, widths_up_deg, 64, const double *);
AT(bc_array, side_lobes_db, 72, const double *);

AT(bc_control, size, 0, size_t);
AT(bc_control, name, 8, const char *);
AT(bc_control, key, 16, const char *);
AT(bc_control, down_key, 24, const char *);

AT(bc_frame, size, 0, size_t);
AT(bc_frame, map, 8, const bc_map *);
AT(bc_frame, status, 16, const char *);
AT(bc_frame, readout, 24, const char *);
AT(bc_frame, message, 32, const char *);
AT(bc_frame, region, 40, const char *);
AT(bc_frame, period_s, 48, double);
AT(bc_frame, is_over, 56, bool);

VALUE(BC_VIEW_LONG_SIDE, <=, 800);
VALUE(BC_VIEW_SHORT_SIDE, <=, 480);

VALUE(BC_POINTER_MOVE, ==, 0);
VALUE(BC_POINTER_PRESS, ==, 1);
VALUE(BC_POINTER_RELEASE, ==, 2);
VALUE(BC_POINTER_LEAVE, ==, 3);

AT(bc_layers, size, 0, size_t);
AT(bc_layers, width, 8, int);
AT(bc_layers, height, 12, int);
AT(bc_layers, map, 16, const uint32_t *);
AT(bc_layers, photo, 24, const uint32_t *);
AT(bc_layers, photo_number, 32, int64_t);
AT(bc_layers, palette, 40, const uint32_t *);
AT(bc_layers, spectrogram, 48, const uint8_t *);
AT(bc_layers, spectrogram_palette, 56, const uint32_t *);
AT(bc_layers, n_rows, 64, int);
AT(bc_layers, n_columns, 68, int);
AT(bc_layers, first_column, 72, int);

AT(bc_bench_row, size, 0, size_t);
AT(bc_bench_row, workload, 8, const char *);
AT(bc_bench_row, stage, 16, const char *);
AT(bc_bench_row, variant, 24, const char *);
AT(bc_bench_row, method, 32, const char *);
AT(bc_bench_row, backend, 40, const char *);
AT(bc_bench_row, device, 48, const char *);
AT(bc_bench_row, n_mics, 56, int);
AT(bc_bench_row, n_bins, 60, int);
AT(bc_bench_row, n_cols, 64, int);
AT(bc_bench_row, n_rows, 68, int);
AT(bc_bench_row, n_runs, 72, int);
AT(bc_bench_row, median_ms, 80, double);
AT(bc_bench_row, p99_ms, 88, double);
AT(bc_bench_row, error, 96, double);
AT(bc_bench_row, error_limit, 104, double);
AT(bc_bench_row, sound_ms, 112, double);

AT(bc_device, size, 0, size_t);
AT(bc_device, setting, 8, const char *);
AT(bc_device, value, 16, const char *);
AT(bc_device, description, 24, const char *);

VALUE(BC_DEVICE_CARD, ==, 0);
VALUE(BC_DEVICE_CAMERA, ==, 1);
VALUE(BC_DEVICE_BACKEND, ==, 2);

HAS(bc_version, const char *(*)(void));
HAS(bc_config_init, void (*)(bc_config *, size_t));
HAS(bc_method_describe, const bc_method_facts *(*)(bc_method));
HAS(bc_config_check, bool (*)(const bc_config *, bc_info *, bc_error *));
HAS(bc_info_position, void (*)(const bc_info *, double, double, double[3]));
HAS(bc_info_pixels, void (*)(const bc_info *, int, int, double *));
HAS(bc_info_axes, void (*)(const bc_info *, double *, double *));
HAS(bc_imager_create, bc_imager *(*)(const bc_config *, bc_error *));
HAS(bc_imager_destroy, void (*)(bc_imager *));
HAS(bc_imager_share, bc_imager *(*)(bc_imager *, const bc_config *, bc_error *));
HAS(bc_imager_configure, bool (*)(bc_imager *, const bc_config *, bc_error *));
HAS(bc_imager_push, void (*)(bc_imager *, const float *, size_t));
HAS(bc_imager_gap, void (*)(bc_imager *, int64_t));
HAS(bc_imager_reset, bool (*)(bc_imager *, bc_error *));
HAS(bc_imager_set_csm, bool (*)(bc_imager *, int, const float *, int64_t, bc_error *));
HAS(bc_imager_update, bool (*)(bc_imager *, const bc_scale *, bc_error *));
HAS(bc_imager_map, const float *(*)(bc_imager *, bc_error *));
HAS(bc_imager_csm, bool (*)(bc_imager *, int, float *, bc_error *));
HAS(bc_imager_region, bool (*)(bc_imager *, const bc_region *, int, double *, bc_error *));
HAS(bc_imager_mean_spectrum, bool (*)(bc_imager *, int, double *, bc_error *));
HAS(bc_imager_response,
    bool (*)(const bc_imager *, const double[3], const double[3], int, double *, bc_error *));
HAS(bc_imager_layer, const uint32_t *(*)(const bc_imager *));
HAS(bc_imager_spectrum, const float *(*)(bc_imager *, bc_error *));
HAS(bc_imager_peaks, int (*)(bc_imager *, double, bc_spot *, int, bc_error *));
HAS(bc_imager_spot, bool (*)(bc_imager *, int, int, bc_spot *, bc_error *));
HAS(bc_imager_notices, const bc_notice *const *(*)(bc_imager *, bc_error *));
HAS(bc_imager_warnings, const char *const *(*)(bc_imager *, bc_error *));
HAS(bc_imager_info, void (*)(const bc_imager *, bc_info *));
HAS(bc_beam_create, bc_beam *(*)(const bc_config *, bc_error *));
HAS(bc_beam_destroy, void (*)(bc_beam *));
HAS(bc_beam_aim, bool (*)(bc_beam *, const double[3], bc_error *));
HAS(bc_beam_process, void (*)(bc_beam *, const float *, size_t, float *));
HAS(bc_beam_latency, int (*)(const bc_beam *));
IS(bc_verdict_reader *, void (*)(void *, const bc_verdict *));
HAS(bc_backend_test, bool (*)(const bc_config *, bc_verdict_reader *, void *, bc_error *));
HAS(bc_session_create, bc_session *(*)(const char *, bc_error *));
HAS(bc_session_destroy, void (*)(bc_session *));
HAS(bc_session_stop, void (*)(bc_session *));
HAS(bc_session_abandon, void (*)(bc_session *));
HAS(bc_setting_describe, const bc_setting *(*)(int));
HAS(bc_setting_applies, bool (*)(const char *, const char *));
HAS(bc_session_set, bool (*)(bc_session *, const char *, const char *, bc_error *));
HAS(bc_session_set_all, bool (*)(bc_session *, const char *const *, bc_error *));
HAS(bc_session_get, const char *(*)(bc_session *, const char *, int, bc_error *));
HAS(bc_session_read_option, int (*)(bc_session *, int, const char *const *, bc_error *));
HAS(bc_session_set_input, bool (*)(bc_session *, const char *, bc_error *));
HAS(bc_session_add_input, bool (*)(bc_session *, const char *, bc_error *));
HAS(bc_session_set_samples, bool (*)(bc_session *, const bc_numbers *, double, bc_error *));
HAS(bc_session_set_matrices, bool (*)(bc_session *, const bc_numbers *, bc_error *));
HAS(bc_session_set_positions, bool (*)(bc_session *, const bc_numbers *, bc_error *));
HAS(bc_session_monitor, bool (*)(bc_session *, const bc_monitor *, bc_error *));
HAS(bc_session_notices, const bc_notice *const *(*)(const bc_session *));
HAS(bc_session_map, const bc_map *(*)(bc_session *, bc_error *));
HAS(bc_session_track, bool (*)(bc_session *, bc_error *));
HAS(bc_track_next, const bc_map *(*)(bc_session *, bc_error *));
HAS(bc_session_imager, bool (*)(bc_session *, bc_error *));
HAS(bc_session_push, bool (*)(bc_session *, const bc_numbers *, bc_error *));
HAS(bc_session_update, const bc_map *(*)(bc_session *, bc_error *));
HAS(bc_session_finish, bool (*)(bc_session *, bc_error *));
HAS(bc_session_spectrum, const bc_spectrum *(*)(bc_session *, bc_error *));
HAS(bc_session_watch, bool (*)(bc_session *, bc_error *));
HAS(bc_watch_next, const bc_event *(*)(bc_session *, bc_error *));
HAS(bc_session_report, bool (*)(bc_session *, bc_error *));
HAS(bc_session_power, const float *(*)(bc_session *, bc_error *));
HAS(bc_levels_from_powers, void (*)(float *, size_t, double));
HAS(bc_session_draw, const bc_picture *(*)(bc_session *, double, bc_error *));
HAS(bc_session_save, bool (*)(bc_session *, const char *, bc_error *));
HAS(bc_session_write, bool (*)(bc_session *, const char *, FILE *, bc_error *));
HAS(bc_session_bytes, const char *(*)(bc_session *, const char *, size_t *, bc_error *));
HAS(bc_session_check, const bc_check *(*)(bc_session *, bc_error *));
HAS(bc_session_array, const bc_array *(*)(bc_session *, bc_error *));
HAS(bc_session_calibrate, bool (*)(bc_session *, bc_error *));
HAS(bc_session_listen, bool (*)(bc_session *, bc_error *));
HAS(bc_session_record, bool (*)(bc_session *, bc_error *));
HAS(bc_session_simulate, bool (*)(bc_session *, bc_error *));
HAS(bc_session_video, bool (*)(bc_session *, bc_error *));
HAS(bc_control_describe, const bc_control *(*)(int));
IS(bc_speaker *, bool (*)(void *, const float *, size_t, double, bc_error *));
HAS(bc_session_view, bool (*)(bc_session *, bc_speaker *, void *, bc_error *));
HAS(bc_view_step, const bc_frame *(*)(bc_session *, double, bc_error *));
HAS(bc_view_use, bool (*)(bc_session *, const char *, int, bc_error *));
HAS(bc_view_is_on, bool (*)(const bc_session *, const char *));
HAS(bc_view_type, bool (*)(bc_session *, const char *, bc_error *));
HAS(bc_view_choose_talker, bool (*)(bc_session *, int, bc_error *));
HAS(bc_view_resize, bool (*)(bc_session *, int, int, bc_error *));
HAS(bc_view_point, bool (*)(bc_session *, bc_pointer, int, int, bc_error *));
HAS(bc_view_locate, bool (*)(bc_session *, const char *, int, int[4], bc_error *));
HAS(bc_view_finish, bool (*)(bc_session *, bc_error *));
HAS(bc_session_serve, bool (*)(bc_session *, bc_speaker *, void *, bc_error *));
HAS(bc_serve_layers, const bc_layers *(*)(bc_session *, bc_error *));
HAS(bc_serve_change, bool (*)(bc_session *, const char *, size_t, bc_error *));
HAS(bc_serve_seek, bool (*)(bc_session *, double, bc_error *));
HAS(bc_serve_aim, bool (*)(bc_session *, int, int, bc_error *));
HAS(bc_serve_open, int (*)(bc_session *, const char *, bc_error *));
IS(bc_bench_reader *, void (*)(void *, const bc_bench_row *));
HAS(bc_session_bench, bool (*)(bc_session *, bc_bench_reader *, void *, bc_error *));
HAS(bc_session_selftest, bool (*)(bc_session *, bc_verdict_reader *, void *, bc_error *));
IS(bc_device_reader *, void (*)(void *, const bc_device *));
HAS(bc_devices_list, int (*)(bc_device_kind, bc_device_reader *, void *));
HAS(bc_machine_describe, void (*)(char *, size_t));
