//! `podlab explain`

use console::measure_text_width;

use super::Exit;
use crate::error::{Error, Result};
use crate::explain::{Piece, explain};
use crate::text::{joined, shell_word, shorten};
use crate::ui::{self, Line, Tone};

/// A longer piece gets a line to itself.
const WIDEST_PIECE: usize = 24;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A command of kubectl, helm, kubeadm, etcdctl or etcdutl, as words or as one quoted string. It is not run
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let text = match args.command.as_slice() {
        [text] => text.clone(),
        words => joined(words.iter().map(|word| shell_word(word)), " "),
    };
    let pieces = explain(&text);
    if pieces.is_empty() {
        return Err(Error::input(format!(
            "`{}` runs none of kubectl, helm, kubeadm, etcdctl and etcdutl",
            shorten(&args.command.join(" "), 60)
        ))
        .hint("start with one of them, as in `podlab explain kubectl get pods -o wide`"));
    }
    ui::print(table(&pieces, ui::width()));
    Ok(Exit::Pass)
}

fn table(pieces: &[Piece], width: usize) -> Vec<Line> {
    let widths = pieces.iter().map(|piece| measure_text_width(&piece.text));
    let first = widths.filter(|width| *width <= WIDEST_PIECE).max().unwrap_or(0) + 2;
    let second = pieces.iter().map(|piece| piece.role.len()).max().unwrap_or(0) + 2;
    let mut lines = Vec::new();
    for piece in pieces {
        let mut line = Line::new(if piece.meaning.is_some() { Tone::Code } else { Tone::Unsure }, &piece.text);
        if line.width() >= first {
            lines.extend(std::mem::take(&mut line).wrap(width, 2));
        }
        let gap = " ".repeat(first - line.width());
        let line = line.and(Tone::Plain, gap).and(Tone::Faint, format!("{:second$}", piece.role));
        lines.extend(line.then(ui::markdown::inline(piece.says())).wrap(width, first + second));
    }
    lines
}
