#include "tiny.h"

#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILE_BYTES = 100000, MOST_GALLERY_SIZE = 8 };

/* The lanes must be there before the matrix is read. */
static bool is_tiny(const char *name)
{
    static const char gallery[] = "gallery:";
    struct stat file;
    if (strncmp(name, gallery, sizeof gallery - 1) == 0)
        return strtol(strrchr(name, ':') + 1, NULL, 10) <= MOST_GALLERY_SIZE;
    return stat(name, &file) == 0 && S_ISREG(file.st_mode) && file.st_size <= MOST_FILE_BYTES;
}

/* Of two words with one key, the later counts. */
void limit_lanes_if_tiny(const cli_request *request)
{
    const char *given = getenv("WEFT_OPTIONS");
    char *options = NULL;
    if (request->command == COMMAND_BENCH || ranks_count() > 1 || !is_tiny(request->matrix) ||
        asprintf(&options, "workers=1 %s", given ? given : "") < 0)
        return;
    (void)setenv("WEFT_OPTIONS", options, 1);
    free(options);
}
