#include "src/toolkit/events/overview.h"

#include "display/draw/summary.h"
#include "src/common/axes.h"
#include "src/io/export/png_file.h"

#include <string.h>
#include <sys/stat.h>

/* An earlier run may have had another distance, so only the direction counts. */
static summary_place locate(const event_place *place, const event_log *log, const bc_info *info)
{
    summary_place found = {place->number, place->count, log->events[place->loudest].level_db};
    places_find_angles(place, &found.azimuth_deg, &found.elevation_deg);
    double at[3] = {to_radians(found.azimuth_deg), to_radians(found.elevation_deg)};
    if (!info->is_angular)
        axes_locate(info->axes, place->position_m, at);
    const double scale =
        !info->is_angular && at[2] * info->distance_m > 0 ? info->distance_m / at[2] : 1;
    const double width = fmax(info->across[1] - info->across[0], 1e-9),
                 height = fmax(info->up[1] - info->up[0], 1e-9);
    found.across = fmin(fmax((scale * at[0] - info->across[0]) / width, 0), 1);
    found.down = fmin(fmax((info->up[1] - scale * at[1]) / height, 0), 1);
    return found;
}

static const char *count_events(const place_list *places, const event_log *log, char text[96])
{
    snprintf(text, 96, "%lld event%s from %d place%s", (long long)log->count,
             log->count == 1 ? "" : "s", places->count, places->count == 1 ? "" : "s");
    return log->count > 0 ? text : "no event";
}

bool overview_draw(canvas *sheet, picture view, const place_list *places, const event_log *log,
                   bc_error *error)
{
    char counts[96], caption[192];
    snprintf(caption, sizeof caption, "%s  ·  %.0f–%.0f Hz", count_events(places, log, counts),
             view.info->band_hz[0], view.info->band_hz[1]);
    view.caption = caption;
    watch_summary content = {&view, (int)fmin(places->count, SUMMARY_MAX_PLACES)};
    content.n_more = places->count - content.n_places;
    for (int i = 0; i < content.n_places; i++)
        content.places[i] = locate(&places->items[i], log, view.info);
    places_fill_timeline(places, log, &content.events);
    return summary_draw(sheet, &content, error);
}

void overview_say(bc_session *session, const place_list *places, const event_log *log)
{
    char counts[96];
    session_say(session, "%s%s%s", count_events(places, log, counts), log->folder ? " in " : "",
                log->folder ? log->folder : "");
    for (int i = 0; i < places->count && i < SUMMARY_MAX_PLACES; i++) {
        const event_place *place = &places->items[i];
        double azimuth_deg, elevation_deg;
        places_find_angles(place, &azimuth_deg, &elevation_deg);
        session_say(session, "place %d: %lld at azimuth %.1f° and elevation %.1f°, up to %.1f %s%s",
                    place->number, (long long)place->count, round_to(azimuth_deg, 10),
                    round_to(elevation_deg, 10), log->events[place->loudest].level_db, log->unit,
                    place->n_on_edge > 0 ? "; on the edge, so its source may be outside the view"
                                         : "");
    }
}

bool overview_may_replace(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    png_file old = {0};
    const bool is_read =
        S_ISREG(status.st_mode) && png_file_read(path, false, &old, &(bc_error){0});
    const char *description = old.texts[PNG_FILE_DESCRIPTION];
    const bool is_summary = is_read && png_file_is_ours(&old) && description &&
                            strncmp(description, OVERVIEW_MARK, strlen(OVERVIEW_MARK)) == 0;
    png_file_free(&old);
    return is_summary;
}
