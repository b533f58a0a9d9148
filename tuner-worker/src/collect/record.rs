//! One report of a command: its numbers, where it was read, and how far training had come.

use std::fmt;

use tuner_core::Metrics;
use tuner_core::spec::StudySpec;

/// The names that a study gives to numbers.
#[derive(Debug, Clone)]
pub struct Wanted {
    pub objective: String,
    /// See `train.metrics.step`.
    pub step: Option<String>,
}

impl Wanted {
    pub fn of(study: &StudySpec) -> Self {
        let step = study.command().and_then(|command| command.metrics.as_ref()?.step.clone());
        Self { objective: study.objective.metric.clone(), step }
    }

    /// What a name counts, if it is not the objective's.
    pub fn counter(&self, name: &str) -> Option<Counter> {
        Counter::named(name, self.step.as_deref()).filter(|_| name != self.objective)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record {
    pub form: Form,
    pub position: Position,
    pub metrics: Metrics,
    /// The name of a checkpoint of this position.
    pub checkpoint: Option<String>,
    /// The start of the line that held it, if a line did.
    pub line: String,
}

impl Record {
    /// Adds a counter or a metric, as its name says.
    pub fn add(&mut self, name: &str, number: f64, wanted: &Wanted) {
        if !wanted.counter(name).is_some_and(|counter| self.position.count(counter, number, None)) {
            self.metrics.insert(name, number);
        }
    }
}

/// Where records are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Stderr,
    Stdout,
    TensorBoard,
    Hypertune,
    MetricsFile,
    /// The file of `train.metrics`.
    NamedFile,
}

impl Place {
    pub const COUNT: usize = Self::NamedFile as usize + 1;

    pub fn is_printed(self) -> bool {
        matches!(self, Self::Stdout | Self::Stderr)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stderr => "stderr",
            Self::Stdout => "stdout",
            Self::TensorBoard => "TensorBoard's events",
            Self::Hypertune => "the hypertune file",
            Self::MetricsFile => "TUNER_METRICS_FILE",
            Self::NamedFile => "`train.metrics.file`",
        })
    }
}

/// How a value was written, from the least to the most certain to be what the study means.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// `loss 0.3`, which only the objective is read from.
    Spaced,
    /// In a table.
    Column,
    /// `Final loss: 0.3`, for the objective `loss`.
    Qualified,
    /// `loss: 0.3`, and any other spelling of a name with its value.
    Named,
    /// Written for a tuner: `loss=0.3` on stdout, or in one of the files that every command may write.
    #[default]
    Explicit,
}

/// The counters of a report. Without any, its metrics are final.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Position {
    pub fold: Option<u64>,
    /// It may have a fraction.
    pub epoch: Option<f64>,
    /// As in `Epoch 3/10`.
    pub epochs: Option<u64>,
    pub step: Option<u64>,
    /// The report belongs to its epoch, and `step` only says how far that had come.
    pub is_by_epoch: bool,
    /// How far a running value has come within its epoch. The last batch is `u64::MAX`, if that is known.
    pub batch: Option<u64>,
    /// The process of a distributed run that reports.
    pub rank: Option<u64>,
}

/// What a number may count, going by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Counter {
    Fold,
    Epoch,
    Step,
    /// A step, or a batch where there are epochs.
    Iteration,
    Batch,
    Rank,
}

impl Counter {
    /// `step` is the study's own name for its step.
    pub fn named(name: &str, step: Option<&str>) -> Option<Self> {
        use Counter::{Batch, Epoch, Fold, Iteration, Rank, Step};

        let bare = name.strip_prefix("train/").or_else(|| name.strip_prefix("trainer/")).unwrap_or(name);
        let usual = lowercase(bare, |word| match word {
            b"fold" => Some(Fold),
            b"epoch" | b"ep" | b"episode" | b"round" => Some(Epoch),
            b"step" | b"global_step" => Some(Step),
            b"iter" | b"iteration" => Some(Iteration),
            b"batch" | b"batch_idx" => Some(Batch),
            b"rank" | b"local_rank" | b"global_rank" => Some(Rank),
            _ => None,
        });
        match (step, usual) {
            (Some(step), usual) if name.eq_ignore_ascii_case(step) => usual.filter(|it| *it == Epoch).or(Some(Step)),
            (Some(step), Some(Step | Iteration)) if Self::named(step, None) != Some(Epoch) => Some(Batch),
            (_, usual) => usual,
        }
    }
}

/// Gives `look_up` a short word in lower case, without allocating. A long word is none that it knows.
pub fn lowercase<T: Default>(word: &str, look_up: impl FnOnce(&[u8]) -> T) -> T {
    let mut buffer = [0; 12];
    let Some(lower) = buffer.get_mut(..word.len()) else { return T::default() };
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    look_up(lower)
}

impl Position {
    pub fn at(step: u64) -> Self {
        Self { step: Some(step), ..Self::default() }
    }

    /// Takes a counter's number, and says whether it can be one. Of two with one meaning, the first holds.
    pub fn count(&mut self, counter: Counter, number: f64, total: Option<u64>) -> bool {
        let whole = whole(number);
        let is_last = whole.is_some() && whole == total;
        match counter {
            Counter::Epoch if self::whole(number.ceil()).is_none() || number < 0.0 => return false,
            Counter::Epoch if self.epoch.is_none() => (self.epoch, self.epochs) = (Some(number), total),
            Counter::Epoch => {}
            _ if whole.is_none() => return false,
            Counter::Step if self.step.is_none() => (self.step, self.is_by_epoch) = (whole, is_last),
            Counter::Step => {}
            Counter::Iteration if self.epoch.is_none() => self.step = self.step.or(whole),
            Counter::Iteration | Counter::Batch => self.batch = self.batch.or(is_last.then_some(u64::MAX)).or(whole),
            Counter::Fold => self.fold = self.fold.or(whole),
            Counter::Rank => self.rank = self.rank.or(whole),
        }
        true
    }

    pub fn is_counted(&self) -> bool {
        self.fold.is_some() || self.has_step()
    }

    pub fn has_step(&self) -> bool {
        self.epoch.is_some() || self.step.is_some()
    }

    /// The counters that order reports, from the outermost.
    pub fn order(&self) -> (Option<u64>, Option<f64>, Option<u64>) {
        (self.fold, self.epoch, self.step)
    }
}

/// A number that can be a step: `3` and `3.0` can, `-1` and `3.5` cannot. It is at most `i64::MAX`.
pub fn whole(number: f64) -> Option<u64> {
    tuner_core::Value::Float(number).as_i64()?.try_into().ok()
}

/// As much of a line as a message quotes.
pub fn excerpt(line: &str) -> String {
    const LONGEST: usize = 240;
    let line = line.trim_ascii();
    match line.floor_char_boundary(LONGEST) {
        end if end < line.len() => format!("{}…", &line[..end]),
        _ => line.to_owned(),
    }
}
