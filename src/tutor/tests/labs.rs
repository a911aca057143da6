//! One activity from its beginning to its end.

use tokio::time::sleep;

use super::*;
use crate::cluster::fake::Fault;
use crate::exam::tests::ending::Room;

#[tokio::test(start_paused = true)]
async fn a_finished_lab_allows_only_going_on_and_that_ends_it() {
    let school = School::with(&[("a", &[IS_GOOD]), ("b", &[IS_GOOD])]).await;
    school
        .teach(async |tutor| {
            let before = begin(tutor, only("a"), "a").await;
            assert!(before.allows(Action::Hint) && tutor.send(Command::Next).await.is_err());
            school.solve();
            shows(tutor, View::is_finished).await;
            sleep(A_WHILE).await;
            let view = tutor.view();
            assert!(matches!(view.passed_since(&before), [passed] if passed.score.earned == 1));
            assert_eq!(view.allowed(), [Action::Labs, Action::Next, Action::Hand]);
            tutor.send(Command::Next).await.unwrap();
            assert_eq!(tutor.ended().await, Ok(Some(Ending::LabDone)));
            assert!(school.current().unwrap().is_none());
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn leaving_removes_the_lab_and_detaching_keeps_it_with_its_files() {
    for (command, ending) in [(Command::Leave, Ending::Paused), (Command::Detach, Ending::LeftInPlace)] {
        let school = School::with(&[("a", &[IS_GOOD])]).await;
        school
            .teach(async |tutor| {
                begin(tutor, Activity::Labs(None), "a").await;
                tutor.send(command.clone()).await.unwrap();
                assert_eq!(tutor.ended().await, Ok(Some(ending)));
            })
            .await;
        assert_eq!(school.current().unwrap().is_some(), command == Command::Detach);
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_tutor_takes_up_the_lab_with_its_passes_and_the_hint_that_was_taken() {
    let second = format!("{IS_GOOD}, hints: [first-hint, second-hint]");
    let school = School::with(&[("a", &["checks: [{ask: q, answer: 42}]", &second])]).await;
    school
        .teach(async |tutor| {
            begin(tutor, Activity::Labs(None), "a").await;
            tutor.send(Command::Answer("42".to_owned())).await.unwrap();
            shows(tutor, |view| view.passed.len() == 1).await;
            tutor.send(Command::Hint).await.unwrap();
        })
        .await;
    school
        .teach(async |tutor| {
            let view = shows(tutor, fails("a")).await;
            assert_eq!(view.help, ["**Hint 1 of 2.** first-hint"]);
            assert_eq!((view.passed.len(), school.setups.get()), (1, 1));
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_failed_setup_is_shown_is_not_tried_again_unasked_and_can_be_stopped() {
    let school = School::with(&[("a", &[IS_GOOD])]).await;
    school.setups_fail.set(true);
    school
        .teach(async |tutor| {
            tutor.send(Command::Open(Choice::of("a"))).await.unwrap();
            assert_eq!(tutor.ended().await.unwrap_err().cause, "the setup failed");
            sleep(A_WHILE).await;
            assert_eq!((tutor.view().state, school.setups.get()), (State::Idle, 1));
            let stopped = tutor.send(Command::Stop { wait: false }).await;
            assert!(matches!(stopped, Ok(Reply::Stopped(Some(lab))) if lab == "a"));
            assert_eq!(tutor.view().status, Status::Ready);
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_reset_under_way_shows_the_task_and_none_of_the_old_verdicts() {
    let school = School::with(&[("a", &[IS_GOOD])]).await;
    school
        .teach(async |tutor| {
            begin(tutor, only("a"), "a").await;
            tutor.send(Command::Reset).await.unwrap();
            sleep(A_WHILE).await;
            let view = tutor.view();
            assert!(matches!(view.status, Status::Busy(_)) && view.lab.is_some() && view.report.is_none(), "{view:#?}");
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_lost_cluster_takes_the_verdicts_off_the_screen_and_grading_resumes_with_it() {
    let school = School::with(&[("a", &[IS_GOOD])]).await;
    school.teach(async |tutor| drop(begin(tutor, only("a"), "a").await)).await;
    school.it.fake.set_faults(|_| Some(Fault::Refuse(500)));
    school
        .teach(async |tutor| {
            let view = shows(tutor, |view| matches!(view.status, Status::Trouble(_))).await;
            assert_eq!(view.report.unwrap().checks[0].verdict, Verdict::Unknown);
            school.solve();
            school.it.fake.set_faults(|_| None);
            shows(tutor, View::is_finished).await;
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_tutor_follows_the_commands_of_a_command_line() {
    let school = School::with(&[("a", &["checks: [{ask: q, answer: 42}], hints: [the-hint]"])]).await;
    let session = Session::unattended(school.it.home.clone());
    let run = async |command| at_terminal(&session, &session.progress, async |other| other.send(command).await).await;
    school
        .teach(async |tutor| {
            begin(tutor, only("a"), "a").await;
            run(Command::Hint).await.unwrap();
            shows(tutor, |view| view.help.concat().contains("the-hint")).await;
            let reply = run(Command::Answer("42".to_owned())).await.unwrap();
            assert!(matches!(reply, Reply::Answered(Answered { is_right: true, .. })));
            shows(tutor, View::is_finished).await;
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_right_answer_shows_at_once_while_the_outcome_is_awaited_and_may_be_given_again() {
    let step = "checks: [{object: configmap/it, exists: true}, {ask: q, answer: 42}]";
    let school = School::with(&[("a", &[step])]).await;
    school
        .teach(async |tutor| {
            tutor.begin(only("a")).await.unwrap();
            shows(tutor, |view| view.allows(Action::Answer)).await;
            for _ in 0..2 {
                let reply = tutor.send(Command::Answer("42".to_owned())).await.unwrap();
                assert!(matches!(reply, Reply::Answered(Answered { is_right: true, .. })));
                let view = tutor.view();
                assert!(matches!(view.status, Status::Busy(_)) && view.open_question().is_none(), "{view:#?}");
            }
            school.solve();
            assert_eq!(shows(tutor, View::is_finished).await.lab.unwrap().record.tally.wrong_answers, 0);
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn the_view_gives_nothing_away_and_reads_back_as_it_was_sent() {
    let first = "checks: [{ask: Which?, answer: secret-answer, explain: secret-lesson}], hints: [secret-hint]";
    let school = School::with(&[("a", &[first, "checks: [{ask: secret-question, answer: 1}]"])]).await;
    school
        .teach(async |tutor| {
            let mut view = begin(tutor, only("a"), "a").await;
            view.report.as_mut().unwrap().checks[0].is_pending = true;
            let sent = serde_json::to_string(&view).unwrap();
            let folder = view.lab.as_mut().unwrap().folder.take().unwrap();
            assert!(
                sent.contains("Which?") && !sent.contains("secret") && !sent.contains(folder.to_str().unwrap()),
                "{sent}"
            );
            assert_eq!(serde_json::from_str::<View>(&sent).unwrap(), view);
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn an_exam_whose_cluster_is_gone_is_ended_by_the_next_command_or_by_its_open_screen() {
    use crate::tutor::exam_gate::{CLUSTER_IS_GONE, DuringExam, admit};
    for is_on_screen in [false, true] {
        let room = Room::without_its_cluster(&["checks: [{object: configmap/it, exists: true}]".to_owned()]).await;
        let mut session = Session::unattended(room.it.home.clone());
        session.progress = room.it.progress.clone();
        if is_on_screen {
            let candidate = async |tutor: &Tutor| {
                assert!(tutor.begin(Activity::Sitting).await?);
                shows(tutor, |view| view.state == State::Over).await;
                tutor.send(Command::Leave).await?;
                tutor.ended().await
            };
            let ending = at_terminal(&session, &session.progress, candidate).await.unwrap();
            assert!(matches!(ending, Some(Ending::Exam { is_open: false, .. })), "{ending:?}");
        } else {
            assert!(admit(&session, DuringExam::Tool).await.unwrap_err().cause.contains("the exam is over"));
        }
        assert_eq!(room.it.notes.lock().unwrap()[0], CLUSTER_IS_GONE);
        assert!(room.it.home.store.unfinished_exam().unwrap().is_none());
    }
}

#[tokio::test(start_paused = true)]
async fn an_exam_stays_open_with_no_verdict_until_it_is_handed_in_or_its_time_is_up() {
    for is_handed_in in [true, false] {
        let room = Room::with(&["checks: [{object: configmap/it, exists: true}]".to_owned()]).await;
        let session = Session::unattended(room.it.home.clone());
        let candidate = async |tutor: &Tutor| {
            assert!(tutor.begin(Activity::Sitting).await?);
            sleep(A_WHILE).await;
            let view = tutor.view();
            assert!(view.lab.is_some() && view.report.is_none() && view.status == Status::Ready, "{view:#?}");
            assert!(tutor.send(Command::Hint).await.is_err() && tutor.send(Command::Why).await.is_err());
            tutor.send(Command::Leave).await?;
            assert_eq!(tutor.ended().await?, Some(Ending::ExamGoesOn));

            assert!(tutor.begin(Activity::Sitting).await?);
            if is_handed_in {
                tutor.send(Command::Finish { accept: false }).await?;
            } else {
                room.it.home.store.execute("UPDATE exams SET started_at = started_at - 7200", [])?;
            }
            shows(tutor, |view| view.state == State::Over).await;
            Ok(())
        };
        at_terminal(&session, &session.progress, candidate).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn going_on_right_after_a_stop_sets_the_lab_up_again() {
    let school = School::with(&[("a", &[IS_GOOD])]).await;
    school
        .teach(async |tutor| {
            begin(tutor, only("a"), "a").await;
            tutor.send(Command::Stop { wait: false }).await.unwrap();
            tutor.send(Command::Begin(Activity::Labs(None))).await.unwrap();
            shows(tutor, fails("a")).await;
            assert_eq!(school.setups.get(), 2);
        })
        .await;
}

#[tokio::test(start_paused = true)]
async fn a_blind_task_is_graded_in_the_open_once_its_drill_has_gone() {
    let school = School::with(&[("a", &[IS_GOOD])]).await;
    let drill = school.it.home.lock_drill(&Progress::silent()).await.unwrap();
    let lab = school.find("a").unwrap();
    let conditions = crate::engine::Conditions { is_strict: false, is_blind: true };
    let plan = Plan { conditions, ..Plan::chosen(&lab, Some(7), None).unwrap() };
    school.set_up(&plan, &Progress::silent()).await.unwrap();
    assert!(school.attempt().conditions().unwrap().is_blind);
    drop(drill);
    school.teach(async |tutor| drop(shows(tutor, fails("a")).await)).await;
}

#[tokio::test(start_paused = true)]
async fn an_exam_that_cannot_be_graded_stays_on_its_error_in_the_background() {
    let room = Room::with(&["checks: [{object: configmap/it, exists: true}]".to_owned()]).await;
    let candidate = async |tutor: &Tutor| {
        shows(tutor, |view| view.exam.is_some()).await;
        // The room's cluster is in no kubeconfig, so only the room's own link reaches it.
        tutor.send(Command::Finish { accept: false }).await?;
        shows(tutor, |view| view.state == State::Idle && matches!(view.status, Status::Trouble(_))).await;
        let retaken = tokio::time::timeout(A_WHILE, tutor.shows(|view| view.state != State::Idle)).await;
        assert!(retaken.is_err(), "{retaken:#?}");
        Ok(())
    };
    in_background(&Session::unattended(room.it.home.clone()), candidate).await.unwrap();
}
