#include "display/window.h"

#include <SDL.h>

struct window {
    const char *title;
    SDL_Window *frame;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    bool has_pointer;
    int pointer_x, pointer_y;
};

// clang-format off
const char *const window_help[] = {
    "Space", "pause, or play on",
    "+  −", "widen or narrow the colour range",
    "C", "next colour map",
    "Mouse", "read the level at a point",
    "H", "show or hide this help",
    "Q, Esc", "close",
    NULL,
};
// clang-format on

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
                "there is no display to open a window on; `beamcam map INPUT -o map.png` needs "
                "none");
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

static bool open_frame(window *screen, int width, int height)
{
    SDL_Rect room = {0, 0, width, height};
    SDL_GetDisplayUsableBounds(0, &room);
    const double shrink = SDL_min(1.0, SDL_min(1.0 * room.w / width, 1.0 * room.h / height));
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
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

static window_action find_action(SDL_Keycode key)
{
    switch (key) {
    case SDLK_q:
    case SDLK_ESCAPE:
        return ACTION_QUIT;
    case SDLK_SPACE:
        return ACTION_PAUSE;
    case SDLK_PLUS:
    case SDLK_EQUALS: /* on many keyboards + is Shift and = */
    case SDLK_KP_PLUS:
        return ACTION_WIDER_RANGE;
    case SDLK_MINUS:
    case SDLK_KP_MINUS:
        return ACTION_NARROWER_RANGE;
    case SDLK_c:
        return ACTION_NEXT_COLORMAP;
    case SDLK_h:
    case SDLK_F1:
        return ACTION_HELP;
    default:
        return ACTION_NONE;
    }
}

window_action window_next_action(window *screen)
{
    window_action action = ACTION_NONE;
    for (SDL_Event event; action == ACTION_NONE && SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT) {
            action = ACTION_QUIT;
        } else if (event.type == SDL_KEYDOWN) {
            action = find_action(event.key.keysym.sym);
        } else if (event.type == SDL_MOUSEMOTION) {
            /* The renderer has already turned these into the canvas's coordinates. */
            screen->has_pointer = true;
            screen->pointer_x = event.motion.x, screen->pointer_y = event.motion.y;
        } else if (event.type == SDL_WINDOWEVENT && event.window.event == SDL_WINDOWEVENT_LEAVE) {
            screen->has_pointer = false;
        }
    }
    return action;
}

bool window_find_pointer(const window *screen, int *x, int *y)
{
    *x = screen->pointer_x, *y = screen->pointer_y;
    return screen->has_pointer;
}
