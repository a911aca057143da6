//! Values drawn from a seed: one seed always gives the same lab, on every machine and in every release.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::check::Scalar;

/// One of `pick`, `between` and `value`. A bare value is `value`. Whole numbers can be used in arithmetic.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// One of these.
    #[serde(default)]
    pick: Vec<Scalar>,
    /// A whole number from the first to the second, both included.
    between: Option<[i32; 2]>,
    /// With `between`: go up in steps of this size.
    step: Option<u32>,
    /// This, which may be worked out from the cluster and from earlier variables.
    value: Option<Scalar>,
}

impl From<Scalar> for Variable {
    fn from(value: Scalar) -> Self {
        Self { value: Some(value), ..Self::default() }
    }
}

/// Draws with a hash and not a generator, so that adding a variable does not change the others.
pub fn drawn_below(count: u64, seed: u32, name: &str) -> u64 {
    let digest = Sha256::digest(format!("{seed}/{name}"));
    digest.iter().take(8).fold(0, |number, byte| number << 8 | u64::from(*byte)) % count
}

impl Variable {
    pub fn draw(&self, seed: u32, name: &str) -> Result<Value, String> {
        let step = u64::from(self.step.unwrap_or(1));
        let text = match (self.pick.as_slice(), self.between, &self.value) {
            ([], None, Some(value)) => value.written.clone(),
            ([], Some([low, high]), None) if low <= high && step > 0 => {
                let steps = drawn_below(u64::from(high.abs_diff(low)) / step + 1, seed, name);
                (i64::from(low) + (steps * step).cast_signed()).to_string()
            }
            ([], Some(_), None) => {
                return Err("`between` needs the lower number first, and a `step` above 0".to_owned());
            }
            (options @ [_, ..], None, None) => {
                options[drawn_below(options.len() as u64, seed, name) as usize].written.clone()
            }
            _ => return Err("a variable takes one of `pick`, `between` and `value`".to_owned()),
        };
        Ok(text
            .parse::<i64>()
            .ok()
            .filter(|number| number.to_string() == text)
            .map_or(Value::String(text), Value::from))
    }
}
