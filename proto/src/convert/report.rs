//! How an attempt ended, and trials that are added whole.

use serde_json::{Value as Json, json};
use tuner_core::limits;
use tuner_core::space::{Domain, Parameter};
use tuner_core::work::{AddedTrial, Definition, Report};

use super::trial::{decode_attributes, decode_params, encode_attributes, encode_params};
use super::work::steps;
use super::{Invalid, checked_metrics, present};
use crate::v1;

/// Without its lease.
impl From<Report> for v1::ReportExecutionRequest {
    fn from(report: Report) -> Self {
        Self {
            metrics: report.metrics.into_iter().collect(),
            failure: report.failure.map(Into::into),
            warnings: report.warnings,
            unclear: report.unclear.unwrap_or_default(),
            definition: report.definition.map(Into::into),
            attributes: encode_attributes(report.attributes),
            pruned: report.is_pruned,
            shared_gpu: report.shared_gpu,
            ..Self::default()
        }
    }
}

impl TryFrom<v1::ReportExecutionRequest> for Report {
    type Error = Invalid;

    fn try_from(request: v1::ReportExecutionRequest) -> Result<Self, Invalid> {
        let bytes: usize = request.attributes.iter().map(|(name, json)| name.len() + json.len()).sum();
        if bytes > limits::ATTRIBUTE_BYTES {
            let problem = format!("expected at most {} bytes, found {bytes}", limits::ATTRIBUTE_BYTES);
            return Err(Invalid::new("attributes", problem));
        }
        let attributes = decode_attributes(request.attributes)?;
        attributes.iter().try_for_each(|(name, value)| check_nesting("attributes", name, value))?;
        Ok(Self {
            metrics: checked_metrics(request.metrics)?,
            failure: request.failure.map(Into::into),
            warnings: limits::clip_warnings(&request.warnings),
            unclear: present(limits::clip(&request.unclear)),
            definition: request.definition.map(TryInto::try_into).transpose()?,
            attributes,
            is_pruned: request.pruned,
            shared_gpu: request.shared_gpu,
        })
    }
}

impl From<Definition> for v1::Definition {
    fn from(definition: Definition) -> Self {
        let parameter =
            |(name, domain): (_, Domain)| v1::Parameter { name, domain: Some(domain.into()), ..Default::default() };
        Self {
            params: encode_params(definition.params),
            parameters: definition.domains.into_iter().map(parameter).collect(),
        }
    }
}

impl TryFrom<v1::Definition> for Definition {
    type Error = Invalid;

    fn try_from(message: v1::Definition) -> Result<Self, Invalid> {
        let domain = |parameter: v1::Parameter| Ok((parameter.name.clone(), Parameter::try_from(parameter)?.domain));
        let params = decode_params(message.params)?;
        params.iter().try_for_each(|(name, value)| check_nesting("params", name, &json!(value)))?;
        // JSON, in which they are stored, has no other numbers.
        if let Some((name, _)) = params.iter().find(|(_, value)| value.as_f64().is_some_and(|it| !it.is_finite())) {
            return Err(Invalid::new("params", format!("expected a finite number for {name:?}")));
        }
        Ok(Self::new(params, message.parameters.into_iter().map(domain).collect::<Result<_, Invalid>>()?))
    }
}

impl From<AddedTrial> for v1::AddedTrial {
    fn from(trial: AddedTrial) -> Self {
        let steps = trial.steps.into_iter().map(Into::into).collect();
        Self { report: Some(trial.report.into()), steps, pending: trial.is_pending }
    }
}

impl TryFrom<v1::AddedTrial> for AddedTrial {
    type Error = Invalid;

    fn try_from(message: v1::AddedTrial) -> Result<Self, Invalid> {
        let mut trial = Self::default();
        (trial.report, trial.steps) = (message.report.unwrap_or_default().try_into()?, steps(message.steps)?);
        trial.is_pending = message.pending;
        Ok(trial)
    }
}

/// What is nested too deeply could be stored, but not read again.
fn check_nesting(field: &'static str, name: &str, value: &Json) -> Result<(), Invalid> {
    fn depth(value: &Json) -> usize {
        let items = value.as_array().into_iter().flatten();
        items
            .chain(value.as_object().into_iter().flat_map(|map| map.values()))
            .map(|it| 1 + depth(it))
            .max()
            .unwrap_or(0)
    }
    match depth(value) {
        ..=limits::NESTING => Ok(()),
        _ => Err(Invalid::new(field, format!("{name:?} is nested more than {} deep", limits::NESTING))),
    }
}
