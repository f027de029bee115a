#include "io/write/make_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

lw_status lw_folder_make(const char *path, lw_error *err) {
    char *above = strdup(path);
    if (!above) return lw_fail_memory(err);
    for (char *slash = above; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(above, 0777); /* a failure shows below */
    }
    free(above);
    struct stat about;
    if (mkdir(path, 0777) != 0 &&
        !(errno == EEXIST && stat(path, &about) == 0 && S_ISDIR(about.st_mode)))
        return lw_fail_system(err, path, "make the folder");
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0
               ? LW_OK
               : lw_fail_system(err, path, "write in the folder");
}
