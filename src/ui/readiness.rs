//! Readiness per domain and its trend, as lines.

use super::exam::bar;
use super::{Line, Tone, step};
use crate::exam::{DomainReadiness, PASS_MARK, Readiness};
use crate::text::joined;

const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const TOPICS_SHOWN: usize = 3;
const EXAMS_SHOWN: usize = 5;

fn row(standing: &DomainReadiness) -> Line {
    let spark: String =
        standing.trend.iter().map(|percent| LEVELS[(*percent as usize * 7).div_ceil(100).min(7)]).collect();
    let change = i64::from(standing.readiness) - i64::from(standing.trend.first().copied().unwrap_or(0));
    let (tone, title) =
        standing.domain.map_or((Tone::Strong, "All, by weight"), |domain| (Tone::Plain, domain.title()));
    Line::new(tone, format!("{title:<25}"))
        .then(bar(standing.readiness))
        .and(tone, format!(" {:>3}%", standing.readiness))
        .and(Tone::Faint, format!(" {:>3}/{:<3} ", standing.tried, standing.tasks))
        .and(Tone::Plain, format!("{spark} {change:+}"))
}

pub fn lines(readiness: &Readiness, width: usize) -> Vec<Line> {
    let days = readiness.overall.trend.len();
    let mut lines =
        vec![Line::new(Tone::Faint, format!("{:<25}{:<27}{:<7}Last {days} days", "", "Readiness", "Tried"))];
    lines.extend(readiness.domains.iter().chain([&readiness.overall]).map(row));
    lines.push(Line::default());
    for exam in &readiness.exams[readiness.exams.len().saturating_sub(EXAMS_SHOWN)..] {
        let day = exam.finished_at.to_zoned(jiff::tz::TimeZone::system()).date();
        lines.push(
            step::mark(exam.verdict).and(Tone::Plain, format!("Exam of {day}, seed {}: {}%", exam.seed, exam.percent)),
        );
    }
    let topics = || readiness.domains.iter().flat_map(|domain| &domain.topics);
    let mut weakest: Vec<_> = topics().filter(|it| it.tasks > 0 && it.readiness < PASS_MARK).collect();
    weakest.sort_by_key(|it| it.readiness);
    let weakest = weakest.iter().take(TOPICS_SHOWN).map(|it| format!("{} ({}%)", it.topic.title(), it.readiness));
    let uncovered = topics().filter(|it| it.tasks == 0 && !it.cannot_run).map(|it| it.topic.title());
    for (label, named) in [
        ("Weakest topics", if readiness.overall.tried > 0 { joined(weakest, "; ") } else { String::new() }),
        ("Practise elsewhere, since podlab has no task for it", joined(uncovered, "; ")),
    ] {
        lines.extend(
            (!named.is_empty()).then(|| Line::plain(format!("{label}: {named}.")).wrap(width, 2)).into_iter().flatten(),
        );
    }
    for left_out in &readiness.cannot_run {
        let tasks = left_out.tasks.join(", ");
        lines.extend(Line::plain(format!("Not counted, where {}: {tasks}.", left_out.reason)).wrap(width, 2));
    }
    let about = format!(
        "Readiness is the average over the curriculum's topics. A topic's is that of your latest go at each of its tasks, \
         and is 0 while you have tried none. The exam's pass mark is {PASS_MARK}%. `podlab drill` takes weak and overdue tasks first."
    );
    lines.extend(Line::new(Tone::Faint, about).wrap(width, 0));
    lines
}
