#include "experiments/data/recordings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "experiments/data/spectrogram.h"
#include "experiments/data/tar.h"

#ifdef LW_HAS_SNDFILE
#include <sndfile.h>

typedef struct {
    const lw_tar_member *file;
    int64_t at;
} cursor;

static sf_count_t member_size(void *user) {
    return ((cursor *)user)->file->size;
}

static sf_count_t member_tell(void *user) {
    return ((cursor *)user)->at;
}

static sf_count_t member_seek(sf_count_t offset, int whence, void *user) {
    cursor *c = user;
    offset += whence == SEEK_CUR ? c->at : whence == SEEK_END ? c->file->size : 0;
    return c->at = LW_MAX(0, LW_MIN(offset, c->file->size));
}

static sf_count_t member_read(void *to, sf_count_t count, void *user) {
    cursor *c = user;
    count = LW_MIN(count, c->file->size - c->at);
    memcpy(to, c->file->data + c->at, count);
    c->at += count;
    return count;
}

static lw_status picture_of(lw_tar_member *file, const char *archive, float *picture,
                            lw_error *err) {
    SF_VIRTUAL_IO io = {member_size, member_seek, member_read, NULL, member_tell};
    SF_INFO about = {0};
    cursor reading = {file};
    SNDFILE *sound = sf_open_virtual(&io, SFM_READ, &about, &reading);
    if (!sound)
        return lw_fail_in(err, LW_ERR_FORMAT, archive, "%s: %s", file->name, sf_strerror(NULL));
    int64_t frames = LW_MIN(about.frames, 8 * file->size / about.channels);
    float *samples = lw_allocate(frames * about.channels, sizeof *samples);
    lw_status status = samples ? LW_OK : lw_fail_memory(err);
    if (status == LW_OK) {
        frames = sf_readf_float(sound, samples, frames);
        for (int64_t k = 0; k < frames; k++) {
            float sum = 0;
            for (int c = 0; c < about.channels; c++) sum += samples[k * about.channels + c];
            samples[k] = sum / (float)about.channels;
        }
        status = lw_mel_spectrogram(samples, frames, about.samplerate, picture, err);
    }
    free(samples);
    sf_close(sound);
    return status;
}
#else
static lw_status picture_of(lw_tar_member *file, const char *archive, float *picture,
                            lw_error *err) {
    (void)file, (void)picture;
    return lw_fail_in(err, LW_ERR_FORMAT, archive,
                      "this build reads no WAV files; build it again with libsndfile installed");
}
#endif

/* The take in the name DIGIT_SPEAKER_TAKE.wav, or -1 for any other file. */
static int64_t parse_name(const char *path, int64_t *digit) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!isdigit((unsigned char)name[0]) || name[1] != '_') return -1;
    char *end;
    int64_t take = strtoll(strrchr(name, '_') + 1, &end, 10);
    *digit = name[0] - '0';
    return strcasecmp(end, ".wav") == 0 ? take : -1;
}

lw_status lw_rep_recordings(lw_replicate *rep, int64_t last_take, lw_recordings *recordings,
                            lw_error *err) {
    const char *path;
    lw_array *bytes;
    LW_TRY(lw_data_path(rep->data, "fsdd", LW_RECORDINGS_FILE, &path, err));
    LW_TRY(lw_data_bytes(rep->data, "fsdd", LW_RECORDINGS_FILE, &bytes, err));
    lw_tar_member file;
    int64_t most = 0, count = 0, digit;
    for (int64_t offset = 0; lw_tar_next(bytes, &offset, &file);)
        most += parse_name(file.name, &digit) >= 0;
    if (most == 0)
        return lw_fail_in(err, LW_ERR_DATA, path,
                          "this is no tar archive of files like 7_theo_32.wav");
    recordings->pictures = lw_matrix_new(&rep->pool, LW_FLOAT32, most, LW_MEL_SIZE);
    recordings->digits = LW_NEW(&rep->pool, int64_t, most);
    recordings->takes = LW_NEW(&rep->pool, int64_t, most);
    if (rep->pool.failed) return lw_fail_memory(err);
    for (int64_t offset = 0; lw_tar_next(bytes, &offset, &file);) {
        int64_t take = parse_name(file.name, &digit);
        if (take < 0 || take > last_take) continue;
        float *picture = lw_matrix_row(recordings->pictures, count);
        LW_TRY(picture_of(&file, path, picture, err));
        lw_mel_to_probabilities(picture);
        recordings->digits[count] = digit;
        recordings->takes[count++] = take;
    }
    recordings->pictures.rows = count;
    return LW_OK;
}
