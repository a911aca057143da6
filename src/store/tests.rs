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

#[test]
fn a_store_whose_creation_fails_midway_is_not_left_empty() {
    let home = tempfile::tempdir().unwrap();
    Database::open(home.path(), "podlab.db", &[MIGRATIONS[0], "not SQL"]).unwrap_err();
    assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 0);
    Store::open(home.path()).unwrap();
}

#[test]
fn a_record_that_cannot_be_read_is_called_damage() {
    let home = tempfile::tempdir().unwrap();
    let store = Store::open(home.path()).unwrap();
    store.execute("INSERT INTO settings VALUES ('cut', '[1, ')", []).unwrap();
    assert!(store.setting::<Vec<u32>>("cut").unwrap_err().cause.contains("podlab.db is damaged"));
}

#[test]
fn a_steps_time_outlives_resets_even_a_killed_one_and_does_not_reach_the_next_step() {
    let home = tempfile::tempdir().unwrap();
    let store = Store::open(home.path()).unwrap();
    let attempt = store.begin_attempt("lab", Purpose::Learner, 0, 2, "one").unwrap();
    let replace_site = |id: &str, phase| {
        let (target, id, old) = (crate::cluster::Target::Builtin, id.to_owned(), store.sites().unwrap());
        let site =
            Site { id, attempt, target, cluster: String::new(), namespace: String::new(), phase: Phase::Building };
        store.add_site(&site, ("lab", &())).unwrap();
        old.iter().for_each(|(old, _)| store.give_up_site(old).unwrap());
        store.set_phase(&site.id, phase).unwrap();
    };
    let wait_an_hour = || store.execute("UPDATE attempts SET step_started_at = step_started_at - 3600", []).unwrap();
    replace_site("first", Phase::Ready);
    wait_an_hour();
    replace_site("killed", Phase::Building);
    wait_an_hour();
    replace_site("last", Phase::Ready);
    for (step, next) in [("one", Some("two")), ("two", None)] {
        store.restart_step_clock(attempt).unwrap();
        store.pass_step(attempt, step, 1, next).unwrap();
    }
    assert_eq!(["one", "two"].map(|step| store.step_record(attempt, step).unwrap().seconds / 3600), [1, 0]);
}
