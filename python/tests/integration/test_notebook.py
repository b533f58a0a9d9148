"""The README's example in a real Jupyter kernel."""

import re
from pathlib import Path

import pytest
from jupyter_client.manager import KernelManager

README = Path(__file__).resolve().parents[3] / "README.md"
DEADLINE = 300


class Notebook:
    def __init__(self, cluster):
        self.manager = KernelManager(transport="ipc", ip=str(cluster.folder / "kernel"))
        self.manager.start_kernel(
            cwd=cluster.folder, env={**cluster.env, "IPYTHONDIR": str(cluster.folder / "ipython")}
        )
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(DEADLINE)

    def run(self, cell, on_output=lambda text: None):
        """Gives the status of the cell, and all that it has shown."""
        shown = []

        def note(message):
            content = message["content"]
            shown.append(content.get("text") or "".join(content.get("data", {}).values()))
            on_output(shown[-1])

        reply = self.client.execute_interactive(cell, timeout=DEADLINE, output_hook=note)
        return reply["content"].get("ename", "ok"), "\n".join(shown)


@pytest.fixture
def notebook(cluster):
    notebook = Notebook(cluster)
    yield notebook
    notebook.client.stop_channels()
    notebook.manager.shutdown_kernel(now=True)


def test_the_example_shows_its_progress_and_a_killed_kernel_leaves_nothing(cluster, notebook, wait_until):
    example = re.search(r"```python\n(.*?)```", README.read_text(), re.DOTALL)[1]
    status, shown = notebook.run(example)
    assert status == "ok"
    assert '<progress value="30" max="30">' in shown
    assert re.search(r"\{'lr': 0\.0(09|1)", shown)
    assert "<table" in notebook.run("study.dataframe()")[1]
    notebook.manager.provisioner.process.kill()
    wait_until("every process to end", lambda: not cluster.survivors())


def test_a_cell_s_classes_its_traceback_and_an_interrupt(cluster, notebook):
    notebook.run("import os, time, tuner_oracle as to\nclass Model:\n    def fit(self, x):\n        return 1 / (x - 2)")
    cell = """
def train(params):
    while params["x"] == 3 and not os.path.exists("go"):
        time.sleep(0.01)
    return Model().fit(params["x"])
to.tune(train, name="s", space={"x": [1, 2, 3]}, sampler="grid", goal="minimize")
"""
    status, shown = notebook.run(cell, lambda text: "ZeroDivisionError" in text and notebook.manager.interrupt_kernel())
    assert status == "KeyboardInterrupt"
    assert shown.count("return 1 / (x - 2)") == 1
    (cluster.folder / "go").touch()
    assert notebook.run(cell)[0] == "ok"
    assert [trial["score"] for trial in cluster.trials("s")] == [-1, None, 1]
