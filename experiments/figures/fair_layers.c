/* Figure 3.2: gradient descent on y = w2 w1 x, for x = t = 1. */
#include <math.h>

#include "experiments/replicate.h"
#include "graph/graph.h"

enum { STARTS = 8, STEPS = 200, CONTOUR_POINTS = 60 };

static const double RATE = 0.05, EDGE = 1.4;

static lw_status descend(lw_replicate *rep, double first[STEPS], double second[STEPS],
                         lw_error *err) {
    lw_graph *graph = lw_graph_in(&rep->pool, NULL);
    if (!graph) return lw_fail_memory(err);
    lw_node w1 = lw_graph_parameter(graph, 1, 1, 0), w2 = lw_graph_parameter(graph, 1, 1, 0);
    lw_node one = lw_graph_input(graph, 1);
    lw_node hidden = lw_graph_multiply(graph, w1, one);
    lw_node y =
        rep->control ? lw_graph_add(graph, w2, hidden) : lw_graph_multiply(graph, w2, hidden);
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

enum { UPDATE, BALANCE };

static const lw_claim claims[] = {
    [UPDATE] = {"The smaller weight gets the larger update",
                "least fall from its first update to the other's", LW_CLEAR_CHANGE},
    [BALANCE] = {"The weights tend to equalise", "least fall in their difference", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    double first[STARTS][STEPS], second[STARTS][STEPS], update = 1, balance = 1;
    lw_random random = lw_random_stream(rep->seed, "starts", 0);
    for (int i = 0; i < STARTS; i++) {
        double *small = (i % 2 ? first : second)[i], *large = (i % 2 ? second : first)[i];
        small[0] = 0.1 * lw_random_uniform(&random);
        large[0] = 0.2 + 0.6 * lw_random_uniform(&random);
        LW_TRY(descend(rep, first[i], second[i], err));
        update = fmin(update, lw_fall(small[1] - small[0], large[1] - large[0]));
        balance =
            fmin(balance, lw_fall(large[0] - small[0], fabs(large[STEPS - 1] - small[STEPS - 1])));
    }
    lw_figure figure = {"Descent from unequal weights", .x = {"w1", .high = EDGE},
                        .y = {"w2", .high = EDGE}};
    draw_contours(&figure);
    for (int i = 0; i < STARTS; i++)
        lw_figure_add(&figure, (lw_series){NULL, LW_LINE, STEPS, first[i], second[i], .colour = 2});
    lw_rep_figure(rep, &figure);
    lw_rep_claim(rep, UPDATE, update);
    lw_rep_claim(rep, BALANCE, balance);
    return LW_OK;
}

const lw_experiment lw_experiment_fair_layers = {
    "3.2",
    "Descent evens out the layers of a linear network",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The weights are added, not multiplied.",
    10,
    "Eight starts, 200 steps.",
    .settings = "One weight starts below 0.1, the other from 0.2 to 0.8; the rate is 0.05."};
