//! Files that were cut short, emptied or lost. podlab names the damage, and leaves the file as it is.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Class, claim, column, folder_of};
use crate::support::User;

const CLASS_FILES: [&str; 3] = ["class.db", "class.db-wal", "class.db-shm"];
/// A page of 4 KiB with its header, in a write-ahead log.
const FRAME: usize = 24 + 4096;

fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = std::fs::read(path).unwrap();
    change(&mut bytes);
    std::fs::write(path, bytes).unwrap();
}

fn exported(instructor: &User) -> usize {
    column(instructor, "name").as_array().unwrap().len()
}

#[tokio::test]
async fn all_that_a_killed_server_acknowledged_is_in_the_one_file() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog");
    for number in 0..20 {
        let token = class.join(&format!("learner {number}")).await;
        assert_eq!(class.call(&token, "reports", claim(1, 1)).await.0, 200);
    }
    drop(class);
    for file in std::fs::read_dir(folder_of(&instructor)).unwrap().flatten().filter(|it| it.file_name() != "class.db") {
        std::fs::remove_file(file.path()).unwrap();
    }
    assert_eq!(column(&instructor, "earned"), json!(vec![1; 20]));
}

/// A class of 20 as a killed podlab 0.1.0 left it: 18 of them are only in the write-ahead log.
fn class_with_a_log() -> (User, PathBuf) {
    let instructor = User::new();
    let (live, folder) = (instructor.path("class.db"), instructor.path("state/classes/2026-01-01-090000.000"));
    let database = rusqlite::Connection::open(live).unwrap();
    database.execute_batch(include_str!("../fixtures/class-format-1.sql")).unwrap();
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").unwrap();
    let join = "INSERT INTO records SELECT 'learner/' || ?1, json_set(value, '$.number', ?1) FROM records
        WHERE key = 'learner/1'";
    for number in 3..=20 {
        database.execute(join, [number]).unwrap();
    }
    std::fs::create_dir_all(&folder).unwrap();
    for name in CLASS_FILES {
        std::fs::copy(instructor.path(name), folder.join(name)).unwrap();
    }
    (instructor, folder)
}

#[test]
fn an_older_classs_log_is_read_whole_even_after_a_write_that_was_never_finished() {
    let (instructor, folder) = class_with_a_log();
    edit(&folder.join("class.db-wal"), |log| log.extend([7; 100]));
    instructor.run("class end").exits(0);
    assert!(!folder.join("class.db-wal").exists());
    assert_eq!(exported(&instructor), 20);
}

#[test]
fn an_older_classs_damaged_log_is_named_and_kept_and_what_is_left_can_be_used() {
    let damages: [fn(&Path); 6] = [
        |log| edit(log, |bytes| bytes.truncate(bytes.len() / 3)),
        |log| edit(log, |bytes| bytes.truncate(32 + 10 * FRAME)),
        |log| edit(log, |bytes| bytes[10 * FRAME + 2000] ^= 1),
        |log| edit(log, Vec::clear),
        |log| std::fs::remove_file(log).unwrap(),
        |log| {
            edit(log, |bytes| bytes.truncate(10 * FRAME));
            std::fs::remove_file(log.with_extension("db-shm")).unwrap();
        },
    ];
    for damage in damages {
        let (instructor, folder) = class_with_a_log();
        damage(&folder.join("class.db-wal"));
        let files = || CLASS_FILES.map(|name| std::fs::read(folder.join(name)).ok());
        let before = files();
        for command in ["class export", "class end"] {
            assert_eq!(instructor.run(command).exits(3).says("class.db-wal is damaged").stdout, "");
        }
        assert!(files() == before);
        CLASS_FILES.iter().for_each(|name| drop(std::fs::remove_file(folder.join(name))));
        std::fs::rename(folder.join("class.db.rest"), folder.join("class.db")).unwrap();
        assert!((2..20).contains(&exported(&instructor)));
    }
}

#[test]
fn a_log_whose_database_is_gone_is_not_taken_for_no_class() {
    let (instructor, folder) = class_with_a_log();
    std::fs::remove_file(folder.join("class.db")).unwrap();
    instructor.run("class export").exits(3).says("class.db is missing");
    assert!(folder.join("class.db-wal").exists() && !folder.join("class.db").exists());
}

#[test]
fn a_database_that_is_empty_cut_or_overwritten_is_named_and_kept() {
    let instructor = User::new();
    let learner = Class::serve(&instructor, "memory-hog").enrol(User::new(), "Ada");
    let damages: [fn(&mut Vec<u8>); 5] = [
        Vec::clear,
        |bytes| bytes.truncate(1),
        |bytes| bytes.truncate(4096),
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes[2 * 4096..3 * 4096].fill(0),
    ];
    for (user, file, command) in [
        (&learner, learner.path("state/podlab.db"), "list"),
        (&learner, learner.path("state/enrolment.db"), "class status"),
        (&instructor, folder_of(&instructor).join("class.db"), "class export"),
    ] {
        let whole = std::fs::read(&file).unwrap();
        for damage in damages {
            edit(&file, damage);
            let damaged = std::fs::read(&file).unwrap();
            user.run(command).exits(3).says(&format!("{} is damaged", file.display()));
            assert!(std::fs::read(&file).unwrap() == damaged);
            std::fs::write(&file, &whole).unwrap();
        }
    }
}
