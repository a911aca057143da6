//! Explains a container that its CPU limit slows down.

use super::{Cause, Evidence, Explanation, Throttling, cpu_limited};
use crate::check::Instance;
use crate::object::{KubeObject, Pod};
use crate::pod::{self, Container, Side};

pub fn explain(evidence: &Evidence, pod: &Pod) -> Vec<Explanation> {
    let explain_one = |container: Container| {
        let name = container.name();
        let instance = Instance::of(pod, &container);
        let counted = evidence.throttling.iter().find(|counted| counted.of == instance && counted.is_notable())?;
        let (verb, when) = match counted.window_millis {
            Some(millis) => ("is being", format!("In the last {} s", (millis + 500) / 1000)),
            None => ("has been", "Since it started".to_owned()),
        };
        let limit = pod::amount(container.resource(Side::Limits, "cpu"))?.as_cpu();
        let share = counted.share().as_percent();
        let Throttling { throttled_periods, periods, window_millis, .. } = counted;
        let summary = format!("Container {name} {verb} throttled at its CPU limit of {limit}");
        let found = Explanation::new(pod, Cause::Throttled, summary)
            .fact(format!(
                "{when}, it was stopped in {throttled_periods} of the {periods} periods in which it ran ({share})."
            ))
            .facts(window_millis.is_none().then_some("It was not measured live, so this may be over."))
            .means(
                "A container that has used up its limit waits for the next period of 100 ms, even on an idle node. \
                 It only gets slow: no restart, no event. Raise or remove the CPU limit.",
            );
        Some(
            found
                .problem_if(window_millis.is_some())
                .see(format!("exec {} -c {name} -- cat /sys/fs/cgroup/cpu.stat", pod.name())),
        )
    };
    cpu_limited(pod).filter_map(explain_one).collect()
}
