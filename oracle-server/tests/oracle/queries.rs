//! Reading trials.

use tuner_proto::v1::{self, StudyState};

use crate::support::*;

async fn pages(rig: &Rig, page_size: i32) -> Vec<Vec<u32>> {
    let mut request = v1::ListTrialsRequest { study: STUDY.into(), page_size, ..Default::default() };
    let mut pages = Vec::new();
    loop {
        let page = rig.grpc().list_trials(request.clone()).await.unwrap().into_inner();
        pages.push(numbers(&page.trials));
        if page.next_page_token.is_empty() {
            return pages;
        }
        request.page_token = page.next_page_token;
    }
}

#[tokio::test]
async fn pages_hold_every_trial_once_and_in_order() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_trials: 4")).await;
    assert_eq!(pages(&rig, 2).await, [[0; 0]]);
    rig.drain().await;
    assert_eq!(pages(&rig, 3).await, [vec![1, 2, 3], vec![4]]);
    assert_eq!(pages(&rig, 2).await, [[1, 2], [3, 4]]);
    assert_eq!(pages(&rig, 0).await, [[1, 2, 3, 4]]);
    assert_eq!(pages(&rig, i32::MAX).await, [[1, 2, 3, 4]]);
}

#[tokio::test]
async fn a_page_of_large_trials_fits_a_default_client() {
    assert_eq!(pages(&with_large_trials().await, 100).await.concat(), [1, 2, 3, 4, 5, 6]);
}

#[tokio::test]
async fn the_best_trials_are_known_after_the_end_and_ties_go_to_the_earlier() {
    for (goal, ranking) in [("minimize", [2, 4, 1, 3]), ("maximize", [1, 3, 2, 4])] {
        let rig = Rig::new("").await;
        rig.update(file(STUDY, &format!("{ENDLESS}\nmax_trials: 4")).replace("minimize", goal)).await.unwrap();
        for loss in [2.0, -1.0, 2.0, -1.0] {
            rig.run(loss).await;
        }
        let rig = rig.restart().await;
        let study = rig.study().await;
        assert_eq!((study.state(), study.best.unwrap().number), (StudyState::Finished, ranking[0]));
        assert_eq!(rig.best(9).await, ranking);
        assert_eq!(rig.best(0).await, ranking[..1]);
    }
}

#[tokio::test]
async fn an_unfinished_trial_is_never_the_best() {
    let rig = Rig::new("executions_per_trial: 2").await;
    rig.finish(&rig.work("w").await, 0.0).await;
    assert_eq!((rig.best(1).await, rig.study().await.best), (vec![], None));
}
