#include "reliability/task.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "data/missing.h"
#include "data/names/classes.h"

/* Beyond this, a variance overflows. */
static const double LARGEST_RANGE = 1e150;

static double number_named(const char *name) {
    char *end;
    double value = lw_parse_real(name, &end);
    return end > name && !*end && fabs(value) < LARGEST_RANGE ? value : NAN;
}

static void place_classes(lw_local_task *task) {
    double first = number_named(task->labels->names[0]),
           step = number_named(task->labels->names[1]) - first;
    if (!isnormal(step)) return;
    task->first = first;
    task->step = step;
}

lw_status lw_local_task_create(const lw_labels *labels, const char *file, lw_pool *pool,
                               lw_local_task *task, lw_error *err) {
    *task = (lw_local_task){labels, labels->task == LW_CLASSIFY, .step = 1};
    int64_t columns = task->has_classes && labels->columns == 2 ? 1 : labels->columns;
    double *values = lw_pool_raw(pool, lw_product(labels->rows, columns), sizeof *values),
           range = 0;
    if (!values) return lw_fail_memory(err);
    lw_matrix y = task->y = lw_matrix_over(values, LW_FLOAT64, labels->rows, columns);
    for (int64_t i = 0; i < y.rows; i++)
        for (int64_t j = 0; j < columns; j++)
            *values++ = task->has_classes ? lw_indicator(task, labels->classes[i], j)
                                          : lw_labels_value(labels, i, j);
    lw_statistics found = task->statistics = lw_statistics_of(y, pool);
    double *factors = LW_NEW(pool, double, columns);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t j = 0; j < columns; j++) range = fmax(range, found.most[j] - found.least[j]);
    if (range == 0 || range > LARGEST_RANGE)
        return lw_fail_in(err, LW_ERR_DATA, file, "%s",
                          range == 0 ? "the labels are the same in all training rows, so there is "
                                       "nothing to estimate"
                                     : "the labels are too large to be squared; rescale them");
    lw_statistics_factors(&found, 0, factors);
    lw_scale_columns(y, y, found.means, factors, INFINITY);
    if (lw_is_binary(task)) place_classes(task);
    return LW_OK;
}

/* A name in another letter case counts, unless some class is spelled exactly so. */
static lw_status match_classes(const lw_labels *labels, lw_answer_source source, lw_labels *read,
                               const int64_t *rows, lw_answers *answers, lw_error *err) {
    lw_names wanted = {read->names, read->columns}, offered = {labels->names, labels->columns};
    const int64_t *found = lw_classes_find(wanted, offered, &read->pool);
    if (!found) return lw_fail_memory(err);
    int64_t unseen = 0, example = 0;
    for (int64_t c = read->columns - 1; c >= 0; c--)
        if (found[c] < 0) unseen++, example = c;
    if (unseen > 0 && (!source.may_be_unseen || unseen == read->columns))
        return lw_fail_in(err, LW_ERR_DATA, source.array->file,
                          "--%s has '%s', which is no class of the training labels ('%s', '%s'%s); "
                          "give their classes, or one column of scores for each",
                          source.flag, read->names[example], labels->names[0], labels->names[1],
                          labels->columns > 2 ? ", ..." : "");
    for (int64_t i = 0; i < read->rows; i++) answers->classes[rows[i]] = found[read->classes[i]];
    return LW_OK;
}

static lw_status read_names(const lw_labels *labels, lw_answer_source source, lw_pool *pool,
                            lw_answers *answers, lw_error *err) {
    int64_t *rows = LW_NEW(pool, int64_t, source.rows), count = 0;
    if (!rows) return lw_fail_memory(err);
    for (int64_t i = 0; i < source.rows; i++)
        if (answers->known[i]) rows[count++] = i;
    if (count == 0) return LW_OK;
    lw_array *selection;
    lw_labels read;
    LW_TRY(lw_array_select(source.array, rows, count, NULL, 0, &selection, err));
    lw_status status = lw_labels_read(selection, LW_CLASSIFY, &read, err);
    if (status == LW_OK) status = match_classes(labels, source, &read, rows, answers, err);
    lw_labels_free(&read);
    lw_array_free(selection);
    return status;
}

static void read_scores(const lw_cells *cells, int64_t *classes) {
    for (int64_t i = 0; i < cells->array->rows; i++)
        for (int64_t j = 1; j < cells->array->columns; j++)
            if (lw_cells_number(cells, i, j) > lw_cells_number(cells, i, classes[i]))
                classes[i] = j;
}

static lw_status check_shape(const lw_local_task *task, lw_answer_source source, lw_error *err) {
    const lw_array *array = source.array;
    if (array->rows != source.rows)
        return lw_fail_in(err, LW_ERR_DATA, array->file,
                          "--%s has %" PRId64 " rows, but there are %" PRId64 " test rows",
                          source.flag, array->rows, source.rows);
    if (task->has_classes && array->columns == 1) return LW_OK;
    if (array->columns == task->labels->columns && array->type != LW_TEXT) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, array->file,
                      "--%s has %" PRId64 " column%s of %s, but the training labels are %s",
                      source.flag, array->columns, array->columns == 1 ? "" : "s",
                      array->type == LW_TEXT ? "text" : "numbers", task->labels->description);
}

static lw_status mark_known(lw_answer_source source, const lw_cells *cells, lw_pool *pool,
                            bool *known, lw_error *err) {
    const char *what = lw_pool_format(pool, "--%s", source.flag);
    bool *absent = LW_NEW(pool, bool, source.rows);
    int64_t count;
    if (pool->failed) return lw_fail_memory(err);
    if (source.unlabelled)
        LW_TRY(lw_missing_mark_unlabelled(source.array, source.unlabelled, absent, &count, err));
    if (source.may_be_missing) lw_missing_mark(cells, absent, NULL);
    for (int64_t i = 0; i < source.rows; i++) {
        known[i] = !absent[i];
        if (known[i]) LW_TRY(lw_missing_refuse(cells, &i, 1, what, err));
    }
    return LW_OK;
}

/* A binary model's one sigmoid output: all within [0, 1], and not all whole. */
static bool is_one_probability(const lw_local_task *task, const lw_cells *cells) {
    bool fractional = false;
    if (task->labels->columns != 2 || cells->array->type == LW_TEXT) return false;
    for (int j = 0; j < 2; j++)
        if (strchr(task->labels->names[j], '.')) return false;
    for (int64_t i = 0; i < cells->array->rows; i++) {
        double value = lw_cells_number(cells, i, 0);
        if (value < 0 || value > 1) return false;
        fractional |= value > 0 && value < 1;
    }
    return fractional;
}

static lw_status read_cells(const lw_local_task *task, lw_answer_source source,
                            const lw_cells *cells, lw_pool *pool, lw_answers *answers,
                            lw_error *err) {
    LW_TRY(mark_known(source, cells, pool, answers->known, err));
    if (!task->has_classes)
        lw_cells_read(cells, 0, 0, answers->values);
    else if (source.array->columns > 1)
        read_scores(cells, answers->classes);
    else if (is_one_probability(task, cells))
        for (int64_t i = 0; i < source.rows; i++)
            answers->classes[i] = lw_cells_number(cells, i, 0) > 0.5;
    else
        return read_names(task->labels, source, pool, answers, err);
    return LW_OK;
}

lw_answers lw_answers_of_rows(const lw_local_task *task, lw_items rows, lw_pool *pool) {
    lw_answers answers = {
        .classes = LW_NEW(pool, int64_t, rows.count),
        .values =
            lw_matrix_new(pool, LW_FLOAT64, task->has_classes ? 0 : rows.count, task->y.columns)};
    for (int64_t i = 0; !pool->failed && i < rows.count; i++) {
        if (task->has_classes) answers.classes[i] = task->labels->classes[rows.at[i]];
        for (int64_t j = 0; !task->has_classes && j < task->y.columns; j++)
            lw_matrix_set(answers.values, i, j, lw_labels_value(task->labels, rows.at[i], j));
    }
    return answers;
}

lw_status lw_answers_read(const lw_local_task *task, lw_answer_source source, lw_pool *pool,
                          lw_answers *answers, lw_error *err) {
    *answers = (lw_answers){0};
    if (!source.array) return LW_OK;
    lw_cells cells;
    LW_TRY(check_shape(task, source, err));
    *answers = (lw_answers){
        LW_NEW(pool, bool, source.rows), LW_NEW(pool, int64_t, source.rows),
        lw_matrix_new(pool, LW_FLOAT64, task->has_classes ? 0 : source.rows, task->y.columns)};
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_cells_open(&cells, source.array, err));
    lw_status status = read_cells(task, source, &cells, pool, answers, err);
    lw_cells_close(&cells);
    return status;
}
