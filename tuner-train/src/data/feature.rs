//! From a column to a network's inputs, fitted on the training rows alone.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::labels::Labels;

/// The most values of a text column that get an input each.
const MOST_CATEGORIES: usize = 100;

/// Standardisation to a mean of 0 and a deviation of 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub mean: f64,
    pub deviation: f64,
}

impl Scale {
    /// Fits the values of `rows`, leaving out the missing ones.
    pub fn fit(values: &[f64], rows: &[usize]) -> Self {
        Self::of(rows.iter().map(|&row| values[row]).filter(|value| !value.is_nan()))
    }

    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (present, first) = (|| values.clone(), values.clone().next());
        let count = present().count().max(1) as f64;
        let mean = present().sum::<f64>() / count;
        let deviation = (present().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        // A constant column deviates by rounding alone, which must not be blown up.
        let is_constant = present().all(|value| Some(value) == first);
        Self { mean, deviation: if is_constant || deviation == 0.0 { 1.0 } else { deviation } }
    }

    pub fn apply(self, value: f64) -> f32 {
        ((value - self.mean) / self.deviation) as f32
    }

    pub fn undo(self, scaled: f32) -> f64 {
        f64::from(scaled) * self.deviation + self.mean
    }
}

/// What a [`Feature`] has fitted, without its values.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Encoder {
    Number { scale: Scale, flags_missing: bool },
    Text { vocabulary: Vec<String> },
}

impl Encoder {
    pub fn width(&self) -> usize {
        match self {
            Self::Number { flags_missing, .. } => 1 + usize::from(*flags_missing),
            Self::Text { vocabulary } => vocabulary.len(),
        }
    }
}

/// One column's values, and how they become inputs.
pub enum Feature {
    /// A missing number becomes the mean. If training saw any, a second input flags them.
    Number { values: Vec<f64>, scale: Scale, flags_missing: bool },
    /// One input for each common value. Rare, unseen and missing values have none.
    Text { labels: Labels, input_of: Vec<Option<usize>>, vocabulary: Vec<String> },
}

impl Feature {
    pub fn number(values: Vec<f64>, training: &[usize]) -> Self {
        let flags_missing = training.iter().any(|&row| values[row].is_nan());
        Self::Number { scale: Scale::fit(&values, training), values, flags_missing }
    }

    pub fn text(labels: Labels, training: &[usize]) -> Self {
        let mut counts = vec![0_usize; labels.names.len()];
        training.iter().filter_map(|&row| labels.codes[row]).for_each(|code| counts[code as usize] += 1);
        // A value seen once teaches only its own row, so a column of ids gets no inputs at all.
        let mut common: Vec<usize> = (0..counts.len()).filter(|&code| counts[code] > 1).collect();
        common.sort_by_key(|&code| Reverse(counts[code]));
        common.truncate(MOST_CATEGORIES);
        let vocabulary: Vec<String> = common.into_iter().map(|code| labels.names[code].clone()).collect();
        Self::in_vocabulary(labels, &vocabulary)
    }

    pub fn in_vocabulary(labels: Labels, vocabulary: &[String]) -> Self {
        let input_of = labels.names.iter().map(|name| vocabulary.iter().position(|known| known == name)).collect();
        Self::Text { labels, input_of, vocabulary: vocabulary.to_vec() }
    }

    pub fn encoder(&self) -> Encoder {
        match self {
            &Self::Number { scale, flags_missing, .. } => Encoder::Number { scale, flags_missing },
            Self::Text { vocabulary, .. } => Encoder::Text { vocabulary: vocabulary.clone() },
        }
    }

    /// How many inputs the column becomes.
    pub fn width(&self) -> usize {
        match self {
            Self::Number { flags_missing, .. } => 1 + usize::from(*flags_missing),
            Self::Text { vocabulary, .. } => vocabulary.len(),
        }
    }

    pub fn missing(&self) -> usize {
        match self {
            Self::Number { values, .. } => values.iter().filter(|value| value.is_nan()).count(),
            Self::Text { labels, .. } => labels.codes.iter().filter(|code| code.is_none()).count(),
        }
    }

    /// The one input of `row` that may differ from zero, and its value.
    pub fn encode(&self, row: usize) -> Option<(usize, f32)> {
        match self {
            Self::Number { values, flags_missing, .. } if values[row].is_nan() => flags_missing.then_some((1, 1.0)),
            Self::Number { values, scale, .. } => Some((0, scale.apply(values[row]))),
            Self::Text { labels, input_of, .. } => Some((input_of[labels.codes[row]? as usize]?, 1.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(feature: &Feature, rows: usize) -> Vec<Option<(usize, f32)>> {
        (0..rows).map(|row| feature.encode(row)).collect()
    }

    #[test]
    fn scaling_never_sees_the_validation_rows() {
        let feature = Feature::number(vec![1.0, 3.0, f64::NAN, 102.0], &[0, 1, 2]);
        assert_eq!(encoded(&feature, 4), [Some((0, -1.0)), Some((0, 1.0)), Some((1, 1.0)), Some((0, 100.0))]);
    }

    #[test]
    fn a_constant_column_is_not_blown_up() {
        assert_eq!(Scale::fit(&[0.1; 3], &[0, 1, 2]).deviation, 1.0);
    }

    #[test]
    fn the_vocabulary_never_sees_the_validation_rows() {
        let feature = Feature::text(Labels::new(["b", "b", "a", "a"].into_iter().map(Some)), &[0, 1]);
        assert_eq!((feature.width(), encoded(&feature, 4)), (1, vec![Some((0, 1.0)), Some((0, 1.0)), None, None]));
    }

    #[test]
    fn a_column_of_many_values_gets_few_inputs() {
        let width = |repeats: usize| {
            let ids: Vec<String> = (0..2_000).map(|row| format!("id-{}", row / repeats)).collect();
            Feature::text(Labels::new(ids.iter().map(|id| Some(id.as_str()))), &Vec::from_iter(0..2_000)).width()
        };
        assert_eq!([width(1), width(2)], [0, MOST_CATEGORIES]);
    }
}
