//! From values to positions along an axis, and the ticks that label it.

use tuner_core::precision::Precision;
use tuner_core::spec::Goal;

use crate::dashboard::text;

/// The margin at each end of an axis, so that no mark sits on the frame.
const PADDING: f64 = 0.04;
const TICKS: f64 = 5.0;
const MOST_CATEGORY_TICKS: usize = 8;
/// Positive scores that lie this many times apart get a log scale.
const LOG_RATIO: f64 = 100.0;
const TIME_STEPS: [u32; 13] = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1_800, 3_600, 7_200, 21_600];

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Linear,
    Log,
    Names,
}

#[derive(Clone)]
pub struct Scale {
    low: f64,
    high: f64,
    pub(super) kind: Kind,
    /// Values, with their labels.
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    pub fn linear(low: f64, high: f64) -> Self {
        Self::stepped(low, high, round_step(low, high), text::tick)
    }

    /// A linear scale with ticks at whole numbers only.
    pub fn whole(low: f64, high: f64) -> Self {
        Self::stepped(low, high, round_step(low, high).max(1.0), text::tick)
    }

    pub fn seconds(high: f64) -> Self {
        let step = match round_step(0.0, high) {
            fraction if fraction < 1.0 => fraction,
            _ => (TIME_STEPS.map(f64::from).into_iter().find(|step| high / step <= TICKS))
                .unwrap_or_else(|| 43_200.0 * round_step(0.0, high / 43_200.0).max(1.0)),
        };
        Self::stepped(0.0, high, step, text::time_tick)
    }

    /// Both ends must be above 0.
    pub fn log(low: f64, high: f64) -> Self {
        let decades = high.log10() - low.log10();
        let (leads, stride): (&[u32], _) = match decades {
            ..1.0 => return Self { kind: Kind::Log, ..Self::linear(low, high) },
            ..2.0 => (&[1, 2, 5], 1),
            _ => (&[1], (decades / TICKS).ceil() as usize),
        };
        let powers = (low.log10().floor() as i32..=high.log10().ceil() as i32).step_by(stride);
        // Parsing gives exactly the number that a user means by `1e-4`.
        let values = powers.flat_map(|power| leads.iter().filter_map(move |it| format!("{it}e{power}").parse().ok()));
        let ticks = values
            .filter(|value| (low..=high).contains(value))
            .map(|value| (value, text::short(value, Precision::USUAL)));
        Self { low, high, kind: Kind::Log, ticks: ticks.collect() }
    }

    /// A scale whose values are the indices of `labels`.
    pub fn categories(labels: Vec<String>) -> Self {
        let (count, stride) = (labels.len(), labels.len().div_ceil(MOST_CATEGORY_TICKS).max(1));
        let ticks = labels.into_iter().enumerate().step_by(stride).map(|(index, label)| (index as f64, label));
        Self { low: -0.4, high: count as f64 - 0.6, kind: Kind::Names, ticks: ticks.collect() }
    }

    /// A scale for the finite ones of `values`. With a goal, it leaves out the few that are far worse than the rest.
    pub fn fitting(values: impl IntoIterator<Item = f64>, goal: Option<Goal>) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        if goal == Some(Goal::Maximize) {
            values.reverse();
        }
        let (Some(&best), Some(&last)) = (values.first(), values.last()) else { return Self::linear(0.0, 1.0) };
        let usual = values[(values.len() - 1) * 9 / 10];
        let is_log = best.min(last) > 0.0 && goal != Some(Goal::Maximize) && usual / best >= LOG_RATIO;
        let distance = |value: f64| if is_log { value.ln() - best.ln() } else { (value / 2.0 - best / 2.0).abs() };
        let is_near = |value: &f64| goal.is_none() || usual == best || distance(*value) <= 3.0 * distance(usual);
        let worst = values.into_iter().rfind(is_near).unwrap_or(last);
        if is_log { Self::log(best, worst) } else { Self::linear(best.min(worst), best.max(worst)) }
    }

    /// This scale with room for `values` too. A log scale stays as it is, since a value near 0 would take it over.
    pub fn widened(&self, values: impl IntoIterator<Item = f64>) -> Self {
        if self.kind != Kind::Linear {
            return self.clone();
        }
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((self.low, self.high), |(low, high), value| (low.min(value), high.max(value)));
        Self::linear(low, high)
    }

    fn stepped(low: f64, high: f64, step: f64, label: impl Fn(f64, f64) -> String) -> Self {
        let first = (low / step - 1e-9).ceil();
        let values = (0..=2 * TICKS as u32).map(|index| (first + f64::from(index)) * step + 0.0);
        let mut ticks: Vec<_> = values.filter(|it| *it - high <= step * 1e-9).map(|it| (it, label(it, step))).collect();
        if ticks.is_empty() || low == high {
            ticks = vec![(low, text::short(low, Precision::USUAL))];
        }
        Self { low, high, kind: Kind::Linear, ticks }
    }

    /// The ticks, with names cut to about `most` characters.
    pub fn labels(&self, most: usize) -> Vec<(f64, String)> {
        let (values, labels): (Vec<f64>, Vec<String>) = self.ticks.iter().cloned().unzip();
        values.into_iter().zip(if self.kind == Kind::Names { text::apart(&labels, most) } else { labels }).collect()
    }

    /// `count` values at even distances from one end to the other.
    pub fn evenly(&self, count: u32) -> impl Iterator<Item = f64> {
        (0..count).map(move |index| match f64::from(index) / f64::from(count - 1) {
            share if self.kind == Kind::Log => self.low.powf(1.0 - share) * self.high.powf(share),
            share => self.low * (1.0 - share) + self.high * share,
        })
    }

    pub fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Where a value lies, from 0 to 100. One that the scale does not hold lies at that end.
    pub fn at(&self, value: f64) -> f64 {
        // Halves cannot overflow.
        let [low, high, value] = [self.low, self.high, value]
            .map(|value| if self.kind == Kind::Log { value.max(0.0).ln() } else { value / 2.0 });
        let unit = (value - low) / (high - low);
        let unit = if unit.is_nan() { 0.5 } else { unit };
        100.0 * (PADDING + unit * (1.0 - 2.0 * PADDING)).clamp(0.0, 1.0)
    }
}

/// 1, 2 or 5 times a power of ten, of which at most `TICKS` fit between the ends.
fn round_step(low: f64, high: f64) -> f64 {
    let least = high / TICKS - low / TICKS;
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|lead| lead * power).into_iter().find(|step| *step >= least * 0.999).unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: &Scale) -> String {
        scale.ticks.iter().map(|(_, label)| label.as_str()).collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(labels(&Scale::linear(0.0, 0.5)), "0.0 | 0.1 | 0.2 | 0.3 | 0.4 | 0.5");
        assert_eq!(labels(&Scale::linear(0.971, 0.992)), "0.975 | 0.980 | 0.985 | 0.990");
        assert_eq!(labels(&Scale::whole(1.0, 3.0)), "1 | 2 | 3");
        assert_eq!(labels(&Scale::log(1e-4, 0.1)), "1e-4 | 0.001 | 0.01 | 0.1");
        assert_eq!(labels(&Scale::seconds(10_000.0)), "0s | 1h | 2h");
    }

    #[test]
    fn a_blow_up_does_not_flatten_the_other_scores() {
        let scale = Scale::fitting((1..=20).map(f64::from).chain([1e9]), Some(Goal::Minimize));
        assert!(scale.holds(20.0) && !scale.holds(1e9) && scale.kind == Kind::Linear);
        assert_eq!(scale.at(1e9), 100.0);
    }

    #[test]
    fn any_numbers_give_positions_on_the_axis() {
        let extremes = [f64::MIN, -1.0, 0.0, 5e-324, 1.0, 1.0 + f64::EPSILON, f64::MAX, f64::INFINITY, f64::NAN];
        for pair in extremes.into_iter().flat_map(|a| extremes.map(|b| [a, b, b])) {
            for goal in [None, Some(Goal::Minimize), Some(Goal::Maximize)] {
                let scale = Scale::fitting(pair, goal);
                assert!(extremes.iter().all(|value| (0.0..=100.0).contains(&scale.at(*value))), "{pair:?}");
                assert!(scale.ticks.iter().all(|(value, _)| value.is_finite()) && !scale.ticks.is_empty(), "{pair:?}");
            }
        }
    }
}
