#include "compare/inputs.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "compare/recognition.h"
#include "data/names/match.h"
#include "data/rows/averaging.h"
#include "kernel/distances.h"

typedef struct {
    lw_compare_inputs *in;
    lw_layers *given, *features, *all;
    lw_reading *readings; /* of the given layers */
    int64_t conditions;   /* 0 where there is no dissimilarity matrix */
    lw_names order;       /* the conditions' names, once some input has told them */
    lw_dataset rows, means;
} preparation;

/* Two models often name their layers alike; messages then tell the second's by a suffix. */
static lw_status add_apart(lw_layers *to, const char *name, lw_array *array, lw_error *err) {
    while (name && lw_layers_find(to, name) >= 0)
        name = lw_pool_format(&to->pool, "%s (--with)", name);
    return name ? lw_layers_add(to, name, array, err) : lw_fail_memory(err);
}

static lw_status join(lw_layers *to, const lw_layers *more, lw_error *err) {
    lw_notes_extend(&to->notes, more->notes);
    for (int64_t i = 0; i < more->count; i++)
        LW_TRY(add_apart(to, more->items[i].name, more->items[i].array, err));
    return LW_OK;
}

/* Beside a dissimilarity matrix the order of the means matters: it is that of the groups' names. */
static lw_partition groups_of(preparation *p) {
    const lw_labels *groups = &p->rows.groups;
    lw_pool *pool = &p->in->pool;
    if (!p->conditions) return lw_partition_rows(groups, NULL, p->rows.rows, pool);
    int64_t *of = LW_NEW(pool, int64_t, groups->rows);
    if (of) memcpy(of, groups->classes, groups->rows * sizeof *of);
    p->order = (lw_names){groups->names, groups->columns};
    return lw_partition_of(of, groups->rows, groups->columns, pool);
}

/* Checks the layers that are no dissimilarity matrices, and leaves their means in p->means. */
static lw_status average_groups(preparation *p, lw_error *err) {
    lw_compare_inputs *in = p->in;
    for (int64_t i = 0; i < p->given->count; i++)
        if (!p->readings[i].form.n && !p->readings[i].skipped)
            LW_TRY(
                lw_layers_add(p->features, p->given->items[i].name, p->given->items[i].array, err));
    if (p->features->count == 0)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "--groups averages rows of features, and these are all dissimilarity "
                       "matrices; --subjects says whose each is");
    lw_dataset_settings rules = in->missing;
    rules.any_order = true;
    rules.numbers_only = in->kernels;
    LW_TRY(lw_dataset_prepare(p->features, NULL, in->groups, &rules, &p->rows, err));
    lw_partition groups = groups_of(p);
    if (in->pool.failed) return lw_fail_memory(err);
    if (p->conditions && groups.count != p->conditions)
        return lw_fail_in(err, LW_ERR_DATA, in->groups->file,
                          "there are %" PRId64 " groups, but the dissimilarity matrices have "
                          "%" PRId64 " conditions; each condition needs one group",
                          groups.count, p->conditions);
    LW_TRY(lw_dataset_average(&p->rows, &groups, in->kernels, &in->pool, &p->means, err));
    lw_notes_extend(&p->all->notes, p->rows.layers->notes);
    lw_note(&p->all->notes,
            "the %" PRId64 " rows were averaged into %" PRId64 ", one for each group", p->rows.rows,
            groups.count);
    if (p->conditions)
        lw_note(&p->all->notes,
                "conditions without names are taken to be in the groups' sorted order: %s, %s, "
                "..., %s",
                p->order.items[0], p->order.items[1], p->order.items[p->order.count - 1]);
    return LW_OK;
}

/* Where a table's header has the known conditions in another order, `*order` lists their places.
 * `*conditions` are the names of the matrix's rows after that, if it has any. */
static lw_status align(preparation *p, const lw_layer *layer, const int64_t **order,
                       lw_names *conditions, lw_error *err) {
    const lw_array *array = layer->array;
    lw_pool *pool = &p->in->pool;
    int64_t n = p->conditions;
    if (!array->column_names || array->columns != n || array->rows != n) return LW_OK;
    const char **names = LW_NEW(pool, const char *, n);
    if (!names) return lw_fail_memory(err);
    for (int64_t j = 0; j < n; j++)
        names[j] = array->column_names[lw_array_stored_column(array, j)];
    lw_names own = *conditions = (lw_names){names, n};
    lw_match match = {0};
    if (!p->order.count) p->order = own;
    if (lw_names_equal(p->order, own, (lw_name_rule){0})) return LW_OK;
    if (!lw_match_names(p->order, own, (lw_name_rule){0}, pool, &match)) return lw_fail_memory(err);
    if (match.extra.count == 0) {
        *order = match.partner;
        *conditions = p->order;
        lw_note(&p->all->notes, "the conditions of '%s' were put in order by their names",
                layer->name);
    } else if (match.matched > 0) {
        bool *alone = LW_NEW(pool, bool, n);
        if (!alone) return lw_fail_memory(err);
        for (int64_t j = 0; j < n; j++) alone[j] = match.partner[j] < 0;
        return lw_fail_in(err, LW_ERR_DATA, array->file,
                          "'%s' lacks the conditions %s; give all the same ones", layer->name,
                          lw_names_listing(p->order, alone).text);
    } else {
        lw_note(&p->all->notes,
                "'%s' names its conditions differently, so they were matched by position",
                layer->name);
    }
    return LW_OK;
}

static lw_status add_layer(preparation *p, const char *name, lw_array *array, bool is_rdm,
                           lw_error *err) {
    p->in->names[p->all->count] = name;
    p->in->is_rdm[p->all->count] = is_rdm;
    p->in->rdm_count += is_rdm;
    return add_apart(p->all, name, array, err);
}

/* As ids, by which the matrix is joined to the rows of features. */
static lw_status name_conditions(lw_names conditions, lw_array **square, lw_error *err) {
    LW_LOCAL_ARRAY(ids);
    LW_TRY(lw_array_wrap(conditions.items, LW_TEXT, 1, &conditions.count, NULL, &ids, err));
    lw_array *named;
    LW_TRY(lw_array_table(*square, NULL, &(lw_named_column){"condition", ids, LW_COLUMN_ID}, 1,
                          &named, err));
    lw_array_free(*square);
    *square = named;
    return LW_OK;
}

static lw_status add_rdms(preparation *p, const lw_layer *layer, const char *name, lw_rdm_form form,
                          lw_error *err) {
    const int64_t *order = NULL;
    LW_LOCAL_CELLS(cells);
    LW_TRY(lw_memory_check(4.0 * (double)form.count * (double)form.n * (double)form.n,
                           "reading the dissimilarity matrices", "give fewer of them", err));
    lw_names conditions = {0};
    LW_TRY(align(p, layer, &order, &conditions, err));
    LW_TRY(lw_cells_open(&cells, layer->array, err));
    for (int64_t k = 0; k < form.count; k++) {
        LW_LOCAL_ARRAY(square);
        LW_TRY(lw_rdm_expand(&cells, form, k, order, &square, err));
        LW_TRY(lw_array_set_origin(square, layer->array->file, layer->array->key, err));
        if (conditions.count) LW_TRY(name_conditions(conditions, &square, err));
        LW_TRY(add_layer(
            p, form.count > 1 ? lw_pool_format(&p->in->pool, "%s[%" PRId64 "]", name, k) : name,
            square, true, err));
    }
    return LW_OK;
}

static void note_rdms(const preparation *p) {
    lw_layer first[16];
    lw_layers read = {.items = first};
    bool condensed = false, correlations = false;
    for (int64_t i = 0; i < p->given->count; i++) {
        lw_rdm_form form = p->readings[i].form;
        if (form.n && read.count < LW_COUNT(first)) first[read.count++] = p->given->items[i];
        condensed |= form.condensed;
        correlations |= form.correlations;
    }
    bool all = p->in->rdm_count == p->all->count, one = p->in->rdm_count == 1;
    lw_note(&p->all->notes,
            "read %" PRId64 " dissimilarity %s of %" PRId64 " conditions%s%s%s%s; --rdms none "
            "reads %s as features",
            p->in->rdm_count, one ? "matrix" : "matrices", p->conditions,
            condensed ? ", in condensed form" : "",
            correlations ? ", taking 1 - r for correlations" : "", all ? "" : ", from ",
            all ? "" : lw_layers_listing(&read).text, one ? "it" : "them");
}

static lw_status collect(preparation *p, lw_error *err) {
    lw_compare_inputs *in = p->in;
    int64_t most = 0, first = in->layers->count;
    for (int64_t i = 0; i < p->given->count; i++) most += LW_MAX(p->readings[i].form.count, 1);
    in->names = LW_NEW(&in->pool, const char *, most);
    in->is_rdm = LW_NEW(&in->pool, bool, most);
    if (in->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0, averaged = 0; i < p->given->count; i++) {
        const lw_layer *layer = &p->given->items[i];
        const char *name = i < first ? in->layers->items[i].name : in->with->items[i - first].name;
        if (i == first) in->split = p->all->count;
        if (p->readings[i].skipped)
            lw_note(&p->all->notes, "skipped '%s', which is no dissimilarity matrix", name);
        else if (p->readings[i].form.n)
            LW_TRY(add_rdms(p, layer, name, p->readings[i].form, err));
        else
            LW_TRY(add_layer(p, name,
                             in->groups ? p->means.layers->items[averaged++].array : layer->array,
                             false, err));
    }
    if (in->with && (in->split == 0 || in->split == p->all->count))
        return lw_fail(err, LW_ERR_DATA, "there is no layer to compare");
    if (p->conditions) note_rdms(p);
    return LW_OK;
}

static lw_status check_kernels(const preparation *p, lw_error *err) {
    for (int64_t i = 0; p->in->kernels && i < p->given->count; i++)
        if (!p->readings[i].form.n && !p->readings[i].skipped)
            LW_TRY(lw_precomputed_check(p->given->items[i].array, p->given->items[i].name, err));
    return LW_OK;
}

static lw_status prepare(preparation *p, lw_error *err) {
    lw_compare_inputs *in = p->in;
    const lw_array *groups = in->groups;
    LW_TRY(join(p->given, in->layers, err));
    if (in->with) LW_TRY(join(p->given, in->with, err));
    if (!(p->readings = LW_NEW(&in->pool, lw_reading, p->given->count))) return lw_fail_memory(err);
    if (in->rdms || !in->kernels)
        LW_TRY(lw_recognise_rdms(p->given, in->rdms,
                                 !groups            ? 0
                                 : groups->rows > 1 ? groups->rows
                                                    : groups->columns,
                                 p->readings, err));
    for (int64_t i = 0; i < p->given->count; i++)
        p->conditions = LW_MAX(p->conditions, p->readings[i].form.n);
    LW_TRY(check_kernels(p, err));
    lw_notes_extend(&p->all->notes, p->given->notes);
    if (groups) LW_TRY(average_groups(p, err));
    LW_TRY(collect(p, err));

    /* Means lack no value, and looking for one would compute them once more. */
    lw_dataset_settings missing = groups && !p->conditions ? (lw_dataset_settings){0} : in->missing;
    missing.any_order = true;
    missing.numbers_only = in->kernels;
    LW_TRY(lw_dataset_prepare(p->all, NULL, NULL, &missing, &in->data, err));
    for (const lw_layer *layer = in->data.layers->items;
         layer < in->data.layers->items + in->data.layers->count; layer++)
        if ((in->kernels || in->is_rdm[layer - in->data.layers->items]) &&
            layer->array->columns != layer->array->shape[0])
            return lw_fail_in(err, LW_ERR_DATA, layer->array->file,
                              "layer '%s' is a square matrix and has no features to drop; "
                              "--drop-missing leaves out its rows with a missing value",
                              layer->name);
    return LW_OK;
}

lw_status lw_compare_inputs_prepare(lw_compare_inputs *in, lw_error *err) {
    if (!in->layers || in->layers->count == 0 || (in->with && in->with->count == 0))
        return lw_fail(err, LW_ERR_DATA, "there is no layer to compare");
    preparation p = {in, lw_layers_create(), lw_layers_create(), lw_layers_create()};
    lw_status status = p.given && p.features && p.all ? prepare(&p, err) : lw_fail_memory(err);
    in->averaged = p.rows;
    lw_dataset_free(&p.means);
    lw_layers_free(p.all);
    lw_layers_free(p.features);
    lw_layers_free(p.given);
    return status;
}

void lw_compare_inputs_free(lw_compare_inputs *inputs) {
    lw_dataset_free(&inputs->data);
    lw_dataset_free(&inputs->averaged);
    lw_pool_free(&inputs->pool);
}
