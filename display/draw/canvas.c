#include "display/draw/canvas.h"

#include <SDL_ttf.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The font is part of the program, so that pictures look the same wherever they are made. */
__asm__(".pushsection .rodata\n"
        "font_start: .incbin \"" FONT_PATH "\"\n"
        "font_end:\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char font_start[], font_end[];

/* SDL_ttf has one FreeType library, in which only one thread at a time may open or close a font. */
static pthread_mutex_t font_lock = PTHREAD_MUTEX_INITIALIZER;

struct canvas_fonts {
    TTF_Font *of_size[N_FONTS];
};

static bool open_fonts(canvas *sheet, bc_error *error)
{
    static const int points[N_FONTS] = {[FONT_SMALL] = 12, [FONT_BODY] = 13, [FONT_TITLE] = 17};
    const int n_bytes = (int)((uintptr_t)font_end - (uintptr_t)font_start);
    sheet->fonts = calloc(1, sizeof *sheet->fonts);
    if (!sheet->fonts)
        return FAIL_MEMORY(error);
    TTF_Init();
    for (int size = 0; size < N_FONTS; size++) {
        TTF_Font *font = TTF_OpenFontRW(SDL_RWFromConstMem(font_start, n_bytes), 1, points[size]);
        if (!font)
            return FAIL(error, BC_ERROR_SYSTEM, "cannot load the font: %s", TTF_GetError());
        TTF_SetFontHinting(font, TTF_HINTING_LIGHT);
        sheet->fonts->of_size[size] = font;
    }
    return true;
}

canvas *canvas_create(bc_error *error)
{
    canvas *sheet = allocate(sizeof *sheet, error);
    pthread_mutex_lock(&font_lock);
    const bool has_fonts = sheet && open_fonts(sheet, error);
    pthread_mutex_unlock(&font_lock);
    if (has_fonts)
        return sheet;
    canvas_destroy(sheet);
    return NULL;
}

void canvas_destroy(canvas *sheet)
{
    if (!sheet)
        return;
    if (sheet->fonts) {
        pthread_mutex_lock(&font_lock);
        for (int size = 0; size < N_FONTS; size++)
            TTF_CloseFont(sheet->fonts->of_size[size]);
        TTF_Quit();
        pthread_mutex_unlock(&font_lock);
    }
    free(sheet->fonts);
    free(sheet->pixels);
    free(sheet);
}

bool canvas_resize(canvas *sheet, int width, int height, bc_error *error)
{
    uint32_t *pixels = realloc(sheet->pixels, sizeof *pixels * width * height);
    if (!pixels)
        return FAIL_MEMORY(error);
    *sheet = (canvas){width, height, pixels, sheet->fonts};
    return true;
}

static void blend(canvas *sheet, int x, int y, uint32_t colour, uint32_t alpha)
{
    if (x < 0 || x >= sheet->width || y < 0 || y >= sheet->height || alpha == 0)
        return;
    uint32_t *pixel = &sheet->pixels[(size_t)y * sheet->width + x], mixed = 0xFF000000;
    for (int shift = 0; shift < 24; shift += 8) {
        const uint32_t over = colour >> shift & 0xFF, under = *pixel >> shift & 0xFF;
        mixed |= (over * alpha + under * (255 - alpha) + 127) / 255 << shift;
    }
    *pixel = mixed;
}

void canvas_fill(canvas *sheet, box area, uint32_t colour)
{
    const int left = SDL_max(area.x, 0), right = SDL_min(area.x + area.width, sheet->width);
    const int top = SDL_max(area.y, 0), bottom = SDL_min(area.y + area.height, sheet->height);
    for (int y = top; y < bottom; y++) {
        uint32_t *row = sheet->pixels + (size_t)y * sheet->width;
        if (colour >> 24 == 0xFF)
            for (int x = left; x < right; x++)
                row[x] = colour;
        else
            for (int x = left; x < right; x++)
                blend(sheet, x, y, colour, colour >> 24);
    }
}

void canvas_frame(canvas *sheet, box area, uint32_t colour)
{
    canvas_fill(sheet, (box){area.x - 1, area.y - 1, area.width + 2, 1}, colour);
    canvas_fill(sheet, (box){area.x - 1, area.y + area.height, area.width + 2, 1}, colour);
    canvas_fill(sheet, (box){area.x - 1, area.y, 1, area.height}, colour);
    canvas_fill(sheet, (box){area.x + area.width, area.y, 1, area.height}, colour);
}

void canvas_ring(canvas *sheet, double x, double y, double radius, double thickness,
                 uint32_t colour)
{
    const double reach = radius + thickness;
    for (int row = (int)(y - reach); row <= (int)(y + reach); row++)
        for (int col = (int)(x - reach); col <= (int)(x + reach); col++) {
            const double cover = (thickness + 1) / 2 - fabs(hypot(col - x, row - y) - radius);
            blend(sheet, col, row, colour,
                  (uint32_t)(SDL_max(SDL_min(cover, 1), 0) * (colour >> 24)));
        }
}

void canvas_line(canvas *sheet, double x0, double y0, double x1, double y1, uint32_t colour)
{
    const double across = x1 - x0, down = y1 - y0,
                 square = fmax(across * across + down * down, 1e-9);
    for (int row = (int)fmin(y0, y1) - 1; row <= (int)fmax(y0, y1) + 2; row++)
        for (int col = (int)fmin(x0, x1) - 1; col <= (int)fmax(x0, x1) + 2; col++) {
            const double along =
                fmin(fmax(((col - x0) * across + (row - y0) * down) / square, 0), 1);
            const double cover = 1.5 - hypot(col - x0 - along * across, row - y0 - along * down);
            blend(sheet, col, row, colour, (uint32_t)(fmax(fmin(cover, 1), 0) * (colour >> 24)));
        }
}

void canvas_paste(canvas *sheet, box area, const uint32_t *pixels, int width, int height)
{
    for (int y = 0; y < area.height; y++) {
        const uint32_t *from = pixels + (size_t)(y * height / area.height) * width;
        uint32_t *to = sheet->pixels + (size_t)(area.y + y) * sheet->width + area.x;
        if (area.width == width)
            memcpy(to, from, width * sizeof *to);
        else
            for (int x = 0; x < area.width; x++)
                to[x] = from[x * width / area.width];
    }
}

void canvas_text(canvas *sheet, int x, int y, text_style style, const char *text)
{
    SDL_Surface *glyphs = TTF_RenderUTF8_Blended(sheet->fonts->of_size[style.size], text,
                                                 (SDL_Color){255, 255, 255, 255});
    if (!glyphs) /* the text is empty */
        return;
    const bool turned = style.reads_upwards;
    x -= (int)lround(style.anchor_x * (turned ? glyphs->h : glyphs->w));
    y -= (int)lround(style.anchor_y * (turned ? glyphs->w : glyphs->h));
    for (int row = 0; row < glyphs->h; row++) {
        const uint32_t *from =
            (const void *)((const char *)glyphs->pixels + (size_t)row * glyphs->pitch);
        for (int col = 0; col < glyphs->w; col++)
            blend(sheet, x + (turned ? row : col), y + (turned ? glyphs->w - 1 - col : row),
                  style.colour, from[col] >> 24);
    }
    SDL_FreeSurface(glyphs);
}

int canvas_text_width(const canvas *sheet, font_size size, const char *text)
{
    int width = 0;
    TTF_SizeUTF8(sheet->fonts->of_size[size], text, &width, NULL);
    return width;
}

int canvas_line_height(const canvas *sheet, font_size size)
{
    return TTF_FontLineSkip(sheet->fonts->of_size[size]) + 2;
}

int canvas_paragraph(canvas *sheet, box area, text_style style, const char *text)
{
    const int line_height = canvas_line_height(sheet, style.size);
    int height = 0;
    for (char line[512]; *text; height += line_height) {
        snprintf(line, sizeof line, "%s", text);
        for (char *space; (space = strrchr(line, ' ')) &&
                          canvas_text_width(sheet, style.size, line) > area.width;)
            *space = '\0';
        if (height + line_height <= area.height)
            canvas_text(sheet, area.x, area.y + height, style, line);
        text += strlen(line);
        text += strspn(text, " ");
    }
    return height;
}
