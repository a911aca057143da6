//! HTML to put into Markdown. It is always one line, so that no blank line hands part of it back to Markdown.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::source;
use crate::explain::explain;
use crate::lab::Pictures;

const SHELL_LANGUAGES: [&str; 5] = ["", "sh", "bash", "shell", "console"];

/// Text that is safe in Markdown, in HTML and in an attribute.
pub fn escape(text: &str) -> String {
    let is_markup = |c: char| c == '\n' || c.is_ascii_punctuation() && !",./=".contains(c);
    text.chars().map(|c| if is_markup(c) { format!("&#{};", u32::from(c)) } else { c.to_string() }).collect()
}

/// A code span, or a block in a shell's language.
pub struct Snippet {
    pub text: String,
    pub is_block: bool,
    range: Range<usize>,
}

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
}

pub fn snippets(markdown: &str) -> Vec<Snippet> {
    let mut found = Vec::new();
    let mut block = None;
    for (event, range) in parse(markdown).into_offset_iter() {
        match (event, &mut block) {
            (Event::Code(text), _) => found.push(Snippet { text: text.to_string(), is_block: false, range }),
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _)
                if SHELL_LANGUAGES.contains(&&*language) =>
            {
                block = Some(Snippet { text: String::new(), is_block: true, range });
            }
            (Event::Text(text), Some(block)) => block.text += &text,
            (Event::End(TagEnd::CodeBlock), _) => found.extend(block.take()),
            _ => {}
        }
    }
    found
}

/// Shell text in which each piece of a known command carries its explanation.
pub fn command(text: &str, is_block: bool) -> String {
    let text = text.trim_end();
    let mut html = String::new();
    let mut done = 0;
    for piece in explain(text) {
        html += &format!(
            r#"{}<span class="piece" data-role="{}" data-meaning="{}">{}</span>"#,
            escape(&text[done..piece.span.start]),
            piece.role,
            escape(piece.says()),
            escape(&text[piece.span.clone()]),
        );
        done = piece.span.end;
    }
    // The highlighter would split the pieces.
    let code = format!(r#"<code class="command nohighlight">{html}{}</code>"#, escape(&text[done..]));
    if is_block { format!("<pre>{code}</pre>") } else { code }
}

impl Snippet {
    /// The snippet as HTML, if it has a command to explain. The bare word `kubectl` is no command.
    fn explained(&self) -> Option<String> {
        (explain(&self.text).len() > 1).then(|| command(&self.text, self.is_block))
    }
}

/// One of the book's own pages, with its commands explained and its diagrams inline, where they take on the theme.
pub fn enrich(markdown: &str, folder: &str) -> String {
    let commands = snippets(markdown).into_iter().filter_map(|snippet| Some((snippet.explained()?, snippet.range)));
    let diagrams = parse(markdown).into_offset_iter().filter_map(|(event, range)| match event {
        Event::Start(Tag::Image { dest_url, .. }) if dest_url.ends_with(".svg") => {
            let svg = source(&format!("{folder}/{dest_url}"))?.replace('\n', " ");
            Some((format!(r#"<figure class="diagram">{svg}</figure>"#), range))
        }
        _ => None,
    });
    let mut changes: Vec<_> = commands.chain(diagrams).collect();
    changes.sort_by_key(|(_, range)| range.start);
    let mut page = String::new();
    let mut done = 0;
    for (html, range) in changes {
        // Code in a diagram's description has gone with the description.
        let Some(before) = markdown.get(done..range.start) else { continue };
        page.extend([before, &html]);
        done = range.end;
    }
    page + &markdown[done..]
}

/// Markdown from a lab file, which anyone may have written: its HTML stays text, and it can load and run nothing.
pub fn untrusted(markdown: &str) -> String {
    illustrated(markdown, &Pictures::default())
}

/// As `untrusted`, but it shows the lab's own pictures. Any other picture is replaced by its description.
pub fn illustrated(markdown: &str, pictures: &Pictures) -> String {
    let snippets = snippets(markdown);
    let mut events = Vec::new();
    let mut in_replaced_block = false;
    let mut links = Vec::new();
    let mut images = Vec::new();
    for (event, range) in parse(markdown).into_offset_iter() {
        let explained = || snippets.iter().find(|snippet| snippet.range == range)?.explained();
        events.push(match event {
            _ if in_replaced_block => {
                in_replaced_block = event != Event::End(TagEnd::CodeBlock);
                continue;
            }
            Event::Code(_) | Event::Start(Tag::CodeBlock(_))
                if let Some(html) = explained().filter(|_| images.is_empty()) =>
            {
                in_replaced_block = matches!(event, Event::Start(_));
                Event::InlineHtml(html.into())
            }
            // mdBook would offer to send a block of Rust to the playground.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                if !["yaml", "json"].contains(&&*language) =>
            {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                let address = pictures.address(&dest_url);
                images.push(address.is_some());
                let Some(address) = address else { continue };
                Event::Start(Tag::Image { link_type, dest_url: address.into(), title, id })
            }
            Event::End(TagEnd::Image) if images.pop() != Some(true) => continue,
            Event::Start(Tag::Link { ref dest_url, .. }) => {
                let is_web = dest_url.starts_with("https://") || dest_url.starts_with("http://");
                links.push(is_web);
                if is_web { event } else { continue }
            }
            Event::End(TagEnd::Link) if links.pop() != Some(true) => continue,
            event => event,
        });
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    format!("<div>{}</div>", html.replace('\r', "").replace('\n', "&#10;"))
}
