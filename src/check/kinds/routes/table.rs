//! `routeTable`: whether every request goes where a table says.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::gateway::all_gateways;
use super::mentions::{Extras, Mentions};
use super::request::Request;
use super::sample::Routes;
use crate::check::compare::Compare;
use crate::check::kinds::{Test, from_objects, refuse_if};
use crate::check::scalar::Port;
use crate::check::{Finding, Judged, Scalar, Scene, State, Subject};
use crate::text::joined;

/// With more cases than this to tell apart, the check is `unknown`.
const MOST_REQUESTS: usize = 5000;

/// As `routes`, but for every request that there could be, with any path, method, header and query. It is decided
/// exactly, and a fail names a request. Rules with a regular expression can fail it, and else leave it `unknown`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RouteTable {
    /// The host that the rows are about.
    host: String,
    /// The Gateway through which the requests come. By default, any.
    gateway: Option<String>,
    /// Each request is judged by the first row that takes it. One that no row takes is not judged.
    rows: Vec<RouteRow>,
    /// No request for another host may be taken.
    #[serde(default)]
    only_this_host: bool,
}

/// Some requests, and where they must go. With neither `to` nor `nowhere`, they are left to another check.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct RouteRow {
    /// It takes only this very path.
    exact: Option<String>,
    /// It takes this path and those below it: `/` by default.
    prefix: Option<String>,
    /// It takes only requests with these headers.
    #[serde(default)]
    headers: BTreeMap<String, Scalar>,
    /// As in `routes`.
    to: Option<String>,
    /// As in `routes`.
    port: Option<Port>,
    /// As in `routes`.
    share: Option<Compare>,
    /// As in `routes`.
    #[serde(default)]
    nowhere: bool,
}

impl RouteRow {
    fn path(&self) -> &str {
        self.exact.as_ref().or(self.prefix.as_ref()).map_or("/", String::as_str)
    }

    fn takes(&self, request: &Request) -> bool {
        let is_on_its_path =
            if self.exact.is_some() { request.path == self.path() } else { request.is_under(self.path()) };
        is_on_its_path && self.headers.iter().all(|(name, value)| request.header(name) == Some(&value.written))
    }

    fn is_judged(&self) -> bool {
        self.to.is_some() || self.nowhere
    }
}

impl RouteTable {
    /// One request, which must go nowhere.
    fn sample(&self, method: &str, host: &str, path: &str, extras: &Extras) -> Routes {
        let query = joined(extras.query.iter().map(|(name, value)| format!("{name}={value}")), "&");
        Routes {
            method: Some(method.to_owned()),
            host: host.to_owned(),
            path: Some(if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }),
            headers: extras
                .headers
                .iter()
                .map(|(name, value)| (name.clone(), Scalar { written: value.clone() }))
                .collect(),
            to: None,
            port: None,
            share: None,
            tls_secret: None,
            gateway: self.gateway.clone(),
            nowhere: true,
        }
    }

    /// The sample with what the table demands of it, or `None` if that is nothing.
    fn demand_of(&self, sample: Routes) -> Option<Routes> {
        if sample.host != self.host {
            return Some(sample);
        }
        let row = self.rows.iter().find(|row| row.takes(&sample.request())).filter(|row| row.is_judged())?;
        let RouteRow { to, port, share, nowhere, .. } = row.clone();
        Some(Routes { to, port, share, nowhere, ..sample })
    }

    fn samples(&self, mentions: &Mentions) -> Judged<Vec<Routes>> {
        let others = if self.only_this_host { mentions.telling_hosts() } else { Vec::new() };
        let hosts = Vec::from_iter([&self.host].into_iter().chain(others.iter().filter(|host| **host != self.host)));
        let lower =
            |row: &RouteRow| row.headers.iter().map(|(name, it)| (name.to_lowercase(), it.written.clone())).collect();
        let all_extras = mentions.telling_extras(&Vec::from_iter(self.rows.iter().map(lower).chain([BTreeMap::new()])));
        let (paths, methods) = (mentions.telling_paths(), mentions.telling_methods());
        if hosts.len() * all_extras.len() * paths.len() * methods.len() > MOST_REQUESTS {
            return Err(Finding::unknown("the rules are too many to be judged"));
        }
        let mut samples = Vec::new();
        for host in hosts {
            for extras in &all_extras {
                for method in &methods {
                    samples.extend(
                        paths.iter().filter_map(|path| self.demand_of(self.sample(method, host, path, extras))),
                    );
                }
            }
        }
        Ok(samples)
    }
}

impl Test for RouteTable {
    fn expected(&self, _: &str) -> String {
        let of_row = |(index, row): (usize, &RouteRow)| {
            let paths = match row.path() {
                path if row.exact.is_some() => format!("{}{path}", self.host),
                "/" => format!("every {}path of {}", if index == 0 { "" } else { "other " }, self.host),
                path => format!("{}{path}, and all below it,", self.host),
            };
            let headers = joined(row.headers.iter().map(|(name, value)| format!(" [{name}: {value}]")), "");
            let port = row.port.as_ref().map(|port| format!(":{port}")).unwrap_or_default();
            let share = row.share.as_ref().map(|share| format!(" ({}%)", share.describe())).unwrap_or_default();
            let destination =
                row.to.as_ref().map_or("nowhere".to_owned(), |service| format!("to {service}{port}{share}"));
            format!("{paths}{headers} goes {destination}")
        };
        let rows = self.rows.iter().enumerate().filter(|(_, row)| row.is_judged()).map(of_row);
        joined(rows.chain(self.only_this_host.then(|| "no other host is served".to_owned())), "; ")
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let objects = subject.some()?;
        let mut mentions = Mentions::default();
        mentions.paths.extend(self.rows.iter().map(|row| row.path().to_owned()));
        mentions.hosts.insert(self.host.clone());
        objects.iter().for_each(|object| mentions.add(object.json()));
        if self.only_this_host && objects[0].kind() == "HTTPRoute" {
            all_gateways(scene)?.for_each(|gateway| mentions.add(gateway.json()));
        }
        for sample in self.samples(&mentions)? {
            let finding = sample.follow(scene, subject)?;
            if finding.state != State::Pass {
                return Ok(finding);
            }
        }
        let names = joined(objects.iter().map(|object| object.reference()), ", ");
        Ok(match mentions.has_patterns {
            true => Finding::unknown(format!("{names}: podlab cannot tell all that a regular expression takes")),
            false => Finding {
                object: Some(objects[0].reference()),
                ..from_objects(true, &format!("{names}: every such request goes there"))
            },
        })
    }

    fn validate(&self) -> Result<(), String> {
        refuse_if(!self.only_this_host && !self.rows.iter().any(RouteRow::is_judged), "no row has `to` or `nowhere`")?;
        self.rows.iter().try_for_each(|row| {
            refuse_if(row.exact.is_some() && row.prefix.is_some(), "a row has `exact` or `prefix`, not both")?;
            refuse_if(row.to.is_some() && row.nowhere, "a row has `to` or `nowhere`, not both")?;
            refuse_if(row.to.is_none() && (row.port.is_some() || row.share.is_some()), "`port` and `share` need `to`")?;
            refuse_if(!row.path().starts_with('/'), "a row's path must start with `/`")?;
            row.share.as_ref().map_or(Ok(()), |share| share.validate_amounts())
        })
    }
}
