//! Arranges the panes for a terminal's size, and draws them.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::{Color, Modifier, Style};

use super::controls::{Controls, Mode};
use super::page::Page;
use super::panel;
use crate::tutor::View;
use crate::ui::{self, Line, Tone};

/// Columns and rows.
const SMALLEST_WORKBENCH: (u16, u16) = (100, 30);
/// From here on, a shell of 80 columns fits beside the task.
const SIDE_BY_SIDE: u16 = 140;
/// The text keeps this many rows, however much the checks have to say.
const FEWEST_TEXT_ROWS: u16 = 6;

/// What is drawn where. Only the shell's pane changes without a new one.
#[derive(Default)]
pub struct Arrangement {
    panes: Vec<(Rect, Vec<Line>)>,
    pub shell: Rect,
    pub text_width: usize,
}

pub fn fits_workbench(area: Rect) -> bool {
    area.width >= SMALLEST_WORKBENCH.0 && area.height >= SMALLEST_WORKBENCH.1
}

fn style(tone: Tone) -> Style {
    let style = Style::new();
    match tone {
        _ if !console::colors_enabled() => style,
        Tone::Plain => style,
        Tone::Strong => style.add_modifier(Modifier::BOLD),
        Tone::Faint => style.add_modifier(Modifier::DIM),
        Tone::Code | Tone::Command(_) => style.fg(Color::Cyan),
        Tone::Good => style.fg(Color::Green),
        Tone::Bad => style.fg(Color::Red),
        Tone::Unsure => style.fg(Color::Yellow),
    }
}

fn size(area: Rect) -> (usize, usize) {
    (area.width.into(), area.height.into())
}

impl Arrangement {
    /// `shell_label` heads the shell's pane, in a workbench.
    pub fn of(view: &View, controls: &mut Controls, shell_label: &str, mut area: Rect) -> Self {
        use Constraint::{Fill, Length, Percentage};
        let mut this = Self::default();
        if !controls.is_workbench {
            area.width = area.width.min(ui::WIDEST as u16);
        }
        let banner_rows = u16::from(!controls.is_workbench || view.class.is_some());
        let [heading, banner, body, footer] =
            area.layout(&Layout::vertical([Length(1), Length(banner_rows), Fill(1), Length(1)]));
        this.panes.push((heading, vec![panel::heading(view, area.width.into())]));
        this.panes.extend(view.class.iter().map(|class| (banner, vec![panel::banner(class, controls)])));
        this.panes.push((footer, vec![panel::footer(view, controls, area.width.into())]));
        if !controls.is_workbench {
            this.add_column(view, controls, body);
            return this;
        }
        let shell = if area.width >= SIDE_BY_SIDE {
            let width = (area.width * 2 / 5).min(ui::WIDEST as u16);
            let [column, _, border, shell] =
                body.layout(&Layout::horizontal([Length(width), Length(1), Length(1), Fill(1)]));
            this.panes.push((border, vec![Line::new(Tone::Faint, "│"); border.height.into()]));
            this.add_column(view, controls, column);
            shell
        } else {
            let [row, shell] = body.layout(&Layout::vertical([Percentage(50), Fill(1)]));
            this.add_row(view, controls, row);
            shell
        };
        let [rule, shell] = shell.layout(&Layout::vertical([Length(1), Fill(1)]));
        this.panes.push((rule, vec![panel::rule(shell_label, rule.width.into())]));
        Self { shell, ..this }
    }

    fn add_text(&mut self, view: &View, controls: &mut Controls, area: Rect) {
        let (width, rows) = size(area);
        let lines = match &controls.mode {
            Mode::Choosing(choices, at) => panel::picker(choices, *at, rows),
            _ => panel::text(view, controls, width, rows),
        };
        self.panes.push((area, lines));
    }

    /// The text above the checks.
    fn add_column(&mut self, view: &View, controls: &mut Controls, area: Rect) {
        self.text_width = area.width.into();
        let room = match view.exam {
            Some(_) if area.height < 36 => 3,
            _ if controls.is_workbench => area.height / 2,
            _ => area.height.saturating_sub(FEWEST_TEXT_ROWS),
        };
        let lower = match controls.mode {
            Mode::Choosing(..) => Vec::new(),
            _ => panel::progress(view, controls, self.text_width, room.into()),
        };
        let lower_rows = Constraint::Length(u16::try_from(lower.len()).unwrap_or(u16::MAX));
        let [text, below] = area.layout(&Layout::vertical([Constraint::Fill(1), lower_rows]));
        self.add_text(view, controls, text);
        self.panes.push((below, lower));
    }

    /// The text beside the checks. Tables and lists of choices need the whole width.
    fn add_row(&mut self, view: &View, controls: &mut Controls, area: Rect) {
        self.text_width = area.width.into();
        let is_wide = matches!(controls.mode, Mode::Choosing(..)) || matches!(controls.page, Some(Page::Usage(_)));
        if view.is_finished() || is_wide && !matches!(controls.mode, Mode::Answering(_)) {
            return self.add_text(view, controls, area);
        }
        let [text, beside] =
            area.layout(&Layout::horizontal([Constraint::Percentage(55), Constraint::Fill(1)]).spacing(2));
        let (width, rows) = size(beside);
        self.panes.push((beside, panel::progress(view, controls, width, rows)));
        self.add_text(view, controls, text);
    }

    pub fn draw(&self, buffer: &mut Buffer) {
        for (area, lines) in &self.panes {
            for (row, line) in area.intersection(buffer.area).rows().zip(lines) {
                line.clip(row.width.into()).pieces().iter().fold(row.x, |x, (tone, text)| {
                    buffer.set_stringn(x, row.y, text, row.right().saturating_sub(x).into(), style(*tone)).0
                });
            }
        }
    }

    pub fn tone_at(&self, at: Position) -> Option<Tone> {
        let (area, lines) = self.panes.iter().find(|(area, _)| area.contains(at))?;
        lines.get(usize::from(at.y - area.y))?.tone_at((at.x - area.x).into())
    }
}
