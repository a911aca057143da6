//! An exam's marks as one HTML file, which loads and runs nothing.

use crate::book::{escape, untrusted};
use crate::changes::as_text;
use crate::check::Verdict;
use crate::engine::CheckReport;
use crate::exam::{DomainScore, Marks, TaskMarks};
use crate::lab::Role;

fn result(task: &TaskMarks) -> String {
    let mark = match task.verdict {
        Verdict::Pass => '✓',
        Verdict::Fail => '✗',
        Verdict::Unknown => '?',
    };
    format!("{mark} {}", task.result())
}

fn fault(check: &CheckReport) -> String {
    let role = if check.role == Role::Guard {
        "<p class=aside>It had to stay true, so the task earns nothing.</p>"
    } else {
        ""
    };
    let says = untrusted(&check.says);
    let expected = escape(&check.expected);
    let observed = escape(&check.observed);
    format!("<tr><td>{says}{role}<td>{expected}<td>{observed}")
}

fn section(task: &TaskMarks) -> String {
    let mut lost = task.doubt().map(|doubt| format!("<p><b>{}</b></p>", escape(&doubt))).unwrap_or_default();
    if task.faults().next().is_some() {
        let faults: String = task.faults().map(fault).collect();
        lost += &format!("<table><tr><th>What was missed<th>Expected<th>Observed{faults}</table>");
    }
    let listing =
        |title: &str, text: &str| format!("<div><p>{title}:</p><pre><code>{}</code></pre></div>", escape(text));
    let changes = task.changes.as_ref().map(|changes| match &changes[..] {
        [] => "<div><p>You changed nothing.</p></div>".to_owned(),
        changes => listing("Your changes", &as_text(changes)),
    });
    let solution = (!task.solution.is_empty()).then(|| listing("One solution", task.solution.trim_end()));
    lost += &format!("<div class=beside>{}{}</div>", changes.unwrap_or_default(), solution.unwrap_or_default());
    let docs = task.docs.as_ref().map(|url| untrusted(&format!("Read more: <{url}>"))).unwrap_or_default();
    format!(
        "<section id=task-{number}><h3>Task {number}: {}</h3><p class=aside>{}. {}</p>{}{lost}{docs}\
         <p>Try it again: <code>{}</code></p></section>\n",
        escape(&task.title),
        task.domain.title(),
        result(task),
        untrusted(&task.text),
        escape(&task.replay_command()),
        number = task.number,
    )
}

pub fn exam_page(marks: &Marks) -> String {
    let domain = |DomainScore { domain, score }: &DomainScore| {
        let title = domain.title();
        let percent = score.percent();
        format!(
            "<tr><td>{title}<td>{}%<td>{} of {}<td>{percent}%<td><meter max=100 value={percent} aria-label='{title}'></meter>",
            domain.weight(),
            score.earned,
            score.possible,
        )
    };
    let entry = |task: &TaskMarks| {
        let number = task.number;
        let title = escape(&task.title);
        format!("<tr><td>{number}<td><a href=#task-{number}>{title}</a><td>{}<td>{}", task.domain.title(), result(task))
    };
    format!(
        "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>Mock exam: {}</title><style>{}</style>\n\
         <h1>Mock exam</h1><p class=aside>{}, seed {}. Unofficial practice with podlab.</p><p class=total>{}</p>\n\
         <h2>Domains</h2><table><tr><th>Domain<th>Weight<th>Points<th colspan=2>Score{}</table>\n\
         <h2>Tasks</h2><table><tr><th colspan=2>Task<th>Domain<th>Points{}</table>\n{}</html>\n",
        marks.percentage(),
        include_str!("exam.css"),
        marks.finished_at.to_zoned(jiff::tz::TimeZone::system()).date(),
        marks.seed,
        escape(&marks.summary()),
        marks.domains.iter().map(domain).collect::<String>(),
        marks.tasks.iter().map(entry).collect::<String>(),
        marks.tasks.iter().map(section).collect::<String>(),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_a_lab_or_the_cluster_said_stays_text() {
        let evil = "<script>alert(1)</script>";
        let score = json!({"earned": 0, "possible": 6});
        let check = json!({"says": evil, "verdict": "fail", "expected": evil, "observed": evil, "role": "task"});
        let task = |not_judged: Option<&str>| {
            json!({"number": 1, "lab": "lab", "seed": 0, "title": evil, "domain": "storage", "verdict": "fail", "score": score,
                "notJudged": not_judged, "text": evil, "checks": [check], "changes": [{"what": evil, "change": "made", "lines": [evil]}],
                "solution": evil, "docs": format!("https://a/>{evil}")})
        };
        let marks = json!({"id": 1, "seed": 0, "verdict": "fail", "score": score, "percent": 0, "passMark": 66, "minutes": 1,
            "secondsUsed": 1, "finishedAt": "2026-01-01T00:00:00Z", "domains": [], "tasks": [task(None), task(Some(evil))]});
        let page = exam_page(&serde_json::from_value(marks).unwrap());
        assert!(!page.contains("<script"), "{page}");
        assert_eq!(page.matches("alert").count(), 21);
    }
}
