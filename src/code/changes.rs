//! Telling what changed code means for a study.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tuner_core::query::TrialQuery;
use tuner_core::{Artifact, Overview, Trial, TrialState, hint};
use tuner_proto::{Client, archive};

use super::packed::Packed;

/// The trials that may yet train, and will do so with the code that they have.
pub async fn bound_trials(client: &Client, study: &str) -> Result<Vec<Trial>> {
    Ok(unfinished(client, study).await?.into_iter().filter(Trial::is_bound_to_code).collect())
}

/// Failed trials are among them, since they can be retried.
async fn unfinished(client: &Client, study: &str) -> Result<Vec<Trial>> {
    let states = vec![TrialState::Pending, TrialState::Running, TrialState::Paused, TrialState::Failed];
    let (query, mut trials) = (TrialQuery { states, ..TrialQuery::default() }, Vec::<Trial>::new());
    loop {
        let next = query.clone().starting_at(trials.last().map_or(0, |last| last.number));
        match client.page_of_trials(study, &next).await? {
            page if page.is_empty() => return Ok(trials),
            page => trials.extend(page),
        }
    }
}

/// What to tell of applying `new` to a study, unless that is the code which it has.
pub async fn describe_change(client: &Client, study: &Overview, new: &Packed) -> Result<Option<String>> {
    let old = study.spec.code_snapshot().map(|snapshot| &snapshot.artifact);
    let wanted = new.code.pinned.as_ref().map(|pinned| &pinned.snapshot.artifact);
    if old == wanted {
        return Ok(None);
    }
    let mut text = match old {
        // The oracle's copy may be damaged, which must not stand in the way of a new one.
        Some(old) => format!("The code has changed{}.", differences(client, old, new).await.unwrap_or_default()),
        None => "The code now travels with the study.".to_owned(),
    };
    let open = unfinished(client, &study.spec.name).await?.into_iter().filter(|trial| !trial.state.has_ended());
    let (bound, free): (Vec<_>, Vec<_>) = open.partition(Trial::is_bound_to_code);
    let first = free.first().map_or(study.status.tally.trials + 1, |trial| trial.number);
    text += &format!(" Trials run it from trial {first} on.");
    let behind = bound.iter().filter(|trial| trial.code.as_ref().map(|code| &code.artifact) != wanted);
    let behind: Vec<_> = behind.map(|trial| trial.number.to_string()).collect();
    if !behind.is_empty() {
        text +=
            &format!(" These have begun, and finish with their earlier code: {}.", hint::list(behind).replace('`', ""));
    }
    Ok(Some(text))
}

/// As in ": edited `train.py`; added `util.py`".
async fn differences(client: &Client, old: &Artifact, new: &Packed) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let (top, listing) = (client.download(old, scratch.path()).await?, &new.listing);
    let inside = |path: &Path| anyhow::Ok(path.strip_prefix(&top)?.to_owned());
    let before: BTreeSet<PathBuf> = archive::walk(&top).map(|entry| inside(entry?.path())).collect::<Result<_>>()?;
    let after: BTreeSet<PathBuf> = listing.paths().map(|path| listing.relative(path).to_owned()).collect();
    let content = |file: PathBuf| Some((fs::read(&file).ok()?, archive::is_runnable(&file.metadata().ok()?)));
    let edited =
        before.intersection(&after).filter(|path| content(top.join(path)) != content(listing.folder.join(path)));
    let kinds: [(_, Vec<_>); 3] = [
        ("edited", edited.collect()),
        ("added", after.difference(&before).collect()),
        ("removed", before.difference(&after).collect()),
    ];
    let named = kinds.iter().filter(|(_, paths)| !paths.is_empty());
    let named =
        named.map(|(kind, paths)| format!("{kind} {}", hint::list(paths.iter().map(|it| it.to_string_lossy()))));
    Ok(format!(": {}", named.collect::<Vec<_>>().join("; ")))
}
