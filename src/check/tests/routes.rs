use proptest::prelude::*;

use super::*;
use crate::text::joined;

const LISTENER: &str = "{name: http, port: 80, protocol: HTTP}";
const ATTACHED: &str = "parentRefs: [{name: edge}]";

fn stage(documents: &[String]) -> Stage {
    let service =
        |name| format!("{{kind: Service, metadata: {{name: {name}}}, spec: {{ports: [{{name: web, port: 80}}]}}}}");
    let namespace = format!("{{kind: Namespace, metadata: {{name: {NAMESPACE}, labels: {{team: shop}}}}}}");
    let services = ["a", "b", "c"].map(service);
    Stage::with(&documents.iter().chain(&services).chain([&namespace]).map(String::as_str).collect::<Vec<_>>())
}

fn backend(service: &str) -> String {
    format!("{{service: {{name: {service}, port: {{number: 80}}}}}}")
}

/// Each rule is a host, a path type, a path and a Service.
fn ingress(rules: &[[&str; 4]], more: &str) -> Stage {
    let rule = |[host, kind, path, to]: &[&str; 4]| {
        format!("{{host: '{host}', http: {{paths: [{{pathType: {kind}, path: {path}, backend: {}}}]}}}}", backend(to))
    };
    let rules = joined(rules.iter().map(rule), ", ");
    stage(&[format!("{{kind: Ingress, metadata: {{name: shop}}, spec: {{rules: [{rules}], {more}}}}}")])
}

/// Each route is older than the one before it.
fn gateway(listeners: &str, routes: &[&str]) -> Stage {
    let route = |(index, spec): (usize, &&str)| {
        let metadata = format!("{{name: r{index}, creationTimestamp: '202{}-01-01T00:00:00Z'}}", 9 - index);
        format!("{{kind: HTTPRoute, metadata: {metadata}, spec: {{{spec}}}}}")
    };
    let gateway = format!("{{kind: Gateway, metadata: {{name: edge}}, spec: {{listeners: [{listeners}]}}}}");
    stage(&routes.iter().enumerate().map(route).chain([gateway]).collect::<Vec<_>>())
}

fn rule(matches: &str, to: &str) -> String {
    format!("{{matches: [{matches}], backendRefs: [{{name: {to}, port: 80}}]}}")
}

impl Stage {
    fn route(&mut self, keys: &str) -> Finding {
        let kind = self.objects[0].kind().to_owned();
        self.judge_with(&format!("{{object: {kind}, routes: {{{keys}}}}}"), &[])
    }

    /// The one Service that gets the request, or `-` for none.
    fn destination(&mut self, request: &str) -> String {
        let options = [("a", "to: a"), ("b", "to: b"), ("c", "to: c"), ("-", "nowhere: true")].into_iter();
        let passing = options.filter(|(_, keys)| self.route(&format!("{request}, {keys}")).state == State::Pass);
        passing.map(|(name, _)| name).collect()
    }

    fn by_path(&mut self, paths: &str) -> String {
        joined(paths.split(' ').map(|path| self.destination(&format!("host: x.io, path: '{path}'"))), " ")
    }

    fn by_host(&mut self, hosts: &str) -> String {
        joined(hosts.split(' ').map(|host| self.destination(&format!("host: {host}"))), " ")
    }
}

#[test]
fn an_ingress_prefers_the_longest_path_and_then_an_exact_one() {
    let rules = [["", "Prefix", "/api/", "a"], ["", "Exact", "/api", "b"], ["", "Prefix", "/api/v2", "c"]];
    assert_eq!(ingress(&rules, "").by_path("/api /api/ /api/v22 /api/v2/x /apiary /API /"), "b a a c - - -");
    assert_eq!(ingress(&rules, &format!("defaultBackend: {}", backend("c"))).by_path("/api /apiary"), "b c");
}

#[test]
fn the_wildcard_of_an_ingress_is_one_label_and_yields_to_a_full_name() {
    let rules = [["", "Prefix", "/", "c"], ["*.x.io", "Prefix", "/", "b"], ["www.x.io", "Prefix", "/", "a"]];
    assert_eq!(ingress(&rules, "").by_host("www.x.io m.x.io a.m.x.io x.io mx.io"), "a b c c c");
}

#[test]
fn the_service_and_its_port_must_exist() {
    let state = |port: Value, keys: &str| {
        let mut stage = ingress(&[["", "Prefix", "/", "a"]], "").edit("Ingress", |ingress| {
            ingress["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]["port"] = port.clone();
        });
        stage.route(&format!("host: x.io, {keys}")).state
    };
    assert_eq!(state(serde_json::json!({"name": "web"}), "to: a, port: 80"), State::Pass);
    assert_eq!(state(serde_json::json!({"name": "web"}), "to: a, port: 81"), State::Fail);
    assert_eq!(state(serde_json::json!({"number": 81}), "to: a, port: 81"), State::Fail);
    assert_eq!(ingress(&[["", "Prefix", "/", "gone"]], "").route("host: x.io, to: gone").state, State::Missing);
}

#[test]
fn tls_must_be_for_the_host_and_from_the_secret() {
    let tls = "tls: [{hosts: ['*.x.io'], secretName: wild}, {hosts: [www.x.io], secretName: www}]";
    let mut stage = ingress(&[["", "Prefix", "/", "a"]], tls);
    let mut route = |host: &str| stage.route(&format!("host: {host}, to: a, tlsSecret: wild"));
    assert_eq!(["m.x.io", "www.x.io", "x.io"].map(|host| route(host).state), [State::Pass, State::Fail, State::Fail]);
    assert_eq!(
        route("www.x.io").observed,
        "ingress/shop: www.x.io/ goes by the Prefix rule / to a:80, with TLS from www (judged from the objects)"
    );
    let listeners =
        format!("{LISTENER}, {{name: s, port: 443, protocol: HTTPS, tls: {{certificateRefs: [{{name: www}}]}}}}");
    for (section, state) in [("s", State::Pass), ("http", State::Fail)] {
        let spec = format!("parentRefs: [{{name: edge, sectionName: {section}}}], rules: [{}]", rule("", "a"));
        assert_eq!(gateway(&listeners, &[&spec]).route("host: x.io, to: a, tlsSecret: www").state, state);
    }
}

#[test]
fn a_route_counts_only_where_it_is_attached() {
    let reached = |listener: &str, parent: &str| {
        let spec = format!("parentRefs: [{{{parent}}}], rules: [{}]", rule("", "a"));
        gateway(&format!("{{name: http, port: 80, {listener}}}"), &[&spec]).by_host("x.io")
    };
    assert_eq!(reached("protocol: HTTP", "name: edge, sectionName: http, port: 80, kind: Gateway"), "a");
    for parent in ["name: other", "name: edge, sectionName: s", "name: edge, port: 81", "name: edge, namespace: b"] {
        assert_eq!(reached("protocol: HTTP", parent), "-", "{parent}");
    }
    for (listener, destination) in [
        ("protocol: TCP", "-"),
        ("protocol: HTTP, hostname: y.io", "-"),
        ("protocol: HTTP, allowedRoutes: {kinds: [{kind: GRPCRoute}]}", "-"),
        ("protocol: HTTP, allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {team: ops}}}}", "-"),
        ("protocol: HTTP, allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {team: shop}}}}", "a"),
    ] {
        assert_eq!(reached(listener, "name: edge"), destination, "{listener}");
    }
}

#[test]
fn a_gateway_in_another_namespace_must_invite_the_route() {
    let spec = format!("parentRefs: [{{name: edge, namespace: infra}}], rules: [{}]", rule("", "a"));
    let stage = |allowed: &str| {
        gateway(&format!("{{name: http, port: 80, protocol: HTTP, allowedRoutes: {{{allowed}}}}}"), &[&spec])
            .edit("Gateway", |gateway| gateway["metadata"]["namespace"] = "infra".into())
    };
    assert_eq!(stage("").by_host("x.io"), "-");
    assert_eq!(stage("namespaces: {from: All}").destination("host: x.io, gateway: edge"), "a");
    assert_eq!(stage("namespaces: {from: All}").destination("host: x.io, gateway: other"), "-");
}

#[test]
fn the_closest_hostname_wins_among_listeners_and_among_routes() {
    let spec = |names: &str, to| format!("{ATTACHED}, hostnames: [{names}], rules: [{}]", rule("", to));
    let mut stage = gateway(LISTENER, &[&spec("www.x.io", "a"), &spec("'*.x.io'", "b"), &spec("", "c")]);
    assert_eq!(stage.by_host("www.x.io a.m.x.io x.io"), "a b c");
    let listeners = format!("{LISTENER}, {{name: www, port: 80, protocol: HTTP, hostname: www.x.io}}");
    let spec = format!("parentRefs: [{{name: edge, sectionName: http}}], rules: [{}]", rule("", "a"));
    assert_eq!(gateway(&listeners, &[&spec]).by_host("m.x.io www.x.io"), "a -");
}

#[test]
fn matches_rank_by_path_method_headers_and_query_and_then_by_age_and_order() {
    let winner = |first: &str, second: &str| {
        let spec = format!("{ATTACHED}, rules: [{}, {}]", rule(first, "a"), rule(second, "b"));
        gateway(LISTENER, &[&spec]).destination("host: x.io, path: '/v1/x?q=1', headers: {x-beta: 'yes'}")
    };
    let rising = [
        "{}",
        "{queryParams: [{name: q, value: '1'}]}",
        "{headers: [{name: X-Beta, value: 'yes'}, {name: x-beta, value: ignored}]}",
        "{method: GET}",
        "{path: {value: /v1}}",
        "{path: {type: PathPrefix, value: /v1/x/}}",
        "{path: {type: Exact, value: /v1/x}}",
    ];
    for pair in rising.windows(2) {
        assert_eq!([winner(pair[0], pair[1]), winner(pair[1], pair[0]), winner(pair[1], pair[1])], ["b", "a", "a"]);
    }
    for unmet in ["{method: POST}", "{headers: [{name: x-beta, value: 'Yes'}]}", "{path: {type: Prefix, value: /v1}}"] {
        assert_eq!(winner(unmet, ""), "b", "{unmet}");
    }
    assert_eq!(winner("", "{headers: [{type: RegularExpression, name: x-beta, value: y.s}]}"), "b");
    let [young, old] = ["a", "b"].map(|to| format!("{ATTACHED}, rules: [{}]", rule("", to)));
    assert_eq!(gateway(LISTENER, &[&young, &old]).by_host("x.io"), "b");
}

fn split(a: &str, b: &str) -> Stage {
    let backends = format!("{{name: a, port: 80, {a}}}, {{name: b, port: 80, {b}}}");
    gateway(LISTENER, &[&format!("{ATTACHED}, rules: [{{backendRefs: [{backends}]}}]")])
}

#[test]
fn a_share_is_of_all_the_weight_and_only_all_of_it_is_a_hundred() {
    assert_eq!(
        split("weight: 4", "").route("host: x.io, to: a").observed,
        "httproute/r0: x.io/ goes by rule 1 on listener http of gateway/edge to a:80 (80%) and b:80 (20%) \
         (judged from the objects)"
    );
    assert_eq!(split("", "weight: 0").by_host("x.io"), "a");
    assert_eq!(split("weight: 1000", "").by_host("x.io"), "");
    assert_eq!(split("weight: 0", "weight: 0").by_host("x.io"), "");
    assert_eq!(split("namespace: other", "weight: 0").by_host("x.io"), "");
}

#[test]
fn a_request_needs_a_destination_or_none() {
    let cause = |keys: &str| mistake(&format!("{{object: ingress/shop, routes: {{host: x.io, {keys}}}}}"));
    assert!(cause("path: /").contains("either `to` or `nowhere: true`"));
    assert!(cause("nowhere: true, port: 80").contains("need `to`"));
    assert!(cause("to: a, path: api").contains("must start with `/`"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_prefix_matches_whole_elements(prefix in "(/[ab]{1,2}){1,2}/?", path in "(/[ab]{1,2}){1,3}/?") {
        let elements = |path: &str| path.split_terminator('/').map(str::to_owned).collect::<Vec<_>>();
        let expected = if elements(&path).starts_with(&elements(&prefix)) { "a" } else { "-" };
        prop_assert_eq!(ingress(&[["", "Prefix", &prefix, "a"]], "").by_path(&path), expected);
    }

    #[test]
    fn only_the_ratio_of_weights_matters(share in 0..=100, scale in 1..1000) {
        let [a, b] = [share, 100 - share].map(|part| format!("weight: {}", part * scale));
        let state = |share: i32| split(&a, &b).route(&format!("host: x.io, to: a, share: '{share}'")).state;
        prop_assert_eq!([state(share), state(share + 1)], [State::Pass, State::Fail]);
    }
}

const TABLE: &str = "host: x.io, rows: [{exact: /in, to: b}, {prefix: /api, to: c}, {to: a}]";

impl Stage {
    fn table(&mut self, keys: &str) -> Finding {
        let kind = self.objects[0].kind().to_owned();
        self.judge_with(&format!("{{object: {kind}, routeTable: {{{keys}}}}}"), &[])
    }
}

fn site(exact: &str, more: &[String]) -> Stage {
    let rules = [rule("{}", "a"), rule(exact, "b"), rule("{path: {value: /api}}", "c")];
    gateway(LISTENER, &[&format!("{ATTACHED}, rules: [{}]", joined(rules.iter().chain(more), ", "))])
}

#[test]
fn a_table_that_fails_names_a_request_that_goes_wrong() {
    let exact = "path: {type: Exact, value: /in}";
    assert_eq!(site(&format!("{{{exact}}}"), &[]).table(TABLE).state, State::Pass);
    for (entry, more, example) in [
        (format!("{{{exact}, method: GET}}"), None, "POST x.io/in goes by rule 1"),
        (format!("{{{exact}, headers: [{{name: x, value: z}}]}}"), None, "x.io/in goes by rule 1"),
        ("{path: {value: /in}}".to_owned(), None, "x.io/in/ goes by rule 2"),
        (format!("{{{exact}}}"), Some("{path: {value: /api/v2}}"), "x.io/api/v2 goes by rule 4"),
        (format!("{{{exact}}}"), Some("{queryParams: [{name: q, value: z}]}"), "x.io/?q=z goes by rule 4"),
    ] {
        let finding = site(&entry, &Vec::from_iter(more.map(|entry| rule(entry, "b")))).table(TABLE);
        assert!(finding.state == State::Fail && finding.observed.contains(example), "{example}: {finding:?}");
    }
}

#[test]
fn a_regular_expression_leaves_a_table_unknown_and_a_wildcard_serves_another_host() {
    let pattern = rule("{path: {type: RegularExpression, value: '/z[0-9]'}}", "b");
    assert_eq!(site("{path: {type: Exact, value: /in}}", &[pattern]).table(TABLE).state, State::Unknown);
    let state = |host| {
        ingress(&[[host, "Prefix", "/", "a"]], "").table("host: a.x.io, rows: [{to: a}], onlyThisHost: true").state
    };
    assert_eq!(["a.x.io", "*.x.io", ""].map(state), [State::Pass, State::Fail, State::Fail]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::seeded() })]

    /// `routes` is itself compared with real requests, among the tests of the add-ons.
    #[test]
    fn a_table_agrees_with_trying_every_request(more in prop::collection::vec((
        prop::sample::select(&["Exact", "PathPrefix"][..]),
        prop::sample::select(&["/", "/in", "/api", "/api/", "/api/x"][..]),
        prop::sample::select(&["", ", method: GET", ", headers: [{name: h, value: v}]"][..]),
        prop::sample::select(&["a", "b", "c"][..]),
    ), 0..=2)) {
        let more = more.iter().map(|(kind, path, extra, to)| rule(&format!("{{path: {{type: {kind}, value: {path}}}{extra}}}"), to));
        let mut stage = site("{path: {type: Exact, value: /in}}", &Vec::from_iter(more));
        let paths = [("/", "a"), ("/z", "a"), ("/in", "b"), ("/in/", "a"), ("/in/z", "a"), ("/api", "c"), ("/api/", "c"), ("/api/z", "c"), ("/api/x", "c"), ("/api/x/z", "c")];
        let extras = ["method: GET", "method: PUT", "headers: {h: v}", "method: PUT, headers: {h: v}"];
        let mut requests = paths.iter().flat_map(|(path, to)| extras.map(|extra| format!("host: x.io, path: {path}, {extra}, to: {to}")));
        let holds = requests.all(|request| stage.route(&request).state == State::Pass);
        prop_assert_eq!(stage.table(TABLE).state, if holds { State::Pass } else { State::Fail });
    }
}
