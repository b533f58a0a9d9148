//! Checking what is stored at the end against what was acknowledged.

use std::collections::BTreeSet;

use tuner_core::activity::OutcomeKind;
use tuner_core::{ExecutionId, ExecutionState, Overview, Trial, TrialState};

use super::checker::Checker;
use super::setting::{STEPS, STUDY, now};
use super::worker::loss;
use crate::Reader;

impl Checker {
    pub async fn audit(&mut self, study: &Overview, reader: &Reader) {
        let trials = reader.trials(STUDY, 0, u32::MAX).await.unwrap();
        self.audit_budget(study, &trials);
        self.audit_results(study, &trials, reader).await;
        self.audit_ranking(study, &trials);
        self.audit_copies(&trials);
        assert!(reader.next_due(0).await.unwrap().is_some(), "the study has ended, and its `on_end` is not due");
    }

    fn audit_budget(&mut self, study: &Overview, trials: &[Trial]) {
        let (derived, own): (Vec<_>, Vec<_>) =
            trials.iter().partition(|it| it.confirms.is_some() || it.parent.is_some());
        assert!(study.elapsed <= now() - self.began_at, "more time was counted than has passed");
        if self.spec().max_duration.is_some_and(|limit| study.elapsed >= limit) {
            assert!(Some(own.len() as u32) <= self.spec().max_trials, "the budget was passed");
            self.counts.count("time limits");
        } else {
            assert_eq!(Some(own.len() as u32), self.spec().max_trials, "the budget is not exact");
        }
        for (point, last) in self.points.iter().filter(|(_, last)| *last as usize <= own.len()) {
            assert!(own[..*last as usize].iter().any(|trial| trial.params == *point), "{point:?} was not next");
        }
        let (count, tally) =
            (|state| trials.iter().filter(|trial| trial.state == state).count() as u32, study.status.tally);
        let counted = [TrialState::Completed, TrialState::Pruned, TrialState::Failed].map(count);
        assert_eq!(counted, [tally.completed, tally.pruned, tally.failed]);
        assert_eq!((tally.ended(), tally.running, tally.paused), (trials.len() as u32, 0, 0));
        assert_eq!((tally.derived as usize, tally.set_aside as usize), (derived.len(), self.set_aside.len()));
    }

    async fn audit_results(&self, study: &Overview, trials: &[Trial], reader: &Reader) {
        let attempts = reader.attempts(STUDY, None, u32::MAX).await.unwrap();
        assert_eq!(attempts.len(), self.grants.len(), "the stored attempts are not the acknowledged ones");
        assert!(attempts.iter().all(|attempt| attempt.outcome.is_some()), "an attempt is still live");
        let stored = attempts.iter().filter(|attempt| attempt.outcome == Some(OutcomeKind::Completed));
        let stored: Vec<_> = stored.map(|it| (it.trial, it.execution, it.attempt)).collect();
        let acknowledged =
            self.executions.iter().filter_map(|(id, it)| Some((id.trial, id.execution, it.completed_by?)));
        assert_eq!(stored, acknowledged.collect::<Vec<_>>(), "the stored results are not the acknowledged ones");
        assert_eq!(study.status.tally.completed_executions as usize, stored.len());

        for (number, execution, attempt) in stored {
            let trial = &trials[number as usize - 1];
            let found = &trial.executions[execution as usize - 1];
            let top = trial.max_steps.or(study.spec.top_step()).map_or(STEPS, u64::from);
            let expected = (ExecutionState::Completed, top, Some(attempt.into()));
            assert_eq!((found.state, found.steps, found.metrics.get("attempt")), expected, "trial {number}");
            // The first steps of a copy had other seeds.
            let best = |first| (first..=top).map(|step| loss(found.seed, step)).fold(f64::MAX, f64::min);
            match trial.parent {
                None => assert_eq!(found.score, Some(best(1)), "trial {number}"),
                Some(parent) => assert!(found.score.unwrap() <= best(parent.step + 1), "trial {number}"),
            }
        }
        for trial in trials.iter().filter(|trial| trial.state == TrialState::Completed) {
            let (scores, all) = (trial.scores(), trial.executions.len());
            assert_eq!(scores.len(), all);
            assert!((trial.score.unwrap() - scores.iter().sum::<f64>() / all as f64).abs() < 1e-9);
        }
    }

    fn audit_ranking(&mut self, study: &Overview, trials: &[Trial]) {
        let numbers =
            |has: fn(&Trial) -> bool| BTreeSet::from_iter(trials.iter().filter(|it| has(it)).map(|it| it.number));
        assert_eq!(numbers(|trial| trial.set_aside.is_some()), self.set_aside);
        assert_eq!(numbers(|trial| !trial.notes.is_empty()), self.tagged);

        let is_feasible = |trial: &Trial| {
            study.spec.constraints.iter().all(|(name, bounds)| bounds.contains(trial.mean_of(name).unwrap()))
        };
        let completed = trials.iter().filter(|trial| trial.state == TrialState::Completed);
        let (mut ranked, unranked): (Vec<_>, Vec<_>) =
            completed.partition(|it| it.set_aside.is_none() && is_feasible(it));
        assert!(ranked.iter().all(|trial| trial.is_ranked()) && !unranked.iter().any(|trial| trial.is_ranked()));
        unranked.iter().for_each(|_| self.counts.count("unranked trials"));
        ranked.sort_by(|a, b| a.score.unwrap().total_cmp(&b.score.unwrap()));

        let confirmation = |leader: &Trial| trials.iter().find(|trial| trial.confirms == Some(leader.number));
        let (confirmations, found): (Vec<&Trial>, Vec<_>) = ranked.iter().partition(|trial| trial.confirms.is_some());
        let leaders = found.iter().filter(|trial| confirmation(trial).is_none_or(|it| it.infeasible.is_none()));
        for leader in leaders.take(study.spec.confirm.map_or(0, |confirm| confirm.top as usize)) {
            assert_eq!(confirmation(leader).map(|it| &it.params), Some(&leader.params), "trial {}", leader.number);
            self.counts.count("confirmations");
        }
        let stands = |trial: &&Trial| confirmation(trial).is_none_or(|it| it.state != TrialState::Completed);
        let best = confirmations.into_iter().chain(found.into_iter().filter(stands)).next();
        assert_eq!(study.best.as_ref().map(|best| best.score), best.map(|best| best.score));
    }

    fn audit_copies(&mut self, trials: &[Trial]) {
        for trial in trials {
            let first = self.executions.get(&ExecutionId { trial: trial.number, execution: 1 });
            assert_eq!(first.and_then(|first| first.inherited), trial.parent.map(|parent| parent.step));
            if let Some(parent) = trial.parent {
                assert_ne!(trials[parent.trial as usize - 1].params, trial.params);
                self.counts.count("copies");
            }
        }
    }
}
