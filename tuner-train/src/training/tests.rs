//! The loop's promises.

use std::fs;
use std::path::Path;

use tuner_core::Metrics;
use tuner_core::spec::ScoredStep;

use crate::child::{Event, Job};
use crate::testing::{Attempt, Stripes, example, job, study};
use crate::{Context, Models, Trainable};

/// Reports the losses that its parameter `curve` lists. Its whole state is its step.
struct Replay {
    curve: Vec<f64>,
    step: usize,
}

impl Trainable for Replay {
    fn setup(context: &Context) -> anyhow::Result<Self> {
        Ok(Self { curve: context.text("curve", "")?.split(' ').map(str::parse).collect::<Result<_, _>>()?, step: 0 })
    }

    fn step(&mut self) -> anyhow::Result<Metrics> {
        self.step += 1;
        Ok([("loss", self.curve[self.step - 1])].into())
    }

    fn save(&self, folder: &Path) -> anyhow::Result<()> {
        fs::create_dir(folder.join("nested"))?;
        Ok(fs::write(folder.join("nested/step"), self.step.to_string())?)
    }

    fn load(&mut self, folder: &Path) -> anyhow::Result<()> {
        self.step = fs::read_to_string(folder.join("nested/step"))?.parse()?;
        Ok(())
    }

    fn finish(&mut self) -> anyhow::Result<Metrics> {
        Ok([("finished_at", self.step as f64)].into())
    }
}

fn models() -> Models {
    Models::built_in().with::<Replay>("replay")
}

fn replay(curve: &str, keys: &str) -> Job {
    let mut study = study("loss", &format!("{{curve: '{curve}'}}"), &format!("model: replay, {keys}"));
    study.train.as_mut().unwrap().max_steps = Some(curve.split(' ').count() as u32);
    job(study)
}

/// The events in brief: a step's number, `c` for a checkpoint, and the ending.
fn outline(attempt: &Attempt) -> String {
    let brief = attempt.events.iter().map(|event| match event {
        Event::Step { step, .. } => step.to_string(),
        Event::Checkpoint { .. } => "c".to_owned(),
        Event::Finished { metrics, model, step } => {
            assert_eq!(metrics.get("finished_at"), Some(*step as f64));
            assert_eq!(fs::read_to_string(model.join("nested/step")).unwrap(), step.to_string());
            format!("kept {step}")
        }
        other => format!("{other:?}"),
    });
    brief.collect::<Vec<_>>().join(" ")
}

fn run(job: Job) -> String {
    outline(&Attempt::run(&models(), job))
}

#[test]
fn early_stopping_finishes_and_exports_the_best_step() {
    assert_eq!(run(replay("5 3 4 NaN 1", "patience: 2, checkpoint_every: 9")), "1 2 3 4 kept 2");
    assert_eq!(run(replay("5 3 4 1", "patience: 2, checkpoint_every: 9")), "1 2 3 4 kept 4");
}

#[test]
fn the_last_state_is_kept_when_no_step_is_the_best() {
    let [mut last, mut unreported] = [(); 2].map(|()| replay("1 2 3", "checkpoint_every: 9"));
    last.study.objective.score = ScoredStep::Last;
    unreported.study.objective.metric = "finished_at".to_owned();
    assert_eq!([run(last), run(unreported), run(replay("NaN NaN NaN", "checkpoint_every: 9"))], ["1 2 3 kept 3"; 3]);
}

#[test]
fn training_pauses_at_a_rung_with_a_checkpoint_unless_that_is_its_final_step() {
    let job = replay("4 3 2 1", "checkpoint_every: 2");
    assert_eq!(run(job.clone()), "1 2 c 3 4 kept 4");
    assert_eq!(run(Job { pause_at: Some(3), ..job.clone() }), "1 2 c 3 c Paused");
    assert_eq!(run(Job { pause_at: Some(4), ..job }), "1 2 c 3 4 kept 4");
}

#[test]
fn a_resumed_attempt_remembers_the_best_step_and_its_patience() {
    let job = replay("5 3 4 4 1", "patience: 2, checkpoint_every: 1");
    let first = Attempt::run(&models(), job.clone());
    let resumed = first.checkpoints().map(|path| run(Job { resume: Some(path), ..job.clone() }));
    assert_eq!(Vec::from_iter(resumed), ["2 c 3 c 4 kept 2", "3 c 4 kept 2", "4 kept 2"]);
}

#[test]
fn a_checkpoint_holds_a_second_state_only_when_an_earlier_step_was_better() {
    let attempt = Attempt::run(&models(), replay("2 3 1 1", "checkpoint_every: 1"));
    assert_eq!(Vec::from_iter(attempt.checkpoints().map(|path| path.join("best").exists())), [false, true, false]);
}

#[test]
fn a_request_to_stop_is_met_with_a_checkpoint_of_the_current_step() {
    let stopped = |step| outline(&Attempt::stopped_at(step, &models(), replay("3 2 1", "checkpoint_every: 9")));
    assert_eq!([stopped(2), stopped(3)], ["1 2 c Interrupted", "1 2 3 c kept 3"]);
}

#[test]
fn a_damaged_checkpoint_fails_the_attempt_and_is_named() {
    let job = replay("2 1", "checkpoint_every: 1");
    let first = Attempt::run(&models(), job.clone());
    let path = first.checkpoints().next().unwrap();
    fs::write(path.join("position.json"), "{").unwrap();
    let outline = run(Job { resume: Some(path), ..job });
    assert!(outline.starts_with("Failed") && outline.contains("cannot resume from"), "{outline}");
}

#[test]
fn a_run_that_is_resumed_after_every_step_equals_an_unbroken_one_to_the_last_bit() {
    let stripes = Stripes::new();
    for (space, train) in [
        ("{dropout: 0.2, channels: 4, units: 16, lr: 0.01, lr_decay: 0.8}", stripes.train("")),
        ("{dropout: 0.3, lr: 0.1}", example("penguins", "species")),
        ("{dropout: 0.1, optimizer: sgd, lr: 0.02}", example("penguins", "body_mass_g")),
    ] {
        let mut job = job(study("val_loss", space, &train));
        job.study.train.as_mut().unwrap().max_steps = Some(6);
        let unbroken = Attempt::run(&models(), job.clone());

        let mut attempt = Attempt::stopped_at(1, &models(), job.clone());
        let mut steps = attempt.steps();
        for step in 2..=6 {
            attempt = Attempt::stopped_at(step, &models(), Job { resume: attempt.checkpoints().last(), ..job.clone() });
            steps.extend(attempt.steps());
        }
        assert_eq!(steps, unbroken.steps());
        assert_eq!(attempt.result(), unbroken.result());
    }
}
