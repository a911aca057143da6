//! Label selectors and comparisons.

use super::Notes;

pub fn selector(notes: &mut Notes, text: &str) {
    let mut in_brackets = false;
    let terms = text.split(|c| {
        in_brackets = (in_brackets || c == '(') && c != ')';
        c == ',' && !in_brackets
    });
    for term in terms.map(str::trim) {
        let relations = [(" notin ", "is none of"), (" in ", "is one of"), ("!=", "is not"), ("==", "is"), ("=", "is")];
        let compared = relations.into_iter().find_map(|(operator, relation)| {
            let (key, value) = term.split_once(operator)?;
            Some(format!("Those whose label `{key}` {relation} `{value}`."))
        });
        let is_key = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        let present = match term.strip_prefix('!') {
            Some(key) => is_key(key).then(|| format!("Those without the label `{key}`.")),
            None => is_key(term).then(|| format!("Those with the label `{term}`, whatever its value.")),
        };
        notes.add(term, "selector", compared.or(present));
    }
}

/// Puts a test such as `==1` into words.
pub fn comparison(test: &str) -> Option<String> {
    let relations = [
        ("==", "is"),
        ("!=", "is not"),
        ("<=", "is at most"),
        (">=", "is at least"),
        ("<", "is below"),
        (">", "is above"),
        ("=", "is"),
    ];
    relations
        .into_iter()
        .find_map(|(operator, relation)| Some(format!("{relation} `{}`", test.strip_prefix(operator)?.trim())))
}
