//! Python's tracebacks in a command's output.

pub const HEADING: &str = "Traceback (most recent call last)";
/// The outermost frame of a script, and of `python -m`.
const OUTERMOST: [&str; 2] = ["in <module>", "in _run_module_as_main"];
/// Hydra cuts the outer frames off, and says so as it exits.
const HYDRA: &str = "HYDRA_FULL_ERROR=1";

#[derive(Debug)]
pub struct Traceback<'a> {
    /// As in `ValueError: no rows`.
    pub exception: &'a str,
    /// Whether the exception got as far as the program's top level, unlike one in a thread, a destructor or a function
    /// that handled it.
    pub is_outermost: bool,
    /// All that was printed after it.
    pub sequel: &'a str,
}

/// The last traceback that reached the top level, or else the last of any kind.
pub fn last(text: &str) -> Option<Traceback<'_>> {
    let all = || text.rmatch_indices(HEADING).filter_map(|(start, _)| read(text, start));
    all().find(|traceback| traceback.is_outermost).or_else(|| all().next())
}

fn read(text: &str, start: usize) -> Option<Traceback<'_>> {
    // A launcher may start each line with a rank.
    let prefix = text[..start].rsplit('\n').next()?;
    let (_, mut sequel) = text[start..].split_once('\n')?;
    let is_outermost = sequel.lines().take(2).any(|line| OUTERMOST.iter().any(|frame| line.contains(frame)));
    loop {
        let (line, rest) = sequel.split_once('\n')?;
        let exception = line.strip_prefix(prefix).unwrap_or(line);
        sequel = rest;
        // Frames are indented, or drawn in a box.
        if exception.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            return Some(Traceback { exception, is_outermost: is_outermost || sequel.contains(HYDRA), sequel });
        }
    }
}
