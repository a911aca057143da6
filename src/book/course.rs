//! Puts each lab under the chapter that names it in a line `<!-- labs: ID ID -->`.

use super::html::{self, escape};
use super::{lab_page, source};
use crate::catalog::Listed;
use crate::error::{Error, Result};

/// This chapter takes the labs that no other names, and is left out when there are none.
const OTHER_LABS: &str = "course/more-labs.md";

pub struct Page {
    /// The page's path within `book/src`.
    pub path: String,
    pub markdown: String,
}

/// The path that a line of `SUMMARY.md` links to.
fn linked(line: &str) -> Option<&str> {
    line.rsplit_once("](")?.1.strip_suffix(')')
}

/// The written pages, as path and text.
pub fn chapters() -> impl Iterator<Item = (&'static str, &'static str)> {
    source("SUMMARY.md").unwrap_or_default().lines().filter_map(linked).filter_map(|path| Some((path, source(path)?)))
}

fn lab_line(line: &str) -> Option<&str> {
    line.strip_prefix("<!-- labs:")?.strip_suffix("-->")
}

pub fn labs_named(chapter: &str) -> impl Iterator<Item = &str> {
    chapter.lines().filter_map(lab_line).flat_map(str::split_whitespace)
}

/// Every page as mdBook is to read it, `SUMMARY.md` included.
pub fn pages(labs: &[Listed]) -> Result<Vec<Page>> {
    let home = |lab: &Listed| {
        chapters().find(|(_, text)| labs_named(text).any(|id| id == lab.id())).map_or(OTHER_LABS, |(path, _)| path)
    };
    let mut pages = Vec::new();
    let mut summary = String::new();
    for line in source("SUMMARY.md").unwrap_or_default().lines() {
        let own: Vec<&Listed> = labs.iter().filter(|lab| Some(home(lab)) == linked(line)).collect();
        if own.is_empty() && linked(line) == Some(OTHER_LABS) {
            continue;
        }
        summary += &format!("{line}\n");
        let Some(path) = linked(line) else { continue };
        let text = source(path).ok_or_else(|| Error::environment(format!("the book has no page {path}")))?;
        pages.push(Page { path: path.to_owned(), markdown: chapter(path, text, &own) });
        for lab in own {
            // mdBook puts a page's name into its search results as HTML.
            let name = escape(&lab.file.header.title.replace('<', "‹").replace('>', "›").replace('\n', " "));
            let path = format!("labs/{}.md", lab.id());
            summary += &format!("  - [Lab: {name}]({path})\n");
            pages.push(Page { path, markdown: lab_page::write(lab)? });
        }
    }
    pages.push(Page { path: "SUMMARY.md".to_owned(), markdown: summary });
    Ok(pages)
}

fn chapter(path: &str, text: &str, labs: &[&Listed]) -> String {
    let row = |lab: &&Listed| {
        let id = lab.id();
        let header = &lab.file.header;
        format!("| [{}](../labs/{id}.md) | {} | `podlab run {id}` |\n", escape(&header.title), header.minutes)
    };
    let table =
        format!("| Lab | Minutes | Start it with |\n|---|--:|---|\n{}", labs.iter().map(row).collect::<String>());
    let lines: Vec<&str> = text.lines().map(|line| lab_line(line).map_or(line, |_| &table)).collect();
    html::enrich(&lines.join("\n"), path.rsplit_once('/').map_or("", |(folder, _)| folder))
}
