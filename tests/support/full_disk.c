#include "full_disk.h"

#include "harness.h"

#include <signal.h>

rlim_t limit_file_size(rlim_t bytes)
{
    struct rlimit usual;
    assert_true(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_true(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}) == 0);
    return usual.rlim_cur;
}
