//! Imports point down the table of layers, and never run in a circle, between modules or between the files of one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// From the top down. A module may import those of its own layer and of the layers below.
const LAYERS: [&str; 9] = [
    "cli tui web ui report book",
    "tutor",
    "verify exam class import",
    "engine",
    "provider addon",
    "cluster store catalog image",
    "lab",
    "check diagnose explain changes",
    "crypto error network object paths pod process progress pty quantity remedy text wait",
];

/// The path of a module or an item, such as `["lab", "file"]`. That of the crate's root is empty.
type ItemPath = Vec<String>;
type Graph = BTreeMap<String, BTreeSet<String>>;

/// What one file names, as it is written there.
#[derive(Default)]
struct File {
    /// Each `use`, by the name that it brings in.
    imports: BTreeMap<String, ItemPath>,
    /// The paths that the file's code relies on. What it only passes on with `pub use` is not among them.
    used: Vec<ItemPath>,
}

/// Every file of a crate but its tests, by the path of its module.
struct Crate(BTreeMap<ItemPath, File>);

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

fn split(path: &str) -> ItemPath {
    path.split("::").map(|part| part.trim().to_owned()).collect()
}

/// The paths of a `use`, with its braces multiplied out.
fn expand(tree: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut prefixes = vec![String::new()];
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let path = format!("{}{}", prefixes.last().unwrap(), piece.trim_matches(['{', '}', ',', ' ', '\n']));
        if piece.ends_with('{') {
            prefixes.push(path);
            continue;
        }
        paths.extend((!path.ends_with("::") && !path.is_empty()).then(|| path.replace("::self", "")));
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

impl Crate {
    /// `source_of` gives the text of a module's file.
    fn read(source_of: impl Fn(&[String]) -> String) -> Self {
        let prose = regex(r###"//.*|(?s:\br##".*?"##|\br#".*?"#|\br".*?"|"(\\.|[^"\\])*")|'(\\.|[^'\\])'"###);
        let tests = regex(r"(?m)^#\[cfg\(test\)\]\n(.*;$|(?s:.*?)^\})");
        let modules = regex(r"\bmod (\w+);");
        let uses = regex(r"(pub\S* )?\buse ([^;]+);");
        let paths = regex(r"\w+(::\w+)*");
        let mut files = BTreeMap::new();
        let mut unread = vec![ItemPath::new()];
        while let Some(module) = unread.pop() {
            let source = source_of(&module);
            let code = tests.replace_all(&prose.replace_all(&source, ""), "").into_owned();
            unread.extend(modules.captures_iter(&code).map(|found| [module.clone(), split(&found[1])].concat()));
            let body = uses.replace_all(&code, "");
            let mut file = File::default();
            for found in uses.captures_iter(&code) {
                for import in expand(&found[2]) {
                    let path = split(import.split(" as ").next().unwrap());
                    // A trait is used without being named.
                    file.used.extend(found.get(1).is_none().then(|| path.clone()));
                    file.imports.insert(import.rsplit([':', ' ']).next().unwrap().to_owned(), path);
                }
            }
            let is_type_or_path = |path: &&str| path.contains("::") || path.starts_with(char::is_uppercase);
            file.used.extend(paths.find_iter(&body).map(|found| found.as_str()).filter(is_type_or_path).map(split));
            files.insert(module, file);
        }
        Self(files)
    }

    /// The module that defines the item which `module` calls `path`, through any re-exports. `None` for a module itself.
    fn definer(&self, module: &[String], path: &[String]) -> Option<ItemPath> {
        let (first, rest) = path.split_first()?;
        let child = [module, &path[..1]].concat();
        match (first.as_str(), self.0[module].imports.get(first)) {
            ("crate", _) => self.definer(&[], rest),
            ("self", _) => self.definer(module, rest),
            ("super", _) => self.definer(module.split_last()?.1, rest),
            _ if self.0.contains_key(&child) => self.definer(&child, rest),
            (_, Some(import)) if import[0] != *first => self.definer(module, &[import, rest].concat()),
            _ => Some(module.to_vec()),
        }
    }

    fn imports_between_files(&self) -> Graph {
        let of_file = |(module, file): (&ItemPath, &File)| {
            let definers = file.used.iter().filter_map(|path| self.definer(module, path));
            (module.join("::"), definers.filter(|other| other != module).map(|other| other.join("::")).collect())
        };
        self.0.iter().map(of_file).collect()
    }

    /// For each file, the other top-level modules that it names, whoever defines what it takes from them.
    fn modules_named(&self) -> impl Iterator<Item = (&ItemPath, BTreeSet<String>)> {
        self.0.iter().filter(|(module, _)| !module.is_empty()).map(|(module, file)| {
            let top_of = |path: &ItemPath| {
                let to_root = if path[0] == "crate" { 1 } else { path.iter().take_while(|it| *it == "super").count() };
                path.get(to_root).filter(|_| path[0] == "crate" || to_root == module.len()).cloned()
            };
            let named = file.used.iter().chain(file.imports.values()).filter_map(top_of);
            (module, named.filter(|other| *other != module[0]).collect())
        })
    }

    fn imports_between_modules(&self) -> Graph {
        let mut graph = Graph::new();
        self.modules_named().for_each(|(module, named)| graph.entry(module[0].clone()).or_default().extend(named));
        graph
    }

    fn upward_imports(&self) -> Vec<String> {
        let layer = |module: &str| {
            let found = LAYERS.iter().position(|layer| layer.split(' ').any(|known| known == module));
            found.unwrap_or_else(|| panic!("the module `{module}` is in no layer"))
        };
        let mut faults = Vec::new();
        for (module, named) in self.modules_named() {
            let own = layer(&module[0]);
            let above = named.iter().filter(|other| layer(other) < own);
            faults.extend(above.map(|other| format!("{} -> {other}", module.join("::"))));
        }
        faults
    }
}

/// For each node on a circle, a shortest such circle, unless that has been given already.
fn circles(graph: &Graph) -> Vec<String> {
    let shortest_from = |start: &String| {
        let mut ways = std::collections::VecDeque::from([vec![start.clone()]]);
        let mut seen = BTreeSet::new();
        while let Some(way) = ways.pop_front() {
            for next in graph.get(way.last().unwrap()).into_iter().flatten().filter(|next| seen.insert(*next)) {
                if next == start {
                    return Some(way);
                }
                ways.push_back([&way[..], std::slice::from_ref(next)].concat());
            }
        }
        None
    };
    let mut given = BTreeSet::new();
    let new = graph.keys().filter_map(shortest_from).filter(|circle| given.insert(BTreeSet::from_iter(circle.clone())));
    new.map(|circle| format!("{} -> {}", circle.join(" -> "), circle[0])).collect()
}

fn podlab() -> Crate {
    Crate::read(|module| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module.join("/"));
        let files = [path.with_extension("rs"), path.join("mod.rs"), path.join("lib.rs")];
        files.iter().find_map(|file| std::fs::read_to_string(file).ok()).unwrap()
    })
}

#[test]
fn imports_point_down_the_layers_and_run_in_no_circle() {
    let podlab = podlab();
    let between_files = podlab.imports_between_files();
    assert!(between_files["store::sites"].contains("cluster::target"), "the imports were not read");

    let faults =
        [podlab.upward_imports(), circles(&podlab.imports_between_modules()), circles(&between_files)].concat();

    assert!(faults.is_empty(), "these imports point up, or run in a circle:\n{}", faults.join("\n"));
}

#[test]
fn an_import_is_found_through_braces_aliases_and_re_exports_and_not_in_tests_or_prose() {
    let example = Crate::read(|module| {
        let source = match module.join("::").as_str() {
            "" => "mod lab; mod store; mod provider;",
            "lab" => "mod file; mod warnings;\npub use self::{file::Rendered, warnings::Warning};",
            "lab::file" => "use super::{self as parent};\nfn f(_: parent::Warning) {}",
            "lab::warnings" => {
                "use crate::lab::Rendered;\n// crate::store::Site\nconst A: &str = \"crate::store::Site\";"
            }
            "store" => "fn f(_: crate::provider::Target) {}",
            _ => "use crate::{lab::{Warning}, store};\n#[cfg(test)]\nmod tests {\n    use crate::cli::App;\n}",
        };
        source.to_owned()
    });

    assert_eq!(example.upward_imports(), ["store -> provider"]);
    assert_eq!(circles(&example.imports_between_modules()), ["provider -> store -> provider"]);
    assert_eq!(circles(&example.imports_between_files()), ["lab::file -> lab::warnings -> lab::file"]);
}
