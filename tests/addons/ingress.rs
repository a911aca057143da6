//! Traefik, against what `routes` and `routeTable` say of the same rules.

use serde_json::{Value, json};

use super::{Draw, Oracle, apply, install_ingress, object, pod, turn_with_ingress, until_equal};
use crate::support::{Group, owner, turn};

const BACKENDS: [&str; 3] = ["one", "two", "three"];
const INGRESS_HOST: &str = "shop.test";
const GATEWAY_HOST: &str = "gate.test";
const PATHS: [&str; 8] = ["/", "/api", "/api/", "/apiary", "/api/v1", "/api/v1/items", "/ping", "/ping/more"];
const GATEWAY_API: &str = "gateway.networking.k8s.io/v1";
/// `PATHS` has a request for each way in which the random rules can treat a path below one of these.
const PREFIXES: [&str; 3] = ["/api", "/api/v1", "/ping"];
const ROUNDS: u64 = 12;

/// A host, a path, and the value of the header `x-team`.
type Request = (&'static str, &'static str, &'static str);

fn requests(host: &'static str) -> Vec<Request> {
    let own = PATHS.into_iter().flat_map(|path| ["red", "blue"].map(|team| (host, path, team)));
    own.chain([("other.test", "/api", "red")]).collect()
}

struct Site {
    /// Each test has its own, since they share Traefik.
    host: &'static str,
    oracle: Oracle,
    address: String,
}

impl Site {
    /// `selector` names the objects whose rules are judged.
    fn new(host: &'static str, selector: &str) -> Self {
        let check = |(host, path, team): Request, to| json!({"object": selector, "routes": {"host": host, "path": path, "headers": {"x-team": team}, "to": to}});
        let table = |prefix, to| json!({"object": selector, "routeTable": {"host": host, "rows": [{"prefix": prefix, "to": to}]}});
        let samples = requests(host).into_iter().flat_map(|it| BACKENDS.map(|to| check(it, to)));
        let tables = PREFIXES.into_iter().flat_map(|prefix| BACKENDS.map(|to| table(prefix, to)));
        let oracle = Oracle::new(samples.chain(tables).collect());
        let servers =
            (8001..).zip(BACKENDS).map(|(port, name)| format!("server {{ listen {port}; return 200 {name}; }}"));
        let serve = format!(
            "echo '{}' >/etc/nginx/conf.d/default.conf; exec nginx -g 'daemon off;'",
            servers.collect::<String>()
        );
        let service = |(port, name)| {
            object(
                "v1",
                "Service",
                name,
                json!({"selector": {"name": "web"}, "ports": [{"port": 80, "targetPort": port}]}),
            )
        };
        let pods = [
            pod("web", json!({"image": "nginx", "command": ["sh", "-c", serve]})),
            pod("client", json!({"image": "curlimages/curl", "args": ["sleep", "infinity"]})),
        ];
        apply(&oracle.namespace, &(8001..).zip(BACKENDS).map(service).chain(pods).collect::<Vec<_>>());
        oracle.user.kubectl("wait pods --all --for=condition=Ready --timeout=3m");
        Self {
            host,
            oracle,
            address: owner().kubectl("-n kube-system get service traefik -o jsonpath={.spec.clusterIP}"),
        }
    }

    fn apply(&self, objects: &[Value]) {
        apply(&self.oracle.namespace, objects);
    }

    fn curl(&self, arguments: &str) -> String {
        self.oracle.user.run(&format!("kubectl exec client -- curl {arguments}")).stdout
    }

    fn get(&self, (host, path, team): Request) -> String {
        format!(r"-sf -w '\n' -H 'Host: {host}' -H 'x-team: {team}' {}{path}", self.address)
    }

    /// Waits until each request gets the backend that `routes` names, or none where it names none. Then `routeTable` must
    /// pass for just those prefixes whose requests all got one backend.
    #[track_caller]
    fn agrees(&self) {
        let passes = self.oracle.passes();
        let named = |passes: &[bool]| passes.iter().position(|it| *it).map_or("", |index| BACKENDS[index]);
        let named: Vec<&str> = passes.chunks(3).map(named).collect();
        let (backends, tables) = named.split_at(requests(self.host).len());
        let meant = backends.iter().copied();
        let describe = |(request, backend): (Request, &str)| format!("{request:?} {backend}");
        let all = requests(self.host).into_iter().map(|request| self.get(request)).collect::<Vec<_>>().join(" --next ");
        let meant: Vec<String> = requests(self.host).into_iter().zip(meant).map(describe).collect();
        until_equal(Vec::new(), || {
            let got = self.curl(&all);
            let got = requests(self.host).into_iter().zip(got.lines().chain(std::iter::repeat("?"))).map(describe);
            got.zip(meant.clone()).filter(|(got, meant)| got != meant).collect()
        });
        for (prefix, table) in PREFIXES.into_iter().zip(tables) {
            let is_below =
                |(host, path, _): Request| host == self.host && format!("{path}/").starts_with(&format!("{prefix}/"));
            let below = requests(self.host).into_iter().zip(backends).filter(|(request, _)| is_below(*request));
            let got: Vec<&str> = below.map(|(_, backend)| *backend).collect();
            assert_eq!(*table, if got.iter().all(|it| *it == got[0]) { got[0] } else { "" }, "below {prefix}: {got:?}");
        }
    }

    fn add_certificate(&self) {
        let made = rcgen::generate_simple_self_signed([self.host.to_owned()]).unwrap();
        let user = &self.oracle.user;
        user.write("tls.crt", &made.cert.pem());
        user.write("tls.key", &made.signing_key.serialize_pem());
        user.kubectl("create secret tls shop --cert tls.crt --key tls.key");
        user.kubectl(&format!("exec client -- sh -c 'echo \"$0\" >/tmp/tls.crt' '{}'", made.cert.pem()));
    }

    /// The client trusts only the Secret's certificate.
    fn over_tls(&self) -> String {
        let Self { host, address, .. } = self;
        self.curl(&format!("-sf --cacert /tmp/tls.crt --resolve {host}:443:{address} https://{host}/"))
    }
}

fn ingress(paths: &[(&str, &str, &str)]) -> Value {
    let entry = |(kind, path, to): &(&str, &str, &str)| json!({"pathType": kind, "path": path, "backend": {"service": {"name": to, "port": {"number": 80}}}});
    let rules = json!([{"host": INGRESS_HOST, "http": {"paths": paths.iter().map(entry).collect::<Vec<_>>()}}]);
    object("networking.k8s.io/v1", "Ingress", "it", json!({"rules": rules}))
}

#[test]
fn an_ingress_with_no_class_gets_an_address_and_serves_what_routes_says_also_over_tls() {
    let _turn = turn_with_ingress();
    let site = Site::new(INGRESS_HOST, "ingress/it");
    for seed in 0..ROUNDS {
        let (mut draw, mut paths) = (Draw(seed), Vec::<(&str, &str, &str)>::new());
        for path in ["/", "/api", "/api/v1", "/ping"] {
            let (kind, to) = (draw.one(&["Prefix", "Prefix", "Exact", ""]), draw.one(&BACKENDS));
            // Traefik's known fault, which is shown below.
            let is_hidden =
                kind == "Exact" && paths.iter().any(|(kind, above, _)| *kind == "Prefix" && path.starts_with(above));
            paths.extend((!kind.is_empty() && !is_hidden).then_some((kind, path, to)));
        }
        println!("seed {seed}: {paths:?}");
        site.apply(&[ingress(&paths)]);
        site.agrees();
    }
    // Kubernetes has the exact path win, and so has `routes`. Traefik goes by the length of its own rule's text. When an
    // upgrade mends that, this fails, and the manual's warning can go.
    site.apply(&[ingress(&[("Prefix", "/", "one"), ("Exact", "/ping", "two"), ("Exact", "/ping/more", "three")])]);
    until_equal(["one\n", "three\n"].map(str::to_owned), || {
        ["/ping", "/ping/more"].map(|path| site.curl(&site.get((INGRESS_HOST, path, "red"))))
    });
    let ping = requests(INGRESS_HOST).iter().position(|request| request.1 == "/ping").unwrap();
    assert_eq!(site.oracle.passes()[3 * ping..][..3], [false, true, false]);
    let why = site.oracle.user.run("why ingress/it").exits(0).stdout;
    assert!(why.contains("Traefik can send shop.test/ping to") && !why.contains("/ping/more"), "{why}");

    let address = || site.oracle.user.kubectl("get ingress it -o jsonpath={.status.loadBalancer.ingress[0].ip}");
    until_equal(site.address.clone(), address);

    site.add_certificate();
    let mut secure = ingress(&[("Prefix", "/", "two")]);
    secure["spec"]["tls"] = json!([{"hosts": [INGRESS_HOST], "secretName": "shop"}]);
    site.apply(&[secure]);
    until_equal("two".to_owned(), || site.over_tls());
}

fn route(rules: Value) -> Value {
    object(GATEWAY_API, "HTTPRoute", "it", json!({"parentRefs": [{"name": "it"}], "rules": rules}))
}

#[test]
fn a_gateway_gets_an_address_and_serves_what_routes_says_with_headers_weights_and_tls() {
    let _turn = turn_with_ingress();
    let site = Site::new(GATEWAY_HOST, "httproute/it");
    site.add_certificate();
    let listeners = json!([
        {"name": "plain", "protocol": "HTTP", "port": 80, "hostname": GATEWAY_HOST},
        {"name": "secure", "protocol": "HTTPS", "port": 443, "hostname": GATEWAY_HOST, "tls": {"certificateRefs": [{"name": "shop"}]}},
    ]);
    site.apply(&[object(GATEWAY_API, "Gateway", "it", json!({"gatewayClassName": "traefik", "listeners": listeners}))]);
    for seed in 0..ROUNDS {
        let mut draw = Draw(seed);
        let mut rule = || {
            let (kind, path) =
                (draw.one(&["PathPrefix", "PathPrefix", "Exact"]), draw.one(&["/", "/api", "/api/v1", "/ping"]));
            let headers = draw.up_to(1, |_| json!({"name": "x-team", "value": "red"}));
            let matches = json!([{"path": {"type": kind, "value": path}, "headers": headers}]);
            json!({"matches": matches, "backendRefs": [{"name": draw.one(&BACKENDS), "port": 80}]})
        };
        let rules = json!([rule(), rule(), rule(), rule()]);
        println!("seed {seed}: {rules}");
        site.apply(&[route(rules)]);
        site.agrees();
    }
    let address = || site.oracle.user.kubectl("get gateway it -o jsonpath={.status.addresses[0].value}");
    until_equal(site.address.clone(), address);

    let split = json!([{"name": "one", "port": 80, "weight": 3}, {"name": "two", "port": 80}]);
    site.apply(&[route(json!([{"backendRefs": split}]))]);
    until_equal([30, 10], || {
        let answers = site.curl(&site.get((GATEWAY_HOST, "/[1-40]", "red")));
        ["one", "two"].map(|backend| answers.lines().filter(|answer| *answer == backend).count())
    });
    until_equal(true, || ["one", "two"].contains(&site.over_tls().as_str()));
}

#[test]
fn an_ingress_controller_that_was_scaled_away_comes_back_for_whoever_needs_it_next() {
    let _turn = turn(Group::Disruptive);
    let status = || owner().run("cluster status").stdout;
    install_ingress();
    owner().kubectl("-n kube-system scale deployment/traefik --replicas=0");
    until_equal(true, || status().contains("ingress         off"));

    install_ingress();

    assert!(status().contains("ingress         on"));
    assert_eq!(owner().kubectl("-n kube-system get deployment/traefik -o jsonpath={.status.readyReplicas}"), "1");
}
