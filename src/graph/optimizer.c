#include "graph/optimizer.h"

#include <math.h>

static const double ADAM_FIRST = 0.9, ADAM_SECOND = 0.999, ADAM_EPSILON = 1e-8;

#define AT(member) offsetof(lw_optimizer, member)

const lw_setting lw_optimizer_table[] = {
    {"optimizer", LW_SET_CHOICE, AT(method), "adam|sgd", "adam", "how gradients become updates"},
    {"momentum", LW_SET_REAL, AT(momentum), "M", NULL,
     "share of the last direction that is kept (default: 0.9 for adam, 0 for sgd)", 0, 0.9999},
    {"weight-decay", LW_SET_REAL, AT(weight_decay), "D", "0",
     "each step shrinks the weights by D times the rate", 0, INFINITY},
    {"clip", LW_SET_REAL, AT(clip), "NORM", "0", "the longest gradient, or 0 for no limit", 0,
     INFINITY},
    {0},
};

int lw_optimizer_moments(const lw_optimizer *optimizer) {
    return optimizer->method == LW_ADAM ? 2 : optimizer->momentum > 0;
}

lw_rule lw_optimizer_rule(const lw_optimizer *optimizer, double rate, int64_t done, bool decays) {
    lw_rule rule = {optimizer->momentum > 0 ? LW_RULE_MOMENTUM : LW_RULE_PLAIN, (float)rate,
                    decays ? (float)(1 - rate * optimizer->weight_decay) : 1,
                    (float)optimizer->momentum};
    if (optimizer->method != LW_ADAM) return rule;
    rule.method = LW_RULE_ADAM;
    if (isnan(optimizer->momentum)) rule.first_decay = (float)ADAM_FIRST;
    rule.second_decay = (float)ADAM_SECOND;
    double first_bias = 1 - pow(rule.first_decay, (double)done + 1);
    double second_bias = sqrt(1 - pow(rule.second_decay, (double)done + 1));
    rule.rate = (float)(rate * second_bias / first_bias);
    rule.epsilon = (float)(ADAM_EPSILON * second_bias);
    return rule;
}

static float *row_or_null(lw_matrix m, int64_t row) {
    return m.data ? lw_matrix_row(m, row) : NULL;
}

void lw_optimizer_apply(const lw_rule *rule, lw_matrix gradient, lw_matrix values,
                        const lw_matrix moments[2]) {
    const lw_flow_loops *loops = lw_simd_flow();
    for (int64_t i = 0; i < values.rows; i++)
        loops->update(rule, lw_matrix_row(gradient, i), values.columns, lw_matrix_row(values, i),
                      row_or_null(moments[0], i), row_or_null(moments[1], i));
}
