#include "quick_start.h"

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

/* Starting and joining more lanes takes longer than a tiny solve. Of two words with one key, the
 * later counts, so this is only a default. */
static void limit_lanes_if_tiny(const cli_request *request)
{
    const char *given = getenv("WEFT_OPTIONS");
    char *options = NULL;
    if (request->command == COMMAND_BENCH || !is_tiny(request->matrix) ||
        asprintf(&options, "workers=1 %s", given ? given : "") < 0)
        return;
    (void)setenv("WEFT_OPTIONS", options, 1);
    free(options);
}

/* StarPU counts the GPUs even if it uses none, which wakes each of them. */
static void hide_gpus(void)
{
    (void)setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    (void)setenv("HIP_VISIBLE_DEVICES", "-1", 1);
}

void quicken_start(const cli_request *request)
{
    if (ranks_count() > 1)
        return;
    limit_lanes_if_tiny(request);
    if (request->names_cpu)
        hide_gpus();
}
