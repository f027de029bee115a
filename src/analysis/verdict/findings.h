/* What the course of the score through the layers shows, in plain words. */
#ifndef LW_ANALYSIS_VERDICT_FINDINGS_H
#define LW_ANALYSIS_VERDICT_FINDINGS_H

#include "analysis/verdict/verdict.h"

/* Adds to the result's "findings". docs/reading-results.md states each rule. */
void lw_findings_add(const lw_verdict *verdict, lw_result *result);

#endif
