//! A scenario's `index.json`. Keys that say nothing to a lab, such as `interface`, are passed over.

use std::collections::BTreeMap;

use serde::Deserialize;

pub const INDEX: &str = "index.json";

#[derive(Debug, Deserialize)]
pub struct Index {
    pub title: String,
    #[serde(default)]
    pub details: Details,
    #[serde(default)]
    pub backend: Backend,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Details {
    pub intro: Page,
    pub steps: Vec<Page>,
    pub finish: Page,
    /// The assets of each host, by its name.
    pub assets: BTreeMap<String, Vec<Asset>>,
}

/// Every field but the title names a file. The aliases are Katacoda's names, which older scenarios still have.
#[derive(Debug, Default, Deserialize)]
pub struct Page {
    pub title: Option<String>,
    pub text: Option<String>,
    #[serde(alias = "courseData")]
    pub background: Option<String>,
    #[serde(alias = "code")]
    pub foreground: Option<String>,
    pub verify: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Asset {
    /// A name or a pattern, below `assets/`.
    pub file: String,
    /// The folder that it goes to.
    pub target: String,
    pub chmod: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
pub struct Backend {
    #[serde(default)]
    pub imageid: String,
}

impl Backend {
    pub fn has_worker(&self) -> bool {
        self.imageid.contains("2node")
    }
}
