//! An administrator's credentials that the cluster itself withdraws at a set time, with no podlab alive.
//!
//! A token cannot be made to last less than ten minutes, and is honoured for a minute past its expiry. So its
//! ServiceAccount is owned by a Job that has nothing to do, and that the control plane deletes when its time is up.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use super::attempt::site_folder;
use super::journal::Journal;
use super::{Home, Kubectl, Link};
use crate::cluster::{Access, Served};
use crate::error::Result;
use crate::object::{ClusterRoleBinding, Job, KubeObject, Namespace, Node, Object, ServiceAccount, Taint};
use crate::progress::Progress;
use crate::store::{Phase, Purpose, Site};

const ACCOUNT: &str = "candidate";
/// Starts each of the candidate's commands on a node, so that its end holds with no podlab alive.
const TIMER: &str = "timeout --foreground -s KILL";
const NODE_LIMIT: Duration = Duration::from_secs(20);
const SHORTEST_TOKEN: Duration = Duration::from_mins(10);
/// The taint on the second node, which the labs that use that node tolerate.
const RESERVED: &str = "podlab/reserved";

/// The site of what an exam needs besides its tasks.
pub struct ExamSite<'a> {
    pub home: &'a Home,
    pub site: Site,
}

impl<'a> ExamSite<'a> {
    /// Records the site. Nothing is on the cluster yet.
    pub fn prepare(home: &'a Home, link: &Link) -> Result<Self> {
        let attempt = home.store.begin_attempt("exam", Purpose::Exam, 0, 0, "")?;
        let site = Site { attempt, phase: Phase::Ready, ..link.new_site("exam")? };
        home.store.add_site(&site, ("desk", &()))?;
        Ok(Self { home, site })
    }

    /// Keeps pods off the node unless they insist on it.
    pub async fn reserve(&self, link: &Link, node: &Node) -> Result<()> {
        let journal = Journal::of(self.home, link, &self.site);
        journal.remember_taint(node, RESERVED)?;
        let taint = Taint { key: RESERVED.to_owned(), effect: "PreferNoSchedule".to_owned(), ..Taint::default() };
        Ok(journal.set_taints(node.name(), node.uid(), RESERVED, &[taint]).await?)
    }

    /// Makes the credentials, which last for `length` from now.
    pub async fn issue_credentials(&self, link: &Link, length: Duration) -> Result<()> {
        let journal = Journal::of(self.home, link, &self.site);
        let cluster = &link.cluster;
        let name = &self.site.namespace;
        journal.create(&Namespace::all().read_as(), Object(json!({"metadata": {"name": name}}))).await?;
        let binding = json!({
            "metadata": {"name": name},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "namespace": name, "name": ACCOUNT}],
        });
        journal.create(&ClusterRoleBinding::all().read_as(), Object(binding)).await?;
        let clock = json!({"metadata": {"name": "clock"}, "spec": {
            "completions": 0,
            "ttlSecondsAfterFinished": length.as_secs(),
            "template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "none", "image": "none"}]}},
        }});
        let clock = cluster.post(&Job::within(name), &clock).await?;
        let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": clock.name(), "uid": clock.uid()});
        let accounts = ServiceAccount::within(name);
        cluster.post(&accounts, &json!({"metadata": {"name": ACCOUNT, "ownerReferences": [owner]}})).await?;
        let token = cluster.token(&accounts.named(ACCOUNT), length.max(SHORTEST_TOKEN)).await?;
        link.access.with_token(&token).write(&self.credentials_file(), None)
    }

    /// What to put before a command on a node, so that it ends with the exam.
    pub fn timer(time_left: Duration) -> String {
        format!("{TIMER} {} ", time_left.as_secs().max(1))
    }

    /// Ends the credentials and the shells on nodes before their time. The exam's work stays.
    pub async fn withdraw_credentials(&self, link: &Link) -> Result<()> {
        // This first step works even if the cluster does not answer.
        Kubectl::point_learner_at(self.home, &link.access.with_token("withdrawn"), None)?;
        let name = &self.site.namespace;
        // The API server remembers a token for some seconds, and notices the loss of its binding at once.
        link.cluster.delete_if_present(&ClusterRoleBinding::named(name)).await?;
        link.cluster.delete_if_present(&ServiceAccount::within(name).named(ACCOUNT)).await?;
        if link.abilities.disposable {
            // The alarm makes each timer act as if its time were up. Not every node has pkill.
            let is_timer = format!("tr '\\0' ' ' <$p/cmdline | grep -q '^{TIMER} '");
            let timers = "grep -lx timeout /proc/[0-9]*/comm";
            let script =
                format!("for p in $({timers}); do p=${{p%/*}}; {is_timer} && kill -ALRM ${{p##*/}}; done; true");
            for node in link.cluster.list(&Node::all()).await? {
                let shell = link.provider.node_shell(node.name(), &script, false, &Progress::silent()).await?;
                crate::process::output(&mut shell.into(), NODE_LIMIT).await?;
            }
        }
        Ok(())
    }

    pub fn credentials(&self) -> Result<Access> {
        // A cluster that has started again may listen on another port.
        Ok(Link::access(self.home, &self.site.target)?.with_user_of(&Access::from_file(&self.credentials_file())?))
    }

    fn credentials_file(&self) -> PathBuf {
        site_folder(self.home, &self.site.id).join("pass")
    }
}
