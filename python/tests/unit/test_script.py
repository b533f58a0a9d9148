"""Parameters, reports, checkpoints and stopping."""

import math
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tuner_oracle


def test_outside_the_tuner_a_script_gets_its_defaults_and_saves_nothing():
    saved = []
    tuner_oracle.report(step=1, loss=0.5, save=saved.append)
    execution = tuner_oracle.execution()
    assert (execution.number, execution.count, execution.seed, execution.trial) == (1, 1, 0, None)
    assert tuner_oracle.params(lr=0.1) == {"lr": 0.1}
    assert (saved, tuner_oracle.restore(), tuner_oracle.should_stop()) == ([], None, False)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_importing_the_package_needs_only_the_standard_library():
    code = "import sys, tuner_oracle.__main__; print({'keras', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_trial_s_parameters_win_over_defaults(start_attempt):
    start_attempt(params='{"lr": 1e-5, "wide": false}', seed=7, execution=2, executions=5, trial=3)
    execution = tuner_oracle.execution()
    assert tuner_oracle.params(lr=0.1, units=8) == {"lr": 1e-5, "units": 8, "wide": False}
    assert (execution.number, execution.count, execution.seed, execution.trial) == (2, 5, 7, 3)


def test_a_checkpoint_of_step_0_is_restored(start_attempt, tmp_path):
    start_attempt(resume_from=tmp_path, resume_step=0)
    assert tuner_oracle.restore() == tuner_oracle.Checkpoint(tmp_path, 0)


def test_any_scalar_is_reported_under_any_name(start_attempt):
    attempt = start_attempt()
    tuner_oracle.report({"val/loss": np.float32(0.5)}, step=np.int64(0), hits=np.array([3]), metrics=math.inf)
    tuner_oracle.report(loss=math.nan)
    first, final = attempt.lines()
    assert first == {"step": 0, "val/loss": 0.5, "hits": 3, "metrics": math.inf}
    assert list(final) == ["loss"] and math.isnan(final["loss"])


@pytest.mark.parametrize("bad", [{"a": "high"}, {"a": None}, {"a": np.ones(2)}, {"step": 9}, {"checkpoint": 1}])
def test_a_bad_metric_costs_a_warning_and_spares_the_others(start_attempt, bad):
    attempt = start_attempt()
    with pytest.warns(UserWarning, match=f"`{next(iter(bad))}`"):
        tuner_oracle.report(bad, step=1, loss=2)
    assert attempt.lines() == [{"step": 1, "loss": 2}]


def test_long_lines_of_many_threads_do_not_mix(start_attempt):
    attempt, metrics = start_attempt(), {f"metric_{index}": index for index in range(900)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda step: tuner_oracle.report(metrics, step=step), range(100)))
    assert sorted(line["step"] for line in attempt.lines()) == list(range(100))


def test_only_the_first_process_of_a_launcher_reports(start_attempt, monkeypatch):
    attempt = start_attempt()
    for rank in range(3):
        monkeypatch.setenv("LOCAL_RANK", str(rank))
        tuner_oracle.report(step=1, rank=rank, save=lambda folder: None)
    assert [line["rank"] for line in attempt.lines()] == [0]
    assert len(list(attempt.checkpoints.iterdir())) == 1


def test_a_checkpoint_is_named_only_once_it_is_whole_and_never_twice(start_attempt):
    attempt, lines_while_saving = start_attempt(), []

    def save(folder):
        lines_while_saving.append(len(attempt.lines()))
        (folder / "state").write_text(str(len(lines_while_saving)))

    tuner_oracle.report(step=1, save=save)
    tuner_oracle.report(step=1, save=save)
    assert lines_while_saving == [0, 1]
    assert [(attempt.checkpoints / line["checkpoint"] / "state").read_text() for line in attempt.lines()] == ["1", "2"]


def test_a_save_that_fails_leaves_nothing(start_attempt):
    attempt = start_attempt()

    def save(folder):
        (folder / "half").touch()
        raise OSError("the disk is full")

    with pytest.raises(OSError, match="full"):
        tuner_oracle.report(step=1, loss=1, save=save)
    assert (attempt.lines(), list(attempt.checkpoints.iterdir())) == ([], [])


def test_a_stopped_script_reports_its_final_metrics_but_does_not_pass_for_finished(start_attempt):
    attempt = start_attempt()
    code = """
import signal, tuner_oracle
before = tuner_oracle.should_stop()
signal.raise_signal(signal.SIGTERM)
tuner_oracle.report(before=before, after=tuner_oracle.should_stop())
"""
    assert subprocess.call([sys.executable, "-c", code]) == -signal.SIGTERM
    assert attempt.lines() == [{"before": 0, "after": 1}]


def test_sigterm_still_ends_a_forked_data_loader(start_attempt):
    start_attempt()
    code = """
import os, signal, tuner_oracle
tuner_oracle.should_stop()
if os.fork() == 0:
    signal.raise_signal(signal.SIGTERM)
    os._exit(0)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) == -signal.SIGTERM
