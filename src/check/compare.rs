//! Typed comparisons between what a lab expects and what was observed.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::encoded::looks_encoded;
use super::members::Members;
use super::scalar::{Amount, Pattern, Scalar, Short, plain};
use super::value_words::stray_space;
use crate::quantity::Quantity;
use crate::text::joined;

/// Stands for a demand that has no plain words, in a check that has no `says` to fall back on.
pub const AS_DESCRIBED: &str = "as the task describes";

pub type Compare = Short<Comparison>;

/// Everything given must be true. A bare value means `equals`. A value that is not set passes only `set: false`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Comparison {
    /// The same value: quantities by size, anything else as text.
    equals: Option<Scalar>,
    /// Set, and another value.
    not: Option<Scalar>,
    /// The same text, so that `1.10` is not `1.1`.
    text: Option<Scalar>,
    /// Equal to one of these.
    one_of: Option<Vec<Scalar>>,
    /// This much or more.
    at_least: Option<Amount>,
    /// This much or less.
    at_most: Option<Amount>,
    /// More than this.
    above: Option<Amount>,
    /// Less than this.
    below: Option<Amount>,
    /// Has this text somewhere in it. For a list, use `includes`: `delete` is also in `deletecollection`.
    contains: Option<Scalar>,
    /// Under `fields`, a list that has an item equal to this, or one for each of these. A mapping asks for an item
    /// with at least those fields. Single values that a path finds are taken together as the list.
    includes: Option<Members>,
    /// Has a match for this somewhere in it.
    matches: Option<Pattern>,
    /// Whether there is a value at all.
    set: Option<bool>,
}

impl From<Scalar> for Comparison {
    fn from(value: Scalar) -> Self {
        Self { equals: Some(value), ..Self::default() }
    }
}

impl Comparison {
    pub fn accepts(&self, observed: Option<&str>) -> bool {
        let Some(observed) = observed else { return self.set == Some(false) };
        let size = Quantity::parse_amount(observed).ok();
        let bound = |bound: &Option<Amount>, holds: fn(&Quantity, &Quantity) -> bool| {
            bound.as_ref().is_none_or(|bound| size.is_some_and(|size| holds(&size, &bound.value)))
        };
        self.set != Some(false)
            && self.equals.as_ref().is_none_or(|value| value.equals(observed))
            && self.not.as_ref().is_none_or(|value| !value.equals(observed))
            && self.text.as_ref().is_none_or(|value| value.written == observed)
            && self.one_of.as_ref().is_none_or(|values| values.iter().any(|value| value.equals(observed)))
            && self.contains.as_ref().is_none_or(|part| observed.contains(&part.written))
            && self.matches.as_ref().is_none_or(|pattern| pattern.regex.is_match(observed))
            && bound(&self.at_least, Quantity::ge)
            && bound(&self.at_most, Quantity::le)
            && bound(&self.above, Quantity::gt)
            && bound(&self.below, Quantity::lt)
    }

    /// Whether it accepts all the values that a path found.
    pub fn accepts_values(&self, found: &[Value]) -> bool {
        if found.is_empty() {
            return self.accepts(None);
        }
        self.includes.as_ref().is_none_or(|members| members.are_in(found))
            && found.iter().all(|value| self.accepts(Some(&plain(value))))
    }

    pub fn searches_text(&self) -> bool {
        self.contains.is_some()
    }

    pub fn accepts_amount(&self, observed: Quantity) -> bool {
        self.accepts(Some(&observed.as_number()))
    }

    pub fn accepts_count(&self, observed: impl ToString) -> bool {
        self.accepts(Some(&observed.to_string()))
    }

    fn phrases(&self) -> Vec<String> {
        fn phrase(words: &str, value: Option<impl std::fmt::Display>) -> Option<String> {
            value.map(|value| format!("{words}{value}"))
        }
        let phrases = [
            phrase("", self.set.map(|set| if set { "set" } else { "not set" })),
            phrase("", self.equals.as_ref()),
            phrase("", self.text.as_ref()),
            phrase("other than ", self.not.as_ref()),
            phrase("", self.one_of.as_ref().map(|values| joined(values, " or "))),
            phrase("at least ", self.at_least.as_ref()),
            phrase("above ", self.above.as_ref()),
            phrase("at most ", self.at_most.as_ref()),
            phrase("below ", self.below.as_ref()),
            phrase("containing ", self.contains.as_ref().map(|part| format!("\"{part}\""))),
            phrase("including ", self.includes.as_ref().map(Members::describe)),
            phrase("", self.matches.as_ref().map(|_| AS_DESCRIBED)),
        ];
        phrases.into_iter().flatten().collect()
    }

    pub fn describe(&self) -> String {
        if self.names_base64() { AS_DESCRIBED.to_owned() } else { self.phrases().join(" and ") }
    }

    /// Whether `describe` leaves nothing out.
    pub fn is_worded(&self) -> bool {
        self.matches.is_none() && !self.names_base64()
    }

    fn names_base64(&self) -> bool {
        self.values().any(|value| looks_encoded(&value.written))
    }

    fn values(&self) -> impl Iterator<Item = &Scalar> {
        let single = [&self.equals, &self.not, &self.text, &self.contains];
        single.into_iter().flatten().chain(self.one_of.iter().flatten())
    }

    /// Whether the lab wrote this value in it, as one to have, to avoid or to stay within.
    pub fn names(&self, value: &str) -> bool {
        let mut bounds = [&self.at_least, &self.at_most, &self.above, &self.below].into_iter().flatten();
        self.values().any(|written| written.equals(value))
            || bounds.any(|bound| bound.to_string() == value)
            || self.matches.as_ref().is_some_and(|pattern| pattern.to_string().contains(value))
    }

    /// The one value that it asks for, if it does.
    pub fn exact(&self) -> Option<&str> {
        self.text.as_ref().or(self.equals.as_ref()).map(|value| value.written.as_str())
    }

    pub fn asks_only_if_set(&self) -> bool {
        self.set.is_some() && self.phrases().len() == 1
    }

    /// "ends with a newline", when the white space around `observed` is all that is wrong with it.
    pub fn fault_of_space(&self, observed: &str) -> Option<String> {
        stray_space(observed).filter(|_| !self.accepts(Some(observed)) && self.accepts(Some(observed.trim())))
    }

    pub fn validate(&self) -> Result<(), String> {
        if self.includes.is_some() {
            return Err("`includes` is for a list under `fields`; for a part of a text, write `contains`".to_owned());
        }
        self.validate_for_field()
    }

    pub fn validate_for_field(&self) -> Result<(), String> {
        self.includes.iter().try_for_each(Members::validate)?;
        match self.phrases().len() {
            0 => Err("a comparison is empty; give it a value, or a key such as `atMost`".to_owned()),
            2.. if self.set == Some(false) => Err("`set: false` cannot be combined with another comparison".to_owned()),
            _ => Ok(()),
        }
    }

    /// Validates a comparison with something that is always a number.
    pub fn validate_amounts(&self) -> Result<(), String> {
        self.validate()?;
        let mut values = self.equals.iter().chain(&self.not).chain(self.one_of.iter().flatten());
        values.try_for_each(|value| Quantity::parse_amount(&value.written).map(drop))
    }
}
