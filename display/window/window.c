#include "display/window/window.h"

#include "src/common/clock.h"

#include <SDL.h>

enum { MAX_REPEAT_AGE_MS = 100, PAUSED_PERIOD_MS = 100, FIRST_NON_LATIN = 0x250 };
/* A window opens larger on a screen whose shorter side is a multiple of the first. Its letters and
 * buttons grow once it passes the others. */
enum { DENSE_SCREEN_SIDE = 1000, ROOMY_LONG_SIDE = 1366, ROOMY_SHORT_SIDE = 768 };

typedef struct {
    bc_session *view;
    SDL_Window *frame;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    int width, height; /* of the picture at scale 1 */
    SDL_Rect place;    /* of the picture among the window's pixels */
    double density;    /* pixels for each unit of the pointer */
    bool is_software, is_full, has_margins;
    bool has_typed; /* since the key that began a note */
    int pointer_x, pointer_y;
    SDL_KeyboardEvent typing; /* a key that counts by the character that it types; else zeros */
} window;

/* With no display SDL still starts, on a driver that shows nothing. */
static bool start_video(bc_error *error)
{
    const char *asked = getenv("SDL_VIDEODRIVER");
    const bool is_asked = asked && *asked;
    const bool has_started = SDL_Init(SDL_INIT_VIDEO) == 0;
    if (is_asked)
        return has_started || FAIL(error, BC_ERROR_SYSTEM, "SDL_VIDEODRIVER=%s does not start: %s",
                                   asked, SDL_GetError());
    const char *driver = has_started ? SDL_GetCurrentVideoDriver() : "dummy";
    return (strcmp(driver, "offscreen") != 0 && strcmp(driver, "dummy") != 0) ||
           FAIL(error, BC_ERROR_SYSTEM,
                "there is no display to open a window on; `beamcam map`, `beamcam video` and "
                "`beamcam track` need none");
}

/* OpenGL that runs on the CPU, as in a virtual machine, is several times slower than SDL's own
 * software renderer. */
static void avoid_slow_opengl(void)
{
    enum { GL_RENDERER = 0x1F01 };
    SDL_Window *probe = SDL_CreateWindow("", 0, 0, 1, 1, SDL_WINDOW_OPENGL | SDL_WINDOW_HIDDEN);
    SDL_GLContext context = probe ? SDL_GL_CreateContext(probe) : NULL;
    const char *(*get_string)(unsigned) = context ? SDL_GL_GetProcAddress("glGetString") : NULL;
    const char *name = get_string ? get_string(GL_RENDERER) : NULL;
    if (name && (strstr(name, "llvmpipe") || strstr(name, "softpipe")) &&
        strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0) {
        SDL_SetHint(SDL_HINT_RENDER_DRIVER, "software");
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    }
    if (context)
        SDL_GL_DeleteContext(context);
    if (probe)
        SDL_DestroyWindow(probe);
}

static bool open_frame(window *screen, int width, int height)
{
    SDL_Rect room = {0, 0, width, height};
    SDL_GetDisplayUsableBounds(0, &room);
    const int factor = SDL_max(1, SDL_min(room.w, room.h) / DENSE_SCREEN_SIDE);
    if (!SDL_GetHint(SDL_HINT_RENDER_DRIVER))
        avoid_slow_opengl();
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    /* SDL would ask, as for a game, that the desktop stop compositing while the window is open. */
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    screen->frame = SDL_CreateWindow(
        "beamcam", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, SDL_min(factor * width, room.w),
        SDL_min(factor * height, room.h), SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    screen->renderer = screen->frame ? SDL_CreateRenderer(screen->frame, -1, 0) : NULL;
    SDL_RendererInfo info;
    if (!screen->renderer || SDL_GetRendererInfo(screen->renderer, &info) != 0)
        return false;
    screen->is_software = info.flags & SDL_RENDERER_SOFTWARE;
    return true;
}

static bool fail_to_draw(bc_error *error)
{
    return FAIL(error, BC_ERROR_SYSTEM, "cannot draw the window: %s", SDL_GetError());
}

/* Lays the view out for the window's pixels, and finds the scale to draw it at. */
static bool place_picture(window *screen, double *scale, bc_error *error)
{
    int width = 1, height = 1, pointer_width = 1;
    SDL_GetRendererOutputSize(screen->renderer, &width, &height);
    SDL_GetWindowSize(screen->frame, &pointer_width, NULL);
    screen->density = 1.0 * width / SDL_max(pointer_width, 1);
    const double longer = fmax(width, height), shorter = fmin(width, height);
    const double fit = fmin(longer / BC_VIEW_LONG_SIDE, shorter / BC_VIEW_SHORT_SIDE),
                 roomy = floor(4 * fmin(longer / ROOMY_LONG_SIDE, shorter / ROOMY_SHORT_SIDE)) / 4;
    *scale = fmin(fmax(fmin(fit, fmax(roomy, screen->density)), 0.1), 10);
    const bool is_upright = height > width;
    screen->width = (int)fmin(
        fmax(width / *scale, is_upright ? BC_VIEW_SHORT_SIDE : BC_VIEW_LONG_SIDE), 2 * BC_MAX_SIDE);
    screen->height =
        (int)fmin(fmax(height / *scale, is_upright ? BC_VIEW_LONG_SIDE : BC_VIEW_SHORT_SIDE),
                  2 * BC_MAX_SIDE);
    SDL_Rect *place = &screen->place;
    place->w = (int)lround(*scale * screen->width);
    place->h = (int)lround(*scale * screen->height);
    place->x = (width - place->w) / 2;
    place->y = (height - place->h) / 2;
    return bc_view_resize(screen->view, screen->width, screen->height, error);
}

static bool fill_texture(window *screen, const bc_picture *sheet)
{
    int width = 0, height = 0;
    if (screen->texture)
        SDL_QueryTexture(screen->texture, NULL, NULL, &width, &height);
    if (width != sheet->width || height != sheet->height) {
        if (screen->texture)
            SDL_DestroyTexture(screen->texture);
        screen->texture =
            SDL_CreateTexture(screen->renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING,
                              sheet->width, sheet->height);
    }
    return screen->texture && SDL_UpdateTexture(screen->texture, NULL, sheet->pixels,
                                                sheet->width * (int)sizeof *sheet->pixels) == 0;
}

/* The window appears with the first picture, whose size suits the map. */
static bool show(window *screen, bc_error *error)
{
    if (!screen->frame) {
        const bc_picture *first = bc_session_draw(screen->view, 1, error);
        if (!first)
            return false;
        if (!open_frame(screen, first->width, first->height))
            return fail_to_draw(error);
    }
    double scale;
    const bc_picture *sheet =
        place_picture(screen, &scale, error) ? bc_session_draw(screen->view, scale, error) : NULL;
    if (!sheet)
        return false;
    /* SDL's software renderer keeps the margins that it has drawn, until the window changes. */
    if (!fill_texture(screen, sheet) ||
        (!screen->has_margins && SDL_RenderClear(screen->renderer) != 0) ||
        SDL_RenderCopy(screen->renderer, screen->texture, NULL, &screen->place) != 0)
        return fail_to_draw(error);
    screen->has_margins = screen->is_software;
    SDL_RenderPresent(screen->renderer);
    if (screen->is_full != bc_view_is_on(screen->view, "full-screen")) {
        screen->is_full = !screen->is_full;
        SDL_SetWindowFullscreen(screen->frame, screen->is_full ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
    }
    return true;
}

/* The control that a key uses, or NULL. */
static const bc_control *find_control(SDL_Keycode key, bool *is_up)
{
    /* On many keyboards + is Shift and =. */
    static const SDL_Keycode others[][2] = {{SDLK_EQUALS, SDLK_PLUS},
                                            {SDLK_KP_PLUS, SDLK_PLUS},
                                            {SDLK_KP_MINUS, SDLK_MINUS},
                                            {SDLK_KP_ENTER, SDLK_RETURN},
                                            {SDLK_F1, SDLK_h}};
    for (size_t i = 0; i < SDL_arraysize(others); i++)
        key = key == others[i][0] ? others[i][1] : key;
    for (int index = 0; key != SDLK_UNKNOWN && bc_control_describe(index); index++) {
        const bc_control *control = bc_control_describe(index);
        *is_up = key == SDL_GetKeyFromName(control->key);
        if (*is_up || key == SDL_GetKeyFromName(control->down_key))
            return control;
    }
    return NULL;
}

/* Only what goes down and up repeats while its key is held, and no faster than it is obeyed. */
static bool use_key(const window *screen, const SDL_KeyboardEvent *from, SDL_Keycode key,
                    bc_error *error)
{
    bool is_up;
    const bc_control *control = find_control(key, &is_up);
    const bool is_late = SDL_GetTicks() - from->timestamp >= MAX_REPEAT_AGE_MS;
    if (!control || (from->repeat && (!*control->down_key || is_late)))
        return true;
    const int size = from->keysym.mod & KMOD_SHIFT ? 2 : 1;
    return bc_view_use(screen->view, control->name, is_up ? size : -size, error);
}

/* A key of another alphabet stands for the Latin one in its place. */
static SDL_Keycode find_latin(const SDL_Keysym *key)
{
    if (key->sym != SDLK_UNKNOWN && (key->sym < FIRST_NON_LATIN || key->sym & SDLK_SCANCODE_MASK))
        return key->sym;
    return SDL_GetKeyFromName(SDL_GetScancodeName(key->scancode));
}

/* Where signs lie, and which need Shift, differs from country to country. So a key that is no
 * letter counts by the character that it types, which comes in the next event. */
static bool obey_key(window *screen, const SDL_KeyboardEvent *from, bc_error *error)
{
    const SDL_Keycode key = find_latin(&from->keysym);
    const bool is_sign = key > SDLK_SPACE && key < FIRST_NON_LATIN && key != SDLK_DELETE &&
                         !(key >= SDLK_a && key <= SDLK_z);
    screen->typing = is_sign ? *from : (SDL_KeyboardEvent){0};
    return is_sign || use_key(screen, from, key, error);
}

static bool obey_text(window *screen, const char *text, bc_error *error)
{
    SDL_KeyboardEvent from = screen->typing;
    screen->typing = (SDL_KeyboardEvent){0};
    if (from.type != SDL_KEYDOWN)
        return true;
    bool is_up;
    const bc_control *typed = text[1] ? NULL : find_control(text[0], &is_up);
    /* Shift doubles a step, but not where the sign cannot be typed without it. */
    if (typed && typed != find_control(from.keysym.sym, &is_up))
        from.keysym.mod &= ~KMOD_SHIFT;
    return use_key(screen, &from, typed ? text[0] : find_latin(&from.keysym), error);
}

static bool point(window *screen, bc_pointer action, int x, int y, bc_error *error)
{
    screen->pointer_x = x;
    screen->pointer_y = y;
    const SDL_Rect *place = &screen->place;
    return bc_view_point(screen->view, action,
                         (int)floor((screen->density * x - place->x) * screen->width / place->w),
                         (int)floor((screen->density * y - place->y) * screen->height / place->h),
                         error);
}

/* While a note is typed, keys are text. The key that began it types nothing. */
static bool obey_typing(window *screen, const SDL_Event *from, bc_error *error)
{
    if (from->type == SDL_TEXTINPUT)
        return !screen->has_typed || bc_view_type(screen->view, from->text.text, error);
    const SDL_Keycode key = from->key.keysym.sym;
    screen->has_typed |= !from->key.repeat;
    if (key == SDLK_BACKSPACE)
        return bc_view_type(screen->view, "\b", error);
    if (key == SDLK_RETURN || key == SDLK_KP_ENTER || key == SDLK_ESCAPE)
        return bc_view_use(screen->view, key == SDLK_ESCAPE ? "back" : "note", 1, error);
    return true;
}

static bool obey(window *screen, const SDL_Event *from, bc_error *error)
{
    const bool is_left = from->button.button == SDL_BUTTON_LEFT;
    screen->has_margins &= from->type != SDL_WINDOWEVENT;
    if (from->type == SDL_QUIT)
        return bc_view_use(screen->view, "quit", 1, error);
    const bool is_typing = bc_view_is_on(screen->view, "note");
    if (!is_typing)
        screen->has_typed = from->type != SDL_KEYDOWN;
    if (is_typing && (from->type == SDL_KEYDOWN || from->type == SDL_TEXTINPUT))
        return obey_typing(screen, from, error);
    if (from->type == SDL_KEYDOWN)
        return obey_key(screen, &from->key, error);
    if (from->type == SDL_TEXTINPUT)
        return obey_text(screen, from->text.text, error);
    if (from->type == SDL_MOUSEWHEEL && from->wheel.y != 0)
        return bc_view_use(screen->view, "distance", from->wheel.y > 0 ? 1 : -1, error);
    if (from->type == SDL_MOUSEMOTION)
        return point(screen, BC_POINTER_MOVE, from->motion.x, from->motion.y, error);
    if (from->type == SDL_MOUSEBUTTONDOWN && is_left)
        return point(screen, BC_POINTER_PRESS, from->button.x, from->button.y, error);
    /* A release outside the window may belong to none, and then has no place in it. */
    if (from->type == SDL_MOUSEBUTTONUP && is_left)
        return point(screen, BC_POINTER_RELEASE, screen->pointer_x, screen->pointer_y, error);
    if (from->type == SDL_WINDOWEVENT && from->window.event == SDL_WINDOWEVENT_LEAVE)
        return bc_view_point(screen->view, BC_POINTER_LEAVE, 0, 0, error);
    return true;
}

/* Each command gets a frame of its own, so that the user sees what each did. */
static bool obey_events(window *screen, bc_error *error)
{
    for (SDL_Event from; SDL_PollEvent(&from);) {
        if (!obey(screen, &from, error))
            return false;
        if ((from.type == SDL_KEYDOWN && !screen->typing.type) || from.type == SDL_TEXTINPUT ||
            from.type == SDL_MOUSEWHEEL || from.type == SDL_MOUSEBUTTONDOWN)
            break;
    }
    return true;
}

static bool run_frames(window *screen, speaker *out, bool (*goes_on)(void), bc_error *error)
{
    const bc_frame *frame = bc_view_step(screen->view, 0, error);
    if (!frame || !show(screen, error))
        return false;
    double last_s = clock_now_s(), due_s = last_s;
    while (!frame->is_over && goes_on()) {
        /* A paused picture changes only by a command, or slowly, as when a message goes. */
        if (bc_view_is_on(screen->view, "freeze") && !bc_view_is_on(screen->view, "play")) {
            SDL_WaitEventTimeout(NULL, PAUSED_PERIOD_MS);
            last_s = fmax(last_s, clock_now_s() - frame->period_s);
        }
        due_s = fmax(due_s + frame->period_s, clock_now_s() - frame->period_s);
        clock_sleep_until(due_s);
        const double now_s = clock_now_s();
        if (!obey_events(screen, error))
            return false;
        frame = bc_view_step(screen->view, now_s - last_s, error);
        if (!frame || !show(screen, error))
            return false;
        last_s = now_s;
        if (!bc_view_is_on(screen->view, "listen"))
            speaker_close(out);
    }
    return true;
}

bool window_run(bc_session *view, speaker *out, bool (*goes_on)(void), bc_error *error)
{
    window screen = {view};
    const bool has_run = start_video(error) && run_frames(&screen, out, goes_on, error);
    speaker_close(out);
    if (screen.renderer)
        SDL_DestroyRenderer(screen.renderer);
    if (screen.frame)
        SDL_DestroyWindow(screen.frame);
    SDL_Quit();
    return has_run;
}
