//! The `oracle-server` daemon.

fn main() -> std::process::ExitCode {
    oracle_server::main()
}
