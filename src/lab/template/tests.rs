use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;
use crate::error::Error;
use crate::text::shorten;

fn renderer() -> Renderer {
    let mut renderer = Renderer::new(false);
    // A busy machine must not change which limit a template meets first.
    renderer.time_limit = Duration::from_mins(1);
    for (name, value) in [("a", json!("x&y")), ("n", json!(3)), ("long", json!("&".repeat(4000))), ("if", json!([1]))] {
        renderer.define(name, value);
    }
    renderer
}

fn render(template: &str) -> Result<String, TemplateError> {
    renderer().render(template)
}

fn elifs(count: usize, last: &str) -> String {
    format!("{{% if false %}}{}{{% else %}}{last}{{% endif %}}", "{% elif false %}".repeat(count))
}

/// A child of the unit tests is this test, which there never returns.
#[test]
fn only_a_child_serves_templates() {
    serve_templates_if_child();
    let mut renderer = renderer();
    assert_eq!(renderer.render("{{ a }} {{n}}").unwrap(), "x&y 3");
    assert!(renderer.child.is_none(), "a template of names alone needs no child");
    assert_eq!(renderer.render("{{ n + 1 }}").unwrap(), "4");
    assert!(renderer.child.is_some());

    let mut trusted = Renderer::new(true);
    assert_eq!(trusted.render("{{ 1 + 1 }}").unwrap(), "2");
    assert!(trusted.child.is_none());
}

#[test]
fn no_tag_that_computes_passes_for_a_name() {
    let long_name = format!("{{{{ a{} }}}}", ".a".repeat(50));
    for template in
        ["{{ a }}{% if a %}", "{{ a ~ a }}", "{{{ a }}", "{{{{ a }}", "{{ not a }}", "{{ a }}{{ f(", &long_name]
    {
        assert!(!only_names_variables(template), "{template}");
    }
}

#[test]
fn a_child_knows_the_latest_variables_of_its_lab_and_none_of_the_last_labs() {
    let mut first = renderer();
    assert_eq!(first.render("{{ n + 1 }}").unwrap(), "4");
    assert!(!first.define("n", json!(7)));
    assert_eq!(first.render("{{ n + 1 }}").unwrap(), "8");
    drop(first);

    assert_eq!(Renderer::new(false).render("{{ n is defined }}").unwrap(), "false");
}

#[test]
fn a_thousand_elifs_render_around_the_deepest_nesting_and_an_overflow_of_the_stack_is_an_error() {
    let sum = format!("{{{{ {}0{}{} }}}}", "(".repeat(38), "+1".repeat(250), ")".repeat(38));
    let deepest = format!("{}{sum}{}", "{% if true %}".repeat(38), "{% endif %}".repeat(38));
    assert_eq!(render(&elifs(1000, &deepest)).unwrap(), "250");
    assert!(render(&elifs(1_000_000, "")).unwrap_err().cause.contains("too deeply nested"));
}

#[test]
fn each_way_to_multiply_a_value_meets_a_limit_on_size() {
    let looped = |body: &str| format!("{{% for i in range(end=1000) %}}{body}{{% endfor %}}");
    let doubled = |start: &str, twice: &str| {
        let loops = format!("{{% for v in [{twice}] %}}").repeat(35);
        format!("{{% for v in [{start}] %}}{loops}{}", "{% endfor %}".repeat(36))
    };
    for (template, limit) in [
        (format!("{{% filter length %}}{}{{% endfilter %}}", looped(&looped("{{ long }}"))), "256 MiB"),
        (doubled("a", "v ~ v"), "256 MiB"),
        (doubled("[1]", "[...v, ...v]"), "256 MiB"),
        (format!("{{% set v = a %}}{}", "{% set v = v ~ v %}".repeat(40)), "256 MiB"),
        ("{{ [[long ~ i for i in range(end=1000)] for j in range(end=1000)] | length }}".to_owned(), "256 MiB"),
        (format!("{{{{ long{} }}}}", " | replace(from='&', to=long)".repeat(3)), "256 MiB"),
        // Tera's report quotes the whole line for each use of a name that it lacks.
        ("{{ a | nope }}".repeat(50_000), "256 MiB"),
        (looped("{{ long }}"), "2 MiB"),
        ("{{ long }}".repeat(1000), "2 MiB"),
        ("{{ range(end=1001) }}".to_owned(), "1000 at most"),
    ] {
        let cause = render(&template).unwrap_err().cause;
        assert!(cause.contains(limit), "{}: {cause}", shorten(&template, 200));
    }
}

#[test]
fn a_template_that_runs_too_long_is_ended_and_the_next_lab_renders() {
    let mut slow = Renderer::new(false);
    let endless = format!("{}{}", "{% for i in range(end=1000) %}".repeat(5), "{% endfor %}".repeat(5));
    assert_eq!(slow.render(&endless).unwrap_err().cause, "the template ran past the limit of 2 s");
    drop(slow);

    assert_eq!(render("{{ n + 1 }}").unwrap(), "4");
}

#[test]
fn the_templates_of_a_lab_share_their_limits() {
    let mut wordy = renderer();
    let refusal = (0..100).find_map(|_| wordy.render("{% for i in range(end=400) %}{{ long }}{% endfor %}").err());
    assert!(refusal.unwrap().cause.contains("32 MiB in all"));

    let mut slow = renderer();
    slow.time_spent = LAB_TIME_LIMIT;
    assert!(slow.render("{{ n + 1 }}").unwrap_err().cause.contains("20 s in all"));
}

#[test]
fn a_mistake_is_placed_in_the_text_that_the_author_wrote() {
    let error = render("é\n{% for i in [1] %}{{ a | upper }} {{ nope }}{% endfor %}").unwrap_err();
    assert_eq!((error.line, error.column), (2, 38));
    assert!(error.cause.contains("`nope`"), "{}", error.cause);
    let error = render("é\n{{ a }} {{ a | quote }}").unwrap_err();
    assert_eq!((error.line, error.cause.as_str()), (2, "template: Unknown filter `quote`"));
    assert!(render("{% for i in a) ~ (a %}{% endfor %}").is_err());
}

#[test]
fn what_only_looks_like_a_tag_is_left_alone() {
    let template = r#"{% raw %}{% set a | b %}{% endraw %}{# {% set #}{{ "| \" }} {% set" }}"#;
    assert_eq!(render(template).unwrap(), r#"{% set a | b %}| " }} {% set"#);
}

fn expressions() -> impl Strategy<Value = String> {
    const VALUES: &[&str] = &["a", "n", "if", "i", "2", "1.", "'|]'", r#""\"%}""#, "`for`", "[1, 2]", "range(end=n)"];
    const FORMS: &[&str] = &[
        "A ~ B",
        "A|str",
        "A | default(value=B)",
        "A | str | split(pat='&')",
        "(A) | length",
        "[A, B]",
        "[...[A], B]",
        "{'k': A }['k']",
        "[A for i in B]",
        "[A for i in[B]if i]",
        "A if B else n",
        "A is not defined",
        "(not A)",
        "A not in [B]",
        "n <= 3 and A",
    ];
    select(VALUES).prop_map(str::to_owned).prop_recursive(3, 8, 2, |inner| {
        (select(FORMS), inner.clone(), inner).prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    })
}

fn templates() -> impl Strategy<Value = String> {
    const FORMS: &[&str] = &[
        "A {{- E -}} B",
        "{% for i in E %}A{% else %}B{% endfor %}",
        "{%- for i in[E]-%} A{{ loop.index }}{%endfor%}",
        "{% if false %}{% elif E %}A{% else %}B{% endif %}",
        "{% filter upper %}A{{E}}{% endfilter %}B",
        "{% filter trim(pat='t')|truncate(length=9) -%} A{% endfilter %}",
        "{% raw %}{{ a | b }}{% endraw %}A{# | #}B",
    ];
    Just("text".to_owned()).prop_recursive(3, 8, 2, |inner| {
        (select(FORMS), inner.clone(), inner, expressions())
            .prop_map(|(form, a, b, e)| form.replace('A', &a).replace('B', &b).replace('E', &e))
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_child_changes_nothing_that_tera_renders(template in templates()) {
        let mut renderer = renderer();
        let here = fill(&template, &renderer.context).map_err(|error| error.cause);
        prop_assert_eq!(renderer.render(&template).map_err(|error| error.cause), here);
    }

    #[test]
    fn a_damaged_template_is_rendered_or_refused_with_a_place(
        template in templates(), at: proptest::sample::Index, junk in r#"[{}%#()\[\]|'"\\é -]{1,3}"#,
    ) {
        let (before, after) = template.split_at(at.index(template.len()));
        let damaged = format!("{before}{junk}{after}");
        if let Err(error) = render(&damaged) {
            prop_assert!(error.cause.starts_with("template: ") && error.column <= damaged.len() + 1, "{:?}", error);
        }
    }
}

#[test]
fn only_a_fault_in_a_tag_brings_the_hint_about_raw() {
    let has_hint = |template: &str| {
        let error = render(template).unwrap_err().hinting(Error::input("it failed"));
        format!("{error:?}").contains("{% raw %}")
    };
    for template in ["{{ .Values.image }}", "{{ unknown }}", "{{ a | quote }}"] {
        assert!(has_hint(template), "{template}");
    }
    assert!(!has_hint("{% for i in range(end=1000) %}{{ long }}{% endfor %}"));
}
