#include "cpu_quota.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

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

static int whole_cores(long quota, long period)
{
    return quota > 0 && period > 0 ? (int)MAX(quota / period, 1) : INT_MAX;
}

static int version_1_quota(const char *group)
{
    return whole_cores(read_number("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", 0),
                       read_number("/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", 0));
}

static int version_2_quota(const char *group)
{
    return whole_cores(read_number("/sys/fs/cgroup", group, "cpu.max", 0),
                       read_number("/sys/fs/cgroup", group, "cpu.max", 1));
}

/* Shortens `group` down to the root, which is where a container sees its own limit. */
static int tightest_quota(char *group, int (*quota_of)(const char *))
{
    int cores = quota_of(group);
    for (char *slash = strrchr(group, '/'); slash; slash = strrchr(group, '/')) {
        *slash = '\0';
        const int above = quota_of(group);
        cores = MIN(cores, above);
    }
    return cores;
}

/* A line of /proc/self/cgroup is "id:controllers:group"; version 2 lists no controllers. */
static int quota_of_line(char *line)
{
    (void)strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    char *group = strsep(&line, "\n");
    if (!group)
        return INT_MAX;
    if (*controllers == '\0')
        return tightest_quota(group, version_2_quota);
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return tightest_quota(group, version_1_quota);
    return INT_MAX;
}

int wf_cpu_quota(void)
{
    int cores = INT_MAX;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return cores;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        const int quota = quota_of_line(line);
        cores = MIN(cores, quota);
    }
    (void)fclose(file);
    return cores;
}
