"""A list of addresses. Two separate oracles stand for a leader and the one that has taken over from it."""

import http.server
import json
import signal
import threading

import pytest

import tuner_oracle as to


def with_study(cluster, name, *options):
    oracle = cluster.oracle("--dir", name, *options)
    file = cluster.study(name=name, objective={"metric": "loss", "goal": "minimize"})
    cluster.run("tuner", "create", file, "--dir", name)
    return oracle


def names(client):
    return [study["name"] for study in client.connection.call("ListStudies", {})["studies"]]


@pytest.fixture
def standby():
    class Standby(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer("text/plain", "standby\n")

        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            server.refused.set()
            self.answer("application/json", json.dumps({"error": {"code": "unavailable", "message": "a standby"}}))

        def answer(self, kind, text):
            self.send_response(503)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Standby) as server:
        server.address, server.refused = f"127.0.0.1:{server.server_port}", threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_calls_pass_a_standby_and_leave_a_leader_that_is_dead_or_frozen(cluster, standby, blow):
    first, second = with_study(cluster, "first"), with_study(cluster, "second")
    with to.connect(f"{standby.address}, {first.address}, http://{second.address}/") as client:
        assert names(client) == ["first"]
        first.send(blow)
        assert names(client) == ["second"]
    first.kill()


def test_the_first_call_waits_while_a_standby_has_yet_to_take_over(cluster, standby):
    oracle = with_study(cluster, "late")
    oracle.send(signal.SIGSTOP)
    threading.Thread(target=lambda: standby.refused.wait() and oracle.send(signal.SIGCONT), daemon=True).start()
    with to.connect(f"{oracle.address},{standby.address}") as client:
        assert names(client) == ["late"]


def test_a_list_never_sends_a_token_unencrypted_by_accident():
    with pytest.raises(to.TunerError, match="`https://` before each"):
        to.connect("https://one:1,two:1")


def test_a_client_follows_its_token_file(cluster, wait_until):
    token = cluster.script("token", "old")
    oracle = with_study(cluster, "guarded", "--token-file", token)
    with to.connect(oracle.address, token_file=token) as client:
        assert names(client) == ["guarded"]
        token.write_text("new")
        wait_until("the oracle to take it", lambda: names(client) and "using the new token" in oracle.output())
        assert names(client) == ["guarded"]
