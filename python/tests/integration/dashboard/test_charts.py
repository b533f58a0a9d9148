"""What finished studies of every kind show, and what can be taken away from them."""

import csv
import json
import re
import shlex
import statistics
import tarfile

import pytest
from browsing import SCRIPT, check_looks, chosen, enter, open_folder, press, study, two_updates
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def cluster(module_cluster):
    return module_cluster


@pytest.fixture(scope="module")
def site(cluster):
    stepped = {"command": ["python", str(SCRIPT)], "max_steps": 6}
    objectives = [{"metric": "loss", "goal": "minimize"}, {"metric": "size", "goal": "minimize"}]
    # The best `lr` is 0.003, and so lies beyond this range.
    narrow = {
        "lr": {"type": "float", "min": 1e-5, "max": 1e-3, "log": True},
        "optimizer": {"type": "choice", "values": ["adam", "sgd"]},
        "decay": {"type": "float", "min": 0, "max": 1},
    }
    for file in [
        study(cluster, 26, space=narrow, executions_per_trial=2, racing=False, confirm={"top": 2, "executions": 3}),
        study(cluster, 9, name="asha", train=stepped, scheduler="asha"),
        study(cluster, 12, name="front", objective=None, objectives=objectives, constraints={"size": {"max": 3.5}}),
        study(cluster, 4, name="pbt", train=stepped, scheduler={"type": "pbt", "min_steps": 3}),
    ]:
        cluster.run("tuner", "run", file, "--workers", "1")
    return open_folder(cluster)


def numbers(marks):
    return marks.evaluate_all("marks => marks.map((mark) => Number(mark.dataset.trial))")


def test_curves_show_any_metric_with_seeds_as_a_band_and_the_selection(site, page):
    page.goto(f"{site}/studies/demo")
    curves = page.locator("#curves")
    expect(curves.locator("polyline")).to_have_count(28)
    expect(curves.locator("polygon.band")).to_have_count(28)
    press(curves.get_by_label("Metric"), "End")
    expect(curves.locator(".y-title")).to_have_text("train_loss")
    press(page.get_by_label("Select trial 20"), "Space")
    expect(curves.locator("polyline.selected")).to_have_attribute("data-trial", "20")
    expect(page.locator("#parallel polyline.selected")).to_have_attribute("data-trial", "20")
    two_updates(page)
    assert chosen(page) == {"metric": ["train_loss"], "trial": ["20"]}
    expect(page.get_by_label("Select trial 20")).to_be_focused()
    page.reload()
    expect(page.get_by_label("Select trial 20")).to_be_checked()
    expect(curves.locator(".y-title")).to_have_text("train_loss")
    check_looks(page)
    press(page.get_by_role("link", name="Clear selection"))
    expect(page.get_by_label("Select trial 20")).not_to_be_checked()


def test_a_pruned_trial_shows_how_far_it_came_and_why(cluster, site, page):
    pruned = next(trial for trial in cluster.trials("asha") if trial["state"] == "pruned")
    page.goto(f"{site}/studies/asha")
    expect(page.locator("#curves .rungs text")).to_have_text(["1", "3"])
    why = r"topped at step \d with loss [\d.]+, behind \d of \d others?, where the best 1 in 3 go on"
    cut = page.locator(f"#curves .cut[data-trial='{pruned['number']}']")
    expect(cut).to_have_attribute("data-tip", re.compile(why))
    row = page.locator(f"#trial-{pruned['number']}")
    score, step = row.locator("td").all_inner_texts()[2:4]
    assert float(score) == pytest.approx(pruned["executions"][0]["score"], rel=1e-3)
    assert step == f"at step {pruned['executions'][0]['steps']}"
    check_looks(page)
    press(row.get_by_role("link"))
    expect(page.locator("#message")).to_contain_text(re.compile(why))
    check_looks(page)


def test_trials_and_studies_are_compared(cluster, site, page):
    trials = cluster.trials("demo")
    first, second = [trial for trial in trials if trial["params"]["optimizer"] == "sgd"][-2:]
    page.goto(f"{site}/studies/demo")
    for trial in (first, second):
        press(page.get_by_label(f"Select trial {trial['number']}"), "Space")
    expect(page.locator("#selection")).to_contain_text("2 selected")
    press(page.get_by_role("link", name="Compare"))
    expect(page.locator("#comparison tbody").nth(1).locator("th")).to_have_text(
        ["Parameters that differ", "lr", "decay"]
    )
    shown = page.get_by_role("row", name="train_loss").locator("td").last.inner_text()
    mean = statistics.mean(execution["metrics"]["train_loss"] for execution in second["executions"])
    assert float(shown.split()[0]) == pytest.approx(mean, rel=1e-3)
    expect(page.locator("#curves polyline")).to_have_count(2)
    check_looks(page)

    page.goto(site)
    for name in ("demo", "asha"):
        press(page.get_by_label(f"Compare {name}"), "Space")
    expect(page.locator("#records polyline")).to_have_count(2)
    two_updates(page)
    assert chosen(page) == {"study": ["demo", "asha"]}
    printed = json.loads(cluster.run("tuner", "compare", "asha", "demo", "--json"))
    assert numbers(page.locator("#records circle")) == [it["trial"] for each in printed for it in each["records"]]
    check_looks(page)


def test_each_kind_of_study_has_its_chart(cluster, site, page):
    page.goto(f"{site}/studies/front")
    front = json.loads(cluster.run("tuner", "best", "front", "--json"))
    infeasible = [trial["number"] for trial in cluster.trials("front") if "infeasible" in trial]
    assert numbers(page.locator("#front circle.front")) == [trial["number"] for trial in front]
    assert numbers(page.locator("#front path.infeasible")) == infeasible != []
    check_looks(page)
    press(page.locator("#front").get_by_role("link").first)
    expect(page.locator("h1")).to_contain_text(f"Trial {front[0]['number']}")

    copy = next(trial for trial in cluster.trials("pbt") if "parent" in trial)
    page.goto(f"{site}/studies/pbt?trial={copy['number']}")
    line = [f"Trial {copy['parent']['trial']}", f"Trial {copy['number']}"]
    expect(page.locator("#lineage").get_by_role("link")).to_have_text(line)
    expect(page.locator("#lineage .y-title")).to_have_text(["member", "lr (log scale)", "momentum"])
    assert copy["number"] in numbers(page.locator("#lineage > figure circle.copy"))
    check_looks(page)
    press(page.locator("#lineage").get_by_role("link").last)
    expect(page.locator("#summary")).to_contain_text("tuner lineage")

    winner = json.loads(cluster.run("tuner", "best", "demo", "--json"))[0]
    page.goto(f"{site}/studies/demo")
    expect(page.locator("#confirmed .interval")).to_have_count(2)
    cells = page.locator("#confirmed tbody tr").first.locator("td").all_inner_texts()
    margin = 4.303 * winner["stddev"] / 3**0.5
    assert (cells[0], cells[3]) == (f"Trial {winner['number']}", f"Trial {winner['confirms']}")
    ends = [float(end) for end in cells[2].split(" to ")]
    assert ends == pytest.approx([winner["score"] - margin, winner["score"] + margin], abs=1e-4)


def test_a_contour_of_two_parameters_says_which_range_to_widen(site, page):
    page.goto(f"{site}/studies/demo")
    contour = page.locator("#contour")
    expect(contour.locator("figcaption")).to_have_text("lr (log scale)")
    expect(contour.locator("path.level:not([d=''])")).to_have_count(8)
    expect(contour.locator(".notice")).to_contain_text("still improves at an edge of lr")
    press(contour.get_by_label("Up"), "End")
    expect(contour.locator(".y-title")).to_have_text("decay")
    assert chosen(page) == {"x": ["lr"], "y": ["decay"]}


def test_a_bad_sort_or_page_still_shows_trials_and_paging_keeps_the_focus(site, page):
    rows = page.locator("#trials tbody tr")
    for query, count in [("page=99", 3), ("page=x", 25), ("page=-1&page=0", 25), ("filter=number<3&page=2", 2)]:
        page.goto(f"{site}/studies/demo?{query}")
        expect(rows).to_have_count(count)
    page.goto(f"{site}/studies/demo?sort=scroe")
    expect(page.get_by_role("alert")).to_contain_text("did you mean score?")
    expect(rows).to_have_count(25)
    press(page.get_by_role("link", name="Next"))
    expect(rows).to_have_count(3)
    expect(page.get_by_role("link", name="Next")).to_be_focused()
    assert page.url.endswith("page=2#trials")

    page.goto(f"{site}/studies/demo/trials/1")
    press(page.get_by_role("link", name="Next"))
    expect(page.locator("h1")).to_contain_text("Trial 2")
    expect(page.get_by_role("link", name="Next")).to_be_focused()


def test_the_table_the_model_and_a_report_can_be_taken_away(cluster, site, page, tmp_path):
    def download(name):
        with page.expect_download() as started:
            press(page.get_by_role("link", name=name))
        started.value.save_as(tmp_path / started.value.suggested_filename)
        return tmp_path / started.value.suggested_filename

    winner = json.loads(cluster.run("tuner", "best", "demo", "--json"))[0]
    page.goto(f"{site}/studies/demo?sort=best")
    enter(page.get_by_role("searchbox"), "optimizer=adam")
    page.keyboard.press("Enter")
    table = download("Filtered trials as CSV").read_text()
    assert table == cluster.run("tuner", "trials", "demo", "--csv", "--full", "--where=optimizer=adam", "--sort=best")
    assert next(csv.DictReader(table.splitlines()))["seed"] == str(winner["executions"][0]["seed"])
    with tarfile.open(download("Best model")) as model:
        assert model.extractfile("step-5").read().decode() == f"weights of trial {winner['number']}"
    export, reproduce = page.locator("#exports pre").inner_text().splitlines()
    assert f"trial {winner['number']}" in cluster.run(*shlex.split(export))
    assert f"{winner['score']:.4f}" in cluster.run(*shlex.split(reproduce))

    report, requests = download("Report"), []
    page.goto("about:blank")
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    for section in ("history", "confirmed", "curves", "comparison", "contour", "trials"):
        expect(page.locator(f"#{section}")).to_be_visible()
    expect(page.locator("input, select, button, a:not([href^='#'])")).to_have_count(0)
    page.locator("#history circle").last.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Trial")
    press(page.locator("#summary").get_by_role("link"))
    expect(page.locator("tr:target")).to_have_id(f"trial-{winner['number']}")
    check_looks(page)
    assert requests == [report.as_uri()]
