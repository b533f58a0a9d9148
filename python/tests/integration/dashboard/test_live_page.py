"""A page while its study goes on, goes wrong or ends: what it says, and what it leaves alone."""

import re
import shlex
import signal

from browsing import check_looks, chosen, enter, get, hold, open_folder, press, serve, study, two_updates, worker
from playwright.sync_api import expect


def shell_study(cluster, trials, script, train=None, **settings):
    (cluster.folder / "train.sh").write_text(script)
    return study(cluster, trials, train={"command": ["sh", "train.sh"], **(train or {})}, **settings)


def follow_advice(cluster, page):
    for command in page.locator("#standstill pre").last.inner_text().splitlines():
        cluster.run(*shlex.split(command.replace("STUDY.yaml", "demo.json")))


def test_the_advice_mends_a_misspelled_objective_and_then_a_study_of_crashes(cluster, oracle, page):
    script = '[ -e broken ] && { echo "no data for trial $TUNER_TRIAL" >&2; exit 1; }; echo loss=1'
    misspelled = shell_study(cluster, 3, script, objective={"metric": "lose", "goal": "minimize"})
    page.goto(serve(cluster, oracle, misspelled))
    worker(cluster, oracle)
    badge, notice = page.locator(".heading .badge"), page.locator("#standstill")
    expect(notice).to_contain_text(re.compile("did you mean loss.*apply the file.*tuner create"))
    check_looks(page)

    (cluster.folder / "broken").touch()
    shell_study(cluster, 3, script, max_retries=0, objective={"metric": "los", "goal": "minimize"})
    follow_advice(cluster, page)
    expect(badge).to_have_text("failed")
    expect(notice).to_contain_text(re.compile("In all 3 failed trials.*no data for trial 3.*tuner retry", re.DOTALL))
    expect(page.locator("#summary")).not_to_contain_text("interruptions")
    check_looks(page)

    (cluster.folder / "broken").unlink()
    cluster.run("tuner", "create", shell_study(cluster, 3, script))
    follow_advice(cluster, page)
    expect(page.locator("#summary")).to_contain_text("3 completed")


def test_resuming_a_study_that_failures_have_spent_says_to_retry(cluster, oracle, page):
    page.goto(serve(cluster, oracle, shell_study(cluster, 5, "exit 1", max_retries=0)))
    worker(cluster, oracle)
    expect(page.locator("#standstill")).to_contain_text(re.compile("5 trials failed in a row.*tuner retry", re.DOTALL))
    (cluster.folder / "train.sh").write_text("echo loss=1")
    press(page.get_by_role("button", name="Resume"))
    expect(page.locator("#outcome")).to_contain_text("retry the failed trials")
    press(page.get_by_role("button", name="Retry 5 failed trials"))
    expect(page.locator("#summary")).to_contain_text("5 completed")


def test_a_killed_workers_attempt_is_silent_and_a_frozen_oracle_is_noticed(cluster, page):
    oracle = cluster.oracle("--lease-ttl", "3s")
    hold(cluster, 1)
    page.goto(serve(cluster, oracle, study(cluster, 1)))
    killed = worker(cluster, oracle)
    expect(page.locator("#timeline")).to_contain_text("step 2")
    killed.kill()
    expect(page.locator("#summary")).to_contain_text(re.compile(r"1 attempt silent since \d{4}-"))
    expect(page.locator("#summary")).not_to_contain_text("None lost")
    expect(page.locator("#trial-1 .badge")).to_have_text("silent")
    press(page.get_by_role("link", name="Log of trial 1"))
    expect(page.locator("#attempt-1-1 summary")).to_contain_text(re.compile(r"silent since \d{4}-"))
    check_looks(page)

    oracle.send(signal.SIGSTOP)
    expect(page.locator("#pulse")).to_have_text("No answer")
    oracle.send(signal.SIGCONT)
    expect(page.locator("#pulse")).to_have_text("Live")


def test_the_page_of_a_run_steers_it_and_shows_its_end(cluster, page):
    held = hold(cluster, 1)
    run = cluster.start("tuner", "run", study(cluster, 2))
    page.goto(run.wait_for_output(r"Dashboard: (\S+)\n")[1])
    press(page.locator(".steering summary", has_text="Budget"))
    enter(page.get_by_role("textbox", name="Trials"), "1")
    page.keyboard.press("Enter")
    expect(page.locator("#outcome")).to_contain_text("The budget is set")
    page.evaluate("getSelection().selectAllChildren(document.querySelector('#summary'))")
    held.unlink()
    assert run.wait() == 0
    expect(page.locator("#summary .tile").first).to_have_text("Best loss\u2013No trial has completed")
    page.evaluate("getSelection().removeAllRanges()")
    # A browser that was too busy to ask in time shows the same command, above the page as it last was.
    expect(page.locator("#ending")).to_be_visible()
    if page.locator("#ending.last").count():
        expect(page.locator("#summary")).to_contain_text("1 completed")
        expect(page.locator("#pulse")).to_have_text("Ended")
    check_looks(page)

    page.goto(open_folder(cluster, *shlex.split(page.locator("#ending pre").inner_text())[2:]))
    expect(page.locator(".study")).to_contain_text("1 of 1 trial")
    press(page.get_by_role("link", name="demo"))
    expect(page.locator("#exports")).to_be_visible()
    expect(page.locator(".steering")).to_have_count(0)


def test_the_filter_keeps_its_text_and_its_place(cluster, oracle, page):
    held = hold(cluster, 1)
    page.goto(serve(cluster, oracle, study(cluster, 1)))
    worker(cluster, oracle)
    field = page.get_by_role("searchbox")
    enter(field, "number=1")
    expect(page.locator("#curves")).to_be_visible()
    oracle.send(signal.SIGSTOP)
    page.keyboard.press("Enter")
    page.keyboard.insert_text(" state=")
    oracle.send(signal.SIGCONT)
    expect(page.locator("#filtered code")).to_have_text("number=1")
    top = field.bounding_box()["y"]
    held.unlink()
    expect(page.locator("#parallel")).to_be_attached()
    two_updates(page)
    expect(field).to_have_value("number=1 state=")
    expect(field).to_be_focused()
    assert abs(field.bounding_box()["y"] - top) < 2
    assert page.url.endswith("?filter=number%3D1#trials")
    page.go_back()
    expect(field).to_have_value("")


def test_a_live_log_follows_its_end_and_holds_still_while_it_is_selected(cluster, oracle, page):
    script = """echo the start; seq 300000
        for word in one two; do until [ -e $word ]; do sleep 0.05; done; echo "line $word"; done; sleep 600"""
    page.goto(serve(cluster, oracle, shell_study(cluster, 1, script)))
    worker(cluster, oracle)
    press(page.get_by_role("link", name="Log of trial 1"))
    log = page.get_by_role("group", name="Log")
    expect(log).to_contain_text("300000")
    (cluster.folder / "one").touch()
    expect(log).to_contain_text("line one")
    assert log.evaluate(
        "log => log.firstChild.getBoundingClientRect().bottom <= log.getBoundingClientRect().bottom + 1"
    )

    log.evaluate("log => getSelection().setBaseAndExtent(log.firstChild.firstChild, 6, log.firstChild.firstChild, 17)")
    selected = page.evaluate("String(getSelection())")
    (cluster.folder / "two").touch()
    expect(page.locator("#pulse")).to_have_text("Partly held")
    assert page.evaluate("String(getSelection())") == selected != ""
    page.evaluate("getSelection().removeAllRanges()")
    expect(log).to_contain_text("line two")
    check_looks(page)

    whole = get(page.get_by_role("link", name="Whole log").evaluate("link => link.href"))
    assert re.fullmatch(r"the start\n1\n[\d\n]+\[\d+ bytes were not kept\]\n[\d\n]+line one\nline two\n", whole)


def drag(page, grip, start, end):
    """From one share of a grip's height to another, with a finger if the screen takes one."""
    grip.evaluate("grip => grip.scrollIntoView({ block: 'center', inline: 'center' })")
    box = grip.bounding_box()
    x, heights = box["x"] + box["width"] / 2, [box["y"] + box["height"] * it for it in (start, (start + end) / 2, end)]
    if page.evaluate("navigator.maxTouchPoints"):
        session = page.context.new_cdp_session(page)
        for kind, y in zip(("touchStart", "touchMove", "touchMove"), heights):
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        assert grip.bounding_box() == box, "the page has scrolled"
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    else:
        page.mouse.move(x, heights[0])
        page.mouse.down()
        page.mouse.move(x, heights[-1], steps=2)
        page.mouse.up()


def test_a_range_on_an_axis_is_kept_as_values_in_the_address_the_table_and_the_charts(cluster, oracle, page):
    held = hold(cluster, 7)
    page.goto(serve(cluster, oracle, study(cluster, 12)))
    worker(cluster, oracle)
    expect(page.locator("#parallel polyline")).to_have_count(6)
    drag(page, page.locator(".grip").last, 0.4, 0.99)
    expect(page.locator("#filtered code")).to_contain_text("score<=")
    drag(page, page.locator(".grip").nth(1), 0.99, 0.55)
    expect(page.locator("#filtered code")).to_contain_text("optimizer=adam")
    [picked] = chosen(page)["filter"]
    bound = float(re.fullmatch(r"score<=(\S+) optimizer=adam", picked)[1])

    held.unlink()
    expect(page.locator("#parallel polyline")).to_have_count(12)
    meeting = [it for it in cluster.trials("demo") if it["score"] <= bound and it["params"]["optimizer"] == "adam"]
    expect(page.locator("#trials tbody a")).to_have_text([f"Trial {it['number']}" for it in reversed(meeting)])
    expect(page.locator("#parallel polyline:not(.dimmed)")).to_have_count(len(meeting))
    expect(page.locator("#parallel .brush")).to_have_count(2)
    expect(page.get_by_role("searchbox")).to_have_value(picked)
    press(page.get_by_role("link", name="Clear filter"))
    expect(page.locator(".dimmed, .brush")).to_have_count(0)


def test_a_curve_is_dotted_where_a_seed_has_ended(cluster, oracle, page):
    script = 'for step in $(seq $((TUNER_EXECUTION * 100))); do echo "step=$step loss=$TUNER_EXECUTION"; done'
    page.goto(serve(cluster, oracle, shell_study(cluster, 1, script, executions_per_trial=2)))
    worker(cluster, oracle)
    expect(page.locator(".heading .badge")).to_have_text("finished")
    ends = "lines => lines.map((it) => [it.points[0], it.points[it.points.length - 1]].map((it) => [it.x, it.y]))"
    both, one = page.locator("#curves polyline").evaluate_all(ends)
    assert (both[0], round(both[1][0] / 10), both[1][1], one) == ([4, 50], 5, 50, [both[1], [96, 4]])
    expect(page.locator("#curves polyline.fewer")).to_have_count(1)


def test_a_gang_shows_its_members(cluster, oracle, page):
    script = '[ "$TUNER_NODE_RANK" = 1 ] && { echo "lost a card" >&2; exit 1; }; sleep 600'
    address = serve(cluster, oracle, shell_study(cluster, 1, script, {"nodes": 2}, max_retries=0))
    for folder in "ab":
        worker(cluster, oracle, "--dir", folder)
    page.goto(address)
    expect(page.locator(".timeline li")).to_have_count(2)
    press(page.locator("#trials").get_by_role("link", name="Trial 1"))
    members = page.locator("#attempt-1-1 .members tbody tr")
    expect(members).to_have_count(2)
    expect(members.last).to_contain_text(re.compile("1.*cpu.*failed.*lost a card", re.DOTALL))
    check_looks(page)
