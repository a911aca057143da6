use proptest::prelude::*;
use serde_json::json;

use super::index::Asset;
use super::*;
use crate::catalog::Catalog;
use crate::lab::is_id;

#[test]
fn marks_go_and_what_was_to_be_run_becomes_a_command() {
    let source = "<br>\n\nRun `ls`{{exec interrupt}}, not `rm`{{}}.\n\n```plain\npwd\n```{{exec}}\n  ```yaml\n  a: <br>\n  ```{{copy}}";
    let text = text::convert(source);
    assert_eq!(text.markdown, "Run `ls`, not `rm`.\n\n```sh\npwd\n```\n  ```yaml\n  a: <br>\n  ```");
    assert_eq!(text.code, "ls\nrm\npwd\n  a: <br>\n");
}

#[test]
fn patterns_take_the_assets_that_they_name() {
    let names = ["a.sh", "b.yaml", "app/c.yaml", "app/deep/d.yaml"].map(str::to_owned);
    for (file, count) in [("*.yaml", 1), ("**/*.yaml", 3), ("app", 2), ("app/**", 2), ("*", 4), ("?.sh", 1), ("a", 0)] {
        let asset = Asset { file: file.to_owned(), target: "~".to_owned(), chmod: None };
        assert_eq!(assets::matching(&asset, &names).len(), count, "{file}");
    }
}

#[test]
fn only_what_leaves_the_cluster_or_is_missing_is_a_concern() {
    let count = |code: &str| concerns::in_code(code).len() + concerns::images(code, &|image| image != "nginx").len();
    for code in ["k apply -f https://example.org/a", "apt-get -y install x", "a | docker ps", "k run a --image=mysql:8"]
    {
        assert_eq!(count(code), 1, "{code}");
    }
    for code in
        ["curl http://web:80", "curl https://10.0.0.1", "# git pull", "echo make it", "image: nginx", "image: a$B"]
    {
        assert_eq!(count(code), 0, "{code}");
    }
}

#[test]
fn the_second_of_two_scenarios_with_one_id_is_refused_and_the_first_is_kept() {
    let from = tempfile::tempdir().unwrap();
    let into = tempfile::tempdir().unwrap();
    for name in ["a b", "a-b"] {
        let folder = from.path().join(name);
        let index = json!({"title": name, "details": {"steps": [{"text": "a"}]}});
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join(INDEX), index.to_string()).unwrap();
        std::fs::write(folder.join("a"), "Look around.").unwrap();
    }

    let imports = killercoda(from.path(), into.path(), &|_| false).unwrap();

    let causes: Vec<_> = imports.iter().map(|it| it.lab.as_ref().err().map(|error| error.cause.as_str())).collect();
    assert_eq!(causes, [None, Some("there is a lab `a-b` already")]);
    let lab = Catalog::open(Some(into.path())).unwrap().find("a-b").unwrap().example(0).unwrap();
    assert_eq!(lab.title, "a b");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

    #[test]
    fn any_path_gives_an_id(path in r"[-a-zA-Z0-9/_ é]{0,90}") {
        prop_assert!(is_id(&id_of(&path)));
    }

    #[test]
    fn a_scenarios_text_stays_text_and_none_of_it_is_a_command_of_the_host(
        text in r#"x(\{\{|\}\}|\{%|%\}|\{#|\{| endraw | namespace |\$\(x\)|['":#;\\]|\nx){1,12}x"#,
    ) {
        let from = tempfile::tempdir().unwrap();
let into = tempfile::tempdir().unwrap();
        let page = json!({"text": "file", "background": "file", "verify": "file"});
        let assets = json!({"host01": [{"file": "*", "target": text, "chmod": text}], &text: []});
        let index = json!({"title": text, "details": {"steps": [page], "finish": page, "assets": assets}});
        std::fs::create_dir(from.path().join("assets")).unwrap();
        for (name, content) in [(INDEX, &index.to_string()), ("file", &text), ("assets/a", &text)] {
            std::fs::write(from.path().join(name), content).unwrap();
        }
        let id = killercoda(from.path(), into.path(), &|_| false).unwrap().remove(0).lab.unwrap().id;
        let lab = Catalog::open(Some(into.path())).unwrap().find(&id).unwrap().example(0).unwrap();
        prop_assert_eq!(lab.debrief.trim_end(), &text);
        prop_assert_eq!(&lab.files["scenario/scripts/1-verify"], &text);
        let upload = "tar -C /path/to/files/scenario -cf - . | ssh controlplane \
            'mkdir -p /opt/scenario && cd /opt/scenario && tar -xof - && bash -e controlplane.sh'";
        let scripts: Vec<&str> = lab.scripts().into_iter().map(|(_, script)| script.as_str()).collect();
        prop_assert_eq!(scripts, [upload, "ssh controlplane bash /opt/scenario/begin.sh 1"]);
    }
}
