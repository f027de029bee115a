#include "model/boltzmann/classes.h"

#include <math.h>
#include <string.h>

/* A class whose probability is this near to right adds nothing that a float would keep. */
static const double NEGLIGIBLE = 1e-6;

lw_classifier lw_classifier_new(const lw_machine *machine, lw_pool *pool) {
    int64_t hidden = machine->layers[1].size, classes = machine->layers[2].size;
    return (lw_classifier){
        .biases = lw_matrix_new(pool, LW_FLOAT32, classes, hidden),
        .fields = lw_matrix_new(pool, LW_FLOAT32, classes, hidden),
        .indicators = lw_matrix_new(pool, LW_FLOAT32, 2, classes),
        .scores = LW_NEW(pool, float, classes),
        .expected = LW_NEW(pool, float, hidden),
    };
}

/* After this, the machine's parameters may change without harm. */
static void copy_parameters(lw_classifier *classifier, lw_chains *chains) {
    const lw_machine *machine = chains->machine;
    for (int64_t j = 0; j < classifier->biases.columns; j++)
        for (int64_t c = 0; c < classifier->biases.rows; c++)
            lw_floats(classifier->biases, c)[j] =
                machine->layers[1].bias[j] + lw_floats(machine->links[1].weights, j)[c];
    lw_chains_input_from_below(chains, 1);
}

/* Leaves each class's field in `fields`, and returns log p(`known` | input). */
static double posterior(lw_classifier *classifier, const lw_chains *chains, const float *label_bias,
                        int64_t row, int64_t known, float *probabilities) {
    const lw_unit_layer *hidden = &chains->machine->layers[1], *label = hidden + 1;
    double first = 0;
    for (int64_t c = 0; c < label->size; c++) {
        float *field = lw_floats(classifier->fields, c);
        chains->products.loops->add(lw_floats(chains->layers[1].from_below, row), 1,
                                    lw_floats(classifier->biases, c), hidden->size, field);
        double score = label_bias[c] + hidden->kind->log_partition(hidden, field);
        if (c == 0) first = score;
        classifier->scores[c] = (float)(score - first);
    }
    label->kind->mean(label, classifier->scores, probabilities);
    return classifier->scores[known] - label->kind->log_partition(label, classifier->scores);
}

void lw_classifier_predict(lw_classifier *classifier, lw_chains *chains, lw_matrix probabilities) {
    copy_parameters(classifier, chains);
    for (int64_t i = 0; i < chains->rows; i++)
        posterior(classifier, chains, chains->machine->layers[2].bias, i, 0,
                  lw_floats(probabilities, i));
}

static void learn_row(lw_classifier *classifier, lw_chains *chains, int64_t row, int64_t known,
                      double rate, lw_gradient *gradient) {
    const lw_unit_layer *hidden = &chains->machine->layers[1];
    const float *probabilities = lw_floats(chains->layers[2].field, row);
    float *truth = lw_floats(chains->layers[1].mean, row), *label = classifier->indicators.data;
    hidden->kind->mean(hidden, lw_floats(classifier->fields, known), truth);
    if (1 - probabilities[known] < NEGLIGIBLE) return;

    memcpy(classifier->expected, truth, hidden->size * sizeof *truth);
    for (int64_t c = 0; c < classifier->fields.rows; c++) {
        double residual = (c == known) - probabilities[c];
        if (fabs(residual) < NEGLIGIBLE) continue;
        float *means = lw_floats(classifier->fields, c);
        hidden->kind->mean(hidden, means, means);
        chains->products.loops->add(classifier->expected, (float)-residual, means, hidden->size,
                                    classifier->expected);
        label[c] = 1;
        lw_gradient_add(gradient, 1, means, label, rate * residual);
        label[c] = 0;
    }
    lw_gradient_contrast(gradient, 0, lw_floats(chains->layers[0].state, row), truth,
                         classifier->expected, rate);
}

double lw_classifier_learn(lw_classifier *classifier, lw_chains *chains, const int64_t *classes,
                           double rate, lw_gradient *gradient) {
    const lw_unit_layer *label = &chains->machine->layers[2];
    float *label_bias = lw_floats(classifier->indicators, 1);
    memcpy(label_bias, label->bias, label->size * sizeof *label_bias);
    copy_parameters(classifier, chains);
    double loss = 0;
    for (int64_t i = 0; i < chains->rows; i++) {
        loss -= posterior(classifier, chains, label_bias, i, classes[i],
                          lw_floats(chains->layers[2].field, i));
        learn_row(classifier, chains, i, classes[i], rate / chains->rows, gradient);
    }
    return loss / chains->rows;
}
