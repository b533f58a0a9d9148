//! The model's settings, their defaults and their bounds.

use std::ops::RangeInclusive;

use anyhow::Result;
use tuner_train::{Context, SpecError, StudySpec};

const BOUNDS: [(&str, RangeInclusive<f64>); 4] =
    [("dimensions", 1.0..=65_536.0), ("lr", 0.0..=1e3), ("n3", 0.0..=1e3), ("batch_size", 1.0..=1e9)];

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// Complex numbers in each embedding.
    pub dimensions: usize,
    pub lr: f64,
    /// The weight of the N3 penalty.
    pub n3: f64,
    pub batch_size: usize,
}

impl Settings {
    pub fn read(context: &Context) -> Result<Self> {
        Ok(Self {
            dimensions: context.int("dimensions", 200)?,
            lr: context.float("lr", 0.1)?,
            n3: context.float("n3", 0.01)?,
            batch_size: context.int("batch_size", 256)?,
        })
    }

    /// Refuses values out of bounds, and a misspelt name, which would be searched without any effect.
    pub fn check(study: &StudySpec) -> Result<(), SpecError> {
        for (name, parameter) in study.space.iter() {
            let refuse = |problem: String| Err(SpecError::new(["space", name], problem));
            let Some((_, bounds)) = BOUNDS.iter().find(|(known, _)| *known == name) else {
                return refuse(format!(
                    "ComplEx has no such setting, only {}",
                    BOUNDS.map(|(name, _)| name).join(", ")
                ));
            };
            for value in parameter.domain.extremes() {
                if !value.as_f64().is_some_and(|number| bounds.contains(&number)) {
                    return refuse(format!("expected {} to {}, found `{value}`", bounds.start(), bounds.end()));
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_setting_or_one_out_of_bounds_is_refused() {
        for (space, words) in [
            ("{dimension: 8}", "`space.dimension`: ComplEx has no such setting"),
            ("{batch_size: {type: int, min: 0, max: 8}}", "found `0`"),
            ("{lr: fast}", "found `fast`"),
        ] {
            let study = format!("{{name: test, objective: {{metric: val_mrr, goal: maximize}}, space: {space}}}");
            let error = Settings::check(&StudySpec::parse(&study).unwrap()).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
