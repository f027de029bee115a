/* Figure 4.16: the even layers of a stack have local filters again. */
#include "experiments/boltzmann/models.h"

#define LOCAL(stack)                                                                               \
    {                                                                                              \
        "In the " stack                                                                            \
        " stack, the filters of layer 2 are more local than those of layers 1 and 3",              \
            "fall in the locality of 4.11 from it to the higher of them, " stack, LW_CLEAR_CHANGE  \
    }

static const lw_claim claims[] = {LOCAL("PCD"), LOCAL("CD-1"), LOCAL("tied"), {0}};

static lw_status run(lw_replicate *rep, lw_error *err) {
    for (lw_image_set_name which = LW_DIGITS; which <= LW_CHARACTERS; which++) {
        lw_image_set set;
        if (!lw_rep_uses_set(rep, which)) continue;
        LW_TRY(lw_rep_image_set(rep, which, &set, err));
        for (lw_boltzmann_model m = LW_PCD_STACK; m <= LW_TIED_STACK; m++) {
            const char *title = lw_rep_text(rep, "%s, %s", set.title, lw_boltzmann_titles[m]);
            lw_trained stack;
            lw_by_layer locality = {LW_COUNT(lw_layer_names)};
            lw_page_heading(rep->page, "%s", title);
            LW_TRY(lw_rep_boltzmann(rep, &set, rep->control ? LW_PCD_STACK : m, LW_USUAL_RATE,
                                    &stack, err));
            for (int l = 1; l < locality.count; l++)
                LW_TRY(lw_rep_filters(rep, stack.model, l, title, &locality.values[l], err));
            if (which == LW_DIGITS)
                lw_rep_claim(rep, (int)m - LW_PCD_STACK, lw_oscillation(locality));
        }
    }
    return LW_OK;
}

const lw_experiment lw_experiment_stack_filters = {
    "4.16",
    "The even layers of a stack have local filters again",
    "mnist",
    run,
    claims,
    LW_RANDOM_WEIGHTS,
    "The stacks have random weights, and none is tied.",
    LW_BOLTZMANN_SIZES,
    .settings = "As in 4.11."};
