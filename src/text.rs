//! Small pieces of wording.

use std::fmt::Display;

/// The known name that `typed` most likely meant.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = shorten(typed, 100).to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// Replaces whatever could steer a terminal or reorder its text. Line ends survive.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n")
        .chars()
        .map(|c| match c {
            '\n' => c,
            '\t' => ' ',
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
            c if c.is_control() => '\u{fffd}',
            c => c,
        })
        .collect()
}

/// At most `most` characters, on one line.
pub fn shorten(text: &str, most: usize) -> String {
    // It reads no further than it must, since evidence is worded again at every change.
    let mut rest = text.trim().chars();
    let mut line = String::new();
    for _ in 0..most {
        match rest.next() {
            None => return line,
            Some(c) if c.is_whitespace() => {
                rest = rest.as_str().trim_start().chars();
                line.push(' ');
            }
            Some(c) => line.push(c),
        }
    }
    if rest.next().is_some() { line + "…" } else { line }
}

/// A message from the cluster in at most `most` characters. Its long paths and ids go first, since the cause comes last.
pub fn gist(message: &str, most: usize) -> String {
    shorten(&joined(message.split_whitespace().map(|word| shorten(word, 40)), " "), most)
}

/// "1 pod", "2 pods".
/// For a sentence that goes inside another. A first word with more capitals, such as `CoreDNS`, stays as it is.
pub fn uncapitalised(sentence: &str) -> String {
    let (first, rest) = sentence.split_at(sentence.find(' ').unwrap_or(sentence.len()));
    if first.chars().skip(1).any(char::is_uppercase) { sentence.to_owned() } else { first.to_lowercase() + rest }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "40 s", "4 min 10 s".
pub fn minutes_and_seconds(seconds: u32) -> String {
    if seconds < 60 { format!("{seconds} s") } else { format!("{} min {} s", seconds / 60, seconds % 60) }
}

pub fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The last `count` lines.
pub fn tail(text: &str, count: usize) -> String {
    let lines: Vec<&str> = text.trim_end().lines().collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

/// `word` as one word of a POSIX shell.
pub fn shell_word(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument or path can hold one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_finds_its_name_and_nonsense_finds_none() {
        assert_eq!(nearest("termnated", ["ready", "terminated"]), Some("terminated"));
        assert_eq!(nearest("zzz", ["ready", "terminated"]), None);
    }

    #[test]
    fn control_characters_never_survive() {
        assert_eq!(printable("a\x1b[2J\r\nb\u{9b}\u{202e}\r"), "a\u{fffd}[2J\nb\u{fffd}\u{fffd}\u{fffd}");
    }

    #[test]
    fn a_long_path_does_not_crowd_out_the_cause() {
        assert!(gist(&format!("write /{}: no space left", "dir/".repeat(60)), 70).ends_with("… no space left"));
    }

    #[test]
    fn shortening_cuts_between_characters() {
        assert_eq!(shorten("żółć\n ab", 3), "żół…");
        assert_eq!([4, 5, 6].map(|most| shorten(" ab \n\t cd \n", most)), ["ab c…", "ab cd", "ab cd"]);
    }
}
