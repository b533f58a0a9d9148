"""Following a study from its start to its end, and beside watchers that do not read."""

import contextlib
import re
import shlex
import socket
import tarfile
import urllib.error

import pytest
from browsing import check_looks, get, hold, open_folder, study, tab
from playwright.sync_api import expect


def check_table(page, trials):
    """Pages, sorts and filters a table of 26 trials."""
    shown = page.locator("#trials tbody td:first-child")
    expect(shown).to_have_text([f"Trial {number}" for number in range(26, 1, -1)])
    page.get_by_role("link", name="Next").click()
    expect(shown).to_have_text(["Trial 1"])

    ranked = sorted(trials, key=lambda trial: trial["score"])
    page.get_by_role("link", name="Mean loss").click()
    expect(shown).to_have_text([f"Trial {trial['number']}" for trial in ranked[:25]])
    mean, deviation, count = page.locator("#trials tr.leader td").all_inner_texts()[2:5]
    assert float(mean) == pytest.approx(ranked[0]["score"], rel=1e-3)
    assert float(deviation.removeprefix("± ")) == pytest.approx(ranked[0]["stddev"], abs=1e-4)
    assert count == "2 of 2"

    page.get_by_role("searchbox").fill("optimiser=sgd")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did you mean optimizer?")
    page.get_by_role("searchbox").fill("optimizer=sgd")
    page.keyboard.press("Enter")
    expect(shown).to_have_text([f"Trial {it['number']}" for it in ranked if it["params"]["optimizer"] == "sgd"])


def check_charts(page, trials):
    with_sgd = sum(trial["params"]["optimizer"] == "sgd" for trial in trials)
    expect(page.locator("#history circle")).to_have_count(2 * len(trials))
    expect(page.locator("#history .whisker")).to_have_count(2 * len(trials))
    expect(page.locator("#importance .shares span").first).to_have_text("lr")
    plots = page.locator("#each figure")
    expect(plots.locator("figcaption")).to_have_text(["lr (log scale)", "optimizer", "momentum, if optimizer is sgd"])
    expect(plots.last.locator("circle")).to_have_count(with_sgd)


def test_a_running_study_is_followed_from_empty_to_finished(cluster, oracle, browser):
    with tab(browser) as page:
        page.goto(f"http://{oracle.address}/")
        expect(page.locator("main")).to_contain_text("There are no studies yet")
        file = study(cluster, 26, executions_per_trial=2, keep_models=26)
        cluster.run("tuner", "create", file, "--oracle", oracle.address)
        expect(page.locator(".study .badge")).to_have_text("waiting for a worker")
        page.get_by_role("link", name="demo").click()

        held = hold(cluster, 4)
        cluster.start(*shlex.split(page.locator("#standstill pre").inner_text()), "--devices", "cpu")
        expect(page.locator("#summary")).to_contain_text("3 completed, 1 running")
        expect(page.locator("#standstill")).to_have_count(0)
        expect(page.locator("#timeline svg .fault")).to_have_count(1)
        expect(page.locator("#timeline svg .resume")).to_have_count(1)

        page.get_by_role("link", name="Workers").click()
        expect(page.locator("tbody tr")).to_contain_text(re.compile(r"cpu.*busy.*demo, trial 4 execution 1, step 2"))
        page.get_by_role("link", name="demo, trial 4").click()
        expect(page.locator(".heading .badge")).to_have_text("running")
        held.unlink()
        expect(page.locator(".heading .badge")).to_have_text("completed")

        page.get_by_role("link", name="demo", exact=True).click()
        page.get_by_role("searchbox").fill("half typed")
        expect(page.locator(".heading .badge")).to_have_text("finished")
        expect(page.get_by_role("searchbox")).to_have_value("half typed")
        trials = cluster.trials("demo")
        check_charts(page, trials)
        check_table(page, trials)
        check_looks(page)

        mark = page.locator("#history circle[data-trial='2']").first
        mark.hover()
        expect(page.get_by_role("tooltip")).to_contain_text("Trial 2")
        mark.click()
        expect(page.locator("#curves > figure polyline")).to_have_count(2)
        expect(page.locator("#curves > figure .scored").first).to_have_attribute("data-tip", re.compile("step 5\n"))
        expect(page.locator("#attempt-1-1 .log")).to_contain_text("the GPU fell off the bus")
        expect(page.locator("#attempt-1-2")).to_contain_text("resumed from step 3")
        with page.expect_download() as download:
            page.get_by_role("link", name="Model of execution 1").click()
        with tarfile.open(download.value.path()) as model:
            assert model.extractfile("step-5").read() == b"weights of trial 2"
        check_looks(page)


def test_a_folder_opens_without_its_oracle_and_stays_as_it_is(cluster, browser):
    cluster.run("tuner", "run", study(cluster, 1))

    def files():
        return {path: path.read_bytes() for path in (cluster.folder / "tuner-data").rglob("*") if path.is_file()}

    before, address = files(), open_folder(cluster, "--dir", "tuner-data")
    with tab(browser) as page:
        page.goto(address)
        expect(page.locator(".study")).to_contain_text("1 of 1 trial")
        page.get_by_role("link", name="trial 1").click()
        expect(page.locator("#curves > figure polyline")).to_have_count(1)
    assert files() == before

    for path in ("/studies/dem", "/studies/demo/trials/0", "/studies/demo/trials/x", "/assets/..%2Foracle.db", "/x"):
        with pytest.raises(urllib.error.HTTPError, match="404"):
            get(address + path)
    cluster.run("tuner", "dashboard", "--dir", "nowhere", status=2)


def test_a_wide_spread_fits_its_chart_and_a_worker_that_cannot_train_is_told_of(cluster, oracle, browser):
    def create(trials):
        cluster.run("tuner", "create", study(cluster, trials, executions_per_trial=2), "--oracle", oracle.address)

    create(1)
    cluster.run("tuner-worker", "--oracle", oracle.address, "--study", "demo", "--allow-commands", "--devices", "cpu")
    create(2)
    cluster.start("tuner-worker", "--oracle", oracle.address, "--devices", "cpu")
    with tab(browser) as page:
        page.goto(f"http://{oracle.address}/studies/demo")
        # The one score has no range of its own, and the frame is at 0% and 100%.
        whisker = page.locator("#history .whisker").first
        assert [whisker.get_attribute(end) for end in ("y1", "y2")] == ["96.00%", "4.00%"]
        expect(page.locator("#standstill")).to_contain_text(re.compile("unable to train.*--allow-commands"))


def test_watchers_that_stall_or_vanish_hold_up_nobody(cluster, oracle):
    cluster.run("tuner", "create", study(cluster, 3), "--oracle", oracle.address)
    host, port = oracle.address.split(":")
    # The answers to these are more than a connection's buffers hold.
    requests = f"GET /assets/page.css HTTP/1.1\r\nhost: {oracle.address}\r\n\r\n" * 1000
    page = f"GET /studies/demo HTTP/1.1\r\nhost: {oracle.address}\r\n\r\n"
    with contextlib.ExitStack() as stalled:
        for _ in range(8):
            stalled.enter_context(socket.create_connection((host, port))).sendall((page + requests + page).encode())
            with socket.create_connection((host, port)) as vanishing:
                vanishing.sendall(page.encode())
        cluster.run("tuner-worker", "--oracle", oracle.address, "--study", "demo", "--allow-commands")
        assert "3 completed" in get(f"http://{oracle.address}/studies/demo")


def test_a_study_shows_its_warnings_and_a_trial_its_code(cluster, browser):
    code = cluster.folder / "code"
    code.mkdir()
    (code / "train.sh").write_text("echo accuracy=0.5")
    file = cluster.study(
        name="demo",
        objective={"metric": "accuracy", "goal": "minimize"},
        max_trials=1,
        train={"command": ["sh", "train.sh"], "code": "code"},
    )
    cluster.run("tuner", "run", file)
    with tab(browser) as page:
        page.goto(open_folder(cluster))
        page.get_by_role("link", name="demo").click()
        expect(page.locator("#warnings")).to_contain_text("accuracy")
        page.locator("#trials").get_by_role("link", name="Trial 1").click()
        expect(page.locator("#code")).to_have_attribute("title", cluster.trials("demo")[0]["code"]["sha256"])
