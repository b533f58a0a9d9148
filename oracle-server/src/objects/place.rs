//! The value of `--artifacts`, and reaching what it names.

use std::error::Error as _;
use std::fmt;
use std::io;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, RetryConfig};
use tokio_rustls::rustls;
use url::Url;

use crate::Error;

/// Workers repeat a transfer for as long as it takes, so the oracle need not.
const RETRIES: usize = 2;
const RETRY_FOR: Duration = Duration::from_secs(5);

/// Where artifacts are kept instead of the oracle's own folder: `s3://bucket/prefix`, or a folder.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ArtifactPlace {
    #[non_exhaustive]
    Bucket {
        name: String,
        prefix: String,
    },
    Folder(PathBuf),
}

impl FromStr for ArtifactPlace {
    type Err = String;

    /// No message quotes a URL, in which a user may have put keys.
    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().split_once("://") {
            Some(("s3", rest)) if rest.contains(['@', '?']) => {
                Err("the URL holds no keys or options; set `AWS_ACCESS_KEY_ID` and the like".to_owned())
            }
            Some(("s3", rest)) => {
                let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                let is_named =
                    !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
                match Path::parse(prefix) {
                    Ok(prefix) if is_named => Ok(Self::Bucket { name: name.to_owned(), prefix: prefix.into() }),
                    _ => Err("expected `s3://bucket/prefix`, without empty parts or `..`".to_owned()),
                }
            }
            // A mistyped URL must not become a folder on this node.
            None if !text.split('/').next().is_some_and(|start| start.contains(':')) => {
                std::path::absolute(text).map(Self::Folder).map_err(|error| error.to_string())
            }
            _ => Err("expected `s3://bucket/prefix` or a folder; `AWS_ENDPOINT_URL` names a server".to_owned()),
        }
    }
}

impl fmt::Display for ArtifactPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bucket { name, prefix } => write!(f, "s3://{name}/{prefix}"),
            Self::Folder(path) => path.display().fmt(f),
        }
    }
}

impl ArtifactPlace {
    /// The objects in its folder `id`. This sends nothing yet.
    pub(super) fn open(&self, id: &str) -> object_store::Result<Arc<dyn ObjectStore>> {
        match self {
            Self::Bucket { name, prefix } => {
                #[allow(deprecated, reason = "only for its lack of post-quantum algorithms")]
                let _ = rustls::crypto::ring::default_provider().install_default();
                let client = AmazonS3ConfigKey::Client;
                let bucket = checked(AmazonS3Builder::from_env())?
                    .with_bucket_name(name)
                    // That takes an endpoint which says `http://`.
                    .with_allow_http(true)
                    // A download may take any time, as long as it moves. A part must be sent within the second limit.
                    .with_config(client(ClientConfigKey::Timeout), "1day")
                    .with_config(client(ClientConfigKey::ReadTimeout), "120s")
                    .with_retry(RetryConfig { max_retries: RETRIES, retry_timeout: RETRY_FOR, ..Default::default() });
                Ok(Arc::new(PrefixStore::new(bucket.build()?, Path::parse(prefix)?.join(id))))
            }
            Self::Folder(path) => {
                let prefix = Path::from_absolute_path(path)?.join(id);
                Ok(Arc::new(PrefixStore::new(LocalFileSystem::new().with_fsync(true), prefix)))
            }
        }
    }

    pub(super) fn trouble(&self, cause: impl fmt::Display) -> Error {
        Error::ArtifactsAway(format!("{self}: {}", without_body(&cause.to_string())))
    }

    pub(super) fn failure(&self, error: object_store::Error) -> Error {
        let deepest = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        match deepest.and_then(|cause| cause.downcast_ref::<io::Error>()) {
            Some(cause) if matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) => {
                io::Error::from(cause.kind()).into()
            }
            // The rest of such a message names the object and the time taken, so each would be logged as a new cause.
            Some(cause) => self.trouble(cause),
            None => self.trouble(error),
        }
    }
}

/// Trims the settings that go into a request, and refuses those with which the library would panic.
fn checked(mut builder: AmazonS3Builder) -> object_store::Result<AmazonS3Builder> {
    use AmazonS3ConfigKey::{AccessKeyId, Endpoint, Region, S3Endpoint, SecretAccessKey, Token};
    for (key, name) in [
        (AccessKeyId, "ACCESS_KEY_ID"),
        (SecretAccessKey, "SECRET_ACCESS_KEY"),
        (Token, "SESSION_TOKEN"),
        (Region, "REGION"),
        (Endpoint, "ENDPOINT_URL"),
        (S3Endpoint, "ENDPOINT_URL_S3"),
    ] {
        let Some(value) = builder.get_config_value(&key).map(|value| value.trim().to_owned()) else { continue };
        let is_url =
            |url: Url| matches!(url.scheme(), "http" | "https") && value.contains("://") && url.password().is_none();
        let (is_sound, expected) = match key {
            Endpoint | S3Endpoint => (Url::parse(&value).is_ok_and(is_url), "a URL such as `https://host:port`"),
            Region => (value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)), "a name"),
            _ => (true, "visible ASCII characters"),
        };
        if !is_sound || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
            let source = format!("expected {expected} in `AWS_{name}`").into();
            return Err(object_store::Error::Generic { store: "S3", source });
        }
        builder = builder.with_config(key, value);
    }
    Ok(builder)
}

/// Of a server's answer only its code is kept. The rest may quote the request, with its key and its token.
fn without_body(message: &str) -> String {
    let Some((start, body)) = message.split_once('<') else { return message.to_owned() };
    let code = body.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<')).unwrap_or_default().0;
    format!("{start}{code}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_reads_the_same_however_it_is_typed() {
        for text in ["s3://runs/a/b", "s3://runs/a/b/", " s3://runs/a/b\r\n"] {
            assert_eq!(text.parse::<ArtifactPlace>().unwrap().to_string(), "s3://runs/a/b");
        }
        assert_eq!("s3://runs".parse::<ArtifactPlace>(), "s3://runs/".parse());
        for text in
            ["s3://", "s3://runs/a//b", "s3://key:hunter2@runs", "https://key:hunter2@runs", "gs://runs", "s3:/runs"]
        {
            assert!(!text.parse::<ArtifactPlace>().unwrap_err().contains("hunter2"));
        }
    }

    #[test]
    fn a_key_may_end_in_a_line_break_and_an_endpoint_needs_its_scheme() {
        let builder = checked(AmazonS3Builder::new().with_access_key_id("key\r\n")).unwrap();
        assert_eq!(builder.get_config_value(&AmazonS3ConfigKey::AccessKeyId).unwrap(), "key");
        for endpoint in ["host:9000", "http:host", "http://a b", ""] {
            let error = checked(AmazonS3Builder::new().with_endpoint(endpoint)).unwrap_err();
            assert!(error.to_string().contains("`AWS_ENDPOINT_URL`"), "{error}");
        }
    }

    #[test]
    fn a_servers_answer_is_cut_to_its_code() {
        let answer =
            "403 Forbidden: <?xml?><Error><Code>AccessDenied</Code><Message>No such key: GK12</Message></Error>";
        assert_eq!(without_body(answer), "403 Forbidden: AccessDenied");
    }
}
