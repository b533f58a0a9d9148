//! Parameters.

use tuner_core::Value;
use tuner_core::space::{Domain, Parameter, Space};

use super::{Invalid, each};
use crate::v1::{self, parameter};

/// A space as a list of messages.
pub fn parameters(space: &Space) -> Vec<v1::Parameter> {
    space.iter().map(|(name, own)| parameter(name, own)).collect()
}

pub fn parameter(name: &str, parameter: &Parameter) -> v1::Parameter {
    let condition = |(parent, values): (&String, &Vec<Value>)| parameter::Condition {
        parent: parent.clone(),
        values: values.iter().cloned().map(Into::into).collect(),
    };
    v1::Parameter {
        name: name.to_owned(),
        domain: Some(parameter.domain.clone().into()),
        when: parameter.when.iter().map(condition).collect(),
        default: parameter.default.clone().map(Into::into),
    }
}

impl TryFrom<v1::Parameter> for Parameter {
    type Error = Invalid;

    fn try_from(parameter: v1::Parameter) -> Result<Self, Invalid> {
        let condition = |condition: parameter::Condition| Ok((condition.parent, each(condition.values)?));
        let no_domain = || Invalid::new("parameters", "expected one of `float`, `int`, `choice`, `bool` and `fixed`");
        Ok(Self {
            domain: parameter.domain.ok_or_else(no_domain)?.try_into()?,
            when: parameter.when.into_iter().map(condition).collect::<Result<_, Invalid>>()?,
            default: parameter.default.map(TryInto::try_into).transpose()?,
        })
    }
}

impl From<Domain> for parameter::Domain {
    fn from(domain: Domain) -> Self {
        match domain {
            Domain::Float { min, max, step, log } => Self::Float(parameter::FloatRange { min, max, step, log }),
            Domain::Int { min, max, step, log } => Self::Int(parameter::IntRange { min, max, step: Some(step), log }),
            Domain::Choice { values } => {
                Self::Choice(parameter::Choice { values: values.into_iter().map(Into::into).collect() })
            }
            Domain::Bool => Self::Bool(parameter::Bool {}),
            Domain::Fixed { value } => Self::Fixed(value.into()),
        }
    }
}

impl TryFrom<parameter::Domain> for Domain {
    type Error = Invalid;

    fn try_from(domain: parameter::Domain) -> Result<Self, Invalid> {
        use parameter::Domain as Wire;
        Ok(match domain {
            Wire::Float(parameter::FloatRange { min, max, step, log }) => Self::Float { min, max, step, log },
            Wire::Int(parameter::IntRange { min, max, step, log }) => {
                Self::Int { min, max, step: step.unwrap_or(1), log }
            }
            Wire::Choice(choice) => Self::choice(each(choice.values)?),
            Wire::Bool(_) => Self::Bool,
            Wire::Fixed(value) => Self::Fixed { value: value.try_into()? },
        })
    }
}
