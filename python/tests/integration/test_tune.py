"""`tune` on this machine, and on a cluster."""

import fractions
import os
import pickle
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

import tuner_oracle as to

X = {"x": to.Float(-1, 1)}


def tune(function, **keys):
    return to.tune(function, **{"name": "s", "space": X, "goal": "minimize", "max_trials": 3, **keys})


def test_reports_and_results_become_trials_curves_logs_and_a_model(client, tmp_path):
    def train(params):
        print("hello from", to.execution().trial)
        for epoch in (1, 2, 3):
            to.report(
                step=epoch, loss=params["x"] ** 2 + 1 / epoch, save=lambda out, n=epoch: (out / "w").write_text(f"{n}")
            )
        return {"size": 7}

    study = tune(train, objective="loss", executions_per_trial=2, workers=2, points=[{"x": 0}], max_steps=3)
    best = study.best()
    assert (best.number, best.params, best.score, best.stddev) == (1, {"x": 0.0}, pytest.approx(1 / 3), 0)
    table = study.dataframe()
    assert list(table.columns) == ["trial", "state", "score", "stddev", "x", "loss", "size"]
    assert list(table["score"]) == pytest.approx(list(table["x"] ** 2 + 1 / 3))
    assert list(study.curves(1, 2)["loss"]) == pytest.approx([1, 1 / 2, 1 / 3])
    assert [log.output for log in study.logs(2)] == ["hello from 2\n"] * 2
    assert (study.model(tmp_path / "model") / "w").read_text() == "3"


def test_the_function_and_the_results_get_the_very_objects_of_a_choice(client):
    choices = [fractions.Fraction, (64, 32), 1, 0.5, None]
    study = tune(
        lambda params: [repr(it) for it in choices].index(repr(params["c"])), space={"c": choices}, max_trials=None
    )
    assert {trial.score: repr(trial.params["c"]) for trial in study.trials()} == dict(enumerate(map(repr, choices)))


def test_each_execution_has_its_own_process_and_random_numbers_and_a_segfault_costs_one_attempt(client):
    import numpy as np

    seen = []

    def train(params):
        seen.append(1)
        if to.execution().trial == 2 and os.environ["TUNER_ATTEMPT"] == "1":
            os.kill(os.getpid(), signal.SIGSEGV)
        return {"value": len(seen), "numpy": np.random.rand(), "python": random.random()}

    trials = tune(train).trials()
    assert [(trial.score, trial.executions[0].attempts) for trial in trials] == [(1, 1), (1, 2), (1, 1)]
    for trial in trials:
        seed = trial.executions[0].seed
        assert trial.metrics["numpy"] == np.random.RandomState(seed).rand()
        assert trial.metrics["python"] == random.Random(seed).random()


def test_what_an_execution_leaves_running_is_killed_before_the_next(client, tmp_path):
    def train(params):
        earlier = [pid for pid in (file.name for file in tmp_path.glob("[0-9]*")) if Path("/proc", pid).exists()]
        (tmp_path / str(subprocess.Popen(["sleep", "600"], start_new_session=True).pid)).touch()
        return {"value": len(earlier), "server": os.getppid()}

    trials = tune(train).trials()
    assert [trial.score for trial in trials] == [0, 0, 0]
    assert len({trial.metrics["server"] for trial in trials}) == 1


def test_patience_a_scheduler_and_a_timeout_end_a_function_that_would_not(client):
    def train(params):
        start = to.restore().step if to.restore() else 0
        for step in range(start + 1, 10**9):
            if params["x"] == 0.5:
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                time.sleep(600)
            to.report(step=step, value=params["x"] + abs(step - 5), save=lambda out: (out / "w").touch())
            time.sleep(0.01)

    points = [{"x": 0}, {"x": 0.9}]
    study = tune(train, patience=2, scheduler="hyperband", max_steps=100, points=points, max_trials=2)
    assert [(trial.state, trial.score) for trial in study.trials()] == [("completed", 0), ("pruned", None)]
    with pytest.raises(to.StudyFailed):
        tune(train, name="hangs", points=[{"x": 0.5}], timeout=1, grace=0.1, max_retries=0, max_trials=1)
    assert "ran past its `timeout`" in client.study("hangs").trial(1).message


def test_a_traceback_is_shown_once_and_the_mended_function_gets_the_failed_trials(client, capsys):
    def train(params):
        return {}["missing"]

    with pytest.raises(to.StudyFailed, match="5 trials failed in a row") as raised:
        tune(train, max_trials=6)
    shown = capsys.readouterr().err + str(raised.value)
    assert (shown.count("Traceback"), shown.count('return {}["missing"]'), shown.count("KeyError")) == (1, 1, 5)
    assert "tuner_oracle" not in shown

    assert [trial.state for trial in tune(lambda params: 1, max_trials=6).trials()] == ["completed"] * 6
    assert "has changed" not in capsys.readouterr().err
    assert tune(lambda params: 2, max_trials=6).best().score == 1
    assert "the function has changed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keys", "error", "words"),
    [
        ({"goal": None}, TypeError, "say which way `value` improves"),
        ({"max_trails": 3}, to.TunerError, r"^`?max_trails.*max_trials"),
        ({"space": {"x": to.Float(0, 1, log=True)}}, to.TunerError, r"^`?space\.x\.min.*log scale"),
        ({"space": {"x": (0, 1)}}, TypeError, "could be a range"),
        ({"workers": 0}, ValueError, "1 or more `workers`"),
        ({"devices": "tpu"}, to.TunerError, "--devices"),
        ({"objective": "lost"}, to.StudyFailed, "without reporting the objective `lost`.*`loss`"),
    ],
)
def test_a_mistake_is_named(client, keys, error, words):
    with pytest.raises(error, match=words):
        tune(lambda params: {"loss": 1}, **keys)


def test_a_function_that_cannot_be_loaded_halts_its_study_and_spends_no_trial(client):
    class Broken:
        def __reduce__(self):
            return pickle.loads, (b"cno_such_module\nthing\n.",)

    broken = Broken()
    with pytest.raises(to.StudyFailed, match="cannot be loaded here: ModuleNotFoundError"):
        tune(lambda params: id(broken))
    assert client.study("s").status().failed == 0


def test_imports_are_paid_once_for_each_slot_unless_they_start_threads(cluster):
    noting = "open('imports', 'a').write(__name__ + ' ')\n"
    cluster.script("heavy.py", noting)
    cluster.script("late.py", noting)
    cluster.script(
        "pool.py", noting + "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()"
    )
    script = """
        import sys, importlib, tuner_oracle as to
        module = importlib.import_module(sys.argv[1])
        def train(params):
            import late
            return len(module.__name__)
        to.tune(train, name=sys.argv[1], space={"x": to.Int(1, 4)}, goal="minimize")
    """
    cluster.run("python", cluster.script("search.py", script), "heavy")
    assert (cluster.folder / "imports").read_text().split() == ["heavy", "heavy", "late"]
    cluster.run("python", "search.py", "pool")
    assert (cluster.folder / "imports").read_text().split().count("pool") == 1 + 1 + 4


def test_a_file_that_a_module_has_opened_is_read_from_its_start_and_exit_handlers_run(cluster):
    cluster.script("rows.py", "import logging, tempfile\nfile = open(__file__)")
    script = """
        import logging.handlers, os, signal, tempfile, rows, tuner_oracle as to
        kept = []
        def train(params):
            signal.signal(signal.SIGUSR1, lambda *_: None)
            os.killpg(0, signal.SIGUSR1)
            kept.append(tempfile.TemporaryDirectory(prefix="scratch", dir="."))
            logging.getLogger().addHandler(logging.handlers.MemoryHandler(9, target=logging.FileHandler("log")))
            logging.warning("buffered")
            return len(rows.file.readline())
        to.tune(train, name="s", space={"x": [1, 2]}, goal="minimize", max_retries=0)
    """
    cluster.run("python", cluster.script("search.py", script))
    assert [trial["score"] for trial in cluster.trials("s")] == [25, 25]
    assert ((cluster.folder / "log").read_text(), list(cluster.folder.glob("scratch*"))) == ("buffered\n" * 2, [])


def test_a_setting_that_the_script_has_changed_in_a_module_is_warned_of(cluster):
    cluster.script(
        "config.py", "A = EPOCHS = 1\nSIZES: list = [1]\nSAME = 2\nCACHE = {}\nTWICE = 1\nif SAME: TWICE = 2"
    )
    script = """
        import config, tuner_oracle
        config.EPOCHS, config.SIZES[0], config.CACHE["a"] = 50, 2, 3
        tuner_oracle.tune(lambda params: config.EPOCHS, name="s", goal="minimize")
    """
    search = cluster.start("python", cluster.script("search.py", script))
    assert search.wait() == 0
    assert "will not see this process's `config.EPOCHS`, `config.SIZES`;" in search.output()


def test_a_module_that_tunes_as_it_is_imported_is_told_so(cluster):
    script = "import tuner_oracle\ndef train(params): return 0\ntuner_oracle.tune(train, name='s', goal='min')"
    cluster.script("search.py", script)
    search = cluster.start("python", "-c", "import search")
    assert search.wait() == 1
    assert 'if __name__ == "__main__"' in search.output()


SEARCH = """
    import pathlib, signal, time, tuner_oracle as to
    # A shell's background job inherits that Ctrl-C is ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    def train(params):
        trial, checkpoint = to.execution().trial, to.restore()
        for step in range(checkpoint.step + 1 if checkpoint else 1, 4):
            while (trial, step) == (3, 3) and not pathlib.Path("go").exists():
                time.sleep(0.01)
            print(trial, step, file=open("trained", "a"))
            to.report(step=step, value=params["x"] / step, save=lambda out: (out / "w").touch())
    to.tune(train, name="s", space={"x": to.Float(0, 1)}, goal="minimize", max_trials=4)
"""


@pytest.mark.parametrize("ending", ["kill", "interrupt"])
def test_nothing_outlives_python_and_the_next_call_repeats_no_step(cluster, wait_until, ending):
    search = cluster.start("python", cluster.script("search.py", SEARCH))
    search.wait_for_output("trial 2 completed")
    search.wait_until(
        "a checkpoint", lambda: [it["executions"][0]["checkpoint_step"] for it in cluster.trials("s")][2:] == [2]
    )
    getattr(search, ending)()
    search.wait()
    wait_until("every process to end", lambda: not cluster.survivors())

    (cluster.folder / "go").touch()
    cluster.run("python", "search.py")
    assert (cluster.folder / "trained").read_text().splitlines() == [
        f"{t} {s}" for t in (1, 2, 3, 4) for s in (1, 2, 3)
    ]
    assert not cluster.survivors()


def test_a_search_goes_on_when_the_process_that_owns_its_folder_s_oracle_ends(cluster):
    owner = cluster.start(
        "python", "-c", "import tuner_oracle as to, time; to.open(); print('open', flush=True); time.sleep(600)"
    )
    owner.wait_for_output("open")
    search = cluster.start("python", cluster.script("search.py", SEARCH))
    search.wait_for_output("trial 2 completed")
    owner.kill()
    (cluster.folder / "go").touch()
    assert search.wait() == 0
    assert [trial["state"] for trial in cluster.trials("s")] == ["completed"] * 4


@pytest.mark.parametrize("code", [None, "."])
def test_on_a_cluster_the_function_and_its_modules_travel(cluster, code):
    (cluster.folder / "token").write_text("secret\n")
    oracle = cluster.oracle("--token-file", "token")
    cluster.script("project/models/__init__.py", "")
    cluster.script("project/models/net.py", "def score(x): return x * x")
    cluster.script("project/lazy.py", "from lazier import ONE")
    cluster.script("project/lazier.py", "ONE = 1")
    cluster.script("project/.gitignore", "*tuner*")
    cluster.script("project/notes.txt", "private")
    script = f"""
        import os, tuner_oracle as to
        from models.net import score
        os.chdir(os.path.dirname(__file__))
        def train(params):
            import lazy
            to.report(notes=os.path.exists("notes.txt"), server=os.getppid())
            assert not os.path.exists("left by another") and os.path.exists(os.path.dirname(__file__))
            open("left by another", "w").close()
            return score(params["x"]) * lazy.ONE
        study = to.tune(train, name="s", space={{"x": [1, 2, 3]}}, goal="maximize", code={code!r},
                        oracle="{oracle.address}", token="secret")
        print("best", study.best().score)
    """
    search = cluster.start("python", cluster.script("project/search.py", script))
    search.wait_for_output("waiting for a worker")
    (cluster.folder / "project").rename(cluster.folder / "gone")
    cluster.start("tuner-worker", "--oracle", oracle.address, "--token-file", "token", "--allow-commands")
    assert search.wait() == 0
    assert re.search("best 9.0", search.output())
    metrics = [trial["executions"][0]["metrics"] for trial in cluster.trials("s")]
    assert metrics[0]["notes"] == (code is not None)
    assert len({each["server"] for each in metrics}) == 1
