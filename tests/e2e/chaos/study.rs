//! The studies of a chaos run, and what they must score, worked out apart from the product.

use serde_json::Value as Json;

use crate::support::Rig;

pub const TRIALS: usize = 12;
pub const EXECUTIONS: usize = 2;
pub const STEPS: u64 = 8;

/// Its loss is lowest at `best_step`, so a hole in a resumed curve changes the score. So would a report
/// of any rank but the first, of which the others run until they are stopped.
const COMMAND: &str = r#"
    set -e
    if [ "${RANK:-0}" != 0 ]; then
        setsid sleep 600 &
        while sleep 0.03; do save 1 -1; done
    fi
    for argument; do export "${argument#--}"; done
    record() {
        echo "{\"event\": \"$1\", \"seed\": $TUNER_SEED, \"attempt\": $TUNER_ATTEMPT, \"step\": $step}" >> journal
    }
    step=0
    record start
    setsid sleep 600 &
    if [ -n "$TUNER_RESUME_FROM" ]; then read -r step < "$TUNER_RESUME_FROM"; fi
    while [ $step -lt $TUNER_MAX_STEPS ]; do
        sleep 0.03
        step=$((step + 1))
        record step
        save $step $((x + TUNER_SEED % 1000 + (step - best_step) * (step - best_step)))
    done"#;

/// What a study trains.
#[derive(Debug, Clone, Copy)]
pub enum Trainer {
    Model,
    Command,
    Gang,
}

/// How a study ends its worse trials early.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pruning {
    None,
    Asha,
    Hyperband,
    Median,
    Racing,
}

impl Pruning {
    /// The steps at which a trial can be stopped or paused.
    pub fn rungs(self) -> &'static [u64] {
        match self {
            Self::None | Self::Racing => &[],
            Self::Asha | Self::Hyperband => &[2, 4],
            Self::Median => &[2, 3, 4, 5, 7],
        }
    }

    fn setting(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Asha => "scheduler: {type: asha, min_steps: 2, factor: 2}",
            Self::Hyperband => "scheduler: {type: hyperband, min_steps: 2, factor: 2}",
            Self::Median => "scheduler: {type: median, min_steps: 2}",
            Self::Racing => "racing: true",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Study {
    pub trainer: Trainer,
    pub pruning: Pruning,
}

impl Study {
    /// Every trainer with every kind of pruning, over and over. Any five in a row have each kind once.
    pub fn series() -> impl Iterator<Item = Self> {
        let kinds = [Pruning::None, Pruning::Hyperband, Pruning::Racing, Pruning::Median, Pruning::Asha];
        let trainers = [Trainer::Model, Trainer::Command, Trainer::Gang].into_iter().cycle();
        trainers.zip(kinds.into_iter().cycle()).map(|(trainer, pruning)| Self { trainer, pruning })
    }

    pub fn rig(self, seed: u32) -> Rig {
        // A killed child spends a retry, like any other crash.
        let settings = format!(
            "max_trials: {TRIALS}, executions_per_trial: {EXECUTIONS}, seed: {seed}, max_retries: 100, sampler: random, {}",
            self.pruning.setting()
        );
        let rig = match self.trainer {
            Trainer::Model => Rig::scripted(&settings, "pause_ms: 30, daemon: true", "checkpoint_every: 1"),
            Trainer::Command => Rig::shell(&settings, "max_steps: 4", COMMAND),
            Trainer::Gang => Rig::shell(&settings, "max_steps: 4, nodes: 2", COMMAND),
        };
        rig.edit("study.yaml", "max_steps: 4", &format!("max_steps: {STEPS}"));
        rig.edit("study.yaml", "space: {", &format!("space: {{best_step: {{type: int, min: 1, max: {STEPS}}}, "));
        rig
    }

    /// The score of one of a trial's executions after `steps`.
    pub fn score(self, trial: &Json, execution: &Json, steps: u64) -> f64 {
        let [x, best_step] = ["x", "best_step"].map(|name| trial["params"][name].as_f64().unwrap());
        let (noise, step) = ((execution["seed"].as_u64().unwrap() % 1000) as f64, best_step.min(steps as f64));
        match self.trainer {
            Trainer::Model => x + noise / 1e4 + 1.0 / step,
            Trainer::Command | Trainer::Gang => x + noise + (step - best_step).powi(2),
        }
    }
}
