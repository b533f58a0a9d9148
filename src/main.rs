//! The `tuner` command.

fn main() -> std::process::ExitCode {
    tuner::main(tuner_worker::Worker::new())
}
