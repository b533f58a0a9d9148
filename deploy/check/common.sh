# shellcheck shell=bash
# What the checks share. Each works in a scratch folder, which is kept only if it fails.
set -euo pipefail

deploy=$(realpath "$(dirname "$0")/..")
# Settings of the user's own must not point a check at their oracle or cluster.
unset "${!TUNER_@}" "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" KUBECONFIG

fail() {
    echo "error: $*" >&2
    exit 1
}

passed() {
    echo "ok: $*"
}

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || fail "$program is not on PATH"
    done
}

# Runs the check again with a network and processes of its own. Its daemons, which have no authentication, can then
# reach nothing, be reached by nobody, and not outlive it.
isolate() {
    if (($$ != 1)); then
        need unshare ip
        ((EUID == 0)) || fail "this check needs root, to make its namespaces"
        exec unshare --net --pid --fork --mount-proc --kill-child "$0"
    fi
    [[ -z $(ip route) ]] || fail "expected a network without routes"
    ip link set lo up
}

enter_scratch() {
    scratch=$(mktemp -d)
    trap 'if (($?)); then echo "The logs are in $scratch" >&2; else rm -rf "$scratch"; fi' EXIT
    trap 'exit 1' INT TERM
    cd "$scratch"
}

# await WHAT COMMAND...
await() {
    local what=$1 deadline=$((SECONDS + 600))
    shift
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "gave up waiting for $what"
        sleep 0.3
    done
}

# prints TEXT COMMAND...
prints() {
    local expected=$1
    shift
    [[ $("$@") == "$expected" ]]
}

# refused WORDS COMMAND...
refused() {
    local words=$1 output
    shift
    ! output=$("$@" 2>&1) && [[ $output == *"$words"* ]]
}

# copy FOLDER: the files of deploy/FOLDER, with a token that is not the user's.
copy() {
    tar -C "$deploy" --exclude=secrets -c "$1" | tar -x
    mkdir "$1/secrets"
    echo a-token-for-this-check >"$1/secrets/token"
}
