/* Array and calibration files whose rows or columns lie otherwise than one would think. */
#include "tests/groups.h"
#include "tests/support/field.h"
#include "tests/support/session.h"

/* The order of 1, 10, 11, 12, 2 and so on. */
static int sort_as_text(int row)
{
    return row == 0 ? 0 : row < 4 ? 8 + row : row - 3;
}

static double true_factor(int mic)
{
    return 1 / sqrt(mic + 1);
}

/* Its channels need those factors. Returns the level that they then give, in dB SPL. */
static double save_uneven(field *scene)
{
    *scene = field_ring(12, 0.15);
    const sound_file take = field_save(scene);
    const double level_db = map(SAVED "--gain 1").peaks[0].level_db;
    for (int at = 0; at < 12 * take.n_frames; at++)
        take.samples[at] /= (float)true_factor(at % 12);
    field_write("take.wav", take);
    return level_db;
}

static void rows_that_were_sorted_as_text_are_refused(void **state)
{
    (void)state;
    field scene;
    save_uneven(&scene);
    const char *array = "<MicArray>\n", *factors = "name,factor\n", *listed = "<Calib>\n";
    for (int row = 0; row < 12; row++) {
        const int m = sort_as_text(row);
        array = scratch_text("%s<pos Name=\"Point %d\" x=\"%f\" y=\"%f\" z=\"0\"/>\n", array, m + 1,
                             scene.mics_m[m][0], scene.mics_m[m][1]);
        factors = scratch_text("%smic%d,%f\n", factors, m + 1, true_factor(m));
        listed = scratch_text("%s<pos Name=\"Point %d\" factor=\"%f\"/>\n", listed, m + 1,
                              true_factor(m));
    }
    write_text("sorted.xml", scratch_text("%s</MicArray>\n", array));
    write_text("sorted.csv", factors);
    write_text("factors.xml", scratch_text("%s</Calib>\n", listed));
    CHECK_REFUSED(1, "beamcam map take.wav --array sorted.xml", "line 6", "2 after 12", "sort");
    CHECK_REFUSED(1, "beamcam map " SAVED "--calibration sorted.csv", "line 6", "2 after 12");
    CHECK_REFUSED(1, "beamcam map " SAVED "--calibration factors.xml", "line 6", "2 after 12");
    write_text("labels.csv",
               "channel,mic,x_mm,y_mm\n1,M2,50,0\n2,M4,0,50\n3,M1,-50,0\n4,M3,0,-50\n");
    CHECK_HOLDS(run_well("beamcam array labels.csv --json"),
                "[[0.05, 0.0, 0.0], [0.0, 0.05, 0.0],");
}

static void a_table_may_have_a_microphone_in_each_column(void **state)
{
    (void)state;
    const field scene = field_spiral(20, 0.15);
    field_save(&scene);
    static const char *const forms[][3] = {{"", "", " "}, {"x", "y", ","}};
    for (int i = 0; i < COUNT(forms); i++) {
        const char *text = "";
        for (int axis = 0; axis < 3 - i; axis++) {
            text = scratch_text("%s%s", text, axis < 2 ? forms[i][axis] : "");
            for (int m = 0; m < scene.n_mics; m++)
                text = scratch_text("%s%s%.5f", text, forms[i][2], scene.mics_m[m][axis]);
            text = scratch_text("%s\n", text);
        }
        write_text("array.csv", text);
        CHECK_IN_PLACE(map(SAVED));
    }
    write_text("three.txt", "0.05 -0.025 -0.025\n0 0.0433 -0.0433\n0 0 0\n");
    const char *square = run_well("beamcam array three.txt --json");
    CHECK(strstr(square, "[[0.05, -0.025, -0.025],") && strstr(square, "ambiguous"));
    write_text("three.txt", "0 0 0 1\n0.1 0 0 1\n0 0.1 0 1\n");
    CHECK_HOLDS(run_well("beamcam array three.txt --json"), "ambiguous");
    write_text("three.txt", "0.05 0 0\n-0.025 0.0433 0\n-0.025 -0.0433 0\n");
    CHECK(!strstr(run_well("beamcam array three.txt --json"), "ambiguous"));
}

static void a_calibration_is_read_by_its_heading(void **state)
{
    (void)state;
    field scene;
    const double level_db = save_uneven(&scene);
    const char *texts[] = {"factor,channel,remark\n",
                           "channel,sensitivity (m V/Pa)\n",
                           "Serial;Sensitivity [V/Pa];Date\n",
                           "name,mic,factor\n",
                           "ch,µV/Pa\n",
                           "ch,mV/Pa\n"};
    for (int m = 0; m < 12; m++) {
        texts[0] = scratch_text("%s%f,%d,%s\n", texts[0], true_factor(11 - m), 12 - m,
                                m % 2 ? "checked" : "");
        texts[1] = scratch_text("%s%d,%.0f\n", texts[1], m + 1, 1000 / true_factor(m));
        texts[3] = scratch_text("%s%c,%d,%f\n", texts[3], 'a' + m, 12 - m, true_factor(11 - m));
        texts[4] = scratch_text("%s%d,%.0f\n", texts[4], m + 1, 1e6 / true_factor(m));
        texts[5] = scratch_text("%s%d,%.0f\n", texts[5], m + 1, 1000 / true_factor(m));
        texts[2] = scratch_text("%sS%d;%f;2024-05-01\n", texts[2], 977 * m, 1 / true_factor(m));
    }
    for (int i = 0; i < COUNT(texts); i++) {
        write_text("cal.csv", texts[i]);
        CHECK_NEAR(map(SAVED "--calibration cal.csv").peaks[0].level_db, level_db, 0.01);
    }
    write_text("cal.csv", "channel,nV/Pa\n1,38\n2,38.5\n");
    CHECK_REFUSED(1, "beamcam map " SAVED "--calibration cal.csv", "the heading says");
    write_text("cal.csv", "channel,sensitivity (dB re 1 V/Pa)\n1,38\n2,38.5\n");
    CHECK_REFUSED(1, "beamcam map " SAVED "--calibration cal.csv", "the heading says");
}

static void matrices_need_no_band_and_no_excluded_rows(void **state)
{
    (void)state;
    const field scene = field_spiral(16, 0.6);
    field_save(&scene);
    const char *band = "--block 32 --band 6400:7100";
    map(SAVED "%s --save-csm all.npy", band);
    const char *options = "--array array.csv --size 161x121 --frequencies 6500,7000";
    const findings whole = map("all.npy %s", options);
    CHECK(whole.band_hz[0] == 6500 && whole.band_hz[1] == 7000);
    CHECK_IN_PLACE(whole);
    run_well("sed '4d;8d' array.csv >fewer.csv");
    map("take.wav --array fewer.csv --channels 1,2,4-6,8-16 --size 8x6 %s --save-csm fewer.npy",
        band);
    const findings fewer = map("fewer.npy %s --exclude 3,7", options);
    CHECK_NEAR(fewer.peaks[0].level_db, map("all.npy %s --exclude 3,7", options).peaks[0].level_db,
               1e-3);
    CHECK_IN_PLACE(fewer);
    CHECK_REFUSED(1, scratch_text("beamcam map fewer.npy %s --exclude 3", options),
                  "14 microphones", "has 16");
}

int test_tables(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_that_were_sorted_as_text_are_refused),
        cmocka_unit_test(a_table_may_have_a_microphone_in_each_column),
        cmocka_unit_test(a_calibration_is_read_by_its_heading),
        cmocka_unit_test(matrices_need_no_band_and_no_excluded_rows),
    };
    return cmocka_run_group_tests_name("tables", tests, NULL, close_session);
}
