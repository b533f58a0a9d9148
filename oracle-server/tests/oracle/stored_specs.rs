//! Specs as they are stored and sent, and workers that are too old for them.

use tonic::Code;
use tuner_core::StudyState;
use tuner_core::spec::features;
use tuner_proto::v1::create_trial_response::Answer;
use tuner_proto::v1::{self, parameter};

use crate::support::*;

const TAGGED: &str = "train: {command: [t, '--tag={dropout}']}";

fn table(encoding: &str) -> String {
    format!("executions_per_trial: 2\ntrain: {{model: mlp, max_steps: 1, data: {{path: a.csv, {encoding}}}}}")
}

fn worker(id: &str, study: &str, features: Vec<String>) -> v1::CreateTrialRequest {
    let abilities = Some(v1::Abilities { models: vec!["mlp".into()], commands: false, features });
    v1::CreateTrialRequest { study: study.into(), abilities, ..request(id) }
}

#[tokio::test]
async fn a_parameter_that_would_make_the_command_faulty_is_refused() {
    let rig = Rig::new(TAGGED).await;
    let domain = Some(parameter::Domain::Bool(parameter::Bool {}));
    let parameters = vec![v1::Parameter { name: "dropout_rate".into(), domain, ..Default::default() }];
    let reply = rig.grpc().update_space(v1::UpdateSpaceRequest { study: STUDY.into(), parameters }).await;
    assert_refused(reply, Code::InvalidArgument, "did you mean `{dropout_rate}`");
}

#[tokio::test]
async fn a_stored_spec_is_read_without_the_checks_for_files_and_with_unknown_keys() {
    let rig = Rig::new(TAGGED).await;
    let edit = |spec: &mut serde_json::Value| {
        spec["space"]["dropout_rate"] = serde_json::json!({"type": "bool"});
        (spec["later"], spec["train"]["later"]) = (1.into(), 2.into());
    };
    rig.database().await.edit_spec(edit).await;
    let rig = rig.restart().await;
    assert_refused(rig.ask(worker("old", STUDY, Vec::new())).await, Code::FailedPrecondition, "too old");
    let listed = rig.grpc().list_studies(v1::ListStudiesRequest::default()).await.unwrap().into_inner().studies;
    tuner_core::spec::StudySpec::parse(&listed[0].spec).expect("release 0.1.0 checks every listed spec");
    assert_eq!(rig.drain().await.0, 2);
    assert_eq!(rig.client().studies().await.unwrap()[0].status.state, StudyState::Finished);
}

#[tokio::test]
async fn an_unreadable_study_stops_no_other_stays_as_it_is_and_can_be_deleted() {
    for is_in_spec in [true, false] {
        let rig = Rig::new(ENDLESS).await;
        rig.run(1.0).await;
        let work = rig.work("w").await;
        match is_in_spec {
            true => rig.database().await.edit_spec(|spec| spec["sampler"] = "later".into()).await,
            false => rig.database().await.execute("UPDATE trials SET params = '?'").await,
        }
        rig.create(file("other", "")).await.unwrap();
        let rig = rig.restart().await;

        let studies = rig.client().studies().await.unwrap();
        assert_eq!(Vec::from_iter(studies.iter().map(|it| it.status.state)), [StudyState::Halted, StudyState::Running]);
        assert_mentions(studies[0].status.reason.as_ref().unwrap(), &["cannot read"]);
        assert_refused(rig.heartbeat(&work).await, Code::FailedPrecondition, "cannot read the study `demo`");
        assert_refused(rig.update(file(STUDY, "")).await, Code::FailedPrecondition, "delete it");
        rig.release("w").await;
        assigned(rig.ask(v1::CreateTrialRequest { study: "other".into(), ..request("w") }).await);
        assert_eq!(rig.count("SELECT count(*) FROM trials WHERE study = 1").await, 2);

        rig.delete().await.unwrap();
        rig.create(file(STUDY, "")).await.unwrap();
    }
}

#[tokio::test]
async fn a_spec_that_the_oracle_gave_out_is_taken_back_unchanged() {
    let rig = Rig::new(&format!("keep_failed_up_to: 1.5GB\nmax_duration: 90m\n{ENDLESS}")).await;
    rig.client().add_points(STUDY, vec![[("x".to_owned(), 0.5.into())].into()]).await.unwrap();
    let spec = rig.study().await.spec;
    assert_eq!(rig.create(spec.clone()).await.unwrap().spec, spec);
    assert_eq!(rig.update(spec.clone()).await.unwrap().spec, spec);
}

#[tokio::test]
async fn a_worker_is_never_given_a_study_that_it_is_too_old_for_and_is_listed_with_the_reason() {
    let rig = Rig::new(&table("encoding: utf-8")).await;
    assert_refused(rig.ask(worker("a", STUDY, Vec::new())).await, Code::FailedPrecondition, "too old");
    assert!(matches!(rig.ask(worker("b", "", Vec::new())).await, Ok(Answer::Idle(_))));
    assigned(rig.ask(worker("c", "", features())).await);
    let workers = rig.client().workers(Some(STUDY)).await.unwrap();
    let is_too_old = |refusal: &Option<String>| refusal.as_ref().map(|it| it.contains("`train.data.encoding`"));
    assert_eq!(Vec::from_iter(workers.iter().map(|it| is_too_old(&it.refusal))), [Some(true), Some(true), None]);
}

#[tokio::test]
async fn an_old_worker_gets_no_next_execution_once_its_study_needs_more() {
    let rig = Rig::new(&table("")).await;
    let work = assigned(rig.ask(worker("old", STUDY, Vec::new())).await);
    rig.update(file(STUDY, &table("encoding: utf-8"))).await.unwrap();
    assert_eq!(rig.finish(&work, 1.0).await, None);
}

#[tokio::test]
async fn new_keys_reach_neither_a_worker_that_needs_none_nor_an_old_list_of_studies() {
    let rig = Rig::new(&format!("keep_failed_up_to: 0\n{}", table(""))).await;
    assert!(!assigned(rig.ask(worker("old", STUDY, Vec::new())).await).spec.contains("keep_failed"));
    for whole_specs in [false, true] {
        let request = v1::ListStudiesRequest { whole_specs, ..Default::default() };
        let studies = rig.grpc().list_studies(request).await.unwrap().into_inner().studies;
        assert_eq!(studies[0].spec.contains("keep_failed_up_to"), whole_specs);
    }
}

#[tokio::test]
async fn an_idle_worker_hears_the_reasons_of_only_a_few_studies() {
    let rig = Rig::new("").await;
    for name in ["a", "b", "c", "d", "e"] {
        rig.create(file(name, &table(""))).await.unwrap();
        rig.client().pause_study(name).await.unwrap();
    }
    let Ok(Answer::Idle(idle)) = rig.ask(worker("w", "", Vec::new())).await else { panic!() };
    assert!(idle.reason.ends_with("`c`: the study is paused; and 2 more"), "{}", idle.reason);
}

#[tokio::test]
async fn a_finished_trial_that_cannot_be_read_halts_only_its_own_study() {
    let rig = Rig::new(&format!("{}\n{ENDLESS}", table(""))).await;
    rig.finish(&rig.finish(&rig.work("w").await, 1.0).await.unwrap(), 1.0).await;
    rig.create(file("other", &table(""))).await.unwrap();
    rig.database().await.execute("UPDATE trials SET params = '?'").await;
    let rig = rig.restart().await;
    assert_eq!(assigned(rig.ask(worker("w", "", Vec::new())).await).study, "other");
    assert_mentions(&rig.stopped("a").await.reason, &["cannot read one of its trials"]);
}
