#include "tests/support/files.h"

#include <png.h>
#include <sndfile.h>
#include <sys/stat.h>

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

char *read_bytes(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fstat(fileno(file), &status) == 0, "cannot read %s", path);
    char *bytes = scratch(status.st_size + 1);
    const size_t count = fread(bytes, 1, status.st_size, file);
    fclose(file);
    if (size)
        *size = count;
    return bytes;
}

bool exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

bool have_same_bytes(const char *first, const char *second)
{
    size_t first_size, second_size;
    const char *a = read_bytes(first, &first_size), *b = read_bytes(second, &second_size);
    return first_size == second_size && memcmp(a, b, first_size) == 0;
}

void write_sound(const char *path, sound_file sound, int format)
{
    SF_INFO info = {.samplerate = sound.rate_hz, .channels = sound.n_channels, .format = format};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    CHECK(file);
    sf_command(file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE); /* it is slow to compute */
    CHECK(sf_writef_float(file, sound.samples, sound.n_frames) == sound.n_frames);
    CHECK(sf_close(file) == 0);
}

sound_file read_sound(const char *path)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    REQUIRE(file, "cannot read %s", path);
    const sound_file sound = {info.channels, info.samplerate, (int)info.frames,
                              scratch(info.frames * info.channels * sizeof(float))};
    CHECK(sf_readf_float(file, sound.samples, info.frames) == info.frames);
    sf_close(file);
    return sound;
}

map_file read_npy(const char *path)
{
    size_t size;
    char *bytes = read_bytes(path, &size), *end;
    CHECK(size > 10 && memcmp(bytes, "\x93NUMPY\x01", 8) == 0);
    const size_t start = 10 + (unsigned char)bytes[8] + 256 * (unsigned char)bytes[9];
    CHECK_HOLDS(bytes + 10, "'descr': '<f4', 'fortran_order': False, 'shape': (");
    map_file map = {.values = (void *)(bytes + start)};
    map.height = map.width = 1;
    for (end = strchr(bytes + 10, '('); *end != ')' && end[1] != ')';) {
        map.height *= map.width;
        map.width = (int)strtol(end + 1, &end, 10);
    }
    CHECK(start % 16 == 0 && size == start + sizeof(float) * map.width * map.height);
    return map;
}

image read_png(const char *path)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    REQUIRE(png_image_begin_read_from_file(&png, path), "cannot read %s", path);
    png.format = PNG_FORMAT_BGRA;
    const image shot = {(int)png.width, (int)png.height,
                        scratch(sizeof(uint32_t) * png.width * png.height)};
    CHECK(png_image_finish_read(&png, NULL, shot.pixels, 0, NULL));
    return shot;
}

char *read_png_text(const char *path, const char *key)
{
    size_t size;
    const char *bytes = read_bytes(path, &size), *head = scratch_text("tEXt%s", key);
    const unsigned char *chunk = memmem(bytes, size, head, strlen(head) + 1);
    REQUIRE(chunk, "%s has no text called %s", path, key);
    const int length = chunk[-2] * 256 + chunk[-1] - (int)strlen(key) - 1;
    return scratch_text("%.*s", length, (const char *)chunk + strlen(head) + 1);
}

int count_colour(image shot, region area, uint32_t colour)
{
    int count = 0;
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++)
            count += (shot.pixels[y * shot.width + x] & 0xFFFFFF) == colour;
    return count;
}

bool look_alike(image a, image b, region area)
{
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++)
            if ((a.pixels[y * a.width + x] ^ b.pixels[y * b.width + x]) & 0xFFFFFF)
                return false;
    return true;
}

void find_colour(image shot, region area, uint32_t colour, double *x, double *y)
{
    int count = 0;
    *x = *y = 0;
    for (int row = area.top; row < area.bottom; row++)
        for (int col = area.left; col < area.right; col++)
            if ((shot.pixels[row * shot.width + col] & 0xFFFFFF) == colour)
                *x += col, *y += row, count++;
    *x /= count, *y /= count;
}

void find_hot_spot(image shot, int max_x, double *x, double *y)
{
    find_colour(shot, (region){0, 0, max_x, shot.height}, 0xFCFFA4, x, y);
}

const char *find_data(const char *name)
{
    const char *folder = getenv("BEAMCAM_TEST_DATA");
    if (!folder || !*folder)
        check_skip("BEAMCAM_TEST_DATA is not set");
    return scratch_text("%s/%s", folder, name);
}
