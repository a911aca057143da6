use proptest::prelude::*;

use super::vocabulary::{SOURCE, Vocabulary};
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
    let vocabulary: Vocabulary = serde_saphyr::from_str(SOURCE).unwrap();
    for verb in vocabulary.verbs.keys() {
        let pieces = explain(&format!("kubectl {verb}"));
        assert!(pieces[1..].iter().all(|piece| piece.role == "verb" && piece.meaning.is_some()), "{verb}");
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
        "create:verb role:verb --resource:flag pods:resource log:subresource pods:resource nope:subresource?"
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
    assert_eq!(outline("kubectl get 'pods"), "get:verb pods:unclosed quote?");
}

#[test]
fn a_jsonpath_comes_apart_step_by_step() {
    let command =
        r#"kubectl get -o jsonpath='{range .items[?(@.spec.replicas>=2)]}{.metadata.labels.a\.b}{"\n"}{end}'"#;
    assert_eq!(
        outline(command),
        r#"get:verb -o:flag jsonpath:format range:loop .items:field [?(:filter @:path .spec:field .replicas:field "#
            .to_owned()
            + r#">=2:test .metadata:field .labels:field .a\.b:field "\n":text end:loop"#
    );
    assert_eq!(meaning(command, ">=2"), "Passes where it is at least `2`.");
    assert_eq!(meaning(command, r".a\.b"), "The label `a.b`.");
}

#[test]
fn a_merge_patch_comes_apart_into_fields_and_values() {
    let command = r#"kubectl patch -p '{"containers": [{"resources": {"limits": null}, "name": "a\"b"}]}'"#;
    assert_eq!(
        outline(command),
        r#"patch:verb -p:flag containers:field resources:field limits:field null:value name:field a\"b:value"#
    );
    assert_eq!(meaning(command, "null"), "Removes `limits`.");
    assert!(meaning(command, "name").starts_with("Which container"));
}

#[test]
fn an_operations_value_is_read_as_the_field_at_its_path() {
    let command = r#"kubectl patch -p '[{"op": "remove", "path": "/args/0"}, {"value": "2", "path": "/limits/cpu"}]'"#;
    assert_eq!(
        outline(command),
        "patch:verb -p:flag op:patch remove:operation path:patch args:field 0:index value:patch 2:value path:patch \
         limits:field cpu:field"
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
    let fragment = r#"(kubectl|po|spec|range |\[\?\(|\)\]|\$\(|<<|"path"|"value"|[-=/.,:'"\\{}\[\]()|@$*é0 \n])"#;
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
    fn words_are_split_as_a_shell_splits_them(words in prop::collection::vec(r#"[a-cé '"\\$|#(\n]{1,8}"#, 1..5)) {
        let script = Script::read(&crate::text::joined(words.iter().map(|word| crate::text::shell_word(word)), " "));
        let read: Vec<&str> = script.pipelines.iter().flatten().map(|token| script.text(token)).collect();
        prop_assert_eq!(read, words);
    }
}
