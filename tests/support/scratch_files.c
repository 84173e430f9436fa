#include "scratch_files.h"

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void remove_path(void *path)
{
    (void)remove(path);
}

const char *scratch_path(const char *name)
{
    const char *root = getenv("TMPDIR");
    char *folder = text("%s/weft-test-XXXXXX", root ? root : "/tmp");
    expect(mkdtemp(folder), "cannot make %s", folder);
    defer(remove_path, folder);
    char *path = text("%s/%s", folder, name);
    defer(remove_path, path);
    return path;
}

const char *scratch_binary_file(const char *name, const void *content, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    expect(file, "cannot make %s", path);
    const bool is_written = fwrite(content, 1, size, file) == size;
    expect(fclose(file) == 0 && is_written, "cannot write %s", path);
    return path;
}

const char *scratch_file(const char *name, const char *content)
{
    return scratch_binary_file(name, content, strlen(content));
}

char *file_content(const char *path)
{
    struct stat status;
    expect(stat(path, &status) == 0, "%s is missing", path);
    const size_t size = (size_t)status.st_size;
    char *content = scratch(status.st_size + 1, 1);
    FILE *file = fopen(path, "r");
    expect(file, "cannot open %s", path);
    const bool is_read = fread(content, 1, size, file) == size;
    expect(fclose(file) == 0 && is_read, "cannot read %s", path);
    return content;
}
