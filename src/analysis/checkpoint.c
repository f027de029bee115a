#include "analysis/checkpoint.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "data/rows/hash.h"
#include "io/formats/safetensors.h"
#include "io/write/output.h"

/* A run shorter than this writes nothing; a longer one spends at most a twentieth on writing. */
static const double LEAST_INTERVAL = 1, PAUSE_PER_SECOND_WRITING = 20;

static const char KIND_KEY[] = "layerwise_analysis_checksum";

static int hash_text(const char *bytes, size_t length, void *hash) {
    for (size_t i = 0; i < length; i++)
        *(uint64_t *)hash = lw_hash(*(uint64_t *)hash, (unsigned char)bytes[i]);
    return 0;
}

/* Everything that bears on a trial's figures, besides its data. */
static lw_status hash_settings(lw_checkpoint *checkpoint, lw_error *err) {
    const lw_job *job = checkpoint->job;
    const lw_team *team = &job->team;
    static const char *const harmless[] = {"resume", "checkpoint", "memory", "groups"};
    json_t *settings = json_object();
    bool failed = false;
    lw_settings_record(job->table, job->settings, settings, &failed);
    for (int64_t i = 0; i < LW_COUNT(harmless); i++) json_object_del(settings, harmless[i]);
    lw_json_set(
        settings, "run",
        lw_json_format("%s %" PRId64 " %d/%d", LW_VERSION, job->seed, team->member, team->members),
        &failed);
    failed |= json_dump_callback(settings, hash_text, &checkpoint->settings, 0) != 0;
    json_decref(settings);
    return failed ? lw_fail_memory(err) : LW_OK;
}

static json_t *checksum_of(const lw_layers *trials) {
    uint32_t checksum;
    return lw_safetensors_checksum(trials, &checksum, NULL) == LW_OK
               ? lw_json_format("%08" PRIx32, checksum)
               : NULL;
}

/* A file that is not one of ours must not be written over; a damaged one is not believed. */
static lw_status read_stored(lw_checkpoint *checkpoint, lw_error *err) {
    json_t *metadata = NULL;
    if (lw_safetensors_read(checkpoint->path, &checkpoint->stored, &metadata, NULL) ==
        LW_ERR_MEMORY)
        return lw_fail_memory(err);
    json_t *claimed = json_object_get(metadata, KIND_KEY),
           *found = claimed ? checksum_of(checkpoint->stored) : NULL;
    lw_status status =
        claimed
            ? LW_OK
            : lw_fail_in(
                  err, LW_ERR_FORMAT, checkpoint->path,
                  "this is no checkpoint of an analysis; remove it, or name another --checkpoint");
    if (claimed && !found) status = lw_fail_memory(err);
    if (!checkpoint->resume || !json_equal(claimed, found)) {
        lw_layers_free(checkpoint->stored);
        checkpoint->stored = NULL;
    }
    json_decref(found);
    json_decref(metadata);
    for (int64_t i = 0; status == LW_OK && checkpoint->stored && i < checkpoint->stored->count; i++)
        status = lw_layers_add(checkpoint->trials, checkpoint->stored->items[i].name,
                               checkpoint->stored->items[i].array, err);
    return status;
}

lw_status lw_checkpoint_open(lw_checkpoint *checkpoint, const char *path, bool resume,
                             const lw_job *job, lw_error *err) {
    const lw_team *team = &job->team;
    *checkpoint =
        (lw_checkpoint){job, resume, .started = lw_seconds(), .due = lw_seconds() + LEAST_INTERVAL};
    pthread_mutex_init(&checkpoint->lock, NULL);
    if (!path)
        return resume ? lw_fail(err, LW_ERR_ARGUMENT,
                                "--resume needs the --checkpoint of the earlier run")
                      : LW_OK;
    checkpoint->path =
        team->member > 0 ? lw_pool_format(&checkpoint->pool, "%s.%d", path, team->member) : path;
    checkpoint->trials = lw_layers_create();
    if (!checkpoint->path || !checkpoint->trials) return lw_fail_memory(err);
    LW_TRY(hash_settings(checkpoint, err));
    /* Clears what a run killed while saving has left. An analysis can do without a checkpoint. */
    lw_output_check(checkpoint->path, NULL);
    return access(checkpoint->path, F_OK) == 0 ? read_stored(checkpoint, err) : LW_OK;
}

static void save(lw_checkpoint *checkpoint) {
    double start = lw_seconds();
    json_t *metadata = json_object();
    bool failed = false;
    lw_json_set(metadata, KIND_KEY, checksum_of(checkpoint->trials), &failed);
    checkpoint->unsaved = failed || lw_safetensors_write(checkpoint->path, checkpoint->trials,
                                                         metadata, &checkpoint->failure) != LW_OK;
    json_decref(metadata);
    checkpoint->due = lw_seconds() + PAUSE_PER_SECOND_WRITING * (lw_seconds() - start);
}

static void catch_up(lw_checkpoint *checkpoint) {
    if (checkpoint->unsaved && lw_seconds() >= checkpoint->started + LEAST_INTERVAL)
        save(checkpoint);
}

void lw_checkpoint_finish(lw_checkpoint *checkpoint, lw_notes *notes) {
    catch_up(checkpoint);
    if (checkpoint->failure.status != LW_OK)
        lw_note(notes, "no checkpoint could be kept in %s (%s)", checkpoint->path,
                checkpoint->failure.cause);
    if (!checkpoint->resume) return;
    double trials[] = {checkpoint->resumed, checkpoint->sought};
    lw_team_sum(&checkpoint->job->team, trials, 2);
    if (trials[0] == 0)
        lw_note(notes, "started afresh: no interrupted run had these data and settings");
    else
        lw_note(notes, "resumed: %.0f of %.0f layers and repeats were finished already", trials[0],
                trials[1]);
}

void lw_checkpoint_close(lw_checkpoint *checkpoint, bool finished) {
    if (!finished) catch_up(checkpoint);
    if (finished && checkpoint->path) unlink(checkpoint->path);
    lw_layers_free(checkpoint->stored);
    lw_layers_free(checkpoint->trials);
    lw_pool_free(&checkpoint->pool);
    pthread_mutex_destroy(&checkpoint->lock);
}

static uint64_t hash_labels(const lw_labels *labels, int64_t row, uint64_t hash) {
    if (labels->classes) hash = lw_hash(hash, labels->classes[row]);
    for (int64_t j = 0; labels->values.data && j < labels->columns; j++)
        hash = lw_hash_real(hash, lw_labels_value(labels, row, j));
    return hash;
}

/* Means of groups take rows from outside the subsample, so then every row counts. */
uint64_t lw_checkpoint_key(const lw_checkpoint *checkpoint, const lw_cells *cells,
                           const lw_trial_part *part, bool score_only) {
    const lw_repeat *repeat = part->repeat;
    const lw_subsample *scored = &repeat->scored;
    const lw_dataset *data = scored->data;
    uint64_t sum =
        lw_hash(lw_hash(score_only, part->method->solver.landmarks), part->method->metric);
    int64_t first, end;
    if (!checkpoint->path) return 0;
    lw_team_share(part->method->team, scored->rows.count, &first, &end);
#pragma omp parallel for reduction(+ : sum)
    for (int64_t i = first; i < end; i++) {
        int64_t row = scored->rows.at[i], group = scored->groups.of[i];
        uint64_t place =
            lw_hash(lw_hash(lw_hash(group, repeat->buckets[group]), repeat->blocks.of[i]), row);
        sum += lw_hash_row(cells, row, hash_labels(&data->labels, row, place));
    }
    for (int64_t row = 0; repeat->spectral.data != data && row < data->rows; row++)
        sum += lw_hash_row(cells, row,
                           hash_labels(&data->groups, row, hash_labels(&data->labels, row, row)));
    return lw_hash(checkpoint->settings, sum);
}

static lw_phrase name_of(uint64_t key) {
    lw_phrase name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64, key);
    return name;
}

bool lw_checkpoint_restore(lw_checkpoint *checkpoint, uint64_t key, const lw_trial_part *part) {
    double *numbers = part->outcome.numbers,
           share = part->method->team ? 1.0 / part->method->team->members : 1;
    int64_t size = part->outcome.size;
    if (!checkpoint->resume) return false;
    const lw_layers *stored = checkpoint->stored;
    const lw_array *array =
        stored ? lw_layers_array(stored, lw_layers_find(stored, name_of(key).text)) : NULL;
    bool found = array && array->rows * array->columns == size &&
                 lw_array_copy(array, LW_FLOAT64, numbers, NULL) == LW_OK;
    found = !lw_team_any(part->method->team, !found);
    if (!found) memset(numbers, 0, size * sizeof *numbers);
    pthread_mutex_lock(&checkpoint->lock);
    checkpoint->resumed += share * found;
    checkpoint->sought += share;
    pthread_mutex_unlock(&checkpoint->lock);
    return found;
}

lw_status lw_checkpoint_keep(lw_checkpoint *checkpoint, uint64_t key, const lw_outcome *outcome,
                             lw_error *err) {
    if (!checkpoint->path) return LW_OK;
    lw_array *array;
    void *kept;
    lw_status status = LW_OK;
    LW_TRY(lw_array_create(LW_FLOAT64, 1, &outcome->size, &array, &kept, err));
    memcpy(kept, outcome->numbers, outcome->size * sizeof(double));
    pthread_mutex_lock(&checkpoint->lock);
    if (lw_layers_find(checkpoint->trials, name_of(key).text) < 0)
        status = lw_layers_add(checkpoint->trials, name_of(key).text, array, err);
    checkpoint->unsaved = true;
    if (lw_seconds() >= checkpoint->due) save(checkpoint);
    pthread_mutex_unlock(&checkpoint->lock);
    lw_array_free(array);
    return status;
}
