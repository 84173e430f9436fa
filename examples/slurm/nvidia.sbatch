#!/usr/bin/env bash
# Weft on nodes of four NVIDIA GPUs.
#
#   sbatch [--nodes=N] nvidia.sbatch [MATRIX]
#
# This script has not been run on such a cluster. Add your site's account, partition and modules.
#SBATCH --job-name=weft
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --time=00:10:00
set -euo pipefail
weft=${WEFT:-build/bin/weft}
matrix=${1:-gallery:poisson:400}

# One process drives all four GPUs of the first node.
srun --nodes=1 --ntasks=1 --cpu-bind=none "$weft" selftest --device gpu
srun --nodes=1 --ntasks=1 --cpu-bind=none "$weft" solve "$matrix" --device gpu --gpus all

# A rank for each GPU. Every rank sees all of its node's GPUs, and Weft deals them out.
srun --cpu-bind=none "$weft" solve "$matrix" --device gpu
