//! Telling the kernel's out-of-memory killer from any other SIGKILL.
//!
//! The kernel counts its kills for each control group, which all slots share, and names no victim there. So a child
//! is taken for a victim only if SIGKILL ended it, and a kill during its attempt is not already another child's.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::process::{Pid, Signal};

use super::exit::Exit;

/// How torchrun, PyTorch's data loader and shells say that SIGKILL ended a process of theirs.
const KILLED: [&str; 2] = ["SIGKILL", "Killed"];

/// The number of the latest kill that was put down to a child of this worker.
static ATTRIBUTED: AtomicU64 = AtomicU64::new(0);

/// Makes the killer prefer this process to the worker, which must live to report it.
pub fn volunteer(pid: Pid) {
    // Where this is not allowed, the killer still goes for the largest process.
    let _ = fs::write(format!("/proc/{pid}/oom_score_adj"), "500");
}

/// How many processes the killer has ended: in this control group where that is known, or else on this host.
pub fn kills() -> Option<u64> {
    kills_under(Path::new("/"))
}

/// Whether the killer ended a child or its descendant, given the count of [`kills`] when the child started.
pub fn is_victim(exit: &Exit, output: &str, before: Option<u64>) -> bool {
    was_killed(exit, output) && before.zip(kills()).is_some_and(|(before, now)| attribute(&ATTRIBUTED, before, now))
}

fn was_killed(exit: &Exit, output: &str) -> bool {
    exit.is_by(Signal::KILL) || (*exit != Exit::Code(0) && KILLED.iter().any(|word| output.contains(word)))
}

/// Takes one of the kills since `before`, if any is left.
fn attribute(latest: &AtomicU64, before: u64, now: u64) -> bool {
    let next = |latest: u64| latest.max(before).checked_add(1).filter(|kill| *kill <= now);
    latest.fetch_update(Ordering::Relaxed, Ordering::Relaxed, next).is_ok()
}

fn kills_under(root: &Path) -> Option<u64> {
    let read = |path: &str| fs::read_to_string(root.join(path)).unwrap_or_default();
    let groups = read("proc/self/cgroup");
    let group = |prefix| groups.lines().find_map(|line| line.split_once(prefix)).map_or("", |(_, group)| group);
    let files = [
        format!("sys/fs/cgroup{}/memory.events", group("0::")),
        format!("sys/fs/cgroup/memory{}/memory.oom_control", group(":memory:")),
        // Under version 1, a container has its own group mounted as the root.
        "sys/fs/cgroup/memory/memory.oom_control".to_owned(),
        "proc/vmstat".to_owned(),
    ];
    files.iter().find_map(|file| read(file).lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_counter_is_read_under_either_version_of_control_groups() {
        let (v1, v2) = ("oom_kill_disable 0\nunder_oom 0\noom_kill 2\n", "oom 7\noom_kill 2\noom_group_kill 0\n");
        for (groups, file, text, expected) in [
            ("0::/job\n", "sys/fs/cgroup/job/memory.events", v2, 2),
            ("5:cpu:/\n4:memory:/job\n0::/\n", "sys/fs/cgroup/memory/job/memory.oom_control", v1, 2),
            ("4:memory:/docker/abc\n", "sys/fs/cgroup/memory/memory.oom_control", v1, 2),
            ("0::/\n", "sys/fs/cgroup/other/memory.events", v2, 90),
        ] {
            let root = tempfile::tempdir().unwrap();
            for (file, text) in [("proc/self/cgroup", groups), ("proc/vmstat", "oom_kill 90\n"), (file, text)] {
                fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
                fs::write(root.path().join(file), text).unwrap();
            }
            assert_eq!(kills_under(root.path()), Some(expected), "{file}");
        }
    }

    #[test]
    fn only_a_child_that_met_sigkill_can_be_a_victim() {
        assert!(was_killed(&Exit::Signal(9), "") && was_killed(&Exit::Code(137), ""));
        assert!(was_killed(&Exit::Code(1), "traceback : Signal 9 (SIGKILL) received by PID 7"));
        assert!(!was_killed(&Exit::Code(1), "ValueError") && !was_killed(&Exit::Signal(11), ""));
        assert!(!was_killed(&Exit::Code(0), "Killed"));
    }

    #[test]
    fn each_kill_has_at_most_one_victim() {
        let latest = AtomicU64::new(0);
        assert!(!attribute(&latest, 4, 4), "these came before the attempt");
        assert!(attribute(&latest, 4, 5));
        assert!(!attribute(&latest, 4, 5), "this was the other slot's");
        assert!(attribute(&latest, 4, 7) && attribute(&latest, 4, 7) && !attribute(&latest, 4, 7));
    }
}
