//! Workers behind a real nginx that is reloaded and misconfigured. `tests/nginx` runs these.

use std::cell::Cell;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Command;

use crate::support::{LONG_TTL, Process, Rig, Signal, column, is_alive, wait_for, wait_until};

const ONE_TRY: &str = "max_trials: 1, max_retries: 0";
const EVERY_CALL: &str = ".";

/// What a broken `location` may do, with words that tell a user so.
const FAULTS: [(&str, &str); 15] = [
    ("return 404;", "404"),
    ("return 400;", "400"),
    ("return 401;", "401"),
    ("return 403;", "403"),
    ("return 413;", "413"),
    ("return 500;", "500"),
    ("return 404 '';", "404"),
    ("return 401 '';", "401"),
    ("default_type text/html; return 200 '<html>Welcome</html>';", "200"),
    ("grpc_pass unix:absent.sock;", "502"),
    ("grpc_pass unix:other.sock;", "Unimplemented"),
    ("error_page 404 = /status/5; return 404;", "NotFound"),
    ("error_page 413 = /status/8; return 413;", "ResourceExhausted"),
    ("error_page 401 = /status/16; return 401;", "Unauthenticated"),
    ("default_type application/grpc; add_header grpc-status 7; return 200;", "PermissionDenied"),
];

/// These look just like the oracle's refusals, and are found out because they also answer `GetOracle`.
const IMITATIONS: [&str; 3] = [
    "default_type application/grpc; add_header grpc-status 3; return 200;",
    "default_type application/grpc; add_header grpc-status 5; return 200;",
    "default_type application/grpc; add_header grpc-status 10; return 200;",
];

struct Nginx<'a> {
    rig: &'a Rig,
    process: Process,
    address: SocketAddr,
    /// Counts the configurations, so that the log shows which one answered.
    version: Cell<u32>,
}

impl<'a> Nginx<'a> {
    fn start(rig: &'a Rig) -> Self {
        // The rig's loopback address is its own, so nobody else takes the port.
        let address = TcpListener::bind((rig.address().ip(), 0)).unwrap().local_addr().unwrap();
        configure(rig, address, 0, "Nothing", "");
        let mut command = Command::new("nginx");
        command.current_dir(rig.path("")).args(["-p", ".", "-c", "nginx.conf", "-e", "stderr"]);
        let mut process = rig.spawn(&mut command);
        wait_until("nginx to listen", || {
            assert!(!process.has_ended(), "nginx did not start");
            TcpStream::connect(address).is_ok()
        });
        Self { rig, process, address, version: Cell::new(0) }
    }

    /// Reloads with `fault` for the calls whose names match `calls`, and waits until the old configuration is gone.
    fn set(&self, calls: &str, fault: &str) {
        let is_worker = |pid: &u32| self.rig.read(&format!("/proc/{pid}/cmdline")).starts_with("nginx: worker");
        let old = wait_for("a worker of nginx", || self.rig.members().iter().map(|member| member.pid).find(is_worker));
        self.version.set(self.version.get() + 1);
        configure(self.rig, self.address, self.version.get(), calls, fault);
        self.process.signal(Signal::HUP);
        wait_until("the reload", || !is_alive(old));
    }

    fn mend(&self) {
        self.set("Nothing", "");
    }

    /// Lets `worker` meet each fault in turn. That it meets the next shows that it has not given up.
    fn break_in_every_way(&self, calls: &str, worker: &mut Process) {
        let imitations = IMITATIONS.into_iter().filter(|_| calls == EVERY_CALL);
        for fault in FAULTS.into_iter().map(|(fault, _)| fault).chain(imitations).chain(["return 503;"]) {
            self.set(calls, fault);
            wait_until(fault, || {
                let log = worker.stderr();
                assert!(!worker.has_ended() && !log.contains("dropping") && !log.contains("giving up"), "{fault}");
                self.rig.read("faults.log").lines().any(|line| line == self.version.get().to_string())
            });
        }
    }

    fn worker(&self, dir: &str) -> Process {
        self.rig.start(&format!("tuner-worker --oracle {} --study demo --dir {dir}", self.address))
    }
}

impl Drop for Nginx<'_> {
    /// SIGKILL would leave its worker running.
    fn drop(&mut self) {
        if !self.process.has_ended() {
            self.process.signal(Signal::TERM);
            wait_until("nginx to end", || self.process.has_ended());
        }
    }
}

fn configure(rig: &Rig, address: SocketAddr, version: u32, calls: &str, fault: &str) {
    let oracle = rig.address();
    let user = if rustix::process::geteuid().is_root() { "user root;" } else { "" };
    let config = format!(
        "daemon off; pid nginx.pid; worker_shutdown_timeout 50ms; {user}
        events {{}}
        http {{
            client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
            uwsgi_temp_path tmp; scgi_temp_path tmp;
            log_format version {version}; access_log off; client_max_body_size 0;
            server {{
                listen {address} http2;
                location / {{ grpc_pass {oracle}; }}
                location ~ ^/tuner.v1.Oracle/({calls}) {{ access_log faults.log version; {fault} }}
                location ~ ^/status/(\\d+) {{
                    internal; access_log faults.log version;
                    default_type application/grpc; add_header grpc-status $1; add_header grpc-message no; return 204;
                }}
            }}
            server {{
                listen unix:other.sock http2;
                default_type application/grpc; add_header grpc-status 12; return 200;
            }}
        }}"
    );
    rig.write("nginx.conf", &config);
}

#[track_caller]
fn assert_trained_once(rig: &Rig, worker: Process) {
    worker.finish().expect(0, &["cannot reach the oracle", "the oracle answers"]);
    assert_eq!(column(&rig.trials(), "state"), ["completed"]);
    assert_eq!(column(&rig.journal("step"), "step"), [1, 2, 3, 4]);
    assert_eq!(rig.executions("steps"), [4]);
    rig.run("tuner model demo --out model").expect(0, &[]);
}

#[test]
#[ignore = "needs nginx"]
fn a_worker_that_is_starting_or_idle_outlasts_a_broken_proxy() {
    let rig = Rig::scripted(ONE_TRY, "", "");
    let (_oracle, nginx) = (rig.serve(LONG_TTL), Nginx::start(&rig));
    rig.run("tuner pause demo").expect(0, &[]);
    nginx.set(EVERY_CALL, "return 404;");
    let mut worker = nginx.worker("node");
    worker.wait_for_log("404");
    nginx.mend();
    worker.wait_for_log("the study is paused");
    nginx.break_in_every_way(EVERY_CALL, &mut worker);
    nginx.mend();
    rig.run("tuner resume demo").expect(0, &[]);
    assert_trained_once(&rig, worker);
}

#[test]
#[ignore = "needs nginx"]
fn a_running_attempt_outlasts_a_broken_proxy() {
    let rig = Rig::scripted(ONE_TRY, "", "");
    let (_oracle, nginx) = (rig.serve(LONG_TTL), Nginx::start(&rig));
    let (first, third, mut worker) = (rig.hold(1, 1), rig.hold(1, 3), nginx.worker("node"));
    first.reached();
    nginx.set(EVERY_CALL, "return 404;");
    drop(first);
    nginx.break_in_every_way(EVERY_CALL, &mut worker);
    nginx.mend();
    drop(third);
    assert_trained_once(&rig, worker);
}

/// Gives a worker whose result is in its outbox, because the proxy fails `calls`.
fn worker_with_a_result(rig: &Rig, nginx: &Nginx<'_>, calls: &str) -> Process {
    let (hold, worker) = (rig.hold(1, 1), nginx.worker("node"));
    hold.reached();
    nginx.set(calls, "return 404;");
    drop(hold);
    wait_until("the result to reach the outbox", || rig.has_pending_result("node"));
    worker
}

#[test]
#[ignore = "needs nginx"]
fn a_finished_result_outlasts_a_broken_proxy() {
    let rig = Rig::scripted(ONE_TRY, "", "");
    let (_oracle, nginx) = (rig.serve(LONG_TTL), Nginx::start(&rig));
    let mut worker = worker_with_a_result(&rig, &nginx, EVERY_CALL);
    nginx.break_in_every_way(EVERY_CALL, &mut worker);
    assert!(rig.has_pending_result("node"));
    nginx.mend();
    assert_trained_once(&rig, worker);
}

#[test]
#[ignore = "needs nginx"]
fn a_result_from_before_a_restart_outlasts_a_broken_proxy() {
    let rig = Rig::scripted(ONE_TRY, "", "");
    let (_oracle, nginx) = (rig.serve(LONG_TTL), Nginx::start(&rig));
    worker_with_a_result(&rig, &nginx, "ReportExecution").kill();
    let mut worker = nginx.worker("node");
    nginx.break_in_every_way("ReportExecution", &mut worker);
    nginx.mend();
    worker.wait_for_log("delivered a result");
    assert_trained_once(&rig, worker);
}

#[test]
#[ignore = "needs nginx"]
fn a_model_outlasts_a_proxy_that_fails_uploads() {
    let rig = Rig::scripted(ONE_TRY, "ballast_mib: 2", "");
    let (_oracle, nginx) = (rig.serve(LONG_TTL), Nginx::start(&rig));
    nginx.set("Upload", &format!("client_max_body_size 1m; grpc_pass {};", rig.address()));
    let mut worker = nginx.worker("node");
    worker.wait_for_log("cannot reach the oracle");
    nginx.break_in_every_way("Upload", &mut worker);
    nginx.mend();
    assert_trained_once(&rig, worker);
}

#[test]
#[ignore = "needs nginx"]
fn a_checkpoint_outlasts_a_proxy_that_fails_downloads() {
    let rig = Rig::scripted(ONE_TRY, "", "checkpoint_every: 1");
    let (_oracle, nginx) = (rig.serve(LONG_TTL), Nginx::start(&rig));
    let (_hold, first) = (rig.hold(1, 3), nginx.worker("node"));
    rig.wait_for_checkpoint(2);
    first.kill();
    nginx.set("Download", "return 404;");
    let mut worker = nginx.worker("node");
    nginx.break_in_every_way("Download", &mut worker);
    nginx.mend();
    assert_trained_once(&rig, worker);
}

#[test]
#[ignore = "needs nginx"]
fn a_result_outlasts_a_proxy_that_leads_to_another_oracle() {
    let (rig, other) = (Rig::scripted(ONE_TRY, "", ""), Rig::new());
    let (_oracles, nginx) = ([rig.serve(LONG_TTL), other.oracle(LONG_TTL)], Nginx::start(&rig));
    let worker = worker_with_a_result(&rig, &nginx, EVERY_CALL);
    nginx.set(EVERY_CALL, &format!("grpc_pass {};", other.address()));
    worker.wait_for_log("there is no study `demo`");
    nginx.mend();
    assert_trained_once(&rig, worker);
}

#[test]
#[ignore = "needs nginx"]
fn a_command_behind_a_broken_proxy_fails_at_once_with_the_cause() {
    let rig = Rig::scripted(ONE_TRY, "", "");
    let (_oracle, nginx) = (rig.serve(LONG_TTL), Nginx::start(&rig));
    let status = || rig.run(&format!("tuner status demo --oracle {}", nginx.address));
    status().expect(0, &[]);
    for (fault, words) in FAULTS {
        nginx.set(EVERY_CALL, fault);
        status().expect(1, &["cannot reach the oracle", "a proxy", words]);
    }
}
