//! Everything that podlab knows about kubectl's words, from the files in `vocabulary/`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// The files hold different keys of one document.
pub const SOURCE: &str = concat!(
    include_str!("vocabulary/verbs.yaml"),
    include_str!("vocabulary/flags.yaml"),
    include_str!("vocabulary/resources.yaml"),
    include_str!("vocabulary/fields.yaml"),
    include_str!("vocabulary/shell.yaml"),
);

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| serde_saphyr::from_str(SOURCE).unwrap_or_default());

type Meanings = BTreeMap<String, String>;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Vocabulary {
    pub verbs: BTreeMap<String, Verb>,
    flags: Vec<Flag>,
    pub formats: Meanings,
    resources: Vec<Resource>,
    /// By `parent.name`, or by `name` wherever it stands.
    pub fields: Meanings,
    /// Fields whose keys the user chooses, with what such a key is.
    pub open_fields: Meanings,
    /// The fixed values of a field, by the field's name.
    pub values: BTreeMap<String, Meanings>,
    pub patch_keys: Meanings,
    pub operators: Meanings,
    pub programs: Meanings,
    /// By the word alone, or by `program word`.
    pub arguments: Meanings,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verb {
    pub means: String,
    /// What its operands are, in order. The last may repeat.
    #[serde(default)]
    pub takes: Vec<Operand>,
    /// What its `key=value` and `key-` operands are.
    pub sets: Option<Setting>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operand {
    /// `TYPE NAME…` or `TYPE/NAME…`
    Objects,
    /// `POD` or `TYPE/NAME`
    Pod,
    Node,
    SigningRequest,
    /// A ServiceAccount's name, after the one object that it is for.
    Account,
    Context,
    Cluster,
    NewName,
    Field,
    ApiVerb,
    Ports,
    File,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Setting {
    Label,
    Annotation,
    Taint,
    Variable,
    Image,
    Selector,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flag {
    names: Vec<String>,
    /// The verbs that have it, where `set *` stands for `set env` too. With none, every verb has it.
    #[serde(default, rename = "for")]
    verbs: Vec<String>,
    pub means: String,
    /// A flag without one is a switch.
    pub value: Option<Syntax>,
    /// What a value of the syntax `text` means, with `{}` for the value.
    pub reads: Option<String>,
    #[serde(default)]
    pub choices: Meanings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Syntax {
    Text,
    Number,
    Choice,
    /// Its choice must follow `=`, and may be left out.
    OptionalChoice,
    Output,
    Selector,
    FieldSelector,
    Quantities,
    Path,
    Patch,
    File,
    Resources,
    ApiVerbs,
    Awaited,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    pub kind: String,
    /// Its plural and its short names. A closing `*` stands for any ending.
    also: Vec<String>,
    pub means: String,
}

impl Vocabulary {
    pub fn flag(&self, verb: &str, name: &str) -> Option<&Flag> {
        let covers =
            |listed: &String| listed.strip_suffix(" *").map_or(listed == verb, |first| verb.starts_with(first));
        let mut named = self.flags.iter().filter(|flag| flag.names.iter().any(|known| known == name));
        named.find(|flag| flag.verbs.is_empty() || flag.verbs.iter().any(covers))
    }

    pub fn resource(&self, name: &str) -> Option<&Resource> {
        // A built-in group may follow, as in `deployments.apps`. Any other group makes it another resource.
        let is_built_in = |group: &str| ["apps", "batch", "policy"].contains(&group) || group.ends_with(".k8s.io");
        let name = name.split_once('.').filter(|(_, group)| is_built_in(group)).map_or(name, |(name, _)| name);
        let fits = |known: &String| {
            known.strip_suffix('*').map_or(known.eq_ignore_ascii_case(name), |start| name.starts_with(start))
        };
        self.resources.iter().find(|resource| resource.also.iter().chain([&resource.kind]).any(fits))
    }

    pub fn value(&self, field: &str, value: &str) -> Option<&String> {
        self.values.get(field)?.get(value)
    }
}
