"""The typed client: reading, steering, asking and telling."""

import math
import subprocess
import threading

import pytest

import tuner_oracle as to

SPACE = {"x": to.Float(0, 1), "kind": to.Choice(["a", None, [1, 2]]), "n": to.Int(1, 9, when={"kind": "a"})}


@pytest.fixture
def study(client):
    return client.create_study("s", space=SPACE, goal="minimize", sampler="random", max_trials=4, max_retries=0)


def test_asking_and_telling_in_every_way(study):
    study.add(x=0.25, kind="a", n=3)
    first = study.ask()
    assert (first.trial, first.params) == (1, {"x": 0.25, "kind": "a", "n": 3})
    first.report(step=0, value=2, other=math.inf)
    study.tell(first, 1)
    with pytest.raises(to.TunerError, match="has ended"):
        first.tell(0)
    with pytest.raises(KeyError), study.ask():
        raise KeyError("oops")
    with study.ask() as untold:
        pass
    with study.ask() as again:
        assert (again.trial, again.params) == (untold.trial, untold.params)
        again.report(step=1, value=0)
        again.prune(attributes={"why": {"slow": True}})
    study.ask().tell(math.nan)
    assert study.ask() is None

    trials = study.trials()
    assert [trial.state for trial in trials] == ["completed", "failed", "pruned", "failed"]
    assert (trials[0].metrics, trials[2].attributes) == ({"other": math.inf, "value": 1}, {"why": {"slow": True}})
    assert "KeyError: 'oops'" in trials[1].message
    assert study.best() == trials[0] == study.trial(1)
    assert [trial.number for trial in study.trials(state="failed", order_by="-number", limit=1)] == [4]
    assert [(step.trial, step.step) for step in study.steps()] == [(1, 0), (3, 1)]


def test_a_thread_that_holds_the_remaining_work_does_not_wait_for_itself(study):
    held = list(iter(study.ask, None))
    assert [assignment.trial for assignment in held] == [1, 2, 3, 4]


def test_steering(client, study):
    assert study.pause().state == "paused"
    asked = []
    asker = threading.Thread(target=lambda: asked.append(study.ask()))
    asker.start()
    assert study.resume().state == "running"
    asker.join()
    asked[0].fail("no")
    assert study.retry().failed == 0
    assert study.update(max_trials=1).spec["max_trials"] == 1
    with pytest.raises(TimeoutError):
        study.wait(0)
    with pytest.raises(to.TunerError, match="would then mean something else"):
        study.update(seed=1)
    study.ask().tell(3)
    assert study.wait().best.score == 3
    study.delete()
    assert client.studies() == []
    with pytest.raises(to.NotFound, match="there is no study `s`"):
        client.study("s")


def test_a_table_has_every_page_and_keeps_names_apart(client):
    study = client.create_study("s", goal="minimize", define_by_run=True)
    assert list(study.dataframe().columns) == ["trial", "state", "score", "stddev"]
    parameters, metrics = [{"name": "score", "int": {"min": 0, "max": 9999}}], {"value": 0.1 + 0.2, "odd": "NaN"}
    definitions = [{"params": {"score": {"intValue": n}, "long": {"stringValue": "x" * 3000}}} for n in range(1200)]
    definitions[0]["parameters"] = [*parameters, {"name": "long", "fixed": {"stringValue": "x" * 3000}}]
    study.call("AddTrials", trials=[{"report": {"definition": it, "metrics": metrics}} for it in definitions])
    table = study.dataframe()
    assert list(table.columns) == ["trial", "state", "score", "stddev", "params.score", "long", "odd", "value"]
    assert list(table["params.score"]) == [trial.params["score"] for trial in study.trials()] == list(range(1200))
    assert {*table["score"], *table["value"]} == {0.1 + 0.2}
    assert table["odd"].isna().all()


def test_a_lease_is_kept_alive_until_its_assignment_is_dropped(cluster, wait_until):
    study = to.connect(cluster.oracle("--lease-ttl", "1s").address).create_study("s", space=SPACE, goal="minimize")
    held = study.ask()

    def is_held_beyond_its_ttl():
        [attempt] = study.call("ListAttempts")["attempts"]
        return attempt["seenAt"] - attempt["startedAt"] > 1.5

    wait_until("heartbeats", is_held_beyond_its_ttl)
    del held
    study.update(max_trials=1)
    assert wait_until("the lease to expire", study.ask).trial == 1


def test_tokens_tls_and_wrong_addresses(cluster, monkeypatch):
    monkeypatch.chdir(cluster.folder)
    (cluster.folder / "token").write_text("\ufeffwriter\r\n")
    (cluster.folder / "read").write_text("reader")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=oracle"
    subprocess.run(["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    options = ["--token-file", "token", "--read-token-file", "read", "--tls-cert", "cert", "--tls-key", "key"]
    address = cluster.oracle(*options).address

    to.connect(address, token_file="token", tls_ca="cert").create_study("s", goal="minimize")
    assert [study.name for study in to.open("tuner-data").studies()] == ["s"]
    with pytest.raises(to.TunerError, match="read-only"):
        to.connect(address, token="reader", tls_ca="cert").study("s").pause()
    for arguments, words in [
        ({"address": address, "tls_ca": "cert"}, "needs the oracle's token"),
        ({"address": address, "token": "writer"}, "speaks only TLS"),
        ({"address": f"https://{address}", "token": "writer"}, "certificate"),
        ({"address": "chief"}, "as `host:port`"),
    ]:
        with pytest.raises(to.TunerError, match=words):
            to.connect(**arguments)
