//! Starting a study from the trials of others.

use tonic::Code;
use tuner_proto::v1::{self, Assignment};

use crate::support::{ENDLESS, Rig, STUDY, assert_refused, assigned, file, request, x};

async fn work(rig: &Rig, study: &str) -> Assignment {
    assigned(rig.ask(v1::CreateTrialRequest { study: study.into(), ..request("w") }).await)
}

#[tokio::test]
async fn a_warm_study_starts_near_its_sources_best_and_owes_nothing_to_it_afterwards() {
    let rig = Rig::new(&format!("sampler: sobol\n{ENDLESS}")).await;
    for _ in 0..16 {
        let work = rig.work("w").await;
        rig.finish(&work, (x(&work) - 0.8).abs()).await;
    }
    for name in ["warm", "twin"] {
        let study = rig.create(file(name, &format!("warm_start: [{STUDY}]\n{ENDLESS}"))).await.unwrap();
        assert_eq!((study.best, study.tally.unwrap().trials), (None, 0));
    }
    let first = x(&work(&rig, "warm").await);
    assert!((first - 0.8).abs() < 0.1, "{first}");

    rig.delete().await.unwrap();
    let rig = rig.restart().await;
    rig.update(file("twin", &format!("warm_start: {STUDY}\nmax_trials: 5\n{ENDLESS}"))).await.unwrap();
    assert_eq!(x(&work(&rig, "twin").await), first);
}

#[tokio::test]
async fn a_source_with_nothing_to_teach_is_refused() {
    let rig = Rig::new(ENDLESS).await;
    let create = async |source, space| rig.create(file("warm", &format!("warm_start: [{source}]\n{space}"))).await;
    assert_refused(create("dem", ENDLESS).await, Code::FailedPrecondition, "did you mean `demo`");
    assert_refused(create(STUDY, ENDLESS).await, Code::FailedPrecondition, "no trial with a score");
    rig.run(1.0).await;
    assert_refused(create(STUDY, "space: {y: [1, 2]}").await, Code::FailedPrecondition, "none of the parameters");
    assert_eq!(rig.client().studies().await.unwrap().len(), 1);
}
