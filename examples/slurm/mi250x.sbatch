#!/usr/bin/env bash
# Weft on nodes of four AMD MI250X cards, which are eight GPUs (GCDs).
#
#   sbatch [--nodes=N] mi250x.sbatch [MATRIX]
#
# This script has not been run on such a cluster. Add your site's account, partition and modules.
#SBATCH --job-name=weft
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
#SBATCH --time=00:10:00
set -euo pipefail
weft=${WEFT:-build/bin/weft}
matrix=${1:-gallery:poisson:400}

# One process drives all eight GCDs of the first node.
srun --nodes=1 --ntasks=1 --cpu-bind=none "$weft" selftest --device gpu
srun --nodes=1 --ntasks=1 --cpu-bind=none "$weft" solve "$matrix" --device gpu --gpus all

# A rank for each GCD. Every rank sees all of its node's GCDs, and Weft deals them out.
srun --cpu-bind=none "$weft" solve "$matrix" --device gpu

# A rank for each card, with both of its GCDs.
srun --ntasks=$((4 * SLURM_JOB_NUM_NODES)) --ntasks-per-node=4 --cpu-bind=none \
    "$weft" solve "$matrix" --device gpu --gpus 2
