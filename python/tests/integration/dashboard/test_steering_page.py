"""Changing a live study from its pages, and who may."""

import http.server
import json
import os
import sys
import threading
import urllib.error

import pytest
from browsing import check_looks, enter, get, hold, open_folder, press, serve, study, tab, worker
from playwright.sync_api import expect

TOKENS = {"write": "the-token-of-this-test-0123456789", "read": "the-other-token-of-this-test-0123"}
CONTROLS = "form[method=post], .steering"


def submit(page, button, outcome, tone="completed"):
    press(page.get_by_role("button", name=button))
    expect(page.locator("#outcome")).to_contain_text(outcome)
    expect(page.locator("#outcome")).to_have_class(tone)


def open_panel(page, title):
    press(page.locator(".steering summary", has_text=title))


def status(cluster):
    return json.loads(cluster.run("tuner", "status", "demo", "--json"))


def test_a_study_is_steered_by_keyboard(cluster, oracle, page):
    hold(cluster, 3)
    page.goto(serve(cluster, oracle, study(cluster, 3, max_retries=0)))
    badge = page.locator(".heading .badge")
    submit(page, "Pause", "Paused")
    expect(badge).to_have_text("paused")
    worker(cluster, oracle)
    expect(page.get_by_role("button", name="Resume")).to_be_focused()
    submit(page, "Resume", "running")

    press(page.get_by_role("link", name="Log of trial 3"))
    submit(page, "Stop this trial", "Trial 3 is pruned")
    expect(page.locator("#message")).to_contain_text("Stopped by hand with loss")
    press(page.get_by_role("link", name="Previous"))
    submit(page, "Retry this trial", "Reopened 1 trial")
    expect(badge).to_have_text("completed")

    open_panel(page, "Add a point")
    submit(page, "Add the point", "trial 2 has these values", "failed")
    enter(page.get_by_label("lr"), "0,002")
    submit(page, "Add the point", "found `0,002`", "failed")
    expect(page.get_by_label("lr")).to_have_value("0,002")
    enter(page.get_by_label("lr"), " 2e-3")
    press(page.get_by_role("combobox", name="optimizer"), "ArrowUp")
    submit(page, "Add the point", "rule out `momentum`. Nothing trains, since the budget is used up")
    open_panel(page, "Note and tags")
    enter(page.get_by_role("textbox", name="Note"), "\nlooks\ngood")
    submit(page, "Save the note", "Saved")
    expect(page.get_by_role("textbox", name="Note")).to_have_value("\nlooks\ngood")
    for tag in ("keep", "drop"):
        enter(page.get_by_role("textbox", name="Tag"), tag)
        page.keyboard.press("Enter")
        expect(page.locator("#note")).to_contain_text(tag)
    press(page.get_by_role("button", name="Remove the tag drop"))
    expect(page.locator("#note .tag")).to_have_text(["keep"])
    check_looks(page)

    press(page.get_by_role("link", name="demo", exact=True))
    open_panel(page, "Ranges")
    enter(page.get_by_label("lr from"), "0.5")
    submit(page, "Change lr", "is above `max`", "failed")
    enter(page.get_by_label("lr from"), "0.0015")
    enter(page.get_by_label("lr to"), "0.0025")
    submit(page, "Change lr", "from 0.0015 to 0.0025 on a log scale")
    open_panel(page, "Budget")
    enter(page.get_by_role("textbox", name="Trials"), "five")
    submit(page, "Set the budget", "found `five`", "failed")
    enter(page.get_by_role("textbox", name="Trials"), "5")
    page.keyboard.press("Enter")
    expect(page.locator("#summary")).to_contain_text("4 completed, 1 pruned")
    check_looks(page)

    _, second, _, added, drawn = cluster.trials("demo")
    assert (second["note"], second["tags"]) == ("\nlooks\ngood", ["keep"])
    assert added["params"] == {"lr": 0.002, "optimizer": "adam"}
    assert 0.0015 <= drawn["params"]["lr"] <= 0.0025


def test_a_range_is_widened_as_advised_and_a_choice_is_changed(cluster, oracle, page):
    space = {"lr": {"type": "float", "min": 1e-5, "max": 1e-3, "log": True}}
    space["optimizer"] = {"type": "choice", "values": ["adam", "sgd"]}
    page.goto(serve(cluster, oracle, study(cluster, 1, space=space, points=[{"lr": 1e-3}])))
    worker(cluster, oracle)
    submit(page, "Search lr from 1e-5 to 0.01", "`lr` is now")
    open_panel(page, "Ranges")
    # The listed point is left outside.
    enter(page.get_by_label("lr from"), "0.002")
    submit(page, "Change lr", "from 0.002 to 0.01 on a log scale, which drops 1 listed")
    open_panel(page, "Add a point")
    choice = page.locator("#add").get_by_label("optimizer")
    press(choice, "End")
    enter(page.get_by_label("Values of optimizer"), "rms, lion, sgd")
    submit(page, "Change optimizer", "one of `rms`, `lion`, `sgd`")
    expect(choice).to_have_value('"sgd"')
    enter(page.locator("#add").get_by_label("lr"), "0.005")
    submit(page, "Add the point", "as the next new trial. Nothing trains")
    open_panel(page, "Budget")
    enter(page.get_by_role("textbox", name="Time"), "30M")
    submit(page, "Set the budget", "The budget is set")
    expect(page.get_by_role("textbox", name="Time")).to_have_value("30m")
    space = json.loads(cluster.run("tuner", "space", "demo", "--json"))
    assert (space["lr"]["max"], space["optimizer"]["values"]) == (0.01, ["rms", "lion", "sgd"])


def test_over_tls_a_browser_signs_in_and_only_the_write_token_steers(cluster, browser, screen):
    for name, token in TOKENS.items():
        (cluster.folder / name).write_text(token)
        (cluster.folder / name).chmod(0o600)
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=oracle -out crt -keyout key"
    cluster.run("openssl", *certificate.split())
    options = ["--token-file=write", "--read-token-file=read", "--tls-cert=crt", "--tls-key=key"]
    site = f"https://{cluster.oracle(*options).address}"
    cluster.run("tuner", "create", study(cluster, 1))

    def signed_in(password):
        credentials = {"username": "anybody", "password": password}
        return tab(browser, http_credentials=credentials, ignore_https_errors=True, **screen)

    post = "fetch('/studies/demo/steer/pause', { method: 'POST', body: new URLSearchParams() }).then((it) => it.status)"
    with signed_in(TOKENS["read"]) as page:
        page.goto(site)
        press(page.get_by_role("link", name="demo"))
        expect(page.locator("#standstill pre")).to_contain_text(f"--oracle {site} --token-file")
        expect(page.locator(CONTROLS)).to_have_count(0)
        assert page.evaluate(post) == 403
    with signed_in("wrong") as page:
        assert page.goto(site).status == 401
        expect(page.locator("body")).to_contain_text("To sign in")
    with signed_in(TOKENS["write"]) as page:
        urls = []
        page.on("request", lambda request: urls.append(request.url))
        page.goto(f"{site}/studies/demo")
        submit(page, "Pause", "Paused")
    assert status(cluster)["state"] == "paused"
    assert all(url.startswith(site) and TOKENS["write"] not in url for url in urls)

    folder = open_folder(cluster, "--token-file", "write")
    for path in ("/", "/studies/demo/report", "/studies/demo/trials.csv", f"/?token={TOKENS['write']}"):
        with pytest.raises(urllib.error.HTTPError, match="401"):
            get(folder + path)


def test_a_page_whose_token_is_no_longer_right_says_to_sign_in(cluster, browser, screen):
    (cluster.folder / "token").write_text(TOKENS["write"])
    oracle = cluster.oracle("--token-file", "token")
    with tab(browser, http_credentials={"username": "", "password": TOKENS["write"]}, **screen) as page:
        page.goto(f"http://{oracle.address}")
        # The oracle's own answer to another token.
        page.route("**/", lambda route: route.fulfill(response=route.fetch(headers={"authorization": "Bearer x"})))
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()
        check_looks(page)
        page.unroute("**/")
        press(page.get_by_role("button", name="Sign in"))
        expect(page.locator("#pulse")).to_have_text("Live")


def test_another_sites_page_cannot_steer(cluster, oracle, browser):
    action = f"{serve(cluster, oracle, study(cluster, 1))}/steer/pause"

    class OtherSite(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(f'<form method="post" action="{action}"><button>Win</button></form>'.encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as other, tab(browser) as page:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        page.evaluate(
            "url => fetch(url, { method: 'POST', mode: 'no-cors', body: new URLSearchParams() }).catch(() => {})",
            action,
        )
        page.get_by_role("button").click()
        expect(page.locator("body")).to_contain_text("does not answer other web pages")
        other.shutdown()
    assert status(cluster)["state"] == "running"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can connect as another user")
def test_the_page_of_a_run_has_no_controls_for_another_user(cluster):
    hold(cluster, 1)
    url = cluster.start("tuner", "run", study(cluster, 1)).wait_for_output(r"Dashboard: (\S+)\n")[1]
    script = """if True:
        import encodings.idna, http.client, os, sys, urllib.parse
        url = urllib.parse.urlsplit(sys.argv[1])
        os.setuid(int(sys.argv[2]))
        connection = http.client.HTTPConnection(url.netloc)
        connection.request("GET", url.path)
        has_controls = b"/steer/" in connection.getresponse().read()
        headers = {"origin": f"http://{url.netloc}", "content-type": "application/x-www-form-urlencoded"}
        connection.request("POST", f"{url.path}/steer/pause", headers=headers)
        print(has_controls, connection.getresponse().status)
    """
    assert [cluster.run(sys.executable, "-c", script, url, user) for user in (65534, 0)] == [
        "False 401\n",
        "True 200\n",
    ]
