//! Objects in k8s-openapi's types.

use serde::de::DeserializeOwned;

use super::untyped::Object;

/// A form in which an object can be read.
pub trait FromJson: Sized {
    /// The error names the object, and says what in it does not suit the type.
    fn from_json(object: Object) -> Result<Self, String>;
}

impl FromJson for Object {
    fn from_json(object: Object) -> Result<Self, String> {
        Ok(object)
    }
}

impl<K: k8s_openapi::Resource + DeserializeOwned> FromJson for K {
    fn from_json(object: Object) -> Result<Self, String> {
        K::deserialize(&object.0).map_err(|error| format!("{} is not a valid {}: {error}", object.reference(), K::KIND))
    }
}
