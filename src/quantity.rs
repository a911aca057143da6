//! Kubernetes quantities, in integers: `0.5` is `500m`, and `209715200` is `200Mi`.

use std::iter::Sum;
use std::ops::{Add, Sub};
use std::str::FromStr;

use serde_json::Value;

const NANO: i128 = 1_000_000_000;
const MILLI: i128 = 1_000_000;
/// Kubernetes caps a quantity here too.
const LARGEST: i128 = i64::MAX as i128 * NANO;
const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL: [(&str, i32); 10] =
    [("n", -9), ("u", -6), ("m", -3), ("", 0), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];

/// A number of billionths, the finest unit that Kubernetes keeps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(i128);

impl Quantity {
    pub const ZERO: Self = Self(0);

    pub fn from_units(units: u64) -> Self {
        Self(i128::from(units) * NANO)
    }

    pub fn from_nanos(nanos: u64) -> Self {
        Self(i128::from(nanos))
    }

    /// `part / whole`, and zero of nothing.
    pub fn ratio(part: u64, whole: u64) -> Self {
        Self((i128::from(part) * NANO).checked_div(i128::from(whole)).unwrap_or(0))
    }

    /// A field of an object, if it holds a quantity.
    pub fn of(field: &Value) -> Option<Self> {
        match field {
            Value::String(text) => text.parse().ok(),
            Value::Number(number) => number.to_string().parse().ok(),
            _ => None,
        }
    }

    /// Rounded down.
    pub fn millis(self) -> i128 {
        self.0 / MILLI
    }

    /// Rounded down.
    pub fn mebibytes(self) -> i128 {
        self.0 / (NANO << 20)
    }

    /// `self / whole`, and zero of nothing.
    pub fn share_of(self, whole: Self) -> Self {
        Self(self.0.saturating_mul(NANO).checked_div(whole.0).unwrap_or(0).clamp(-LARGEST, LARGEST))
    }

    pub fn is_within(self, share: Self, of: Self) -> bool {
        (self.0 - of.0).abs().saturating_mul(NANO) <= of.0.abs().saturating_mul(share.0)
    }

    pub fn as_cpu(self) -> String {
        format!("{}m", self.millis())
    }

    pub fn as_memory(self) -> String {
        let bytes = self.0 / NANO;
        match bytes {
            _ if self.0 % NANO != 0 && bytes < 1 << 10 => format!("{} bytes", self.as_number()),
            0 => "0".to_owned(),
            ..1024 => format!("{bytes} bytes"),
            1024..1_048_576 => format!("{}Ki", bytes >> 10),
            _ => format!("{}Mi", bytes >> 20),
        }
    }

    /// In the unit that suits the resource called `name`.
    pub fn as_resource(self, name: &str) -> String {
        match name {
            "cpu" => self.as_cpu(),
            "memory" | "ephemeral-storage" => self.as_memory(),
            _ => self.as_number(),
        }
    }

    /// Whole percent, rounded down.
    pub fn as_percent(self) -> String {
        format!("{}%", self.0 * 100 / NANO)
    }

    /// Every digit, with no suffix.
    pub fn as_number(self) -> String {
        let sign = if self.0 < 0 { "-" } else { "" };
        let digits = format!("{sign}{}.{:09}", self.0.abs() / NANO, self.0.abs() % NANO);
        digits.trim_end_matches('0').trim_end_matches('.').to_owned()
    }

    /// A quantity, or a share such as `10%`.
    pub fn parse_amount(text: &str) -> Result<Self, String> {
        match text.trim().strip_suffix('%') {
            Some(percent) => percent.parse::<Self>().map(|percent| Self(percent.0 / 100)),
            None => text.parse(),
        }
    }
}

/// The power of 1024 and the power of ten that a suffix stands for.
fn scale(suffix: &str) -> Option<(u32, i32)> {
    if let Some(power) = (1..).zip(BINARY).find_map(|(power, name)| (name == suffix).then_some(power)) {
        return Some((power, 0));
    }
    let named = DECIMAL.iter().find(|(name, _)| *name == suffix).map(|(_, power)| *power);
    let written = || suffix.strip_prefix(['e', 'E'])?.parse::<i8>().ok().map(i32::from);
    named.or_else(written).map(|power| (0, power))
}

fn nanos(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (number, suffix) =
        unsigned.split_at(unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let (binary, decimal) = scale(suffix)?;
    let digits = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(1024_i128.pow(binary))?;
    let power = decimal + 9 - i32::try_from(fraction.len()).ok()?;
    let factor = 10_i128.checked_pow(power.unsigned_abs())?;
    // Kubernetes rounds up what is finer than it keeps.
    let size = if power < 0 { digits.checked_add(factor - 1)? / factor } else { digits.checked_mul(factor)? };
    (size <= LARGEST).then_some(if text.starts_with('-') { -size } else { size })
}

impl FromStr for Quantity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        nanos(text.trim()).map(Self).ok_or_else(|| {
            format!("`{}` is not a quantity such as 250m, 0.5, 128Mi or 1G", crate::text::shorten(text, 40))
        })
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(quantities: I) -> Self {
        quantities.fold(Self::ZERO, Add::add)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn q(text: &str) -> Quantity {
        text.parse().unwrap()
    }

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (a, b) in [("0.5", "500m"), ("209715200", "200Mi"), ("1e3", "1k"), (".25Gi", "256Mi"), ("+1.", "1000m")] {
            assert_eq!(q(a), q(b), "{a} and {b}");
        }
        assert_eq!(q("1E"), q("1e18"));
        assert_eq!(q("0.1n"), q("1n"));
        assert_eq!(Quantity::parse_amount("10%"), Ok(q("0.1")));
    }

    #[test]
    fn no_digit_is_lost_to_floating_point() {
        assert!(q("9007199254740993") > q("9007199254740992"));
        assert!(q("128M") < q("128Mi"));
    }

    #[test]
    fn what_kubernetes_refuses_is_refused() {
        for text in ["", "Mi", "128MB", "128mi", "1K", "1.2.3", "1 Gi", "--1", "1e", "9Ei", "1e99", "."] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_unit_slip_reads_as_what_it_is() {
        assert_eq!(q("128m").as_memory(), "0.128 bytes");
        assert_eq!(q("1Gi").as_memory(), "1024Mi");
        assert_eq!(q("10").as_number(), "10");
        assert_eq!(q("0").as_number(), "0");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_parses_or_is_refused(text in r"[-+0-9.eEmMiKkGn%é ]{0,45}") {
            if let Ok(quantity) = Quantity::parse_amount(&text) {
                prop_assert_eq!(q(&quantity.as_number()), quantity);
            }
        }

        #[test]
        fn a_quantity_of_any_size_is_refused_or_keeps_its_value(
            text in r"[-+]?[0-9]{0,40}(\.[0-9]{0,40})?([numkMGTPE]|[KMGTPE]i|[eE][-+]?[0-9]{1,3})?"
        ) {
            if let Ok(quantity) = text.parse::<Quantity>() {
                prop_assert_eq!(q(&quantity.as_number()), quantity);
                prop_assert!(quantity.is_within(Quantity::ZERO, quantity) && quantity + quantity - quantity == quantity);
                prop_assert!(quantity == Quantity::ZERO || quantity.0.abs() > 10_i128.pow(27) || quantity.share_of(quantity) == q("1"));
            }
        }

        #[test]
        fn units_agree_with_arithmetic(n in 0u64..1 << 40) {
            prop_assert_eq!(q(&format!("{n}Mi")), Quantity::from_units(n << 20));
            prop_assert_eq!(q(&format!("{n}m")), q(&format!("{}.{:03}", n / 1000, n % 1000)));
        }
    }
}
