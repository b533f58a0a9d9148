//! Reading trials.

use tuner_proto::v1::{self, StudyState};

use crate::support::*;

async fn pages(rig: &Rig, page_size: i32) -> Vec<Vec<u32>> {
    pages_of(rig, page_size, "", "").await
}

async fn pages_of(rig: &Rig, page_size: i32, filter: &str, order: &str) -> Vec<Vec<u32>> {
    let (study, filter, order_by) = (STUDY.into(), filter.into(), order.into());
    let mut request = v1::ListTrialsRequest { study, page_size, filter, order_by, ..Default::default() };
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
async fn pages_follow_a_filter_and_an_order_in_which_trials_without_a_value_come_last() {
    let rig = Rig::new(ENDLESS).await;
    for loss in [3.0, 1.0, 4.0, 1.0] {
        rig.run(loss).await;
    }
    rig.work("w").await;
    assert_eq!(pages_of(&rig, 2, "", "best").await, [vec![2, 4], vec![1, 3], vec![5]]);
    assert_eq!(pages_of(&rig, 3, "", "-score").await, [vec![3, 1, 2], vec![4, 5]]);
    assert_eq!(pages_of(&rig, 2, "score<4 x>=0", "-number").await, [vec![4, 2], vec![1]]);
}

#[tokio::test]
async fn a_trial_from_before_a_parameter_is_found_by_its_default() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    let space = "space: {x: {type: float, min: 0, max: 1}, a.b: {type: choice, values: [0.1, y], default: 0.1}}";
    rig.update(file(STUDY, space)).await.unwrap();
    for (filter, found) in [("a.b=0.1", &[1][..]), ("a.b<1", &[1]), ("a.b=y", &[])] {
        assert_eq!(pages_of(&rig, 0, filter, "a.b").await, [found], "{filter}");
    }
}

#[tokio::test]
async fn pages_of_steps_hold_every_step_once_and_whole() {
    let rig = Rig::new(ENDLESS).await;
    let (work, names) = (rig.work("w").await, Vec::from_iter((0..500).map(|number| format!("{number:0100}"))));
    for step in 0..12 {
        rig.step(&work, Some(step), &Vec::from_iter(names.iter().map(|name| (name.as_str(), 1.0)))).await.unwrap();
    }
    let mut request = v1::ListStepsRequest { study: STUDY.into(), ..Default::default() };
    let first = rig.grpc().list_steps(request.clone()).await.unwrap().into_inner();
    request.start = Some(first.next.unwrap());
    let second = rig.grpc().list_steps(request).await.unwrap().into_inner();
    let steps = first.steps.iter().chain(&second.steps).map(|step| (step.id.unwrap().step, step.metrics.len()));
    assert_eq!((Vec::from_iter(steps), second.next), (Vec::from_iter((0..12).map(|step| (step, 500))), None));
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

#[tokio::test]
async fn the_later_pages_of_a_sorted_list_share_one_order_while_the_study_goes_on() {
    let rig = Rig::new(ENDLESS).await;
    for loss in [5.0, 3.0, 8.0, 1.0, 9.0, 2.0, 7.0] {
        rig.run(loss).await;
    }
    let page = async |page_token| {
        let (study, order_by) = (STUDY.into(), "score".into());
        let request = v1::ListTrialsRequest { study, order_by, page_size: 2, page_token, ..Default::default() };
        let page = rig.grpc().list_trials(request).await.unwrap().into_inner();
        (numbers(&page.trials), page.next_page_token)
    };
    let (mut all, mut token) = page(String::new()).await;
    while !token.is_empty() {
        let (next, next_token) = page(token).await;
        (all, token) = ([all, next].concat(), next_token);
        // Sorting anew would now shift every trial by one.
        rig.run(0.0).await;
    }
    assert_eq!(all, [4, 6, 2, 1, 7, 3, 5]);
    assert_eq!(page("2".to_owned()).await.0, [10, 4], "a new list is sorted anew");
}
