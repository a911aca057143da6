//! The class that this learner has joined, in a file of its own.

use std::path::{Path, PathBuf};

use base64::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{BRIEFLY, Client};
use crate::class::shared::Credentials;
use crate::class::syllabus::PICTURE;
use crate::class::{Bulletin, Join, JoinCode, LabFiles, Scope, Tagged, Welcome, digest, limits, secret};
use crate::cluster::{Access, Endpoint};
use crate::engine::{FolderSetup, Home, Kubectl, lab_folder};
use crate::error::{Doing, Error, Result};
use crate::paths::{make_private_dir, remove_dir, stays_below, write_private};
use crate::progress::Progress;
use crate::provider::class_kubeconfig;
use crate::store::{AttemptRecord, Database, Json};
use crate::text::joined;

const FILE: &str = "enrolment.db";
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
const MEMBER: &str = "member";
const AFTER: &str = "after";
const BULLETIN: &str = "bulletin";
const MESSAGES_READ: &str = "messages-read";
const FILES_OF: &str = "files-of";
const LEFT: &str = "You have left the class.";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Member {
    pub code: JoinCode,
    token: String,
    pub welcome: Welcome,
    pub scope: Scope,
}

impl Member {
    pub(super) fn token_digest(&self) -> String {
        digest(&self.token)
    }
}

#[derive(Clone)]
pub struct Enrolment {
    pub home: Home,
    pub member: Member,
    pub client: Client,
    pub(super) database: Database,
}

pub(super) fn open_database(home: &Home) -> Result<Database> {
    Database::open(&home.settings.paths.home, FILE, &MIGRATIONS)
}

fn fact<T: DeserializeOwned>(database: &Database, name: &str) -> Result<Option<T>> {
    database.json("SELECT value FROM facts WHERE name = ?", [name])
}

fn set_fact(database: &Database, name: &str, value: &impl Serialize) -> Result<()> {
    database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, Json(value)))
}

fn forget_class(home: &Home, database: &Database) -> Result<()> {
    let sql = "DELETE FROM facts WHERE name NOT GLOB 'token/*' AND name NOT GLOB 'after/*'; DELETE FROM outbox";
    database.atomically(|connection| connection.execute_batch(sql))?;
    let _ = std::fs::remove_file(class_kubeconfig(&home.settings.paths));
    remove_dir(&home.settings.paths.home.join("class-labs"))
}

fn refuse_outside<'a>(mut paths: impl Iterator<Item = &'a String>, is_expected: impl Fn(&str) -> bool) -> Result<()> {
    match paths.find(|path| !stays_below(path) || !is_expected(path)) {
        Some(path) => Err(Error::environment(format!("the class sent a file for `{path}`, which is outside its labs"))),
        None => Ok(()),
    }
}

fn replace_files(folder: &Path, files: &LabFiles, is_expected: impl Fn(&str) -> bool) -> Result<()> {
    refuse_outside(files.keys(), is_expected)?;
    remove_dir(folder)?;
    files.iter().try_for_each(|(path, text)| match path.strip_suffix(PICTURE).filter(|path| stays_below(path)) {
        Some(path) => {
            write_private(&folder.join(path), BASE64_STANDARD.decode(text).doing("read the class's picture")?)
        }
        None => write_private(&folder.join(path), text),
    })
}

fn lasting_name(name: &str, code: &JoinCode) -> String {
    format!("{name}/{}", digest(&code.secret))
}

/// Kept for each class beyond leaving it, so that whoever comes back is the same learner.
fn lasting<T: Serialize + DeserializeOwned>(database: &Database, name: &str, code: &JoinCode, first: T) -> Result<T> {
    let name = lasting_name(name, code);
    database.execute("INSERT OR IGNORE INTO facts VALUES (?, ?)", (&name, Json(&first)))?;
    Ok(fact(database, &name)?.unwrap_or(first))
}

impl Enrolment {
    /// `None` for a learner who is in no class.
    pub fn find(home: &Home) -> Result<Option<Self>> {
        if !Database::exists(&home.settings.paths.home, FILE) {
            return Ok(None);
        }
        let database = open_database(home)?;
        let Some(mut member) = fact::<Member>(&database, MEMBER)? else { return Ok(None) };
        if member.scope.after > home.store.highest_attempt_id()? {
            // The store has been replaced, and numbers its attempts from 1 again. None is from before joining.
            member.scope.after = 0;
            set_fact(&database, &lasting_name(AFTER, &member.code), &0)?;
            set_fact(&database, MEMBER, &member)?;
        }
        Self::of(home, database, member).map(Some)
    }

    pub(super) fn of(home: &Home, database: Database, member: Member) -> Result<Self> {
        Ok(Self { home: home.clone(), client: Client::new(&member.code, &member.token)?, member, database })
    }

    /// Joining the same class again, perhaps at a new address, keeps the learner's place. Another class replaces it.
    pub async fn join(home: &Home, code: JoinCode, name: &str) -> Result<Self> {
        let name = limits::name(name)?;
        let database = open_database(home)?;
        let token = lasting(&database, "token", &code, secret(32)?)?;
        let after = lasting(&database, AFTER, &code, home.store.learner_attempts()?.last().map_or(0, |last| last.id))?;
        let client = Client::new(&code, &token)?;
        let welcome: Welcome =
            client.post("join", &Join { secret: code.secret.clone(), name, token: token.clone() }).await?;
        if fact::<Member>(&database, MEMBER)?.is_some_and(|before| before.token != token) {
            forget_class(home, &database)?;
        }
        let member = Member { code, token, scope: Scope { seed: welcome.seed, after }, welcome };
        let enrolment = Self { home: home.clone(), member, client, database };
        enrolment.remember(MEMBER, &enrolment.member)?;
        Ok(enrolment)
    }

    /// False once another podlab has left the class, or has joined another.
    pub fn still_stands(&self) -> Result<bool> {
        Ok(self.recall::<Member>(MEMBER)?.is_some_and(|member| member.token == self.member.token))
    }

    pub fn leave(&self) -> Result<()> {
        if self.still_stands()? { forget_class(&self.home, &self.database) } else { Ok(()) }
    }

    /// Leaves a class that is over for this learner, and says why. `None` while it goes on.
    pub fn part(&self) -> Result<Option<String>> {
        if !self.still_stands()? {
            return Ok(Some(LEFT.to_owned()));
        }
        let Some(farewell) = self.bulletin()?.farewell else { return Ok(None) };
        let words = joined([farewell].into_iter().chain(self.keep_undelivered()?), " ");
        self.leave().map(|()| Some(words))
    }

    pub fn is_shared(&self) -> bool {
        self.member.welcome.is_shared
    }

    pub fn recall<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        fact(&self.database, name)
    }

    pub fn remember(&self, name: &str, value: &impl Serialize) -> Result<()> {
        set_fact(&self.database, name, value)
    }

    /// The last bulletin that was heard.
    pub fn bulletin(&self) -> Result<Bulletin> {
        if !self.still_stands()? {
            return Ok(Bulletin { farewell: Some(LEFT.to_owned()), ..Bulletin::default() });
        }
        Ok(self.recall(BULLETIN)?.unwrap_or_default())
    }

    /// Waits for a bulletin other than the one with `tag`, and writes it down.
    pub async fn hear(&self, tag: &str) -> Result<Tagged> {
        let heard = self.client.poll::<Bulletin>("bulletin", tag).await;
        let known = self.bulletin()?;
        if !self.still_stands()? {
            return Ok(Tagged::new(known));
        }
        let heard = heard?;
        if heard.value.edition != known.edition && !heard.value.edition.is_empty() {
            self.keep_labs(&self.client.get("labs").await?)?;
        }
        if heard.value.farewell.is_some() && known.farewell.is_none() && !self.is_shared() {
            // First, since whoever reads the farewell leaves the class. What fails here is kept in a file then.
            let _ = tokio::time::timeout(BRIEFLY, self.deliver_last()).await;
        }
        if heard.value != known {
            self.remember(BULLETIN, &heard.value)?;
        }
        Ok(heard)
    }

    /// The number of the last message that the learner has dismissed.
    pub fn dismissed(&self) -> Result<u32> {
        Ok(self.recall(MESSAGES_READ)?.unwrap_or(0))
    }

    pub fn dismiss(&self, through: u32) -> Result<()> {
        self.remember(MESSAGES_READ, &through)
    }

    /// A folder for each class, since trust is given by folder.
    pub(super) fn labs_path(&self) -> PathBuf {
        self.home.settings.paths.home.join("class-labs").join(&digest(&self.member.code.secret)[..12])
    }

    /// Where the instructor's own labs are kept, if the class has any.
    pub fn labs_folder(&self) -> Result<Option<PathBuf>> {
        Ok((!self.bulletin()?.edition.is_empty()).then(|| self.labs_path()))
    }

    pub(super) fn keep_labs(&self, files: &LabFiles) -> Result<()> {
        let is_for_labs = |path: &str| path.starts_with("labs/") || path.starts_with("manifests/");
        replace_files(&self.labs_path(), files, is_for_labs)?;
        make_private_dir(&self.labs_path().join("labs"))
    }

    /// Gives a shared class's attempt its folder here, and points the learner's shells at that.
    pub async fn keep_files(&self, attempt: &AttemptRecord, namespace: &str, has_files: bool) -> Result<()> {
        let files: LabFiles = match has_files {
            _ if self.recall::<String>(FILES_OF)?.as_deref() == Some(namespace) => return Ok(()),
            true => self.client.get("files").await?,
            false => LabFiles::new(),
        };
        refuse_outside(files.keys().chain([&attempt.lab]), |_| true)?;
        let paths = &self.home.settings.paths;
        let folder = lab_folder(paths, &attempt.lab);
        let holder = format!("class-{}-{}", &digest(&self.member.code.secret)[..8], attempt.id);
        // Work comes back in the namespace that it had, and a reset gets another.
        let namespace_fact = format!("{FILES_OF}/{}", attempt.id);
        let is_return = self.recall::<String>(&namespace_fact)?.as_deref() == Some(namespace);
        FolderSetup::begin(&folder, &holder, &files, &[], &Progress::silent())?.finish(is_return)?;
        Kubectl::point_shells_at(paths, &folder)?;
        [namespace_fact.as_str(), FILES_OF].iter().try_for_each(|fact| self.remember(fact, &namespace))
    }

    /// Fetches credentials for the shared cluster, and returns the namespace of the learner's lab.
    pub async fn borrow_cluster(&self) -> Result<Option<String>> {
        let Credentials { server_name, authority, token, namespace } = self.client.get("token").await?;
        let endpoint = Endpoint { address: self.member.code.address.to_string(), name: server_name, authority };
        let access = Access::to(&endpoint, &token, "default")?;
        access.write(&class_kubeconfig(&self.home.settings.paths), namespace.as_deref())?;
        // Shells that are open read this one, and a drill or an exam has them pointed at its own cluster.
        if !self.home.is_drilling()? && self.home.store.unfinished_exam()?.is_none() {
            Kubectl::point_learner_at(&self.home, &access, namespace.as_deref())?;
        }
        Ok(namespace)
    }
}
