/* Figure 3.2: gradient descent on y = w2 w1 x, for x = t = 1. */
#include <math.h>

#include "experiments/lab.h"
#include "graph/graph.h"

enum { STARTS = 8, STEPS = 200, CONTOUR_POINTS = 60 };

static const double RATE = 0.05, EDGE = 1.4;

static lw_status descend(lw_lab *lab, double first[STEPS], double second[STEPS], lw_error *err) {
    lw_graph *graph = lw_graph_in(&lab->pool, NULL);
    if (!graph) return lw_fail_memory(err);
    lw_node w1 = lw_graph_parameter(graph, 1, 1, 0), w2 = lw_graph_parameter(graph, 1, 1, 0);
    lw_node one = lw_graph_input(graph, 1);
    lw_node y = lw_graph_multiply(graph, w2, lw_graph_multiply(graph, w1, one));
    LW_TRY(lw_graph_plan(graph, 1, lw_graph_loss(graph, y, one, LW_LOSS_SQUARED), err));
    *lw_graph_values(graph, one, NULL) = 1;
    *lw_graph_values(graph, w1, NULL) = (float)first[0];
    *lw_graph_values(graph, w2, NULL) = (float)second[0];
    for (int step = 1; step < STEPS; step++) {
        lw_graph_step(graph, RATE);
        first[step] = *lw_graph_values(graph, w1, NULL);
        second[step] = *lw_graph_values(graph, w2, NULL);
    }
    return LW_OK;
}

/* The error is the same wherever the product of the weights is. */
static void draw_contours(lw_figure *figure) {
    for (int level = 1; level <= 5; level++) {
        double x[CONTOUR_POINTS], y[CONTOUR_POINTS], product = level / 5.0;
        for (int i = 0; i < CONTOUR_POINTS; i++) {
            x[i] = product / EDGE + (EDGE - product / EDGE) * i / (CONTOUR_POINTS - 1);
            y[i] = product / x[i];
        }
        lw_figure_add(figure, (lw_series){level == 5 ? "no error" : NULL, LW_LINE, CONTOUR_POINTS,
                                          x, y, .guide = level < 5});
    }
}

static lw_status run(lw_lab *lab, lw_error *err) {
    double first[STARTS][STEPS], second[STARTS][STEPS], before = INFINITY, after = 0;
    int fair = 0;
    for (int i = 0; i < STARTS; i++) {
        first[i][0] = second[i][0] = 0.02;
        (i % 2 ? first : second)[i][0] = 0.2 * (1 + floor(i / 2.0));
        LW_TRY(descend(lab, first[i], second[i], err));
        fair += (first[i][1] - first[i][0] > second[i][1] - second[i][0]) ==
                (first[i][0] < second[i][0]);
        before = fmin(before, fabs(log(first[i][0] / second[i][0])));
        after = fmax(after, fabs(log(first[i][STEPS - 1] / second[i][STEPS - 1])));
    }
    lw_figure figure = {"Descent from unequal weights", .x = {"w1", .high = EDGE},
                        .y = {"w2", .high = EDGE}};
    draw_contours(&figure);
    for (int i = 0; i < STARTS; i++)
        lw_figure_add(&figure, (lw_series){NULL, LW_LINE, STEPS, first[i], second[i], .colour = 2});
    lw_lab_figure(lab, &figure);
    lw_lab_number(lab, exp(after), "largest final ratio");
    lw_lab_claim(lab, fair == STARTS, "The smaller weight gets the larger update",
                 "from %d of %d starts", fair, STARTS);
    lw_lab_claim(lab, after < before, "The layers come to share the load",
                 "ratios of at least %.0f end at %.2f or less", exp(before), exp(after));
    return LW_OK;
}

const lw_experiment lw_experiment_fair_layers = {
    "3.2", "Descent evens out the layers of a linear network", NULL, run};
