//! Logs on stderr, as text or as JSON lines.

use std::fmt;
use std::io::{self, IsTerminal};

use serde_json::{Map, Value};
use tracing::{Event, Subscriber};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::{JsonFields, Writer};
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, FormattedFields, MakeWriter};
use tracing_subscriber::registry::LookupSpan;

/// These libraries may quote a line of `.pgpass`, or a bucket's answer with a key in it.
const SILENCED: [&str; 2] = ["sqlx_postgres::options", "object_store"];

/// The options of a daemon that concern its log.
#[derive(Debug, Clone, Copy, clap::Args)]
#[command(about = None)]
pub struct Logging {
    /// The form of the log on stderr; TUNER_LOG sets its filter
    #[arg(long, env = "TUNER_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    log_format: Format,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Logging {
    pub fn init(self) {
        match self.log_format {
            Format::Text => init_logging("info", io::stderr),
            Format::Json => {
                let logs = tracing_subscriber::fmt().with_env_filter(filter("info")).log_internal_errors(false);
                let _ = logs.fmt_fields(JsonFields::new()).event_format(FlatJson).with_writer(io::stderr).try_init();
            }
        }
    }
}

/// Sends logs as text to `writer`, which stands for stderr. `TUNER_LOG` replaces the `default` filter.
pub fn init_logging(default: &str, writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
    let colours = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    // A program that embeds a worker may have a subscriber of its own, which then stays.
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter(default))
        .with_target(false)
        .with_ansi(colours)
        .log_internal_errors(false)
        .with_writer(writer)
        .try_init();
}

fn filter(default: &str) -> EnvFilter {
    let filter = EnvFilter::try_from_env("TUNER_LOG").unwrap_or_else(|_| EnvFilter::new(default));
    SILENCED.iter().filter_map(|target| format!("{target}=off").parse().ok()).fold(filter, EnvFilter::add_directive)
}

/// One object a line, with the fields of the event and of its spans side by side. So one query finds a trial's lines
/// in the logs of the oracle and of the workers.
struct FlatJson;

impl<S: Subscriber + for<'a> LookupSpan<'a>> FormatEvent<S, JsonFields> for FlatJson {
    fn format_event(&self, context: &FmtContext<S, JsonFields>, mut out: Writer, event: &Event) -> fmt::Result {
        let (mut time, mut own) = (String::new(), String::new());
        SystemTime.format_time(&mut Writer::new(&mut time))?;
        context.format_fields(Writer::new(&mut own), event)?;
        let mut line = Map::new();
        line.insert("timestamp".to_owned(), time.into());
        line.insert("level".to_owned(), event.metadata().level().as_str().into());
        let mut add = |fields: &str| line.extend(serde_json::from_str::<Map<_, _>>(fields).unwrap_or_default());
        for span in context.event_scope().into_iter().flat_map(|scope| scope.from_root()) {
            span.extensions().get::<FormattedFields<JsonFields>>().into_iter().for_each(|fields| add(fields));
        }
        add(&own);
        writeln!(out, "{}", Value::Object(line))
    }
}
