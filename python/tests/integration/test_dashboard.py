"""The dashboard in a real browser, and beside watchers that do not read."""

import contextlib
import json
import os
import re
import shlex
import shutil
import socket
import tarfile
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

SCRIPT = Path(__file__).parent / "scripts" / "watched.py"
# Only a hang takes this long.
DEADLINE_MS = 120_000
TOKEN = "the-token-of-this-test-0123456789"

expect.set_options(timeout=DEADLINE_MS)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "these tests need `chromium` on PATH, or a Chrome in CHROMIUM"
    # No name resolves, so neither a page nor the browser itself can reach another machine.
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=offline)


@contextlib.contextmanager
def tab(browser, **options):
    """A page that must end without an error in its console, or a dialog."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(DEADLINE_MS)
        page, errors = context.new_page(), []
        page.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        yield page
        assert errors == []


def study(cluster, trials, **settings):
    return cluster.study(
        name="demo",
        objective={"metric": "loss", "goal": "minimize"},
        max_trials=trials,
        sampler="random",
        space={
            "lr": {"type": "float", "min": 1e-4, "max": 0.1, "log": True},
            "optimizer": {"type": "choice", "values": ["adam", "sgd"]},
            "momentum": {"type": "float", "min": 0, "max": 0.9, "when": {"optimizer": ["sgd"]}},
        },
        train={"command": ["python", str(SCRIPT)]},
        **settings,
    )


def hold(cluster, trial):
    file = cluster.folder / f"hold-{trial}"
    file.touch()
    return file


def open_folder(cluster, *options):
    return cluster.start("tuner", "dashboard", *options).wait_for_output(r"(http://\S+)/\n")[1]


def get(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=DEADLINE_MS / 1000) as answer:
        return answer.read().decode()


def fits_its_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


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

    page.get_by_label("Filter").fill("optimiser=sgd")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did you mean optimizer?")
    page.get_by_label("Filter").fill("optimizer=sgd")
    page.keyboard.press("Enter")
    expect(shown).to_have_text([f"Trial {it['number']}" for it in ranked if it["params"]["optimizer"] == "sgd"])


def check_charts(page, trials):
    with_sgd = sum(trial["params"]["optimizer"] == "sgd" for trial in trials)
    expect(page.locator("#history circle")).to_have_count(2 * len(trials))
    expect(page.locator("#history .whisker")).to_have_count(2 * len(trials))
    expect(page.locator("#importance .shares span").first).to_have_text("lr")
    plots = page.locator(".multiples figure")
    expect(plots.locator("figcaption")).to_have_text(["lr (log scale)", "optimizer", "momentum, if optimizer is sgd"])
    expect(plots.last.locator("circle")).to_have_count(with_sgd)

    # The upper half of the second axis is `sgd`.
    axis = page.locator("#parallel .grip").nth(1)
    axis.scroll_into_view_if_needed()
    box = axis.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.45)
    page.mouse.up()
    page.get_by_role("button", name=f"{with_sgd} of {len(trials)} picked").click()
    expect(page.locator(".dimmed")).to_have_count(0)


def test_a_running_study_is_followed_from_empty_to_finished(cluster, oracle, browser):
    with tab(browser) as page:
        page.goto(f"http://{oracle.address}/")
        expect(page.locator("main")).to_contain_text("There are no studies yet")
        file = study(cluster, 26, executions_per_trial=2, keep_models=26)
        cluster.run("tuner", "create", file, "--oracle", oracle.address)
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
        page.get_by_label("Filter").fill("half typed")
        expect(page.locator(".heading .badge")).to_have_text("finished")
        expect(page.get_by_label("Filter")).to_have_value("half typed")
        trials = cluster.trials("demo")
        check_charts(page, trials)
        check_table(page, trials)
        page.set_viewport_size({"width": 360, "height": 740})
        assert fits_its_window(page)
        page.set_viewport_size({"width": 1280, "height": 720})

        mark = page.locator("#history circle[data-trial='2']").first
        mark.hover()
        expect(page.get_by_role("tooltip")).to_contain_text("Trial 2")
        mark.click()
        expect(page.locator("#curves > figure polyline")).to_have_count(2)
        expect(page.locator("#curves > figure .scored").first).to_have_attribute("data-tip", re.compile("step 5\n"))
        expect(page.locator("#attempt-1-1 .log")).to_contain_text("the GPU fell off the bus")
        expect(page.locator("#attempt-1-2")).to_contain_text("resumed from step 3")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").first.click()
        with tarfile.open(download.value.path()) as model:
            assert model.extractfile("step-5").read() == b"weights of trial 2"
        page.set_viewport_size({"width": 360, "height": 740})
        assert fits_its_window(page)


def test_run_prints_the_address_and_its_folder_opens_afterwards(cluster, browser):
    held = hold(cluster, 1)
    run = cluster.start("tuner", "run", study(cluster, 1))
    with tab(browser) as page:
        page.goto(run.wait_for_output(r"Dashboard: (\S+)\n")[1])
        expect(page.locator("#summary")).to_contain_text("1 running")
    held.unlink()
    assert run.wait() == 0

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


def test_users_text_stays_text(cluster, browser):
    text = "\"'><img src=x onerror=alert(1)></script></svg>&amp;/../?#%41"
    script = """
import json, os, sys
text = os.environ["TUNER_OBJECTIVE"]
print(text, file=sys.stderr)
print(json.dumps({"step": 1, text: 1, text + "2": float("nan")}), file=open(os.environ["TUNER_METRICS_FILE"], "a"))
sys.exit(os.environ["TUNER_TRIAL"] == "2")
"""
    (cluster.folder / "train.py").write_text(script)
    file = {
        "name": text,
        "objective": {"metric": text, "goal": "maximize"},
        "space": {text: {"type": "choice", "values": [text, text + "2", text + "3"]}},
        "on_error": "abort",
        "max_retries": 0,
        "train": {"command": ["python", "train.py"]},
    }
    (cluster.folder / "study.json").write_text(json.dumps(file))
    cluster.run("tuner", "run", "study.json", status=1)

    with tab(browser) as page:
        foreign = page.locator("main img, main script")
        page.goto(open_folder(cluster))
        expect(page.locator(".study .notice")).to_contain_text("Trial 2")
        expect(foreign).to_have_count(0)
        page.get_by_role("link", name=text).click()
        expect(page.locator("h1")).to_have_text(text)
        expect(page.locator(".multiples figcaption")).to_have_text(text)
        assert shlex.split(page.locator("#standstill pre").last.inner_text())[:3] == ["tuner", "resume", text]
        page.locator("#history circle").first.hover()
        expect(page.get_by_role("tooltip")).to_contain_text(text)
        page.get_by_label("Filter").fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_be_visible()
        expect(foreign).to_have_count(0)
        page.go_back()
        page.get_by_role("link", name="Trial 2").click()
        expect(page.locator(".pairs dt")).to_have_text(text)
        expect(page.locator(".log")).to_contain_text(text)
        expect(foreign).to_have_count(0)
        log = page.request.get(page.get_by_role("link", name="Whole log").evaluate("link => link.href"))
        assert (log.headers["content-type"], log.text()) == ("text/plain; charset=utf-8", text + "\n")


def test_a_browser_signs_in_with_the_token_as_its_password(cluster, browser):
    (cluster.folder / "token").write_text(TOKEN)
    (cluster.folder / "token").chmod(0o600)
    oracle = cluster.oracle("--token-file", "token")
    address = f"http://{oracle.address}"
    with tab(browser, http_credentials={"username": "anybody", "password": TOKEN}) as page:
        urls = []
        page.on("request", lambda request: urls.append(request.url))
        page.goto(address)
        expect(page.locator("pre")).to_contain_text(f"--oracle {address} --token-file")
        cluster.run("tuner", "create", study(cluster, 1), "--oracle", address, "--token-file", "token")
        page.get_by_role("link", name="demo").click()
        expect(page.locator("h1")).to_have_text("demo")
    assert all(url.startswith(address) and TOKEN not in url for url in urls)

    for server in (address, open_folder(cluster, "--token-file", "token")):
        for path in ("/", "/studies/demo", "/studies/demo/trials/1/executions/1/model", f"/?token={TOKEN}"):
            with pytest.raises(urllib.error.HTTPError, match="401"):
                get(server + path)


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
