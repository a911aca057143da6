use super::*;

const NODE: &str = "{kind: Node, metadata: {name: two}, status: {addresses: [
    {type: Hostname, address: two}, {type: InternalIP, address: 10.0.2.16}, {type: InternalIP, address: 'fd00::2'}]}}";

fn commands(connects: &str) -> Vec<String> {
    commands_among(&[NODE], connects)
}

fn commands_among(objects: &[&str], connects: &str) -> Vec<String> {
    let yaml = format!("{{pods: deployment/hog, connects: {connects}}}");
    let mut stage = Stage::of(FIXED);
    stage.objects.extend(Stage::with(objects).objects);
    stage.state(&yaml);
    let command = |probe| if let Probe::Exec(_, words) = probe { Some(words.join(" ")) } else { None };
    stage.look(&check(&yaml)).1.probes.into_iter().filter_map(command).collect()
}

#[test]
fn a_node_is_reached_at_its_first_internal_address() {
    assert_eq!(commands("{to: node/two, port: 30080}"), ["nc -w 4 10.0.2.16 30080 -e true"]);
    assert!(commands("{to: node/three, port: 30080}").is_empty());
}

#[test]
fn a_host_is_left_for_the_client_to_resolve() {
    assert_eq!(commands("{host: web.shop, port: '80', path: /}"), ["wget -q -T 4 -O- http://web.shop:80/"]);
}

#[test]
fn a_request_for_a_host_name_goes_to_the_address_and_keeps_the_name() {
    let asked = commands("{to: node/two, port: 443, hostName: shop.test, path: /a, tls: true, headers: {x-team: red}}");
    assert_eq!(asked, ["curl -sSfgk -m 10 --connect-to ::10.0.2.16:443 https://shop.test:443/a -H x-team: red"]);
}

#[test]
fn a_connection_needs_one_target_and_a_port() {
    for (connects, cause) in [
        ("{port: 80}", "either `to` or `host`"),
        ("{to: service/web, host: web, port: 80}", "either `to` or `host`"),
        ("{host: -e, port: 80}", "not a host name"),
        ("{host: web, port: 80, path: /, tls: true}", "need a `hostName`"),
        ("{host: web, port: 80, hostName: a}", "needs a `path`"),
        ("{host: web, port: 80, path: /, hostName: a, headers: {'@/etc/passwd': a}}", "not the name of a header"),
        ("{host: web, port: 70000}", "not a port"),
    ] {
        assert!(mistake(&format!("{{pods: pod/a, connects: {connects}}}")).contains(cause), "{connects}");
    }
}

#[test]
fn a_request_that_traefik_would_give_to_another_rule_is_sent_to_the_service_that_kubernetes_means() {
    let asked = |class: &str, exact: &str| {
        let ingress = format!(
            "{{kind: Ingress, metadata: {{name: shop}}, status: {{loadBalancer: {{ingress: [{{ip: 10.96.0.80}}]}}}},
              spec: {{ingressClassName: {class}, rules: [{{host: shop.test, http: {{paths: [
                {{path: /, pathType: Prefix, backend: {{service: {{name: site, port: {{number: 80}}}}}}}},
                {{path: {exact}, pathType: Exact, backend: {{service: {{name: status, port: {{name: http}}}}}}}}]}}}}]}}}}"
        );
        let service =
            "{kind: Service, metadata: {name: status}, spec: {clusterIP: 10.96.0.9, ports: [{name: http, port: 81}]}}";
        let connects = format!("{{to: ingress/shop, port: 443, tls: true, hostName: shop.test, path: {exact}}}");
        commands_among(&[&ingress, service], &connects).concat()
    };
    assert!(asked("traefik", "/ping").ends_with("::10.96.0.9:81 http://shop.test:81/ping"));
    assert!(asked("traefik", "/health").contains("10.96.0.9"), "a tie may go either way");
    assert!(asked("traefik", "/healthz").ends_with("::10.96.0.80:443 https://shop.test:443/healthz"));
    assert!(asked("nginx", "/ping").contains("10.96.0.80"));
}
