//! Stepping through a space and counting it, without ever listing it.

use super::{Domain, Parameter, Space};
use crate::{Params, Value};

/// Counting branches on every parent's values, so it gives up after looking at this many parameters and
/// values of their conditions.
const COUNTING_EFFORT: usize = 1_000_000;

impl Space {
    /// The first point in grid order. `continuous` supplies the values that have no order of steps.
    pub(crate) fn first_point(&self, mut continuous: impl FnMut(&Domain) -> Value) -> Params {
        self.build(|_, parameter| first_value(&parameter.domain, &mut continuous))
    }

    /// The point after `point` in grid order, in which the last parameter changes fastest. It differs in one of the
    /// first `reach` parameters, so that all the points that share those can be passed over at once.
    pub(crate) fn point_after(
        &self,
        point: &Params,
        reach: usize,
        mut continuous: impl FnMut(&Domain) -> Value,
    ) -> Option<Params> {
        let (turned, next) = self.0.iter().enumerate().take(reach).rev().find_map(|(index, (name, parameter))| {
            let domain = &parameter.domain;
            let level = domain.level_of(point.get(name)?)? + 1;
            (level < domain.levels()?).then(|| (index, domain.at(level)))
        })?;
        Some(self.build(|name, parameter| match (self.0.get_index_of(name), point.get(name)) {
            (Some(index), Some(value)) if index < turned => value.clone(),
            (Some(index), _) if index == turned => next.clone(),
            _ => first_value(&parameter.domain, &mut continuous),
        }))
    }

    /// The number of points, unless the space is continuous or too large to count.
    pub fn size(&self) -> Option<u64> {
        let is_parent = |name: &str| self.0.values().any(|parameter| parameter.when.contains_key(name));
        let parameters: Vec<_> = self.iter().map(|(name, parameter)| (name, parameter, is_parent(name))).collect();
        count(&parameters, &mut Params::new(), &mut { COUNTING_EFFORT })
    }
}

fn first_value(domain: &Domain, continuous: &mut impl FnMut(&Domain) -> Value) -> Value {
    if domain.levels().is_some() { domain.at(0) } else { continuous(domain) }
}

fn count(rest: &[(&str, &Parameter, bool)], parents: &mut Params, effort: &mut usize) -> Option<u64> {
    let mut product = 1_u64;
    for (index, &(name, parameter, is_parent)) in rest.iter().enumerate() {
        *effort = effort.checked_sub(1 + parameter.when.values().map(Vec::len).sum::<usize>())?;
        if !parameter.is_active(parents) {
            continue;
        }
        let levels = parameter.domain.levels()?;
        if is_parent {
            let mut sum = 0_u64;
            for level in 0..levels {
                parents.insert(name.to_owned(), parameter.domain.at(level));
                sum = sum.checked_add(count(&rest[index + 1..], parents, effort)?)?;
            }
            parents.swap_remove(name);
            return product.checked_mul(sum);
        }
        product = product.checked_mul(levels)?;
    }
    Some(product)
}
