//! Mutates the built-in labs and their manifests. `PROPTEST_CASES` makes a longer run.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{LabFile, SourceFile, lint};
use crate::check::{Baseline, Scene, World};
use crate::error::{Error, ErrorKind};

/// What means something to YAML, to Tera, or to one of the parsers within.
const SPLINTERS: &[&str] = &[
    "",
    " ",
    "\n",
    "\t",
    "\r",
    "\0",
    "\u{a0}",
    "\u{feff}",
    "é",
    "漢",
    "\"",
    "'",
    ":",
    ": ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    ",",
    "#",
    "|",
    ">",
    "&a ",
    "*a",
    "<<: ",
    "!!binary ",
    "---\n",
    "{{",
    "}}",
    "{% if x %}",
    "{{ 1 // 0 }}",
    "{{ 2 ** 999 }}",
    "null",
    "true",
    "~",
    "0",
    "-1",
    "0x",
    ".nan",
    "1e999",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "99999999999999999999",
    "%",
    "Ei",
    "ns",
    "y",
    "/",
    "..",
    "[?@.",
    "[*]",
    "(",
    "\\",
    " -l ",
    "=",
    "!",
];

fn read(path: &std::path::Path) -> String {
    std::fs::read_to_string(path).unwrap_or_default()
}

static LABS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let tracks = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/labs")).unwrap().flatten();
    let mut labs: Vec<String> =
        tracks.flat_map(|track| track.path().read_dir().unwrap()).map(|lab| read(&lab.unwrap().path())).collect();
    labs.sort();
    labs
});

#[derive(Debug, Clone)]
enum Mutation {
    /// Replaces so many characters, anywhere.
    Splice(Index, usize, &'static str),
    /// Replaces one word or number, which mostly leaves good YAML for the later stages to meet.
    Reword(Index, &'static str),
    /// Replaces one line with another.
    Graft(Index, Index),
}

fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let one = prop_oneof![
        (any::<Index>(), 0usize..9, select(SPLINTERS)).prop_map(|(at, cut, junk)| Mutation::Splice(at, cut, junk)),
        (any::<Index>(), select(SPLINTERS)).prop_map(|(at, junk)| Mutation::Reword(at, junk)),
        any::<(Index, Index)>().prop_map(|(to, from)| Mutation::Graft(to, from)),
    ];
    proptest::collection::vec(one, 0..3)
}

fn mutate(text: String, mutation: &Mutation) -> String {
    static VALUE: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r"(?m): ([\w./%-]+)[,}\n]|\b(\d+)").unwrap());
    match mutation {
        Mutation::Splice(at, cut, junk) => {
            let at = at.index(text.chars().count() + 1);
            text.chars().take(at).chain(junk.chars()).chain(text.chars().skip(at + cut)).collect()
        }
        Mutation::Reword(at, junk) => {
            let values: Vec<_> = VALUE.captures_iter(&text).filter_map(|found| found.get(1).or(found.get(2))).collect();
            let Some(value) = values.get(at.index(values.len().max(1))) else { return text };
            format!("{}{junk}{}", &text[..value.start()], &text[value.end()..])
        }
        Mutation::Graft(to, from) => {
            let mut lines: Vec<&str> = text.split('\n').collect();
            *to.get_mut(&mut lines) = *from.get(&text.split('\n').collect::<Vec<_>>());
            lines.join("\n")
        }
    }
}

/// Every mistake that `lint` finds. A lab that it can render is judged too, on an empty cluster, where it must not panic.
fn mistakes(lab: &str, of_manifests: &[Mutation]) -> Vec<Error> {
    let file = match LabFile::parse(SourceFile::new("lab.yaml", lab)) {
        Ok(file) => file,
        Err(error) => return vec![error],
    };
    let manifests = |name: &str| {
        let text = read(
            &std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("manifests").join(name.replace(['/', '\0'], "")),
        );
        Ok(SourceFile::new("manifest.yaml", &of_manifests.iter().fold(text, mutate)))
    };
    if let Ok(rendered) = file.render(0, &super::Facts::example(&file.header.needs), &manifests) {
        let (lab, world, baseline) = (rendered.lab().unwrap(), World::default(), Baseline::new());
        for (_, check) in lab.steps.iter().flat_map(super::Step::graded) {
            drop((check.says(), check.expected(), check.judge(&Scene::new(&world, &baseline))));
        }
    }
    let linted = lint(&file, &manifests, &|_| true);
    [linted.problems, linted.warnings].concat()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_mutated_lab_is_accepted_or_refused_with_a_place(lab: Index, of_lab in mutations(), of_manifests in mutations()) {
        static PLACED: LazyLock<regex::Regex> = LazyLock::new(|| regex::Regex::new(r"^(lab|manifest)\.yaml:\d+:\d+: \S").unwrap());
        let text = of_lab.iter().fold(lab.get(&LABS).clone(), mutate);
        for mistake in mistakes(&text, &of_manifests) {
            prop_assert!(mistake.kind == ErrorKind::Input && PLACED.is_match(&mistake.cause), "{}", mistake);
        }
    }
}
