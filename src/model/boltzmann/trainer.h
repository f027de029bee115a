/* One update of one machine: statistics under the data, less statistics under the model.
 *
 * The model's samples come from contrastive divergence, from persistent chains (Tieleman 2008),
 * from those with fast weights or parallel tempering (Desjardins et al. 2010), or from herding. The
 * update is the centred one of the thesis's algorithm 3. */
#ifndef LW_MODEL_BOLTZMANN_TRAINER_H
#define LW_MODEL_BOLTZMANN_TRAINER_H

#include "model/boltzmann/classes.h"
#include "model/kind.h"

typedef enum { LW_CD, LW_PCD, LW_FAST_PCD, LW_TEMPERED, LW_HERDING } lw_method;
typedef enum { LW_GENERATIVE, LW_DISCRIMINATIVE, LW_HYBRID } lw_objective;

typedef struct {
    int method, objective; /* an lw_method and an lw_objective */
    int64_t gibbs_steps, particles, temperatures;
    int64_t sweeps, branching;
    bool mean_field;     /* for the data's statistics, instead of sampling */
    bool states_only;    /* no means in the statistics: sampling must break the symmetry */
    bool means_suffice;  /* the data's means are exact, and no machine above wants its states */
    bool moving_offsets; /* the offsets follow the means */
    double offset_rate, momentum, weight_decay, fast_rate, fast_decay, generative_weight;
} lw_trainer_settings;

typedef struct {
    lw_machine *machine;
    lw_trainer_settings rules;
    bool labelled; /* the top layer is a label */

    lw_chains data, model;
    lw_gradient gradient;
    lw_classifier classifier;
    lw_machine fast; /* LW_FAST_PCD: the weights plus the fast weights */

    /* LW_TEMPERED: chain p has the rows from p * temperatures on, which swap their levels. */
    float *levels;
    double *beta, *swapped, *weights, *swapped_weights;

    lw_matrix samples; /* the model's visible states at beta = 1 */
    float *scratch, *loss;
} lw_trainer;

/* Bytes that a trainer takes besides the machine. */
double lw_trainer_bytes(const lw_machine *machine, const lw_trainer_settings *rules, int64_t batch);

/* What must last between steps goes on `storage`. Test its pool and its model afterwards. */
void lw_trainer_init(lw_trainer *trainer, lw_machine *machine, const lw_trainer_settings *rules,
                     bool labelled, int64_t batch, lw_storage storage);

/* Returns the loss for the log. The data's chains keep their states for the machine above. */
double lw_trainer_step(lw_trainer *trainer, const lw_step *step, lw_random random);

/* The summed squared error of the input's mean, given the layer above as it stands. */
double lw_reconstruction_error(lw_chains *chains, float *scratch);

#endif
