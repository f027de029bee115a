#include "cli/progress.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/job.h"

enum { BAR_WIDTH = 24 };

static volatile sig_atomic_t interruption;

static void note_signal(int number) {
    interruption = number;
}

int cli_interruption(void) {
    return interruption;
}

static void draw(cli_progress *progress, const char *stage, double share) {
    if (strncmp(stage, progress->stage, sizeof progress->stage - 1) != 0 ||
        share < progress->share) {
        snprintf(progress->stage, sizeof progress->stage, "%s", stage);
        progress->started = lw_seconds();
    }
    progress->share = share;
    char bar[BAR_WIDTH + 1] = "", left[32] = "";
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    double elapsed = lw_seconds() - progress->started;
    if (share > 0 && elapsed > 0.3) {
        long seconds = (long)(elapsed * (1 - share) / share + 0.5);
        snprintf(left, sizeof left, "  %ld:%02ld left", seconds / 60, seconds % 60);
    }
    fprintf(stderr, "\r%.32s [%s] %3.0f%%%s\033[K", stage, bar, 100 * share, left);
    progress->drawn = true;
}

static int report(void *user, const char *stage, double share) {
    cli_progress *progress = user;
    if (progress->visible) draw(progress, stage, share);
    return interruption;
}

void cli_progress_attach(cli_progress *progress, lw_options *options, bool quiet) {
    *progress = (cli_progress){.visible = !quiet && isatty(STDERR_FILENO)};
    lw_options_set_progress(options, report, progress);
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void cli_progress_erase(cli_progress *progress) {
    if (progress->drawn) fputs("\r\033[K", stderr);
    progress->drawn = false;
}
