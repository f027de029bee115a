/* Sparse coding: each row x gets the code that minimises |x - code atoms|^2 / 2 + penalty |code|_1,
 * and the atoms are learned online (Mairal et al. 2010). All in float32, with padded rows. */
#ifndef LW_MODEL_FACTOR_DICTIONARY_H
#define LW_MODEL_FACTOR_DICTIONARY_H

#include "base/random.h"
#include "data/matrix.h"

typedef struct {
    lw_matrix atoms; /* rows of length 1 */
    lw_matrix gram;  /* their products */
    double penalty;
} lw_dictionary;

/* Brings the atoms to length 1, and renews `gram`. */
void lw_dictionary_refresh(const lw_dictionary *dictionary);

typedef struct {
    double squares, sizes; /* of the residuals, and the codes' |.|_1 */
    int64_t used;          /* coefficients that are not 0 */
} lw_code_sums;

/* Fills `codes`, to within `tolerance` times the penalty. `fields` is scratch of the same shape. */
void lw_dictionary_encode(const lw_dictionary *dictionary, lw_matrix x, double tolerance,
                          lw_matrix fields, lw_matrix codes);

/* Adds a block of codes, and their residuals x - code atoms. */
void lw_code_sums_add(lw_code_sums *sums, lw_matrix codes, lw_matrix residuals);

/* Running means of code' code and of code' x, which are all that the atoms' update needs. */
typedef struct {
    lw_matrix code_products, input_products;
} lw_dictionary_statistics;

/* Takes in a batch with the weight `share`. */
void lw_dictionary_accumulate(const lw_dictionary_statistics *memory, lw_matrix x, lw_matrix codes,
                              double share);

/* One pass of block coordinate descent over the atoms. `spare` is one row like theirs. */
void lw_dictionary_update(const lw_dictionary *dictionary, const lw_dictionary_statistics *memory,
                          float *spare);

/* Gives atoms that are hardly used, or that repeat another, a new start at random residuals. */
void lw_dictionary_restart_unused(const lw_dictionary *dictionary,
                                  const lw_dictionary_statistics *memory, lw_matrix residuals,
                                  lw_random *random);

#endif
