//! Small tar archives, owned by root whoever builds them.

use std::io;

use include_dir::{Dir, DirEntry};
use tar::{Builder, EntryType, Header};

pub struct Archive(Builder<Vec<u8>>);

impl Archive {
    pub fn new() -> Self {
        Self(Builder::new(Vec::new()))
    }

    pub fn file(&mut self, path: &str, mode: u32, contents: impl AsRef<[u8]>) -> io::Result<()> {
        let contents = contents.as_ref();
        self.0.append_data(&mut header(EntryType::Regular, mode, contents.len()), path, contents)
    }

    pub fn folder(&mut self, path: &str, mode: u32) -> io::Result<()> {
        self.0.append_data(&mut header(EntryType::Directory, mode, 0), path, io::empty())
    }

    pub fn symlink(&mut self, path: &str, target: &str) -> io::Result<()> {
        self.0.append_link(&mut header(EntryType::Symlink, 0o777, 0), path, target)
    }

    /// Adds every file below `folder`. Scripts are executable.
    pub fn embedded(&mut self, folder: &Dir) -> io::Result<()> {
        folder.entries().iter().try_for_each(|entry| match entry {
            DirEntry::Dir(inner) => self.embedded(inner),
            DirEntry::File(file) => {
                let mode = if file.contents().starts_with(b"#!") { 0o755 } else { 0o644 };
                self.file(&file.path().to_string_lossy(), mode, file.contents())
            }
        })
    }

    pub fn finish(self) -> io::Result<Vec<u8>> {
        self.0.into_inner()
    }
}

fn header(kind: EntryType, mode: u32, size: usize) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size as u64);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(0);
    header
}
