# shellcheck shell=bash
# What the scripts share: finding the GPU, installing packages and StarPU, and building Weft.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
starpu_max_cpus=256
python_tools=$root/.deps/python/bin
# Containers often have no user but root, whom Open MPI asks to confirm.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

say() {
    echo "weft: $*" >&2
}

# Status 3 is also the weft program's for a failure of the machine.
die() {
    say "$@"
    exit 3
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the Debian packages that are missing. Other systems must have them already.
install_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=() apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    "${apt[@]}" update || say "some package lists could not be updated"
    "${apt[@]}" install --no-install-recommends "${missing[@]}" || die "cannot install ${missing[*]}"
}

# Prints the CUDA toolkit's folder.
cuda_home() {
    local nvcc
    nvcc=$(PATH=${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin command -v nvcc) ||
        die "nvcc is not on PATH or under CUDA_HOME"
    dirname "$(dirname "$nvcc")"
}

# Prints the AMD cards' architectures as a CMake list. The driver writes gfx90a as 90010.
amd_architectures() {
    [[ -w /dev/kfd ]] || return 0
    # Some nodes are unreadable where a job was given only some of the cards.
    { cat /sys/class/kfd/kfd/topology/nodes/*/properties 2>/dev/null || true; } |
        awk '$1 == "gfx_target_version" && $2 > 0 && !seen[$2]++ {
            printf "%sgfx%d%x%x", separator, $2 / 10000, $2 / 100 % 100, $2 % 100; separator = ";" }'
}

# Prints the flavour to build: $WEFT_FLAVOUR, or else the one for this machine's GPU.
choose_flavour() {
    if [[ -n ${WEFT_FLAVOUR:-} ]]; then
        echo "$WEFT_FLAVOUR"
    elif [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]; then
        if (cuda_home >/dev/null); then echo cuda; else say "so the NVIDIA card is not used" && echo cpu; fi
    elif [[ -n $(amd_architectures) ]]; then
        echo hip
    else
        echo cpu
    fi
}

# Whether pkg-config finds a StarPU with FLAVOUR's driver and a worker for every core.
starpu_suits() {
    local driver flags
    case $1 in
    cpu) driver='!defined STARPU_USE_CUDA && !defined STARPU_USE_HIP' ;;
    cuda) driver='defined STARPU_USE_CUDA' ;;
    hip) driver='defined STARPU_USE_HIP && !defined STARPU_HIP_PLATFORM_NVIDIA' ;;
    hip-on-cuda) driver='defined STARPU_USE_HIP && defined STARPU_HIP_PLATFORM_NVIDIA' ;;
    *) die "unknown flavour '$1': it must be cpu, cuda, hip or hip-on-cuda" ;;
    esac
    pkg-config --exists starpu-1.4 || return
    read -ra flags < <(pkg-config --cflags --libs-only-other starpu-1.4)
    cc -E "${flags[@]}" - &>/dev/null <<END
#include <starpu_config.h>
#if !($driver) || (STARPU_MAXCPUS < $(nproc) && STARPU_MAXCPUS < $starpu_max_cpus)
#error
#endif
END
}

# install_flavour_packages FLAVOUR [FURTHER_PACKAGE]...
install_flavour_packages() {
    local flavour=$1
    local packages=(build-essential cmake ninja-build pkg-config libhwloc-dev zlib1g-dev
        libjansson-dev libcmocka-dev libblas3)
    # A cluster's own MPI knows its network and its launcher.
    if ! command -v mpicc >/dev/null || ! command -v mpiexec >/dev/null; then
        packages+=(libopenmpi-dev openmpi-bin)
    fi
    # Debian's PT-Scotch is built for Debian's MPI, and any other needs its own.
    if [[ $(command -v mpicc || echo /usr/bin/mpicc) =~ ^(/usr)?/bin/ ]]; then
        packages+=(libptscotch-dev)
    fi
    # A ROCm installed by other means is left alone.
    if [[ $flavour == hip && $(command -v hipcc || echo /usr/bin/hipcc) =~ ^(/usr)?/bin/ ]]; then
        packages+=(hipcc libamdhip64-dev rocm-device-libs librocprim-dev)
    fi
    install_packages "${packages[@]}" "${@:2}"
}

# Points pkg-config at a StarPU for FLAVOUR, which it builds if there is none.
provide_starpu() {
    local flavour=$1 prefix=$root/.deps/starpu-$1
    if [[ $flavour == *cuda ]]; then
        PATH=$PATH:$(cuda_home)/bin
    fi
    starpu_suits "$flavour" && return

    # The copy of the recipe marks a finished installation, and shows when it is out of date.
    if ! cmp --silent "$root/scripts/build-starpu" "$prefix/recipe"; then
        "$root/scripts/build-starpu" "$flavour" "$prefix"
        cp "$root/scripts/build-starpu" "$prefix/recipe"
    fi
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    starpu_suits "$flavour" || die "the StarPU in $prefix was built without its $flavour driver"
}

# Makes $python_tools, with what the Python package's tests and linters need.
provide_python() {
    local environment=${python_tools%/bin} wanted=$root/bindings/python/requirements.txt
    cmp --silent "$wanted" "$environment/requirements.txt" && return
    install_packages python3-pip
    python3 -m venv --clear --without-pip "$environment"
    python3 -m pip --python "$python_tools/python" install --quiet --no-compile --requirement "$wanted" ||
        die "cannot install the packages of $wanted"
    cp "$wanted" "$environment"
}

# Installs what FLAVOUR needs.
provide_dependencies() {
    install_flavour_packages "$1"
    provide_starpu "$1"
}

# configure FLAVOUR FOLDER [CMAKE_OPTION]...
# A subshell, so that one flavour's StarPU is not on the next one's path.
configure() (
    flavour=$1 folder=$2 options=()
    shift 2
    provide_dependencies "$flavour"
    if [[ $flavour == hip && -n $(amd_architectures) ]]; then
        options+=(-DWEFT_GPU_ARCH="$(amd_architectures)")
    fi
    read -ra users_options <<<"${WEFT_CMAKE_OPTIONS:-}"

    # CMake would go on using the StarPU in its cache.
    starpu=$(pkg-config --variable=prefix starpu-1.4)
    grep --quiet --no-messages --line-regexp --fixed-strings "StarPU_PREFIX:INTERNAL=$starpu" \
        "$folder/CMakeCache.txt" || rm -f "$folder/CMakeCache.txt"
    [[ -e $folder/Makefile ]] || export CMAKE_GENERATOR=Ninja
    cmake -S "$root" -B "$folder" --log-level=WARNING "${options[@]}" "${users_options[@]}" "$@" ||
        die "CMake could not configure $folder"
)

# compile FOLDER [TARGET]
compile() {
    cmake --build "$1" --parallel "$(nproc)" --target "${2:-all}" || die "the build failed"
}

# run_tests FOLDER [CTEST_OPTION]...
run_tests() {
    ctest --test-dir "$1" --output-on-failure --no-tests=error "${@:2}"
}
