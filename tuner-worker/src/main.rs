//! The `tuner-worker` daemon.

fn main() -> std::process::ExitCode {
    tuner_worker::Worker::new().main()
}
