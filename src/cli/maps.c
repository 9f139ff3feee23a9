/* The commands that make maps: map, spectrum, track, watch, view and serve. */
#include "display/web/server.h"
#include "display/window/window.h"
#include "src/cli/commands.h"
#include "src/cli/terminal.h"
#include "src/common/level.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { PEAKS_OF_A_BAND = 8 };

static void print_heading(const char *first_column, const bc_map *map)
{
    printf("%s %8s  azimuth  elevation    x (m)    y (m)    z (m)\n", first_column, map->unit);
}

static void print_peak(const bc_peak *peak)
{
    printf(" %8.1f %7.1f° %9.1f° %8.3f %8.3f %8.3f", round_to(peak->level_db, 10),
           round_to(peak->azimuth_deg, 10), round_to(peak->elevation_deg, 10),
           round_to(peak->x_m, 1e3), round_to(peak->y_m, 1e3), round_to(peak->z_m, 1e3));
    if (peak->ghost_of > 0)
        printf("  may be a ghost of peak %d", peak->ghost_of);
    else if (peak->echo_of > 0)
        printf("  an echo of peak %d", peak->echo_of);
    else if (peak->edge)
        fputs("  on the edge: the source may lie outside the view", stdout);
    putchar('\n');
}

static void print_peaks(const bc_map *map)
{
    if (map->peaks[0])
        print_heading("peak", map);
    else
        puts("no peak");
    for (int i = 0; map->peaks[i]; i++) {
        printf("%4d", i + 1);
        print_peak(map->peaks[i]);
    }
}

static void print_bands(const bc_map *const *bands)
{
    print_heading("     band", bands[0]);
    for (; *bands; bands++) {
        const bc_map *band = *bands;
        for (int i = 0; i < PEAKS_OF_A_BAND && band->peaks[i]; i++) {
            printf("%9s", i == 0 ? band->band_name : "");
            print_peak(band->peaks[i]);
        }
        if (!band->peaks[0])
            printf("%9s  no peak\n", band->band_name);
    }
}

static void print_levels(const bc_map *map, bool has_bands)
{
    for (int i = 0; map->regions[i]; i++) {
        const bc_region_level *region = map->regions[i];
        if (has_bands)
            printf("%9s ", i > 0 ? "" : map->bands ? "all" : map->band_name);
        if (isfinite(region->level_db))
            printf("%8.1f  %s\n", round_to(region->level_db, 10), region->name);
        else
            printf("%8s  %s\n", "none", region->name);
    }
}

static void print_regions(const bc_map *map)
{
    printf("\n%s%8s  region\n", map->bands ? "     band " : "", map->unit);
    for (int i = 0; map->bands && map->bands[i]; i++)
        print_levels(map->bands[i], true);
    print_levels(map, map->bands != NULL);
}

command_outcome command_map(bc_session *session, bc_error *error)
{
    const bc_map *map = bc_session_map(session, error);
    if (!map)
        return COMMAND_FAILED;
    if (terminal_wants(session, "json"))
        return terminal_print(session, ".json", error) ? COMMAND_DONE : COMMAND_FAILED;
    terminal_clear();
    puts(map->summary);
    if (strcmp(bc_session_get(session, "peaks", 0, error), "0") == 0)
        puts("peaks are not listed, with --peaks 0");
    else if (map->bands)
        print_bands(map->bands);
    else
        print_peaks(map);
    if (map->regions[0])
        print_regions(map);
    return COMMAND_DONE;
}

command_outcome command_spectrum(bc_session *session, bc_error *error)
{
    const bc_spectrum *spectrum = bc_session_spectrum(session, error);
    if (!spectrum)
        return COMMAND_FAILED;
    terminal_clear();
    fprintf(stderr, "beamcam: %s, %s\n", spectrum->map->unit, spectrum->map->summary);
    return terminal_print(session, ".csv", error) ? COMMAND_DONE : COMMAND_FAILED;
}

/* Each frame is flushed as it comes. */
command_outcome command_track(bc_session *session, bc_error *error)
{
    const char *format = terminal_wants(session, "csv") ? ".csv" : ".json";
    if (!bc_session_track(session, error))
        return COMMAND_FAILED;
    terminal_catch_interrupt();
    do {
        if (!terminal_print(session, format, error))
            return COMMAND_FAILED;
        if (fflush(stdout) != 0)
            return COMMAND_DONE; /* main() reports it */
        terminal_end_frame();
    } while (bc_track_next(session, error));
    return error->status == BC_OK || error->status == BC_ERROR_CANCELLED ? COMMAND_DONE
                                                                         : COMMAND_FAILED;
}

command_outcome command_watch(bc_session *session, bc_error *error)
{
    if (!bc_session_watch(session, error))
        return COMMAND_FAILED;
    terminal_catch_interrupt();
    while (bc_watch_next(session, error)) {
        if (!terminal_print(session, ".json", error))
            return COMMAND_FAILED;
        if (fflush(stdout) != 0)
            return COMMAND_DONE; /* main() reports it */
    }
    return error->status == BC_OK || error->status == BC_ERROR_CANCELLED ? COMMAND_DONE
                                                                         : COMMAND_FAILED;
}

command_outcome command_view(bc_session *session, bc_error *error)
{
    speaker out = {0};
    if (!bc_session_view(session, speaker_play, &out, error))
        return COMMAND_FAILED;
    terminal_catch_interrupt();
    if (!window_run(session, &out, terminal_end_frame, error) &&
        error->status != BC_ERROR_CANCELLED)
        return COMMAND_FAILED;
    return bc_view_finish(session, error) ? COMMAND_DONE : COMMAND_FAILED;
}

static bool run_server(server *web, bc_session *session, bc_error *error)
{
    terminal_clear();
    puts(server_url(web));
    fflush(stdout);
    if (!server_is_local(web))
        fputs("beamcam: warning: the link is not encrypted, so others on the network can read the "
              "token, the pictures and the sound; an ssh tunnel or a TLS proxy prevents that\n",
              stderr);
    terminal_catch_interrupt();
    if (!server_run(web, terminal_end_frame, error) && error->status != BC_ERROR_CANCELLED)
        return false;
    return bc_view_finish(session, error);
}

command_outcome command_serve(bc_session *session, bc_error *error)
{
    /* A viewer may leave in the middle of a download. */
    signal(SIGPIPE, SIG_IGN);
    server *web = server_create(session, error);
    const bool has_run = web && run_server(web, session, error);
    bc_session_stop(session);
    server_destroy(web);
    return has_run ? COMMAND_DONE : COMMAND_FAILED;
}
