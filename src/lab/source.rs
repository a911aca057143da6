//! A file's text, and errors that point into it.

use std::fmt::{self, Display};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::error::Error;

#[derive(Debug, Clone)]
pub struct SourceFile {
    pub path: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Segment {
    Key(String),
    Index(usize),
}

/// The way from a document's root to one of its nodes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place(Vec<Segment>);

impl Place {
    pub fn at(key: &str) -> Self {
        Self::default().key(key)
    }

    pub fn key(&self, key: &str) -> Self {
        Self([self.0.as_slice(), &[Segment::Key(key.to_owned())]].concat())
    }

    pub fn index(&self, index: usize) -> Self {
        Self([self.0.as_slice(), &[Segment::Index(index)]].concat())
    }

    pub fn within(&self, path: &serde_path_to_error::Path) -> Self {
        path.iter().fold(self.clone(), |place, segment| match segment {
            serde_path_to_error::Segment::Seq { index } => place.index(*index),
            serde_path_to_error::Segment::Map { key } => place.key(key),
            _ => place,
        })
    }
}

impl SourceFile {
    pub fn new(path: impl Display, text: &str) -> Self {
        Self { path: path.to_string(), text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n") }
    }

    pub fn error_on_line(&self, line: impl Display, column: impl Display, cause: impl Display) -> Error {
        Error::input(format!("{}:{line}:{column}: {cause}", self.path))
    }

    /// Points at `place`, or at the nearest thing around it that the file spells out.
    pub fn error_at(&self, place: &Place, cause: impl Display) -> Error {
        let mut prefixes = (1..=place.0.len()).rev().map(|length| &place.0[..length]);
        let (line, column) = prefixes.find_map(|segments| self.locate(segments)).unwrap_or((1, 1));
        self.error_on_line(line, column, cause)
    }

    /// As `error_at`, for an error whose hints are to be kept.
    pub fn placed(&self, place: &Place, error: Error) -> Error {
        Error { hints: error.hints, ..self.error_at(place, error.cause) }
    }

    /// The YAML library gives positions only in errors, so this walks to the node and fails there.
    fn locate(&self, segments: &[Segment]) -> Option<(usize, usize)> {
        let mut documents = serde_yaml::Deserializer::from_str(&self.text).take(16);
        documents.find_map(|document| {
            let error = Seek(segments).deserialize(document).err().filter(|error| error.to_string().contains(FOUND))?;
            error.location().map(|location| (location.line(), location.column()))
        })
    }
}

const FOUND: &str = "the sought node";

struct Seek<'a>(&'a [Segment]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    // Any scalar is refused with this, which marks the place when the path has ended.
    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_empty() { FOUND } else { "a collection" })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let [Segment::Index(index), rest @ ..] = self.0 else {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        };
        for _ in 0..*index {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Seek(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let [Segment::Key(name), rest @ ..] = self.0 else {
            return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
        };
        while let Some(is_it) = entries.next_key_seed(SeekKey { name, is_last: rest.is_empty() })? {
            if is_it {
                return entries.next_value_seed(Seek(rest));
            }
            entries.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

struct SeekKey<'a> {
    name: &'a str,
    is_last: bool,
}

impl<'de> DeserializeSeed<'de> for SeekKey<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for SeekKey<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<bool, E> {
        if key == self.name && self.is_last { Err(E::custom(FOUND)) } else { Ok(key == self.name) }
    }
}
