use proptest::prelude::*;

use super::shell::Script;
use super::vocabulary::{Field, Operand, Vocabulary};
use super::*;

/// The pieces after `kubectl`, as `text:role`, with `?` after an unknown one.
fn outline(command: &str) -> String {
    let show =
        |piece: &Piece| format!("{}:{}{}", piece.text, piece.role, if piece.meaning.is_some() { "" } else { "?" });
    crate::text::joined(explain(command).iter().skip(1).map(show), " ")
}

fn meaning(command: &str, text: &str) -> String {
    explain(command).iter().rfind(|piece| piece.text == text).unwrap().says().to_owned()
}

#[test]
fn the_vocabulary_parses_and_every_verb_can_be_reached() {
    for (name, tool) in Vocabulary::read().unwrap().tools {
        for (words, verb) in &tool.verbs {
            let pieces = explain(&format!("{name} {words}"));
            assert_eq!(pieces.last().unwrap().says(), verb.means, "{words}");
            let is_misspelt = |operand: &Operand| matches!(operand, Operand::Text(text) if !text.ends_with('.'));
            assert!(!verb.takes.iter().any(is_misspelt), "{words}");
        }
    }
}

#[test]
fn every_type_that_the_vocabulary_names_is_in_it() {
    let Vocabulary { types, .. } = Vocabulary::read().unwrap();
    for field in types.values().flat_map(|fields| fields.values()) {
        let Field::Typed(its, _) = field else { continue };
        assert!(types.contains_key(its) || ["same", "quantity"].contains(&its.as_str()), "{its}");
    }
}

#[test]
fn a_meaning_depends_on_the_verb_and_the_kind() {
    for (command, piece, right) in [
        ("kubectl run web --image=nginx --dry-run=client -o yaml", "yaml", "no defaults from the API server"),
        ("kubectl get pod web -o yaml", "yaml", "includes the API server's defaults"),
        ("kubectl debug node/node1 -it --image=busybox", "node1", "starts a pod on it"),
        ("kubectl debug web -c tools", "-c", "Names the container to start"),
        ("kubectl logs deploy/web", "web", "picks one of its pods"),
        ("kubectl logs web app", "app", "The container `app`"),
        ("kubectl get pv --sort-by=.spec.capacity.storage", ".capacity", "The volume's size"),
        ("kubectl get --sort-by=.status.capacity.cpu nodes", ".capacity", "All that the machine has"),
        ("kubectl get pvc -o jsonpath={.items[0].status.phase}", ".phase", "`Bound`"),
        ("kubectl get po -o jsonpath='{range .items[*].spec.containers[*]}{.name}{end}'", ".name", "Which container"),
        ("kubectl get po -o jsonpath='{range .items[*].spec}{end}{.kind}'", ".kind", "What kind"),
        ("kubectl get po -o jsonpath={..image}", "..image", "at any depth"),
        ("kubectl explain pdb.spec.maxUnavailable", "maxUnavailable", "during evictions"),
        ("kubectl explain ds.spec.template", "template", "on each node"),
        (r#"kubectl patch cm a -p '{"data": {"memory": "5m"}}'"#, "5m", "A value for `memory`"),
        (r#"kubectl patch svc a -p '{"spec": {"type": "NodePort"}}'"#, "NodePort", "a port of every node"),
        (r#"kubectl run a --overrides='{"spec": {"restartPolicy": "Always"}}'"#, "Always", "Whenever they end."),
        ("kubectl get svc/a -o yaml | kubectl patch -f - -p '{\"spec\": {\"ports\": []}}'", "ports", "it serves on"),
        ("kubectl wait --for=condition=ready node/a", "ready", "The kubelet is healthy"),
        ("kubectl wait --for=condition=Available apiservice/a", "Available", "The condition of the type"),
        ("kubectl config set-context --current --namespace=shop", "--namespace", "Stores this"),
        ("kubectl set image deployment/web *=nginx:1.27", "*=nginx:1.27", "every container"),
        ("kubectl get pods -L app,tier", "tier", "The label `tier`."),
        ("kubectl label clusterrole system:node a=b", "system:node", "The ClusterRole called"),
        ("kubectl set resources deploy/a --requests=example.com/gpu=1", "1", "An amount of 1."),
        ("kubectl create quota a --hard=limits.memory=1Ki", "1Ki", "1024 bytes"),
        ("kubectl delete pod a --grace-period=-1", "-1", "the pod's own setting"),
        ("kubectl run a --image=b -- sleep 9", "--", "default command"),
        ("helm install -g ./chart", "./chart", "or the chart"),
        ("helm upgrade --install web ./chart --set replicas=2", "web", "The release called `web`"),
        ("helm list -n shop", "-n", "The release's namespace"),
        ("sudo kubeadm upgrade apply v1.34.3", "apply", "Upgrades the first control plane node"),
        ("ETCDCTL_API=3 etcdctl --endpoints a:1,b:2 snapshot save x.db", "b:2", "The address `b:2`"),
    ] {
        let said = meaning(command, piece);
        assert!(said.contains(right), "{command}: {said}");
    }
    assert_eq!(meaning("kubectl logs deploy/web --all-pods", "web"), "The Deployment called `web`.");
    assert_eq!(outline("kubectl create configmap settings"), "create:verb configmap:resource settings:name");
    assert_eq!(outline("kubectl create secret tls"), "create:verb secret:resource tls:type");
}

#[test]
fn a_field_is_unknown_where_its_kind_is_or_lacks_it() {
    for objects in ["widgets", "po,svc", "po/a svc/b", "-f a.yaml", "$KIND"] {
        let command = format!("kubectl get {objects} --sort-by=.spec.ports");
        assert!(outline(&command).ends_with(".spec:field .ports:field?"), "{command}");
    }
    assert!(outline("kubectl explain deploy.spec.containers").ends_with("spec:field containers:field?"));
}

#[test]
fn what_the_shell_or_the_reader_decides_is_not_taken_for_a_name() {
    assert_eq!(
        outline("kubectl logs <pod-name> -c <container>"),
        "logs:verb <pod-name>:placeholder -c:flag <container>:placeholder"
    );
    assert_eq!(outline("kubectl apply -f - <in >out"), "apply:verb -f:flag -:file <:shell in:shell >:shell out:shell");
    assert!(meaning("kubectl delete pod web-{1..3}", "web-{1..3}").ends_with("from `web-1` to `web-3`."));
    assert!(meaning("kubectl delete pod {a,b}x", "{a,b}x").ends_with("`ax`, `bx`."));
    assert_eq!(
        outline("kubectl delete pod 'web-{1..3}' web-*"),
        "delete:verb pod:resource web-{1..3}:name? web-*:name?"
    );
    assert_eq!(meaning("kubectl logs $POD app", "app"), "The container `app`.");
    assert_eq!(outline("kubectl get po -l “a=b”"), "get:verb po:resource -l:flag “a=b”:pasted quote");
    assert_eq!(outline("kubectl apply -f <(helm template)"), "apply:verb -f:flag <(:shell helm:program template:verb");
}

#[test]
fn a_pasted_dash_is_named_with_the_command_to_type() {
    assert_eq!(outline("kubectl get pods –n shop"), "get:verb pods:resource –n:pasted dash shop:value");
    for (pasted, piece, right) in [
        ("kubectl get pods –n shop", "–n", "kubectl get pods -n shop"),
        ("k —namespace shop run a –image=b", "–image", "k --namespace shop run a --image=b"),
        ("kubectl exec –it a -- sh", "–it", "kubectl exec -it a -- sh"),
    ] {
        assert!(meaning(pasted, piece).ends_with(&format!("Type `{right}`.")), "{}", meaning(pasted, piece));
    }
}

#[test]
fn a_tool_is_found_behind_the_programs_that_run_it_and_nowhere_else() {
    assert_eq!(
        outline("k get pods -o name | xargs -n1 kubectl logs"),
        "get:verb pods:resource -o:flag name:format |:shell xargs:program -n1:argument kubectl:program logs:verb"
    );
    assert!(meaning("ls | xargs -I {} kubectl logs {}", "{}").starts_with("`xargs` puts"));
    assert_eq!(
        outline("ssh a 'ls; sudo -u b kubeadm reset'"),
        "a:argument sudo:program -u:argument b:argument kubeadm:program reset:verb"
    );
    assert!(
        outline("kubectl exec a -- sh -c 'etcdctl member list'").ends_with("etcdctl:program member:verb list:verb")
    );
    let script = "ssh a bash -e <<'END'\nkubeadm reset 'open\nEND\nhelm list";
    assert_eq!(outline(script), "reset:verb open\n:unclosed quote? helm:program list:verb");
    for other in ["sudo apt-get install kubeadm kubectl", "ssh kubectl", "which helm", "cat <<END\nhelm list\nEND"] {
        assert_eq!(explain(other), []);
    }
}

#[test]
fn a_command_comes_apart_into_verb_resource_name_flags_and_values() {
    let command = "kubectl -n shop set resources deploy/web --limits=cpu=0.5,memory=1Mi";
    assert_eq!(
        outline(command),
        "-n:flag shop:value set:verb resources:verb deploy:resource web:name --limits:flag cpu:field 0.5:quantity \
         memory:field 1Mi:quantity"
    );
    assert_eq!(meaning(command, "web"), "The Deployment called `web`.");
    assert!(meaning(command, "0.5").contains("500 millicores"));
    assert!(meaning(command, "1Mi").starts_with("1048576 bytes"));
}

#[test]
fn a_slip_in_a_memory_unit_is_pointed_out() {
    let said = meaning("kubectl set resources deploy/web --limits memory=128m", "128m");
    assert!(said.starts_with("0.128 bytes. `m` means thousandths"), "{said}");
}

#[test]
fn a_flag_means_what_its_verb_makes_it_mean() {
    assert_eq!(outline("kubectl logs -f web"), "logs:verb -f:flag web:name");
    assert_eq!(outline("kubectl apply -f web"), "apply:verb -f:flag web:file");
    assert_eq!(outline("kubectl get pods --previous"), "get:verb pods:resource --previous:flag?");
}

#[test]
fn a_value_that_looks_like_a_verb_is_a_value() {
    assert_eq!(outline("kubectl -n top get po"), "-n:flag top:value get:verb po:resource");
    assert_eq!(outline("kubectl logs top"), "logs:verb top:name");
}

#[test]
fn each_word_of_a_long_verb_has_its_own_meaning() {
    let command = "kubectl create service nodeport web";
    assert!(meaning(command, "service").starts_with("A Service"));
    assert!(meaning(command, "nodeport").ends_with("a port of every node."));
}

#[test]
fn an_account_follows_its_workload_in_either_spelling() {
    for workload in ["deploy/web", "deploy web"] {
        let command = format!("kubectl set serviceaccount {workload} bot");
        assert_eq!(meaning(&command, "web"), "The Deployment called `web`.");
        assert_eq!(meaning(&command, "bot"), "The ServiceAccount called `bot`.");
    }
}

#[test]
fn a_slash_in_a_roles_resource_leads_to_a_subresource() {
    assert_eq!(
        outline("kubectl create role --resource=pods/log,pods/nope"),
        "create:verb role:resource --resource:flag pods:resource log:subresource pods:resource nope:subresource?"
    );
}

#[test]
fn short_flags_run_together_and_take_attached_values() {
    assert_eq!(outline("kubectl get po -Aoyaml"), "get:verb po:resource -A:flag o:flag yaml:format");
    assert_eq!(outline("kubectl get po -lapp=web"), "get:verb po:resource -l:flag app=web:selector");
}

#[test]
fn what_follows_the_dashes_is_not_read_as_kubectls() {
    assert_eq!(
        outline("kubectl exec -it web -- sh -c 'echo hi'"),
        "exec:verb -i:flag t:flag web:name --:separator sh:program -c:argument echo hi:argument"
    );
}

#[test]
fn unknown_pieces_are_never_guessed() {
    assert_eq!(outline("kubectl gte pods"), "gte:word? pods:word?");
    assert_eq!(outline("kubectl get --frob pods"), "get:verb --frob:flag? pods:value?");
    assert_eq!(
        outline("kubectl get pods.example.com -o yml"),
        "get:verb pods.example.com:resource? -o:flag yml:format?"
    );
    assert_eq!(outline("kubectl explain po.spec.nope"), "explain:verb po:resource spec:field nope:field?");
    assert_eq!(outline("kubectl scale --replicas=few"), "scale:verb --replicas:flag few:value?");
    assert_eq!(outline("kubectl patch -p '{\"a\": '"), "patch:verb -p:flag {\"a\": :patch?");
    assert_eq!(outline("kubectl auth can-i get /logs"), "auth:verb can-i:verb get:permission /logs:word?");
    assert_eq!(outline("kubectl get 'pods"), "get:verb pods:unclosed quote?");
}

#[test]
fn a_jsonpath_comes_apart_step_by_step() {
    let command =
        r#"kubectl get rs -o jsonpath='{range .items[?(@.spec.replicas>=2)]}{.metadata.labels.a\.b}{"\n"}{end}'"#;
    assert_eq!(
        outline(command),
        r#"get:verb rs:resource -o:flag jsonpath:format range:loop .items:field [?(:filter @:path .spec:field .replicas:field "#
            .to_owned()
            + r#">=2:test .metadata:field .labels:field .a\.b:field "\n":text end:loop"#
    );
    assert_eq!(meaning(command, ">=2"), "Passes where it is at least `2`.");
    assert_eq!(meaning(command, r".a\.b"), "The label `a.b`.");
}

#[test]
fn a_merge_patch_comes_apart_into_fields_and_values() {
    let command =
        r#"kubectl patch po -p '{"spec": {"containers": [{"resources": {"limits": null}, "name": "a\"b"}]}}'"#;
    assert_eq!(
        outline(command),
        r#"patch:verb po:resource -p:flag spec:field containers:field resources:field limits:field null:value name:field a\"b:value"#
    );
    assert_eq!(meaning(command, "null"), "Removes `limits`.");
    assert!(meaning(command, "name").starts_with("Which container"));
}

#[test]
fn an_operations_value_is_read_as_the_field_at_its_path() {
    let command = r#"kubectl patch no -p '[{"op": "remove", "path": "/spec/taints/0"}, {"value": "2", "path": "/status/capacity/cpu"}]'"#;
    assert_eq!(
        outline(command),
        "patch:verb no:resource -p:flag op:patch remove:operation path:patch spec:field taints:field 0:index \
         value:patch 2:value path:patch status:field capacity:field cpu:field"
    );
    assert!(meaning(command, "2").contains("2000 millicores"));
}

#[test]
fn a_minus_at_the_end_removes_a_taint() {
    let command = "kubectl taint node n1 a=b:NoSchedule-";
    assert_eq!(outline(command), "taint:verb node:resource n1:name a=b:setting NoSchedule:effect -:setting");
    assert_eq!(meaning(command, "-"), "A minus at the end removes it.");
}

#[test]
fn a_selector_keeps_a_set_together() {
    let command = "kubectl get -l 'tier in (a,b),!old'";
    assert_eq!(meaning(command, "tier in (a,b)"), "Those whose label `tier` is one of `(a,b)`.");
    assert_eq!(meaning(command, "!old"), "Those without the label `old`.");
}

#[test]
fn pipes_substitutions_and_documents_are_followed() {
    assert_eq!(
        outline("kubectl get po |\n sed s/a/b/ >x # why\necho kubectl"),
        "get:verb po:resource |:shell sed:program s/a/b/:argument >:shell x:shell"
    );
    assert_eq!(
        outline("kubectl logs \"$(kubectl get po)\" -c $NAME"),
        "logs:verb $(:shell kubectl:program get:verb po:resource -c:flag $NAME:shell"
    );
    assert_eq!(
        outline("kubectl apply <<END\nkubectl isn't run\nEND\nkubectl events"),
        "apply:verb <<:shell END:shell kubectl:program events:verb"
    );
}

#[test]
fn a_span_points_past_quotes_and_continued_lines() {
    let command = "kubectl get \\\n  'żółw'";
    assert_eq!(&command[explain(command)[2].span.clone()], "żółw");
}

fn fragments() -> impl Strategy<Value = String> {
    let start = "(get|exec|patch -p|taint|wait --for|get -o jsonpath=|get -o custom-columns=|explain|get -l) ?";
    let fragment = r#"(kubectl|po|spec|range |<<E\nE\n|\nE\n|; ssh a |; sh <<E\n| xargs k | -- sh -c |<ab>|<\(|–|“|\[\?\(|\)\]|\$\(|<<|"path"|"value"|[-=/.,:'"\\{}\[\]()|@$*é0 \n])"#;
    (start, prop::collection::vec(fragment, 0..24))
        .prop_map(|(start, rest)| format!("kubectl {start}{}", rest.concat()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..crate::seeded() })]

    #[test]
    fn pieces_never_overlap_or_split_a_character(text in fragments()) {
        let pieces = explain(&text);
        prop_assert!(pieces.iter().all(|piece| text.get(piece.span.clone()).is_some()));
        prop_assert!(pieces.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
    }

    #[test]
    fn words_are_split_as_a_shell_splits_them(words in prop::collection::vec(r#"[a-cé '"\\$|#(\n<>{,}]{1,8}"#, 1..5)) {
        let script = Script::read(&crate::text::joined(words.iter().map(|word| crate::text::shell_word(word)), " "));
        let read: Vec<&str> = script.pipelines.iter().flatten().map(|token| script.text(token)).collect();
        prop_assert_eq!(read, words);
    }
}

#[test]
fn the_end_of_a_line_a_sum_and_a_missing_separator_are_explained_for_what_they_are() {
    for (command, piece, right) in [
        ("kubectl expose deployment web --port=80 --cluster-ip=None", "None", "headless"),
        ("kubectl exec web ls -l", "ls", "put `--` before"),
        ("kubectl get pods || echo none", "||", "only if the one before it fails"),
        ("kubectl get pods || echo none", "echo", "Prints its arguments"),
        ("kubectl scale deployment web --replicas=$((2 + 1))", "$((2 + 1))", "arithmetic"),
    ] {
        assert!(meaning(command, piece).contains(right), "{command}: {}", meaning(command, piece));
    }
    for command in [
        "etcdutl snapshot restore a.db --name n --initial-cluster n=https://10.0.0.1:2380",
        "kubectl create secret docker-registry pull --docker-server=r.example --docker-username=a --docker-password=b",
        "kubectl config set-credentials a --client-key=a.key --client-certificate=a.crt",
        "kubectl run web --image=nginx --port=80 --expose",
        "helm install a b --skip-crds",
    ] {
        assert!(!outline(command).contains('?'), "{}", outline(command));
    }
}
