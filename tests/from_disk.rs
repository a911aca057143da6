//! Labs as other people write them: with folders from disk, others' braces, generated names and commands that go on.

use crate::support::{eventually, on_fake};

const LAB: &str = r#"
needs: [cluster-wide],
vars: {size: 7},
copy: [chart, {from: starter.yaml, to: work/pod.yaml, template: true}],
setup: [
  {apply: objects.yaml, template: false},
  {run: "sleep 1000 & echo $! >{{ podlab.folder }}/pid; kubectl create configmap folder --from-literal=at={{ podlab.folder }}"},
],
steps: [{id: one, text: t, checks: [{ask: q, answer: a}]}]"#;
const OBJECTS: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {generateName: note-, labels: {is: note}}, data: {text: '{{ $x }}'}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {generateName: drawn-}, value: 1}";

#[test]
fn files_are_copied_names_are_drawn_and_stop_removes_all_and_ends_a_background_command() {
    let user = on_fake().0.with_lab("mine", LAB).with("PODLAB_ALLOW_CLUSTER_CHANGES", "1");
    user.write("manifests/chart/templates/app.yaml", "\u{feff}name: {{ .Release.Name }}\r\n");
    user.write("manifests/chart/.DS_Store", "");
    user.write("manifests/starter.yaml", "size: {{ size }}");
    user.write("manifests/objects.yaml", OBJECTS);
    user.run("start mine").exits(0);

    let folder = std::path::PathBuf::from(user.kubectl("get configmap folder -o jsonpath={.data.at}"));
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    assert_eq!([read("chart/templates/app.yaml"), read("work/pod.yaml")], ["name: {{ .Release.Name }}\n", "size: 7"]);
    assert!(!folder.join("chart/.DS_Store").exists());
    assert_eq!(user.kubectl("get configmaps -l is=note -o jsonpath={..text}"), "{{ $x }}");
    assert!(user.kubectl("get priorityclasses").contains("drawn-"));
    let command_line = format!("/proc/{}/cmdline", read("pid").trim());
    let is_running = || std::fs::read_to_string(&command_line).is_ok_and(|line| line.starts_with("sleep"));
    assert!(is_running());

    user.run("stop").exits(0);
    eventually(|| if is_running() { Err("the command goes on".to_owned()) } else { Ok(()) });
    user.run("clean").exits(0);
    assert!(!user.kubectl("get priorityclasses").contains("drawn-"));
}
