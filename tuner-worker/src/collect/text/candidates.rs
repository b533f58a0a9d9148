//! The printed names that answer to the objective, of which only one can be meant.

use tuner_core::hint;

use super::line::{Line, Value};
use super::name::{self, Role, Split};
use crate::collect::record::Form;

const MOST: usize = 16;

#[derive(Debug, Clone)]
struct Candidate {
    name: String,
    form: Form,
    split: Option<Split>,
    is_exact: bool,
    /// The first line that had different values under this name.
    doubled: Option<String>,
}

/// What the candidates mean for the score.
#[derive(Debug, Clone, PartialEq)]
pub enum Doubt {
    /// The score stands.
    Warning(String),
    /// Any score would be a guess.
    Unclear(String),
}

impl Doubt {
    /// A value that was written for a tuner keeps its score. One that was printed for people does not.
    pub fn about(form: Form, text: String) -> Self {
        if form == Form::Explicit { Self::Warning(text) } else { Self::Unclear(text) }
    }
}

#[derive(Debug, Default)]
pub struct Candidates {
    all: Vec<Candidate>,
    /// The one whose values are the objective's.
    scored: Option<usize>,
    /// Whether the objective has come with a step. Until then its name may be that of a stray line.
    has_curve: bool,
    /// Two explicit ones were in one line.
    share_a_line: bool,
}

impl Candidates {
    /// Leaves one value of a line as the objective, at most.
    pub fn choose(&mut self, line: &mut Line, objective: &str) {
        let (values, has_step) = (&mut line.values, line.position.has_step());
        let (mut chosen, mut number) = (None::<(usize, usize)>, 0.0);
        for (index, value) in values.iter_mut().enumerate().filter(|(_, value)| value.is_objective) {
            value.is_objective = false;
            let Some(candidate) = self.find(value, objective) else { continue };
            let earlier = chosen.map(|(_, earlier)| &self.all[earlier]);
            // As in `loss=0.4 best loss=0.3`.
            if earlier.is_some_and(|earlier| earlier.is_exact && self.all[candidate].split == earlier.split)
                && !self.all[candidate].is_exact
            {
                continue;
            }
            self.share_a_line |= earlier.is_some_and(|it| it.form == value.form && it.name != value.name);
            if chosen.is_some_and(|(_, earlier)| earlier == candidate) && value.number.total_cmp(&number).is_ne() {
                self.all[candidate].doubled.get_or_insert_with(|| line.text.clone());
            }
            if self.replaces_scored(candidate) || (has_step && !self.has_curve) {
                (self.has_curve, number) = (self.has_curve || has_step, value.number);
                (self.scored, chosen) = (Some(candidate), Some((index, candidate)));
            }
        }
        if let Some((index, _)) = chosen {
            values[index].is_objective = true;
        }
    }

    fn find(&mut self, value: &Value, objective: &str) -> Option<usize> {
        let Value { name, form, .. } = value;
        self.all.iter().position(|known| known.form == *form && known.name == *name).or_else(|| {
            let is_exact = name::fit(name, objective) != Some(Form::Qualified);
            let split = Split::of(name).or_else(|| Split::of(objective));
            if self.all.len() == MOST && (!is_exact || self.all[MOST - 1].is_exact) {
                return None;
            }
            self.all.truncate(MOST - 1);
            self.all.push(Candidate { name: name.clone(), form: *form, split, is_exact, doubled: None });
            Some(self.all.len() - 1)
        })
    }

    /// Of explicit pairs, each counts whatever words stand before it. Otherwise one name keeps the objective, until
    /// a better one comes.
    fn replaces_scored(&self, candidate: usize) -> bool {
        let Some(scored) = self.scored.map(|scored| &self.all[scored]) else { return true };
        let new = &self.all[candidate];
        new.form > scored.form
            || new.form == scored.form && (new.form == Form::Explicit || new.is_exact || new.name == scored.name)
    }

    pub fn doubt(&self, objective: &str) -> Option<Doubt> {
        let scored = &self.all[self.scored?];
        self.of_rivals(scored, objective).or_else(|| {
            let problem = match &scored.doubled {
                Some(line) => format!("`{objective}` has several values in the line `{line}`"),
                None if name::is_other_quantity(&scored.name, objective) => {
                    format!("`{objective}` is found only in `{}`, which seems to be something else", scored.name)
                }
                None => return None,
            };
            let text =
                format!("{problem}. Name the value that you mean in `objective.metric` or `train.metrics.pattern`");
            Some(Doubt::about(scored.form, text))
        })
    }

    fn of_rivals(&self, scored: &Candidate, objective: &str) -> Option<Doubt> {
        let is_rival = |other: &&Candidate| match (scored.is_exact, other.split) {
            _ if other.name == scored.name => false,
            (true, split) => split != scored.split && split.is_some_and(Split::is_held_out),
            (false, split) if split != scored.split => !other.is_exact || scored.form != Form::Explicit,
            (false, _) if scored.form == Form::Explicit => self.share_a_line,
            (false, _) => {
                other.form >= scored.form && other.name.split(' ').next().map(Role::of) != Some(Role::Qualifier)
            }
        };
        let mut rivals: Vec<&Candidate> = self.all.iter().filter(is_rival).collect();
        let likely = |it: &&&Candidate| {
            let is_same_quantity = !name::is_other_quantity(&it.name, objective);
            (is_same_quantity, it.split == Some(Split::Validation), it.split.is_some_and(Split::is_held_out))
        };
        let best = rivals.iter().chain([&scored]).max_by_key(likely)?;
        let (example, is_training) = (&best.name, scored.split == Some(Split::Train) && !scored.is_exact);
        if rivals.is_empty() {
            let warning =
                format!("`{objective}` is read from `{}`, which is measured on the training data", scored.name);
            return is_training.then_some(Doubt::Warning(warning));
        }
        let keeps_score =
            scored.form == Form::Explicit && !is_training && (scored.split.is_some() || !self.share_a_line);
        rivals.push(scored);
        let mut names: Vec<&str> = rivals.iter().map(|it| it.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        let several = format!("`{objective}` is ambiguous: the command prints {}", hint::list(names));
        let mend = format!(
            "Name the one that you mean in `objective.metric`, as in `{example}`, or its line in `train.metrics.pattern`"
        );
        Some(match keeps_score {
            true => Doubt::Warning(format!("{several}, and `{}` is scored. {mend}", scored.name)),
            false => Doubt::Unclear(format!("{several}. {mend}")),
        })
    }
}
