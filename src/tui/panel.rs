//! podlab's own parts of the screen as lines: the heading, the text, the live checks and the keys.

use super::controls::{Controls, Mode, Request};
use super::keys::{Binding, Effect};
use super::page::Page;
use crate::check::Verdict;
use crate::engine::{CheckReport, Report};
use crate::lab::Role;
use crate::text::counted;
use crate::tutor::{Action, ClassView, ExamView, Status, View};
use crate::ui::{self, Line, Tone, markdown, step};

/// The line wrapped to at most `rows`, with a mark where the rest was cut.
fn within_rows(line: &Line, width: usize, hang: usize, rows: usize) -> Vec<Line> {
    let mut lines = line.wrap(width, hang);
    let is_cut = lines.len() > rows;
    lines.truncate(rows);
    if let Some(last) = lines.last_mut().filter(|_| is_cut) {
        last.push(Tone::Faint, " …");
    }
    lines
}

pub fn rule(label: &str, width: usize) -> Line {
    let label = if label.is_empty() { String::new() } else { format!("── {label} ") };
    let rest = "─".repeat(width.saturating_sub(console::measure_text_width(&label)));
    Line::new(Tone::Faint, label + &rest)
}

fn keys(pairs: &[(&str, &str)]) -> Line {
    pairs
        .iter()
        .fold(Line::default(), |line, (key, does)| line.and(Tone::Code, key).and(Tone::Plain, format!(" {does}  ")))
}

/// How to type a letter that the panel understands.
fn letter_key(letter: &str, controls: &Controls) -> String {
    if controls.shell_has_keys() { format!("F2 {letter}") } else { letter.to_owned() }
}

fn listed_keys(view: &View, controls: &Controls, width: usize) -> Line {
    let mut bindings = controls.bindings(view);
    bindings.retain(|(_, name, ..)| !name.is_empty());
    let name = |(effect, name, ..): &Binding| match effect {
        Effect::Tutor(Action::Labs) if view.exam.is_some() => "tasks",
        Effect::Tutor(Action::Next) if view.is_over() => "go on",
        _ => name,
    };
    if controls.shell_has_keys() {
        bindings.sort_by_key(|(.., number)| *number);
        let listed = bindings.iter().filter_map(|binding| Some(keys(&[(&format!("F{}", binding.3?), name(binding))])));
        return listed.fold(Line::default(), Line::then).then(keys(&[("Alt-PgUp", "scroll")]));
    }
    let key = |binding: &Binding| match binding.0 {
        Effect::Tutor(Action::Next) if view.is_over() => Some(keys(&[("Enter", name(binding))])),
        // These have function keys, which makes room for those that have none.
        _ if controls.is_workbench && binding.3.is_some() && width < 120 => None,
        _ => Some(keys(&[(&binding.2?.to_string(), name(binding))])),
    };
    let rest = if controls.is_workbench { keys(&[("↑↓", "scroll"), ("Esc", "shell")]) } else { Line::default() };
    let all =
        |bindings: &[Binding]| bindings.iter().filter_map(key).fold(Line::default(), Line::then).then(rest.clone());
    if all(&bindings).width() > width + 2 {
        // The open question names its own key.
        bindings.retain(|(effect, ..)| *effect != Effect::Tutor(Action::Answer));
    }
    all(&bindings)
}

pub fn footer(view: &View, controls: &Controls, width: usize) -> Line {
    match &controls.mode {
        Mode::Answering(text) => {
            let shown: String = text.chars().skip(text.chars().count().saturating_sub(width / 2)).collect();
            let has_choices = view.open_question().is_some_and(|question| !question.choices.is_empty());
            Line::new(Tone::Strong, if has_choices { "Letter: " } else { "Answer: " })
                .and(Tone::Plain, format!("{shown}_  "))
                .then(keys(&[("Enter", "send"), ("Esc", "back")]))
        }
        Mode::Confirming(_, question) => {
            Line::new(Tone::Strong, format!("{question} ")).then(keys(&[("y", "yes"), ("n", "no")]))
        }
        Mode::Choosing(choices, _) => {
            let is_command = matches!(choices.first(), Some((Request::Paste(_), _)));
            keys(&[
                ("↑↓", "move"),
                ("Enter", if is_command { "put it on the prompt" } else { "start" }),
                ("Esc", "back"),
            ])
        }
        Mode::Reading | Mode::Menu => listed_keys(view, controls, width),
    }
}

/// The checks, with as much evidence as fits in `rows`.
fn checks(report: &Report, answer_key: &str, width: usize, rows: usize) -> Vec<Line> {
    let with_evidence_rows = |most: usize| -> Vec<Line> {
        let of_check = |check: &CheckReport| {
            if check.role == Role::Question && check.verdict != Verdict::Pass {
                let question = Line::new(Tone::Unsure, "? ").then(markdown::inline(&check.says));
                return question.and(Tone::Code, format!("  (press {answer_key})")).wrap(width, 2);
            }
            let is_telling = check.role == Role::Outcome || check.verdict != Verdict::Pass;
            // The timeline names the pods, and the room is better spent on what was seen.
            let pod = check.object.as_ref().filter(|object| object.starts_with("pod/"));
            let observed = pod.and_then(|pod| check.observed.strip_prefix(&format!("{pod}: ")));
            let evidence = Line::new(Tone::Faint, format!("    {}", observed.unwrap_or(&check.observed)));
            [step::check_title(check, width), within_rows(&evidence, width, 4, if is_telling { most } else { 0 })]
                .concat()
        };
        report.checks.iter().flat_map(of_check).chain(step::remarks(report, width)).collect()
    };
    let fitting = [3, 2, 1].into_iter().map(with_evidence_rows).find(|lines| lines.len() <= rows);
    let mut lines = fitting.unwrap_or_else(|| with_evidence_rows(0));
    if lines.len() > rows {
        // What still has to be done must not be what is cut off.
        let open: Vec<CheckReport> =
            report.checks.iter().filter(|check| check.verdict != Verdict::Pass).cloned().collect();
        if open.len() < report.checks.len() && rows > 1 {
            let passing =
                Line::new(Tone::Good, "✓ ").and(Tone::Faint, format!("{} more", report.checks.len() - open.len()));
            let rest = Report { checks: open, remarks: Vec::new(), ..report.clone() };
            return [checks(&rest, answer_key, width, rows - 1), vec![passing]].concat();
        }
    }
    lines.truncate(rows);
    lines
}

fn status(view: &View, controls: &Controls) -> Option<String> {
    let text = view.status_text()?;
    let is_trouble = matches!(view.status, Status::Trouble(_));
    Some(if is_trouble { format!("{text}: {} sets the step up afresh.", letter_key("r", controls)) } else { text })
}

/// The tasks' titles if there is room for them, and otherwise their numbers.
fn exam_tasks(exam: &ExamView, width: usize, rows: usize) -> Vec<Line> {
    let heading = rule(&format!("Tasks: {} flagged", exam.tasks.iter().filter(|task| task.is_flagged).count()), width);
    if exam.tasks.len() < rows {
        return [vec![heading], ui::exam::task_list(exam, width)].concat();
    }
    let numbers = exam.tasks.iter().fold(Line::default(), |line, task| {
        let (open, close) = if task.number == exam.current { ("[", "]") } else { ("", "") };
        let tone = if task.is_flagged { Tone::Unsure } else { Tone::Plain };
        line.and(tone, format!("{open}{}{}{close}  ", task.number, if task.is_flagged { "⚑" } else { "" }))
    });
    let numbers = numbers.wrap(width, 0);
    let room = rows.saturating_sub(numbers.len() + 1);
    let first = (exam.current as usize).saturating_sub(room / 2 + 1).min(exam.tasks.len().saturating_sub(room));
    [vec![heading], numbers, ui::exam::task_list(exam, width).into_iter().skip(first).take(room).collect()].concat()
}

/// The checks, the timeline and what is awaited; or the question that is being answered; or an exam's tasks.
pub fn progress(view: &View, controls: &Controls, width: usize, rows: usize) -> Vec<Line> {
    if let Some(exam) = &view.exam {
        return exam_tasks(exam, width, rows);
    }
    if let (Mode::Answering(_), Some(question)) = (&controls.mode, view.open_question()) {
        let asked = markdown::inline(&question.says).wrap(width, 0);
        return [vec![rule("Question", width)], asked, step::choices(question, width)].concat();
    }
    let entries =
        view.timeline.iter().filter(|_| view.is_working()).map(|entry| Line::new(Tone::Faint, format!("↳ {entry}")));
    let entry_rows = if view.timeline.len() == 1 { 2 } else { 1 };
    let mut tail: Vec<Line> = entries
        .flat_map(|entry| if entry_rows == 1 { vec![entry] } else { within_rows(&entry, width, 2, 2) })
        .collect();
    tail.extend(
        status(view, controls).iter().flat_map(|status| within_rows(&Line::new(Tone::Unsure, status), width, 2, 4)),
    );
    let head = match view.checks() {
        Some(report) => {
            let points =
                format!("Checks: {} of {}", report.score.earned, counted(report.score.possible as usize, "point"));
            let answer_key = if controls.is_workbench { "F7" } else { "a" };
            [vec![rule(&points, width)], checks(report, answer_key, width, rows.saturating_sub(tail.len() + 1))]
                .concat()
        }
        None if view.is_working() && view.is_blind() => {
            let blind = Line::new(Tone::Faint, "They are shown when you hand the task in.");
            [vec![rule("Checks", width)], blind.wrap(width, 0)].concat()
        }
        None => Vec::new(),
    };
    [head, tail].concat()
}

pub fn picker(choices: &[(Request, Line)], at: usize, rows: usize) -> Vec<Line> {
    let first = at.saturating_sub(rows / 2).min(choices.len().saturating_sub(rows));
    let line = |(index, (_, line)): (usize, &(Request, Line))| {
        Line::new(Tone::Strong, if index == at { "> " } else { "  " }).then(line.clone())
    };
    choices.iter().enumerate().skip(first).take(rows).map(line).collect()
}

fn task(view: &View, width: usize) -> Vec<Line> {
    match (&view.lab, &view.exam) {
        (Some(lab), Some(exam)) => {
            [vec![ui::exam::task_worth(exam, lab)], ui::exam::task_text(exam, lab, width)].concat()
        }
        (Some(lab), None) if lab.record.is_finished => step::conclusion(lab, width),
        (Some(lab), None) => markdown::render(&lab.text, width),
        (None, _) => Vec::new(),
    }
}

/// The instructor's messages, the open page and the task, as far as they fit in `rows`.
pub fn text(view: &View, controls: &mut Controls, width: usize, rows: usize) -> Vec<Line> {
    let messages = view.class.iter().flat_map(|class| class.messages.iter().rev());
    let mut lines: Vec<Line> = messages.map(|message| step::message(&message.text)).collect();
    if !lines.is_empty() {
        lines.extend([keys(&[(&letter_key("x", controls), "dismiss")]), Line::default()]);
    }
    let page = controls.page.as_ref().map(|page| page.lines(controls.lesson.as_ref(), width));
    let is_news = matches!(controls.page, Some(Page::Passed(_)));
    lines.extend(match page {
        Some(page) if is_news && view.is_finished() && page.len() == 1 => task(view, width),
        // The shell has the keys, so the task has to be in reach without one.
        Some(page) if controls.is_workbench || view.is_finished() => {
            [page, vec![rule("", width)], task(view, width)].concat()
        }
        Some(page) => [page, vec![Line::default(), keys(&[("Enter", "shows the task")])]].concat(),
        None => task(view, width),
    });
    let lines: Vec<Line> = lines.iter().flat_map(|line| line.wrap(width, 4)).collect();
    if lines.len() <= rows {
        controls.scroll = 0;
        return lines;
    }
    let shown = rows.saturating_sub(1);
    controls.scroll = controls.scroll.min(lines.len() - shown);
    let how = if controls.shell_has_keys() { "the wheel, or F2 and arrows" } else { "arrow keys or space" };
    let more = match lines.len() - shown - controls.scroll {
        0 => "↑ back (arrow keys)".to_owned(),
        below => format!("↓ {below} more ({how})"),
    };
    lines.into_iter().skip(controls.scroll).take(shown).chain([Line::new(Tone::Unsure, more)]).collect()
}

/// The heading, on one line of `width`, with the place or the clock at its right end.
pub fn heading(view: &View, width: usize) -> Line {
    let Some(lab) = &view.lab else { return Line::new(Tone::Strong, "podlab") };
    let title = Line::new(Tone::Strong, &lab.title);
    let faint = |text: String| Line::new(Tone::Faint, text);
    let (title, place) = match (&view.exam, &view.drill) {
        (Some(exam), _) => (ui::exam::task_title(exam), ui::exam::clock(exam)),
        (_, Some(drill)) if view.is_finished() => (title, faint(ui::drill::pace(drill, lab.record.tally.seconds))),
        (_, Some(drill)) => (title, faint(ui::drill::pace(drill, drill.seconds().unwrap_or(0)))),
        _ => (title, faint(format!("{}  {}/{}", lab.record.lab, lab.step_number, lab.step_count))),
    };
    let title = title.clip(width.saturating_sub(place.width() + 2));
    let gap = " ".repeat(width.saturating_sub(title.width() + place.width()).max(2));
    title.and(Tone::Plain, gap).then(place)
}

/// How the learner stands with their class.
pub fn banner(class: &ClassView, controls: &Controls) -> Line {
    let (tone, hand) = match (class.is_hand_up, class.place) {
        (true, None) => (Tone::Unsure, " withdraws your request for help".to_owned()),
        (true, Some(place)) => (Tone::Unsure, format!(" leaves the help queue, where you are number {place}")),
        (false, _) => (Tone::Faint, " asks the instructor for help".to_owned()),
    };
    let link = if class.is_cut_off { "  Class out of reach" } else { "" };
    Line::new(Tone::Code, letter_key("i", controls)).and(tone, hand).and(Tone::Bad, link)
}
