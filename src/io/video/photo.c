#include "src/io/video/photo.h"

#include "src/io/text.h"

#include <libexif/exif-data.h>
#include <string.h>
#include <unistd.h>

/* ffmpeg obeys EXIF's orientation only from release 5.1 on. */
static const char *find_turn(const char *path)
{
    static const char *const filters[] = {[2] = "hflip,",           [3] = "hflip,vflip,",
                                          [4] = "vflip,",           [5] = "transpose=cclock_flip,",
                                          [6] = "transpose=clock,", [7] = "transpose=clock_flip,",
                                          [8] = "transpose=cclock,"};
    ExifData *tags = exif_data_new_from_file(path);
    if (!tags)
        return "";
    const ExifEntry *entry = exif_content_get_entry(tags->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const int orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
                                ? exif_get_short(entry->data, exif_data_get_byte_order(tags))
                                : 1;
    exif_data_unref(tags);
    return orientation >= 2 && orientation <= 8 ? filters[orientation] : "";
}

bool photo_prepare(ffmpeg_command *command, const char *path, int descriptor, const char **filters,
                   bc_error *error)
{
    char start[13] = "";
    *filters = "";
    if (pread(descriptor, start, sizeof start - 1, 0) < 0)
        return true;
    /* It is made of tiles, of which ffmpeg shows one, or none. */
    if (memcmp(start + 4, "ftyp", 4) == 0 &&
        text_find_choice("heic|heix|heim|heis|mif1", start + 8) >= 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "it is a HEIC photo, which ffmpeg cannot show whole; export it as JPEG, or "
                    "convert it with heif-convert");
    /* Else it is read as a stream of pictures, and an HDR photo's gain map is the second. */
    if (memcmp(start, "\xFF\xD8\xFF", 3) == 0 && !has_any_extension(path, ".mjpg|.mjpeg")) {
        FFMPEG_ADD(command, "-f", "image2", "-pattern_type", "none", "-c:v", "mjpeg",
                   "-noautorotate");
        *filters = find_turn(path);
    }
    return true;
}
