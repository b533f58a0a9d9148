//! The `tuner-worker` daemon, with ComplEx among its models.

fn main() -> std::process::ExitCode {
    knowledge_graph::worker().main()
}
