//! The small values that lab files are made of.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::Value;

use crate::quantity::Quantity;

/// Gives a type that is written as one word its schema, its spelling and its parser.
macro_rules! written_as_scalar {
    ($name:ident, $description:literal) => {
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": ["string", "number", "boolean"], "description": $description})
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.written)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let written = $crate::check::scalar::one_word(deserializer)?;
                Self::parse(written).map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(super) use written_as_scalar;

pub(super) fn one_word<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Object(_) => {
            Err(de::Error::custom("expected one value, found a mapping; quote text that has `: ` or starts with `{`"))
        }
        Value::Array(_) => Err(de::Error::custom("expected one value, found a list")),
        Value::Null => Err(de::Error::custom("expected a value, found nothing")),
        value => Ok(plain(&value)),
    }
}

/// A field's value as a person would write it.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scalar {
    pub written: String,
}
written_as_scalar!(Scalar, "Text, a number or a truth value.");

impl Scalar {
    fn parse(written: String) -> Result<Self, String> {
        Ok(Self { written })
    }

    /// Two quantities are compared by value, and anything else as text.
    pub fn equals(&self, observed: &str) -> bool {
        match (Quantity::parse_amount(&self.written), Quantity::parse_amount(observed)) {
            (Ok(a), Ok(b)) => a == b,
            _ => self.written == observed,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Amount {
    written: String,
    pub value: Quantity,
}
written_as_scalar!(Amount, "A number, a Kubernetes quantity (`250m`, `128Mi`) or a share (`10%`).");

impl Amount {
    fn parse(written: String) -> Result<Self, String> {
        Ok(Self { value: Quantity::parse_amount(&written)?, written })
    }
}

#[derive(Debug, Clone)]
pub struct Port {
    written: String,
    pub number: u16,
}
written_as_scalar!(Port, "The number of a port.");

impl Port {
    fn parse(written: String) -> Result<Self, String> {
        Ok(Self { number: written.parse().map_err(|_| format!("`{written}` is not a port"))?, written })
    }
}

#[derive(Debug, Clone)]
pub struct Span {
    written: String,
    pub length: Duration,
}
written_as_scalar!(Span, "A length of time with a unit, such as `10s` or `2m`. At most a day.");

impl Span {
    fn parse(written: String) -> Result<Self, String> {
        Ok(Self { length: parse_duration(&written)?, written })
    }
}

pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let shown = crate::text::shorten(text, 40);
    // The terms are parsed one at a time, since humantime panics when a sum carries past the largest Duration.
    let characters: Vec<char> = text.trim().chars().collect();
    let mut terms = characters.chunk_by(|a, b| !a.is_alphabetic() || b.is_alphabetic()).map(String::from_iter);
    let first = humantime::parse_duration(&terms.next().unwrap_or_default());
    match first
        .and_then(|first| terms.try_fold(first, |sum, term| Ok(sum.saturating_add(humantime::parse_duration(&term)?))))
    {
        Ok(length) if length <= Duration::from_hours(24) => Ok(length),
        Ok(_) => Err(format!("`{shown}` is longer than the limit of a day")),
        Err(_) => Err(format!("`{shown}` is not a length of time such as 10s or 2m")),
    }
}

#[derive(Debug, Clone)]
pub struct Pattern {
    written: String,
    pub regex: regex::Regex,
}
written_as_scalar!(Pattern, "A regular expression. `^` and `$` match at each line.");

impl Pattern {
    fn parse(written: String) -> Result<Self, String> {
        let built = regex::RegexBuilder::new(&written).multi_line(true).size_limit(1 << 20).build();
        let regex =
            built.map_err(|error| format!("bad regular expression: {}", crate::text::tail(&error.to_string(), 1)))?;
        Ok(Self { written, regex })
    }
}

/// A mapping that may be written as its one main value.
#[derive(Debug, Clone)]
pub struct Short<T>(pub T);

impl<T> Deref for Short<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: JsonSchema> JsonSchema for Short<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Short{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<Scalar>(), generator.subschema_for::<T>()]})
    }
}

// Written out because an untagged enum would lose the place and the cause of a mistake inside the mapping.
struct ShortVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + From<Scalar>> Visitor<'de> for ShortVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("one value or a mapping")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        Ok(Scalar { written: text.to_owned() }.into())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map))
    }
}

impl<'de, T: Deserialize<'de> + From<Scalar>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShortVisitor(PhantomData)).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn terms_add_up_and_the_largest_sum_is_refused() {
        assert_eq!(parse_duration(" 1min 30 s500ms "), Ok(Duration::from_millis(90_500)));
        assert!(parse_duration("18446744073709551615s1000000000ns").unwrap_err().contains("limit of a day"));
        assert!(parse_duration("").is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_a_length_of_at_most_a_day_or_is_refused(
            text in r"([-+ ]?(\d{1,22}|1844674407370955161[56]|1000000000)(\.\d{0,22})? ?(ns|us|µs|ms|s|m|min|h|d|w|M|y|é|)){0,4}|\PC{0,12}"
        ) {
            match parse_duration(&text) {
                Ok(length) => {
                    prop_assert!(length <= Duration::from_hours(24));
                    prop_assert_eq!(parse_duration(&format!("{}ns", length.as_nanos())), Ok(length));
                }
                Err(cause) => prop_assert!(cause.contains("such as 10s") || cause.contains("limit of a day")),
            }
        }

        #[test]
        fn lengths_agree_with_arithmetic(minutes in 0u64..1400, seconds in 0u64..2000) {
            prop_assert_eq!(parse_duration(&format!("{minutes}m{seconds}s")), Ok(Duration::from_secs(minutes * 60 + seconds)));
        }
    }
}
