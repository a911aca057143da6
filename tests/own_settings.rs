//! kubectl and Helm, as podlab runs them, neither write to the user's settings nor obey those that lead elsewhere.

use crate::support::User;

/// Variables that someone who uses Helm at work may have.
const THEIR_HELM: [(&str, &str); 8] = [
    ("HELM_CONFIG_HOME", "theirs/config"),
    ("HELM_REPOSITORY_CONFIG", "theirs/repositories.yaml"),
    ("HELM_REPOSITORY_CACHE", "theirs/cache"),
    ("HELM_REGISTRY_CONFIG", "theirs/registry.json"),
    ("HELM_PLUGINS", "theirs/plugins"),
    ("HELM_NAMESPACE", "theirs"),
    ("HELM_KUBECONTEXT", "theirs"),
    ("HELM_KUBETOKEN", "theirs"),
];

/// A user, and the address of a chart repository that is also their cluster. Helm's commands here ask it for no more.
fn user_with_a_repository(runtime: &tokio::runtime::Runtime) -> (User, String) {
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let routes = axum::Router::new().route("/index.yaml", axum::routing::get("{apiVersion: v1, entries: {}}"));
    runtime.spawn(axum::serve(listener, routes).into_future());
    let kubeconfig = serde_json::json!({
        "contexts": [{"name": "it", "context": {"cluster": "it"}}],
        "clusters": [{"name": "it", "cluster": {"server": address}}],
    });
    (User::new().with_kubeconfig(&kubeconfig.to_string(), "it"), address)
}

#[test]
fn helm_repo_add_writes_only_in_podlabs_folder_whatever_the_user_has_set() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    for variables in [&[][..], &THEIR_HELM] {
        let (mut user, address) = user_with_a_repository(&runtime);
        user.variables.extend(variables.iter().map(|(name, value)| (*name, value.into())));

        user.run(&format!("helm repo add mine {address}")).exits(0);

        user.run("helm repo list").exits(0).says("mine");
        let settings = user.run("helm env").exits(0).stdout;
        assert!(!settings.contains("theirs"), "{settings}");
        let mut files: Vec<_> = user.folder.path().read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
        files.sort();
        assert_eq!(files, ["kubeconfig", "state"]);
    }
}

#[test]
fn the_shell_keeps_podlabs_helm_settings_though_the_users_start_up_file_sets_its_own() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let (user, address) = user_with_a_repository(&runtime);
    user.run(&format!("helm repo add mine {address}")).exits(0);
    user.write(".bashrc", &THEIR_HELM.map(|(name, value)| format!("export {name}={value}\n")).concat());
    let terminal = crate::support::Terminal::open(&user);

    terminal.enter("SHELL=bash podlab shell").shows("(no lab)");
    terminal.enter("helm repo list; echo found $(helm env | grep -c theirs) of theirs").shows("found 0 of theirs");

    terminal.shows(&address);
}
