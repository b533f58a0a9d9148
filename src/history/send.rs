//! Making a study of another tuner's trials.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use tuner_core::Overview;
use tuner_core::space::Parameter;
use tuner_core::spec::StudySpec;
use tuner_core::work::AddedTrial;
use tuner_proto::{Client, Error};

use super::past::{Declared, Past};
use super::{kerastuner, optuna};
use crate::cli::Import;
use crate::output::{note, print, study};
use crate::{BadInput, yaml};

const SQLITE_HEADER: &[u8; 16] = b"SQLite format 3\0";
/// The attribute that holds a hash of the source, by which an import that was cut short goes on.
const IMPORTED: &str = "_imported";
/// Well within what one call may hold.
const BATCH_BYTES: usize = 1 << 20;

/// Whether `path` holds trials, as opposed to a config.
pub fn is_at(path: &Path) -> bool {
    let mut header = [0; SQLITE_HEADER.len()];
    // Reading from a pipe would use up the start of a config.
    let has_header = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    path.is_dir() || (has_header && header == *SQLITE_HEADER)
}

pub async fn import(Import { file, study, name, place }: Import) -> Result<()> {
    let past = if file.is_dir() { kerastuner::read(&file) } else { optuna::read(&file, study.as_deref()).await };
    let mut past = past.map_err(|error| BadInput(format!("{}: {error:#}", file.display())))?;
    past.name = name.unwrap_or(past.name);
    let Overview { spec, status, .. } = place.write(async |client| send(&mut past, client).await).await?;

    let mut file = json!(spec);
    let is_shown = |key: &str| ["name", "objective", "define_by_run", "space"].contains(&key);
    file.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| is_shown(key)));
    print(yaml::write(&file, &past.notes).trim_end())?;
    past.notes.iter().for_each(|text| note(format_args!("note: {text}")));
    note(format_args!("Brought in `{}`: {}.", spec.name, study::counts(status.tally)));
    Ok(())
}

async fn send(past: &mut Past, client: &Client) -> Result<Overview> {
    let (name, mut hasher) = (&past.name, DefaultHasher::new());
    past.trials.iter().for_each(|trial| as_json(trial).hash(&mut hasher));
    let source = json!(format!("{:016x}", hasher.finish()));
    past.attributes.insert(IMPORTED.to_owned(), source.clone());
    let objective = json!({"metric": past.metric, "goal": past.goal});
    let spec = json!({"name": name, "objective": objective, "define_by_run": true, "attributes": past.attributes});
    let spec = StudySpec::parse(&spec.to_string()).map_err(|error| BadInput(error.on_line(None).to_string()))?;
    let before = match client.study(name).await {
        Err(Error::NotFound(_)) => client.put_study(&spec).await?.status.tally.trials as usize,
        Ok(study) if study.spec.attributes.get(IMPORTED) == Some(&source) => study.status.tally.trials as usize,
        Ok(_) => return Err(BadInput(format!("there is a study `{name}` already; give this one a `--name`")).into()),
        Err(error) => return Err(error.into()),
    };
    let mut sent = before;
    while let Some(rest @ [_, ..]) = past.trials.get(sent..) {
        let batch = first_batch(rest);
        match client.add_trials(name, batch.to_vec(), sent as u32).await {
            // Never with trials that this run has not sent.
            Err(refusal @ Error::Refused(_))
                if before == 0 && client.study(name).await?.status.tally.trials as usize == sent =>
            {
                client.delete_study(name).await?;
                return Err(BadInput(format!("nothing was brought in, since a trial does not fit: {refusal}")).into());
            }
            added => added?,
        }
        sent += batch.len();
    }
    let study = client.study(name).await?;
    match past.declared.take().filter(|_| study.spec.define_by_run) {
        Some(declared) => Ok(client.put_study(&declare(study.spec, declared, &mut past.notes)).await?),
        None => Ok(study),
    }
}

fn as_json(trial: &AddedTrial) -> String {
    json!((&trial.report, &trial.steps)).to_string()
}

fn first_batch(trials: &[AddedTrial]) -> &[AddedTrial] {
    let mut bytes = 0;
    let fits = |trial: &&AddedTrial| {
        bytes += as_json(trial).len();
        bytes <= BATCH_BYTES
    };
    &trials[..trials.iter().take_while(fits).count().max(1)]
}

/// Ends `define_by_run`, and gives the parameters their conditions and defaults.
fn declare(mut spec: StudySpec, declared: Vec<Declared>, notes: &mut Vec<String>) -> StudySpec {
    spec.define_by_run = false;
    for Declared { name, when, default } in declared {
        let Some(domain) = spec.space.get(&name).map(|parameter| parameter.domain.clone()) else { continue };
        let parameter = Parameter { default: domain.admit(&default).ok(), when: when.into_iter().collect(), domain };
        match spec.with_parameters(vec![(name.clone(), parameter)]) {
            Ok(changed) => spec = changed,
            Err(error) => notes.push(format!("the conditions of `{name}` are not carried over: {error}")),
        }
    }
    spec
}
