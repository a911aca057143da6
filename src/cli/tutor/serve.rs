//! What the tutor does with each of the learner's requests.

use super::{Break, Ending, Tutor};
use crate::catalog::Listed;
use crate::cli::{kubectl, list, shell, why};
use crate::engine::{Attempt, Link};
use crate::error::{Error, ErrorKind, Result};
use crate::ui::guided::{Choice, Request, explain, turn_to_text};
use crate::ui::step;

impl Tutor<'_> {
    /// A request that cannot be met is explained on a page, and ends nothing.
    pub(super) async fn serve(
        &mut self,
        request: Request,
        attempt: &Attempt,
        link: Option<&Link>,
    ) -> Result<(), Break> {
        match self.try_to_serve(request, attempt, link).await {
            Err(Break::Failed(error)) if error.kind != ErrorKind::Interrupted => {
                explain(self.frontend.as_mut(), &error);
                Ok(())
            }
            served => served,
        }
    }

    async fn try_to_serve(&mut self, request: Request, attempt: &Attempt, link: Option<&Link>) -> Result<(), Break> {
        match request {
            Request::Quit => return Err(Break::End(Ending::Quit)),
            Request::Next if self.view.pace.is_none() && !attempt.record.is_finished => {
                return Err(Error::input("only a drill's task can be passed over; `open LAB` takes another lab").into());
            }
            Request::Next => {
                // The live verdicts may not be in yet, and these are the ones that count.
                if let Some(link) = link {
                    let progress = self.progress.clone();
                    self.view.report = Some(self.while_busy(attempt.grade(link, None, &progress)).await?);
                }
                return Err(Break::End(Ending::Finished));
            }
            Request::Evict => return Err(Break::End(Ending::Finished)),
            Request::Interrupt => return Err(Error::interrupted().into()),
            Request::Reset => return Err(Break::Reset),
            Request::Open(id) => {
                let rows = list::rows(self.app, self.course.iter().map(Listed::heading))?;
                let row = rows
                    .iter()
                    .find(|row| row.id == id)
                    .ok_or_else(|| Error::input(format!("there is no lab `{id}`")))?;
                return Err(match &row.lack {
                    Some(reason) => Error::input(format!("{id} cannot run on this cluster: {reason}")).into(),
                    None => Break::End(Ending::Switch(id)),
                });
            }
            Request::Hint => {
                let hint = attempt.hint()?;
                self.frontend.turn_to(Box::new(move |width| step::hint(hint.as_ref(), width)));
            }
            Request::Solution => turn_to_text(self.frontend.as_mut(), attempt.solution()?),
            Request::Answer(text) => {
                let (question, is_right) = self.while_busy(attempt.answer(&text)).await?;
                let explanation = question.explain.clone().filter(|_| is_right);
                self.explanation.clone_from(&explanation);
                self.frontend.turn_to(Box::new(move |width| step::answered(explanation.as_deref(), is_right, width)));
            }
            Request::Why => {
                let link = link.ok_or_else(|| Error::environment("the lab cannot be looked at now"))?;
                self.progress.awaiting("Gathering evidence");
                let lines = self.while_busy(why::lines(link, &attempt.site.namespace, self.frontend.width())).await?;
                self.frontend.turn_to(Box::new(move |_| lines.clone()));
            }
            Request::List => {
                let rows = list::rows(self.app, self.course.iter().map(Listed::heading))?;
                let id_width = list::id_width(&rows);
                let choice =
                    |row: list::Row| -> Choice { (row.id.clone(), Box::new(move |width| row.line(id_width, width))) };
                self.frontend.offer(rows.into_iter().map(choice).collect());
            }
            Request::Hand(_) | Request::Dismiss => return Err(Error::input("you are in no class").into()),
            Request::Shell => {
                let progress = self.progress.clone();
                let kubectl = self.while_busy(kubectl::pointed(self.app, &progress)).await?;
                self.frontend.open_shell(shell::command(self.app, kubectl)?)?;
            }
        }
        Ok(())
    }
}
