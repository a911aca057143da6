//! Holds `page/types.d.ts` to the types that the pages are sent. `PODLAB_BLESS=1` writes it afresh.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use super::workspace::{PageReply, Screen, ToPage, Watched};
use crate::class::room::{Frame, Order};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/web/page/types.d.ts");
const HEADING: &str =
    "// Generated from the Rust types. `PODLAB_BLESS=1 cargo test --lib typescript` writes it afresh.\n";

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, (&'static str, String)>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return;
        }
        let rust_name = std::any::type_name::<T>();
        match self.by_name.insert(T::ident(&self.config), (rust_name, T::decl(&self.config))) {
            None => T::visit_dependencies(self),
            Some((other, _)) => assert_eq!(other, rust_name, "two types have one name in the page"),
        }
    }
}

#[test]
fn the_pages_types_are_those_that_the_server_sends() {
    let mut all = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    <(Screen, PageReply, ToPage, Watched, Frame, Order)>::visit_generics(&mut all);
    let comments = regex::Regex::new(r"(?s)\s*/\*\*.*?\*/\s*").unwrap();
    let declared = all.by_name.values().map(|(_, text)| format!("export {}\n", comments.replace_all(text, " ")));
    let expected = HEADING.to_owned() + &declared.collect::<String>();
    if std::env::var_os("PODLAB_BLESS").is_some() {
        std::fs::write(FILE, &expected).unwrap();
    }
    assert!(std::fs::read_to_string(FILE).unwrap() == expected, "{FILE} is out of date.\n{HEADING}");
}
