"""Optuna's interface, with the real Optuna."""

import pickle
import signal
from pathlib import Path

import optuna
import pytest
from optuna.trial import TrialState

import tuner_oracle
from tuner_oracle.optuna import create_study, load_study

pytestmark = pytest.mark.filterwarnings("ignore:.*has these trials already", "ignore:The objective has changed")

OBJECTIVES = [
    *("quadratic", "dependent_ranges", "attributes", "branches", "pruning", "failures"),
    *("xgboost_pruning", "lightgbm_pruning", "pytorch", "lightning_pruning"),
]


def square(trial):
    return trial.suggest_float("x", -1, 1) ** 2


def branching(trial):
    if trial.suggest_categorical("kind", ["a", None]):
        value = trial.suggest_float("x", 1e-3, 1, log=True)
    else:
        value = trial.suggest_int("n", 0, 2 * trial.number + 2, step=2)
    trial.set_user_attr("note", {"value": [value]})
    for step in range(3):
        trial.report(value + 2 - step, step)
        if trial.should_prune():
            raise optuna.TrialPruned
    return value


@pytest.mark.parametrize("name", OBJECTIVES)
def test_an_objective_runs_and_goes_on_after_kill_9_with_no_trial_repeated(cluster, wait_until, name):
    command = ["python", Path(__file__).parent / "scripts/optuna_objectives.py", name]
    cluster.run(*command, env={"KILL_AT": "4"}, status=-signal.SIGKILL)
    wait_until("the oracle to end", lambda: not cluster.survivors())
    study, best, params = cluster.run(*command).splitlines()[-3:]
    assert (cluster.folder / "ran").read_text().split() == list("01234567")
    assert params == (cluster.folder / "killed").read_text()
    completed = [trial for trial in cluster.trials(study) if trial["state"] == "completed"]
    assert max(completed, key=lambda trial: trial["score"])["number"] == int(best) + 1


def test_another_process_reads_the_same_trials_and_can_draw_them(client):
    study = create_study(study_name="s", sampler=optuna.samplers.TPESampler(seed=1))
    study.set_user_attr("data", "v2")
    study.optimize(lambda trial: isinstance(trial, optuna.Trial) and branching(trial), n_trials=30, n_jobs=3)
    assert {trial.state for trial in study.trials} == {TrialState.COMPLETE, TrialState.PRUNED}
    for copy in (load_study(study_name="s"), pickle.loads(pickle.dumps(study))):
        assert (copy.trials, copy.best_params, copy.user_attrs) == (study.trials, study.best_params, {"data": "v2"})
    assert [trial.params for trial in study.tuner.trials()] == [trial.params for trial in study.trials]
    assert study.tuner.status().spec["sampler"] == "tpe"
    for plot in ("optimization_history", "intermediate_values", "slice", "parallel_coordinate", "timeline", "edf"):
        assert getattr(optuna.visualization, f"plot_{plot}")(load_study(study_name="s")).data


def test_the_oracle_s_sampler_learns(client):
    study = create_study(sampler=optuna.samplers.GPSampler(seed=0))
    study.optimize(lambda trial: square(trial) + (trial.suggest_float("y", -1, 1) - 0.3) ** 2, n_trials=25)
    assert study.best_value < 1e-4


def test_n_trials_adds_up_within_a_run_and_between_runs_only_with_load_if_exists(client):
    def script(**options):
        study = create_study(study_name="s", **options)
        study.add_trial(optuna.trial.create_trial(value=9.0))
        study.enqueue_trial({"x": 0.5}, user_attrs={"by": "hand"})
        study.optimize(square, n_trials=2)
        study.optimize(square, n_trials=1)
        return study.trials

    trials = script()
    assert [len(trials), trials[1].params, trials[1].user_attrs] == [4, {"x": 0.5}, {"by": "hand"}]
    with pytest.warns(UserWarning, match="has these trials already"):
        assert len(script()) == 4
    assert len(script(load_if_exists=True)) == 8


def test_a_run_that_was_stopped_on_purpose_is_not_prolonged_and_a_loaded_one_always_adds(client):
    for _ in range(2):
        study = create_study(study_name="s", sampler=optuna.samplers.NSGAIISampler(seed=1))
        study.optimize(square, n_trials=100, callbacks=[optuna.study.MaxTrialsCallback(3)])
        assert len(study.trials) == 3
    with pytest.raises(ZeroDivisionError):
        load_study(study_name="s").optimize(lambda trial: 1 / 0, n_trials=100)
    study = load_study(study_name="s", sampler=optuna.samplers.NSGAIISampler(seed=1))
    study.optimize(square, n_trials=2)
    assert len({trial.params.get("x") for trial in study.trials}) == 6


def test_a_seed_may_be_any_whole_number(client):
    study = create_study(study_name="s")
    study.optimize(lambda trial: trial.suggest_int("seed", 0, 2**63 - 1) % 2, n_trials=3)
    assert load_study(study_name="s").trials == study.trials


def test_stop_an_exception_and_ctrl_c(client):
    def raising(error):
        def objective(trial):
            square(trial)
            raise error

        return objective

    study = create_study()
    study.optimize(square, n_trials=100, callbacks=[lambda study, trial: trial.number == 1 and study.stop()])
    assert study.tuner.status().state == "finished"
    with pytest.raises(KeyError):
        study.optimize(raising(KeyError("k")), n_trials=5)
    with pytest.raises(KeyboardInterrupt):
        study.optimize(raising(KeyboardInterrupt), n_trials=5)
    study.optimize(square, n_trials=1)
    assert [trial.state for trial in study.tuner.trials()] == ["completed", "completed", "failed", "completed"]
    assert study.tuner.trial(3).message == "KeyError: 'k'"
    study.tell(study.ask({"x": optuna.distributions.FloatDistribution(2, 3)}), -1)
    assert 2 <= study.best_params["x"] <= 3


@pytest.mark.filterwarnings("ignore:Choices for a categorical")
def test_a_small_space_repeats_and_its_choices_may_be_any_objects(client):
    study = create_study()
    study.optimize(lambda trial: trial.suggest_categorical("kind", [int, float])(2.5), n_trials=5)
    assert (len(study.trials), study.best_params, study.tuner.best().params) == (5, {"kind": int}, {"kind": "int"})


def test_a_sampler_without_a_counterpart_chooses_for_itself(client):
    study = create_study(sampler=optuna.samplers.GridSampler({"x": [-1, 0.5, 1]}))
    study.optimize(square)
    assert sorted(trial.params["x"] for trial in study.tuner.trials()) == [-1, 0.5, 1]


def test_several_directions_have_the_same_front_here_and_in_a_later_run(client):
    study = create_study(study_name="s", directions=["minimize", "maximize"])
    study.optimize(lambda trial: (square(trial), trial.params["x"]), n_trials=12)
    front = {trial.number - 1: trial.values for trial in study.tuner.front()}
    for each in (study, load_study(study_name="s")):
        assert {trial.number: trial.values for trial in each.best_trials} == front
    assert 1 < len(front) < 12


def test_what_cannot_be_done_is_said(client):
    with pytest.raises(tuner_oracle.TunerError, match="2 to 4 objectives"):
        create_study(directions=["minimize"] * 5)
    with pytest.warns(UserWarning, match="tuner import"):
        study = create_study(study_name="s", storage="sqlite:///old.db")
    study.optimize(square, n_trials=1)
    with pytest.raises(ValueError, match="was a float in earlier trials"):
        study.optimize(lambda trial: trial.suggest_categorical("x", [1, 2]), n_trials=1)
    with pytest.raises(ValueError, match="its direction is minimize"):
        create_study(study_name="s", direction="maximize")


def test_a_database_is_brought_in_and_its_search_goes_on(cluster, client):
    storage = f"sqlite:///{cluster.folder}/old.db"
    old = optuna.create_study(study_name="old", storage=storage, sampler=optuna.samplers.RandomSampler(0))
    old.set_user_attr("data", "v2")
    old.optimize(branching, n_trials=20)
    old.optimize(lambda trial: trial.suggest_int("seed", 0, 2**60) * 0 + 9, n_trials=1)
    old.optimize(lambda trial: 1 / 0, n_trials=1, catch=ZeroDivisionError)
    old.enqueue_trial({"kind": "a", "x": 0.001})
    optuna.create_study(study_name="two goals", storage=storage, directions=["minimize"] * 2)

    for options, words in [([], "choose one of"), (["--study", "two goals"], "has 2 objectives")]:
        refused = cluster.start("tuner", "import", "old.db", *options)
        assert refused.wait() == 2
        assert words in refused.output()
    for _ in range(2):
        assert "define_by_run: true" in cluster.run("tuner", "import", "old.db", "--study", "old")
    other = optuna.create_study(study_name="other", storage=storage)
    other.optimize(square, n_trials=1)
    cluster.run("tuner", "import", "old.db", "--study", "other", "--name", "old", status=2)
    assert client.study("old").trial(23).params == {"kind": "a", "x": 0.001}
    study = load_study(study_name="old")
    expected = old.trials
    for trial in expected:
        trial._trial_id = trial.number
    assert (study.trials, study.user_attrs) == (expected, old.user_attrs)
    study.optimize(branching, n_trials=3)
    assert (len(study.trials), study.trials[22].params) == (25, {"kind": "a", "x": 0.001})
