//! Reports on their way to the server. They are worked out from the learner's own store, so none can be lost.

use std::path::PathBuf;

use super::{BRIEFLY, Enrolment};
use crate::class::limits::clipped;
use crate::class::protocol::{Entry, Graded, Report};
use crate::class::{Batch, JoinCode, LateReport};
use crate::engine;
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::paths::write_private;
use crate::store::{Json, now};

/// The most reports in one request, which is few enough for the largest ones to fit.
const BATCH: usize = 8;
const PUT: &str = "INSERT OR REPLACE INTO outbox (subject, report) VALUES (?, ?)";
const GRADED: &str = "graded";

impl Enrolment {
    /// Keeps a grading for the next report, and for those of later commands that do no grading of their own.
    pub fn note_grading(&self, report: &engine::Report) -> Result<()> {
        let graded = Graded::from(report.clone());
        if self.recall(GRADED)?.as_ref() != Some(&graded) {
            self.remember(GRADED, &graded)?;
        }
        Ok(())
    }

    /// Puts what has changed in the outbox. In a shared class there is nothing: the server grades.
    pub fn gather(&self) -> Result<()> {
        if self.is_shared() || !self.still_stands()? {
            return Ok(());
        }
        let labs = self.bulletin()?.labs;
        let graded = self.recall::<Graded>(GRADED)?.map(engine::Report::from);
        // Read under the outbox's lock, so that of two podlabs the one with the higher number saw the later state.
        self.database.atomically(|connection| {
            let reports = match self.member.scope.reports(&self.home, &labs, graded.as_ref()) {
                Ok(reports) => reports,
                Err(error) => return Ok(Err(error)),
            };
            let mut is_known = connection.prepare("SELECT 1 FROM outbox WHERE subject = ? AND report = ?")?;
            for report in &reports {
                if !is_known.exists((report.subject(), Json(report)))? {
                    connection.execute(PUT, (report.subject(), Json(report)))?;
                }
            }
            Ok(Ok(()))
        })?
    }

    /// Joins the help queue with a note, or leaves it.
    pub fn set_hand(&self, note: Option<&str>) -> Result<()> {
        let report = Report::Hand(note.map(clipped));
        self.database.execute(PUT, (report.subject(), Json(&report)))
    }

    /// As `set_hand`, and tells the server at once. If the request has to wait for the server, this returns why.
    /// After an error, it is never sent.
    pub async fn send_hand(&self, note: Option<&str>) -> Result<Option<Error>> {
        self.set_hand(note)?;
        match self.deliver().await {
            Err(refusal) if refusal.kind == ErrorKind::Input => {
                self.database.execute("DELETE FROM outbox WHERE subject = ?", [Report::Hand(None).subject()])?;
                Err(refusal)
            }
            delivered => Ok(delivered.err()),
        }
    }

    pub fn undelivered(&self) -> Result<Vec<Entry>> {
        self.entries("NOT is_delivered")
    }

    fn entries(&self, condition: &str) -> Result<Vec<Entry>> {
        let sql = format!("SELECT sequence, report FROM outbox WHERE {condition} ORDER BY sequence");
        self.database.rows(&sql, [], |row| Ok(Entry { sequence: row.get(0)?, report: row.get::<_, Json<_>>(1)?.0 }))
    }

    pub fn has_undelivered_results(&self) -> Result<bool> {
        Ok(self.undelivered()?.iter().any(|entry| matches!(entry.report, Report::Lab(_))))
    }

    /// Whether the learner's hand is up, if the server has not been told yet.
    pub fn undelivered_hand(&self) -> Result<Option<bool>> {
        Ok(self.undelivered()?.into_iter().find_map(|entry| match entry.report {
            Report::Hand(note) => Some(note.is_some()),
            _ => None,
        }))
    }

    /// Gathers, and sends all that the server has not acknowledged.
    pub async fn deliver(&self) -> Result<()> {
        if !self.still_stands()? {
            return Ok(());
        }
        self.gather()?;
        self.send_outbox().await
    }

    /// As `deliver`, and tells the server that nothing follows.
    pub(super) async fn deliver_last(&self) -> Result<()> {
        self.deliver().await?;
        self.confirm_all_sent().await
    }

    async fn confirm_all_sent(&self) -> Result<()> {
        self.client.post("reports", &Batch { sent_at: now(), entries: Vec::new(), is_last: true }).await
    }

    /// Writes all of the learner's results to a file that the instructor can add, and returns where.
    pub fn write_report(&self) -> Result<PathBuf> {
        if self.is_shared() {
            return Err(Error::input("this class's server does the grading, so it has all your results"));
        }
        self.gather()?;
        let mut entries = self.entries("TRUE")?;
        entries.retain(|entry| matches!(entry.report, Report::Lab(_)));
        let report = LateReport { format: LateReport::FORMAT, learner: self.member.token_digest(), entries };
        let name = format!("class-{}.json", &crate::crypto::digest(&report.learner)[..8]);
        let file = self.home.settings.paths.home.join("reports").join(name);
        write_private(&file, serde_json::to_vec_pretty(&report).doing("write your report")?).map(|()| file)
    }

    /// For a learner who is leaving: it keeps any results that have not been sent, and says what to do with them.
    pub fn keep_undelivered(&self) -> Result<Option<String>> {
        self.gather()?;
        if !self.has_undelivered_results()? {
            return Ok(None);
        }
        let file = self.write_report()?;
        Ok(Some(format!("Some of your results never reached the instructor. Send them this file: {}", file.display())))
    }

    /// Sends what is waiting, and hears what is new.
    pub async fn catch_up(&self) -> Result<()> {
        let exchange = async {
            let (delivered, heard) = tokio::join!(self.deliver(), self.hear(""));
            heard.and(delivered)
        };
        let silence = |_| Err(Error::environment("the class does not answer"));
        tokio::time::timeout(BRIEFLY, exchange).await.unwrap_or_else(silence)
    }

    /// Fails while some results have not reached a class that could still take them.
    pub async fn require_delivered(&self) -> Result<()> {
        if self.catch_up().await.is_err() && self.bulletin()?.farewell.is_none() && self.has_undelivered_results()? {
            return Err(Error::environment("some of your results have not reached the class that you are in")
                .hint("try again when its server is back, or keep them in a file with `podlab class leave --force`"));
        }
        Ok(())
    }

    /// As `join`, and it keeps the learner in their present class while some of its results are undelivered.
    pub async fn change_class(home: &engine::Home, code: JoinCode, name: &str) -> Result<Self> {
        if let Some(before) = Self::find(home)?.filter(|before| before.member.code.secret != code.secret) {
            before.require_delivered().await?;
        }
        Self::join(home, code, name).await
    }

    /// Tells the server that the learner wants no more help and, unless it grades them itself, is in no lab.
    pub async fn say_goodbye(&self) -> Result<()> {
        self.set_hand(None)?;
        if !self.is_shared() {
            let report = Report::Activity(None);
            self.database.execute(PUT, (report.subject(), Json(&report)))?;
        }
        self.send_outbox().await?;
        self.confirm_all_sent().await
    }

    async fn send_outbox(&self) -> Result<()> {
        for entries in self.undelivered()?.chunks(BATCH) {
            let batch = Batch { sent_at: now(), entries: entries.to_vec(), is_last: false };
            let () = self.client.post("reports", &batch).await?;
            let sequences = Json(entries.iter().map(|entry| entry.sequence).collect::<Vec<_>>());
            let sql = "UPDATE outbox SET is_delivered = 1 WHERE sequence IN (SELECT value FROM json_each(?))";
            self.database.execute(sql, [sequences])?;
        }
        Ok(())
    }
}
