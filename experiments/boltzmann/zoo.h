/* The trained machines that several figures of chapter 4 share, and what is measured on them. */
#ifndef LW_EXPERIMENTS_BOLTZMANN_ZOO_H
#define LW_EXPERIMENTS_BOLTZMANN_ZOO_H

#include "experiments/boltzmann/corpus.h"

typedef struct {
    lw_model *model;
    const json_t *history; /* the training log */
} lw_trained;

/* Trains a model, and keeps it with its log as OUT/models/NAME-SEED.safetensors and .json. If those
 * are there already it takes them instead. Either way the page says how long it was trained. */
lw_status lw_zoo_train(lw_lab *lab, const char *name, const char *kind,
                       const lw_train_config *config, const char *words, lw_trained *trained,
                       lw_error *err);

typedef enum { LW_ZOO_DBM, LW_ZOO_PCD, LW_ZOO_CD, LW_ZOO_TIED } lw_zoo_model;

extern const char *const lw_zoo_titles[], *const lw_zoo_layer_names[];

/* The models of appendix A.2.2. The tied stack has no log. */
lw_status lw_zoo_thesis(lw_lab *lab, const lw_corpus *corpus, lw_zoo_model which,
                        lw_trained *trained, lw_error *err);

/* The same on MNIST at another learning rate, with half the units and fewer updates. */
enum { LW_ZOO_RATES = 3 };
extern const double lw_zoo_rates[LW_ZOO_RATES];
lw_status lw_zoo_at_rate(lw_lab *lab, const lw_corpus *corpus, lw_zoo_model which, double rate,
                         lw_trained *trained, lw_error *err);

/* The four ways of section 4.2.2 to turn inputs into layers. */
enum { LW_ZOO_ENCODERS = 4 };
extern const struct lw_zoo_encoder {
    const char *title, *inference;
    lw_zoo_model model;
} lw_zoo_encoders[LW_ZOO_ENCODERS];

/* A figure for the input and each hidden layer. */
typedef struct {
    int count;
    double values[5];
} lw_by_layer;

/* The kernel analysis of every layer, on 5 subsamples of 1000. Here and in the similarity the
 * inputs stay grey: drawing bits would add noise to every layer, the input among them. */
lw_status lw_zoo_analyze(lw_lab *lab, const lw_model *model, const char *inference,
                         const lw_array *inputs, const lw_array *labels, lw_result **analysis,
                         lw_error *err);
lw_by_layer lw_zoo_errors(const lw_result *analysis, int64_t rank);

/* Each layer's similarity s(d) to the input. */
lw_status lw_zoo_similarity(lw_lab *lab, const lw_model *model, const lw_array *inputs,
                            lw_by_layer *similarity, lw_error *err);

/* How far layer 2 stands above the higher of its neighbours. */
static inline double lw_zoo_oscillation(lw_by_layer similarity) {
    return similarity.values[2] - LW_MAX(similarity.values[1], similarity.values[3]);
}

/* An empty figure with the layers along its x axis, and a line for it that is also recorded. */
lw_figure lw_zoo_layer_figure(const char *title, const char *y_label);
void lw_zoo_add_layers(lw_lab *lab, lw_figure *figure, const char *name, lw_by_layer figures);

/* One item of a list in each entry of a log, such as a layer's "layer_interaction". */
double *lw_zoo_column(lw_lab *lab, const json_t *history, const char *key, int index);

/* Adds the interaction number of a layer against the updates, and returns its last value. */
double lw_zoo_add_interaction(lw_lab *lab, lw_figure *figure, const json_t *history, int layer,
                              lw_series style);

/* Shows the first filters of a layer, from 1, and gives their mean share of weight near their peak.
 */
lw_status lw_zoo_filters(lw_lab *lab, const lw_model *model, int layer, const char *title,
                         double *locality, lw_error *err);

#endif
