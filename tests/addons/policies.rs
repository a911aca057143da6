//! Enforcement, against what `policyAllows` and `traffic` say of the same policies.
//!
//! No pod listens. A connection that is allowed is refused at once, and one that is not meets silence.

use serde_json::{Value, json};

use super::{Draw, Namespace, Oracle, apply, object, pod, until_equal};
use crate::support::{Group, owner, turn};

const ROUNDS: u64 = 12;
const OTHER: &str = "policies";
const PORTS: [(&str, u16); 4] = [("TCP", 80), ("TCP", 81), ("TCP", 90), ("UDP", 80)];

#[derive(Clone, Copy)]
struct End {
    name: &'static str,
    is_in_other: bool,
    node: &'static str,
    role: &'static str,
    /// The TCP port that it calls `web`.
    web: u16,
}

const ENDS: [End; 4] = [
    End { name: "a", is_in_other: false, node: "node1", role: "front", web: 80 },
    End { name: "b", is_in_other: false, node: "node2", role: "back", web: 81 },
    End { name: "c", is_in_other: true, node: "node1", role: "back", web: 80 },
    End { name: "d", is_in_other: true, node: "node2", role: "front", web: 81 },
];

fn connections() -> impl Iterator<Item = (usize, usize, (&'static str, u16))> {
    let pairs = (0..4).flat_map(|from| (0..4).filter(move |to| *to != from).map(move |to| (from, to)));
    pairs.flat_map(|(from, to)| PORTS.map(|port| (from, to, port)))
}

fn imagined(end: End) -> Value {
    let namespace = end.is_in_other.then_some(OTHER);
    json!({"labels": {"name": end.name, "role": end.role}, "namespace": namespace, "ports": {"web": end.web}})
}

/// Two `traffic` checks of one end's side of a connection: that it is open, and that it is closed.
fn exact_claims(direction: &str, own: End, peer: End, (protocol, port): (&str, u16)) -> [Value; 2] {
    let labels = |end: End| format!("name={},role={}", end.name, end.role);
    let ports = [format!("{port}/{protocol}")];
    let mut way = json!({"pods": labels(own), "peers": labels(peer), "ports": ports});
    if peer.is_in_other {
        way["namespace"] = OTHER.into();
        way["namespaces"] = "team=red".into();
    }
    let by_address = json!({"pods": labels(own), "cidr": "10.244.0.0/16", "ports": ports});
    let names = json!({"web": if direction == "egress" { peer.web } else { own.web }});
    let closed = |among| json!({"traffic": {"direction": direction, "among": among, "atMost": [], "portNames": names}});
    let open = json!({"traffic": {"direction": direction, "atLeast": [way], "portNames": names}});
    [open, json!({"all": [closed(way), closed(by_address)]})]
}

/// For each connection, a check that says it must work, and one that says it cannot. `traffic` sees only the lab's
/// namespace, so it may say neither.
fn exact_checks() -> Vec<Value> {
    let checks = connections().flat_map(|(from, to, port)| {
        let sides = [("egress", ENDS[from], ENDS[to]), ("ingress", ENDS[to], ENDS[from])];
        let seen = sides.into_iter().filter(|(_, own, _)| !own.is_in_other);
        let claims = seen.map(|(direction, own, peer)| exact_claims(direction, own, peer, port).into());
        let (open, closed): (Vec<Value>, Vec<Value>) = claims.unzip();
        let silent = json!({"object": "configmap/never", "exists": true});
        let works = if open.len() == 2 { json!({"all": open}) } else { silent.clone() };
        [works, if closed.is_empty() { silent } else { json!({"any": closed}) }]
    });
    checks.collect()
}

fn real(end: End) -> [Value; 2] {
    let ports = json!([{"name": "web", "containerPort": end.web}]);
    let mut pod = pod(end.name, json!({"image": "nginx:1-alpine", "command": ["sleep", "infinity"], "ports": ports}));
    (pod["metadata"]["labels"]["role"], pod["spec"]["nodeName"]) = (end.role.into(), end.node.into());
    // A policy names the pod's port, whatever the Service calls it.
    let ports = PORTS.map(|(protocol, port)| {
        json!({"name": format!("{}{port}", protocol.to_lowercase()), "protocol": protocol, "port": 1000 + port, "targetPort": port})
    });
    [pod, object("v1", "Service", end.name, json!({"selector": {"name": end.name}, "ports": ports}))]
}

fn policy(name: &str, spec: Value) -> Value {
    object("networking.k8s.io/v1", "NetworkPolicy", name, spec)
}

fn random_policy(draw: &mut Draw, name: &str) -> Value {
    let pods = [
        json!({}),
        json!({"matchLabels": {"role": "front"}}),
        json!({"matchExpressions": [{"key": "name", "operator": "In", "values": ["a", "c"]}]}),
        json!({"matchExpressions": [{"key": "role", "operator": "NotIn", "values": ["front"]}]}),
    ];
    let namespaces = [
        json!({}),
        json!({"matchLabels": {"team": "red"}}),
        json!({"matchExpressions": [{"key": "team", "operator": "DoesNotExist"}]}),
    ];
    // To `policyAllows` every pod has one address, so these ranges take in all pods or none.
    let blocks = [
        json!({"cidr": "10.0.0.0/8", "except": ["10.96.0.0/16", "10.96.0.0/12"]}),
        json!({"cidr": "0.0.0.0/0", "except": ["10.244.0.0/16"]}),
    ];
    let ports = [
        json!({"port": 80}),
        json!({"port": "web"}),
        json!({"port": 81, "endPort": 90}),
        json!({"port": 80, "protocol": "UDP"}),
        json!({"protocol": "TCP"}),
    ];
    let peer = |draw: &mut Draw| match draw.below(4) {
        0 => json!({"podSelector": draw.one(&pods)}),
        1 => json!({"namespaceSelector": draw.one(&namespaces)}),
        2 => json!({"podSelector": draw.one(&pods), "namespaceSelector": draw.one(&namespaces)}),
        _ => json!({"ipBlock": draw.one(&blocks)}),
    };
    let mut rules = |peers: &str| {
        draw.up_to(2, |draw| json!({peers: draw.up_to(2, peer), "ports": draw.up_to(2, |draw| draw.one(&ports))}))
    };
    let (ingress, egress) = (rules("from"), rules("to"));
    let types = draw.one(&[json!(["Ingress"]), json!(["Egress"]), json!(["Ingress", "Egress"]), json!(null)]);
    policy(name, json!({"podSelector": draw.one(&pods), "policyTypes": types, "ingress": ingress, "egress": egress}))
}

/// Prints whether each `PROTOCOL/ADDRESS/PORT` answers, in their order.
const PROBE: &str = r#"
for target; do
    case $target in
    tcp/*) { timeout 3 nc "$(echo "$target" | cut -d/ -f2)" "${target##*/}"; [ $? = 1 ]; } ;;
    *) { exec 3<>"/dev/$target"; echo >&3; read -t 3 <&3; [ $? = 1 ]; } ;;
    esac 2>/dev/null </dev/null && echo "$target" &
done
wait"#;

struct Network {
    lab: String,
    /// Each end's pod and Service.
    addresses: Vec<[String; 2]>,
}

impl Network {
    fn namespace(&self, end: End) -> &str {
        if end.is_in_other { OTHER } else { &self.lab }
    }

    fn target(&self, to: usize, (protocol, port): (&str, u16), by_service: bool) -> String {
        let (address, port) =
            (&self.addresses[to][usize::from(by_service)], if by_service { 1000 + port } else { port });
        format!("{}/{address}/{port}", protocol.to_lowercase())
    }

    /// The connections that work, as text that a failure can show.
    fn open(&self, by_service: bool) -> Vec<String> {
        let answers = [0, 1, 2, 3].map(|sender| {
            let targets =
                connections().filter(|it| it.0 == sender).map(|(_, to, port)| self.target(to, port, by_service));
            let (end, targets) = (ENDS[sender], targets.collect::<Vec<_>>());
            let mut exec = owner().command(&format!("kubectl -n {} exec {} -- bash -c", self.namespace(end), end.name));
            exec.args([PROBE, "bash"]).args(targets).stdout(std::process::Stdio::piped()).spawn().unwrap()
        });
        let answers = answers.map(|child| String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap());
        let works = |(from, to, port): (usize, _, _)| {
            answers[from].lines().any(|line| line == self.target(to, port, by_service))
        };
        describe(connections().map(works))
    }
}

fn describe(works: impl IntoIterator<Item = bool>) -> Vec<String> {
    let open = connections().zip(works).filter(|(_, works)| *works);
    open.map(|((from, to, (protocol, port)), _)| format!("{}>{} {protocol}{port}", ENDS[from].name, ENDS[to].name))
        .collect()
}

#[test]
fn random_policies_are_enforced_as_policy_allows_says_through_services_and_across_nodes() {
    let _turn = turn(Group::TwoNodes);
    let other = Namespace::new(OTHER);
    other.kubectl(&format!("label namespace {OTHER} team=red"));
    let check = |(from, to, (protocol, port)): (usize, usize, _)| json!({"policyAllows": {"from": imagined(ENDS[from]), "to": imagined(ENDS[to]), "port": port, "protocol": protocol}});
    let oracle = Oracle::new(connections().map(check).chain(exact_checks()).collect());
    let mut network = Network { lab: oracle.namespace.clone(), addresses: Vec::new() };
    ENDS.into_iter().for_each(|end| apply(network.namespace(end), &real(end)));
    for end in ENDS {
        let kubectl = |line: String| owner().kubectl(&format!("-n {} {line}", network.namespace(end)));
        kubectl(format!("wait pod/{} --for=condition=Ready --timeout=3m", end.name));
        let address = |kind, field| kubectl(format!("get {kind}/{} -o jsonpath={{.{field}}}", end.name));
        let addresses = [address("pod", "status.podIP"), address("service", "spec.clusterIP")];
        network.addresses.push(addresses);
    }
    let everything = describe([true; 48]);
    until_equal([everything.clone(), everything.clone()], || [false, true].map(|by_service| network.open(by_service)));

    let mut outcomes = std::collections::BTreeSet::new();
    let mut claims = [0, 0];
    for seed in 0..ROUNDS {
        let mut draw = Draw(seed);
        for (namespace, names) in [(&network.lab[..], &["one", "two"][..]), (OTHER, &["one"])] {
            apply(namespace, &names.iter().map(|name| random_policy(&mut draw, name)).collect::<Vec<_>>());
        }
        println!("seed {seed}");
        let passes = oracle.passes();
        let (sampled, exact) = passes.split_at(connections().count());
        let allowed = describe(sampled.iter().copied());
        until_equal(allowed.clone(), || network.open(seed % 2 == 1));
        let [open, closed] = [0, 1].map(|claim| describe(exact.chunks(2).map(|pair| pair[claim])));
        assert!(open.iter().all(|it| allowed.contains(it)), "`traffic` calls {open:?} open, and {allowed:?} work");
        assert!(
            !closed.iter().any(|it| allowed.contains(it)),
            "`traffic` calls {closed:?} closed, and {allowed:?} work"
        );
        claims = [claims[0] + open.len(), claims[1] + closed.len()];
        outcomes.insert(allowed);
    }
    assert!(claims.iter().all(|count| *count >= 10), "`traffic` claims too little to show anything: {claims:?}");
    assert!(outcomes.len() >= 10, "the policies are too much alike to show anything: {outcomes:?}");

    // One pod's own address, which `policyAllows` cannot imagine.
    owner().kubectl(&format!("-n {} delete networkpolicy --all", network.lab));
    let block = json!({"cidr": "10.244.0.0/16", "except": [format!("{}/32", network.addresses[1][0])]});
    other.kubectl("delete networkpolicy one");
    other.apply(&[policy("one", json!({"podSelector": {}, "ingress": [{"from": [{"ipBlock": block}]}]}))]);
    until_equal(describe(connections().map(|(from, to, _)| from != 1 || !ENDS[to].is_in_other)), || {
        network.open(false)
    });

    // A new pod is isolated from its first packet, before its status has an address.
    other.apply(&[policy(
        "closed",
        json!({"podSelector": {"matchLabels": {"name": "new"}}, "policyTypes": ["Egress"]}),
    )]);
    let mut new =
        pod("new", json!({"image": "busybox:1", "command": ["nc", "-w", "3", network.addresses[0][0], "80"]}));
    (new["spec"]["restartPolicy"], new["spec"]["nodeName"]) = ("Never".into(), "node1".into());
    other.apply(&[new]);
    other.kubectl("wait pod/new --for=jsonpath={.status.phase}=Failed --timeout=3m");
    let said = other.kubectl("logs new");
    assert!(said.contains("timed out"), "{said}");
}
