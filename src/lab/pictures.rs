//! The pictures in a lab's tasks and debrief. One that cannot be had is left out, since the lab works without it.

use std::collections::BTreeMap;

use base64::prelude::*;
use pulldown_cmark::{Event, Parser, Tag};
use serde::{Deserialize, Serialize};

use super::disk::Manifests;
use super::model::Lab;
use super::source::{Place, Warning};
use crate::error::{Error, Result};

/// A lab's pictures are sent with each change of a learner's screen.
const LARGEST_IN_ALL: usize = 1 << 20;
const TYPES: [(&str, &str); 6] =
    [("png", "png"), ("jpg", "jpeg"), ("jpeg", "jpeg"), ("gif", "gif"), ("webp", "webp"), ("svg", "svg+xml")];

/// Each picture in Base64, by its path below `manifests/`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Pictures(pub BTreeMap<String, String>);

fn type_of(name: &str) -> Option<&'static str> {
    let (_, ending) = name.rsplit_once('.')?;
    TYPES.iter().find(|(known, _)| ending.eq_ignore_ascii_case(known)).map(|(_, subtype)| *subtype)
}

fn named_in(markdown: &str) -> impl Iterator<Item = String> {
    Parser::new(markdown).filter_map(|event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    })
}

impl Pictures {
    /// Returns the lab's pictures, and a warning for each that is left out.
    pub(super) fn of(lab: &Lab, manifests: &dyn Manifests) -> (Self, Vec<Warning>) {
        let mut pictures = Self::default();
        let mut warnings = Vec::new();
        let mut size = 0;
        let tasks =
            lab.steps.iter().enumerate().map(|(at, step)| (Place::at("steps").index(at).key("text"), &step.text));
        for (place, text) in tasks.chain([(Place::at("debrief"), &lab.debrief)]).filter(|(_, text)| text.contains("!["))
        {
            for name in named_in(text) {
                if let Err(error) = pictures.add(&name, manifests, &mut size) {
                    warnings.push((place.clone(), error.within("a picture is left out")));
                }
            }
        }
        (pictures, warnings)
    }

    fn add(&mut self, name: &str, manifests: &dyn Manifests, size: &mut usize) -> Result<()> {
        if name.contains("://") || type_of(name).is_none() {
            return Err(Error::input(format!("`{name}` is no PNG, JPEG, GIF, WebP or SVG file of `manifests/`")));
        } else if !self.0.contains_key(name) {
            let bytes = manifests.bytes(name)?;
            if *size + bytes.len() > LARGEST_IN_ALL {
                return Err(Error::input(format!("with `{name}`, the lab's pictures pass the limit of 1 MiB in all")));
            }
            *size += bytes.len();
            self.0.insert(name.to_owned(), BASE64_STANDARD.encode(bytes));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn shown_in<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let names = texts.into_iter().filter(|_| !self.is_empty()).flat_map(named_in);
        Self(names.filter_map(|name| Some((name.clone(), self.0.get(&name)?.clone()))).collect())
    }

    /// The picture as the source of an `img`, where even an SVG can run and load nothing.
    pub fn address(&self, name: &str) -> Option<String> {
        Some(format!("data:image/{};base64,{}", type_of(name)?, self.0.get(name)?))
    }
}
