use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::{Pages, course, html, source};
use crate::catalog::{Catalog, Listed};
use crate::explain::explain;
use crate::text::joined;

fn built_in() -> Vec<Listed> {
    Catalog::open(None).unwrap().course().unwrap()
}

fn unexplained(place: &str, script: &str) -> Vec<String> {
    let unknown = explain(script).into_iter().filter(|piece| piece.meaning.is_none());
    unknown.map(|piece| format!("{place}: {} `{}` in: {}", piece.role, piece.text, script.trim())).collect()
}

fn assert_none(problems: impl IntoIterator<Item = String>, advice: &str) {
    let problems: BTreeSet<String> = problems.into_iter().collect();
    assert!(problems.is_empty(), "{advice}:\n{}", joined(problems, "\n"));
}

/// The shell text that a lab shows to a learner.
fn shown(listed: &Listed, seed: u32) -> Vec<String> {
    let lab = listed.example(seed).unwrap();
    let mut prose = vec![lab.debrief];
    let mut scripts = Vec::new();
    for step in lab.steps {
        prose.extend(step.graded().flat_map(|(_, check)| [check.says(), check.explain.clone().unwrap_or_default()]));
        prose.extend(step.hints.into_iter().map(|hint| hint.0.text).chain([step.text]));
        scripts.extend(step.solutions.into_iter().map(|solution| solution.0.run));
    }
    prose.iter().flat_map(|text| html::snippets(text)).map(|snippet| snippet.text).chain(scripts).collect()
}

#[test]
fn every_command_that_a_lab_shows_is_explained() {
    let mut problems = Vec::new();
    for lab in built_in() {
        let scripts: Vec<String> = (0..3).flat_map(|seed| shown(&lab, seed)).collect();
        // A task on a node can be solved with none of the tools.
        let is_command = |script: &String| explain(script).len() > 1 || script.starts_with("ssh ");
        assert!(scripts.iter().any(is_command), "no command was found in {}", lab.id());
        problems.extend(scripts.iter().flat_map(|script| unexplained(lab.id(), script)));
    }
    assert_none(problems, "add these to src/explain/vocabulary/");
}

#[test]
fn every_command_in_the_book_is_explained() {
    let snippets = course::chapters().flat_map(|(path, text)| html::snippets(text).into_iter().map(move |s| (path, s)));
    let problems = snippets.flat_map(|(path, snippet)| unexplained(path, &snippet.text));
    assert_none(problems, "add these to src/explain/vocabulary/");
}

#[test]
fn every_built_in_lab_is_in_exactly_one_chapter() {
    let mut named: Vec<&str> = course::chapters().flat_map(|(_, text)| course::labs_named(text)).collect();
    let labs = built_in();
    let mut ids: Vec<&str> = labs.iter().map(Listed::id).collect();
    named.sort_unstable();
    ids.sort_unstable();
    assert_eq!(named, ids, "the `<!-- labs: … -->` lines in book/src/course/ must name each lab once");
}

#[test]
fn the_curriculums_table_has_each_task_once_for_each_of_its_topics() {
    let page = source("cka/tasks.md").unwrap();
    for lab in built_in().iter().filter(|lab| lab.entry.track == "cka") {
        assert_eq!(page.matches(&format!("[{}]", lab.id())).count(), lab.file.header.topics.len(), "{}", lab.id());
    }
}

fn html_files(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path().canonicalize().unwrap()) {
        if path.is_dir() {
            found.extend(html_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "html") {
            found.insert(path.clone(), fs::read_to_string(path).unwrap());
        }
    }
    found
}

#[test]
fn every_link_and_anchor_leads_somewhere_and_nothing_loads_from_the_network() {
    let cache = tempfile::tempdir().unwrap();
    let labs = built_in();
    let pages = Pages::render(&labs, cache.path()).unwrap();
    let pages = html_files(&pages.pages());
    assert!(pages.len() > labs.len() + course::chapters().count());
    let link = Regex::new(r#"<(\w+)\b[^<>]*? (?:href|src)="([^"]*)""#).unwrap();
    let mut broken = Vec::new();
    for (page, text) in &pages {
        for (_, [tag, url]) in link.captures_iter(text).map(|found| found.extract()) {
            let (file, anchor) = url.split_once('#').unwrap_or((url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = |text: &String| text.contains(&format!(r#" id="{anchor}""#));
            let leads_somewhere = match target.canonicalize() {
                _ if url.contains("//") => tag == "a",
                Ok(target) => anchor.is_empty() || pages.get(&target).is_some_and(has_anchor),
                Err(_) => false,
            };
            broken.extend((!leads_somewhere).then(|| format!("{}: {url}", page.display())));
        }
    }
    assert_none(broken, "these lead nowhere");
}

#[test]
fn a_lab_from_a_folder_gets_a_page_on_which_its_text_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let markup =
        "<script>mine()</script> <img src=x onerror=mine()> [a](javascript:mine()) ![b](http://localhost/mine)";
    let lab = serde_json::json!({
        "format": 1, "title": markup, "domain": "d", "minutes": 1,
        "debrief": format!("{markup}\n\n<div onclick=mine()>\n\n`kubectl logs '\"><img/src=x>'`"),
        "steps": [{"id": "one", "text": markup, "hints": [markup], "checks": [{"ask": markup, "answer": markup}]}],
    });
    crate::paths::write_private(&folder.path().join("labs/own/extra.yaml"), lab.to_string()).unwrap();
    let lab = Catalog::open(Some(folder.path())).unwrap().find("extra").unwrap();
    let pages = Pages::render(&[lab], folder.path()).unwrap();

    let read = |path: &str| fs::read_to_string(pages.pages().join(path)).unwrap();
    assert!(read("course/more-labs.html").contains(r#"href="../labs/extra.html""#));
    assert!(read("labs/extra.html").contains("<details><summary>Hint 1</summary>"));
    assert!(read("labs/extra.html").contains("&lt;script&gt;mine()"));
    let live = Regex::new(r#"<script>mine|<img|<div onclick|(href|src)="(javascript:|http:..localhost)"#).unwrap();
    // Within an attribute's quotes, `<` opens no tag.
    let meanings = Regex::new(r#"data-meaning="[^"]*""#).unwrap();
    for page in ["labs/extra.html", "course/more-labs.html", "toc.html"] {
        let text = meanings.replace_all(&read(page), "").into_owned();
        assert_eq!(live.find(&text).map(|found| found.as_str()), None, "in {page}");
    }
}

#[test]
fn an_export_replaces_an_earlier_one_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let pages = Pages::render(&built_in()[..1], folder.path()).unwrap();
    let out = folder.path().join("out");
    pages.export(&out).unwrap();
    fs::write(out.join("course/stale.html"), "").unwrap();
    fs::write(out.join("CNAME"), "").unwrap();
    pages.export(&out).unwrap();
    let exists = ["index.html", "course/stale.html", "CNAME"].map(|name| out.join(name).exists());
    assert_eq!(exists, [true, false, true]);

    assert!(pages.export(folder.path()).unwrap_err().cause.ends_with("already holds other files"));
    assert!(pages.export(&out.join("CNAME")).unwrap_err().cause.ends_with("is a file"));
}
