/* Training and using models within a replicate, with options as words and results as structs. */
#ifndef LW_EXPERIMENTS_TRAINING_H
#define LW_EXPERIMENTS_TRAINING_H

#include "experiments/replicate.h"

enum { LW_LOGGED_LAYERS = 5 };

/* Each array has `count` entries, in the replicate's pool; NaN where the kind logs no such thing.
 */
typedef struct {
    int64_t count;
    double *steps;
    double *auc, *log_likelihood; /* what a monitor has added under these names */
    struct {
        double *interaction, *weight_norm;                      /* Boltzmann machines */
        double *activation_mean, *activation_sd, *gradient_rms; /* networks */
    } layers[LW_LOGGED_LAYERS];
} lw_training_log;

/* Trains a model of this kind, unless the control says not to. `log` may be NULL. */
lw_status lw_rep_train(lw_replicate *rep, const char *kind, const lw_train_config *config,
                       lw_model **model, lw_training_log *log, lw_error *err, const char *words,
                       ...) LW_PRINTF(7, 8);

/* The same, through a cache in OUT/models. A model is taken from there only if the program's
 * version, the kind, every option with the seed, the data and the starting model are the same.
 * `name` is part of that key too, and must tell apart monitors that change the result. */
lw_status lw_rep_train_cached(lw_replicate *rep, const char *name, const char *kind,
                              const lw_train_config *config, lw_model **model, lw_training_log *log,
                              lw_error *err, const char *words, ...) LW_PRINTF(8, 9);

lw_status lw_rep_encode(lw_replicate *rep, const lw_model *model, const lw_array *inputs,
                        const lw_layers **layers, lw_error *err, const char *words, ...)
    LW_PRINTF(6, 7);

/* NaN for what the model does not give. */
typedef struct {
    double error; /* the share misclassified */
    double log_likelihood, reverse_log_likelihood;
    double objective; /* of sparse coding */
} lw_model_scores;

lw_status lw_rep_score(lw_replicate *rep, const lw_model *model, const lw_array *inputs,
                       const lw_array *labels, lw_model_scores *scores, lw_error *err,
                       const char *words, ...) LW_PRINTF(7, 8);

#endif
