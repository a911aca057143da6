//! `podlab shell`, in bash and in zsh.

use crate::starting::TASK;
use crate::support::{Terminal, on_fake};

#[test]
fn the_shell_is_like_the_exams_with_the_users_own_settings_and_writes_none_of_their_files() {
    for shell in ["bash", "zsh"] {
        let (user, _) = on_fake();
        user.write("labs/cka/task.yaml", TASK);
        let own = "alias mine='echo from my $((40 + 2))'; PS1='own> '; export KUBECONFIG=/prod; HISTFILE=~/history; SAVEHIST=9\n";
        [".bashrc", ".zshrc"].iter().for_each(|file| user.write(file, own));
        user.write(".vimrc", "set tabstop=8 noexpandtab statusline=my\\ vim laststatus=2\n");
        user.run("--labs . start task").exits(0);
        let (namespace, files) = (user.namespace(), || {
            let names = std::fs::read_dir(user.folder.path()).unwrap().map(|entry| entry.unwrap().file_name());
            names.collect::<std::collections::BTreeSet<_>>()
        });
        let terminal = Terminal::of_size(&user, 100, 40);
        let before = files();

        terminal.enter(&format!("SHELL={shell} podlab shell; echo ended $?")).shows("(task) own>");
        terminal.enter("mine").shows("from my 42");
        terminal.enter("k create configmap completed").shows("configmap/completed created");
        terminal.type_in("k get configmap comp\t").shows("k get configmap completed").press("C-u");
        terminal.type_in("kubectl desc\t").shows("kubectl describe").press("C-u");
        terminal.enter("vim it.yaml").shows("my vim").type_in("ia:\r\tb: 1\x1b").lacks("INSERT").enter(":wq");
        terminal.lacks("my vim").enter("k config set-context --current --namespace=kube-system").shows("modified");
        assert_eq!(std::fs::read_to_string(user.path("state/work/task/it.yaml")).unwrap(), "a:\n  b: 1\n");
        assert_eq!(user.namespace(), "kube-system", "podlab kubectl undid the learner's choice");
        user.run("check").exits(1);
        user.run("reset").exits(0);
        assert!(user.namespace().starts_with("podlab-task-") && user.namespace() != namespace);
        terminal.enter("exit 0").shows("ended 0");

        assert_eq!(files(), before);
        assert_eq!(std::fs::read_to_string(user.path(&format!(".{shell}rc"))).unwrap(), own);
        user.run("stop").exits(0);
    }
}
