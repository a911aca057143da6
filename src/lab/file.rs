//! From a lab's file to a lab for one seed and one cluster.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::addon::{Addon, drop_unusable};
use super::disk::{self, Manifests};
use super::facts::Facts;
use super::model::{FORMAT, Lab};
use super::need::Need;
use super::pictures::Pictures;
use super::source::{Place, SourceFile};
use super::template::Renderer;
use super::topic::Topic;
use super::variables::Variable;
use super::yaml::{self, Dialect};
use super::{manifest, reach, rules};
use crate::check::{Short, plain};
use crate::error::{Doing, Error, Result};
use crate::object::{Fields, Object};

const HEADER_KEYS: [&str; 9] = ["format", "title", "domain", "topics", "minutes", "order", "demo", "needs", "wants"];
const LONGEST_VARIABLE: usize = 4096;

/// What can be known about a lab with no cluster and no seed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub title: String,
    pub domain: String,
    #[serde(default)]
    pub topics: Vec<Topic>,
    pub minutes: u32,
    pub order: Option<u32>,
    #[serde(default)]
    pub demo: bool,
    #[serde(default)]
    pub needs: Vec<Need>,
    #[serde(default)]
    pub wants: Vec<Addon>,
    /// Whether one of its steps is marked so.
    #[serde(default)]
    pub unverified: bool,
}

impl Header {
    /// Reads the header quickly. The lab must be sound, and have each key of its header on one line, above its setup.
    pub fn skim(source: &SourceFile) -> Result<Self> {
        let is_header = |line: &&str| line.split_once(':').is_some_and(|(key, _)| HEADER_KEYS.contains(&key));
        let top = source.text.lines().take_while(|line| !line.starts_with("setup:"));
        let text = crate::text::joined(top.filter(is_header), "\n");
        Ok(LabFile::parse(SourceFile { path: source.path.clone(), text })?.header)
    }

    pub fn has_own_cluster(&self) -> bool {
        self.needs.contains(&Need::ControlPlane)
    }

    /// The add-ons that the lab needs or wants.
    pub fn addons(&self) -> impl Iterator<Item = Addon> {
        self.needs.iter().filter_map(|need| need.addon()).chain(self.wants.iter().copied())
    }
}

/// A lab with its templates filled in. Attempts store it, so they outlive changes to the lab's files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rendered {
    document: Value,
    pub manifests: BTreeMap<String, Vec<Object>>,
    #[serde(default, skip_serializing_if = "Pictures::is_empty")]
    pub pictures: Pictures,
}

impl Rendered {
    pub fn lab(&self) -> Result<Lab> {
        Lab::deserialize(&self.document).doing("read the stored lab")
    }
}

#[derive(Debug, Clone)]
pub struct LabFile {
    pub source: SourceFile,
    pub header: Header,
    /// Whether it is part of podlab, so that its templates are known to be cheap.
    pub is_trusted: bool,
    document: Value,
}

impl LabFile {
    pub fn parse(source: SourceFile) -> Result<Self> {
        let Ok([document @ Value::Object(_)]) = <[Value; 1]>::try_from(yaml::documents(&source, Dialect::Lab)?) else {
            return Err(source
                .error_on_line(1, 1, "a lab file holds one YAML mapping")
                .hint("`podlab new ID` writes one to start from"));
        };
        match document["format"].as_u64() {
            Some(format) if format == u64::from(FORMAT) => {}
            Some(format @ 2..) => {
                let cause = format!("this lab has format {format}, and this podlab reads format {FORMAT}");
                return Err(source.error_at(&Place::at("format"), cause).hint("upgrade podlab"));
            }
            _ => {
                return Err(source
                    .error_at(&Place::at("format"), format!("a lab starts with `format: {FORMAT}`, with no quotes")));
            }
        }
        let unverified = document["steps"].items().iter().any(|step| step["unverified"] == true);
        let header = Header { unverified, ..yaml::typed(&source, &Place::default(), &document)? };
        Ok(Self { header, source, is_trusted: false, document })
    }

    pub fn render(&self, seed: u32, facts: &Facts, library: &dyn Manifests) -> Result<Rendered> {
        self.render_with_warnings(seed, facts, library).map(|(rendered, _)| rendered)
    }

    /// The warnings are about the pictures that were left out.
    pub(super) fn render_with_warnings(
        &self,
        seed: u32,
        facts: &Facts,
        library: &dyn Manifests,
    ) -> Result<(Rendered, Vec<(Place, Error)>)> {
        let mut renderer = self.renderer(seed, facts)?;
        let mut document = self.document.clone();
        for (key, node) in document.as_object_mut().into_iter().flatten() {
            if !HEADER_KEYS.contains(&key.as_str()) {
                self.fill(node, &Place::at(key), &mut renderer)?;
            }
        }
        let lab: Lab = yaml::typed(&self.source, &Place::default(), &document)?;
        if let Some((place, cause)) = rules::broken(&lab).into_iter().next() {
            return Err(self.source.error_at(&place, cause));
        }
        let mut manifests = BTreeMap::<String, Vec<Object>>::new();
        for (index, action) in lab.setup.iter().enumerate() {
            let is_usable = action.only_with.is_none_or(|addon| addon.is_in(&facts.podlab.has));
            let Some(name) = action.apply.as_ref().filter(|name| is_usable && !manifests.contains_key(*name)) else {
                continue;
            };
            let file =
                library.manifest(name).map_err(|error| self.source.placed(&Place::at("setup").index(index), error))?;
            manifests.insert(name.clone(), manifest::render(&file, action.template != Some(false), &mut renderer)?);
        }
        if !lab.copy.is_empty() {
            let mut files = lab.files.clone();
            for (index, copied) in lab.copy.iter().enumerate() {
                let placed = |error| self.source.placed(&Place::at("copy").index(index), error);
                disk::copy(copied, library, &mut renderer, &mut files).map_err(placed)?;
            }
            document["files"] = json!(files);
        }
        let reaches_outside = manifests.values().flatten().any(|object| reach::is_outside(object, &facts.namespace));
        if reaches_outside && !self.declares_cluster_wide() {
            document["needs"] = json!([lab.needs.as_slice(), &[Need::ClusterWide]].concat());
        }
        drop_unusable(&mut document, &facts.podlab.has);
        manifest::keep_claims_classless(manifests.values_mut().flatten());
        let (pictures, warnings) = Pictures::of(&lab, library);
        Ok((Rendered { document, manifests, pictures }, warnings))
    }

    pub(super) fn declares_cluster_wide(&self) -> bool {
        self.document["needs"].items().contains(&json!(Need::ClusterWide))
    }

    /// Gives the header the needs that rendering adds. A lab that cannot be rendered says why when it is used.
    pub fn infer_needs(&mut self, library: &dyn Manifests) {
        if !self.declares_cluster_wide()
            && let Ok(rendered) = self.render(0, &Facts::example(&self.header.needs), library)
            && let Ok(lab) = rendered.lab()
        {
            self.header.needs = lab.needs;
        }
    }

    /// A step's first solution as the file has it, with its templates.
    pub fn unrendered_solution(&self, step: usize) -> &str {
        let solution = &self.document["steps"][step]["solutions"][0];
        solution.get("run").unwrap_or(solution).text()
    }

    /// A text of the variant `seed`, with each word that one of its `vars` gave written as that variable again.
    pub fn with_variables(&self, seed: u32, text: &str) -> String {
        let mut variables = self.variant(seed).unwrap_or_default();
        variables.retain(|name, _| self.document["vars"].get(name).is_some());
        let name_of = |word: &str| variables.iter().find(|(_, value)| plain(value) == word).map(|(name, _)| name);
        let as_template = |found: &regex::Captures| {
            let is_a_kind = &found[2] == "/" && crate::object::kinds::built_in(&found[1]).is_some();
            let name = name_of(&found[1]).filter(|_| !is_a_kind);
            name.map_or(found[0].to_owned(), |it| format!("{{{{ {it} }}}}{}", &found[2]))
        };
        // A shorter word, or the kind before an object's name, is too likely to be a variable's value by chance.
        regex::regex!(r"(\w[\w.-]+\w)(/?)").replace_all(text, as_template).into_owned()
    }

    /// The variables, which tell one variant of the lab from another.
    pub fn variant(&self, seed: u32) -> Result<Map<String, Value>> {
        self.renderer(seed, &Facts::example(&self.header.needs)).map(|renderer| renderer.variables())
    }

    fn renderer(&self, seed: u32, facts: &Facts) -> Result<Renderer> {
        let mut renderer = Renderer::new(self.is_trusted);
        let facts: Map<String, Value> =
            serde_json::to_value(facts).and_then(serde_json::from_value).doing("describe the cluster")?;
        for (name, value) in facts {
            renderer.define(&name, value);
        }
        for (name, node) in self.document["vars"].as_object().into_iter().flatten() {
            let place = Place::at("vars").key(name);
            let mut node = node.clone();
            self.fill(&mut node, &place, &mut renderer)?;
            let variable: Short<Variable> = yaml::typed(&self.source, &place, &node)?;
            let value = variable.draw(seed, name).map_err(|cause| self.source.error_at(&place, cause))?;
            if value.as_str().is_some_and(|text| text.len() > LONGEST_VARIABLE) {
                return Err(self
                    .source
                    .error_at(&place, format!("a variable may hold {LONGEST_VARIABLE} bytes at most")));
            }
            if !renderer.define(name, value) && name != "podlab" {
                return Err(self.source.error_at(&place, format!("`{name}` is one of podlab's own variables")));
            }
        }
        Ok(renderer)
    }

    /// Renders each text by itself, so that no value can change the file's structure.
    fn fill(&self, node: &mut Value, place: &Place, renderer: &mut Renderer) -> Result<()> {
        let render = |text: &str, place: &Place, renderer: &mut Renderer| {
            renderer.render(text).map_err(|error| error.hinting(self.source.error_at(place, &error.cause)))
        };
        match node {
            Value::String(text) => *text = render(text, place, renderer)?,
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.fill(item, &place.index(index), renderer)?;
                }
            }
            Value::Object(fields) => {
                for (key, mut value) in std::mem::take(fields) {
                    let place = place.key(&key);
                    self.fill(&mut value, &place, renderer)?;
                    fields.insert(render(&key, &place, renderer)?, value);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
