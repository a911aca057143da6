//! What keeps a scheduled pod's containers from starting: an image, a setting, a volume or an init container.

use super::evidence::{ImageSupply, USUAL_START, excerpt, quote};
use super::{Cause, Evidence, Explanation, units};
use crate::object::{Event, KubeObject, OrEmpty, Pod};
use crate::pod::{self, Container};
use crate::text::shell_word;

const KUBELET_RETRIES: &str = "ConfigMaps and Secrets are looked up in the pod's own namespace. The kubelet keeps \
    trying, so the pod starts once what it names exists.";

pub fn explain(evidence: &Evidence, pod: &Pod, container: &Container) -> Option<Explanation> {
    let reason = container.waiting_reason()?;
    let message = container.waiting_message();
    let state = format!("{reason}: {}", excerpt(message));
    let image = container.spec.image.or_empty();
    let under_way = evidence.image_supply.as_ref().and_then(|supply| supply.under_way.as_ref());
    if let Some((_, news)) = under_way.filter(|(name, _)| reference(name) == reference(image)) {
        let found = Explanation::new(pod, Cause::Starting, format!("podlab is pulling the image {image}"));
        return Some(found.problem_if(false).fact(news.clone()).see_events());
    }
    if container.cannot_pull() {
        // During a back-off the state may say only that, and the registry's answer is in an event.
        let failures = evidence.container_events(pod, container, "Failed");
        let answer = failures.into_iter().find(|event| event.message.or_empty().contains(image));
        let withheld = evidence.image_supply.as_ref().map(|supply| why_withheld(supply, image));
        let meaning = match reason {
            "ErrImageNeverPull" => "With imagePullPolicy Never, the image must be on the node already.",
            "InvalidImageName" => "An image is written [registry/]name[:tag], with its name in lower case.",
            _ => withheld
                .as_deref()
                .unwrap_or("Check the name and the tag, that the node reaches the registry, and any imagePullSecrets."),
        };
        let found = Explanation::new(pod, Cause::ImagePull, format!("The image {image} cannot be pulled"));
        return Some(found.fact(answer.map_or(state, quote)).means(meaning).see_description());
    }
    let found = |cause, what: &str| Explanation::new(pod, cause, format!("Container {} {what}", container.name()));
    let found = match (reason, lack(message), root_user(message)) {
        ("CreateContainerConfigError", Some(lack), _) => found(Cause::MissingConfig, &format!("needs {lack}")).means(KUBELET_RETRIES),
        ("CreateContainerConfigError", _, Some(why)) => found(Cause::SecurityContext, &format!("must not run as root, and {why}"))
            .means("runAsNonRoot changes no user: it only refuses user 0, and any that it cannot prove to be another. Set runAsUser."),
        ("CreateContainerConfigError" | "CreateContainerError" | "PostStartHookError", ..) => found(Cause::CannotStart, "cannot be started"),
        _ => return None,
    };
    Some(found.fact(state).see_description())
}

fn reference(image: &str) -> Option<oci_client::Reference> {
    image.parse().ok()
}

fn why_withheld(supply: &ImageSupply, image: &str) -> String {
    let add = format!("If the name and the tag are right, `podlab image add {}` fetches it.", shell_word(image));
    if supply.registries.is_empty() {
        format!("This cluster is offline, and has only these images: {}. {add}", supply.at_hand.join(", "))
    } else if reference(image).is_some_and(|it| supply.registries.contains(&it.registry())) {
        "Check the name and the tag, and that this computer reaches the registry. podlab pulls without signing in, so a \
         private image must come from a file, by `podlab image add`."
            .to_owned()
    } else {
        format!("podlab pulls by itself only from {}. {add}", supply.registries.join(", "))
    }
}

fn root_user(message: &str) -> Option<&'static str> {
    let known = [
        ("image will run as root", "its image does: runAsUser is not set"),
        ("non-numeric user", "its image names its user, with no number to check"),
        ("runAsUser breaks non-root", "its runAsUser is 0"),
    ];
    known.into_iter().find(|(mark, _)| message.contains(mark)).map(|(_, why)| why)
}

pub fn long_init(evidence: &Evidence, pod: &Pod, container: &Container) -> Option<Explanation> {
    let since = container.running_since();
    let is_long = container.is_init && container.restarts() == 0 && evidence.since(Some(since?)) >= USUAL_START;
    is_long.then(|| {
        Explanation::new(pod, Cause::LongInit, format!("It waits for its init container {} to end", container.name()))
            .fact(format!("That has run for {}.", evidence.in_words(since)))
            .facts(evidence.last_lines(pod, container))
            .means("No main container starts until each init container has ended with exit code 0.")
            .see(format!("logs {} -c {}", pod.name(), container.name()))
    })
}

/// A volume that cannot be mounted shows only in events, as does a sandbox that cannot be made.
pub fn before_containers(evidence: &Evidence, pod: &Pod) -> Vec<Explanation> {
    let is_unstarted = |container: &Container| {
        matches!(container.waiting_reason(), Some("ContainerCreating" | "PodInitializing")) && container.restarts() == 0
    };
    // The events outlast the trouble. A sandbox is made only after every volume is mounted.
    if pod.is("PodReadyToStartContainers") || !pod::containers(pod).iter().all(is_unstarted) {
        return Vec::new();
    }
    let explain = |event: &Event| {
        let found = match (event.reason.or_empty(), lack(event.message.or_empty())) {
            ("FailedMount", Some(lack)) => {
                Explanation::new(pod, Cause::MissingConfig, format!("A volume needs {lack}")).means(KUBELET_RETRIES)
            }
            // This one ends by itself.
            ("FailedMount", _) if event.message.or_empty().contains("failed to sync") => return None,
            // A limit of a few bytes leaves no room for the token's volume or the sandbox, and is the cause to name.
            _ if !units::slips(evidence, pod).is_empty() => return None,
            ("FailedMount" | "FailedAttachVolume", _) => {
                Explanation::new(pod, Cause::Mount, "A volume cannot be mounted")
            }
            ("FailedCreatePodSandBox", _) => Explanation::new(
                pod,
                Cause::CannotStart,
                "The runtime cannot make the pod's sandbox, which holds its network",
            ),
            _ => return None,
        };
        Some(found.fact(quote(event)).see_events())
    };
    let mut found: Vec<Explanation> = evidence.events(pod).into_iter().filter_map(explain).collect();
    found.dedup_by(|later, earlier| later.summary == earlier.summary);
    found
}

/// What a message of the kubelet's says is missing.
fn lack(message: &str) -> Option<String> {
    let absent = ["ConfigMap", "Secret"].into_iter().find_map(|kind| {
        let (_, rest) = message.split_once(&format!("{} \"", kind.to_lowercase()))?;
        let (name, _) = rest.split_once("\" not found")?;
        Some(format!("{kind} {name}, which does not exist"))
    });
    let variable = || {
        let (key, holder) = message.strip_prefix("couldn't find key ")?.split_once(" in ")?;
        Some(format!("the key {key}, which {holder} lacks"))
    };
    let file = || {
        let (_, key) = message.split_once("references non-existent ")?.1.split_once(" key: ")?;
        Some(format!("the key {key}, which its ConfigMap or Secret lacks"))
    };
    absent.or_else(variable).or_else(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_key_is_told_from_a_missing_object_and_from_other_trouble() {
        let lack_of_key = lack("couldn't find key url in ConfigMap shop/settings");
        assert_eq!(lack_of_key.unwrap(), "the key url, which ConfigMap shop/settings lacks");
        assert_eq!(lack(r#"secret "tls" not found"#).unwrap(), "Secret tls, which does not exist");
        assert_eq!(lack("failed to sync configmap cache: timed out waiting for the condition"), None);
    }
}
