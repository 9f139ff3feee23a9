/* True levels: weighting, calibration, the air's temperature, and `spectrum`. */
#include "src/imager/analysis/band.h"
#include "src/io/arrays/calibration.h"
#include "tests/groups.h"
#include "tests/support/program.h"
#include "tests/support/waves.h"

#include <sndfile.h>

/* Table 3 of IEC 61672-1, from 10 Hz to 20 kHz, at the exact base-ten frequencies. */
static void weightings_match_the_standard(void **state)
{
    (void)state;
    static const double a_db[] = {-70.4, -63.4, -56.7, -50.5, -44.7, -39.4, -34.6, -30.2, -26.2,
                                  -22.5, -19.1, -16.1, -13.4, -10.9, -8.6,  -6.6,  -4.8,  -3.2,
                                  -1.9,  -0.8,  0,     0.6,   1.0,   1.2,   1.3,   1.2,   1.0,
                                  0.5,   -0.1,  -1.1,  -2.5,  -4.3,  -6.6,  -9.3};
    static const double c_db[] = {-14.3, -11.2, -8.5, -6.2, -4.4, -3.0, -2.0, -1.3, -0.8,
                                  -0.5,  -0.3,  -0.2, -0.1, 0,    0,    0,    0,    0,
                                  0,     0,     0,    0,    -0.1, -0.2, -0.3, -0.5, -0.8,
                                  -1.3,  -2.0,  -3.0, -4.4, -6.2, -8.5, -11.2};
    double worst_db = 0;
    for (int i = 0; i < 2 * COUNT(a_db); i++) {
        const int third = i / 2;
        const double weight =
            band_weight(i % 2 ? BC_WEIGHTING_C : BC_WEIGHTING_A, pow(10, 1 + third / 10.0));
        const double error_db = 10 * log10(weight) - (i % 2 ? c_db : a_db)[third];
        CHECK_NEAR(error_db, 0, 0.1);
        worst_db = fmax(worst_db, fabs(error_db));
    }
    print_message("the worst is %.3f dB from the table\n", worst_db);
}

static void weighting_reaches_maps_and_tracks(void **state)
{
    require_backend(*state);
    write_tone("tone.wav", 6310, 1, 48000);
    const char *options =
        scratch_text("tone.wav --array uma16 --gain 1 --band 6k:6.6k --size 160x120 --backend %s",
                     (const char *)*state);
    CHECK_NEAR(map("%s --weighting a", options).peaks[0].level_db, 93.98 - 0.1, 0.1);
    CHECK_NEAR(map("%s --weighting C --method clean-sc", options).peaks[0].level_db, 93.98 - 2,
               0.1);
    CHECK_NEAR(read_cell(run_well("beamcam track %s --weighting c --csv", options), 1, 7),
               93.98 - 2, 0.1);
}

static void temperature_sets_the_speed(void **state)
{
    (void)state;
    run_well("beamcam simulate --array uma16 --speed 312.6 --source 0.9,0,2,tone=5k --duration 0.1 "
             "-o cold.wav");
    CHECK_NEAR(map("cold.wav --array uma16 --temperature -30").peaks[0].x_m, 0.9, 0.005);
    CHECK(map("cold.wav --array uma16 --temperature -30 --speed 343").peaks[0].x_m > 1);
    CHECK_REFUSED(2, "beamcam map cold.wav --array uma16 --temperature 293", "'293'",
                  "-100 to 150");
}

static void calibration_files_are_read_as_users_save_them(void **state)
{
    (void)state;
    static const char *const alike[] = {
        "1.5\n2\n0.25\n",
        "\xEF\xBB\xBF# at 94 dB\r\n1.5\r\n\r\n2 # odd\r\n0.25",
        "1,5\n2\n0,25\n",
        "\"1,5\"\n\"2\"\n\"0,25\"\n",
        "Calibration of rig 7\nchannel,factor\n1,1.5\n2,2\n3,2.5e-1\n",
        "Kanal;Faktor\n3;0,25\n1;1,5\n2;2\n;\n",
        "0\t1.5\n1\t2\n2\t0.25\n",
        "left,1.5\nMic 2,2\nright,0.25\n",
        "1.5,\n2,\n0.25,\n",
        ("<?xml version=\"1.1\"?>\n<Calib name=\"x\"><pos Name=\"Point 1\" factor=\"\t1.5 \"/><pos "
         "factor=\"2\"/><pos Factor=\"0,25\"/></Calib>"),
    };
    for (int i = 0; i < COUNT(alike); i++) {
        calibration cal;
        bc_error error;
        write_text("cal.txt", alike[i]);
        REQUIRE(calibration_load("cal.txt", &cal, &error), "%s: %s", alike[i], error.message);
        REQUIRE(cal.n_channels == 3 && cal.factors[0] == 1.5 && cal.factors[1] == 2 &&
                    cal.factors[2] == 0.25,
                "%s is misread", alike[i]);
    }
    static const char *const unclear[][2] = {
        {"1,5\n2,25\n3,5\n", "decimal points"},
        {"channel,gain (dB)\n1,1.5\n2,0.3\n", "'dB'"},
        {"Sensitivity mV/Pa\n50.1\n49.8\n", "must hold factors"},
        {"1.5\n-38\n", "channel 2 has the factor -38"},
        {"1,1.5\n3,2.5\n", "begins with 3"},
        {"0.1,0.2,0\n", "3 numbers"},
        {"1.5\n2,2.5\n", "line 2"},
        {"1.5\nn/a\n2\n", "line 2"},
        {"", "no factor"},
        {"channel,factor\n1,\n2,\n3,\n", "only count"},
        {"channel,factor\n1,\n3,\n2,\n", "only count"},
        {"# correction in dB\n0.5\n1.5\n", "'dB'"},
        {"1,1.5,left\n2,2.5,right\n", "line 1"},
        {"<Calib><pos factor=\"1\"></Calib>", "damaged"},
        {"<MicArray>\n<pos x=\"1\"/></MicArray>", "line 2: this <pos> has no factor"},
    };
    for (int i = 0; i < COUNT(unclear); i++) {
        calibration cal;
        bc_error error;
        write_text("cal.txt", unclear[i][0]);
        REQUIRE(!calibration_load("cal.txt", &cal, &error), "%s is taken", unclear[i][0]);
        CHECK_HOLDS(error.message, unclear[i][1]);
    }
}

static double true_factor(int channel)
{
    return 8 + channel / 4.0;
}

/* The calibrator is seated for 0.8 s, and leaks 30 dB lower into the other channels and on its way.
 */
static void write_visits(int missed, double level_pa)
{
    enum { RATE = 4000, VISIT = RATE + 123 };
    const sound_file take = {16, RATE, 16 * VISIT, scratch(sizeof(float[16][16 * VISIT]))};
    rng_state rng = {1};
    for (int i = 0; i < 16 * take.n_frames; i++) {
        const int frame = i / 16, channel = i % 16;
        const bool is_seated =
            frame / VISIT == channel && frame % VISIT < 0.8 * RATE && channel != missed;
        const double pressure =
            (is_seated ? 1 : 0.03) * level_pa * M_SQRT2 * sin(2 * M_PI * 997 * frame / RATE);
        take.samples[i] =
            (float)fmax(-0.9995, fmin(0.9995, 0.01 + (pressure + rng_uniform(&rng, -0.01, 0.01)) /
                                                         true_factor(channel)));
    }
    write_sound("visits.wav", take, SF_FORMAT_WAV | SF_FORMAT_PCM_24);
}

static void a_calibrator_gives_true_levels(void **state)
{
    (void)state;
    write_visits(-1, 1.0024);
    run_well("beamcam calibrate visits.wav -o cal.txt -o cal.xml");
    const sound_file tone = make_tone(3500, 1, 48000);
    for (int i = 0; i < 16 * tone.n_frames; i++)
        tone.samples[i] /= (float)true_factor(15 - i % 16);
    for (int i = 0; i < 8 * tone.n_frames; i++) {
        float *frame = tone.samples + (size_t)i / 8 * 16, first = frame[i % 8];
        frame[i % 8] = frame[15 - i % 8], frame[15 - i % 8] = first;
    }
    write_sound("tone.wav", tone, SF_FORMAT_WAV | SF_FORMAT_FLOAT);
    const char *rig = "--array uma16 --channels 16-1 --size 160x120";
    const findings found = map("tone.wav %s --calibration cal.txt", rig);
    assert_string_equal(found.unit, "dB SPL");
    CHECK_NEAR(found.peaks[0].level_db, 93.98, 0.02);
    const findings doubled = map("tone.wav %s --calibration cal.xml --gain 2", rig);
    CHECK_NEAR(doubled.peaks[0].level_db, 100, 0.02);
    CHECK_HOLDS(doubled.warnings, "made with --gain 1, and is used with 2");
    run_well("sed 's/^3,8.5/3,85/' cal.txt >slip.txt; sed -i 's/^3,8.4/3,84/' slip.txt");
    CHECK_HOLDS(map("tone.wav %s --calibration slip.txt", rig).warnings,
                "channel 3 has the calibration factor 8");
    run_well("beamcam calibrate visits.wav --level 114 --gain 4 -o loud.txt");
    CHECK_NEAR(map("tone.wav %s --calibration loud.txt --gain 4", rig).peaks[0].level_db, 113.98,
               0.02);

    run_well(
        "beamcam record tone.wav --array uma16 --channels 16-1 --calibration cal.txt -o take.wav");
    CHECK_NEAR(map("take.wav").peaks[0].level_db, 93.98, 0.02);
    assert_string_equal(map("take.wav --calibration none").unit, "dB FS");
    CHECK_HOLDS(map("take.wav --gain 2").warnings, "--calibration none");
    CHECK_REFUSED(1, "head -9 cal.txt >short.txt; beamcam map take.wav --calibration short.txt",
                  "6 factors", "16 channels");
    CHECK_REFUSED(2, "cp cal.txt cal.csv; beamcam map take.wav --calibration cal.csv -o cal.csv",
                  "would replace");
}

static void a_missed_or_clipped_microphone_is_named(void **state)
{
    (void)state;
    write_visits(4, 1);
    CHECK_REFUSED(1, "beamcam calibrate visits.wav -o none.txt", "channel 5;", "--exclude");
    CHECK(!exists("none.txt"));
    CHECK_HOLDS(run_well("beamcam calibrate visits.wav --exclude 5 -o cal.txt"),
                "5,1.00000  # not measured");
    CHECK_REFUSED(1, "beamcam calibrate visits.wav --duration 4 -o none.txt", "channels 5,6,7,");
    write_visits(-1, 6);
    CHECK_REFUSED(1, "beamcam calibrate visits.wav -o none.txt", "clips channel", "record again");
}

static void thirds_count_each_bin_once(void **state)
{
    (void)state;
    run_well(
        "beamcam simulate --array uma16 --source 0.6,0.4,2 --rate 16k --duration 4 -o noise.wav");
    const char *command = "beamcam spectrum noise.wav --array uma16 --gain 1 --size 160x120 --at "
                          "0.6,0.4 --region 12:22,6:16deg";
    const char *thirds =
        run_well("%s --band 2k:8k --resolution third -o thirds.png -o thirds.csv", command);
    static const double nominal_hz[] = {2000, 2500, 3150, 4000, 5000, 6300};
    for (int i = 0; i < COUNT(nominal_hz); i++) {
        const double width_hz = pow(10, 3.3 + i / 10.0) * (pow(10, 0.05) - pow(10, -0.05));
        CHECK(read_cell(thirds, i + 1, 0) == nominal_hz[i]);
        for (int col = 1; col <= 2; col++)
            CHECK_NEAR(read_cell(thirds, i + 1, col), 70 + 10 * log10(width_hz / 7600), 0.35);
    }
    assert_string_equal(run_well("cat thirds.csv; wc -l <thirds.csv"),
                        scratch_text("%s7\n", thirds));
    CHECK(count_colour(read_png("thirds.png"), (region){84, 76, 804, 496}, 0x0072B2) > 500);
    CHECK_NEAR(read_cell(run_well("%s --band line:4k", command), 1, 1),
               map("noise.wav --array uma16 --gain 1 --band line:4k").peaks[0].level_db, 0.02);
    CHECK_HOLDS(run("%s --band 100:2k --resolution third", command).err, "fewer than 3 bins");
}

static void names_stay_text_and_wrong_places_are_refused(void **state)
{
    (void)state;
    write_tone("tone.wav", 3500, 0.1, 48000);
    const char *command = "beamcam spectrum tone.wav --array uma16 --band line:3500 --size 64x48";
    CHECK_HOLDS(run_well("%s --region '=1+1=0:1,0:1' --at 'a,\"b\"=0,0' --at -5,5deg", command),
                "frequency_hz,'=1+1,\"a,\"\"b\"\"\",point_2\n");
    CHECK_HOLDS(run("%s --region 0:9,0:1", command).err, "reaches outside the view");
    static const char *const cases[][2] = {
        {"", "--region"},
        {"--region 10:20,5:15", "outside the view"},
        {"--region 1:0,0:1", "lower bounds first"},
        {"--at 1deg,1", "--at"},
        {"--at 0,0 --sphere", "end it in deg"},
        {"--at a=0,0 --at a=1,0", "'a'"},
        {"--at 0,0 --method music", "ratios"},
        {"--at 0,0 -o x.npy", ".csv"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        CHECK_REFUSED(2, scratch_text("%s %s", command, cases[i][0]), cases[i][1]);
}

int test_levels(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weightings_match_the_standard),
        ON_TUNED_BACKENDS(weighting_reaches_maps_and_tracks),
        cmocka_unit_test(temperature_sets_the_speed),
        cmocka_unit_test(calibration_files_are_read_as_users_save_them),
        cmocka_unit_test(a_calibrator_gives_true_levels),
        cmocka_unit_test(a_missed_or_clipped_microphone_is_named),
        cmocka_unit_test(thirds_count_each_bin_once),
        cmocka_unit_test(names_stay_text_and_wrong_places_are_refused),
    };
    return cmocka_run_group_tests_name("levels", tests, NULL, NULL);
}
