//! What podlab puts on the kind nodes of a control-plane lab, so that they have what a built-in machine has.

use std::time::Duration;

use super::driver::Driver;
use crate::cluster::{Access, Layout};
use crate::error::Result;
use crate::lab::CONTROL_PLANE_NODE;
use crate::process;
use crate::progress::Progress;
use crate::text::shell_word;

const EVERY_NODE: &str = include_str!("furniture/every-node.sh");
const CONTROL_PLANE: &str = include_str!("furniture/control-plane.sh");
const POD_NETWORK: &str = include_str!("../builtin/guest/kubeadm/opt/pod-network.yaml");
/// The configuration that `POD_NETWORK` gives a built-in machine, and one for the plugins that kind's nodes have.
const PLUGINS: [&str; 2] = [
    r#"{"type": "pod-network"}"#,
    r#"{"type": "ptp", "ipMasq": true, "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}"#,
];
const LIMIT: Duration = Duration::from_mins(3);

/// Two nodes need routes to each other, and so keep kind's own network.
pub fn has_own_pod_network(layout: Layout) -> bool {
    layout.worker.is_none()
}

/// Returns kubeadm's `super-admin.conf`, led to the server of `admin`. It needs no RBAC, which a lab may break.
pub async fn furnish(driver: &impl Driver, layout: Layout, admin: &Access, progress: &Progress) -> Result<Access> {
    progress.awaiting("Giving the nodes the exam's tools");
    for node in layout.node_names() {
        run(driver, node, EVERY_NODE).await?;
    }
    let network = if has_own_pod_network(layout) { POD_NETWORK.replace(PLUGINS[0], PLUGINS[1]) } else { String::new() };
    let script = format!("pod_network={}\n{CONTROL_PLANE}", shell_word(&network));
    Ok(Access::from_text(&run(driver, CONTROL_PLANE_NODE, &script).await?)?.at_the_server_of(admin))
}

/// A paused node's clock goes on. The controller manager would then find the node silent for too long, and call its
/// pods not Ready. So it is held from here on, and `after_a_pause` has it start afresh.
pub async fn before_a_pause(driver: &impl Driver) {
    // The node may be paused or stopped already, or the lab may have broken its controller manager.
    let _ = run(driver, CONTROL_PLANE_NODE, "pkill -STOP -x kube-controller").await;
}

/// The file tells grading that the control plane has yet to come to rest.
pub async fn after_a_pause(driver: &impl Driver) -> Result<()> {
    let script = "if pkill -KILL --runstates T -x kube-controller; then touch /run/podlab-changed; fi";
    run(driver, CONTROL_PLANE_NODE, script).await.map(drop)
}

async fn run(driver: &impl Driver, node: &str, script: &str) -> Result<String> {
    let shell = driver.node_shell(node, "sh -e", false, &Progress::silent()).await?;
    process::output_of(&mut shell.into(), script.as_bytes(), LIMIT).await.map_err(|error| error.within(node))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pod_networks_manifest_has_the_plugin_that_is_replaced() {
        assert!(POD_NETWORK.contains(PLUGINS[0]));
    }
}
