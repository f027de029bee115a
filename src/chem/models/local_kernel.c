/* The sums of the local kernel, as matrix products.
 *
 * Molecules are sorted into blocks that have the same species. Between two blocks only the parts of
 * the shared elements enter the products, so a rare element costs the other molecules nothing. */
#include "chem/models/local_kernel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "linalg/blas.h"
#include "simd/real/pairs.h"

/* A block takes molecules until it has this many atoms. */
enum { BLOCK_ATOMS = 1024 };

enum { FEW_MOLECULES = 1500, MOST_BYTES_ACROSS = 1 << 28 };

typedef struct {
    const lw_environments *molecule;
    int64_t position; /* among the rows or columns of the output */
} block_member;

typedef struct {
    const block_member *members;
    int count, atoms;
} molecule_block;

typedef struct {
    molecule_block *blocks;
    int64_t count;
    int most_atoms, most_members, most_elements;
} block_list;

/* The atoms of one element in a block. */
typedef struct {
    lw_matrix vectors;
    double *norms;
    int *starts; /* of each member's */
} block_atoms;

typedef struct {
    block_atoms left, right;
    lw_matrix products, sums[LW_LOCAL_WIDTHS];
    lw_matrix rows; /* one for each width, and one of scratch */
} sum_workspace;

/* The products are the dearest part, so one pass serves several widths. */
typedef struct {
    int count;
    double widths[LW_LOCAL_WIDTHS];
    lw_matrix out[LW_LOCAL_WIDTHS];
} sum_request;

static int compare_species(const block_member *a, const block_member *b) {
    return memcmp(a->molecule->species.elements, b->molecule->species.elements, LW_ELEMENTS);
}

static int by_species(const void *first, const void *second) {
    const block_member *a = first, *b = second;
    int order = compare_species(a, b);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static block_list make_blocks(const lw_local_kernel *self, lw_items items, lw_pool *pool) {
    block_member *members = LW_NEW(pool, block_member, items.count);
    block_list b = {LW_NEW(pool, molecule_block, items.count)};
    if (pool->failed) return b;
    for (int64_t i = 0; i < items.count; i++) {
        int64_t at = items.at[i], known = self->known_count;
        members[i] = (block_member){at < known ? &self->known[at] : &self->more[at - known], i};
    }
    qsort(members, items.count, sizeof *members, by_species);
    molecule_block *last = NULL;
    for (const block_member *m = members; m < members + items.count; m++) {
        if (!last || last->atoms >= BLOCK_ATOMS || compare_species(m, m - 1)) {
            last = &b.blocks[b.count++];
            last->members = m;
        }
        last->count++;
        last->atoms += m->molecule->starts[m->molecule->species.count];
        b.most_atoms = LW_MAX(b.most_atoms, last->atoms);
        b.most_members = LW_MAX(b.most_members, last->count);
        b.most_elements = LW_MAX(b.most_elements, m->molecule->species.count);
    }
    return b;
}

static lw_species shared_species(molecule_block a, molecule_block b) {
    int both[LW_ELEMENTS];
    for (int e = 0; e < LW_ELEMENTS; e++)
        both[e] = a.members->molecule->species.places[e] >= 0 &&
                  b.members->molecule->species.places[e] >= 0;
    return lw_species_of(both);
}

static void copy_shared_parts(const double *from, const lw_species *own, const lw_species *shared,
                              double *to) {
    /* Most often they are the molecule's first elements, whose parts lie at the start. */
    if (own->places[shared->elements[shared->count - 1]] == shared->count - 1) {
        memcpy(to, from, lw_many_body_length(shared->count) * sizeof *to);
        return;
    }
    for (int i = 0; i < shared->count; i++) {
        int high = (uint8_t)own->places[shared->elements[i]];
        memcpy(to + lw_two_body_start(i), from + lw_two_body_start(high), LW_TWO_BODY * sizeof *to);
        for (int j = 0; j <= i; j++)
            memcpy(to + lw_three_body_start(i, j),
                   from + lw_three_body_start(high, own->places[shared->elements[j]]),
                   LW_THREE_BODY * sizeof *to);
    }
}

static lw_matrix gather(molecule_block b, int element, const lw_species *shared,
                        const block_atoms *s) {
    const lw_species *own = &b.members->molecule->species;
    int64_t length = lw_many_body_length(own->count);
    int place = (uint8_t)own->places[element], row = 0;
    lw_matrix rows =
        lw_matrix_over(s->vectors.data, LW_FLOAT64, 0, lw_many_body_length(shared->count));
    for (int i = 0; i < b.count; i++) {
        const lw_environments *m = b.members[i].molecule;
        for (int atom = m->starts[place]; atom < m->starts[place + 1]; atom++, row++) {
            const double *vector = m->vectors + atom * length;
            s->norms[row] = m->norms[atom];
            copy_shared_parts(vector, own, shared, lw_matrix_row(rows, row));
        }
        s->starts[i + 1] = row;
    }
    rows.rows = row;
    return rows;
}

static void add_element(molecule_block a, molecule_block b, int element, const lw_species *shared,
                        const sum_request *request, const sum_workspace *w) {
    const lw_pair_loops *loops = lw_simd_pairs(LW_FLOAT64);
    lw_matrix left = gather(a, element, shared, &w->left);
    lw_matrix right = gather(b, element, shared, &w->right);
    lw_matrix products = lw_matrix_over(w->products.data, LW_FLOAT64, left.rows, right.rows);
    lw_multiply(1, left, LW_PLAIN, right, LW_TRANSPOSED, 0, products);
    double *values = lw_matrix_row(w->rows, request->count);
    for (int i = 0; i < a.count; i++) {
        lw_matrix_clear(lw_matrix_block(w->rows, 0, 0, request->count, right.rows));
        for (int atom = w->left.starts[i]; atom < w->left.starts[i + 1]; atom++) {
            double *distances = lw_matrix_row(products, atom);
            loops->to_distances(distances, right.rows, w->left.norms[atom], w->right.norms, 0);
            for (int n = 0; n < request->count; n++) {
                double *row = lw_matrix_row(w->rows, n);
                loops->exponential(distances, right.rows, -1 / request->widths[n], values);
#pragma omp simd
                for (int64_t k = 0; k < right.rows; k++) row[k] += values[k];
            }
        }
        for (int n = 0; n < request->count; n++) {
            double *row = lw_matrix_row(w->rows, n), *sums = lw_matrix_row(w->sums[n], i);
            for (int j = 0; j < b.count; j++)
                for (int k = w->right.starts[j]; k < w->right.starts[j + 1]; k++) sums[j] += row[k];
        }
    }
}

static void compare_blocks(molecule_block a, molecule_block b, const sum_request *request,
                           bool lower, const sum_workspace *w) {
    lw_species shared = shared_species(a, b);
    for (int n = 0; n < request->count; n++)
        lw_matrix_clear(lw_matrix_block(w->sums[n], 0, 0, a.count, b.count));
    for (int i = 0; i < shared.count; i++)
        add_element(a, b, shared.elements[i], &shared, request, w);
    for (int i = 0; i < a.count; i++) {
        for (int j = 0; j < b.count; j++) {
            int64_t row = a.members[i].position, column = b.members[j].position;
            bool flip = lower && column > row;
            for (int n = 0; n < request->count; n++)
                lw_matrix_set(request->out[n], flip ? column : row, flip ? row : column,
                              lw_matrix_get(w->sums[n], i, j));
        }
    }
}

static block_atoms new_block_atoms(const block_list *b, lw_pool *pool) {
    return (block_atoms){
        lw_matrix_raw(pool, LW_FLOAT64, b->most_atoms, lw_many_body_length(b->most_elements)),
        LW_NEW(pool, double, b->most_atoms), LW_NEW(pool, int, b->most_members + 1)};
}

/* One thread's share of the pairs of blocks. False if it had no memory. */
static bool work(const block_list *rows, const block_list *columns, const sum_request *request,
                 lw_job *job) {
    LW_LOCAL_POOL(pool);
    sum_workspace w = {
        new_block_atoms(rows, &pool), new_block_atoms(columns, &pool),
        lw_matrix_raw(&pool, LW_FLOAT64, rows->most_atoms, columns->most_atoms),
        .rows = lw_matrix_raw(&pool, LW_FLOAT64, request->count + 1, columns->most_atoms)};
    for (int n = 0; n < request->count; n++)
        w.sums[n] = lw_matrix_raw(&pool, LW_FLOAT64, rows->most_members, columns->most_members);
    bool lower = rows == columns, ready = !pool.failed;
#pragma omp for schedule(dynamic)
    for (int64_t pair = 0; pair < rows->count * columns->count; pair++) {
        int64_t i = pair / columns->count, j = pair % columns->count;
        if (ready && !(lower && j > i) && lw_job_advance(job, 0))
            compare_blocks(rows->blocks[i], columns->blocks[j], request, lower, &w);
    }
    return ready;
}

static lw_status compute_sums(const lw_local_kernel *self, const sum_request *request,
                              lw_items rows, lw_items columns, lw_error *err) {
    LW_LOCAL_POOL(pool);
    block_list left = make_blocks(self, rows, &pool), right = make_blocks(self, columns, &pool);
    if (pool.failed) return lw_fail_memory(err);
    int failures = 0;
#pragma omp parallel reduction(+ : failures)
    failures += !work(&left, columns.at ? &right : &left, request, self->job);
    if (failures) return lw_fail_memory(err);
    return lw_job_advance(self->job, 0) ? LW_OK : lw_fail_cancelled(err);
}

static int64_t place_in(const lw_kept_kernel *kept, int64_t item) {
    return kept->places ? kept->places[item] : item;
}

static bool holds(const lw_local_kernel *self, const lw_kept_kernel *kept, lw_items items) {
    for (int64_t i = 0; i < items.count; i++)
        if (items.at[i] >= self->known_count || place_in(kept, items.at[i]) < 0) return false;
    return true;
}

static const lw_kept_kernel *find_kept(const lw_local_kernel *self, double width, lw_items rows,
                                       lw_items columns) {
    for (int n = 0; n < 2 * LW_LOCAL_WIDTHS; n++) {
        const lw_kept_kernel *kept =
            n < LW_LOCAL_WIDTHS ? &self->whole[n] : &self->sample[n - LW_LOCAL_WIDTHS];
        if (kept->values.size && kept->width == width && holds(self, kept, rows) &&
            holds(self, kept, columns))
            return kept;
    }
    return NULL;
}

/* Rows of `more` against known columns. */
static bool lies_across(const lw_local_kernel *self, double width, lw_items rows,
                        lw_items columns) {
    for (int64_t i = 0; i < rows.count; i++)
        if (rows.at[i] < self->known_count) return false;
    return self->across.data && width == self->across_width && columns.at &&
           holds(self, &(lw_kept_kernel){0}, columns);
}

static lw_status fill(lw_ridge_kernel *kernel, double width, lw_items rows, lw_items columns,
                      lw_matrix out, lw_error *err) {
    const lw_local_kernel *self = (lw_local_kernel *)kernel;
    const lw_kept_kernel *kept = find_kept(self, width, rows, columns);
    if (!kept && !lies_across(self, width, rows, columns))
        return compute_sums(self, &(sum_request){1, {width}, {out}}, rows, columns, err);
#pragma omp parallel for schedule(dynamic, 32) if (rows.count > 32)
    for (int64_t i = 0; i < rows.count; i++) {
        lw_items others = columns.at ? columns : lw_items_part(rows, 0, i + 1);
        double *row = lw_matrix_row(out, i);
        for (int64_t j = 0; !kept && j < others.count; j++)
            row[j] = lw_matrix_get(self->across, rows.at[i] - self->known_count, others.at[j]);
        for (int64_t j = 0; kept && j < others.count; j++) {
            int64_t a = place_in(kept, rows.at[i]), b = place_in(kept, others.at[j]);
            row[j] = lw_triangle_row(kept->values, LW_MAX(a, b))[LW_MIN(a, b)];
        }
    }
    return LW_OK;
}

/* The vectors have a scale of their own, whatever the molecules. */
static lw_status usual_width(lw_ridge_kernel *kernel, lw_items items, double *width,
                             lw_error *err) {
    (void)kernel, (void)items, (void)err;
    *width = LW_USUAL_LOCAL_WIDTH;
    return LW_OK;
}

static void forget(lw_kept_kernel kept[LW_LOCAL_WIDTHS]) {
    for (int n = 0; n < LW_LOCAL_WIDTHS; n++) {
        lw_pool_free(&kept[n].pool);
        kept[n] = (lw_kept_kernel){0};
    }
}

/* Other widths make way unless there is room for this one, for its factor, and to spare. */
static lw_status precompute(lw_ridge_kernel *kernel, double width, lw_error *err) {
    lw_local_kernel *self = (lw_local_kernel *)kernel;
    LW_LOCAL_POOL(pool);
    lw_items all = lw_items_range(&pool, 0, self->known_count);
    if (pool.failed) return lw_fail_memory(err);
    if (find_kept(self, width, all, all)) return LW_OK;
    if (self->whole[LW_LOCAL_WIDTHS - 1].values.size ||
        4 * lw_triangle_memory(all.count) > lw_memory_available())
        forget(self->whole);
    lw_kept_kernel *kept = self->whole;
    while (kept->values.size) kept++;
    lw_triangle values;
    LW_TRY(lw_ridge_gram(kernel, all, width, 1024, self->job, "atomic kernels", &kept->pool,
                         &values, err));
    kept->width = width;
    kept->values = values;
    return LW_OK;
}

lw_status lw_local_kernel_keep(lw_local_kernel *self, lw_items items, const double *widths,
                               int count, lw_error *err) {
    LW_LOCAL_POOL(pool);
    bool present = true;
    for (int n = 0; n < count; n++) present &= find_kept(self, widths[n], items, items) != NULL;
    if (present) return LW_OK;
    /* Other folds will want the rest, and so will the fit itself. */
    if (2 * self->known_count <= 3 * items.count || self->known_count <= FEW_MOLECULES)
        items = lw_items_range(&pool, 0, self->known_count);
    if (pool.failed) return lw_fail_memory(err);
    forget(self->sample);
    sum_request request = {count};
    for (int n = 0; n < count; n++) {
        lw_kept_kernel *kept = &self->sample[n];
        lw_triangle values = lw_triangle_new(&kept->pool, items.count, items.count);
        kept->places = LW_NEW(&kept->pool, int64_t, self->known_count);
        if (kept->pool.failed) return lw_fail_memory(err);
        for (int64_t i = 0; i < self->known_count; i++) kept->places[i] = -1;
        for (int64_t i = 0; i < items.count; i++) kept->places[items.at[i]] = i;
        kept->width = request.widths[n] = widths[n];
        kept->values = values;
        request.out[n] = values.strips[0];
    }
    return compute_sums(self, &request, items, (lw_items){0}, err);
}

lw_status lw_local_kernel_keep_across(lw_local_kernel *self, lw_items more, double width,
                                      lw_error *err) {
    if (8.0 * (double)more.count * (double)self->known_count > MOST_BYTES_ACROSS) return LW_OK;
    lw_items all = lw_items_range(&self->across_pool, 0, self->known_count);
    self->across = lw_matrix_raw(&self->across_pool, LW_FLOAT64, more.count, all.count);
    self->across_width = width;
    if (self->across_pool.failed) return lw_fail_memory(err);
    return compute_sums(self, &(sum_request){1, {width}, {self->across}}, more, all, err);
}

void lw_local_kernel_forget(lw_local_kernel *self) {
    forget(self->whole);
    forget(self->sample);
    lw_pool_free(&self->across_pool);
    self->across = (lw_matrix){0};
}

lw_local_kernel lw_local_kernel_over(lw_environments *known, int64_t count, lw_job *job) {
    return (lw_local_kernel){.kernel = {fill, usual_width, precompute},
                             .known = known,
                             .known_count = count,
                             .job = job};
}
