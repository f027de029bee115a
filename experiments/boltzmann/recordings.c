#include "experiments/boltzmann/recordings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "experiments/boltzmann/spectrogram.h"
#include "io/bytes.h"

/* A member of a tar archive. */
typedef struct {
    char name[101];
    const char *data;
    int64_t size, at;
} member;

#ifdef LW_HAS_SNDFILE
#include <sndfile.h>

static sf_count_t member_size(void *user) {
    return ((member *)user)->size;
}

static sf_count_t member_tell(void *user) {
    return ((member *)user)->at;
}

static sf_count_t member_seek(sf_count_t offset, int whence, void *user) {
    member *file = user;
    offset += whence == SEEK_CUR ? file->at : whence == SEEK_END ? file->size : 0;
    return file->at = LW_MAX(0, LW_MIN(offset, file->size));
}

static sf_count_t member_read(void *to, sf_count_t count, void *user) {
    member *file = user;
    count = LW_MIN(count, file->size - file->at);
    memcpy(to, file->data + file->at, count);
    file->at += count;
    return count;
}

static lw_status picture_of(member *file, const char *archive, float *picture, lw_error *err) {
    SF_VIRTUAL_IO io = {member_size, member_seek, member_read, NULL, member_tell};
    SF_INFO about = {0};
    SNDFILE *sound = sf_open_virtual(&io, SFM_READ, &about, file);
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
static lw_status picture_of(member *file, const char *archive, float *picture, lw_error *err) {
    (void)file, (void)picture;
    return lw_fail_in(err, LW_ERR_FORMAT, archive,
                      "this build reads no WAV files; build it again with libsndfile installed");
}
#endif

enum { TAR_BLOCK = 512, TAR_SIZE_AT = 124, TAR_SIZE_DIGITS = 12 };

/* False at the end of the archive, and where it is cut short. */
static bool next_member(const lw_array *bytes, int64_t *offset, member *file) {
    if (*offset + TAR_BLOCK > bytes->rows) return false;
    const char *header = (const char *)bytes->data + *offset;
    char octal[TAR_SIZE_DIGITS + 1] = "";
    *file = (member){.data = header + TAR_BLOCK};
    memcpy(file->name, header, sizeof file->name - 1);
    memcpy(octal, header + TAR_SIZE_AT, TAR_SIZE_DIGITS);
    file->size = strtoll(octal, NULL, 8);
    if (!*file->name || file->size < 0 || file->size > bytes->rows - *offset - TAR_BLOCK)
        return false;
    *offset += TAR_BLOCK + lw_round_up(file->size, TAR_BLOCK);
    return true;
}

/* The take in the name DIGIT_SPEAKER_TAKE.wav, or -1 for any other file. */
static int64_t parse_name(const char *path, int64_t *digit) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!isdigit((unsigned char)name[0]) || name[1] != '_') return -1;
    char *end;
    int64_t take = strtoll(strrchr(name, '_') + 1, &end, 10);
    *digit = name[0] - '0';
    return strcasecmp(end, ".wav") == 0 ? take : -1;
}

lw_status lw_lab_recordings(lw_lab *lab, int64_t last_take, lw_recordings *recordings,
                            lw_error *err) {
    const char *path;
    lw_array *bytes;
    LW_TRY(lw_lab_path(lab, "fsdd.tar.gz", &path, err));
    LW_TRY(lw_bytes_read(path, &bytes, err));
    LW_TRY(lw_lab_keep_array(lab, bytes, err));
    member file;
    int64_t most = 0, count = 0, digit;
    for (int64_t offset = 0; next_member(bytes, &offset, &file);)
        most += parse_name(file.name, &digit) >= 0;
    if (most == 0)
        return lw_fail_in(err, LW_ERR_DATA, path,
                          "this is no tar archive of files like 7_theo_32.wav");
    recordings->pictures = lw_matrix_new(&lab->pool, LW_FLOAT32, most, LW_MEL_SIZE);
    recordings->digits = LW_NEW(&lab->pool, int64_t, most);
    recordings->takes = LW_NEW(&lab->pool, int64_t, most);
    if (lab->pool.failed) return lw_fail_memory(err);
    for (int64_t offset = 0; next_member(bytes, &offset, &file);) {
        int64_t take = parse_name(file.name, &digit);
        if (take < 0 || take > last_take) continue;
        float *picture = lw_matrix_row(recordings->pictures, count);
        LW_TRY(picture_of(&file, path, picture, err));
        lw_mel_to_chances(picture);
        recordings->digits[count] = digit;
        recordings->takes[count++] = take;
    }
    recordings->pictures.rows = count;
    return LW_OK;
}
