/* Choosing each target's kernel form by its held-out error, as if it were the only target. */
#ifndef LW_CHEM_MODELS_FORM_SEARCH_H
#define LW_CHEM_MODELS_FORM_SEARCH_H

#include "chem/models/kernel_form.h"

/* What a kernel is to learn. The request's targets are `residuals[0]`. */
typedef struct {
    lw_ridge_kernel *plain;
    const lw_kernel_item *items;
    lw_ridge_request request;
    lw_matrix residuals[2]; /* of the extensive baseline and, for the local kernel, of the intensive
                               one */
} lw_kernel_task;

/* Sets the forms of `model->fits`, as far as the settings leave them open. The width of a kernel on
 * vectors stays NaN for a single target, whose fit then chooses it. Fails for lack of memory, or
 * when the job is cancelled. */
lw_status lw_choose_forms(lw_molecule_model *model, const lw_kernel_task *task, lw_job *job,
                          lw_error *err);

#endif
