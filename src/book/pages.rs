//! The rendered book, in a folder of the cache that lasts as long as it is needed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use mdbook_driver::MDBook;
use mdbook_driver::config::Config;
use tempfile::TempDir;

use super::{SOURCES, course};
use crate::catalog::Listed;
use crate::error::{Doing, Error, Result};
use crate::paths::{files_below, make_private_dir, remove_dir, write_private};

/// Lists what an export wrote, which is all that the next export may remove.
const INVENTORY: &str = ".podlab-book";

pub struct Pages {
    folder: TempDir,
}

/// The folder of all renderings, including any that a killed podlab left.
pub fn renderings_dir(cache: &Path) -> PathBuf {
    cache.join("rendered-book")
}

impl Pages {
    pub fn render(labs: &[Listed], cache: &Path) -> Result<Self> {
        let pages = course::pages(labs)?;
        make_private_dir(&renderings_dir(cache))?;
        let rendered = Self { folder: TempDir::new_in(renderings_dir(cache)).doing("make a folder for the book")? };
        let root = rendered.folder.path().join("sources");
        make_private_dir(&root)?;
        SOURCES.extract(&root).doing("unpack the book")?;
        for page in pages {
            write_private(&root.join("src").join(page.path), page.markdown)?;
        }
        // `MDBook::load` would let MDBOOK_* variables name programs to run.
        let built = Config::from_disk(root.join("book.toml")).and_then(|mut config| {
            config.build.build_dir = rendered.pages();
            MDBook::load_with_config(&root, config)?.build()
        });
        built.map_err(|error| Error::environment(format!("could not render the book: {error:#}")))?;
        Ok(rendered)
    }

    pub fn pages(&self) -> PathBuf {
        self.folder.path().join("html")
    }

    pub fn export(&self, out: &Path) -> Result<()> {
        let activity = format!("write the book to {}", out.display());
        let earlier = fs::read_to_string(out.join(INVENTORY)).unwrap_or_default();
        let refuse =
            |cause: &str| Error::input(format!("{} {cause}", out.display())).hint("give --out a new or empty folder");
        if out.is_file() {
            return Err(refuse("is a file"));
        }
        fs::create_dir_all(out).doing(&activity)?;
        let present = names(out).doing(&activity)?;
        let fresh = names(&self.pages()).doing(&activity)?;
        if earlier.is_empty() && !present.is_empty() {
            return Err(refuse("already holds other files"));
        }
        for stale in present.iter().filter(|name| earlier.lines().any(|line| line == *name)).map(|name| out.join(name))
        {
            if stale.is_dir() { remove_dir(&stale)? } else { fs::remove_file(stale).doing(&activity)? }
        }
        fs::write(out.join(INVENTORY), fresh.join("\n")).doing(&activity)?;
        for file in files_below(&self.pages(), Path::new("")).doing(&activity)? {
            let copy = out.join(&file);
            fs::create_dir_all(copy.parent().unwrap_or(out)).doing(&activity)?;
            fs::copy(self.pages().join(file), copy).doing(&activity)?;
        }
        Ok(())
    }
}

fn names(folder: &Path) -> io::Result<Vec<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}
