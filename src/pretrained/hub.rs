//! Fetching a model from Hugging Face, once.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt, io};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;
use tokio_rustls::rustls::crypto::ring;
use tuner_train::PRETRAINED_FILES;
use ureq::Agent;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::output::note;

const ENDPOINT: &str = "https://huggingface.co";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

/// `owner/name` or `name`, perhaps with `@revision`.
pub struct Name<'a> {
    model: &'a str,
    revision: &'a str,
}

impl<'a> Name<'a> {
    /// Its parts are safe in a path and in an address.
    pub fn parse(source: &'a Path) -> Option<Self> {
        let text = source.to_str()?;
        let (model, revision) = text.split_once('@').unwrap_or((text, "main"));
        let is_sound = |part: &str| {
            part.starts_with(|it: char| it.is_ascii_alphanumeric())
                && part.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
        };
        (model.splitn(2, '/').all(is_sound) && is_sound(revision)).then_some(Self { model, revision })
    }

    /// The folder with its files. One that is there is never fetched again, so a study keeps the weights it began with.
    pub fn fetch(&self) -> Result<PathBuf> {
        let cache = cache().context("cannot tell the home folder; set XDG_CACHE_HOME")?;
        let folder = cache.join(format!("{}@{}", self.model.replace('/', "--"), self.revision));
        if folder.is_dir() {
            return Ok(folder);
        }
        let partial = fs::create_dir_all(&cache).and_then(|()| TempDir::new_in(&cache));
        let partial = partial.with_context(|| format!("cannot write in {}; set XDG_CACHE_HOME", cache.display()))?;
        note(format_args!("Fetching {self} from Hugging Face into {}.", folder.display()));
        let agent = agent();
        for (file, is_needed) in PRETRAINED_FILES {
            match self.download(&agent, file, &partial.path().join(file)) {
                Ok(()) => {}
                Err(ureq::Error::StatusCode(404)) if !is_needed => {}
                Err(ureq::Error::StatusCode(status @ (401 | 403 | 404))) if file == PRETRAINED_FILES[0].0 => bail!(
                    "`{self}` is no folder here, and Hugging Face answers {status} for it; \
                     check the name or, for a private model, set HF_TOKEN"
                ),
                Err(ureq::Error::StatusCode(404)) => bail!(
                    "`{self}` has no {file}; load the model and its tokenizer in Transformers, \
                     write both to one folder with `save_pretrained`, and name that"
                ),
                Err(error) => bail!("cannot fetch {file} of `{self}`: {error}; without a network, name a folder"),
            }
        }
        // Another process may have been quicker.
        fs::rename(partial.path(), &folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?;
        Ok(folder)
    }

    fn download(&self, agent: &Agent, file: &str, target: &Path) -> Result<(), ureq::Error> {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| ENDPOINT.to_owned());
        let Self { model, revision } = self;
        let mut request = agent.get(format!("{}/{model}/resolve/{revision}/{file}", endpoint.trim_end_matches('/')));
        if let Some(token) = variable("HF_TOKEN") {
            request = request.header("Authorization", format!("Bearer {}", token.trim()));
        }
        let (mut body, mut target) = (request.call()?.into_body().into_reader(), File::create(target)?);
        io::copy(&mut body, &mut target)?;
        Ok(target.sync_all()?)
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.revision == "main" { f.write_str(self.model) } else { write!(f, "{}@{}", self.model, self.revision) }
    }
}

/// It trusts this machine's authorities, as the client of the oracle does.
fn agent() -> Agent {
    let authorities = rustls_native_certs::load_native_certs().certs;
    #[allow(deprecated, reason = "only for its lack of post-quantum algorithms")]
    let provider = Arc::new(ring::default_provider());
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::from(authorities.iter().map(|der| Certificate::from_der(der).to_owned())));
    Agent::config_builder()
        .tls_config(tls.build())
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(LONGEST_SILENCE))
        .build()
        .into()
}

fn cache() -> Option<PathBuf> {
    let configured = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(configured.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("tuner/models"))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
