//! The screen's keys and layout, with no terminal.

use crossterm::event::KeyCode;
use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::controls::{Controls, Request};
use super::draw::Arrangement;
use crate::catalog::Catalog;
use crate::engine::{Conditions, Report};
use crate::store::{AttemptRecord, Purpose, Tally};
use crate::tutor::{Command, LabView, Status, View};

fn view_of(id: &str, step: usize) -> View {
    let lab = Catalog::open(None).unwrap().find(id).unwrap().example(0).unwrap();
    let step = &lab.steps[step];
    let (purpose, tally) = (Purpose::Learner, Tally::default());
    let record =
        AttemptRecord { id: 1, lab: id.into(), purpose, seed: 0, step: step.id.clone(), is_finished: false, tally };
    View {
        lab: Some(LabView::new(record, "ns", &lab, &Default::default(), Conditions::default())),
        report: Some(Report::unknown(id, step, "not seen")),
        status: Status::Ready,
        ..View::default()
    }
}

fn controls(is_workbench: bool) -> Controls {
    Controls { is_workbench, ..Controls::default() }
}

fn rows(view: &View, controls: &mut Controls, width: u16, height: u16) -> Vec<String> {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    Arrangement::of(view, controls, "Shell", buffer.area).draw(&mut buffer);
    buffer.area.rows().map(|row| row.positions().map(|at| buffer[at].symbol()).collect()).collect()
}

#[test]
fn the_smallest_screen_of_each_kind_lists_every_key_and_shows_every_check_of_a_task() {
    for (is_workbench, width, height, last_key) in [(true, 100, 30, "Alt-PgUp scroll"), (false, 80, 24, "q quit")] {
        let view = view_of("memory-hog", 0);
        let rows = rows(&view, &mut controls(is_workbench), width, height);
        assert!(rows.last().unwrap().trim_end().ends_with(last_key), "{rows:#?}");
        assert!(
            ["? The kernel kills", "? Which exit code"].iter().all(|check| rows.concat().contains(check)),
            "{rows:#?}"
        );
    }
}

#[test]
fn only_a_blind_drill_says_that_its_checks_come_at_the_hand_in() {
    let mut view = View { report: None, ..view_of("memory-hog", 1) };
    let says_so = |view: &View| rows(view, &mut controls(true), 100, 30).concat().contains("when you hand");
    assert!(!says_so(&view));
    view.lab.as_mut().unwrap().conditions.is_blind = true;
    assert!(says_so(&view));
}

#[test]
fn a_confirmation_does_not_outlive_its_step() {
    let (before, after, mut controls) = (view_of("memory-hog", 0), view_of("memory-hog", 1), controls(false));
    controls.press(KeyCode::Char('r').into(), &before);
    assert_eq!(controls.press(KeyCode::Char('y').into(), &before), Some(Request::Send(Command::Reset)));
    controls.press(KeyCode::Char('r').into(), &before);
    controls.take_view(&before, &after);
    assert_eq!(controls.press(KeyCode::Char('y').into(), &after), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn after_any_keys_at_any_size_the_bottom_row_says_what_to_press(
        keys in "[ahwtorlcjk 2-9]{0,8}", is_workbench: bool, width in 0u16..220, height in 0u16..60,
    ) {
        static VIEW: std::sync::LazyLock<View> = std::sync::LazyLock::new(|| view_of("memory-hog", 0));
        let mut controls = controls(is_workbench);
        for key in keys.chars() {
            controls.press(key.to_digit(10).map_or(KeyCode::Char(key), |number| KeyCode::F(number as u8)).into(), &VIEW);
        }
        let rows = rows(&VIEW, &mut controls, width, height);
        prop_assert!(width < 10 || height < 3 || !rows.last().unwrap().trim().is_empty(), "{:#?}", rows);
    }
}
