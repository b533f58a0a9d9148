//! What a port without credentials may reach.

use oracle_server::{Access, Folder, Oracle, StartError};
use tonic::Code;
use tuner_proto::Token;
use tuner_proto::v1::{self, TrialState};

use super::*;

async fn refusal(configure: impl FnOnce(&mut Config)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut config = Config::new(Folder::new(folder.path()));
    configure(&mut config);
    match Oracle::start(config).await {
        Err(error @ StartError::Unguarded { .. }) => error.to_string(),
        started => panic!("expected a refusal, found {started:?}"),
    }
}

#[tokio::test]
async fn a_port_off_loopback_needs_consent() {
    let everywhere = |config: &mut Config| config.kerastuner.ports.push("demo=0.0.0.0:0".parse().unwrap());
    assert_mentions(&refusal(everywhere).await, &["other machines", "--kerastuner-insecure"]);
}

#[tokio::test]
async fn a_port_on_an_oracle_with_a_token_needs_consent() {
    let guarded = |config: &mut Config| {
        serve(config);
        config.access = Access::Token(Token::from_bits(7));
    };
    assert_mentions(&refusal(guarded).await, &["token", "--kerastuner-insecure"]);
    let rig = Rig::configured(|config| {
        guarded(config);
        config.kerastuner.insecure = true;
    })
    .await;
    Tuner::new(&rig, "a").assert_idle().await;
}

#[tokio::test]
async fn a_study_with_train_is_out_of_reach() {
    let rig = served(&format!("{ENDLESS}\ntrain: {{command: [train]}}")).await;
    let tuner = Tuner::new(&rig, "a");
    assert_eq!(tuner.next().await, None);
    assert_eq!(rig.trials().await, []);

    let spec = rig.study().await.spec;
    let boolean_space = vec![kt::Boolean { name: "flag".into(), ..Default::default() }];
    tuner.declare(&Space { boolean_space, ..Default::default() }).await;
    rig.run(1.0).await;
    assert_eq!((tuner.best(1).await, tuner.space().await), Default::default());
    assert_eq!(rig.study().await.spec, spec);
}

#[tokio::test]
async fn no_id_reaches_another_study_and_none_is_an_error() {
    let rig = served(ENDLESS).await;
    rig.create(file("other", ENDLESS)).await.unwrap();
    let lease = assigned(rig.ask(v1::CreateTrialRequest { study: "other".into(), ..request("w") }).await).lease;
    let tuner = Tuner::new(&rig, "a");
    tuner.work().await;
    for id in [&lease, lease.split_once('-').unwrap().1, "", "../x", "1-1-1-0", "0-0-0-0", "99999999999-1-1-0"] {
        let trial = kt::Trial { trial_id: id.into(), ..Default::default() };
        tuner.finish(&trial, 1.0).await;
        assert_eq!(tuner.get(&trial).await, kt::Trial::default());
    }
    tuner.grpc().end_trial(kt::EndTrialRequest::default()).await.unwrap();
    assert_eq!(rig.count("SELECT count(*) FROM metrics").await, 0);
    assert_eq!(rig.count("SELECT count(*) FROM attempts WHERE outcome IS NULL").await, 2);
    assert_eq!(rig.trial(1).await.state(), TrialState::Running);

    let nameless = tuner.grpc().create_trial(kt::CreateTrialRequest::default()).await;
    assert_refused(nameless, Code::InvalidArgument, "tuner_id");
    let mut ours = v1::oracle_client::OracleClient::connect(format!("http://{}", rig.oracle.kerastuner_addresses()[0]))
        .await
        .unwrap();
    assert!(ours.list_studies(v1::ListStudiesRequest::default()).await.is_err());
}

#[tokio::test]
async fn past_the_cap_on_connections_a_worker_gets_no_trial_but_can_still_deliver_one() {
    let rig = Rig::configured(|config| {
        serve(config);
        config.max_connections = 2;
    })
    .await;
    rig.create(file(STUDY, ENDLESS)).await.unwrap();
    let (first, second) = (Tuner::new(&rig, "a"), Tuner::new(&rig, "b"));
    let trial = first.work().await;
    let ask = async || second.grpc().create_trial(kt::CreateTrialRequest { tuner_id: "b".into() }).await;
    assert_refused(ask().await, Code::Unavailable, "--max-connections");

    // gRPC has closed its idle connection, as it were, and the result comes on a new one.
    Tuner::new(&rig, "a").finish(&trial, 1.0).await;
    assert_eq!(rig.trial(1).await.state(), TrialState::Completed);
    drop(first);
    while ask().await.is_err() {}
}
