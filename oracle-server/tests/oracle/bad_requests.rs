//! A bad request is told what is wrong with it, and changes nothing.

use tonic::Code::{InvalidArgument, NotFound};
use tuner_proto::v1::{self, Assignment, CreateTrialRequest};

use crate::support::*;

#[tokio::test]
async fn a_bad_request_for_work_starts_no_trial() {
    let rig = Rig::new(ENDLESS).await;
    for (request, code, part) in [
        (request(""), InvalidArgument, "`worker_id`"),
        (request("two\nlines"), InvalidArgument, "control characters"),
        (CreateTrialRequest { study: String::new(), ..request("w") }, InvalidArgument, "`study`"),
        (CreateTrialRequest { study: "dmeo".into(), ..request("w") }, NotFound, "did you mean `demo`?"),
        (CreateTrialRequest { request_id: "r".repeat(300), ..request("w") }, InvalidArgument, "`request_id`"),
        (CreateTrialRequest { wait_seconds: -1.0, ..request("w") }, InvalidArgument, "`wait_seconds`"),
        (CreateTrialRequest { wait_seconds: f64::NAN, ..request("w") }, InvalidArgument, "`wait_seconds`"),
    ] {
        assert_refused(rig.ask(request).await, code, part);
    }
    assert_eq!(rig.trials().await, []);
}

#[tokio::test]
async fn a_lease_that_this_oracle_never_gave_does_nothing() {
    let (rig, elsewhere) = (Rig::new("").await, Rig::new("").await);
    let (own, foreign) = (rig.work("w").await, elsewhere.work("w").await);
    assert_ne!(own.oracle_id, foreign.oracle_id);
    let before = rig.trials().await;
    for (lease, code) in [("", InvalidArgument), ("nonsense", NotFound), (&foreign.lease, NotFound)] {
        let work = Assignment { lease: lease.into(), ..Default::default() };
        assert_refused(rig.heartbeat(&work).await, code, "lease");
        assert_refused(rig.step(&work, Some(1), &[("loss", 1.0)]).await, code, "lease");
        assert_refused(rig.report(&work, &[("loss", 1.0)]).await, code, "lease");
        assert_refused(rig.end(&work).await, code, "lease");
    }
    assert_eq!(rig.trials().await, before);
}

#[tokio::test]
async fn a_bad_report_stores_none_of_its_metrics_and_keeps_the_lease() {
    let rig = Rig::new("").await;
    let work = rig.work("w").await;
    assert_refused(rig.step(&work, Some(-1), &[("loss", 1.0)]).await, InvalidArgument, "`step`");
    assert_refused(rig.report(&work, &[("loss", 1.0), ("", 1.0)]).await, InvalidArgument, "`metrics`");
    let steps =
        [1, -2].map(|step| v1::Step { step: Some(step), metrics: metrics(&[("loss", 1.0)]), erase: Vec::new() }).into();
    let request = v1::ReportStepsRequest { steps_before: None, lease: work.lease.clone(), steps, log: None };
    assert_refused(rig.grpc().report_steps(request).await, InvalidArgument, "found -2");
    assert_eq!(rig.count("SELECT count(*) FROM metrics").await, 0);

    rig.step(&work, Some(i64::MAX), &[("loss", 2.0)]).await.unwrap();
    rig.report(&work, &[]).await.unwrap();
    assert_eq!(rig.trial(1).await.executions[0].best_step, Some(i64::MAX));
}

#[tokio::test]
async fn a_bad_query_names_its_field() {
    let rig = Rig::new("").await;
    let mut grpc = rig.grpc();
    let trial = |number| v1::GetTrialRequest { study: STUDY.into(), number };
    assert_refused(grpc.get_trial(trial(0)).await, InvalidArgument, "count from 1");
    assert_refused(grpc.get_trial(trial(1)).await, NotFound, "has no trial 1");
    let first = v1::ListTrialsRequest { study: STUDY.into(), ..Default::default() };
    let page = |page_size, token: &str| v1::ListTrialsRequest { page_size, page_token: token.into(), ..first.clone() };
    assert_refused(grpc.list_trials(page(-1, "")).await, InvalidArgument, "`page_size`");
    assert_refused(grpc.list_trials(page(1, "next")).await, InvalidArgument, "`page_token`");
    let best = v1::GetBestTrialsRequest { study: STUDY.into(), count: -1, front: false };
    assert_refused(grpc.get_best_trials(best).await, InvalidArgument, "`count`");
    assert_refused(grpc.get_study(v1::GetStudyRequest::default()).await, InvalidArgument, "`study`");
    let watch = v1::WatchStudyRequest { study: "other".into(), changes_only: false };
    assert_refused(grpc.watch_study(watch).await, NotFound, "the studies are `demo`");
}

#[tokio::test]
async fn a_bad_study_file_creates_nothing() {
    let rig = Rig::new("").await;
    assert_refused(rig.create(file("new", "max_trails: 3")).await, InvalidArgument, "line 3: `max_trails`");
    assert_eq!(rig.count("SELECT count(*) FROM studies").await, 1);
}

#[tokio::test]
async fn a_report_past_a_limit_is_refused_whole() {
    let rig = Rig::new("").await;
    let work = rig.work("w").await;
    let step = |names: usize, erased: &str| v1::Step {
        step: Some(1),
        metrics: (0..names).map(|name| (name.to_string(), 1.0)).collect(),
        erase: vec![erased.to_owned()],
    };
    for (steps, code, part) in [
        (vec![step(1, "a"); 10_001], InvalidArgument, "`steps`: expected at most 10000, found 10001"),
        (vec![step(1, "a"), step(1_001, "a")], InvalidArgument, "may hold 1000 metrics"),
        (vec![step(1, &"a".repeat(257))], InvalidArgument, "`erase`: a name may have 256 bytes"),
        (vec![step(1, &"a".repeat(4 << 20))], tonic::Code::OutOfRange, "4194304"),
    ] {
        let request = v1::ReportStepsRequest { steps_before: None, lease: work.lease.clone(), steps, log: None };
        assert_refused(rig.grpc().report_steps(request).await, code, part);
    }
    assert_eq!(rig.count("SELECT count(*) FROM metrics").await, 0);
}
