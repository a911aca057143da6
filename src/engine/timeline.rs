//! What the cluster just did, in a line for each of the newest pods.

use crate::check::Scene;
use crate::object::{Event, KubeObject, OrEmpty, Parts, Pod, timestamp};
use crate::pod;
use crate::text::{counted, gist};

const MOST_LINES: usize = 2;

fn when(event: &Event) -> Option<jiff::Timestamp> {
    timestamp(&event.last_timestamp).or(event.event_time.as_ref().map(|time| time.0))
}

fn story(pod: &Pod, warning: Option<&Event>) -> String {
    if pod::node_name(pod).is_none() || pod.status().reason.is_some() {
        return pod::describe(pod);
    }
    let mut beats = vec!["scheduled".to_owned()];
    let containers = pod::containers(pod);
    let main = containers.iter().filter(|container| !container.is_init).max_by_key(|container| container.restarts());
    let end = main.and_then(|container| Some(container.describe_end(container.terminations().next()?)));
    beats.extend((end.is_some() || main.is_some_and(pod::Container::is_running)).then(|| "started".to_owned()));
    beats.extend(end);
    beats.extend(main.map(pod::Container::restarts).filter(|count| *count > 0).map(|count| counted(count, "restart")));
    beats.extend(match warning {
        _ if pod.is_terminating() => Some("stopping".to_owned()),
        _ if pod::is_ready(pod) => Some("Ready".to_owned()),
        Some(event) if event.reason.or_empty() != "BackOff" => Some(gist(event.message.or_empty(), 200)),
        _ => main.and_then(pod::Container::waiting_reason).map(str::to_owned),
    });
    beats.join(", ")
}

/// The lines of the timeline, with the newest last.
pub fn timeline(scene: &Scene) -> Vec<String> {
    let (Ok(pods), Ok(events)) = (scene.all::<Pod>(None), scene.all::<Event>(None)) else { return Vec::new() };
    let mut warnings: Vec<&Event> = events
        .into_iter()
        .filter(|event| event.type_.or_empty() == "Warning" && event.reason.or_empty() != "FailedScheduling")
        .collect();
    warnings.sort_by_key(|event| std::cmp::Reverse(when(event)));
    let of_pods = pods.into_iter().map(|pod| {
        let warning = warnings.iter().find(|event| event.involved_object.uid.or_empty() == pod.uid()).copied();
        (pod.created(), format!("{}: {}", short_name(pod.name()), story(pod, warning)))
    });
    let refusal = warnings.iter().find(|event| event.reason.or_empty() == "FailedCreate");
    let refusal = refusal.map(|event| (when(event), gist(event.message.or_empty(), 200)));
    let mut entries: Vec<_> = of_pods.chain(refusal).collect();
    entries.sort();
    entries.split_off(entries.len().saturating_sub(MOST_LINES)).into_iter().map(|(_, line)| line).collect()
}

/// A pod's name without the template hash in the middle, which takes room and tells a learner nothing.
fn short_name(name: &str) -> String {
    match name.rsplitn(3, '-').collect::<Vec<_>>()[..] {
        [suffix, hash, workload] if suffix.len() == 5 && hash.len() >= 8 => format!("{workload}…{suffix}"),
        _ => name.to_owned(),
    }
}
