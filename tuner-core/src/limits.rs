//! Bounds on what users and peers may send, set well above real use.

/// Bytes in the name of a study, parameter, metric, worker or request.
pub const NAME_BYTES: usize = 256;
/// Parameters in a space.
pub const PARAMETERS: usize = 1_000;
/// Values of one choice.
pub const CHOICES: usize = 10_000;
/// Lists and maps within each other in the value of a parameter.
pub const VALUE_NESTING: usize = 16;
/// Rules in `require`.
pub const RULES: usize = 100;
/// Bytes in one rule.
pub const RULE_BYTES: usize = 1_000;
/// Points that a study lists, with those that were added later.
pub const POINTS: usize = 10_000;
/// Executions of one trial.
pub const EXECUTIONS: u32 = 1_000;
/// The `nodes` of one execution.
pub const NODES: u32 = 256;
/// The `objectives` of a study.
pub const OBJECTIVES: usize = 4;
/// The `constraints` of a study, each of which the sampler models by itself.
pub const CONSTRAINTS: usize = 8;
/// The leaders that `confirm` trains again.
pub const CONFIRMED: u32 = 100;
/// The tags of a trial or a study.
pub const TAGS: usize = 50;
/// The studies in `warm_start`.
pub const SOURCES: usize = 8;
/// Metrics in one report.
pub const METRICS_PER_REPORT: usize = 1_000;
/// Steps in one report.
pub const STEPS_PER_REPORT: usize = 10_000;
/// Steps that an execution keeps, past which its older ones are thinned out.
pub const STORED_STEPS: usize = 100_000;
/// Bytes of checkpoints and models that the failed trials of a study keep, unless it sets `keep_failed_up_to`.
pub const FAILED_TRIAL_BYTES: u64 = 10 << 30;
/// Models that a worker says it can train, and features that it says it has.
pub const MODELS: usize = 1_000;
/// Bytes kept of a failure's message.
pub const MESSAGE_BYTES: usize = 8 * 1024;
/// Warnings kept of one report, and of all those of a study.
pub const WARNINGS: usize = 20;
/// Bytes kept of a warning.
pub const WARNING_BYTES: usize = 1_000;
/// Bytes kept of the end of an attempt's output.
pub const LOG_BYTES: u64 = 256 * 1024;
/// Bytes kept of its start, where a program says what it is about to do.
pub const LOG_START_BYTES: u64 = 64 * 1024;
/// Bytes in the attributes of one report, as JSON.
pub const ATTRIBUTE_BYTES: usize = 1024 * 1024;
/// Bytes in a study file.
pub const SPEC_BYTES: usize = 1024 * 1024;
/// Keys and values in a YAML file, with its aliases written out.
pub const SPEC_VALUES: usize = 250_000;
/// Lists and mappings within each other in a YAML file, or in an attribute.
pub const NESTING: usize = 64;
/// Bytes of a data file or folder that travel through the oracle. Larger data is read from its path.
pub const STORED_DATA_BYTES: u64 = 256 << 20;
/// Bytes in the files of `train.pretrained`, which always travel through the oracle.
pub const PRETRAINED_BYTES: u64 = 8 << 30;
/// Bytes in the files of `train.code`, of which every attempt gets a copy.
pub const CODE_BYTES: u64 = 100 << 20;
/// Files and folders in `train.code`.
pub const CODE_FILES: usize = 50_000;
/// Bytes in a checkpoint or a model.
pub const SNAPSHOT_BYTES: u64 = 1 << 40;

/// Checks a name that will be stored, logged and printed.
pub fn check_name(name: &str) -> Result<(), String> {
    if name.trim().is_empty() {
        Err("expected a name, found none".to_owned())
    } else if name.len() > NAME_BYTES {
        Err(format!("a name may have {NAME_BYTES} bytes, and this one has {}", name.len()))
    } else if name.contains(char::is_control) {
        Err(format!("a name may not hold control characters, as {name:?} does"))
    } else {
        Ok(())
    }
}

/// Shortens a message from the middle: its start says what happened, and its end usually why.
pub fn clip(message: &str) -> String {
    if message.len() <= MESSAGE_BYTES {
        return message.to_owned();
    }
    let head = message.floor_char_boundary(MESSAGE_BYTES / 4);
    let tail = message.ceil_char_boundary(message.len() - MESSAGE_BYTES / 2);
    format!("{} […] {}", &message[..head], &message[tail..])
}

/// What is kept of a report's warnings: the start of the first few, each as one line.
pub fn clip_warnings(warnings: &[String]) -> Vec<String> {
    let line = |text: &String| text[..text.floor_char_boundary(WARNING_BYTES)].replace(char::is_control, " ");
    warnings.iter().map(line).filter(|line| !line.trim().is_empty()).take(WARNINGS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_keeps_both_ends() {
        let clipped = clip(&format!("start{}end", "é".repeat(MESSAGE_BYTES)));
        assert!(clipped.starts_with("start") && clipped.ends_with("end"));
        assert!(clipped.len() <= MESSAGE_BYTES);
    }
}
