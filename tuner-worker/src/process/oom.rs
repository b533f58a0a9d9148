//! Telling the kernel's out-of-memory killer from any other SIGKILL.

use std::fs;

/// Makes the killer prefer this process to the worker, which must live to report it.
pub fn volunteer(pid: u32) {
    // Where this is not allowed, the killer still goes for the largest process.
    let _ = fs::write(format!("/proc/{pid}/oom_score_adj"), "500");
}

/// How many processes the killer has ended: in this control group where that is known, or else on this host.
pub fn kills() -> Option<u64> {
    let count = |path: &str| counter(&fs::read_to_string(path).ok()?);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let group = groups.lines().find_map(|line| line.strip_prefix("0::"));
    group.and_then(|group| count(&format!("/sys/fs/cgroup{group}/memory.events"))).or_else(|| count("/proc/vmstat"))
}

fn counter(table: &str) -> Option<u64> {
    table.lines().find_map(|line| line.strip_prefix("oom_kill ")?.trim().parse().ok())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_kill_counter_is_told_from_its_neighbours() {
        assert_eq!(super::counter("oom 7\noom_kill 2\noom_group_kill 0\n"), Some(2));
    }
}
