/* Valid inputs of every kind, for mutations to start from. */
#include "checks.h"

#include "files/petsc.h"

#include <stdio.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define BANNER "%%MatrixMarket "
#define FOUR_TIMES(text) text text text text

static const char *const texts[] = {
    BANNER "matrix coordinate real general\n% note\n3 4 3\n1 1 2.5\n3 4 -1e-3\n2 2 .1D+02\n",
    BANNER
    "matrix coordinate real general\n9 9 32\n" FOUR_TIMES(FOUR_TIMES("1 2 3.25\n9 8 -7\r\n")),
    BANNER "matrix coordinate pattern symmetric\r\n3 3 3\r\n1 1\r\n3 1\r\n\r\n2 3\r\n",
    BANNER "matrix coordinate complex hermitian\r2 2 2\r1 1 1 0\r2 1 0.25-100 -2 # c\r",
    BANNER "matrix coordinate integer skew-symmetric\n2 2 1\n\t2 1 +3",
    BANNER "matrix array real symmetric\n3 3\n1\n2\n3\n4\n5\n0.12345678901234567890123\n",
    BANNER "matrix array complex general\n1 2\n1 2\n3 4\n",
    BANNER "vector coordinate double general\n5 1\n4 1e308\n",
    "\xEF\xBB\xBF# a column\n1\n-2.2250738585072014e-308\n\n3\n",
};

static size_t put_integers(uint8_t *bytes, int width, const int64_t *integers, int count)
{
    for (int i = 0; i < count * width; i++)
        bytes[i] = (uint8_t)((uint64_t)integers[i / width] >> 8 * (width - 1 - i % width));
    return (size_t)count * width;
}

/* The bits of `form` choose the widths, a dense or a sparse Mat, and a right-hand side. */
enum { WIDE_INTEGERS = 1, WIDE_NUMBERS = 2, DENSE = 4, WITH_RHS = 8, PETSC_FORMS = 16 };

static size_t petsc_seed(int form, uint8_t *bytes)
{
    static const int64_t sparse[] = {WF_PETSC_MAT, 3, 2, 4, 2, 0, 2, 0, 1, 0, 1};
    static const int64_t dense[] = {WF_PETSC_MAT, 3, 1, WF_PETSC_DENSE}, vec[] = {WF_PETSC_VEC, 3};
    static const int64_t floats[] = {0x3F800000, 0x40490FDB, 0xBF000000, 0x41200000};
    static const int64_t doubles[] = {0x3FF0000000000000, 0x400921FB54442D18, 0x3FB999999999999A,
                                      0x4024000000000000};
    const int width = form & WIDE_INTEGERS ? 8 : 4, number_width = form & WIDE_NUMBERS ? 8 : 4;
    const int64_t *numbers = form & WIDE_NUMBERS ? doubles : floats;
    size_t size = form & DENSE ? put_integers(bytes, width, dense, COUNT(dense))
                               : put_integers(bytes, width, sparse, COUNT(sparse));
    size += put_integers(bytes + size, number_width, numbers, form & DENSE ? 3 : 4);
    if (form & WITH_RHS) {
        size += put_integers(bytes + size, width, vec, COUNT(vec));
        size += put_integers(bytes + size, number_width, numbers, 3);
    }
    return size;
}

size_t files_seed(int index, uint8_t bytes[LONGEST_SEED])
{
    if (index < COUNT(texts))
        return (size_t)snprintf((char *)bytes, LONGEST_SEED, "%s", texts[index]);
    return index - COUNT(texts) < PETSC_FORMS ? petsc_seed(index - COUNT(texts), bytes) : 0;
}

/* Each option with its default, before some other values. */
size_t options_seed(int index, uint8_t bytes[LONGEST_SEED])
{
    static const char *const others[] = {"rtol=1e-6\tPC=ILU levels=2", "memory=1.5GiB gpus=all",
                                         "devices=0,2\ntrace=a.json", "max-it=90 drop=0.05"};
    weft_option_info option;
    if (!weft_option_describe(index, &option))
        return 0;
    return (size_t)snprintf((char *)bytes, LONGEST_SEED, "%s=%s %s", option.key,
                            option.default_value, others[index % COUNT(others)]);
}

size_t arguments_seed(int index, uint8_t bytes[LONGEST_SEED])
{
    static const char *const lines[] = {
        "solve a.mtx --rhs b.mtx --x0=x.mtx --out x.mtx --report a.html --ksp cg --rtol=1e-6",
        "info --json gallery:poisson:4 --type complex-float --coordinates=xyz.mtx",
        "bench a.mtx --repeat 12 --progress=off",
        "convert a.petsc a.mtx b.mtx",
        "selftest --workers 2",
        "solve --help",
        "--version"};
    size_t size = 0;
    for (; index < COUNT(lines) && lines[index][size]; size++)
        bytes[size] = lines[index][size] == ' ' ? 0 : (uint8_t)lines[index][size];
    return size;
}
