//! The fields of Kubernetes objects, and the values given to them. A name means what the path to it makes it mean.

use super::Notes;
use super::vocabulary::{Field, Fields, VOCABULARY};
use crate::quantity::Quantity;

/// Where a path has led.
#[derive(Debug, Clone, Default)]
pub struct Place {
    pub name: String,
    field: Option<&'static Field>,
    within: Option<&'static Fields>,
}

impl Place {
    /// The top of an object, or of one of the vocabulary's other types.
    pub fn top(kind: Option<&str>) -> Self {
        let within = kind.and_then(|kind| VOCABULARY.types.get(kind)).or(VOCABULARY.types.get("unknown"));
        Self { within, ..Self::default() }
    }

    pub fn child(&self, name: &str) -> Self {
        let field = self.within.and_then(|fields| fields.get(name).or(fields.get("*")));
        let within = match field {
            Some(Field::Typed(its, _)) if its == "same" => self.within,
            Some(Field::Typed(its, _)) => VOCABULARY.types.get(its),
            _ => None,
        };
        Self { name: name.to_owned(), field, within }
    }

    pub fn meaning(&self) -> Option<String> {
        let (Field::Plain(means) | Field::Typed(_, means) | Field::Fixed(means, _)) = self.field?;
        Some(means.replace("{}", &self.name))
    }

    /// Explains `part`, which spells the `name` of a field here, and returns that field.
    pub fn step(&self, notes: &mut Notes, part: &str, name: &str) -> Self {
        let child = self.child(name);
        notes.add(part, "field", child.meaning());
        child
    }

    /// A path of names alone, such as `spec.strategy`.
    pub fn dotted(self, notes: &mut Notes, path: &str) -> Self {
        path.split('.').fold(self, |place, name| place.step(notes, name, name))
    }

    /// The meaning of one of the field's fixed values, where `is_it` says which.
    pub fn fixed_value(&self, is_it: impl Fn(&str) -> bool) -> Option<String> {
        let Field::Fixed(_, values) = self.field? else { return None };
        values.iter().find(|(value, _)| is_it(value)).map(|(_, means)| means.clone())
    }

    /// What it means to give the field this value.
    pub fn value(&self, written: &str) -> Option<String> {
        match self.field {
            Some(Field::Typed(its, _)) if its == "quantity" => quantity(&self.name, written),
            _ => self.fixed_value(|value| value == written).or(Some(format!("A value for `{}`.", self.name))),
        }
    }
}

/// What `written` amounts to, for the resource called `name`.
fn quantity(name: &str, written: &str) -> Option<String> {
    let amount: Quantity = written.parse().ok()?;
    let number = amount.as_number();
    Some(match name.trim_start_matches("requests.").trim_start_matches("limits.") {
        "cpu" => format!("{} millicores, where 1000 is one core's time.", amount.millis()),
        "memory" | "storage" | "ephemeral-storage" | "sizeLimit" => {
            let unit = match written.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.') {
                "m" => " `m` means thousandths: `Mi` is the suffix for mebibytes.",
                "Mi" => " `Mi` is 1024 × 1024.",
                "Gi" => " `Gi` is 1024 × 1024 × 1024.",
                "M" => " `M` is a million, nearly 5% less than `Mi`.",
                "G" => " `G` is a thousand million, nearly 7% less than `Gi`.",
                _ => "",
            };
            format!("{number} bytes.{unit}")
        }
        _ => format!("An amount of {number}."),
    })
}
