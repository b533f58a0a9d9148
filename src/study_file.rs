//! Reading a study file, with errors that name its lines.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;
use tuner_core::config::Config;
use tuner_core::spec::{Command, Data, Document, SpecError, StudySpec, Train};
use tuner_core::{Overview, limits};
use tuner_proto::{Client, Error, archive};
use tuner_train::Inspection;

use crate::code::{Packed, describe_change, scripts};
use crate::output::note;
use crate::{BadInput, pretrained};

/// A study file that has passed every check that can be made without training.
pub struct StudyFile {
    path: PathBuf,
    document: Document,
    pub spec: StudySpec,
    /// How a built-in model reads the data.
    pub inspection: Option<Inspection>,
    /// The folder of `train.pretrained`.
    pretrained: Option<PathBuf>,
    /// A pickled function, which is to travel with the code.
    pub function: Option<PathBuf>,
    /// Its user says that a changed command trains the same.
    pub is_same_training: bool,
}

/// A study with its data and code known by their hashes.
pub struct Pinned {
    pub spec: StudySpec,
    /// The data that is small enough for the oracle to store.
    uploads: Vec<PathBuf>,
    pretrained: Option<TempDir>,
    code: Option<Packed>,
}

impl StudyFile {
    pub fn load(path: &Path) -> Result<Self> {
        let unreadable = |error| BadInput(format!("cannot read {}: {error}", path.display()));
        let text = read_text(path).map_err(unreadable)?;
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let parse = if is_toml { Document::from_toml } else { Document::from_yaml };
        let document = parse(&text).map_err(|error| bad_input(path, &error))?;
        let mut spec = document.spec().map_err(|error| bad_input(path, &error))?;

        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folder = folder.canonicalize().map_err(unreadable)?;
        if folder.to_str().is_none() {
            return Err(BadInput(format!("the path {} is not UTF-8; rename the folder", folder.display())).into());
        }
        spec.resolve_paths(&folder);
        let mut data = spec.train.as_ref().and_then(|train| train.data.clone());
        let (inspection, pretrained, function, is_same_training) = Default::default();
        let mut file =
            Self { path: path.to_owned(), document, spec, inspection, pretrained, function, is_same_training };
        if let Some(source) = file.spec.train.as_ref().and_then(|train| train.pretrained.as_ref()) {
            let found = pretrained::find(source, &folder).map_err(|error| file.unusable_model(&error))?;
            file.pretrained = Some(found);
        }
        file.inspection = tuner_train::inspect(&file.local_spec()).map_err(|error| file.bad_input(error))?;
        for (key, path) in data.iter_mut().flat_map(Data::files_mut) {
            path.metadata().map_err(|error| file.unreadable(key, path, &error))?;
        }
        for warning in file.inspection.iter().flat_map(Inspection::warnings) {
            note(format_args!("warning: {}", file.bad_input(SpecError::new(["train", "data", "path"], warning))));
        }
        for warning in file.spec.command_warnings().into_iter().chain(file.check_config()?) {
            note(format_args!("warning: {}", file.bad_input(warning)));
        }
        Ok(file)
    }

    /// The study with its pretrained model as a folder on this machine.
    pub fn local_spec(&self) -> StudySpec {
        let mut spec = self.spec.clone();
        spec.train.iter_mut().for_each(|train| train.pretrained.clone_from(&self.pretrained));
        spec
    }

    fn unusable_model(&self, error: &anyhow::Error) -> BadInput {
        self.bad_input(SpecError::new(["train", Train::PRETRAINED], format!("{error:#}")))
    }

    /// Refuses a `train.config` in which the parameters cannot be set, and gives the warnings about it.
    fn check_config(&self) -> Result<Vec<SpecError>, BadInput> {
        let Some(command @ Command { workdir: Some(workdir), config: Some(config), .. }) = self.spec.command() else {
            return Ok(Vec::new());
        };
        // The command's folder may exist only on the workers.
        if !workdir.is_dir() {
            return Ok(Vec::new());
        }
        let path = workdir.join(config);
        let fault = |problem| SpecError::new(["train", "config"], format!("cannot read {}: {problem}", path.display()));
        let config = std::fs::read(&path).map_err(|it| it.to_string()).and_then(|bytes| Config::parse(&path, &bytes));
        let warnings = config.map_err(fault).and_then(|config| config.check(command, &self.spec.space));
        warnings.map_err(|error| self.bad_input(error))
    }

    /// An error that names this file, and the line of the key at fault.
    pub fn bad_input(&self, error: SpecError) -> BadInput {
        bad_input(&self.path, &self.document.locate(error))
    }

    /// Reads the study's data, pretrained model and code as they are now. `token_file` never counts as code.
    pub fn pin(&self, token_file: Option<&Path>) -> Result<Pinned> {
        let (mut spec, mut uploads) = (self.spec.clone(), Vec::new());
        if let Some(Train { data: Some(data), pinned, .. }) = &mut spec.train {
            pinned.clear();
            for (key, path) in data.files_mut() {
                let artifact = archive::measure_data(path).map_err(|error| self.unreadable(key, path, &error))?;
                uploads.extend(artifact.is_stored_data().then(|| path.clone()));
                pinned.insert(key.to_owned(), artifact);
            }
        }
        let pretrained = self.pin_pretrained(&mut spec).map_err(|error| self.unusable_model(&error))?;
        spec.train.iter_mut().for_each(|train| train.scripts = scripts::measure(&self.spec));
        let code = self.pin_code(&mut spec, token_file)?;
        Ok(Pinned { spec, uploads, pretrained, code })
    }

    fn pin_pretrained(&self, spec: &mut StudySpec) -> Result<Option<TempDir>> {
        let Some((train, folder)) = spec.train.as_mut().zip(self.pretrained.as_ref()) else { return Ok(None) };
        let links = pretrained::link_needed(folder)?;
        train.pinned.insert(Train::PRETRAINED.to_owned(), archive::measure_data(links.path())?);
        Ok(Some(links))
    }

    /// Packs the study's code, if it has any, and names the snapshot in `spec`.
    pub fn pin_code(&self, spec: &mut StudySpec, token_file: Option<&Path>) -> Result<Option<Packed>, BadInput> {
        let Some(code) = self.spec.code() else { return Ok(None) };
        // Neither an edit of this file nor output that is redirected into the folder is a change of the code.
        let own = [&*self.path, "/dev/stdout".as_ref(), "/dev/stderr".as_ref()].into_iter().chain(token_file);
        let tokens = ["TUNER_TOKEN_FILE", "TUNER_READ_TOKEN_FILE"].into_iter().filter_map(std::env::var_os);
        let own = own.map(Path::to_owned).chain(tokens.map(PathBuf::from));
        let private: Vec<_> = own.filter_map(|path| path.canonicalize().ok()).collect();
        let packed = Packed::new(&self.spec, code, &private, self.function.as_deref());
        let packed = packed.map_err(|error| self.bad_input(SpecError::new(["train", "code"], format!("{error:#}"))))?;
        spec.train.iter_mut().for_each(|train| train.code = Some(packed.code.clone()));
        Ok(Some(packed))
    }

    fn unreadable(&self, key: &str, path: &Path, error: &std::io::Error) -> BadInput {
        self.bad_input(SpecError::new(["train", "data", key], format!("cannot read {}: {error}", path.display())))
    }

    /// Creates the study or applies the file's changes. `mend` says what to do about a refused one.
    pub async fn apply(&self, pinned: &Pinned, client: &Client, mend: &str) -> Result<Overview> {
        let Pinned { spec, uploads, pretrained, code } = pinned;
        // The oracle checks this too, but it cannot name the line, and would be sent the data for nothing.
        let old = match client.study(&spec.name).await {
            Err(Error::NotFound(_)) => None,
            old => Some(old?),
        };
        let mut resumes = true;
        if let Some(Overview { spec: old, status, .. }) = &old {
            let same = old.with_command_of(spec);
            let base = if self.is_same_training { &same } else { old };
            let edited = base.edited(spec.clone(), status.tally).map_err(|error| {
                let would_do = same.edited(spec.clone(), status.tally).is_ok();
                let flag =
                    if would_do { ". If it trains the same as before, say so with `--same-training`" } else { "" };
                BadInput(format!("{}. {mend}{flag}", self.bad_input(error)))
            })?;
            resumes = base.resumes_as(&edited);
        }
        for path in uploads.iter().map(PathBuf::as_path).chain(pretrained.as_ref().map(TempDir::path)) {
            client.upload_data(path).await?;
        }
        let mut change = None;
        let begun = old.as_ref().filter(|old| old.status.tally.trials > 0);
        if let Some(code) = code {
            client.upload_archive(code.archive.path()).await?;
            note(format_args!("Code: {code}."));
            if let Some(old) = begun {
                // Before the oracle drops the earlier snapshot.
                change = describe_change(client, old, code).await?;
            }
        } else if let Some(old) = begun {
            change = scripts::change(&scripts::recorded(&old.spec), &scripts::recorded(spec))
                .map(|it| scripts::warning(&it));
        }
        let study = client.put_study_as(spec, self.is_same_training).await?;
        change.into_iter().for_each(note);
        if old.is_some_and(|old| old.status.tally.trials > old.status.tally.ended() && !resumes) {
            note("What is trained has changed, so unfinished executions start over from their first step.");
        }
        Ok(study)
    }
}

fn bad_input(path: &Path, error: &SpecError) -> BadInput {
    BadInput(format!("{}: {error}", path.display()))
}

/// UTF-8, or the UTF-16 that PowerShell's `>` writes.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(4 * limits::SPEC_BYTES as u64).read_to_end(&mut bytes)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    // A file that is too long may be cut within a character, and is refused for its length.
    let is_malformed = is_malformed && text.len() <= limits::SPEC_BYTES;
    match text.lines().position(|line| is_malformed && line.contains(char::REPLACEMENT_CHARACTER)) {
        Some(index) => Err(std::io::Error::other(format!("line {} is not UTF-8; save the file as UTF-8", index + 1))),
        None => Ok(text.into_owned()),
    }
}
