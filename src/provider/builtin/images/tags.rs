//! The names and tags that the assembled images answer to. Every tag of one image is the same program.

use regex::Regex;

/// The end of a tag, such as `-alpine` or `-bookworm`, which may also stand alone.
const VARIANT: &str = r"alpine(3\.\d\d)?(-slim)?|bookworm|trixie|glibc|musl|uclibc";

/// A repository, the assembled image that stands for it, and its versions. Labs rely on others failing, as typos.
const OFFERED: [(&str, &str, &str); 5] = [
    ("library/busybox", "busybox", r"stable|1(\.[23]\d(\.\d)?)?"),
    ("curlimages/curl", "curl", r"[78]\.\d\d?\.\d"),
    ("library/httpd", "httpd", r"2(\.4(\.\d\d?)?)?"),
    ("library/nginx", "nginx", r"stable|mainline|1(\.[12]\d(\.\d)?)?"),
    ("library/redis", "redis", r"[5-8](\.\d(\.\d\d?)?)?"),
];

/// The assembled image that stands for this one.
pub fn assembled(repository: &str, tag: &str) -> Option<&'static str> {
    match (repository, tag) {
        ("pause", "1") => Some("pause"),
        ("coredns", "1.8.4") => Some("coredns"),
        _ => {
            let (_, image, versions) = OFFERED.iter().find(|(known, ..)| *known == repository)?;
            let tags = Regex::new(&format!("^((latest|{versions})(-({VARIANT}))?|{VARIANT})$")).ok()?;
            tags.is_match(tag).then_some(image)
        }
    }
}

/// The image of a kubeadm cluster that stands for this one of registry.k8s.io.
pub fn system(repository: &str, tag: &str) -> Option<String> {
    let (image, tags) = match repository {
        "etcd" => ("etcd", r"^3\.[56]\.\d\d?-\d$"),
        "coredns/coredns" => ("coredns", r"^v1\.1\d\.\d$"),
        "pause" => ("pause", r"^3\.\d\d?(\.\d)?$"),
        _ => return Some(format!("{repository}:{tag}")),
    };
    Regex::new(tags).ok()?.is_match(tag).then(|| image.to_owned())
}

/// The names of the assembled images, as people write them.
pub fn offered() -> impl Iterator<Item = &'static str> {
    OFFERED.iter().map(|(repository, ..)| repository.trim_start_matches("library/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn serves(written: &str) -> bool {
        let reference: oci_client::Reference = written.parse().unwrap();
        assembled(reference.repository(), reference.tag().unwrap()).is_some()
    }

    #[test]
    fn the_tags_that_people_type_are_served() {
        let typed = "busybox busybox:1 busybox:1.28 busybox:1.37.0 busybox:glibc busybox:stable nginx:1-alpine nginx:alpine \
            nginx:1.14.2 nginx:stable-alpine nginx:1.27-alpine3.21 httpd httpd:2.4 httpd:2-alpine httpd:2.4.41-alpine redis \
            redis:7 redis:7.4-alpine redis:5.0.4 curlimages/curl curlimages/curl:8.11.1";
        assert_eq!(typed.split_whitespace().filter(|image| !serves(image)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn typos_fail() {
        let typos = "busybox:1.73 busybx:1.37 nginx:1.161 nginx:1.91 nginx:lates nginx:latest1 redis:77 httpd:24 curl";
        assert_eq!(typos.split_whitespace().filter(|image| serves(image)).collect::<Vec<_>>(), [""; 0]);
    }
}
