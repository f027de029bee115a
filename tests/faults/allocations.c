/* Runs each line of commands.txt once for each place at which it allocates, with no memory there.
 * The run must end in LW_ERR_MEMORY with a message, or print and write what a clean run does; it
 * must not crash, leak, or leave a damaged or temporary file.
 *
 *   allocations TESTS_FOLDER [DEPTH [once|lasting [TEXT]]]
 *
 * A larger DEPTH tells more chains of calls apart, "lasting" fails all later allocations too, and
 * TEXT picks the commands that hold it. */
#include <ftw.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/faults/heap.h"
#include "tests/faults/run.h"

enum { USUAL_DEPTH = 6, MOST_FAULTS = 4, PATIENCE_SECONDS = 120 };
enum { SOUND = 0, UNUSABLE = 3 }; /* how a child ends, besides a fault's 1 or a signal */

void __sanitizer_set_death_callback(void (*callback)(void));

/* Reusing memory saves page faults, and a short quarantine still spans most runs. */
LW_VISIBLE const char *__asan_default_options(void) {
    return "quarantine_size_mb=2:allocator_release_to_os_interval_ms=-1:malloc_context_size=6:"
           "handle_abort=1:print_suppressions=0";
}

/* The sanitizer overlooks what the dynamic loader keeps only if that calls its malloc directly. */
LW_VISIBLE const char *__lsan_default_suppressions(void) {
    return "leak:ld-linux";
}

static outcome clean, starved;
static heap_site site;
static bool lasting;

static void fail_site(void) {
    heap_fail(site, lasting);
}

static bool is_clean(const written *file) {
    for (int i = 0; i < clean.file_count; i++)
        if (strcmp(file->name, clean.files[i].name) == 0) return file->hash == clean.files[i].hash;
    return false;
}

/* Logs and checkpoints rightly hold the state at which a run ended. */
static bool may_remain(const written *file) {
    const char *ending = strrchr(file->name, '.');
    return is_clean(file) || file->hash == hash_of_file(file->name) ||
           (ending && (strcmp(ending, ".log") == 0 || strcmp(ending, ".checkpoint") == 0));
}

/* An analysis does without a checkpoint that it cannot use or keep, and says so in its notes. */
static const char *figures_of(const outcome *run) {
    const char *notes = clock_tick > 0 ? strstr(run->printed, "\"notes\"") : NULL;
    return notes ? notes + strcspn(notes, "]") : run->printed;
}

static const char *fault_of(const outcome *run) {
    if (run->leaked) return "a leak";
    if (run->exit_status == EXIT_SUCCESS) {
        if (strcmp(figures_of(run), figures_of(&clean)) != 0) return "other output";
        for (int i = 0; i < run->file_count; i++)
            if (!is_clean(&run->files[i])) return "another file";
        return run->file_count == clean.file_count ? NULL : "a missing file";
    }
    if (run->exit_status != EXIT_FAILURE || run->err.status != LW_ERR_MEMORY ||
        !strstr(run->complaint, "memory"))
        return "a wrong error";
    if (*run->printed && strcmp(run->printed, clean.printed) != 0) return "partial output";
    for (int i = 0; i < run->file_count; i++)
        if (!may_remain(&run->files[i])) return "a damaged or stray file";
    return NULL;
}

/* Returns at the first fault, since a leak would be found again and again. */
static int try_sites(const char **words, bool skipped) {
    const heap_site *sites;
    clock_t started = clock();
    run_command(words, heap_rest, skipped, &clean);
    /* A build may lack a format. */
    if (clean.exit_status != EXIT_SUCCESS && strstr(clean.complaint, "this build reads neither"))
        return SOUND;
    if (clean.exit_status == EXIT_SUCCESS && skipped) return SOUND;
    run_command(words, heap_survey, false, &starved);
    if (clean.exit_status != EXIT_SUCCESS || fault_of(&starved)) {
        fprintf(stderr, "FAULT: a clean run fails, leaks or varies. %s\n", clean.complaint);
        return UNUSABLE;
    }
    int64_t count = heap_sites(&sites);
    for (int64_t i = 0; i < count; i++) {
        site = sites[i];
        alarm(PATIENCE_SECONDS);
        run_command(words, fail_site, false, &starved);
        if (!fault_of(&starved)) continue;
        fprintf(stderr, "FAULT: %s. %s\n", fault_of(&starved), starved.complaint);
        heap_explain();
        return EXIT_FAILURE;
    }
    run_command(words, heap_rest, true, &clean);
    fprintf(stderr, "    %d places, %.2f s\n", (int)count,
            (double)(clock() - started) / CLOCKS_PER_SEC);
    return SOUND;
}

static int remove_one(const char *path, __attribute__((unused)) const struct stat *about,
                      __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *walk) {
    return remove(path);
}

/* Each child goes on from the place at which the last one found a fault. */
static int count_faults(char *line, bool skipped) {
    const char *words[MOST_WORDS + 1] = {"layerwise"};
    int count = 1, faults = 0, status;
    if (!skipped) fputs(line, stderr);
    clock_tick = strstr(line, "analysis.checkpoint") ? 1 : 0;
    for (char *word; count < MOST_WORDS && (word = strsep(&line, " \n"));)
        if (*word) words[count++] = word;
    do {
        nftw("out", remove_one, 4, FTW_DEPTH | FTW_PHYS);
        mkdir("out", 0700);
        pid_t child = fork();
        if (child == 0) _exit(try_sites(words, skipped));
        if (child < 0 || waitpid(child, &status, 0) < 0) abort();
        if (WIFSIGNALED(status)) fprintf(stderr, "FAULT: %s\n", strsignal(WTERMSIG(status)));
        faults += status != 0;
    } while (status != 0 && WEXITSTATUS(status) != UNUSABLE && faults < MOST_FAULTS);
    return faults;
}

int __wrap_main(int count, char **arguments) {
    char folder[] = "allocations-XXXXXX", tests[PATH_MAX], line[1024];
    if (count < 2 || !realpath(arguments[1], tests) || !mkdtemp(folder) || chdir(folder) != 0 ||
        symlink(tests, "tests") != 0)
        return EXIT_FAILURE;
    setenv("XDG_CACHE_HOME", "out", 1);
    omp_set_num_threads(1);
    heap_prepare(count > 2 ? (int)strtol(arguments[2], NULL, 10) : USUAL_DEPTH);
    lasting = count > 3 && strcmp(arguments[3], "lasting") == 0;
    __sanitizer_set_death_callback(heap_explain);
    FILE *commands = fopen("tests/faults/commands.txt", "re");
    if (!commands || !make_inputs()) return EXIT_FAILURE;
    int faults = 0;
    while (fgets(line, sizeof line, commands))
        if (*line != '#' && *line != '\n')
            faults += count_faults(line, count > 4 && !strstr(line, arguments[4]));
    fclose(commands);
    fprintf(stderr, "%d faults\n", faults);
    return chdir("..") != 0 || nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS) != 0 || faults > 0;
}
