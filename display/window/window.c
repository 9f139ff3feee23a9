#include "display/window/window.h"

#include <SDL.h>

enum { MAX_REPEAT_AGE_MS = 100 };

struct window {
    const char *title;
    SDL_Window *frame;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    bool has_pointer;
    int pointer_x, pointer_y;
};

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

window *window_create(const char *title, bc_error *error)
{
    window *screen = calloc(1, sizeof *screen);
    if (screen ? start_video(error) : FAIL_MEMORY(error)) {
        screen->title = title;
        return screen;
    }
    window_destroy(screen);
    return NULL;
}

void window_destroy(window *screen)
{
    if (!screen)
        return;
    if (screen->renderer)
        SDL_DestroyRenderer(screen->renderer);
    if (screen->frame)
        SDL_DestroyWindow(screen->frame);
    SDL_Quit();
    free(screen);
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
    const double shrink = SDL_min(1.0, SDL_min(1.0 * room.w / width, 1.0 * room.h / height));
    if (!SDL_GetHint(SDL_HINT_RENDER_DRIVER))
        avoid_slow_opengl();
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    /* SDL would ask, as for a game, that the desktop stop compositing while the window is open. */
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    screen->frame =
        SDL_CreateWindow(screen->title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                         (int)(shrink * width), (int)(shrink * height), SDL_WINDOW_RESIZABLE);
    screen->renderer = screen->frame ? SDL_CreateRenderer(screen->frame, -1, 0) : NULL;
    if (!screen->renderer || SDL_RenderSetLogicalSize(screen->renderer, width, height) != 0)
        return false;
    screen->texture = SDL_CreateTexture(screen->renderer, SDL_PIXELFORMAT_RGB888,
                                        SDL_TEXTUREACCESS_STREAMING, width, height);
    return screen->texture != NULL;
}

bool window_show(window *screen, const canvas *sheet, bc_error *error)
{
    if ((!screen->frame && !open_frame(screen, sheet->width, sheet->height)) ||
        SDL_UpdateTexture(screen->texture, NULL, sheet->pixels,
                          sheet->width * (int)sizeof *sheet->pixels) != 0 ||
        SDL_RenderClear(screen->renderer) != 0 ||
        SDL_RenderCopy(screen->renderer, screen->texture, NULL, NULL) != 0)
        return FAIL(error, BC_ERROR_SYSTEM, "cannot draw the window: %s", SDL_GetError());
    SDL_RenderPresent(screen->renderer);
    return true;
}

void window_set_full_screen(window *screen, bool is_full)
{
    SDL_SetWindowFullscreen(screen->frame, is_full ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
}

/* Only what goes down and up repeats while its key is held, and no faster than it is obeyed. */
static bool read_key(const SDL_KeyboardEvent *from, window_event *event)
{
    /* On many keyboards + is Shift and =. */
    static const SDL_Keycode others[][2] = {{SDLK_EQUALS, SDLK_PLUS},
                                            {SDLK_KP_PLUS, SDLK_PLUS},
                                            {SDLK_KP_MINUS, SDLK_MINUS},
                                            {SDLK_KP_ENTER, SDLK_RETURN},
                                            {SDLK_F1, SDLK_h}};
    SDL_Keycode key = from->keysym.sym;
    for (size_t i = 0; i < SDL_arraysize(others); i++)
        key = key == others[i][0] ? others[i][1] : key;
    for (control_id id = 0; id < N_CONTROLS && key != SDLK_UNKNOWN; id++)
        if (key == controls[id].key || key == controls[id].down_key) {
            *event = (window_event){EVENT_CONTROL, id, key == controls[id].key ? 1 : -1,
                                    (from->keysym.mod & KMOD_SHIFT) != 0};
            return !from->repeat ||
                   (controls[id].down_key && SDL_GetTicks() - from->timestamp < MAX_REPEAT_AGE_MS);
        }
    return false;
}

/* The renderer has already turned the mouse's place into the canvas's coordinates. */
static bool read_event(window *screen, const SDL_Event *from, window_event *event)
{
    switch (from->type) {
    case SDL_QUIT:
        *event = (window_event){EVENT_CONTROL, CONTROL_QUIT};
        return true;
    case SDL_KEYDOWN:
        return read_key(&from->key, event);
    case SDL_MOUSEWHEEL:
        *event = (window_event){EVENT_CONTROL, CONTROL_DISTANCE, from->wheel.y > 0 ? 1 : -1};
        return from->wheel.y != 0;
    case SDL_MOUSEBUTTONDOWN:
        screen->pointer_x = from->button.x, screen->pointer_y = from->button.y;
        *event = (window_event){EVENT_PRESS, .x = from->button.x, .y = from->button.y};
        return from->button.button == SDL_BUTTON_LEFT;
    case SDL_MOUSEBUTTONUP:
        /* A release outside the window may belong to none, and its place is then not scaled. */
        *event = (window_event){EVENT_RELEASE, .x = screen->pointer_x, .y = screen->pointer_y};
        return from->button.button == SDL_BUTTON_LEFT;
    case SDL_MOUSEMOTION:
        screen->has_pointer = true;
        screen->pointer_x = from->motion.x, screen->pointer_y = from->motion.y;
        *event = (window_event){EVENT_MOVE, .x = from->motion.x, .y = from->motion.y};
        return true;
    default:
        screen->has_pointer &=
            from->type != SDL_WINDOWEVENT || from->window.event != SDL_WINDOWEVENT_LEAVE;
        return false;
    }
}

bool window_next_event(window *screen, window_event *event)
{
    for (SDL_Event from; SDL_PollEvent(&from);)
        if (read_event(screen, &from, event))
            return true;
    return false;
}

bool window_find_pointer(const window *screen, int *x, int *y)
{
    *x = screen->pointer_x, *y = screen->pointer_y;
    return screen->has_pointer;
}
