//! What the study of a table and that of a command have in common.

use std::path::Path;

use tuner_core::limits::check_name;
use tuner_core::spec::Goal;

use crate::cli::Init;
use crate::{BadInput, yaml};

impl Init {
    pub fn goal_for(&self, metric: &str) -> Result<Goal, BadInput> {
        let lower = metric.to_lowercase();
        let has = |hints: &[&str]| lower.split(|c: char| !c.is_alphanumeric()).any(|word| hints.contains(&word));
        match self.goal {
            Some(goal) => Ok(goal),
            None if has(&["loss", "error", "mse", "rmse", "mae", "perplexity"]) => Ok(Goal::Minimize),
            None if has(&["accuracy", "acc", "auc", "f1", "precision", "recall", "reward"]) => Ok(Goal::Maximize),
            None => Err(BadInput(format!("say `--goal minimize` or `--goal maximize` for `{metric}`"))),
        }
    }

    /// The study's name in YAML, which by default is that of `file` without its extensions.
    pub fn name_after(&self, file: &Path) -> String {
        let stem = || Some(file.file_prefix()?.to_str()?.trim().trim_start_matches('-'));
        yaml::inline(self.name.as_deref().or_else(stem).filter(|name| check_name(name).is_ok()).unwrap_or("study"))
    }
}

/// A study file's text, and what to tell its user about it.
pub struct Draft {
    pub study: String,
    pub summary: String,
}
