/* Photos and videos as phones make them, and ffmpegs that lack an encoder. */
#include "src/io/video/footage.h"
#include "tests/groups.h"
#include "tests/support/program.h"

#define RIG "--array uma16 --size 64x48"
#define FFMPEG "ffmpeg -v error -y -f lavfi -i "

static void make_sound(void)
{
    require_program("ffmpeg");
    run_well("beamcam simulate --array uma16 --rate 16k --noise 50 --duration 0.3 -o take.wav");
}

static bool is_red(uint32_t pixel)
{
    return (pixel >> 16 & 0xFF) > 60 + (pixel & 0xFF);
}

static bool is_blue(uint32_t pixel)
{
    return (pixel & 0xFF) > 60 + (pixel >> 16 & 0xFF);
}

static image show(const char *options)
{
    run_well("beamcam map take.wav " RIG " --bare -o shot.png --background %s", options);
    return read_png("shot.png");
}

/* Puts an EXIF segment with one orientation after the JPEG's first marker. */
static void write_oriented(const char *from, int orientation)
{
    char segment[] = "\xFF\xE1\0\x22"
                     "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0";
    segment[29] = (char)orientation;
    size_t size;
    const char *bytes = read_bytes(from, &size);
    FILE *file = fopen("turned.jpg", "wb");
    CHECK(file);
    fwrite(bytes, 1, 2, file);
    fwrite(segment, 1, sizeof segment, file);
    fwrite(bytes + 2, 1, size - 2, file);
    CHECK(fclose(file) == 0);
}

/* The photo is red at the top left, and blue elsewhere. */
static void check_upright(const char *path)
{
    const image shot = show(path);
    REQUIRE(is_red(shot.pixels[12 * 64 + 16]) && is_blue(shot.pixels[12 * 64 + 48]) &&
                is_blue(shot.pixels[36 * 64 + 16]),
            "%s is not upright", path);
}

static void a_phones_photo_is_shown_upright_and_in_colour(void **state)
{
    (void)state;
    make_sound();
    const char *photo = "color=blue:64x48,drawbox=0:0:32:24:red:99";
    run_well(FFMPEG "%s -frames:v 1 photo.jpg; " FFMPEG "color=gray:16x12 -frames:v 1 grey.jpg",
             photo);
    run_well("cat photo.jpg grey.jpg >gain-map.jpg");
    check_upright("gain-map.jpg");
    static const char *const as_stored[] = {"null",        "hflip",       "hflip,vflip",
                                            "vflip",       "transpose=0", "transpose=2",
                                            "transpose=3", "transpose=1"};
    for (int i = 0; i < COUNT(as_stored); i++) {
        run_well(FFMPEG "%s,%s -frames:v 1 stored.jpg", photo, as_stored[i]);
        write_oriented("stored.jpg", i + 1);
        check_upright("turned.jpg");
    }
    run_well("printf '\\0\\0\\0\\030ftypheic\\0\\0\\0\\0mif1heic' >photo.heic");
    CHECK_REFUSED(1, "beamcam map take.wav " RIG " --background photo.heic", "HEIC", "JPEG");
}

/* It is red from 0 s, and has no further picture until it turns blue at 2 s. */
static void a_seek_shows_the_picture_of_that_time(void **state)
{
    (void)state;
    make_sound();
    run_well(FFMPEG "\"color=red:64x48:r=10:d=3,drawbox=c=blue:t=99:enable='gte(t,2)',select='eq(n,"
                    "0)+gte(t,2)'\" -vsync vfr -c:v mpeg4 uneven.mkv");
    CHECK(is_red(show("uneven.mkv --background-start 1").pixels[0]));
    CHECK(is_blue(show("uneven.mkv --background-start 2.5").pixels[0]));
}

static void a_stream_may_change_its_size(void **state)
{
    (void)state;
    make_sound();
    if (strstr(run_well("ffmpeg -version"), "ffmpeg version 3."))
        check_skip("ffmpeg 3 begins its filters anew at a change of size");
    run_well(FFMPEG "color=red:64x48:r=10:d=1 -f mjpeg both.mjpeg; " FFMPEG
                    "color=blue:128x96:r=10:d=0.5 -f mjpeg - >>both.mjpeg");
    ffmpeg decoder;
    bc_error error;
    footage_picture shot = {0};
    int n_blue = 0;
    CHECK(footage_start(&decoder, &(footage_spec){"both.mjpeg", .is_live = true}, &error));
    while (footage_read(&decoder, &shot))
        n_blue += is_blue(shot.pixels[0]);
    free(shot.pixels);
    REQUIRE(footage_finish(&decoder, &error), "%s", error.message);
    assert_int_equal(n_blue, 5);
}

/* This ffmpeg neither lists nor runs the encoders that LACKS names. */
static void a_missing_encoder_is_replaced_or_named_at_once(void **state)
{
    (void)state;
    make_sound();
    const char *real = run_well("mkdir -p fake; printf %%s $(command -v ffmpeg)");
    write_text("fake/ffmpeg", scratch_text("#!/bin/sh\n"
                                           "if echo \"$*\" | grep -qE -- \"-c:. ($LACKS)\"; then "
                                           "echo Unknown encoder >&2; exit 1; fi\n"
                                           "case \"$*\" in *-encoders) '%s' \"$@\" | grep -vE "
                                           "\"$LACKS\";; *) exec '%s' \"$@\";; esac\n",
                                           real, real));
    run_well("chmod +x fake/ffmpeg");
    const char *command = "PATH=$PWD/fake:$PATH beamcam video take.wav " RIG " --bare";
    const outcome old = run("LACKS='libx264|libopenh264' %s -o film.mp4", command);
    CHECK(old.status == 0 && exists("film.mp4"));
    CHECK_HOLDS(old.err, "no H.264 encoder");
    CHECK_REFUSED(1, scratch_text("LACKS='libopus|libvorbis' %s -o film.webm", command),
                  "has libopus", ".mp4");
    CHECK(!exists("film.webm"));
}

int test_footage(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_phones_photo_is_shown_upright_and_in_colour),
        cmocka_unit_test(a_seek_shows_the_picture_of_that_time),
        cmocka_unit_test(a_stream_may_change_its_size),
        cmocka_unit_test(a_missing_encoder_is_replaced_or_named_at_once),
    };
    return cmocka_run_group_tests_name("footage", tests, NULL, NULL);
}
