//! Whether a target of a few whole numbers counts something, or labels it.

use crate::data::inputs::Fitted;

#[rustfmt::skip]
const LABEL_WORDS: [&str; 14] = [
    "label", "labels", "class", "classes", "category", "digit", "letter", "type", "kind", "group", "cluster", "species",
    "id", "code",
];
#[rustfmt::skip]
const QUANTITY_WORDS: [&str; 16] = [
    "age", "count", "counts", "cnt", "num", "n", "total", "quantity", "qty", "amount", "price", "years", "months",
    "days", "hours", "minutes",
];
/// With fewer values, classes serve a quantity well enough.
const FEWEST_BY_NAME: usize = 5;
/// Fewer classes fall into an order by chance too often.
const FEWEST_BY_ORDER: usize = 8;
/// The most input values that are looked at.
const SAMPLE: usize = 1 << 18;

/// What shows that the sorted `values`, of which `labels` has each row's, are a quantity.
pub fn sign(name: &str, values: &[f64], labels: &[u32], fitted: &Fitted) -> Option<&'static str> {
    let name = name.to_lowercase();
    let has = |words: &[&str]| name.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word));
    if has(&LABEL_WORDS) || values.len() < FEWEST_BY_NAME {
        None
    } else if has(&QUANTITY_WORDS) {
        Some("it is named like one")
    } else if values.len() < FEWEST_BY_ORDER {
        None
    } else if has_trend(values, labels, fitted) {
        Some("the inputs rise or fall with it")
    } else {
        has_one_peak(values.len(), labels).then_some("its values get rarer with their distance from the commonest")
    }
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
