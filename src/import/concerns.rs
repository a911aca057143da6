//! Finds what a scenario's commands need and a lab's machine lacks. It only reads them, so it can miss some.

use regex::{Regex, regex};

use crate::lab::LacksImage;
use crate::text::shorten;

pub fn in_code(code: &str) -> Vec<String> {
    let download = regex!(r"\b(?:curl|wget|git|helm|kubectl|k)\s.*?\b(?:https?|oci)://([\w.-]+)");
    let host_in_cluster = regex!(r"^([\d.]+|[^.]+|.*\.(svc|local|localhost|test|example|default))$");
    let install = regex!(r"\b(apt|apt-get|snap|pip3?|npm)\s+(?:-\S+\s+)*install\b");
    let missing_tool = regex!(r"(?:^|[|;&(]|\bsudo)\s*(docker|git|go|make|podman|python3?|scp)\s");
    let mut found = Vec::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let first = |pattern: &Regex| Some(shorten(pattern.captures(line)?.get(1)?.as_str(), 100));
        let host = first(download).filter(|host| !host_in_cluster.is_match(host));
        found.extend(host.map(|host| format!("it fetches from {host}, and the built-in machines have no internet")));
        found.extend(first(install).map(|tool| format!("it installs packages with {tool}")));
        found.extend(first(missing_tool).map(|tool| format!("it runs {tool}, which the built-in machines lack")));
    }
    found
}

pub fn images(text: &str, lacks: LacksImage) -> Vec<String> {
    let image = regex!(r#"(?:\bimage: *|--image[= ])["']?(\w[\w./:@-]*)(?:["'\s,}]|$)"#);
    let named = image.captures_iter(text).map(|found| shorten(&found[1], 200));
    let lacking = named.filter(|image| !image.starts_with("registry.k8s.io/kube-") && lacks(image));
    lacking.map(|image| format!("it names the image {image}, which needs `podlab image add`")).collect()
}
