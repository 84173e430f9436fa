#include "quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Word number `index` of a group's file. Not positive if it is absent or says "no limit". */
static long read_number(const char *mount, const char *group, const char *name, int index)
{
    char path[PATH_MAX], words[2][32] = {"", ""};
    if (snprintf(path, sizeof path, "%s%s/%s", mount, group, name) >= (int)sizeof path)
        return 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const int count = fscanf(file, "%31s %31s", words[0], words[1]);
    (void)fclose(file);
    return index < count ? strtol(words[index], NULL, 10) : 0;
}

/* A group's own limit, or LONG_MAX. */
typedef long group_limit(const char *group, bool is_version_1);

static long limit_of_cores(const char *group, bool is_version_1)
{
    const long quota = is_version_1
                           ? read_number("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", 0)
                           : read_number("/sys/fs/cgroup", group, "cpu.max", 0);
    const long period = is_version_1
                            ? read_number("/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", 0)
                            : read_number("/sys/fs/cgroup", group, "cpu.max", 1);
    return quota > 0 && period > 0 ? MAX(quota / period, 1) : LONG_MAX;
}

static long limit_of_memory(const char *group, bool is_version_1)
{
    const long bytes = is_version_1
                           ? read_number("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes", 0)
                           : read_number("/sys/fs/cgroup", group, "memory.max", 0);
    return bytes > 0 ? bytes : LONG_MAX;
}

/* Shortens `group` down to the root, which is where a container sees its own limit. */
static long tightest_above(char *group, bool is_version_1, group_limit *limit_of)
{
    long tightest = limit_of(group, is_version_1);
    for (char *slash = strrchr(group, '/'); slash; slash = strrchr(group, '/')) {
        *slash = '\0';
        const long above = limit_of(group, is_version_1);
        tightest = MIN(tightest, above);
    }
    return tightest;
}

/* A line of /proc/self/cgroup is "id:controllers:group"; version 2 lists no controllers. */
static long limit_of_line(char *line, const char *controller, group_limit *limit_of)
{
    (void)strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    char *group = strsep(&line, "\n");
    if (!group)
        return LONG_MAX;
    if (*controllers == '\0')
        return tightest_above(group, false, limit_of);
    while (controllers)
        if (strcmp(strsep(&controllers, ","), controller) == 0)
            return tightest_above(group, true, limit_of);
    return LONG_MAX;
}

static long lower_to_limit(long most, const char *controller, group_limit *limit_of)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return most;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        const long limit = limit_of_line(line, controller, limit_of);
        most = MIN(most, limit);
    }
    (void)fclose(file);
    return most;
}

int wf_cpu_quota(void)
{
    return (int)lower_to_limit(INT_MAX, "cpu", limit_of_cores);
}

int64_t wf_memory_quota(void)
{
    static _Atomic int64_t bytes;
    if (bytes == 0)
        bytes = lower_to_limit(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), "memory",
                               limit_of_memory);
    return bytes;
}
