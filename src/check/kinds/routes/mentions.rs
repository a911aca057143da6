//! The hosts, paths, methods and conditions that some rules mention, and a request for each case that they can tell apart.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::object::{Fields, Object};

const METHODS: [&str; 9] = ["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "TRACE", "CONNECT"];

/// The headers and the query parameters that one match asks for.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Extras {
    pub headers: BTreeMap<String, String>,
    pub query: BTreeMap<String, String>,
}

#[derive(Debug, Default)]
pub struct Mentions {
    pub hosts: BTreeSet<String>,
    pub paths: BTreeSet<String>,
    pub methods: BTreeSet<String>,
    pub extras: BTreeSet<Extras>,
    /// A regular expression can tell apart requests that nothing mentions.
    pub has_patterns: bool,
}

/// A name that nothing among `taken` has in it.
fn unused(taken: &BTreeSet<String>) -> String {
    let mut name = "other".to_owned();
    while taken.iter().any(|it| it.contains(&name)) {
        name.push('1');
    }
    name
}

impl Mentions {
    /// `object` is an Ingress, an HTTPRoute or a Gateway.
    pub fn add(&mut self, object: &Object) {
        let spec = &object["spec"];
        let rules = spec["rules"].items();
        let listeners = spec["listeners"].items().iter().map(|listener| &listener["hostname"]);
        let hosts = rules.iter().map(|rule| &rule["host"]).chain(spec["hostnames"].items()).chain(listeners);
        self.hosts.extend(hosts.filter_map(Value::as_str).map(str::to_owned));
        let of_ingress = rules.iter().flat_map(|rule| rule["http"]["paths"].items());
        self.paths.extend(of_ingress.map(|entry| entry["path"].text().to_owned()));
        for entry in rules.iter().flat_map(|rule| rule["matches"].items()) {
            let conditions = ["headers", "queryParams"].map(|key| entry[key].items());
            let is_pattern = |it: &Value| it["type"] == "RegularExpression";
            self.has_patterns |= is_pattern(&entry["path"]) || conditions.into_iter().flatten().any(is_pattern);
            self.paths.extend((!is_pattern(&entry["path"])).then(|| entry["path"]["value"].text().to_owned()));
            self.methods.extend(entry["method"].as_str().map(str::to_owned));
            // Of several conditions on one name, only the first counts.
            let pairs = |list: &[Value], spell: fn(&str) -> String| {
                list.iter().rev().map(|it| (spell(it["name"].text()), it["value"].text().to_owned())).collect()
            };
            let [headers, query] = conditions;
            self.extras
                .insert(Extras { headers: pairs(headers, str::to_lowercase), query: pairs(query, str::to_owned) });
        }
    }

    /// A wildcard has a host one label below it, and one two labels below, which only an HTTPRoute's takes.
    pub fn telling_hosts(&self) -> Vec<String> {
        let other = unused(&self.hosts);
        let of_name = |name: &String| match name.strip_prefix('*') {
            Some(suffix) => vec![format!("{other}{suffix}"), format!("{other}.{other}{suffix}")],
            None => vec![name.clone()],
        };
        self.hosts.iter().flat_map(of_name).chain([format!("{other}.test")]).collect()
    }

    /// Each path itself, with and without a closing slash, and one below it.
    pub fn telling_paths(&self) -> BTreeSet<String> {
        let other = unused(&self.paths);
        let of_path = |path: &str| {
            let bare = path.trim_end_matches('/');
            [path.to_owned(), bare.to_owned(), format!("{bare}/"), format!("{bare}/{other}")]
        };
        self.paths.iter().map(String::as_str).chain(["/"]).flat_map(of_path).filter(|it| it.starts_with('/')).collect()
    }

    pub fn telling_methods(&self) -> Vec<&'static str> {
        let other = METHODS.into_iter().find(|method| !self.methods.contains(*method));
        METHODS.into_iter().filter(|method| self.methods.contains(*method) || Some(*method) == other).collect()
    }

    /// Where a request goes wrong, one with only the conditions of the rule that takes it and of the row that it is
    /// judged by goes wrong too. So only pairs are needed.
    pub fn telling_extras(&self, of_rows: &[BTreeMap<String, String>]) -> BTreeSet<Extras> {
        let none = Extras::default();
        let with_each_row = |extras: &Extras| {
            let with_row = |headers: &BTreeMap<String, String>| Extras {
                headers: extras.headers.clone().into_iter().chain(headers.clone()).collect(),
                query: extras.query.clone(),
            };
            Vec::from_iter(of_rows.iter().map(with_row))
        };
        self.extras.iter().chain([&none]).flat_map(with_each_row).collect()
    }
}
