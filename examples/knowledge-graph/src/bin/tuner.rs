//! The `tuner` command, with ComplEx among its models.

fn main() -> std::process::ExitCode {
    tuner::main(knowledge_graph::worker())
}
