//! The book: its embedded sources, the pages that are generated for it, and a server for the result.

mod course;
mod html;
mod lab_page;
mod pages;
#[cfg(test)]
mod reference;
mod server;
#[cfg(test)]
mod tests;

pub use html::{escape, illustrated, untrusted};
pub use pages::{Pages, renderings_dir};
pub use server::Server;

static SOURCES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/book");

/// A file of `book/theme`.
pub fn theme_file(name: &str) -> &'static [u8] {
    SOURCES.get_file(format!("theme/{name}")).map_or(&[], include_dir::File::contents)
}

/// A file of `book/src`.
fn source(path: &str) -> Option<&'static str> {
    SOURCES.get_file(format!("src/{path}"))?.contents_utf8()
}
