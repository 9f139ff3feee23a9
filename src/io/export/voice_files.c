#include "src/io/export/voice_files.h"

#include "src/io/export/wav_output.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* With more talkers than this, the file that was used longest ago ends there. */
enum { MAX_OPEN = 256 };
static const char software[] = "beamcam talkers";

typedef struct {
    int id; /* 0: the place is free */
    FILE *file;
    SNDFILE *sound;
    int64_t n_frames, n_in_header;
} voice_file;

struct voice_files {
    const char *folder;
    int rate_hz, last_id, last_older;
    int64_t max_frames;
    voice_file open[MAX_OPEN];
};

static const char *name_file(const char *folder, int id, char path[PATH_MAX])
{
    char name[16];
    snprintf(name, sizeof name, "%d.wav", id);
    return output_join(folder, name, path);
}

static bool is_voice(const char *path)
{
    struct stat status;
    SNDFILE *sound = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                         ? sf_open(path, SFM_READ, &(SF_INFO){0})
                         : NULL;
    const char *maker = sound ? sf_get_string(sound, SF_STR_SOFTWARE) : NULL;
    const bool is_ours = maker && strncmp(maker, software, strlen(software)) == 0;
    if (sound)
        sf_close(sound);
    return is_ours;
}

static bool check_older(voice_files *files, bc_error *error)
{
    DIR *folder = opendir(files->folder);
    bool is_free = true;
    for (const struct dirent *entry; folder && is_free && (entry = readdir(folder));) {
        char *end, path[PATH_MAX];
        const long id = strtol(entry->d_name, &end, 10);
        if (entry->d_name[0] < '1' || id < 1 || id > INT_MAX || strcmp(end, ".wav") != 0)
            continue;
        is_free = is_voice(name_file(files->folder, (int)id, path)) ||
                  FAIL(error, BC_ERROR_SETTING,
                       "%s is no voice of an earlier run, and a talker's file could replace it; "
                       "give --sounds another folder",
                       path);
        files->last_older = id > files->last_older ? (int)id : files->last_older;
    }
    if (folder)
        closedir(folder);
    return is_free;
}

voice_files *voice_files_create(const char *folder, double rate_hz, int64_t max_frames,
                                bc_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.", folder);
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) || access(path, W_OK) != 0) {
        error_set(error, BC_ERROR_SYSTEM, "cannot use %s as the folder for --sounds: %s", folder,
                  strerror(errno));
        return NULL;
    }
    voice_files *files = allocate(sizeof *files, error);
    if (!files)
        return NULL;
    *files = (voice_files){folder, (int)lround(rate_hz), .max_frames = max_frames};
    if (check_older(files, error))
        return files;
    free(files);
    return NULL;
}

bool voice_files_may_replace(const char *folder, const char *path)
{
    char real[PATH_MAX], own[PATH_MAX];
    const long id = realpath(path, real) ? strtol(basename(real), NULL, 10) : 0;
    return id > 0 && id <= INT_MAX && output_is_same(name_file(folder, (int)id, own), real);
}

static bool fail_to_write(const voice_files *files, int id, const char *cause, bc_error *error)
{
    char path[PATH_MAX];
    return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", name_file(files->folder, id, path),
                cause);
}

static bool write_at(const voice_files *files, voice_file *one, int64_t first_frame,
                     const float *samples, int n_frames, bc_error *error)
{
    if ((first_frame != one->n_frames && sf_seek(one->sound, first_frame, SEEK_SET) < 0) ||
        sf_writef_float(one->sound, samples, n_frames) != n_frames)
        return fail_to_write(files, one->id, sf_strerror(one->sound), error);
    one->n_frames = first_frame + n_frames;
    if (one->n_frames >= one->n_in_header + files->rate_hz) {
        sf_command(one->sound, SFC_UPDATE_HEADER_NOW, NULL, 0);
        one->n_in_header = one->n_frames;
    }
    return true;
}

static bool close_file(const voice_files *files, voice_file *one, int64_t n_frames, bc_error *error)
{
    if (!one->id)
        return true;
    bool is_whole =
        one->n_frames >= n_frames || write_at(files, one, n_frames - 1, &(float){0}, 1, error);
    const int status = sf_close(one->sound);
    if (fclose(one->file) != 0 || status != 0)
        is_whole = fail_to_write(files, one->id, status ? sf_error_number(status) : strerror(errno),
                                 error);
    *one = (voice_file){0};
    return is_whole;
}

static bool open_file(voice_files *files, voice_file *one, int id, bc_error *error)
{
    char path[PATH_MAX];
    output out = {0};
    wav_output wav;
    if (!output_check(name_file(files->folder, id, path), NULL, 0, error) ||
        !wav_output_open(&wav, &out, path, 1, files->rate_hz, files->max_frames, error))
        return false;
    sf_set_string(wav.file, SF_STR_SOFTWARE, software);
    sf_command(wav.file, SFC_UPDATE_HEADER_NOW, NULL, 0);
    if (!output_publish(&out, error))
        return wav_output_close(&wav, false, &(bc_error){0});
    *one = (voice_file){id, out.file, wav.file};
    files->last_id = id > files->last_id ? id : files->last_id;
    /* libsndfile settles its header with the first sample, and cannot seek before that. */
    return write_at(files, one, 0, &(float){0}, 1, error);
}

bool voice_files_write(voice_files *files, int id, int64_t first_frame, const float *samples,
                       int n_frames, bc_error *error)
{
    voice_file *oldest = files->open;
    for (voice_file *one = files->open; one < files->open + MAX_OPEN; one++) {
        if (one->id == id)
            return write_at(files, one, first_frame, samples, n_frames, error);
        oldest = one->n_frames < oldest->n_frames ? one : oldest;
    }
    return close_file(files, oldest, 0, error) && open_file(files, oldest, id, error) &&
           write_at(files, oldest, first_frame, samples, n_frames, error);
}

int voice_files_find_older(const voice_files *files)
{
    return files->last_older > files->last_id ? files->last_older : 0;
}

bool voice_files_close(voice_files *files, int64_t n_frames, bc_error *error)
{
    bool is_whole = true;
    for (int i = 0; files && i < MAX_OPEN; i++)
        is_whole &= close_file(files, &files->open[i], n_frames, error);
    free(files);
    return is_whole;
}
