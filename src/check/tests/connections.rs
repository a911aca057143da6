use super::*;

const NODE: &str = "{kind: Node, metadata: {name: two}, status: {addresses: [
    {type: Hostname, address: two}, {type: InternalIP, address: 10.0.2.16}, {type: InternalIP, address: 'fd00::2'}]}}";

fn commands(connects: &str) -> Vec<String> {
    let yaml = format!("{{pods: deployment/hog, connects: {connects}}}");
    let mut stage = Stage::of(FIXED);
    stage.objects.extend(Stage::with(&[NODE]).objects);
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
fn a_connection_needs_one_target_and_a_port() {
    for (connects, cause) in [
        ("{port: 80}", "either `to` or `host`"),
        ("{to: service/web, host: web, port: 80}", "either `to` or `host`"),
        ("{host: -e, port: 80}", "not a host name"),
        ("{host: web, port: 70000}", "not a port"),
    ] {
        assert!(mistake(&format!("{{pods: pod/a, connects: {connects}}}")).contains(cause), "{connects}");
    }
}
