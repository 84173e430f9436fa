# shellcheck shell=bash
# What the scripts for the PETSc plug-in share. They take these from the environment:
#
#   WEFT_BUILD      a build folder that holds the plug-in already; nothing is then built
#   PETSC_EXAMPLES  the src folder of PETSc's examples; by default Debian's, which is installed
#   MPIRUN          the launcher
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
export LC_ALL=C # decimal points

build=$(realpath -m "${WEFT_BUILD:-$root/build-bench}")
plugin=(-dll_append "$build/lib/libweft-petsc.so")
read -ra launcher <<<"${MPIRUN:-mpirun --bind-to none}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# provide TARGET
provide() {
    [[ -z ${WEFT_BUILD:-} ]] || return 0
    pkg-config --exists PETSc || install_packages libpetsc-real-dev
    configure "$(choose_flavour)" "$build" -DWEFT_BENCH=ON -DWEFT_TESTS=OFF
    compile "$build" "$1"
} </dev/null >&2

# compile_tutorial FOLDER NAME makes $scratch/NAME from PETSc's source, as it is.
compile_tutorial() {
    local version flags
    version=$(pkg-config --modversion PETSc | cut -d . -f 1,2)
    [[ -n ${PETSC_EXAMPLES:-} ]] || install_packages "libpetsc$version-dev-examples" >&2
    read -ra flags < <(pkg-config --cflags --libs PETSc)
    mpicc -O2 -w "${PETSC_EXAMPLES:-/usr/share/petsc/$version/share/petsc/examples/src}/$1/tutorials/$2.c" \
        "${flags[@]}" -Wl,-rpath,"$(pkg-config --variable=libdir PETSc)" -lm -o "$scratch/$2"
}

# with_plugin RANKS PROGRAM [OPTION]... loads the plug-in, which does nothing unless it is chosen.
with_plugin() {
    "${launcher[@]}" -n "$@" "${plugin[@]}" </dev/null
}
