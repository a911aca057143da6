use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::metered::MOST_ELIFS;
use super::*;

fn renderer() -> Renderer {
    let mut renderer = Renderer { extra_time: Duration::from_mins(1), ..Renderer::default() };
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

#[test]
fn the_most_elifs_render_around_the_deepest_nesting_and_one_more_is_refused() {
    let sum = format!("{{{{ {}0{}{} }}}}", "(".repeat(38), "+1".repeat(250), ")".repeat(38));
    let deepest = format!("{}{sum}{}", "{% if true %}".repeat(38), "{% endif %}".repeat(38));
    assert_eq!(render(&elifs(MOST_ELIFS, &deepest)).unwrap(), "250");
    assert_eq!(render(&elifs(600, "a").repeat(2)).unwrap(), "aa");
    for template in [elifs(MOST_ELIFS + 1, ""), elifs(600, &elifs(600, "")), elifs(100_000, "")] {
        assert!(render(&template).unwrap_err().cause.contains("1000 `elif`s at most"));
    }
}

#[test]
fn each_way_to_multiply_a_value_meets_a_limit_on_size() {
    let looped = |body: &str| format!("{{% for i in range(end=1000) %}}{body}{{% endfor %}}");
    let collected = |body: &str| format!("{{% filter length %}}{body}{{% endfilter %}}");
    let doubled = |start: &str, twice: &str| {
        let loops = format!("{{% for v in [{twice}] %}}").repeat(35);
        format!("{{% for v in [{start}] %}}{loops}{}", "{% endfor %}".repeat(36))
    };
    for (template, limit) in [
        (collected(&looped(&looped(&"x".repeat(1400)))), "8 MiB"),
        (collected(&looped(&looped("{{ long }}"))), "8 MiB"),
        (collected(&looped("{% filter default(value=long~long~long, boolean=true) %}{% endfilter %}")), "8 MiB"),
        (format!("{{% filter str{} %}}{{{{ long }}}}{{% endfilter %}}", "|escape_html".repeat(5000)), "1000 words"),
        (format!("{{% filter str{} %}}{{{{ long }}}}{{% endfilter %}}", "|escape_html".repeat(900)), "8 MiB"),
        (doubled("a", "v ~ v"), "32 KiB"),
        (doubled("[1]", "[...v, ...v]"), "32 KiB"),
        (doubled("a", "{'l': v, 'r': v }"), "32 KiB"),
        ("{{ [[long ~ i for i in range(end=1000)] for j in range(end=1000)] | length }}".to_owned(), "8 MiB"),
        ("{{ [[long ~ if for if in range(end=1000)] for for in range(end=1000) if a][0][0] }}".to_owned(), "8 MiB"),
        (looped("{% for c in long %}{% break %}{% endfor %}"), "8 MiB"),
        (looped("{% if long | split(pat='') %}{% endif %}"), "8 MiB"),
        (format!("{{{{ [{}] ~ '' }}}}", "long,".repeat(5000)), "1000 words"),
        (looped("{{ long }}"), "2 MiB"),
        ("{{ __tera_context }}".to_owned(), "not available"),
        ("{{ a | nope }}".repeat(50_000), "no filter `nope`"),
        ("{{ a is not nope }}".repeat(50_000), "no test `nope`"),
        ("{{ and() }}".repeat(50_000), "no function `and`"),
        ("{{ <nope/> }}".repeat(50_000), "not available"),
        ("{% include 'a' %}".repeat(50_000), "not available"),
    ] {
        let cause = render(&template).unwrap_err().cause;
        assert!(cause.contains(limit), "{}: {cause}", shorten(&template, 200));
    }
}

#[test]
fn the_templates_of_a_lab_share_their_limits() {
    let refusal = |template: &str| {
        let mut renderer = renderer();
        assert!(renderer.render(template).is_ok());
        (0..100).find_map(|_| renderer.render(template).err()).unwrap().cause
    };
    assert!(refusal("{% for i in range(end=400) %}{{ long }}{% endfor %}").contains("32 MiB in all"));
    assert!(refusal("{% for i in range(end=400) %}{{ long | length }}{% endfor %}").contains("8 MiB in all"));
}

#[test]
fn a_mistake_is_placed_in_the_text_that_the_author_wrote() {
    let error = render("é\n{% for i in [1] %}{{ a | upper }} {{ nope }}{% endfor %}").unwrap_err();
    assert_eq!((error.line, error.column), (2, 38));
    assert!(error.cause.contains("`nope`"), "{}", error.cause);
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
    fn the_meter_changes_nothing_that_tera_renders(template in templates()) {
        let mut renderer = renderer();
        if let Ok(plain) = TERA.render_str(&template, &renderer.context, false) {
            prop_assert_eq!(renderer.render(&template).map_err(|error| error.cause), Ok(plain));
        }
    }

    #[test]
    fn any_mix_of_doublings_is_refused_for_its_size(
        steps in proptest::collection::vec(select(&["v ~ v", "[v, v]", "[v for i in 'ab']", "{'l': v, 'r': v } | str"][..]), 30),
    ) {
        let loops: String = steps.iter().map(|step| format!("{{% for v in {{'k': {step} }} | values %}}")).collect();
        let cause = render(&format!("{{% for v in [a] %}}{loops}{}", "{% endfor %}".repeat(31))).unwrap_err().cause;
        prop_assert!(cause.contains("32 KiB"), "{}", cause);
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
