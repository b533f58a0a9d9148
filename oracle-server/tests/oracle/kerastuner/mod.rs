//! The KerasTuner port, called as KerasTuner's workers call it.

mod access;
mod silence;
mod spaces;
mod trials;

use oracle_server::{Clock, Config};
use tonic::transport::Channel;
use tuner_proto::keras_tuner::hyper_parameters::Space;
use tuner_proto::keras_tuner::oracle_client::OracleClient;
use tuner_proto::keras_tuner::value::Kind;
use tuner_proto::keras_tuner::{self as kt, TrialStatus};

use crate::support::*;

/// Only [`Rig::pass`] moves the clock of leases. The TTL is short because it is also how long a call is held.
fn serve(config: &mut Config) {
    (config.lease_ttl, config.clock) = (SHORT_TTL, Clock::stopped());
    config.kerastuner.ports.push(format!("{STUDY}=127.0.0.1:0").parse().unwrap());
}

async fn served(rest: &str) -> Rig {
    let rig = Rig::configured(serve).await;
    rig.create(file(STUDY, rest)).await.unwrap();
    rig
}

/// A worker with a connection of its own, which closes when it is dropped. No call may fail.
struct Tuner {
    id: &'static str,
    grpc: OracleClient<Channel>,
}

impl Tuner {
    fn new(rig: &Rig, id: &'static str) -> Self {
        let url = format!("http://{}", rig.oracle.kerastuner_addresses()[0]);
        Self { id, grpc: OracleClient::new(Channel::from_shared(url).unwrap().connect_lazy()) }
    }

    fn grpc(&self) -> OracleClient<Channel> {
        self.grpc.clone()
    }

    async fn ask(&self) -> kt::Trial {
        let request = kt::CreateTrialRequest { tuner_id: self.id.into() };
        self.grpc().create_trial(request).await.unwrap().into_inner().trial.unwrap()
    }

    /// Asks until there is a trial, or the search is over.
    async fn next(&self) -> Option<kt::Trial> {
        loop {
            let trial = self.ask().await;
            match trial.status() {
                TrialStatus::Idle => {}
                TrialStatus::Running => return Some(trial),
                TrialStatus::Stopped => return None,
                status => panic!("a worker would train this {status:?} trial"),
            }
        }
    }

    async fn work(&self) -> kt::Trial {
        self.next().await.expect("the search is over")
    }

    async fn assert_idle(&self) {
        assert_eq!(self.ask().await.status(), TrialStatus::Idle);
    }

    async fn get(&self, trial: &kt::Trial) -> kt::Trial {
        let request = kt::GetTrialRequest { trial_id: trial.trial_id.clone() };
        self.grpc().get_trial(request).await.unwrap().into_inner().trial.unwrap()
    }

    async fn update(&self, trial: &kt::Trial, step: i64, values: &[(&str, f64)]) {
        let request = kt::UpdateTrialRequest { trial_id: trial.trial_id.clone(), metrics: metrics(values), step };
        self.grpc().update_trial(request).await.unwrap();
    }

    async fn end(&self, trial: &kt::Trial, status: TrialStatus, space: &Space) {
        let hyperparameters = Some(declaring(space));
        let trial = Some(kt::Trial { status: status.into(), hyperparameters, ..trial.clone() });
        self.grpc().end_trial(kt::EndTrialRequest { trial }).await.unwrap();
    }

    async fn finish(&self, trial: &kt::Trial, loss: f64) {
        self.update(trial, 0, &[("loss", loss)]).await;
        self.end(trial, TrialStatus::Completed, &Space::default()).await;
    }

    /// Trains until told to stop, as a script with this space would, and gives the points in order.
    async fn search(&self, space: &Space) -> Vec<String> {
        let mut points = Vec::new();
        while let Some(trial) = self.next().await {
            self.update(&trial, 0, &[("loss", 1.0)]).await;
            self.end(&trial, TrialStatus::Completed, space).await;
            points.push(values(&trial));
        }
        points
    }

    async fn best(&self, num_trials: i64) -> Vec<kt::Trial> {
        self.grpc().get_best_trials(kt::GetBestTrialsRequest { num_trials }).await.unwrap().into_inner().trials
    }

    async fn space(&self) -> Space {
        let reply = self.grpc().get_space(kt::GetSpaceRequest {}).await.unwrap().into_inner();
        reply.hyperparameters.unwrap().space.unwrap_or_default()
    }

    async fn declare(&self, space: &Space) {
        self.grpc().update_space(kt::UpdateSpaceRequest { hyperparameters: Some(declaring(space)) }).await.unwrap();
    }
}

fn declaring(space: &Space) -> kt::HyperParameters {
    kt::HyperParameters { space: Some(space.clone()), values: None }
}

/// A trial's values as `a=1 b=x`.
fn values(trial: &kt::Trial) -> String {
    let shown = |(name, value): (&String, &kt::Value)| match value.kind.as_ref().unwrap() {
        Kind::IntValue(int) => format!("{name}={int}"),
        Kind::FloatValue(float) => format!("{name}={float:?}"),
        Kind::StringValue(text) => format!("{name}={text}"),
        Kind::BooleanValue(flag) => format!("{name}={flag}"),
    };
    let values = &trial.hyperparameters.as_ref().unwrap().values.as_ref().unwrap().values;
    values.iter().map(shown).collect::<Vec<_>>().join(" ")
}

fn metric_names(trial: &kt::Trial) -> Vec<&str> {
    trial.metrics.iter().flat_map(|tracker| tracker.metrics.keys()).map(String::as_str).collect()
}
