#!/usr/bin/env bash
# A map on four nodes, in as many jobs as it takes: sbatch reconstruct.slurm particles.star map.mrc
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=1:00:00
#SBATCH --signal=TERM@180
#SBATCH --requeue
#SBATCH --open-mode=append

# Three minutes before the limit, Slurm sends the ranks SIGTERM. They save, and end by that signal.
srun --mpi=pmix --cpu-bind=none \
  reconstruct_fourier -i "$1" --useCTF --half-maps -o "$2" --checkpoint "$2.checkpoint"
status=$?

if ((status == 128 + 15)) && [[ -e $2.checkpoint ]]; then
  exec scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
