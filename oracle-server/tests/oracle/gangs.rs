//! Executions on several nodes: forming gangs, sharing slots with other studies, and members that fail.

use tonic::Code;
use tuner_core::activity::OutcomeKind;
use tuner_core::gang::{GangStatus, PartEnding};
use tuner_core::{Failure, FailureKind};
use tuner_proto::v1::create_trial_response::Answer;
use tuner_proto::v1::{self, Assignment};

use crate::support::*;

fn gang_of(nodes: u32) -> String {
    format!("{ENDLESS}\nsampler: random\nmax_retries: 0\ntrain: {{command: [train], nodes: {nodes}}}")
}

/// The request of a slot for any study. Slots `a1` and `a2` belong to the worker `a`.
fn from(slot: &str) -> v1::CreateTrialRequest {
    let rendezvous = Some(v1::Rendezvous { host: slot.into(), port: 1234 });
    v1::CreateTrialRequest {
        study: String::new(),
        request_id: format!("{:016x}", rand::random::<u64>()),
        abilities: Some(v1::Abilities { commands: true, features: tuner_core::spec::features(), models: vec![] }),
        node: Some(v1::Node { id: slot[..1].into(), rendezvous }),
        ..request(slot)
    }
}

async fn work(rig: &Rig, slot: &str) -> Assignment {
    assigned(rig.ask(from(slot)).await)
}

async fn waits(rig: &Rig, slot: &str) -> String {
    let Ok(Answer::Idle(idle)) = rig.ask(from(slot)).await else { panic!("{slot} does not wait") };
    idle.reason
}

/// The assignments of ranks 0 and 1, which go to `b` and `a`.
async fn pair(rig: &Rig) -> [Assignment; 2] {
    waits(rig, "a").await;
    [work(rig, "b").await, work(rig, "a").await]
}

async fn sync(rig: &Rig, work: &Assignment, ending: Option<PartEnding>) -> GangStatus {
    rig.client().sync_gang(&work.lease, ending).await.unwrap()
}

fn failed(kind: FailureKind) -> Option<PartEnding> {
    Some(PartEnding::Failed(Failure::new(kind, "it broke")))
}

async fn outcomes(rig: &Rig) -> Vec<Option<OutcomeKind>> {
    rig.client().attempts(STUDY, None, 100).await.unwrap().into_iter().map(|attempt| attempt.outcome).collect()
}

#[tokio::test]
async fn a_gang_starts_on_different_workers_all_at_once_or_not_at_all() {
    let rig = Rig::new(&gang_of(3)).await;
    for (slot, words) in [("a1", "only 1 can"), ("a2", "only 1 can"), ("b1", "needs 3 workers at once, and only 2 can")]
    {
        assert_mentions(&waits(&rig, slot).await, &[words]);
    }
    assert!(rig.trials().await.is_empty());
    let gang = [work(&rig, "c1").await, work(&rig, "a1").await, work(&rig, "b1").await];
    for (rank, member) in (0..).zip(&gang) {
        let rendezvous = Some(v1::Rendezvous { host: "c1".into(), port: 1234 });
        assert_eq!(member.gang, Some(v1::Membership { rank, rendezvous }));
        assert_eq!((place(member), x(member), seed(member)), ((1, 1, 1), x(&gang[0]), seed(&gang[0])));
    }
    assert_mentions(&waits(&rig, "a2").await, &["others are busy"]);
    let workers = rig.client().workers(Some(STUDY)).await.unwrap();
    assert_eq!(Vec::from_iter(workers.iter().filter(|it| it.work.is_some()).map(|it| &it.id)), ["a1", "b1", "c1"]);
    assert_refused(rig.ask(request("outsider")).await, Code::FailedPrecondition, "needs a `node`");
}

#[tokio::test]
async fn only_the_first_member_reports_and_its_result_outlasts_the_crash_of_another() {
    let rig = Rig::new(&gang_of(2)).await;
    let [first, second] = pair(&rig).await;
    assert_refused(rig.report(&second, &[("loss", 9.0)]).await, Code::NotFound, "lease");
    assert!(sync(&rig, &second, failed(FailureKind::Crash)).await.must_stop);
    assert_eq!(rig.finish(&first, 1.0).await, None);
    assert_eq!(rig.trial(1).await.score, Some(1.0));
    assert_eq!(sync(&rig, &second, None).await, GangStatus { must_stop: true, members: vec![] });
}

#[tokio::test]
async fn a_silent_member_stops_the_others_and_the_execution_resumes_without_spending_a_retry() {
    let rig = Rig::new(&gang_of(2)).await;
    let [first, _] = pair(&rig).await;
    rig.checkpoint(&first, 3).await;
    let rig = rig.restart().await;
    rig.pass(TTL / 2);
    rig.heartbeat(&first).await.unwrap();
    assert!(!sync(&rig, &first, None).await.must_stop);
    rig.pass(TTL / 2);
    let status = sync(&rig, &first, failed(FailureKind::Crash)).await;
    assert!(status.must_stop && status.members[1].outcome == Some(OutcomeKind::Lost));
    rig.end(&first).await.unwrap();
    waits(&rig, "b").await;
    for member in [work(&rig, "c").await, work(&rig, "b").await] {
        assert_eq!((place(&member), member.resume.unwrap().checkpoint.unwrap().step), ((1, 1, 2), 3));
    }
    assert_eq!(outcomes(&rig).await, [Some(OutcomeKind::Lost), None]);
}

#[tokio::test]
async fn a_silent_first_member_frees_the_others() {
    let rig = Rig::new(&gang_of(2)).await;
    let [_, second] = pair(&rig).await;
    for must_stop in [false, true] {
        rig.pass(TTL / 2);
        assert_eq!(sync(&rig, &second, None).await.must_stop, must_stop);
    }
    sync(&rig, &second, Some(PartEnding::Completed)).await;
    waits(&rig, "a").await;
    assert_eq!(place(&work(&rig, "c").await), (1, 1, 2));
}

#[tokio::test]
async fn a_repeated_request_gets_the_same_rank_and_a_new_one_ends_it() {
    let (rig, request) = (Rig::new(&gang_of(2)).await, from("a"));
    waits(&rig, "a").await;
    let (first, second) = (work(&rig, "b").await, assigned(rig.ask(request.clone()).await));
    let rig = rig.restart().await;
    assert_eq!(assigned(rig.ask(request).await), second);
    assert!(!sync(&rig, &first, None).await.must_stop);
    waits(&rig, "a").await;
    assert!(sync(&rig, &first, None).await.must_stop);
}

#[tokio::test]
async fn the_member_that_cannot_start_is_dismissed_and_not_the_first() {
    let rig = Rig::new(&gang_of(2)).await;
    let [first, second] = pair(&rig).await;
    sync(&rig, &second, Some(PartEnding::Completed)).await;
    rig.finish(&first, 1.0).await;
    let [first, second] = pair(&rig).await;
    sync(&rig, &second, failed(FailureKind::Setup)).await;
    rig.fail(&first, v1::FailureKind::Setup).await;
    assert_mentions(&waits(&rig, "a").await, &["this one cannot"]);
    assert_mentions(&waits(&rig, "b").await, &["only 1 can"]);
    assert_eq!(place(&work(&rig, "c").await), (2, 1, 2));
}

#[tokio::test]
async fn another_study_does_not_starve_a_gang_and_uses_the_slots_that_it_cannot() {
    let rig = Rig::new(&gang_of(2)).await;
    rig.create(file("single", &format!("{ENDLESS}\ntrain: {{command: [train]}}"))).await.unwrap();
    let alone = work(&rig, "a1").await;
    assert_eq!(alone.study, "single");
    // Its partner is only busy, so one slot of `b` waits for it.
    waits(&rig, "b1").await;
    assert_eq!(work(&rig, "b2").await.study, "single");
    rig.finish(&alone, 1.0).await;
    assert_eq!([work(&rig, "a1").await.study, work(&rig, "b1").await.study], [STUDY; 2]);
}

#[tokio::test]
async fn two_studies_of_gangs_take_turns_on_the_same_workers() {
    let rig = Rig::new(&gang_of(2)).await;
    rig.create(file("three", &gang_of(3))).await.unwrap();
    rig.create(file("never", &gang_of(4))).await.unwrap();
    let (mut held, mut turns) = (Vec::<(&str, Assignment)>::new(), Vec::new());
    // Each slot in turn ends what it has, and asks again.
    for slot in ["a", "b", "c"].into_iter().cycle().take(60) {
        for (_, work) in held.extract_if(.., |(holder, _)| *holder == slot).collect::<Vec<_>>() {
            sync(&rig, &work, Some(PartEnding::Completed)).await;
            if work.gang.as_ref().unwrap().rank == 0 {
                rig.finish(&work, 1.0).await;
                turns.push(work.study);
            }
        }
        if let Ok(Answer::Assignment(work)) = rig.ask(from(slot)).await {
            held.push((slot, work));
        }
    }
    assert!(turns.len() > 8 && turns[2..].windows(2).all(|pair| pair[0] != pair[1]), "{turns:?}");
}

#[tokio::test]
async fn a_slot_that_waited_for_a_deleted_study_serves_all_the_others_again() {
    let rig = Rig::new(&gang_of(2)).await;
    for name in ["first", "second"] {
        rig.create(file(name, &format!("{ENDLESS}\nmax_trials: 1\ntrain: {{command: [train]}}"))).await.unwrap();
    }
    assert_eq!(work(&rig, "a").await.study, "first");
    waits(&rig, "b").await;
    rig.delete().await.unwrap();
    assert_eq!(work(&rig, "b").await.study, "second");
}
