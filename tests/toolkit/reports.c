/* report, as poppler reads it. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/mixing.h"

#define MAP "beamcam map take.wav --array uma16 --gain 1 --size 80x60 --band 3k:6k "

static int record(void **state)
{
    (void)state;
    return run("beamcam simulate --array uma16 --source 0.6,0.4,2 --noise 40 --duration 0.2 -o "
               "take.wav")
        .status;
}

static char *read_report(const char *arguments)
{
    require_program("pdftotext");
    return run_well("beamcam report %s -o report.pdf; pdftotext -layout report.pdf -", arguments);
}

static void findings_are_ranked_with_their_notes_places_and_levels(void **state)
{
    (void)state;
    run_well("mkdir shots; " MAP
             "--reference-distance 1 --note 'Valve <a> & \"b\" ü' -o shots/a.png; " MAP
             "--reference-distance 1 --gain 10 --note Flange -o shots/b.png; echo text "
             ">shots/notes.txt");
    const double level_db =
        map("take.wav --array uma16 --gain 1 --size 80x60 --band 3k:6k --reference-distance 1")
            .peaks[0]
            .level_db;
    const char *text = read_report("shots --title 'Hall 3'");
    static const char *const parts[] = {"Hall 3",
                                        "2 findings",
                                        "ranked by their level at 1 m",
                                        "Valve <a> & \"b\" ü",
                                        "17° right, 11° up",
                                        "3 to 6 kHz",
                                        "frequency (Hz)",
                                        "in take.wav"};
    for (int i = 0; i < COUNT(parts); i++)
        CHECK_HOLDS(text, parts[i]);
    CHECK_HOLDS(text, scratch_text("%.1f dB SPL at 1 m", level_db));
    CHECK(strstr(text, "Flange") < strstr(text, "Valve"));
    assert_string_equal(run_well("pdfimages -list report.pdf | grep -c ' image '"), "2\n");

    run_well(MAP "-o near.png");
    CHECK_HOLDS(read_report("shots near.png"), "not ranked");
}

static void a_findings_spectrum_adds_up_to_its_level(void **state)
{
    (void)state;
    run_well(MAP "--method capon -o capon.png");
    const double level_db =
        map("take.wav --array uma16 --gain 1 --size 80x60 --band 3k:6k").peaks[0].level_db;
    json_t *found = json_loads(read_png_text("capon.png", "Finding"), 0, NULL);
    const json_t *rows = json_object_get(json_object_get(found, "spectrum"), "source_db");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum += pow(10, json_number_value(json_array_get(rows, i)) / 10);
    json_decref(found);
    CHECK_NEAR(10 * log10(sum), level_db, 0.05);
}

static void many_findings_take_many_pages_and_keep_their_warnings(void **state)
{
    (void)state;
    run_well(MAP "--band 12k:20k --note $(printf 'x%%.0s' $(seq 500)) -o high.png");
    const char *text = read_report("$(yes high.png | head -n 9)");
    CHECK_HOLDS(text, "Warning: ");
    CHECK_HOLDS(text, "page 10");
}

static void a_watch_gives_its_places(void **state)
{
    (void)state;
    field_write("rattle.wav", make_rattle(2.5, (const double[]){1, 1.5, 2}, 3));
    run_well("beamcam watch rattle.wav " RATTLE_RIG "-o night; rm night/event-000002.png; "
             "beamcam watch rattle.wav " RATTLE_RIG "--duration 0.9 -o quiet");
    const char *text = read_report("night");
    CHECK_HOLDS(text, "2 findings from 3 events");
    CHECK_HOLDS(text, "Place 1: 2 events");
    CHECK_HOLDS(text, "Events over time");
    CHECK_HOLDS(read_report("quiet"), "0 findings from 0 events");
}

static void what_is_no_finding_is_refused(void **state)
{
    (void)state;
    run_well("mkdir empty; echo text >text.png; " MAP "-o one.png; head -c 9000 one.png >cut.png");
    CHECK_REFUSED(2, "beamcam report take.wav -o r.pdf", "no PNG");
    CHECK_REFUSED(1, "beamcam report empty -o r.pdf", "no picture");
    CHECK_REFUSED(1, "beamcam report text.png -o r.pdf", "text.png", "as a PNG");
    CHECK_REFUSED(1, "beamcam report cut.png -o r.pdf", "cut.png");
    CHECK_REFUSED(2, "beamcam report one.png -o r.png", ".pdf");
    CHECK_REFUSED(2, "beamcam report one.png", "-o FILE.pdf");
    CHECK(!exists("r.pdf"));
    const outcome mixed = run("cp -r \"$RECORDINGS/../tests/released/watch-v1\" mixed; cp one.png "
                              "text.png mixed; beamcam report mixed -o mixed.pdf");
    CHECK_HOLDS(mixed.err, "left out: cannot read mixed/text.png");
    CHECK_HOLDS(mixed.err, "wrote 2 findings");
}

int test_reports(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_are_ranked_with_their_notes_places_and_levels),
        cmocka_unit_test(a_findings_spectrum_adds_up_to_its_level),
        cmocka_unit_test(many_findings_take_many_pages_and_keep_their_warnings),
        cmocka_unit_test(a_watch_gives_its_places),
        cmocka_unit_test(what_is_no_finding_is_refused),
    };
    return cmocka_run_group_tests_name("reports", tests, record, NULL);
}
