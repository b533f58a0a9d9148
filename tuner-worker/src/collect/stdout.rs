//! `name=value` pairs in a line of stdout.

use tuner_core::Metrics;

use super::{Record, step};

/// The pairs in a line, if it has any. `step=3` or, failing that, `epoch=3` makes them a point of a curve.
pub fn read_pairs(line: &str) -> Option<Record> {
    let mut pairs: Vec<(&str, &str)> = line
        .match_indices('=')
        .filter_map(|(at, _)| Some((name_before(&line[..at])?, word_after(&line[at + 1..]))))
        .collect();
    let step = ["step", "epoch"].into_iter().find_map(|key| {
        let index = pairs.iter().position(|(name, _)| name.eq_ignore_ascii_case(key))?;
        // As in `epoch=3/10`.
        let found = step(pairs[index].1.split('/').next()?.parse().ok()?)?;
        pairs.remove(index);
        Some(found)
    });
    let metrics: Metrics = pairs.into_iter().filter_map(|(name, value)| Some((name, value.parse().ok()?))).collect();
    (!metrics.is_empty()).then_some(Record { step, metrics, checkpoint: None })
}

/// An echoed option, such as `--lr=0.1`, has no name.
fn name_before(text: &str) -> Option<&str> {
    let name = text.trim_end().rsplit(|c: char| !c.is_alphanumeric() && !"_-/.@".contains(c)).next()?;
    let name = name.trim_start_matches('.');
    name.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(name)
}

fn word_after(text: &str) -> &str {
    let word = text.trim_start().split(|c: char| c.is_whitespace() || ";|)]}=".contains(c)).next().unwrap_or_default();
    match word.split_once(',') {
        // `0,21` and `1,024` are not 0 and 1.
        Some((_, rest)) if rest.starts_with(|c: char| c.is_ascii_digit()) => word,
        Some((number, _)) => number,
        None => word,
    }
    .trim_end_matches(['.', ':'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<(Option<u64>, Metrics)> {
        read_pairs(line).map(|record| (record.step, record.metrics))
    }

    #[test]
    fn several_pairs_with_a_step_make_a_point() {
        let metrics = [("val/loss", 0.21), ("hits@10", 1e-5), ("acc", f64::NAN)].into();
        assert_eq!(read("[INFO] epoch=3/10, val/loss=0.21,hits@10 = 1e-5 (acc=nan)."), Some((Some(3), metrics)));
        assert_eq!(read("epoch=1 step=0 loss=-.5"), Some((Some(0), [("epoch", 1.0), ("loss", -0.5)].into())));
        assert_eq!(read("Done: accuracy=0.98."), Some((None, [("accuracy", 0.98)].into())));
    }

    #[test]
    fn what_only_looks_like_a_metric_is_passed_over() {
        for line in ["--lr=0.1", "optimizer=adam time=3s acc=95%", "loss=0,21", "x==1", "=====", "step=3", "é= =é"] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
