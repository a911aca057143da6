//! What a scenario's commands would need, and a lab's machine does not have. It is found by reading, so it can miss.

use regex::Regex;

use crate::error::{Doing, Result};
use crate::lab::LacksImage;
use crate::text::shorten;

/// Hosts that are inside the cluster, or that stand for one.
const INNER: &str = r"^([\d.]+|[^.]+|.*\.(svc|local|localhost|test|example|default))$";

pub struct Reader {
    download: Regex,
    inner: Regex,
    install: Regex,
    tool: Regex,
    image: Regex,
}

impl Reader {
    pub fn new() -> Result<Self> {
        let pattern = |text: &str| Regex::new(text).doing("prepare the import");
        Ok(Self {
            download: pattern(r"\b(?:curl|wget|git|helm|kubectl|k)\s.*?\b(?:https?|oci)://([\w.-]+)")?,
            inner: pattern(INNER)?,
            install: pattern(r"\b(apt|apt-get|snap|pip3?|npm)\s+(?:-\S+\s+)*install\b")?,
            tool: pattern(r"(?:^|[|;&(]|\bsudo)\s*(crictl|docker|git|go|helm|make|podman|python3?|scp|yq)\s")?,
            image: pattern(r#"(?:\bimage: *|--image[= ])["']?(\w[\w./:@-]*)(?:["'\s,}]|$)"#)?,
        })
    }

    pub fn in_code(&self, code: &str) -> Vec<String> {
        let mut found = Vec::new();
        for line in code.lines().filter(|line| !line.trim_start().starts_with('#')) {
            let first = |pattern: &Regex| Some(shorten(pattern.captures(line)?.get(1)?.as_str(), 100));
            let host = first(&self.download).filter(|host| !self.inner.is_match(host));
            found
                .extend(host.map(|host| format!("it fetches from {host}, and the built-in machines have no internet")));
            found.extend(first(&self.install).map(|tool| format!("it installs packages with {tool}")));
            found.extend(first(&self.tool).map(|tool| format!("it runs {tool}, which the built-in machines lack")));
        }
        found
    }

    pub fn images(&self, text: &str, lacks: LacksImage) -> Vec<String> {
        let named = self.image.captures_iter(text).map(|found| shorten(&found[1], 200));
        let lacking = named.filter(|image| !image.starts_with("registry.k8s.io/kube-") && lacks(image));
        lacking.map(|image| format!("it names the image {image}, which needs `podlab image add`")).collect()
    }
}
