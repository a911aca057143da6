//! A file's text, and errors that point into it.

use std::fmt::Display;

use serde_saphyr::granit_parser::{Event, Parser};

use crate::error::Error;

#[derive(Debug, Clone)]
pub struct SourceFile {
    pub path: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Segment {
    Key(String),
    Index(usize),
}

/// The way from a document's root to one of its nodes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place(Vec<Segment>);

/// Something that is likely a mistake, and where it is.
pub type Warning = (Place, Error);

impl Place {
    pub fn at(key: &str) -> Self {
        Self::default().key(key)
    }

    pub fn key(&self, key: &str) -> Self {
        Self([self.0.as_slice(), &[Segment::Key(key.to_owned())]].concat())
    }

    pub fn index(&self, index: usize) -> Self {
        Self([self.0.as_slice(), &[Segment::Index(index)]].concat())
    }

    pub fn within(&self, path: &serde_path_to_error::Path) -> Self {
        path.iter().fold(self.clone(), |place, segment| match segment {
            serde_path_to_error::Segment::Seq { index } => place.index(*index),
            serde_path_to_error::Segment::Map { key } => place.key(key),
            _ => place,
        })
    }
}

impl SourceFile {
    pub fn new(path: impl Display, text: &str) -> Self {
        Self { path: path.to_string(), text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n") }
    }

    pub fn error_on_line(&self, line: impl Display, column: impl Display, cause: impl Display) -> Error {
        Error::input(format!("{}:{line}:{column}: {cause}", self.path))
    }

    /// Points at `place`, or at the nearest thing around it that the file spells out.
    pub fn error_at(&self, place: &Place, cause: impl Display) -> Error {
        let (line, column) = self.locate(&place.0);
        self.error_on_line(line, column, cause)
    }

    /// As `error_at`, for an error whose hints are to be kept.
    pub fn placed(&self, place: &Place, error: Error) -> Error {
        Error { hints: error.hints, ..self.error_at(place, error.cause) }
    }

    /// The line and column of the first key or item that is furthest along `sought`.
    fn locate(&self, sought: &[Segment]) -> (usize, usize) {
        let mut open = Vec::<Collection>::new();
        let mut deepest = 0;
        let mut position = (1, 1);
        for (event, span) in Parser::new_from_str(&self.text).map_while(Result::ok) {
            let (key, opened) = match event {
                Event::Scalar(text, ..) => (text.into_owned(), None),
                Event::Alias(..) => (String::new(), None),
                Event::SequenceStart(..) => (String::new(), Some(false)),
                Event::MappingStart(..) => (String::new(), Some(true)),
                Event::SequenceEnd | Event::MappingEnd => {
                    open.pop();
                    continue;
                }
                _ => continue,
            };
            open.last_mut().into_iter().for_each(|collection| collection.take_node(key.clone()));
            if open.len() > deepest && open.iter().map(|it| &it.at).eq(sought.iter().take(open.len())) {
                deepest = open.len();
                position = (span.start.line(), span.start.col() + 1);
            }
            open.extend(opened.map(|is_mapping| Collection { is_mapping, nodes: 0, at: Segment::Index(0) }));
        }
        position
    }
}

/// A mapping or a sequence that is being read.
struct Collection {
    is_mapping: bool,
    /// How many nodes have been read in it. In a mapping, keys and values take turns.
    nodes: usize,
    at: Segment,
}

impl Collection {
    fn take_node(&mut self, text: String) {
        match self.is_mapping {
            false => self.at = Segment::Index(self.nodes),
            true if self.nodes.is_multiple_of(2) => self.at = Segment::Key(text),
            true => {}
        }
        self.nodes += 1;
    }
}
