//! The kinds that a lab adds to its cluster, or has its learner add.
//!
//! A script can define a kind in ways that no reading finds, so a doubt is settled in favour of the lab.

use std::collections::HashSet;

use super::file::Rendered;
use super::model::Lab;
use crate::object::Object;
use crate::object::kinds::{self, Kind, plural};

const DEFINITION: &str = "customresourcedefinition";

/// Whether a command in `text` installs manifests or a chart from elsewhere.
fn has_fetch(text: &str) -> bool {
    let by_kubectl =
        regex::regex!(r#"(-f|-k|--filename|--kustomize)[ =]+["']?(https?://|github\.com/)|(curl|wget) .*https://"#);
    let by_helm = regex::regex!(r"helm .*(repo add|--repo|oci://|https?://)");
    by_kubectl.is_match(text) || by_helm.is_match(text)
}

#[derive(Debug, Clone, Default)]
pub struct CustomKinds {
    /// Those whose definitions are in manifests, or are named in `learner.creates`.
    pub(super) named: Vec<Kind>,
    /// Every word of the lab's scripts and files, if a definition may be among them.
    words: HashSet<String>,
    /// The lab installs something whose text it does not hold.
    fetches: bool,
}

/// A definition's name is `PLURAL.GROUP`, which does not tell its scope.
fn named_by(definition: &str) -> Option<Kind> {
    let (name, group) = definition.split_once('.')?;
    Some(Kind { group: group.to_owned(), plural: name.to_owned(), is_namespaced: true, ..Kind::default() })
}

impl CustomKinds {
    pub fn of(rendered: &Rendered, lab: &Lab) -> Self {
        let objects = || rendered.manifests.values().flatten();
        let is_definition = |kind: &str| kinds::built_in(kind).is_some_and(|kind| kind.answers_to(DEFINITION));
        let learners = lab.learner.creates.iter().filter(|selector| is_definition(&selector.kind));
        let mut named: Vec<Kind> = learners.filter_map(|selector| named_by(selector.name.as_ref()?)).collect();
        let scripts = lab.scripts().into_iter().map(|(_, script)| script);
        let text = crate::text::joined(scripts.chain(lab.files.values()), "\n").to_lowercase();
        let mut words = HashSet::new();
        if !named.is_empty() || text.contains(DEFINITION) {
            words.extend(text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').map(str::to_owned));
        }
        named.extend(objects().filter(|object| object.kind().eq_ignore_ascii_case(DEFINITION)).map(Kind::defined_by));
        // An operator that may write definitions, or an aggregated API, adds kinds that the lab never spells out.
        let adds_kinds = |object: &Object| match object.kind() {
            "ClusterRole" => object["rules"].to_string().contains(DEFINITION),
            kind => kind == "APIService",
        };
        let fetches = has_fetch(&text) || objects().any(adds_kinds);
        Self { named, words, fetches }
    }

    /// Whether the lab defines the kind that a check calls `written`, such as `widget` or `widgets.example.com`.
    pub fn defines(&self, written: &str) -> bool {
        let written = written.to_lowercase();
        let name = written.split('.').next().unwrap_or_default();
        let in_plural = written.replacen(name, &plural(name), 1);
        self.named.iter().any(|kind| kind.answers_to(&written) || kind.answers_to(&in_plural))
            || self.words.contains(name)
            || self.fetches && !kinds::is_slip(&written)
    }
}
