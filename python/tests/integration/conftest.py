"""The built programs, run as a user runs them, in a folder of the test's own."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import tuner_oracle

ROOT = Path(__file__).resolve().parents[3]
# Only a hang takes this long.
DEADLINE = 300


def _wait_until(what, condition):
    end = time.monotonic() + DEADLINE
    while not (found := condition()):
        assert time.monotonic() < end, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


class Process:
    """A program in the background, with both of its streams in one file."""

    def __init__(self, words, log, **options):
        self.name, self._log = " ".join(words), log
        with log.open("wb") as file:
            self._process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True, **options
            )

    def output(self):
        return self._log.read_text(errors="replace")

    def is_running(self):
        return self._process.poll() is None

    def wait_until(self, what, condition):
        """Like the fixture, but fails at once if this process ends first."""

        def check():
            was_running, found = self.is_running(), condition()
            assert found or was_running, f"`{self.name}` ended before {what}"
            return found

        return _wait_until(what, check)

    def wait_for_output(self, pattern):
        return self.wait_until(f"it printed `{pattern}`", lambda: re.search(pattern, self.output()))

    def wait(self):
        """The exit status."""
        return self._process.wait(DEADLINE)

    def interrupt(self):
        """Ctrl-C, which a terminal sends to the whole group."""
        os.killpg(self._process.pid, signal.SIGINT)

    def send(self, number):
        self._process.send_signal(number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        """`kill -9`, of this process alone."""
        self._process.kill()
        self._process.wait()

    def close(self):
        if self.is_running():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


class Cluster:
    """Runs programs in `folder`. The built ones and this `python` come first on their PATH."""

    def __init__(self, folder, binaries):
        self.folder, self._processes = folder, []
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("TUNER_")}
        # pytest's workers have it, and Rich would wrap its bars.
        self.env.pop("COLUMNS", None)
        self.env.update(
            PATH=os.pathsep.join([str(binaries), str(Path(sys.executable).parent), os.environ["PATH"]]),
            XDG_STATE_HOME=str(folder / "state"),
            KERAS_HOME=str(folder / "keras-home"),
            KERAS_BACKEND="tensorflow",
            CUDA_VISIBLE_DEVICES="",
            TF_CPP_MIN_LOG_LEVEL="2",
            HF_HOME=str(folder / "hf-home"),
            HF_HUB_OFFLINE="1",
            HF_HUB_DISABLE_TELEMETRY="1",
            NO_COLOR="1",
        )

    def study(self, **study):
        """Writes a study file, and gives its path."""
        path = self.folder / f"{study['name']}.json"
        path.write_text(json.dumps(study))
        return path

    def script(self, name, text):
        """Writes a Python file, and gives its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def survivors(self):
        """The command lines of the processes that were started for this cluster, by whatever parent."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"XDG_STATE_HOME={self.folder / 'state'}\0".encode() in (process / "environ").read_bytes():
                    found.append((process / "cmdline").read_text().replace("\0", " "))
        return found

    def start(self, *words, env=None):
        log = self.folder / f"process-{len(self._processes)}.log"
        process = Process([str(word) for word in words], log, cwd=self.folder, env={**self.env, **(env or {})})
        self._processes.append(process)
        return process

    def run(self, *words, env=None, status=0):
        """Runs a program to its end, and gives its stdout."""
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=DEADLINE,
            check=False,
        )
        assert done.returncode == status, f"{words} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def oracle(self, *options):
        """Starts an oracle on a free port. The process gains its `address`."""
        oracle = self.start("oracle-server", "--listen", "127.0.0.1:0", *options)
        oracle.address = oracle.wait_for_output(r"listening on (\S+)\s")[1]
        return oracle

    def trials(self, study):
        """Reads the oracle's folder, so it works whether or not one is running."""
        return json.loads(self.run("tuner", "trials", study, "--json"))

    def close(self):
        for process in reversed(self._processes):
            process.close()
            # pytest shows this only for a test that failed.
            print(f"--- {process.name}\n{process.output()[-6000:]}")


@pytest.fixture(scope="session")
def binaries():
    folder = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
    for name in ("tuner", "tuner-worker", "oracle-server"):
        assert (folder / name).exists(), f"{name} is not built; run `cargo build --workspace --bins`"
    return folder


@pytest.fixture
def cluster(tmp_path, binaries):
    with contextlib.closing(Cluster(tmp_path, binaries)) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def module_cluster(tmp_path_factory, binaries):
    """For studies that several tests only read."""
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("module"), binaries)) as cluster:
        yield cluster


@pytest.fixture
def oracle(cluster):
    return cluster.oracle()


@pytest.fixture
def wait_until():
    """`wait_until(what, condition)` gives the condition's first true value."""
    return _wait_until


@pytest.fixture
def client(tmp_path, binaries, monkeypatch):
    """This process as a user's: in the test's folder, whose `tuner-data` it has open."""
    for name in [name for name in os.environ if name.startswith("TUNER_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{binaries}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.chdir(tmp_path)
    with tuner_oracle.open() as client:
        yield client
