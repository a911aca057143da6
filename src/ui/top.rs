//! Used, requested and limit, as bars whose full length is the node's allocatable.

use super::why::gaps;
use super::{Line, Tone};
use crate::diagnose::Usage;
use crate::text::counted;
use crate::tutor::{Consumer, Gauge, Remark, UsageView, Weight};

const WIDEST: usize = 80;
const LABEL: usize = 11;
/// What follows a bar: an amount and a percentage.
const FIGURES: usize = 14;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub fn usage(usage: &Usage, width: usize) -> Vec<Line> {
    let width = width.min(WIDEST);
    let cells = (width.saturating_sub(LABEL + 1) / 2).saturating_sub(FIGURES).max(1);
    let view = UsageView::of(usage);
    let mut lines = Vec::new();
    for node in &view.nodes {
        lines.extend(node_block(node, cells, width));
        lines.push(Line::default());
    }
    lines.extend(pods_heading(usage).wrap(width, 0));
    for pod in &view.pods {
        lines.extend(pod.remarks.iter().map(remark).fold(Line::new(Tone::Code, &pod.name), Line::then).wrap(width, 2));
        lines.extend(rows(pod, cells));
    }
    lines.extend(gaps(&view.gaps, width));
    lines
}

fn remark(Remark { text, weight }: &Remark) -> Line {
    let tone = match weight {
        Weight::Faint => Tone::Faint,
        Weight::Plain => Tone::Plain,
        Weight::Unsure => Tone::Unsure,
        Weight::Bad => Tone::Bad,
    };
    Line::new(tone, format!("  {text}"))
}

fn node_block(node: &Consumer, cells: usize, width: usize) -> Vec<Line> {
    let mut lines = Line::new(Tone::Strong, &node.name).wrap(width, 2);
    lines.extend(node.remarks.iter().flat_map(|it| remark(it).wrap(width, 2)));
    let [cpu, memory] = &node.titles;
    let titles = format!("{:LABEL$}{cpu:<column$} {memory}", "", column = cells + FIGURES);
    lines.extend(Line::new(Tone::Faint, titles).wrap(width, LABEL));
    lines.extend(rows(node, cells));
    lines
}

fn pods_heading(usage: &Usage) -> Line {
    let place = usage.namespace.as_ref().map_or("all namespaces".to_owned(), |name| format!("namespace {name}"));
    let heading = Line::new(Tone::Strong, format!("{} in {place}", counted(usage.pods.len(), "pod")));
    let placed: usize = usage.nodes.iter().map(|node| node.pods).sum();
    match placed.saturating_sub(usage.pods.iter().filter(|pod| pod.node.is_some()).count()) {
        hidden @ 1.. if usage.namespace.is_some() => heading.and(Tone::Faint, format!(" (-A shows {hidden} more)")),
        _ => heading,
    }
}

fn rows(consumer: &Consumer, cells: usize) -> impl Iterator<Item = Line> {
    consumer.rows.iter().zip([Tone::Good, Tone::Code, Tone::Plain]).map(move |((label, gauges), tone)| {
        let [cpu, memory] = gauges.each_ref().map(|it| gauge(it, if it.is_full { Tone::Bad } else { tone }, cells));
        let gap = " ".repeat((cells + FIGURES).saturating_sub(cpu.width()) + 1);
        Line::plain(format!(" {label:<width$}", width = LABEL - 1)).then(cpu).and(Tone::Plain, gap).then(memory)
    })
}

fn gauge(Gauge { thousandths, amount, percent, .. }: &Gauge, tone: Tone, cells: usize) -> Line {
    bar(*thousandths as usize, tone, cells).and(Tone::Plain, format!("{amount:>9}{percent:>5}").trim_end())
}

fn bar(thousandths: usize, tone: Tone, cells: usize) -> Line {
    if thousandths > 1000 {
        return Line::new(tone, "█".repeat(cells - 1) + "»");
    }
    // Anything above zero leaves a mark.
    let eighths = (thousandths * cells * 8 / 1000).max(thousandths.min(1));
    let filled = "█".repeat(eighths / 8) + EIGHTHS[eighths % 8];
    Line::new(tone, filled).and(Tone::Faint, "·".repeat(cells - eighths.div_ceil(8)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_keeps_its_length_and_shows_both_a_trace_and_an_overflow() {
        let draw = |thousandths| bar(thousandths, Tone::Plain, 4).paint(false);
        assert_eq!([0, 1, 625, 1000, 1010].map(draw), ["····", "▏···", "██▌·", "████", "███»"]);
    }
}
