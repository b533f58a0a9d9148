"""Users' names, notes, logs and numbers, as they are shown."""

import json
import shlex
import tarfile

from browsing import check_looks, enter, open_folder, press, worker
from playwright.sync_api import expect

TEXT = "\"'><img src=x onerror=alert(1)></script></textarea></svg>&amp;/../?#%41"


def test_markup_stays_text(cluster, oracle, page):
    script = """
        import json, os, sys
        text, trial = os.environ["TUNER_OBJECTIVE"], int(os.environ["TUNER_TRIAL"])
        print(text, file=sys.stderr)
        with open(os.environ["TUNER_METRICS_FILE"], "a") as file:
            print(json.dumps({"step": 1, text: trial, text + "2": float("nan")}), file=file)
        sys.exit(trial == 3)
    """
    file = {
        "name": TEXT,
        "objective": {"metric": TEXT, "goal": "maximize"},
        "space": {TEXT: {"type": "choice", "values": [TEXT + end for end in "1234"]}},
        "on_error": "abort",
        "max_retries": 0,
        "train": {"command": ["python", str(cluster.script("train.py", script))]},
    }
    (cluster.folder / "study.json").write_text(json.dumps(file))
    cluster.run("tuner", "create", "study.json")
    worker(cluster, oracle)

    foreign = page.locator("main img, main script")
    page.goto(f"http://{oracle.address}")
    expect(page.locator(".study .notice")).to_contain_text("Trial 3")
    expect(foreign).to_have_count(0)
    press(page.get_by_role("link", name=TEXT))
    expect(page.locator("h1")).to_have_text(TEXT)
    expect(page.locator("#each figcaption")).to_have_text(TEXT)
    assert shlex.split(page.locator("#standstill pre").last.inner_text())[:3] == ["tuner", "retry", TEXT]
    page.locator("#history circle").first.hover()
    expect(page.get_by_role("tooltip")).to_contain_text(TEXT)
    press(page.locator(".steering summary", has_text="Note and tags"))
    for name, button in [("Note", "Save the note"), ("Tag", "Add the tag")]:
        enter(page.get_by_role("textbox", name=name), TEXT)
        press(page.get_by_role("button", name=button))
    expect(page.locator("#note > *")).to_have_text([TEXT, TEXT])
    press(page.locator("#curves").get_by_label("Metric"), "End")
    expect(page.locator("#curves .y-title")).to_have_text(TEXT + "2")
    enter(page.get_by_role("searchbox"), TEXT)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    expect(foreign).to_have_count(0)
    check_looks(page)

    press(page.locator("#summary").get_by_role("link", name="Trial 2"))
    expect(page.locator(".pairs dt")).to_have_text(TEXT)
    press(page.locator("#attempt-1-1 summary"))
    expect(page.locator(".log")).to_contain_text(TEXT)
    expect(foreign).to_have_count(0)
    log = page.request.get(page.get_by_role("link", name="Whole log").evaluate("link => link.href"))
    assert (log.headers["content-type"], log.text().splitlines()[0]) == ("text/plain; charset=utf-8", TEXT)
    press(page.get_by_role("link", name="Previous"))
    press(page.get_by_role("link", name="Compare with the best"))
    expect(page.locator("#comparison th[scope=row]").last).to_have_text(TEXT + "2")
    expect(foreign).to_have_count(0)

    cluster.run("tuner", "report", TEXT, "--out", "report.html")
    page.goto((cluster.folder / "report.html").as_uri())
    expect(page.locator("#note > *")).to_have_text([TEXT, TEXT])
    expect(foreign).to_have_count(0)


def test_close_scores_long_names_and_changed_code_are_told_apart(cluster, page):
    name = "model.encoder.transformer.attention.dropout_probability_of_layer_"
    values = [f"/data/experiments/a-long-folder-name/split-{it}/a-long-file-name-for-training.csv" for it in "ab"]
    space = {name + end: {"type": "choice", "values": values} for end in "12"}
    for trials in (1, 2):
        cluster.script("code/train.sh", f"echo accuracy=0.9876{trials}")
        points = [dict.fromkeys(space, value) for value in values[:trials]]
        objective, train = {"metric": "accuracy", "goal": "maximize"}, {"command": ["sh", "train.sh"], "code": "code"}
        file = cluster.study(
            name="demo", objective=objective, space=space, sampler="manual", points=points, train=train
        )
        cluster.run("tuner", "run", file)

    address = f"{open_folder(cluster)}/studies/demo"
    page.goto(address)
    expect(page.locator("#summary strong").first).to_have_text("0.98762")
    expect(page.locator("#trials td:nth-child(3)")).to_have_text(["0.98762", "0.98761"])
    for texts in (
        "#trials td:nth-child(6)",
        "#each figure:first-child .x-tick",
        "#parallel svg > svg:nth-child(2) text",
    ):
        assert len(set(page.locator(texts).all_text_contents())) == 2, texts
    names = page.locator("#trials th, #parallel .names span, #each figcaption").filter(has_text=name)
    assert names.evaluate_all("names => names.map((it) => it.scrollWidth <= it.clientWidth)") == [True] * 6
    check_looks(page)

    page.goto(f"{address}/compare?trial=1,2")
    snapshots = page.get_by_role("row", name="code").first.get_by_role("link")
    expect(snapshots).to_have_text([trial["code"]["sha256"][:12] for trial in cluster.trials("demo")])
    with page.expect_download() as download:
        press(snapshots.first)
    with tarfile.open(download.value.path()) as code:
        assert [code.extractfile(it).read() for it in code if it.isfile()] == [b"echo accuracy=0.98761"]
    check_looks(page)
