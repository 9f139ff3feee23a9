/* Maps a WAV from a UMA-16, prints its peaks and notices, and saves a picture. */
#include <beamcam_toolkit.h>
#include <locale.h>

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    const char *settings[] = {"array", "uma16", "gain", "1", "band", "4k:7.5k", NULL};
    bc_error error;
    bc_session *session = bc_session_create(NULL, &error);
    const bool is_ready = session && bc_session_set_all(session, settings, &error) &&
                          bc_session_set_input(session, argc > 1 ? argv[1] : "take.wav", &error);
    const bc_map *map = is_ready ? bc_session_map(session, &error) : NULL;
    if (!map || !bc_session_save(session, "map.png", &error)) {
        fprintf(stderr, "%s\n", error.message);
        bc_session_destroy(session);
        return 1;
    }
    for (const bc_peak *const *peak = map->peaks; *peak; peak++)
        printf("x = %.2f m, y = %.2f m: %.1f %s\n", (*peak)->x_m, (*peak)->y_m, (*peak)->level_db,
               map->unit);
    for (const bc_notice *const *notice = map->notices; *notice; notice++)
        printf("%s: %s\n", (*notice)->code, (*notice)->text);
    bc_session_destroy(session);
    return 0;
}
