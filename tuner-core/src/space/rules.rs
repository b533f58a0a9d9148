//! The points of a space that meet all of a study's rules.

use rand_chacha::ChaCha8Rng;

use super::rule::{Answer, Rule};
use super::{Parameter, Space};
use crate::{Params, Value};

/// How often values are drawn again for one point. A rule that one draw in 10,000 meets fails with a chance of e^-30.
pub(crate) const REDRAWS: usize = 300_000;
/// The points that are looked at to count the valid ones.
const MOST_COUNTED: u64 = 300_000;
/// The random points at which a rule shows whether it is a condition at all.
const PROBES: usize = 200;

#[derive(Default)]
pub(crate) struct Rules(Vec<Rule>);

impl Rules {
    /// On failure, gives the place of the rule at fault and the problem.
    pub fn parse(texts: &[String], space: &Space) -> Result<Self, (usize, String)> {
        let rule = |(index, text): (usize, &String)| Rule::parse(text, space).map_err(|problem| (index, problem));
        texts.iter().enumerate().map(rule).collect::<Result<_, _>>().map(Self)
    }

    /// Rules that no point meets.
    pub fn unmet() -> Self {
        Self(Vec::from_iter(Rule::parse("False", &Space::default())))
    }

    /// Refuses a rule that gives something other than true or false.
    pub fn check(&self, space: &Space, rng: &mut ChaCha8Rng) -> Result<(), (usize, String)> {
        let probes: Vec<_> = (0..PROBES).map(|_| space.build(|_, parameter| parameter.domain.draw(rng))).collect();
        for (index, rule) in self.0.iter().enumerate() {
            let (mut has_failed, mut has_answered) = (false, false);
            for probe in &probes {
                match rule.answer(probe) {
                    Answer::NoCondition(found) => {
                        let found = crate::hint::quoted(&found);
                        return Err((
                            index,
                            format!("expected a condition such as `a % b == 0`, and this gives {found}"),
                        ));
                    }
                    Answer::Is(_) => has_answered = true,
                    Answer::Failed => has_failed = true,
                    Answer::Undecided => {}
                }
            }
            if has_failed && !has_answered {
                let causes = "it divides by zero, computes with what is no number, or takes an item that is not there";
                return Err((index, format!("this cannot be worked out: {causes}")));
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first rule that refuses a point, which may lack some of its values.
    pub fn broken_by(&self, point: &Params) -> Option<&Rule> {
        self.0.iter().find(|rule| !rule.allows(point))
    }

    /// A random valid point with the values that are `given`, or else a rule that could not be met in `redraws`.
    ///
    /// Only the values on which a broken rule depends are drawn again, as in Moser and Tardos, "A constructive proof of
    /// the general Lovász Local Lemma" (2010). So the costs of unrelated rules add up, and do not multiply.
    pub fn draw(
        &self,
        space: &Space,
        given: impl Fn(&str, &Parameter) -> Option<Value>,
        redraws: &mut usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<Params, &Rule> {
        let mut choose =
            |name: &str, parameter: &Parameter| given(name, parameter).unwrap_or_else(|| parameter.domain.draw(rng));
        let mut point = space.build(&mut choose);
        while let Some(rule) = self.broken_by(&point) {
            *redraws = redraws.checked_sub(1).ok_or(rule)?;
            let stays = |name: &str| space.0.get_index_of(name).is_some_and(|index| !rule.depends_on.contains(&index));
            point = space.build(|name, parameter| {
                point.swap_remove(name).filter(|_| stays(name)).unwrap_or_else(|| choose(name, parameter))
            });
        }
        Ok(point)
    }

    /// A valid point with the values of a listed one, and with the defaults of those that it leaves out.
    pub fn complete(&self, space: &Space, listed: &Params, rng: &mut ChaCha8Rng) -> Result<Params, &Rule> {
        let given = |name: &str, parameter: &Parameter| listed.get(name).or(parameter.default_in_domain()).cloned();
        self.broken_by(&space.implied_by(listed)).map_or_else(|| self.draw(space, given, &mut { REDRAWS }, rng), Err)
    }

    /// The number of valid points, unless the space is continuous or they are too many to look at.
    pub fn count(&self, space: &Space) -> Option<u64> {
        space.size()?;
        let mut effort = MOST_COUNTED;
        self.groups(space).into_iter().try_fold(1_u64, |product, (group, rules)| {
            if rules.is_empty() {
                return product.checked_mul(group.size()?);
            }
            effort = effort.checked_sub(group.size()?)?;
            let first = group.first_point(|domain| domain.at(0));
            let points =
                std::iter::successors(Some(first), |point| group.point_after(point, usize::MAX, |it| it.at(0)));
            product.checked_mul(points.filter(|point| rules.iter().all(|rule| rule.allows(point))).count() as u64)
        })
    }

    /// The space in parts that no rule and no condition joins, each with its rules.
    fn groups(&self, space: &Space) -> Vec<(Space, Vec<&Rule>)> {
        let mut labels: Vec<usize> = (0..space.0.len()).collect();
        let family = |(index, parameter): (usize, &Parameter)| {
            parameter.when.keys().filter_map(|parent| space.0.get_index_of(parent)).chain([index]).collect::<Vec<_>>()
        };
        let ruled = self.0.iter().map(|rule| rule.depends_on.iter().copied().collect());
        for members in space.0.values().enumerate().map(family).chain(ruled) {
            let joined: Vec<usize> = members.iter().map(|index| labels[*index]).collect();
            labels.iter_mut().filter(|label| joined.contains(label)).for_each(|label| *label = joined[0]);
        }
        // A rule that names no parameter goes with the label 0, even if no parameter has it.
        let label_of = |rule: &Rule| rule.depends_on.first().map_or(0, |index| labels[*index]);
        let group = |label: usize| {
            let members = space.0.iter().zip(&labels).filter(|(_, own)| **own == label);
            let parameters = members.map(|((name, parameter), _)| (name.clone(), parameter.clone())).collect();
            (Space(parameters), self.0.iter().filter(|rule| label_of(rule) == label).collect())
        };
        (0..labels.len().max(1)).map(group).collect()
    }
}
