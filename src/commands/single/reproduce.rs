//! `tuner reproduce`.

use anyhow::{Context, Result, bail};
use serde_json::json;
use tuner_core::score::Score;
use tuner_core::spec::StudySpec;
use tuner_core::{Execution, ExecutionState, Params, Trial, hint};
use tuner_worker::Worker;

use super::scratch::{Plan, Scratch, command_line};
use crate::BadInput;
use crate::cli::Reproduce;
use crate::code::scripts;
use crate::commands::model;
use crate::output::{Table, mean_and_deviation, note, print, print_json, trials};
use crate::source::Source;

pub async fn run(options: Reproduce, worker: &Worker) -> Result<()> {
    let name = &options.study.name;
    options.out.as_deref().map(model::check_free).transpose()?;
    let source = options.study.place.read().await?;
    let study = source.study(name).await?;
    let spec = &study.spec;
    let mut recorded = match options.trial {
        Some(number) => source.trial(name, number).await?,
        None => study.best.clone().with_context(|| format!("{}; name one with `--trial`", study.why_no_best()))?,
    };
    if let Some(parent) = recorded.parent {
        let (number, lineage) = (recorded.number, options.study.place.hints()?.about("lineage", name));
        let origin = format!("trial {number} went on from a checkpoint of trial {}", parent.trial);
        return Err(BadInput(format!(
            "{origin}, so its values alone do not give its score; {lineage} shows how it came about"
        ))
        .into());
    }
    spec.for_trial(&recorded).space.arrange(&mut recorded.params);
    let params = params(&recorded, &options.without)?;
    let is_older_code = recorded.code.as_ref() != spec.code_snapshot();
    let no_train = || BadInput(format!("study `{name}` has no `train`, so only its own clients can train it"));
    let train = spec.train.as_ref().ok_or_else(no_train)?;
    worker.models().check(spec).map_err(|error| BadInput(error.to_string()))?;
    // A trial that has yet to begin has no code of its own.
    let has_begun = recorded.executions.iter().any(|execution| execution.attempts > 0);
    let mut spec = if has_begun { spec.for_trial(&recorded).into_owned() } else { spec.clone() };
    // The trial may be older than a rule.
    spec.require.clear();
    let executions = executions(&spec, &recorded, &options)?;
    announce(&spec, &recorded, &options);

    let trained = Scratch::with(async |scratch| {
        let code = spec.code_snapshot().map(|snapshot| &snapshot.artifact);
        for artifact in train.stored().chain(code) {
            let file = scratch.path().join("archive");
            source.fetch_archive(artifact, &file).await.context("cannot fetch the study's code or data")?;
            scratch.client.upload_archive(&file).await?;
        }
        let plan = Plan {
            spec: &spec,
            params: &params,
            trial: recorded.number,
            executions: executions.clone(),
            training: &options.training,
            workdir: options.workdir.clone(),
            shows_commands: true,
        };
        let mut trained = scratch.train(plan, worker).await?;
        trained.trial.number = recorded.number;
        for (execution, own) in trained.trial.executions.iter_mut().zip(&executions) {
            (execution.number, execution.seed) = *own;
        }
        print_scores(&spec, &recorded, &trained.trial, options.study.format.json)?;
        if let Some(out) = options.out.as_ref().filter(|_| trained.failure.is_none()) {
            let own = Source::Oracle(scratch.client.clone().into());
            let kept = own.model(name, Some(1), None).await.ok().context("training saved no model for `--out`")?;
            let execution = trained.trial.executions.get(kept.execution as usize - 1).context("no such execution")?;
            model::write(&own, &spec, &trained.trial, execution, &kept.snapshot, out).await?;
            note(format_args!("Wrote the model of seed {} to {}.", execution.seed, out.display()));
        }
        Ok(trained)
    });
    let trained = trained.await?;
    trained.warnings.iter().for_each(|warning| note(format_args!("warning: {}", warning.message)));
    let most_steps = |trial: &Trial| trial.executions.iter().map(|execution| execution.steps).max();
    if let Some(cause) = trained.failure {
        let is_at_default =
            |name: &&String| spec.space.get(name).is_some_and(|it| it.default.as_ref() == params.get(*name));
        let hint = params.keys().rfind(is_at_default).filter(|_| is_older_code).map(|name| {
            format!(
                "\nIf the study gained `{name}` after this trial, its code may not take it; pass `--without {name}`"
            )
        });
        bail!("there is no score: {cause}{}", hint.unwrap_or_default());
    } else if options.training.max_steps.is_some_and(|steps| Some(steps) != train.max_steps)
        && spec.command().is_some()
        && most_steps(&trained.trial) == most_steps(&recorded)
    {
        note(
            "warning: the number of steps is as before. A command learns of `--max-steps` only from `{max_steps}` or TUNER_MAX_STEPS",
        );
    }
    Ok(())
}

fn params(trial: &Trial, without: &[String]) -> Result<Params, BadInput> {
    let mut params = trial.params.clone();
    for name in without {
        let unknown =
            || BadInput(format!("`--without {name}`: {}", hint::alternatives(name, "parameters", trial.params.keys())));
        params.shift_remove(name).ok_or_else(unknown)?;
    }
    Ok(params)
}

/// The number and the seed of each execution to train.
fn executions(spec: &StudySpec, trial: &Trial, options: &Reproduce) -> Result<Vec<(u32, u32)>, BadInput> {
    let is_wanted = |execution: &&Execution| options.execution.is_none_or(|number| number == execution.number);
    let wanted = trial.executions.iter().filter(is_wanted);
    let own: Vec<_> = match options.seeds {
        // The numbers repeat, since a script may take them for folds. The seeds are those of further executions.
        Some(count) => {
            let seeds = (1..=count).map(|index| spec.seed_of(trial.number, trial.executions.len() as u32 + index));
            wanted.map(|execution| execution.number).cycle().zip(seeds).collect()
        }
        None => wanted.map(|execution| (execution.number, execution.seed)).collect(),
    };
    let too_few = || BadInput(format!("`--execution`: the last one of this trial is {}", trial.executions.len()));
    Some(own).filter(|own| !own.is_empty()).ok_or_else(too_few)
}

fn announce(spec: &StudySpec, trial: &Trial, options: &Reproduce) {
    let settings = trials::settings(&spec.space, &trial.params);
    note(format_args!("Reproducing trial {} of `{}`: {settings}", trial.number, spec.name));
    let Some(command) = spec.command() else { return };
    note(format_args!("Its command is: {}", command_line(&command.words)));
    if let Some(snapshot) = spec.code_snapshot() {
        return note(format_args!("Its code is snapshot {snapshot}."));
    }
    let folder = options.workdir.clone().or(command.workdir.clone()).unwrap_or(".".into());
    let change = scripts::change(&scripts::recorded(spec), &scripts::measure_in(command, &folder));
    note(format_args!(
        "warning: this trial ran without `train.code`, so its code was not recorded. This runs what is now in {}{}",
        folder.display(),
        change.map(|change| format!(", where {change} since the study's file was applied")).unwrap_or_default()
    ));
}

fn print_scores(spec: &StudySpec, recorded: &Trial, new: &Trial, json: bool) -> Result<()> {
    // The score of an execution that a scheduler cut short is no match for that of a whole one.
    let is_whole = |execution: &&Execution| execution.state == ExecutionState::Completed;
    let before = |new: &Execution| recorded.executions.iter().filter(is_whole).find(|old| old.seed == new.seed)?.score;
    let compared = new.executions.iter().map(|each| Some(before(each)? == each.score?));
    let is_same = compared.collect::<Option<Vec<bool>>>().map(|all| !all.contains(&false));
    if json {
        return Ok(print_json(&json!({"study": spec.name, "recorded": recorded, "reproduced": new, "same": is_same}))?);
    }
    let metric = &spec.objective.metric;
    let mut table = Table::new(["execution", "seed", "steps", metric, "recorded", "difference"]);
    for execution in &new.executions {
        let Execution { number, seed, steps, score, .. } = *execution;
        let difference = score.zip(before(execution)).map(|(new, old)| new - old);
        table.push([
            number.into(),
            seed.into(),
            steps.into(),
            score.into(),
            before(execution).into(),
            difference.into(),
        ]);
    }
    let mean = |trial: &Trial| Score::of(&trial.scores()).map(|score| mean_and_deviation(score.mean, score.stddev));
    let verdict = match is_same {
        Some(true) => " Every score is the same as its recorded one.",
        Some(false) => " The scores differ from the recorded ones.",
        None => "",
    };
    let now = mean(new).unwrap_or("none".to_owned());
    let then = mean(recorded).unwrap_or_else(|| format!("none, as the trial is {}", recorded.state));
    Ok(print(format_args!("{}\n\n{metric}: {now}; recorded: {then}.{verdict}", table.to_text()))?)
}
