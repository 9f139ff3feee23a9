/* selftest, with the real back ends and with a stand-in for the CUDA plug-in. */
#include "tests/groups.h"
#include "tests/support/program.h"

#define SMALL "--size 64x48"
#define TAKE "\"$RECORDINGS/two-sources.wav\" --array uma16 " SMALL

/* A copy of the program, beside the stand-in. */
static const char *stand_in(const char *fault)
{
    run_well("cp -f \"$BUILT\"/beamcam \"$BUILT\"/libbeamcam*.so.* \"$BUILT\"/standin/* .");
    return scratch_text("STANDIN_FAULT=%s LD_LIBRARY_PATH=\"$PWD:$LD_LIBRARY_PATH\" ./beamcam",
                        fault);
}

static int count(const char *text, const char *part)
{
    int found = 0;
    for (; (text = strstr(text, part)); text++)
        found++;
    return found;
}

static void a_sound_build_passes_with_no_files(void **state)
{
    (void)state;
    const char *report = run_well("beamcam selftest " SMALL);
    const int n_tuned = strstr(report, "\ncuda: skipped") ? 1 : 2;
    CHECK_HOLDS(report, "\ncpu: ");
    CHECK_HOLDS(report, "\nreference: ");
    CHECK_HOLDS(report, "No fault was found");
    CHECK(strncmp(report, run_well("beamcam --version"), strlen("beamcam 1.0")) == 0);
    CHECK(count(report, "ok    steer_matrices, summed") == n_tuned);
    CHECK(count(report, "ok    known scene") == 8 * (n_tuned + 1));
    CHECK(count(report, "real time") == 4 * n_tuned);
    CHECK(count(report, "FAULT") == 0);
}

static void a_plug_in_that_steers_wrongly_is_named(void **state)
{
    (void)state;
    const outcome result = run("%s selftest --backend cuda --size 8x6", stand_in("steer"));
    CHECK(result.status == 3);
    CHECK_HOLDS(result.out, "FAULT steer_matrices, summed");
    CHECK_HOLDS(result.out, "beginning with \"steer_matrices, summed\" on the cuda back end");
    CHECK_HOLDS(result.out, "ok    steer_vectors");
    CHECK_HOLDS(result.out, "ok    accumulate");
}

static void a_gpu_that_will_not_start_is_a_fault(void **state)
{
    (void)state;
    const outcome result = run("%s selftest --size 8x6", stand_in("open"));
    CHECK(result.status == 3);
    CHECK_HOLDS(result.out, "the stand-in will not start");
    CHECK_HOLDS(result.out, "1 fault, beginning with \"open\" on the cuda back end");
    const outcome asked = run("%s selftest --backend cuda", stand_in("open"));
    CHECK(asked.status == 1);
    CHECK_HOLDS(asked.err, "the stand-in will not start");
}

static void a_driver_that_does_not_load_is_not_taken_for_none(void **state)
{
    (void)state;
    run_well("mkdir broken && head -c 100 \"$BUILT/standin/libcuda.so.1\" >broken/libcuda.so.1");
    const outcome result = run("LD_LIBRARY_PATH=\"$PWD/broken:$LD_LIBRARY_PATH\" beamcam map - "
                               "--array uma16 --size 64x48 <\"$RECORDINGS/two-sources.wav\"");
    CHECK(result.status == 0);
    CHECK_HOLDS(result.err, "the GPU is not used: NVIDIA's driver does not load");
}

static void pixels_from_uncached_memory_are_the_same(void **state)
{
    (void)state;
    run_well("%s map " TAKE " --backend cuda --no-exact --bare -o gpu.png", stand_in("none"));
    run_well("beamcam map " TAKE " --backend cpu --no-exact --bare -o cpu.png");
    const image got = read_png("gpu.png"), wanted = read_png("cpu.png");
    CHECK(memcmp(got.pixels, wanted.pixels, sizeof *got.pixels * 64 * 48) == 0);
}

static void an_option_forces_a_nanos_path(void **state)
{
    (void)state;
    const char *bench =
        scratch_text("env -u BEAMCAM_ACT_AS_NANO %s bench --workload uma16 --stage replan " SMALL,
                     stand_in("none"));
    CHECK_HOLDS(run_well("%s --act-as-nano", bench), "nano=1");
    CHECK_HOLDS(run_well("%s", bench), "nano=unset");
}

static void only_long_work_starts_the_gpu(void **state)
{
    (void)state;
    const char *program = stand_in("none");
    CHECK_HOLDS(run_well("%s map " TAKE, program), "; cpu, ");
    CHECK_HOLDS(run_well("%s map " TAKE " --backend cuda", program), "; cuda, ");
    CHECK_HOLDS(
        run_well("%s map - --array uma16 --size 64x48 <\"$RECORDINGS/two-sources.wav\"", program),
        "; cuda, ");
    CHECK_HOLDS(
        run_well("%s map " TAKE " --threads 1 --method damas --iterations 1 --size 8x6", program),
        "; cuda, ");
}

static void bench_times_a_track_on_the_gpu_though_its_sound_is_short(void **state)
{
    (void)state;
    CHECK_HOLDS(run_well("%s bench --workload uma16 --stage track --json " SMALL, stand_in("none")),
                "\"backend\": \"cuda\"");
}

int test_selftest(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_build_passes_with_no_files),
        cmocka_unit_test(a_plug_in_that_steers_wrongly_is_named),
        cmocka_unit_test(a_gpu_that_will_not_start_is_a_fault),
        cmocka_unit_test(a_driver_that_does_not_load_is_not_taken_for_none),
        cmocka_unit_test(pixels_from_uncached_memory_are_the_same),
        cmocka_unit_test(an_option_forces_a_nanos_path),
        cmocka_unit_test(only_long_work_starts_the_gpu),
        cmocka_unit_test(bench_times_a_track_on_the_gpu_though_its_sound_is_short),
    };
    return cmocka_run_group_tests_name("selftest", tests, NULL, NULL);
}
