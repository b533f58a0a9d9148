#!/usr/bin/env bash
# An array of workers for one study. The script's arguments go to `tuner-worker`, which must be on PATH:
#
#     sbatch workers.sbatch --oracle chief:50051 --token-file ~/.tuner-token --study digits
#
# Options before the script's name override those below, as in `sbatch --array=1-32 --partition=preempt ...`.
#
#SBATCH --job-name=tuner
#SBATCH --array=1-4
#SBATCH --nodes=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=16G
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --output=tuner-%A_%a.log
#SBATCH --open-mode=append
set -u

# EX_TEMPFAIL: the worker has handed its work back, and the study goes on.
stopped=75

tuner-worker --stop-status "$stopped" "$@" &
worker=$!

# USR1 warns of the time limit, and TERM of preemption or `scancel`.
trap 'kill -TERM "$worker" 2>/dev/null' USR1 TERM

# A trapped signal ends `wait` early.
while kill -0 "$worker" 2>/dev/null; do
    wait "$worker"
done
wait "$worker"
status=$?

# A job that is no longer running is one that Slurm has requeued by itself, or that somebody has cancelled.
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
if ((status == stopped)) && [[ $(squeue --noheader --jobs "$job" --format %T) == RUNNING ]]; then
    scontrol requeue "$job"
fi
exit "$status"
