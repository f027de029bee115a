/* The progress bar on standard error, and Ctrl-C. */
#ifndef LW_CLI_PROGRESS_H
#define LW_CLI_PROGRESS_H

#include <stdbool.h>

#include <layerwise/options.h>

typedef struct {
    bool visible, drawn;
    char stage[64];
    double started, share;
} cli_progress;

/* Attaches the bar to `options`; it shows only on a terminal. From here on, Ctrl-C or SIGTERM
 * cancels the running job, and a second one ends the program at once. */
void cli_progress_attach(cli_progress *progress, lw_options *options, bool quiet);
void cli_progress_erase(cli_progress *progress);

/* The signal that asked the program to stop, or 0. */
int cli_interruption(void);

#endif
