/* What an experiment of `layerwise reproduce` declares. The file experiments/figures/NAME.c defines
 * lw_experiment_NAME, and the build lists them. */
#ifndef LW_EXPERIMENTS_EXPERIMENT_H
#define LW_EXPERIMENTS_EXPERIMENT_H

#include "experiments/claims/claim.h"

typedef struct lw_replicate lw_replicate;

/* What takes the effect away. The replicate's functions apply the first three by themselves. */
typedef enum {
    LW_NO_CONTROL,
    LW_UNTRAINED,       /* training makes one update, of no size */
    LW_RANDOM_WEIGHTS,  /* the same, and a recipe's zero weights give way to the default ones */
    LW_SHUFFLED_LABELS, /* in the kernel analysis */
    LW_SWITCHED_OFF,    /* by the experiment's own code */
} lw_control;

typedef struct {
    const char *name;  /* the figure or table in the thesis, "3.3" or "table-5.1"; or a word */
    const char *title; /* one line */
    const char *needs; /* the data sets, as `data fetch` names them; NULL for none */

    /* Measures each claim's quantity for one seed, and draws the figures. */
    lw_status (*run)(lw_replicate *rep, lw_error *err);

    const lw_claim *claims; /* at most LW_MOST_CLAIMS, and then {0} */
    lw_control control;
    const char *control_text; /* a sentence; NULL if the kind of control says it all */
    int seeds;                /* 0 for LW_FEWEST_SEEDS */

    /* Sentences for the page. Stored measurements go by the text of their size, so change it with
     * the recipe. `full_size` is what --full runs; NULL if that is no larger. */
    const char *size, *full_size;
    const char *settings; /* those that the paper leaves open; may be NULL */
} lw_experiment;

#define LW_EXACT_SIZE "Exact, and the same for every seed."

static inline int lw_claim_count(const lw_experiment *experiment) {
    int count = 0;
    while (experiment->claims[count].statement) count++;
    return count;
}

#endif
