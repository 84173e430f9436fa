/* How the ranks of a node divide its GPUs. */
#include "harness.h"

#include "devices.h"

/* How many ranks take each of the node's GPUs, as a string of digits. */
static const char *count_users(int64_t gpus, int visible, int ranks)
{
    char *users = text("%.*s", visible, "0000000000000000");
    for (int rank = 0; rank < ranks; rank++) {
        const wf_device_list list =
            wf_choose_devices(gpus, visible, 0, &(wf_neighbours){rank, ranks, 1, true});
        for (int i = 0; i < list.count; i++)
            users[list.number[i]]++;
    }
    return users;
}

static void ranks_divide_the_gpus_evenly(void **state)
{
    (void)state;
    assert_string_equal(count_users(0, 8, 8), "11111111");
    assert_string_equal(count_users(2, 8, 4), "11111111");
    assert_string_equal(count_users(WF_ALL, 8, 2), "11111111");
    assert_string_equal(count_users(WF_ALL, 8, 1), "11111111");
    assert_string_equal(count_users(0, 8, 2), "10001000");
    assert_string_equal(count_users(0, 2, 6), "33");
    assert_string_equal(count_users(WF_ALL, 2, 4), "22");
    assert_string_equal(count_users(3, 2, 1), "00");
}

static void a_rank_that_chose_its_gpu_keeps_it(void **state)
{
    (void)state;
    const wf_device_list list = wf_choose_devices(0, 8, 5, &(wf_neighbours){1, 4, 1, false});
    expect_true(list.count == 1 && list.number[0] == 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(ranks_divide_the_gpus_evenly),
                                       TEST(a_rank_that_chose_its_gpu_keeps_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
