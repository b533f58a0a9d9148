//! `require`: the rules that keep a search to valid points.

use super::field::{Field, Result};
use super::{SpecError, StudySpec};
use crate::space::rules::{REDRAWS, Rules};
use crate::{limits, seed};

/// Finding values for what a listed point leaves out can take long, so the later points are only checked as they are.
const MOST_COMPLETED: usize = 20;

pub(super) fn read(field: &Field<'_>) -> Result<Vec<String>> {
    let rules = field.one_or_more(|field| match field.text() {
        Ok(text) if text.len() <= limits::RULE_BYTES => Ok(text),
        _ => Err(field.expected(format_args!("a rule of up to {} bytes, such as `\"a < b\"`", limits::RULE_BYTES))),
    })?;
    if rules.len() > limits::RULES {
        return Err(field.error(format!("a study may have {} rules, found {}", limits::RULES, rules.len())));
    }
    Ok(rules)
}

fn fault((index, problem): (usize, String)) -> SpecError {
    SpecError::new(["require", &index.to_string()], problem)
}

impl StudySpec {
    pub(crate) fn rules(&self) -> Result<Rules> {
        Rules::parse(&self.require, &self.space).map_err(fault)
    }

    /// Checks the rules, and that some point meets them, and counts those that do.
    pub(super) fn check_rules(&mut self) -> Result<()> {
        if self.require.is_empty() {
            return Ok(());
        }
        let (rules, mut rng) = (self.rules()?, seed::for_sampling(self.seed, 0));
        rules.check(&self.space, &mut rng).map_err(fault)?;
        self.valid_points = rules.count(&self.space);
        if self.valid_points == Some(0) {
            let problem = "no point of the space meets every rule; loosen one, or widen the space";
            return Err(SpecError::new(["require"], problem));
        }
        if self.valid_points.is_none()
            && self.points.is_empty()
            && let Err(rule) = rules.draw(&self.space, |_, _| None, &mut { REDRAWS }, &mut rng)
        {
            let problem = format!(
                "no valid point was found in {REDRAWS} draws, the last of which broke `{}`; loosen it, or narrow the \
                 ranges to where it holds",
                rule.text
            );
            return Err(SpecError::new(["require"], problem));
        }
        self.check_points_from(0)
    }

    /// Refuses a listed point that breaks a rule, from the one at `first` on.
    pub(super) fn check_points_from(&self, first: usize) -> Result<()> {
        let (rules, mut rng) = (self.rules()?, seed::for_sampling(self.seed, 0));
        for (index, point) in self.points.iter().enumerate().skip(first).filter(|_| !rules.is_empty()) {
            let broken = match index - first {
                ..MOST_COMPLETED => rules.complete(&self.space, point, &mut rng).err(),
                _ => rules.broken_by(&self.space.implied_by(point)),
            };
            if let Some(rule) = broken {
                let problem = format!("this point breaks the rule `{}` of `require`", rule.text);
                return Err(SpecError::new(["points", &index.to_string()], problem));
            }
        }
        Ok(())
    }
}
