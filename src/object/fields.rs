//! Reading fields where an absent one means empty, as it does throughout the Kubernetes API.

use jiff::Timestamp;
use serde_json::Value;

/// For the fields of an untyped object.
pub trait Fields {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    fn number(&self) -> i64;
    fn time(&self) -> Option<Timestamp>;
}

impl Fields for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn number(&self) -> i64 {
        self.as_i64().unwrap_or_default()
    }

    fn time(&self) -> Option<Timestamp> {
        self.text().parse().ok()
    }
}
