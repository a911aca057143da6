//! What the instructor does, as it reaches a learner who is in a lab or between two.

use tokio::time::sleep;

use super::*;
use crate::class::{Message, Released, Report as Told};
use crate::remedy::Remedy;

const WITH_HINTS: &str = "checks: [{ask: q, answer: 42}], hints: [first-hint, second-hint]";

fn say(school: &School, text: &str) {
    school.announce(|bulletin| {
        let number = bulletin.messages.len() as u32 + 1;
        bulletin.messages.push(Message { number, text: text.to_owned(), to: None });
    });
}

fn messages(view: &View) -> Vec<&str> {
    view.class.iter().flat_map(|class| &class.messages).map(|message| message.text.as_str()).collect()
}

fn set_open(school: &School, lab: usize, is_open: bool) {
    school.announce(|bulletin| bulletin.labs[lab].is_open = is_open);
}

/// The first step of the first lab, as the grade book is told of it.
fn reported(school: &School) -> crate::class::StepResult {
    let reports = school.scope().reports(&school.it.home, &school.bulletin.borrow().labs, None).unwrap();
    let Some(Told::Lab(result)) = reports.first() else { panic!("no lab is reported") };
    result.steps[0].clone()
}

#[tokio::test(start_paused = true)]
async fn a_learner_between_labs_has_messages_a_hand_and_a_list_that_follows_the_locks() {
    let school = School::with(&[("a", &[IS_GOOD])]).await;
    school
        .teach(async |tutor| {
            say(&school, "Lunch");
            let before = shows(tutor, |view| messages(view) == ["Lunch"]).await;
            assert_eq!((before.state, before.allowed()), (State::Idle, vec![Action::Hand, Action::Dismiss]));
            tutor.send(before.offer(Action::Hand).unwrap().command).await.unwrap();
            assert_eq!(school.bulletin.borrow().place, Some(1));

            set_open(&school, 0, false);
            let tag = |view: &View| view.class.clone().unwrap().labs_tag;
            shows(tutor, |view| tag(view) != tag(&before)).await;
            assert!(matches!(tutor.send(Command::Labs).await, Ok(Reply::ClassLabs(class)) if class.is_locked("a")));
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_message_stays_through_a_restart_until_it_is_dismissed_and_a_later_one_is_not_dismissed_with_it() {
    let school = School::with(&[("a", &[IS_GOOD])]).await;
    say(&school, "One");
    school.teach(async |tutor| drop(shows(tutor, |view| messages(view) == ["One"]).await)).await;
    school
        .teach(async |tutor| {
            let seen = shows(tutor, |view| messages(view) == ["One"]).await;
            say(&school, "Two");
            tutor.send(seen.offer(Action::Dismiss).unwrap().command).await.unwrap();
            assert_eq!(messages(&tutor.view()), ["Two"]);
            tutor.send(Command::Dismiss(u32::MAX)).await.unwrap();
            say(&school, "Three");
            shows(tutor, |view| messages(view) == ["Three"]).await;
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn released_help_counts_only_as_far_as_it_was_shown() {
    let school = School::with(&[("a", &[WITH_HINTS])]).await;
    let release = |hints, solution| school.announce(|it| it.labs[0].steps[0].released = Released { hints, solution });
    let counted = || (reported(&school).hints, reported(&school).saw_solution);
    school
        .teach(async |tutor| {
            begin(tutor, only("a"), "a").await;
            release(1, false);
            let first = shows(tutor, |view| view.handout.is_some()).await.handout.unwrap();
            release(2, true);
            sleep(A_WHILE).await;
            assert_eq!((counted(), tutor.view().handout.unwrap().texts.len()), ((0, false), 3));

            tutor.send(Command::Shown(first.receipt)).await.unwrap();
            let View { help, handout, .. } = tutor.view();
            assert_eq!((counted(), help), ((1, false), first.texts));
            let rest = handout.unwrap().receipt;
            tutor.send(Command::Shown(Receipt { step: "another".to_owned(), ..rest.clone() })).await.unwrap();
            assert_eq!(counted(), (1, false));
            tutor.send(Command::Shown(rest)).await.unwrap();
            assert_eq!((counted(), tutor.view().handout), ((2, true), None));
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_receipt_cannot_unlock_help_that_is_withheld() {
    let school = School::with(&[("a", &[WITH_HINTS])]).await;
    school
        .teach(async |tutor| {
            let record = begin(tutor, only("a"), "a").await.lab.unwrap().record;
            let released = Released { hints: 2, solution: true };
            tutor.send(Command::Shown(Receipt { attempt: record.id, step: record.step, released })).await.unwrap();
            assert_eq!(tutor.view().help, [""; 0]);
            let refusal = tutor.send(Command::Solution).await.unwrap_err();
            assert_eq!((refusal.hints, refusal.remedies), (vec![], vec![Remedy::AskForHelp]));
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_lock_moves_on_a_learner_who_follows_the_class_and_holds_one_who_chose_the_lab() {
    let school = School::with(&[("a", &[IS_GOOD]), ("b", &[IS_GOOD])]).await;
    school
        .teach(async |tutor| {
            begin(tutor, only("a"), "a").await;
            set_open(&school, 0, false);
            shows(tutor, |view| view.status == Status::Locked).await;
            school.solve();
            sleep(A_WHILE).await;
            assert!(tutor.view().is_working() && tutor.send(Command::Hint).await.is_err());

            begin(tutor, Activity::Labs(None), "b").await;
            set_open(&school, 1, false);
            let waiting = shows(tutor, |view| matches!(view.status, Status::Waiting(_)) && view.lab.is_none()).await;
            assert!(waiting.way_out().unwrap().question.is_some(), "one click would remove the locked lab");
            set_open(&school, 1, true);
            shows(tutor, fails("b")).await;
            assert_eq!(school.setups.get(), 2, "the locked lab was set up again");

            school.announce(|bulletin| bulletin.farewell = Some("Over".to_owned()));
            assert_eq!(tutor.ended().await, Ok(Some(Ending::Farewell("Over".to_owned()))));
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn the_time_on_a_step_that_was_stopped_is_reported_and_is_part_of_its_pass() {
    let school = School::with(&[("a", &[IS_GOOD])]).await;
    let spend = |seconds: u32| {
        school.it.home.store.execute("UPDATE attempts SET step_started_at = step_started_at - ?", [seconds]).unwrap();
    };
    school
        .teach(async |tutor| {
            begin(tutor, only("a"), "a").await;
            spend(1000);
            tutor.send(Command::Leave).await.unwrap();
            tutor.ended().await.unwrap();
            spend(50_000);
            assert_eq!(reported(&school).seconds / 1000, 1);
            begin(tutor, only("a"), "a").await;
            spend(2000);
            school.solve();
            shows(tutor, View::is_finished).await;
            assert_eq!(reported(&school).seconds / 1000, 3);
        })
        .await;
}

#[test]
fn a_guest_is_offered_only_what_a_page_can_do() {
    let guest = Guest { folders: PathBuf::new() };
    for remedy in
        [Remedy::Check, Remedy::ChooseLab, Remedy::Doctor, Remedy::RestartNode, Remedy::CleanLater, Remedy::Reset]
    {
        let refusal = guest.reply(Err(Error::environment("no").remedy(remedy)), &View::default()).unwrap_err();
        assert!(matches!(&refusal.remedies[..], [remedy] if Offer::of_remedy(remedy).is_some()), "{refusal:?}");
    }
}

#[test]
fn every_podlab_command_in_a_built_in_labs_texts_is_an_action_unless_it_needs_a_node() {
    let mut named = 0;
    for listed in Catalog::open(None).unwrap().course().unwrap() {
        let lab = listed.example(0).unwrap();
        let of_steps = lab.steps.iter().flat_map(|step| step.hints.iter().map(|hint| &hint.text).chain([&step.text]));
        for command in of_steps.chain([&lab.debrief]).flat_map(|text| crate::ui::markdown::commands(text)) {
            if command.starts_with("podlab ") && !command.starts_with("podlab node ") {
                assert!(Offer::named_by(&command).is_some(), "{} names `{command}`", listed.id());
                named += 1;
            }
        }
    }
    assert!(named >= 4);
    assert_eq!(Offer::named_by("podlab answer 'a b'").unwrap().command, Command::Answer("a b".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn a_lock_keeps_the_lab_of_a_laptop_that_is_away_until_it_asks_to_go_on() {
    let school = School::with(&[("a", &[IS_GOOD]), ("b", &[IS_GOOD])]).await;
    school.is_with_learner.set(false);
    school
        .teach(async |tutor| {
            begin(tutor, Activity::Labs(None), "a").await;
            set_open(&school, 0, false);
            sleep(A_WHILE).await;
            assert_eq!((tutor.view().status, school.attempt().record.lab.as_str()), (Status::Locked, "a"));
            begin(tutor, Activity::Labs(None), "b").await;
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn the_night_after_a_hang_up_is_no_time_on_the_step() {
    for is_stopped in [false, true] {
        let school = School::with(&[("a", &[IS_GOOD])]).await;
        let store = &school.it.home.store;
        school.teach(async |tutor| drop(begin(tutor, only("a"), "a").await)).await;
        store.execute("UPDATE attempts SET step_started_at = step_started_at - 51000", []).unwrap();
        let sql =
            "UPDATE settings SET value = json_set(value, '$.at', (value ->> 'at') - 50000) WHERE name GLOB 'watched/*'";
        store.execute(sql, []).unwrap();
        if is_stopped {
            store.give_up_site(&school.attempt().site).unwrap();
        } else {
            school.solve();
            school.teach(async |tutor| drop(shows(tutor, View::is_finished).await)).await;
        }
        assert_eq!(reported(&school).seconds / 1000, 1);
    }
}
