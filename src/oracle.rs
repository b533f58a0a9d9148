//! Reaching an oracle by its address, or by its folder.

use std::env;

use anyhow::{Result, anyhow};
use oracle_server::{Access, Config, Folder, Oracle, Reader, StartError};
use tuner_proto::{Address, Client, Token};

use crate::BadInput;
use crate::cli::{DEFAULT_DIR, Place};
use crate::source::Source;

enum Target {
    Address(Address),
    Folder(Folder, Option<Token>),
}

impl Place {
    fn target(self) -> Result<Target> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let (token, trust) = (self.token_file, self.tls_ca);
        Ok(match (self.oracle, self.dir, variable("TUNER_ORACLE")) {
            (Some(address), ..) => Target::Address(address.with_options(token, trust)),
            (None, Some(dir), _) => Target::Folder(Folder::new(dir), token),
            (None, None, Some(text)) => {
                let address: Address = text.parse().map_err(|problem| BadInput(format!("TUNER_ORACLE: {problem}")))?;
                Target::Address(address.with_options(token, trust))
            }
            (None, None, None) => {
                Target::Folder(Folder::new(variable("TUNER_DIR").as_deref().unwrap_or(DEFAULT_DIR)), token)
            }
        })
    }

    /// Runs `write` against the oracle. In a folder where none is running, one runs for that long.
    pub async fn write<T>(self, write: impl AsyncFnOnce(&Client) -> Result<T>) -> Result<T> {
        match self.target()? {
            Target::Address(address) => write(&Client::new(&address)).await,
            Target::Folder(folder, token) => match folder.running_oracle() {
                Some(address) if token.is_some() => write(&Client::new(&address.with_token(token))).await,
                Some(address) => write(&Client::new(&address)).await,
                None => {
                    let (oracle, address) = start_own(folder).await?;
                    let result = write(&Client::new(&address)).await;
                    oracle.shut_down().await;
                    result
                }
            },
        }
    }

    pub async fn read(self) -> Result<Source> {
        match self.target()? {
            Target::Address(address) => Ok(Source::Oracle(Client::new(&address).into())),
            Target::Folder(folder, _) => match Reader::open(&folder).await {
                Err(error @ StartError::Empty { .. }) => Err(BadInput(error.to_string()).into()),
                reader => Ok(Source::Folder(reader?, folder)),
            },
        }
    }
}

/// An oracle in this process, which others on the host may query but not write to.
pub async fn start_own(folder: Folder) -> Result<(Oracle, Address)> {
    let (mut config, token) = (Config::new(folder), Token::from_bits(rand::random()));
    config.access = Access::ReadOnlyWithout(token.clone());
    let oracle = Oracle::start(config).await?;
    let address = Address::try_from(oracle.address()).map_err(|problem| anyhow!(problem))?;
    Ok((oracle, address.with_token(Some(token))))
}
