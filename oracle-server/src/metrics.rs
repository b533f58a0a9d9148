//! Prometheus metrics. No label holds anything that a caller chose, so their number is fixed.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};
use tonic::Code;
use tuner_core::activity::{OutcomeKind, TrainingTime};

use crate::schema::{self, code_name};

type Labels<const N: usize> = [(&'static str, &'static str); N];
type Seconds = Counter<f64, std::sync::atomic::AtomicU64>;

/// One oracle's metrics.
#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    pub connections: Gauge,
    latency: Family<Labels<1>, Histogram>,
    errors: Family<Labels<2>, Counter>,
    refusals: Family<Labels<1>, Counter>,
    batch_size: Histogram,
    batch_time: Histogram,
    failed_batches: Counter,
    attempts: Family<Labels<1>, Counter>,
    kept_time: Seconds,
    lost_time: Seconds,
    // The rest is measured when it is asked for.
    pub serving: Gauge,
    pub leases: Gauge,
    pub blocked_slots: Gauge,
    pub studies: Family<Labels<1>, Gauge>,
    pub disk: Family<Labels<1>, Gauge>,
    pub free_disk: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let durations: fn() -> Histogram = || Histogram::new(exponential_buckets(0.000_125, 2.0, 18));
        let (latency, sizes) = (Family::new_with_constructor(durations), exponential_buckets(1.0, 2.0, 9));
        let mut registry = Registry::with_prefix("tuner");
        let r = &mut registry;
        let metrics = Self {
            connections: add(r, "connections", "Open connections", Gauge::default()),
            latency: add(r, "rpc_duration_seconds", "Time until a call's answer begins", latency),
            errors: add(r, "rpc_errors", "Calls that were answered with an error", Family::default()),
            refusals: add(r, "refused_requests", "Requests that were turned away at the port", Family::default()),
            batch_size: add(r, "commit_batch_size", "Writes in one transaction", Histogram::new(sizes)),
            batch_time: add(r, "commit_duration_seconds", "Time to run a batch and sync it", durations()),
            failed_batches: add(r, "commit_failures", "Batches that could not be stored", Counter::default()),
            attempts: add(r, "attempts", "Attempts that have ended", Family::default()),
            kept_time: add(r, "training_kept_seconds", "Training that led to a result", Seconds::default()),
            lost_time: add(r, "training_lost_seconds", "Training that interruptions undid", Seconds::default()),
            serving: add(r, "serving", "Whether the oracle is healthy", Gauge::default()),
            leases: add(r, "leases", "Attempts that hold a lease", Gauge::default()),
            blocked_slots: add(r, "blocked_slots", "Slots that say they can take no work", Gauge::default()),
            studies: add(r, "studies", "Studies in each state", Family::default()),
            disk: add(r, "disk_used_bytes", "Size of the oracle's files", Family::default()),
            free_disk: add(r, "disk_free_bytes", "Room left on the folder's file system", Gauge::default()),
            registry,
        };
        // A rate misses the first event of a series that appears with it.
        for outcome in [
            OutcomeKind::Completed,
            OutcomeKind::Paused,
            OutcomeKind::Pruned,
            OutcomeKind::Failed,
            OutcomeKind::HandedBack,
            OutcomeKind::Lost,
        ] {
            metrics.attempts.get_or_create(&[("outcome", outcome.as_str())]).inc_by(0);
        }
        metrics
    }
}

/// The label for the call at `path`.
pub(crate) fn method(path: &str) -> &'static str {
    schema::method(path).map_or("other", |method| method.name())
}

impl Metrics {
    pub fn answered(&self, method: &'static str, code: Option<Code>, took: Duration) {
        self.latency.get_or_create(&[("method", method)]).observe(took.as_secs_f64());
        if let Some(code) = code.filter(|code| *code != Code::Ok) {
            self.errors.get_or_create(&[("method", method), ("code", code_name(code))]).inc();
        }
    }

    pub fn refused(&self, reason: &'static str) {
        self.refusals.get_or_create(&[("reason", reason)]).inc();
    }

    pub fn batch_ended(&self, size: usize, took: Duration, is_stored: bool) {
        self.batch_size.observe(size as f64);
        self.batch_time.observe(took.as_secs_f64());
        self.failed_batches.inc_by((!is_stored).into());
    }

    pub fn attempts_ended(
        &self,
        outcomes: impl Iterator<Item = OutcomeKind>,
        times: impl Iterator<Item = TrainingTime>,
    ) {
        for outcome in outcomes {
            self.attempts.get_or_create(&[("outcome", outcome.as_str())]).inc();
        }
        for time in times {
            self.kept_time.inc_by(time.kept);
            self.lost_time.inc_by(time.lost);
        }
    }

    pub fn encode(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
