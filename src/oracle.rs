//! Reaching an oracle by its address, or by its folder.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use oracle_server::{Access, Config, Folder, OnEnd, Oracle, Reader, StartError, Unusable};
use tuner_core::command_hints::{Hints, option};
use tuner_proto::{Address, Client, Token};

use crate::BadInput;
use crate::cli::{DEFAULT_DIR, Place};
use crate::source::Source;

enum Target {
    Address(Address),
    /// The default folder is `None`.
    Folder(Option<PathBuf>),
}

impl Place {
    fn target(&self) -> Result<Target> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let address = match (&self.oracle, &self.dir, variable("TUNER_ORACLE")) {
            (Some(address), ..) => address.clone(),
            (None, None, Some(text)) => text.parse().map_err(|problem| BadInput(format!("TUNER_ORACLE: {problem}")))?,
            (None, dir, _) => return Ok(Target::Folder(dir.clone().or(variable("TUNER_DIR").map(Into::into)))),
        };
        Ok(Target::Address(address.with_trust(self.tls_ca.clone().map(|file| file.content))))
    }

    fn client(&self, address: Address) -> Client {
        let (token, trust) = (self.token_file.clone(), self.tls_ca.clone());
        Client::new(&address.with_options(token.map(|file| file.content), trust.map(|file| file.content)))
    }

    /// A variable becomes its option, since it may have been set for this one command.
    pub fn hints(&self) -> Result<Hints> {
        let place = match self.target()? {
            Target::Address(address) => option("oracle", &address.to_string()),
            Target::Folder(dir) => dir.map(|dir| option("dir", &dir.to_string_lossy())).unwrap_or_default(),
        };
        let token = self.token_file.iter().map(|file| option("token-file", &file.path));
        Ok(Hints::new(place, token.chain(self.tls_ca.iter().map(|file| option("tls-ca", &file.path))).collect()))
    }

    /// Runs `write` against the oracle. In a folder where none is running, one runs for that long.
    pub async fn write<T>(&self, write: impl AsyncFnOnce(&Client) -> Result<T>) -> Result<T> {
        let folder = match self.target()? {
            Target::Address(address) => return write(&self.client(address)).await,
            Target::Folder(dir) => folder(dir),
        };
        match (folder.running_oracle(), &self.token_file) {
            (Some(address), Some(token)) => write(&Client::new(&address.with_token(Some(token.content.clone())))).await,
            (Some(address), None) => write(&Client::new(&address)).await,
            (None, _) => {
                let (oracle, address) = start_own(folder).await?;
                let result = write(&Client::new(&address)).await;
                oracle.shut_down().await;
                result
            }
        }
    }

    pub async fn read(&self) -> Result<Source> {
        let folder = match self.target()? {
            Target::Address(address) => return Ok(Source::Oracle(self.client(address).into())),
            Target::Folder(dir) => folder(dir),
        };
        let reader = Reader::open(&folder).await;
        // Then only the oracle is sure to have the password or the keys.
        let is_elsewhere = match &reader {
            Ok(reader) => reader.has_artifacts_elsewhere().await,
            Err(error) => matches!(error, StartError::Database { cause: Unusable::OnServer(_), .. }),
        };
        match (reader, is_elsewhere.then(|| folder.running_oracle()).flatten()) {
            (_, Some(address)) => Ok(Source::Oracle(Client::new(&address).into())),
            (Err(error @ StartError::Empty { .. }), _) => Err(BadInput(error.to_string()).into()),
            (reader, _) => Ok(Source::Folder(reader?, folder)),
        }
    }
}

fn folder(dir: Option<PathBuf>) -> Folder {
    Folder::new(dir.unwrap_or(DEFAULT_DIR.into()))
}

/// An oracle in this process, which others on the host may query but not write to.
pub async fn start_own(folder: Folder) -> Result<(Oracle, Address)> {
    start_own_with(folder, OnEnd::Defer).await
}

/// The same, with a say in which commands it runs.
pub async fn start_own_with(folder: Folder, on_end: OnEnd) -> Result<(Oracle, Address)> {
    let (mut config, token) = (Config::new(folder), Token::from_bits(rand::random()));
    config.access = Access::ReadOnlyWithout(token.clone());
    config.on_end = on_end;
    let oracle = Oracle::start(config).await?;
    let address = Address::try_from(oracle.address()).map_err(|problem| anyhow!(problem))?;
    Ok((oracle, address.with_token(Some(token))))
}
