//! What a metric's name says about it.

use crate::spec::{Goal, Objective};

/// Means of real numbers, which seldom come out the same twice.
const LOSSES: &str =
    "loss losses logloss mlogloss crossentropy nll mse rmse msle rmsle mae mape smape perplexity ppl brier fid regret";
const ERRORS: &str = "error errors err merror wer cer";
const GAINS: &str = "accuracy acc auc auroc auprc aucpr f1 map precision recall reward rewards iou miou dice bleu rouge \
                     r2 ndcg mrr psnr ssim";
/// Words that make something else of a metric, as in `accuracy_drop`.
const DERIVED: &str = "negative minus inv inverse gap drop diff delta std stddev var variance gain reduction decrease \
                       improvement ratio time seconds scale per to";

/// Says so if the goal is the opposite of what the metric's name calls for.
pub fn against_name(objective: &Objective) -> Option<String> {
    let Objective { metric, goal, .. } = objective;
    let usual = usual_goal(metric).filter(|usual| usual != goal)?;
    let better = if usual == Goal::Minimize { "lower" } else { "higher" };
    Some(format!("the goal is to {goal} `{metric}`, but by its name {better} is better; did you mean `goal: {usual}`?"))
}

pub(super) fn is_loss(metric: &str) -> bool {
    words(metric).iter().any(|word| is_among(word, LOSSES))
}

fn usual_goal(metric: &str) -> Option<Goal> {
    let words = words(metric);
    let has = |list: &str| words.iter().any(|word| is_among(word, list));
    let goal_of = |word: &String| match (is_among(word, GAINS), is_among(word, LOSSES) || is_among(word, ERRORS)) {
        (true, _) => Some(Goal::Maximize),
        (_, true) => Some(Goal::Minimize),
        _ => None,
    };
    // The last decides, as in `dice_loss`, but not in `accuracy_at_best_loss`.
    let (first, last) = (words.iter().find_map(goal_of)?, words.iter().rev().find_map(goal_of)?);
    let is_negated = ["-", "1-", "1 -"].iter().any(|start| metric.starts_with(start));
    // This may be the loss on negative examples.
    let is_neg_loss = words.windows(2).any(|pair| pair == ["neg", "loss"]);
    if has(DERIVED) || is_negated || is_neg_loss || (first != last && has("at of for")) {
        return None;
    }
    Some(if (last == Goal::Minimize) == has("neg") { Goal::Maximize } else { Goal::Minimize })
}

/// A word may end in a number, as `map50` does.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| word.strip_prefix(known).is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit())))
}

/// The words in lower case. `valLoss` has two, whereas `mAP` and `mIoU` have one.
fn words(metric: &str) -> Vec<String> {
    let (letters, mut spaced) = (Vec::from_iter(metric.chars()), String::new());
    for (index, letter) in letters.iter().enumerate() {
        let is_lower = |index: usize| letters.get(index).is_some_and(|it| it.is_lowercase());
        let starts_word = letter.is_uppercase() && is_lower(index + 1) && is_lower(index + 2);
        spaced.extend(starts_word.then_some(' ').into_iter().chain(letter.to_lowercase()));
    }
    spaced.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_word_by_word() {
        let lower =
            "val_loss valLoss eval/loss error_rate mape sMAPE validation_0-logloss dice_loss neg_accuracy top1_err";
        let higher =
            "val_acc metrics/mAP50-95(B) mIoU macro-F1 neg_log_loss test_neg_mean_squared_error recall_at_5 ROC_AUC";
        let neither =
            "score glossary accel mapping accuracy_drop acc_at_best_loss 1-accuracy neg_loss time_to_accuracy";
        for (names, goal) in [(lower, Some(Goal::Minimize)), (higher, Some(Goal::Maximize)), (neither, None)] {
            names.split(' ').for_each(|name| assert_eq!(usual_goal(name), goal, "{name}"));
        }
    }
}
