use rusqlite::Connection;

use super::*;

#[test]
fn a_step_that_two_podlabs_pass_at_once_counts_once() {
    let home = tempfile::tempdir().unwrap();
    let (first, second) = (Store::open(home.path()).unwrap(), Store::open(home.path()).unwrap());
    let attempt = first.begin_attempt("lab", Purpose::Learner, 0, 3, "one").unwrap();
    for store in [&first, &second] {
        store.pass_step(attempt, "one", 1, Some("two")).unwrap();
    }
    let record = first.attempt(attempt).unwrap();
    assert_eq!((record.step.as_str(), record.is_finished, record.tally.earned), ("two", false, 1));
}

#[test]
fn writers_that_race_from_the_first_open_lose_nothing() {
    let home = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                let store = Store::open(home.path()).unwrap();
                for seed in 0..10 {
                    store.begin_attempt("lab", Purpose::Learner, seed, 1, "one").unwrap();
                }
            });
        }
    });
    assert_eq!(Store::open(home.path()).unwrap().learner_attempts().unwrap().len(), 60);
}

#[test]
fn a_write_that_was_cut_short_is_rolled_back() {
    let (home, crashed) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let store = Store::open(home.path()).unwrap();
    store.set_setting("kept", &1).unwrap();
    // The files as a kill would leave them: half a transaction in the database, and its journal beside it.
    let copy_midway = |connection: &Connection| {
        connection.execute("UPDATE settings SET value = '2'", [])?;
        connection.cache_flush()?;
        for name in ["podlab.db", "podlab.db-journal"] {
            std::fs::copy(home.path().join(name), crashed.path().join(name)).unwrap();
        }
        Ok(())
    };
    store.atomically(copy_midway).unwrap();
    assert_eq!(Store::open(crashed.path()).unwrap().setting("kept").unwrap(), Some(1));
}

#[test]
fn a_store_from_a_newer_podlab_is_refused_untouched() {
    let home = tempfile::tempdir().unwrap();
    Store::open(home.path()).unwrap().execute("PRAGMA user_version = 99", []).unwrap();
    let before = std::fs::read(home.path().join("podlab.db")).unwrap();
    assert_eq!(Store::open(home.path()).unwrap_err().hints, ["upgrade podlab"]);
    assert_eq!(std::fs::read(home.path().join("podlab.db")).unwrap(), before);
}

#[test]
fn a_resumed_attempt_is_the_one_last_worked_on_though_another_is_newer() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let [first, _] = ["a", "b"].map(|lab| store.begin_attempt(lab, Purpose::Learner, 0, 1, "one").unwrap());
    store.execute("UPDATE attempts SET step_started_at = 1000", []).unwrap();
    assert_eq!(store.last_worked_on().unwrap().unwrap().lab, "b");
    store.restart_step_clock(first).unwrap();
    assert_eq!(store.last_worked_on().unwrap().unwrap().lab, "a");
}
