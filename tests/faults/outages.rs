//! The API server stalls, restarts or expires a watch during a `holds`: no false pass, and no false fail.

use std::process::Child;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use rustix::process::{Signal, kill_process};

use crate::support::{Group, Leg, Ran, Relay, User, Wire, eventually, owner, processes, shared, turn};

const HOLD: Duration = Duration::from_secs(6);
const EXPIRED: &str = r#"{"type": "ERROR", "object": {"kind": "Status", "status": "Failure", "reason": "Expired", "message": "too old resource version", "code": 410}}"#;

#[test]
fn a_server_that_stalls_during_a_hold_or_goes_away_gives_unknown() {
    let (user, _turn) = shared();
    let relay = Relay::for_user(&user);
    let user = user.with_lab(
        "held",
        "steps: [{id: one, text: t, solutions: [none], checks: [{object: configmap/it, exists: true, holds: 3s}]}]",
    );
    user.run("start held").exits(0);
    let child = user.run_until("check --json --wait 10m", "Grading");
    // The relay stalls as the hold begins, so the hold runs out while the watch is merely quiet.
    user.kubectl("create configmap it");
    relay.stalled.store(true, Ordering::SeqCst);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["verdict"], "unknown");

    relay.cut.store(true, Ordering::SeqCst);
    let report = user.run("check --json").exits(3).says("cannot be reached").json();
    assert_eq!((&report["verdict"], &report["checks"][0]["verdict"]), (&"unknown".into(), &"unknown".into()));

    [&relay.cut, &relay.stalled].iter().for_each(|fault| fault.store(false, Ordering::SeqCst));
    user.run("check").exits(0);
    user.run("clean").exits(0);
}

/// A lab whose one check is true from here on.
fn holding(user: User) -> User {
    let check = format!("{{object: configmap/it, fields: {{data.state: good}}, holds: {}s}}", HOLD.as_secs());
    let user = user.with_lab("held", &format!("steps: [{{id: one, text: t, solutions: [none], checks: [{check}]}}]"));
    user.run("start held").exits(0);
    user.kubectl("create configmap it --from-literal=state=good");
    user
}

fn set(user: &User, field: &str, value: &str) {
    user.kubectl(&format!(r#"patch configmap it -p '{{"data": {{"{field}": "{value}"}}}}'"#));
}

/// Returns with the hold a third done, so that one which ignored the fault would end too soon.
fn begin_grading(user: &User) -> Child {
    let check = user.run_until("check", "Grading");
    std::thread::sleep(HOLD / 3);
    check
}

/// The watch expires in place of telling of the first change. Returns the grading, and how long after that it ended.
fn grade_across_an_expiry(wire: &Wire, changes: &[(&str, &str)]) -> (Ran, Duration) {
    let ((release, released), (expire, expired)) = (mpsc::channel(), mpsc::channel());
    let released = Mutex::new(Some(released));
    let user = holding(wire.tapped(move |request, leg, bytes| {
        let is_news = leg == Leg::Answering
            && request.contains("configmaps?watch")
            && String::from_utf8_lossy(bytes).contains("MODIFIED");
        if let Some(released) = is_news.then(|| released.lock().unwrap().take()).flatten() {
            released.recv().unwrap();
            *bytes = format!("{:x}\r\n{EXPIRED}\n\r\n", EXPIRED.len() + 1).into();
            expire.send(Instant::now()).unwrap();
        }
    }));
    let check = begin_grading(&user);
    changes.iter().for_each(|(field, value)| set(&user, field, value));
    release.send(()).unwrap();
    let ran = check.wait_with_output().unwrap().into();
    let since = expired.try_recv().expect("the watch never expired").elapsed();
    user.run("stop").exits(0);
    (ran, since)
}

#[test]
fn an_expired_watch_begins_the_hold_again_and_hides_no_fault() {
    let (user, _turn) = shared();
    let wire = Wire::to_cluster_of(&user);
    for changes in [&[("other", "harmless")][..], &[("state", "bad"), ("state", "good")]] {
        let (ran, since) = grade_across_an_expiry(&wire, changes);
        ran.exits(0);
        assert!(since >= HOLD, "it passed {since:?} after the gap");
    }
    grade_across_an_expiry(&wire, &[("state", "bad")]).0.exits(1).says("bad");
}

/// Kills the API server, and has podlab start it again in the same cluster.
fn restart_the_api_server() {
    let find = || processes().into_iter().find(|(_, line)| line.starts_with("assets/bin/kube-apiserver"));
    kill_process(find().unwrap().0, Signal::KILL).unwrap();
    eventually(|| find().map_or(Ok(()), |(pid, _)| Err(format!("{pid:?} lives"))));
    let up = owner().run("cluster up").exits(0).says("Starting kube-apiserver again");
    assert!(!up.stderr.contains("Replacing"), "{up:?}");
}

#[test]
fn a_restart_of_the_api_server_fails_no_right_answer_and_passes_no_wrong_one() {
    let _turn = turn(Group::Disruptive);
    let [right, wrong] = [(); 2].map(|()| holding(owner().guest()));
    set(&wrong, "state", "bad");
    let (waiting, once) = (wrong.run_until("check --wait 30s", "Grading"), begin_grading(&right));
    let restarted = Instant::now();
    let restart = std::thread::spawn(restart_the_api_server);
    let ran = Ran::from(once.wait_with_output().unwrap());
    let took = restarted.elapsed();
    restart.join().unwrap();
    assert!(ran.code == 3 || ran.code == 0 && took >= HOLD, "{ran:?}");
    assert!([1, 3].contains(&Ran::from(waiting.wait_with_output().unwrap()).code));

    right.run("check").exits(0);
    wrong.run("check").exits(1);
    for user in [right, wrong] {
        user.run("stop").exits(0);
    }
}

#[test]
fn a_server_that_asks_to_be_asked_again_is() {
    const BUSY: &str =
        r#"{"kind": "Status", "status": "Failure", "message": "storage is (re)initializing", "code": 429}"#;
    let (user, _turn) = shared();
    let (wire, refused) = (Wire::to_cluster_of(&user), Mutex::new(std::collections::HashSet::new()));
    let user = holding(wire.tapped(move |request, leg, bytes| {
        let path = request.split("resourceVersion").next().unwrap();
        if leg == Leg::Answering && path.starts_with("GET /api/v1/n") && refused.lock().unwrap().insert(path.to_owned())
        {
            *bytes = format!("HTTP/1.1 429 Busy\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{BUSY}", BUSY.len())
                .into();
        }
    }));
    user.run("check").exits(0);
    user.run("stop").exits(0);
}
