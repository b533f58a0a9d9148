//! What keeps a worker of an earlier release from a study that it would misread.

use tuner_core::spec::StudySpec;

#[test]
fn each_new_setting_needs_a_feature_and_is_hidden_from_older_programs() {
    for (score, train, feature) in [
        ("mean", "", "objective.score: mean"),
        ("best", "code: .", "train.code"),
        ("best", "metrics: {step: epoch}", "train.metrics"),
        ("best", "style: hydra", "train.style"),
        ("best", "null_as: None", "train.null_as"),
        ("best", "config: c.yaml", "train.config"),
    ] {
        let text = format!(
            "{{name: s, objective: {{metric: loss, goal: min, score: {score}}}, train: {{command: [t], {train}}}}}"
        );
        let mut study = StudySpec::parse(&text).unwrap();
        assert_eq!(Vec::from_iter(study.features()), [feature]);
        study.remove_new_keys();
        assert_eq!(study.features().count(), 0, "{feature}");
    }
}
