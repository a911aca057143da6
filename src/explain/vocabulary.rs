//! Everything that podlab knows about the words of commands, from the files in `vocabulary/`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// The files hold different keys of one document.
const SOURCE: &str = concat!(
    include_str!("vocabulary/resources.yaml"),
    include_str!("vocabulary/values.yaml"),
    include_str!("vocabulary/fields.yaml"),
    include_str!("vocabulary/shell.yaml"),
);

const TOOLS: [(&str, &str); 5] = [
    ("kubectl", concat!(include_str!("vocabulary/kubectl/verbs.yaml"), include_str!("vocabulary/kubectl/flags.yaml"))),
    ("helm", include_str!("vocabulary/helm.yaml")),
    ("kubeadm", include_str!("vocabulary/kubeadm.yaml")),
    ("etcdctl", include_str!("vocabulary/etcdctl.yaml")),
    ("etcdutl", include_str!("vocabulary/etcdutl.yaml")),
];

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::read().unwrap_or_default());

pub type Meanings = BTreeMap<String, String>;
pub type Fields = BTreeMap<String, Field>;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    /// The programs whose commands are taken apart.
    #[serde(skip)]
    pub tools: BTreeMap<&'static str, Tool>,
    pub resources: Vec<Resource>,
    /// The fields of each type, by a kind's name or by the type's name in `Field::Typed`.
    pub types: BTreeMap<String, Fields>,
    values: BTreeMap<String, Meanings>,
    pub operators: Meanings,
    pub runners: BTreeMap<String, Runner>,
    pub programs: Meanings,
    /// The meanings of other programs' arguments, by the word alone or by `program word`.
    pub arguments: Meanings,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub means: String,
    pub verbs: BTreeMap<String, Verb>,
    pub flags: Vec<Flag>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verb {
    pub means: String,
    /// What its operands are, in order.
    #[serde(default)]
    pub takes: Vec<Operand>,
    /// Whether the last operand may be given several times.
    #[serde(default)]
    pub repeats: bool,
    /// What its `key=value` and `key-` operands are.
    pub sets: Option<Setting>,
    /// What it makes or prints, where its operands do not say.
    pub kind: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operand {
    /// `TYPE NAME…` or `TYPE/NAME…`
    Objects,
    /// `POD` or `TYPE/NAME`
    Pod,
    /// `POD`, `pod/NAME` or `node/NAME`
    Debugged,
    Node,
    SigningRequest,
    /// A ServiceAccount's name, after any one object that it is for.
    Account,
    NewName,
    Field,
    ApiVerb,
    Ports,
    File,
    /// Its meaning, with `{}` for the word.
    #[serde(untagged)]
    Text(String),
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
    pub names: Vec<String>,
    /// The verbs that have it, where `set *` stands for `set env` and the like. With none, every verb has it.
    #[serde(default, rename = "for")]
    pub verbs: Vec<String>,
    /// The verbs that lack the flag, although a pattern in `verbs` covers them.
    #[serde(default)]
    but: Vec<String>,
    pub means: String,
    /// How the flag's value is written. A flag that takes none is a switch.
    pub value: Option<Syntax>,
    /// What a text, a number or an entry of a list means, with `{}` for it.
    pub reads: Option<String>,
    /// The values that have a meaning of their own.
    #[serde(default)]
    pub choices: Meanings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Syntax {
    Text,
    Number,
    /// Texts with commas between.
    List,
    Choice,
    /// Its choice must follow `=`, and may be left out.
    OptionalChoice,
    Output,
    Selector,
    FieldSelector,
    Quantities,
    /// A quota's totals.
    Caps,
    Path,
    Patch,
    /// Manifests to read.
    File,
    Resources,
    Subresource,
    ApiVerbs,
    Awaited,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    pub kind: String,
    /// Its plural and its short names. A closing `*` stands for any ending.
    pub also: Vec<String>,
    pub means: String,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Field {
    Plain(String),
    /// Its type, and its meaning.
    Typed(String, String),
    /// Its meaning, and those of its values.
    Fixed(String, Meanings),
}

/// A program that runs another, such as `sudo` or `xargs`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Runner {
    pub means: String,
    #[serde(default)]
    pub operands: usize,
    #[serde(default)]
    pub flags_with_values: Vec<String>,
}

impl Flag {
    pub fn takes_next_word(&self) -> bool {
        self.value.is_some_and(|value| value != Syntax::OptionalChoice)
    }
}

impl Tool {
    pub fn flag(&self, verb: &str, name: &str) -> Option<&Flag> {
        let covers = |listed: &String| listed.strip_suffix('*').map_or(listed == verb, |first| verb.starts_with(first));
        let mut named = self.flags.iter().filter(|flag| flag.names.iter().any(|known| known == name));
        named.find(|flag| flag.verbs.is_empty() || flag.verbs.iter().any(covers) && !flag.but.iter().any(covers))
    }
}

impl Vocabulary {
    pub fn read() -> Result<Self, serde_saphyr::Error> {
        let tools = TOOLS.into_iter().map(|(name, source)| Ok((name, serde_saphyr::from_str(source)?)));
        Ok(Self { tools: tools.collect::<Result<_, serde_saphyr::Error>>()?, ..serde_saphyr::from_str(SOURCE)? })
    }

    /// `k` is kubectl's usual alias.
    pub fn tool(&self, program: &str) -> Option<&Tool> {
        self.tools.get(if program == "k" { "kubectl" } else { program })
    }

    pub fn resource(&self, name: &str) -> Option<&Resource> {
        // A built-in group may follow, as in `deployments.apps`. Any other group makes it another resource.
        let is_built_in = |group: &str| {
            ["apps", "batch", "policy"].contains(&group) || group.ends_with(".k8s.io") && group != "metrics.k8s.io"
        };
        let name = name.split_once('.').filter(|(_, group)| is_built_in(group)).map_or(name, |(name, _)| name);
        let fits = |known: &String| {
            known.strip_suffix('*').map_or(known.eq_ignore_ascii_case(name), |start| name.starts_with(start))
        };
        self.resources.iter().find(|resource| resource.also.iter().chain([&resource.kind]).any(fits))
    }

    /// The meaning of one of a `set` of fixed words.
    pub fn value(&self, set: &str, word: &str) -> Option<&String> {
        self.values.get(set)?.get(word)
    }
}
