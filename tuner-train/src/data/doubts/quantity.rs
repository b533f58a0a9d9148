//! Whether a target of a few whole numbers counts something, or labels it.

use std::fmt;

use crate::data::inputs::Fitted;

#[rustfmt::skip]
const LABEL_WORDS: [&str; 14] = [
    "label", "labels", "class", "classes", "category", "digit", "letter", "type", "kind", "group", "cluster", "species",
    "id", "code",
];
#[rustfmt::skip]
const QUANTITY_WORDS: [&str; 14] = [
    "age", "count", "counts", "cnt", "total", "quantity", "qty", "amount", "price", "years", "months",
    "days", "hours", "minutes",
];
/// The names that labels have when nobody has named them.
const NEUTRAL_WORDS: [&str; 4] = ["y", "target", "output", "column"];
/// With fewer values, classes serve a quantity well enough.
const FEWEST_BY_NAME: usize = 5;
/// Fewer classes fall into an order by chance too often.
const FEWEST_BY_ORDER: usize = 8;
const FEWEST_BY_NUMBER: usize = 12;
/// The most input values that are looked at.
const SAMPLE: usize = 1 << 18;

/// What shows that a target is a quantity.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Name,
    Trend,
    Peak,
    /// Codes for many labels look the same.
    Many,
}

impl fmt::Display for Sign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Name => "it is named like one",
            Self::Trend => "the inputs rise or fall with it",
            Self::Peak => "its values get rarer with their distance from the commonest",
            Self::Many => "it has many values, and is not named like a label",
        })
    }
}

/// `values` are sorted, and `labels` has each row's place among them.
pub fn sign(name: &str, values: &[f64], labels: &[u32], fitted: &Fitted) -> Option<Sign> {
    let words = words(name);
    let has = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
    // As in `class_size`.
    let is_label = has(&LABEL_WORDS) && !has(&["size", "count"]);
    if is_label || values.len() < FEWEST_BY_NAME {
        None
    } else if has(&QUANTITY_WORDS) || (words.len() > 1 && has(&["num", "n"])) {
        Some(Sign::Name)
    } else if values.len() < FEWEST_BY_ORDER {
        None
    } else if has_trend(values, labels, fitted) {
        Some(Sign::Trend)
    } else if has_one_peak(values.len(), labels) {
        Some(Sign::Peak)
    } else {
        (values.len() >= FEWEST_BY_NUMBER && !has(&NEUTRAL_WORDS)).then_some(Sign::Many)
    }
}

/// The words of `class_size` or `numChildren`, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(name.chars());
    let words =
        letters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()));
    words.filter(|word| word[0].is_alphabetic()).map(|word| String::from_iter(word).to_lowercase()).collect()
}

/// Whether straight lines explain most of how the inputs differ between the values. For labels, whose order means
/// nothing, they explain about one part in as many as there are classes.
fn has_trend(values: &[f64], labels: &[u32], fitted: &Fitted) -> bool {
    let width = fitted.schema.width();
    if width == 0 {
        return false;
    }
    let rows = Vec::from_iter((0..labels.len()).step_by(labels.len() / (SAMPLE / width).max(200) + 1));
    let (inputs, count) = (fitted.inputs.encode(&rows), rows.len() as f64);
    let mut sizes = vec![0.0; values.len()];
    rows.iter().for_each(|&row| sizes[labels[row] as usize] += 1.0);
    let centre = sizes.iter().zip(values).map(|(size, value)| size * value).sum::<f64>() / count;
    let spread: f64 = sizes.iter().zip(values).map(|(size, value)| size * (value - centre).powi(2)).sum();

    // The sums of squares of an analysis of variance, over the inputs that tell the values apart at all.
    let (mut linear, mut between) = (0.0, 0.0);
    for input in 0..width {
        let column = || inputs[input..].iter().step_by(width).copied().map(f64::from);
        let mean = column().sum::<f64>() / count;
        let mut sums = vec![0.0; values.len()];
        column().zip(&rows).for_each(|(it, &row)| sums[labels[row] as usize] += it - mean);
        let explained: f64 = sums.iter().zip(&sizes).map(|(sum, size)| sum * sum / f64::max(*size, 1.0)).sum();
        let rest = column().map(|it| (it - mean).powi(2)).sum::<f64>() - explained;
        if explained / (values.len() - 1) as f64 > 3.0 * rest / (count - values.len() as f64) {
            linear += sums.iter().zip(values).map(|(sum, value)| sum * (value - centre)).sum::<f64>().powi(2) / spread;
            between += explained;
        }
    }
    linear > between / 2.0
}

/// Whether the numbers of rows climb to one peak and fall to a thin tail, as those of a count do.
fn has_one_peak(classes: usize, labels: &[u32]) -> bool {
    let mut sizes = vec![0_usize; classes + 2];
    labels.iter().for_each(|&label| sizes[label as usize + 1] += 1);
    let (peak, last) = (sizes.iter().copied().max().unwrap_or(0), sizes[classes]);
    // One peak makes twice its height, up and down.
    let climbed: usize = sizes.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum();
    let thick = sizes.iter().filter(|size| **size * 4 > peak).count();
    climbed * 10 <= peak * 23 && last * 20 <= peak && thick >= 3
}
