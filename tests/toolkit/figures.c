/* Figures: SVG and PDF as other programs show them, and what may be drawn on a map. */
#include "display/draw/picture.h"
#include "display/draw/utf8.h"
#include "src/io/point_table.h"
#include "tests/groups.h"
#include "tests/support/session.h"

#include <expat.h>
#include <pthread.h>

#define RIG "take.wav --array spiral:32:0.4 --gain 1 --backend cpu "
/* A pixel is 5 mm, and is drawn as one. */
#define PLANE RIG "--band 3k:8k --plane -1.6:1.595,-1.195:1.2,2 "
#define REGIONS "--region fan=0.2:0.8,-0.05:0.55 --region -0.9:-0.3,-0.6:0 "
#define TITLE "<a> & \"b\" (\\é"

enum { LEFT = 84, TOP = 104, WHITE = 0xFFFFFF, HOTTEST = 0xFCFFA4, OF_REGION = 0x5CF2B0 };
static const region map_area = {LEFT, TOP, LEFT + 640, TOP + 480};

static int record(void **state)
{
    (void)state;
    write_text("box.csv", "-1,-1\n1,-1\n1,1\n\n-1.4,0.8\n-1,0.8\n");
    return run("beamcam simulate --array spiral:32:0.4 --source 0.5,0.25,2 --source "
               "-0.6,-0.3,2,level=64 --duration 0.3 -o take.wav")
        .status;
}

static uint32_t colour_at(image shot, int x, int y)
{
    return shot.pixels[y * shot.width + x] & WHITE;
}

static int find_x(double x_m)
{
    return LEFT + (int)lround((x_m + 1.6) / 0.005);
}

static int find_y(double y_m)
{
    return TOP + (int)lround((1.2 - y_m) / 0.005);
}

static image draw(const char *arguments)
{
    run_well("beamcam map %s -o drawn.png", arguments);
    return read_png("drawn.png");
}

static bool differ_near(image a, image b, int x, int y, int reach)
{
    return !look_alike(a, b, (region){x - reach, y - reach, x + reach + 1, y + reach + 1});
}

/* The mean difference in green, over squares of 8 pixels, in which letters may shift. Returns the
 * share of the squares in which it is more than a quarter of the range. */
static double find_unlike_share(image a, image b)
{
    int n_unlike = 0, n_squares = 0;
    for (int top = 0; top + 8 <= a.height && top + 8 <= b.height; top += 8)
        for (int left = 0; left + 8 <= a.width && left + 8 <= b.width; left += 8, n_squares++) {
            int sum = 0;
            for (int i = 0; i < 64; i++)
                sum += (int)(colour_at(a, left + i % 8, top + i / 8) >> 8 & 0xFF) -
                       (int)(colour_at(b, left + i % 8, top + i / 8) >> 8 & 0xFF);
            n_unlike += abs(sum) > 64 * 64;
        }
    return (double)n_unlike / n_squares;
}

static void other_programs_show_svg_and_pdf_like_the_png(void **state)
{
    (void)state;
    require_program("rsvg-convert");
    require_program("pdftoppm");
    static const char *const commands[] = {
        "map " PLANE REGIONS "--contours 3 --outline box.csv",
        "map " RIG "--band 3k:6k --bands third --size 32x24",
        "map " RIG "--bare --size 64x48",
        "spectrum " RIG REGIONS,
        "array uma16",
        "view " RIG "--duration 0.1",
    };
    for (int i = 0; i < COUNT(commands); i++) {
        run_well("SDL_VIDEODRIVER=dummy beamcam %s -o f.png -o f.svg -o f.PDF && rsvg-convert "
                 "f.svg >svg.png && pdftoppm -r 96 -png -singlefile f.PDF pdf",
                 commands[i]);
        const image wanted = read_png("f.png"),
                    shown[] = {read_png("svg.png"), read_png("pdf.png")};
        for (int k = 0; k < 2; k++) {
            CHECK_NEAR(shown[k].width, wanted.width, 1);
            CHECK_NEAR(shown[k].height, wanted.height, 1);
            REQUIRE(find_unlike_share(shown[k], wanted) < 0.002, "%s differs in %s: %g",
                    k ? "the PDF" : "the SVG", commands[i], find_unlike_share(shown[k], wanted));
        }
    }
}

static void only_the_map_and_its_bar_are_images(void **state)
{
    (void)state;
    require_program("pdftotext");
    run_well("beamcam map " PLANE REGIONS "--contours 3 --outline box.csv -o f.svg -o f.pdf");
    assert_string_equal(run_well("grep -c '<image' f.svg"), "2\n");
    assert_string_equal(run_well("pdfimages -list f.pdf | awk 'NR > 2 { print $4, $5 }'"),
                        "16 480\n640 480\n");
    const char *text = run_well("pdftotext -layout f.pdf -");
    CHECK_HOLDS(text, "take.wav");
    CHECK_HOLDS(text, "fan: 6");
    CHECK(!strstr(text, "elevation") && strstr(text, "−0.600") && strstr(text, "0.250"));
    run_well("beamcam map " RIG "-o f.pdf");
    CHECK_HOLDS(run_well("pdftotext f.pdf -"), "elevation");
}

static void each_run_and_the_library_give_the_same_bytes(void **state)
{
    (void)state;
    run_well("for n in a b; do beamcam map " PLANE "--contours 2 -o $n.svg -o $n.pdf -o $n.png; "
             "done; cmp a.svg b.svg && cmp a.pdf b.pdf && cmp a.png b.png");
    CHECK(!strstr(run_well("grep -a Date a.pdf; true"), "Date"));
    open_session("map", PLANE "--contours 2");
    SUCCEEDS(bc_session_map(session, &failure));
    SUCCEEDS(bc_session_save(session, "saved.pdf", &failure));
    FILE *stream = fopen("written.svg", "w");
    SUCCEEDS(bc_session_write(session, ".svg", stream, &failure));
    fclose(stream);
    CHECK(have_same_bytes("saved.pdf", "a.pdf"));
    CHECK_HOLDS(read_bytes("written.svg", NULL), "--contours 2\n");
    CHECK_HOLDS(read_bytes("written.svg", NULL), "</svg>");
    for (int i = 0; i < 2; i++)
        CHECK_REFUSED(1,
                      scratch_text("ulimit -f 16; beamcam map " PLANE "-o a.%s", i ? "pdf" : "svg"),
                      "cannot write a.", "too large");
    run_well("cmp a.svg b.svg && cmp a.pdf b.pdf");
}

static void *save_figures(void *name)
{
    bc_error error;
    char path[32];
    bc_session *own = bc_session_create("array", &error);
    bool is_saved =
        own && bc_session_set(own, "array", "ring:4:0.1", &error) && bc_session_array(own, &error);
    for (int i = 0; is_saved && i < 12; i++) {
        snprintf(path, sizeof path, "%s.%s", (const char *)name, i % 2 ? "png" : "pdf");
        is_saved = bc_session_save(own, path, &error);
    }
    bc_session_destroy(own);
    return is_saved ? name : NULL;
}

/* They all share one font. */
static void sessions_draw_on_several_threads_at_once(void **state)
{
    (void)state;
    static char names[][8] = {"first", "second", "third"};
    pthread_t threads[COUNT(names)];
    void *results[COUNT(names)];
    for (int i = 0; i < COUNT(names); i++)
        CHECK(pthread_create(&threads[i], NULL, save_figures, names[i]) == 0);
    for (int i = 0; i < COUNT(names); i++)
        CHECK(pthread_join(threads[i], &results[i]) == 0);
    run_well("beamcam array ring:4:0.1 -o alone.png -o alone.pdf");
    for (int i = 0; i < COUNT(names); i++) {
        CHECK(results[i]);
        run_well("cmp alone.png %s.png && cmp alone.pdf %s.pdf", names[i], names[i]);
    }
}

static void keep_text(void *context, const char *text, int length)
{
    char **all = context;
    *all = scratch_text("%s%.*s", *all, length, text);
}

/* All the text of a file that must be well-formed XML. */
static char *read_xml_text(const char *path)
{
    char *all = "";
    size_t size;
    const char *bytes = read_bytes(path, &size);
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, &all);
    XML_SetCharacterDataHandler(parser, keep_text);
    const bool is_xml = XML_Parse(parser, bytes, (int)size, true) == XML_STATUS_OK;
    XML_ParserFree(parser);
    REQUIRE(is_xml, "%s is not well-formed", path);
    return all;
}

static void a_title_stays_text(void **state)
{
    (void)state;
    require_program("pdftotext");
    run_well("beamcam map " RIG "--title '" TITLE "' -o t.svg -o t.pdf");
    CHECK_HOLDS(read_xml_text("t.svg"), "\n" TITLE "\n");
    CHECK_HOLDS(run_well("pdftotext t.pdf -"), TITLE);
    CHECK_HOLDS(run_well("pdfinfo t.pdf | grep Title"), TITLE);
    static const char *const titles[] = {"<a> & \"b\"", "", "=1 # --x"};
    for (int i = 0; i < COUNT(titles); i++) {
        const image titled = draw(scratch_text(RIG "--title '%s'", titles[i]));
        CHECK((count_colour(titled, (region){0, 0, 400, 34}, WHITE) == 400 * 34) == !*titles[i]);
        if (*titles[i])
            assert_string_equal(read_png_text("drawn.png", "Title"), titles[i]);
        write_text("settings.txt", read_png_text("drawn.png", "Settings"));
        run_well("beamcam map take.wav @settings.txt -o again.png && cmp drawn.png again.png");
    }
    static const char *const commands[] = {"spectrum " RIG REGIONS, "array uma16",
                                           "map " RIG "--bands octave --size 32x24",
                                           "view " RIG "--duration 0.05"};
    for (int i = 0; i < COUNT(commands); i++)
        CHECK_HOLDS(run_well("SDL_VIDEODRIVER=dummy beamcam %s --title Gearbox -o t.pdf "
                             ">/dev/null && pdftotext t.pdf -",
                             commands[i]),
                    "Gearbox");
    CHECK(draw(RIG "--title $(printf %0255d 0)").width > 2500);
    CHECK_REFUSED(2, "beamcam map " RIG "--title $(printf %0256d 0)", "--title", "255 bytes");
    CHECK_REFUSED(2, "beamcam map " RIG "--title 'a\nb'", "--title", "one line");
}

static void text_that_is_not_utf8_is_drawn(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"aé€𝄞\n", "aé€𝄞\n"},    {"\xE4x", "�x"},
        {"\xC0\x80", "��"},      {"\xED\xA0\x80", "���"},
        {"\xEF\xBF\xBF", "���"}, {"\xF4\x90\x80\x80", "����"},
        {"\1\xE2\x82", "���"},   {"12345678901234é", "12345678901234"}};
    char mended[16];
    for (int i = 0; i < COUNT(cases); i++)
        assert_string_equal(utf8_mend(cases[i][0], mended, sizeof mended), cases[i][1]);
    run_well("cp take.wav 'n\xE4me\1.wav' && beamcam map 'n\xE4me\1.wav' --array spiral:32:0.4 "
             "--region '\xFF=0:1,0:1' --json -o n.png -o n.svg -o n.pdf");
    CHECK_HOLDS(read_xml_text("n.svg"), "n�me�.wav");
    CHECK(count_colour(read_png("n.png"), map_area, HOTTEST) > 0);
}

static void warnings_can_be_left_off_the_picture(void **state)
{
    (void)state;
    const int plain_height = draw(RIG "--band 3k:8k").height;
    CHECK(draw(RIG "--band 200:500").height > plain_height);
    CHECK_HOLDS(map(RIG "--band 200:500 --no-picture-warnings -o w.png").warnings, "resolution");
    assert_int_equal(read_png("w.png").height, plain_height);
    run_well("beamcam array grid:4x1:0.1 -o a.png; "
             "beamcam array grid:4x1:0.1 --no-picture-warnings -o b.png");
    CHECK(read_png("a.png").height > read_png("b.png").height);
}

/* By the lowest colour, in which most of the map is drawn. */
static region find_map(image shot)
{
    region found = {LEFT, TOP, LEFT, TOP};
    while (colour_at(shot, found.right, TOP) == 0x000004)
        found.right++;
    while (colour_at(shot, LEFT, found.bottom) == 0x000004)
        found.bottom++;
    return found;
}

static void a_plane_has_its_true_proportions(void **state)
{
    (void)state;
    static const struct {
        const char *options;
        int width, height;
    } cases[] = {{"--plane -1.5:1.5,-0.5:0.5,2", 640, 213},
                 {"--plane -0.5:0.5,-1.5:1.5,2", 160, 480},
                 {"--plane -2:2,-0.2:0.2,2 --size 401x41", 401, 41},
                 {"--plane -1:1,-1:1,2 --size 49x49", 441, 441},
                 {"--plane -2:2,0:0,2 --size 401x1", 401, 160}};
    for (int i = 0; i < COUNT(cases); i++) {
        const region found = find_map(draw(scratch_text(RIG "%s --floor 200", cases[i].options)));
        CHECK_NEAR(found.right - LEFT, cases[i].width, 0);
        CHECK_NEAR(found.bottom - TOP, cases[i].height, 0);
    }
    const image bare = draw(RIG "--plane -1.5:1.5,-0.5:0.5,2 --bare -o bare.npy");
    const map_file data = read_npy("bare.npy");
    CHECK(bare.width == 640 && bare.height == 480 && data.width == 640 && data.height == 480);
}

static void a_view_keeps_its_size_and_its_pointer_on_any_plane(void **state)
{
    (void)state;
    open_view(RIG "--band 3k:8k --size 800x600", NULL);
    view_play(0.2);
    const image before = view_draw();
    set_setting("plane", "-1.5:1.5,-0.5:0.5,2");
    const image after = view_draw();
    CHECK(after.width == before.width && after.height == before.height);
    const region place = view_locate("map", 1);
    CHECK(place.right - place.left >= 800);
    CHECK_NEAR(place.bottom - place.top, (place.right - place.left) / 3.0, 1.5);
    CHECK_HOLDS(view_point(BC_POINTER_MOVE, "map", 2 / 3.0, 0.25)->readout,
                "x = 0.50 m, y = 0.25 m");
    set_setting("contours", "3");
    view_use("hold", 1);
    const image held = view_draw();
    CHECK(!look_alike(after, held, place));
    view_use("freeze", 1);
    set_setting("contours", "none");
    CHECK(!look_alike(view_draw(), held, place));
}

static void markers_leave_a_narrow_lobe_clear(void **state)
{
    (void)state;
    const findings found = map(PLANE "--method capon -o marked.png");
    const image marked = read_png("marked.png"), plain = draw(PLANE "--method capon --peaks 0");
    assert_int_equal(found.n_peaks, 2);
    for (const peak *top = found.peaks; top < found.peaks + found.n_peaks; top++) {
        CHECK(!differ_near(marked, plain, LEFT + top->col, TOP + top->row, 10));
        CHECK(differ_near(marked, plain, LEFT + top->col, TOP + top->row, 16));
    }
    /* Here four rows of five are left out, and only the top has the hottest colour. */
    for (int rows = 200; rows < 204; rows++)
        CHECK(count_colour(draw(scratch_text(RIG "--plane -8:8,-0.5:0.5,2 --size 640x%d --range "
                                                 "0.1 --method capon",
                                             rows)),
                           (region){LEFT, TOP, LEFT + 640, TOP + 40}, HOTTEST) == 1);
}

static void contours_lie_at_their_levels(void **state)
{
    (void)state;
    const image plain = draw(PLANE "--peaks 0 -o power.npy");
    const image lined = draw(PLANE "--peaks 0 --contours 4");
    const float *power = read_npy("power.npy").values;
    double top = 0;
    for (int p = 0; p < 640 * 480; p++)
        top = power[p] > top ? power[p] : top;
    int n_crossings = 0;
    for (int p = 2 * 640; p < 640 * 478; p++) {
        const int x = LEFT + p % 640, y = TOP + p / 640;
        double lowest = INFINITY, highest = 0;
        for (int i = 0; i < 9; i++) {
            const double steps = -10 * log10(power[p + (i / 3 - 1) * 640 + i % 3 - 1] / top) / 4;
            lowest = fmin(lowest, steps);
            highest = fmax(highest, steps);
        }
        const bool is_near = (lowest < 1 && highest >= 1) || (lowest < 2 && highest >= 2);
        REQUIRE(is_near || !differ_near(plain, lined, x, y, 0), "a line at %d, %d", x, y);
        REQUIRE(!is_near || differ_near(plain, lined, x, y, 2), "no line at %d, %d", x, y);
        n_crossings += is_near;
    }
    CHECK(n_crossings > 1000);
    CHECK_HOLDS(map(PLANE "--contours 3 --method clean-sc").warnings, "--contours has no effect");
    CHECK(look_alike(draw(PLANE "--bare --contours 3 --outline box.csv " REGIONS),
                     draw(PLANE "--bare"), (region){0, 0, 640, 480}));
    CHECK_REFUSED(2, "beamcam map " PLANE "--contours -3", "--contours", "0.1 to 200");
}

static void an_outline_is_drawn_where_it_lies(void **state)
{
    (void)state;
    const image plain = draw(PLANE), shot = draw(PLANE "--outline box.csv");
    assert_int_equal(colour_at(shot, find_x(0), find_y(-1)), WHITE);
    assert_int_equal(colour_at(shot, find_x(1), find_y(0.7)), WHITE);
    assert_int_equal(colour_at(shot, find_x(-1.2), find_y(0.8)), WHITE);
    /* Neither the polylines nor their own ends are joined. */
    CHECK(!differ_near(plain, shot, find_x(-0.2), find_y(0.9), 5));
    CHECK(!differ_near(plain, shot, find_x(0), find_y(0), 5));
    write_text("far.csv", "-900000,0.9\n900000,0.9\n");
    const image far = draw(PLANE "--outline far.csv");
    assert_int_equal(count_colour(far, map_area, WHITE) - count_colour(plain, map_area, WHITE),
                     640);
    CHECK(look_alike(far, plain, (region){0, 0, LEFT, plain.height}));
    run_well("SDL_VIDEODRIVER=dummy beamcam view " PLANE "--outline box.csv -o view.png");
    assert_int_equal(colour_at(read_png("view.png"), find_x(0) - LEFT + 46, find_y(-1) - TOP + 24),
                     WHITE);

    write_text("mm.csv", "-100,-100\n100,-100\n100,100\n-100,100\n-100,-100\n");
    CHECK_HOLDS(map(PLANE "--outline mm.csv").warnings, "x_mm,y_mm");
    CHECK_HOLDS(map(RIG "--outline box.csv --sphere --size 72x36").codes, "outline-unseen ");
    assert_string_equal(map(PLANE "--outline mm.csv --outline none").codes, "");
    CHECK_REFUSED(2, "beamcam map " PLANE "--outline box.csv -o ./box.csv",
                  "would replace the input");
}

static void an_outline_is_read_as_people_save_it(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "0.5,-1\n1,2\n\n3,4\n5,6",
        "\xEF\xBB\xBFWing\r\nx;y\r\n0,5;-1\r\n1;2\r\n;\r\n3;4\r\n5;6\r\n;\r\n",
        "NACA 0012\n 0.5 -1\n 1 2\n\n\n# the flap\n 3 4\n 5 6\n",
        "n,Y (mm),X (mm),z\n1,-1000,500,9\n2,2000,1000,9\n,,,\n3,4000,3000,9\n4,6000,5000,9\n",
        "# x_cm y_cm\n5e1 -100\n100 200\nnan nan\n300 400\n500 600\n",
        "x,y\nmm,mm\n500,-1000\n1000,2000\n\n3000,4000\n5000,6000\n",
    };
    static const table_point wanted[] = {{0.5, -1, 0, true}, {1, 2}, {3, 4, 0, true}, {5, 6}};
    for (int i = 0; i < COUNT(texts); i++) {
        write_text("model.csv", texts[i]);
        point_table *model = point_table_read_outline("model.csv", &failure);
        SUCCEEDS(model);
        assert_int_equal(model->count, COUNT(wanted));
        for (int k = 0; k < COUNT(wanted); k++) {
            CHECK_NEAR(model->points[k].x_m, wanted[k].x_m, 1e-12);
            CHECK_NEAR(model->points[k].y_m, wanted[k].y_m, 1e-12);
            CHECK(model->points[k].begins_line == wanted[k].begins_line);
        }
        free(model);
    }
    static const char *const faults[][2] = {
        {"", "no points"},
        {"0,0\n1,1\n2,two\n", "line 3 has 'two' for y"},
        {"0,0\n1,1\n#N/A,2\n", "line 3 has '#N/A' for x"},
        {"0,0\n1\n", "line 2 has no y"},
        {"1,0,0\n2,1,1\n", "line 1 has 3 columns"},
        {"0,0\n\n1,1\n2,2\n", "line 1 has a point that stands alone"},
        {"0,0\n1e300,0\n", "line 2 has '1e300'"},
    };
    for (int i = 0; i < COUNT(faults); i++) {
        write_text("model.csv", faults[i][0]);
        FAILS(point_table_read_outline("model.csv", &failure), BC_ERROR_INPUT, faults[i][1]);
        CHECK_HOLDS(failure.message, "model.csv");
    }
    CHECK_REFUSED(1, "beamcam map " RIG "--outline no.csv -o no.png", "no.csv", "No such file");
}

static void opacity_is_the_share_of_the_map_over_a_photo(void **state)
{
    (void)state;
    require_program("ffmpeg");
    run_well("beamcam map " RIG "--bare --colormap gray --floor 200 -o black.png");
    const peak top = map(RIG).peaks[0];
    static const double shares[] = {0, 0.4, 1};
    for (int i = 0; i < COUNT(shares); i++) {
        const image shot = draw(scratch_text(
            RIG "--bare --colormap gray --background black.png --opacity %g", shares[i]));
        CHECK_NEAR(colour_at(shot, top.col, top.row) & 0xFF, 255 * shares[i], 1);
    }
    CHECK_HOLDS(map(RIG "--opacity 0.5").warnings, "--opacity has no effect");
    CHECK_REFUSED(2, "beamcam map " RIG "--opacity 50", "--opacity", "0 to 1");
}

static void a_map_gives_each_region_the_level_of_its_spectrum(void **state)
{
    (void)state;
    const char *csv = run_well("beamcam spectrum " PLANE REGIONS "--resolution third");
    open_session("map", PLANE REGIONS "--bands third");
    const bc_map *whole = bc_session_map(session, &failure);
    SUCCEEDS(whole);
    CHECK(whole->regions[1] && !whole->regions[2]);
    assert_string_equal(whole->regions[1]->name, "region_2");
    for (int i = 0; i < 2; i++) {
        double total = 0;
        for (int band = 0; whole->bands[band]; band++) {
            const double level_db = whole->bands[band]->regions[i]->level_db;
            CHECK_NEAR(level_db, read_cell(csv, band + 1, i + 1), 0.006);
            total += pow(10, level_db / 10);
        }
        CHECK_NEAR(whole->regions[i]->level_db, 10 * log10(total), 1e-9);
    }

    json_t *report = json_loads(run_well("beamcam map " PLANE REGIONS "--json -o r.png"), 0, NULL);
    const char *name;
    double level_db;
    int cols[2], rows[2];
    CHECK(json_unpack(report, "{s[{ss sF s[ii] s[ii]}]}", "regions", "name", &name, "level_db",
                      &level_db, "cols", cols, cols + 1, "rows", rows, rows + 1) == 0);
    assert_string_equal(name, "fan");
    json_decref(report);
    /* A region that holds one source reads what its peak does. */
    CHECK_NEAR(level_db, map(PLANE).peaks[0].level_db, 0.1);
    CHECK(cols[0] == 360 && cols[1] == 480 && rows[0] == 130 && rows[1] == 250);
    CHECK_HOLDS(run_well("beamcam map " PLANE REGIONS), scratch_text("%.1f  fan\n", level_db));
    const image shot = read_png("r.png");
    assert_int_equal(colour_at(shot, find_x(0.2) - 1, find_y(0.4)), OF_REGION);
    assert_int_equal(colour_at(shot, find_x(-0.8), find_y(0) - 1), OF_REGION);

    CHECK_HOLDS(map(PLANE "--region 0:9,0:1").codes, "region-cut ");
    CHECK_REFUSED(2, "beamcam map " PLANE "--region 8:9,0:1", "outside the view");
    CHECK_REFUSED(2, "beamcam map " PLANE REGIONS "--method music", "no levels", "--region");
}

static void a_map_passes_over_the_regions_of_an_option_file(void **state)
{
    (void)state;
    write_text("rig.txt", "--region filed=0:1,0:1\n--at point=0,0\n");
    const char *table = run_well("beamcam map " RIG "@rig.txt --region typed=0:1,0:1");
    CHECK(strstr(table, "typed") && !strstr(table, "filed"));
    CHECK(!strstr(run_well("beamcam map " RIG "@rig.txt --method music --json"), "regions"));
    open_session(NULL, RIG "@rig.txt --region typed=0:1,0:1");
    const bc_map *found = bc_session_map(session, &failure);
    SUCCEEDS(found);
    CHECK(strcmp(found->regions[0]->name, "typed") == 0 && !found->regions[1]);
    const bc_spectrum *spectrum = bc_session_spectrum(session, &failure);
    CHECK(spectrum && spectrum->n_columns == 3);
    set_setting("region", "set=0:1,0:1");
    found = bc_session_map(session, &failure);
    CHECK(found && strcmp(found->regions[0]->name, "set") == 0 && !found->regions[1]);
}

static image draw_at_scale(double scale)
{
    static const uint32_t layer[] = {0xFF0000, 0x00FF00, 0x0000FF, 0xFFFF00};
    const bc_info info = {.width = 2, .height = 2, .across = {-1, 1}, .up = {-1, 1}};
    const picture content = {&info,         &(bc_scale){.range_db = 10},
                             layer,         1,
                             LEVEL_SPL,     .title = "Sharp",
                             .caption = "", .remark = ""};
    canvas *sheet = canvas_create(scale, &failure);
    SUCCEEDS(sheet && picture_draw(sheet, &content, &failure) && canvas_finish(sheet, &failure));
    const size_t n_bytes = sizeof *sheet->pixels * sheet->n_cols * sheet->n_rows;
    const image shot = {sheet->n_cols, sheet->n_rows,
                        memcpy(scratch(n_bytes), sheet->pixels, n_bytes)};
    canvas_destroy(sheet);
    return shot;
}

static void a_picture_is_sharp_at_any_scale(void **state)
{
    (void)state;
    const image plain = draw_at_scale(1);
    const region title = {0, 0, 80, 34};
    static const double scales[] = {1.37, 2.5};
    for (int i = 0; i < COUNT(scales); i++) {
        const double scale = scales[i];
        const image shot = draw_at_scale(scale);
        CHECK_NEAR(shot.width, scale * plain.width, 0.5);
        CHECK_NEAR(sqrt(count_colour(shot, (region){0, 0, shot.width, shot.height}, 0xFF0000)),
                   240 * scale, 1);
        /* No blurred pixel lies between the frame and the map. */
        const int x = (int)lround(LEFT * scale), y = (int)(200 * scale);
        assert_int_equal(colour_at(shot, x - 1, y), 0x1A1A1A);
        assert_int_equal(colour_at(shot, x, y), 0xFF0000);
        /* Letters that are drawn larger, and not magnified, have more of their ink pure. */
        CHECK(count_colour(shot, (region){0, 0, (int)(80 * scale), (int)(34 * scale)}, 0x1A1A1A) >
              scale * scale * count_colour(plain, title, 0x1A1A1A));
    }
}

int test_figures(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_programs_show_svg_and_pdf_like_the_png),
        cmocka_unit_test(only_the_map_and_its_bar_are_images),
        cmocka_unit_test(each_run_and_the_library_give_the_same_bytes),
        cmocka_unit_test(sessions_draw_on_several_threads_at_once),
        cmocka_unit_test(a_title_stays_text),
        cmocka_unit_test(text_that_is_not_utf8_is_drawn),
        cmocka_unit_test(warnings_can_be_left_off_the_picture),
        cmocka_unit_test(a_plane_has_its_true_proportions),
        cmocka_unit_test(a_view_keeps_its_size_and_its_pointer_on_any_plane),
        cmocka_unit_test(markers_leave_a_narrow_lobe_clear),
        cmocka_unit_test(contours_lie_at_their_levels),
        cmocka_unit_test(an_outline_is_drawn_where_it_lies),
        cmocka_unit_test(an_outline_is_read_as_people_save_it),
        cmocka_unit_test(opacity_is_the_share_of_the_map_over_a_photo),
        cmocka_unit_test(a_map_gives_each_region_the_level_of_its_spectrum),
        cmocka_unit_test(a_map_passes_over_the_regions_of_an_option_file),
        cmocka_unit_test(a_picture_is_sharp_at_any_scale),
    };
    return cmocka_run_group_tests_name("figures", tests, record, close_session);
}
