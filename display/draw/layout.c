#include "display/draw/layout.h"

#include <string.h>

enum {
    TOUCH = 40, /* the least side of all that can be pressed */
    PITCH = TOUCH + 2,
    GAP = 6,
    HEADING = 24,
    AXIS_LEFT = 46,
    AXIS_BELOW = 22,
    BAR_WIDTH = 12,
    BAR_ROOM = 50,
    WIDE_BUTTON = 54,
    LEAST_TIME_ROW = 470,
    LEAST_PANELS = 236,
    GOOD_PANELS = 350,
    LEAST_BUTTON = 76,
    LEAST_STEPPER = 172,
    ROOMY_HEIGHT = 600,
    USUAL_WIDTH = 640,
    USUAL_HEIGHT = 480
};

typedef enum { PEAKS, SOUND, QUICK_BUTTONS, METERS, STEPPERS, FURTHER_BUTTONS, N_GROUPS } group;

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static void put_button(screen_layout *at, control_id id, box area)
{
    at->buttons[id][0] = at->buttons[id][1] = area;
}

/* The most columns that fit and leave no row short. */
static int count_columns(int n_cells, int width, int least)
{
    int count = larger(1, smaller(n_cells, width / least));
    while (n_cells % count != 0)
        count--;
    return count;
}

static void find_controls(group which, control_id *first, int *count, int *least_width)
{
    *first = which == STEPPERS ? 0 : which == QUICK_BUTTONS ? N_STEPPERS : FIRST_FURTHER_BUTTON;
    *count = (which == STEPPERS        ? N_STEPPERS
              : which == QUICK_BUTTONS ? FIRST_FURTHER_BUTTON
                                       : FIRST_TIME_BUTTON) -
             (int)*first;
    *least_width = which == STEPPERS ? LEAST_STEPPER : LEAST_BUTTON;
}

/* The peaks and the sound get more where there is more. */
static int find_least_height(group which, int width)
{
    if (which == PEAKS || which == SOUND || which == METERS)
        return which == PEAKS ? 118 : which == SOUND ? 156 : 18 + TOUCH + GAP;
    control_id first;
    int count, least;
    find_controls(which, &first, &count, &least);
    return count / count_columns(count, width, least) * PITCH + GAP / 2;
}

static void place_controls(screen_layout *at, group which, box area)
{
    control_id first;
    int count, least;
    find_controls(which, &first, &count, &least);
    const int n_cols = count_columns(count, area.width, least), gap = which == STEPPERS ? GAP : 2;
    for (int i = 0; i < count; i++) {
        const int left = i % n_cols * (area.width + gap) / n_cols,
                  right = (i % n_cols + 1) * (area.width + gap) / n_cols - gap;
        const box cell = {area.x + left, area.y + i / n_cols * PITCH, right - left, TOUCH};
        put_button(at, first + i, cell);
        if (which != STEPPERS)
            continue;
        at->buttons[first + i][0].width = at->buttons[first + i][1].width = TOUCH;
        at->buttons[first + i][1].x += cell.width - TOUCH;
    }
}

static void place_group(screen_layout *at, group which, box area)
{
    enum { FREQUENCIES = 30, LEVELS = 26, CAPTION = 18 };
    const int of_spectrum = (area.width - FREQUENCIES) * 2 / 5;
    if (which == PEAKS) {
        at->peaks = area;
    } else if (which == SOUND) {
        at->spectrogram =
            (box){area.x + FREQUENCIES, area.y + CAPTION,
                  area.width - FREQUENCIES - of_spectrum - GAP, area.height - CAPTION - LEVELS};
        at->spectrum = at->spectrogram;
        at->spectrum.x = area.x + area.width - of_spectrum;
        at->spectrum.width = of_spectrum;
    } else if (which == METERS) {
        at->meters = (box){area.x, area.y + CAPTION, area.width, TOUCH};
    } else {
        place_controls(at, which, area);
    }
}

/* Gives each group the number of its column, counted on through the pages. Returns their count. */
static int fill_columns(int width, int height, int columns[N_GROUPS])
{
    int column = 0, used = 0;
    for (group which = 0; which < N_GROUPS; which++) {
        const int needed = find_least_height(which, width);
        if (used > 0 && used + needed > height) {
            column++;
            used = 0;
        }
        columns[which] = column;
        used += needed;
    }
    return column + 1;
}

static void place_column(screen_layout *at, box area, const int columns[N_GROUPS], int column)
{
    enum { MOST_FOR_PEAKS = 100, MOST_FOR_SOUND = 260 };
    int spare = area.height;
    for (group which = 0; which < N_GROUPS; which++)
        spare -= columns[which] == column ? find_least_height(which, area.width) : 0;
    for (group which = 0; which < N_GROUPS; which++) {
        if (columns[which] != column)
            continue;
        const int more = which == PEAKS   ? smaller(spare / 2, MOST_FOR_PEAKS)
                         : which == SOUND ? smaller(spare, MOST_FOR_SOUND)
                                          : 0;
        spare -= larger(more, 0);
        area.height = find_least_height(which, area.width) + larger(more, 0);
        place_group(at, which, area);
        area.y += area.height;
    }
}

static void place_panels(screen_layout *at, box room, int wanted_page)
{
    static const char *const names[N_GROUPS] = {"Sound",  "Spectrum", "Actions",
                                                "Meters", "Settings", "More"};
    const int n_cols = larger(1, room.width / GOOD_PANELS),
              width = (room.width + 2 * GAP) / n_cols - 2 * GAP;
    int columns[N_GROUPS];
    if (fill_columns(width, room.height, columns) > n_cols) {
        at->n_pages =
            (fill_columns(width, room.height - PITCH - GAP / 2, columns) + n_cols - 1) / n_cols;
        at->page = wanted_page % at->n_pages;
        for (int index = 0; index < at->n_pages; index++)
            at->tabs[index] = (box){room.x + index * (room.width + 2) / at->n_pages, room.y,
                                    (room.width + 2) / at->n_pages - 2, TOUCH};
        for (int which = N_GROUPS - 1; which >= 0; which--)
            at->page_names[columns[which] / n_cols] = names[which];
        /* The meters take little room, and do not name the page of the settings. */
        if (columns[METERS] / n_cols == columns[STEPPERS] / n_cols &&
            at->page_names[columns[METERS] / n_cols] == names[METERS])
            at->page_names[columns[METERS] / n_cols] = names[STEPPERS];
        put_button(at, CONTROL_PAGE, at->tabs[(at->page + 1) % at->n_pages]);
        room.y += PITCH + GAP / 2;
        room.height -= PITCH + GAP / 2;
    }
    for (int col = 0; col < n_cols; col++)
        place_column(at, (box){room.x + col * (width + 2 * GAP), room.y, width, room.height},
                     columns, at->page * n_cols + col);
}

static void place_time_row(screen_layout *at, box row)
{
    put_button(at, CONTROL_FREEZE, (box){row.x, row.y, WIDE_BUTTON, TOUCH});
    put_button(at, CONTROL_PLAY, (box){row.x + WIDE_BUTTON + 2, row.y, TOUCH, TOUCH});
    const int left = row.x + WIDE_BUTTON + 2 + PITCH, right = row.x + row.width - PITCH - TOUCH;
    for (int i = 0; i < 2; i++) {
        at->buttons[CONTROL_STEP][i] = (box){left + i * PITCH, row.y, TOUCH, TOUCH};
        at->buttons[CONTROL_EVENT][i] = (box){right + i * PITCH, row.y, TOUCH, TOUCH};
    }
    at->time_bar =
        (box){left + 2 * PITCH + 2 * GAP, row.y, right - left - 2 * PITCH - 4 * GAP, TOUCH};
}

/* Returns the room that the picture takes, with its heading, its time bar and its foot. */
static box place_picture(screen_layout *at, const bc_info *info, box room, bool has_time_row)
{
    const int left = at->has_axes ? AXIS_LEFT : GAP;
    const int below = (at->has_axes ? AXIS_BELOW : 2) + (has_time_row ? PITCH : 0) + PITCH;
    at->map = picture_fit(
        (box){left, HEADING, room.width - left - BAR_ROOM, room.height - HEADING - below}, info);
    const int needed = left + at->map.width + BAR_ROOM;
    const int width = room.width == at->width ? room.width : larger(needed, LEAST_TIME_ROW);
    const int height = room.height == at->height ? room.height : HEADING + at->map.height + below;
    at->map.x += (width - needed) / 2;
    at->map.y += (height - HEADING - below - at->map.height) / 2;
    at->colour_bar = (box){at->map.x + at->map.width + GAP, at->map.y + 2 * GAP, BAR_WIDTH,
                           larger(at->map.height - 3 * GAP, 2 * TOUCH)};
    at->heading = (box){GAP, 0, width - 2 * GAP, HEADING};
    at->foot = (box){GAP, height - PITCH, width - 2 * GAP, TOUCH};
    if (has_time_row)
        place_time_row(at, (box){GAP, height - 2 * PITCH, width - 2 * GAP, TOUCH});
    return (box){0, 0, width, height};
}

static void place_all(screen_layout *at, const bc_info *info, const dashboard *board)
{
    const int width = at->width, height = at->height;
    at->has_axes = smaller(width, height) >= ROOMY_HEIGHT;
    if (board->is_on[CONTROL_HIDE_PANELS]) {
        place_picture(at, info, (box){0, 0, width, height}, false);
        at->foot.width -= 2 * TOUCH + GAP;
        put_button(at, CONTROL_HIDE_PANELS,
                   (box){width - GAP - 2 * TOUCH, at->foot.y, 2 * TOUCH, TOUCH});
    } else if (width >= height) {
        const int side = (width >= 1100 ? GOOD_PANELS : LEAST_PANELS) + 2 * GAP;
        const int x = place_picture(at, info, (box){0, 0, width - side, height}, true).width + GAP;
        place_panels(at, (box){x, 2, width - x - GAP, height - 2}, board->page);
    } else {
        const int y =
            place_picture(at, info, (box){0, 0, width, height - GOOD_PANELS}, true).height;
        place_panels(at, (box){GAP, y, width - 2 * GAP, height - y}, board->page);
    }
    put_button(at, CONTROL_WARNINGS, at->foot);
}

screen_layout layout_make(const picture *content, const dashboard *board)
{
    const bc_info *info = content->info;
    screen_layout at = {board->width, board->height, .n_pages = 1};
    if (board->width == 0 && content->is_bare) {
        at.width = info->width;
        at.height = info->height;
    } else if (board->width == 0) {
        at.width = AXIS_LEFT + larger(info->width, USUAL_WIDTH) + BAR_ROOM + GOOD_PANELS + 3 * GAP;
        at.height = HEADING + larger(info->height, USUAL_HEIGHT) + AXIS_BELOW + 2 * PITCH;
    }
    if (content->is_bare) {
        const double factor = fmin(1.0 * at.width / info->width, 1.0 * at.height / info->height);
        const int width = (int)fmax(1, round(factor * info->width)),
                  height = (int)fmax(1, round(factor * info->height));
        at.map = (box){(at.width - width) / 2, (at.height - height) / 2, width, height};
        return at;
    }
    place_all(&at, info, board);
    const box corner = {at.map.x + at.map.width - 2 * TOUCH - GAP, at.map.y + GAP, 2 * TOUCH,
                        TOUCH};
    if (board->is_on[CONTROL_NOTE] || board->is_on[CONTROL_LINE_UP])
        put_button(&at, CONTROL_BACK, corner);
    else if (board->has_region)
        put_button(&at, CONTROL_REGION,
                   (box){corner.x, at.map.y + at.map.height - GAP - TOUCH, corner.width, TOUCH});
    if (content->talkers && at.buttons[CONTROL_BACK][0].width == 0)
        put_button(&at, CONTROL_TALKER, corner);
    return at;
}

static bool holds(box area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

box layout_locate(const picture *content, const dashboard *board, const char *name, int direction)
{
    const screen_layout at = layout_make(content, board);
    static const char *const names[] = {"map", "spectrum", "spectrogram", "time-bar", "meters"};
    const box boxes[] = {at.map, at.spectrum, at.spectrogram, at.time_bar, at.meters};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return boxes[i];
    for (control_id id = 0; id < N_CONTROLS; id++)
        if (strcmp(name, controls[id].facts.name) == 0)
            return at.buttons[id][direction >= 0];
    return (box){0};
}

hit layout_find(const picture *content, const dashboard *board, int x, int y)
{
    const screen_layout at = layout_make(content, board);
    const box map = at.map, bar = at.time_bar, rows = at.spectrum;
    hit found = {
        .kind = holds(map, x, y) ? HIT_MAP : HIT_NOTHING,
        .col = (int)fmin(fmax(x - map.x, 0), map.width - 1) * content->info->width / map.width,
        .row = (int)fmin(fmax(y - map.y, 0), map.height - 1) * content->info->height / map.height,
        .frequency_hz = board->top_hz *
                        fmin(fmax((rows.y + rows.height - y - 0.5) / fmax(rows.height, 1), 0), 1),
        .share_of_bar = fmin(fmax((x - bar.x) / (bar.width - 1.0), 0), 1),
        .direction = 1,
        .azimuth_rad = content->talkers && content->talkers->is_all_round
                           ? compass_find_azimuth(map, x, y)
                           : NAN,
    };
    if (board->is_on[CONTROL_HELP] || board->is_on[CONTROL_WARNINGS])
        return (hit){HIT_CONTROL, .control = CONTROL_BACK, .direction = 1};
    if (holds(at.spectrogram, x, y) || holds(at.spectrum, x, y))
        found.kind = HIT_SPECTRUM;
    if (holds((box){bar.x - GAP, bar.y, bar.width + 2 * GAP, bar.height}, x, y))
        found.kind = HIT_BAR;
    if (holds(at.meters, x, y))
        found.kind = HIT_METER, found.index = (x - at.meters.x) * board->n_meters / at.meters.width;
    /* With no early exit, gcc 12 makes vectors of this loop and gets the direction wrong. */
    for (control_id id = 0; id < N_CONTROLS && found.kind != HIT_CONTROL; id++)
        for (int side = 0; side < 2; side++)
            if (holds(at.buttons[id][side], x, y))
                found.kind = HIT_CONTROL, found.control = id, found.direction = 2 * side - 1;
    for (int index = 0; index < at.n_pages; index++)
        if (holds(at.tabs[index], x, y))
            found.kind = HIT_TAB, found.index = index;
    return found;
}
