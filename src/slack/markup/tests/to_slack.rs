use serde_json::json;

use super::{Markdown, displayed, leaves, list, names, section, styled, text};

#[test]
fn mentions_show_as_text_and_stay_mentions_in_the_editor() {
    let note = Markdown::from_mrkdwn("<@U1> <@U2> <#C1|dev> <!subteam^S1|@ops> <!channel>");
    assert_eq!(
        displayed(note.as_str()),
        json!([section([text("@지민 @U2 #dev @ops @channel")])])
    );
    assert_eq!(note.with_names(&names()), "@지민 @U2 #dev @ops @channel");
    let editable = json!(note.to_editable());
    let kinds: Vec<_> = leaves(&editable)
        .into_iter()
        .map(|leaf| &leaf["type"])
        .filter(|kind| *kind != "text")
        .collect();
    assert_eq!(kinds, ["user", "user", "channel", "usergroup"]);
}

#[test]
fn slack_names_a_channel_that_is_known_only_by_id() {
    assert_eq!(
        displayed("<slack:channel/C1>"),
        displayed("[#C1](slack:channel/C1)")
    );
    let note = Markdown::from_mrkdwn("<#C1>");
    assert_eq!(
        displayed(note.as_str()),
        json!([section([json!({"type": "channel", "channel_id": "C1"})])])
    );
}

#[test]
fn a_name_stays_text_in_portable_markdown() {
    let names = [("U1".into(), "*a* [b](https://a.io)".to_owned())].into();
    let portable = Markdown::new(Markdown::from_mrkdwn("hi <@U1>").with_names(&names));
    assert_eq!(portable.plain_text(&names), "hi @*a* [b](https://a.io)");
}

#[test]
fn imported_markdown_shows_readably_and_is_not_offered_to_the_editor() {
    for (source, shown) in [
        ("# Title\ntext", "Title\ntext"),
        ("|a|b|\n|-|-|\n|1|2|3|", "a | b\n1 | 2 | 3"),
        ("- [x] done\n\n- [ ] open", "☑ done\n☐ open"),
        ("![chart](img/a.png \"2026\")", "chart (img/a.png) (2026)"),
        (
            "<details>\n<summary>More</summary>\n\nList<T><br>b\n</details>",
            "More\nList<T>\nb",
        ),
        ("<img src=\"a.png\" alt='x'>", "x (a.png)"),
        ("[run](javascript:alert(1))", "run (javascript:alert(1))"),
        ("a\n\n[unused]: https://a.io", "a\n[unused]: https://a.io"),
        ("```css title=a.css\nb\n```", "css title=a.css\nb"),
        ("> a\n> > b", "a\nb"),
        ("- a\n  ```\n  b\n  ```\n  c", "a\nb\nc"),
        ("a\n\n***", "a\n———"),
        ("```\n```", "```\n```"),
    ] {
        let note = Markdown::new(source);
        assert_eq!(note.plain_text(&names()), shown);
        assert!(!note.survives_editing(), "{source}");
    }
    assert!(
        Markdown::new("**a** [b][r]\n\n- c\n  1. d\n\n> e\n\n```\nf\n```\n\n[r]: https://a.io")
            .survives_editing()
    );
}

#[test]
fn a_heading_is_bold() {
    assert_eq!(
        displayed("## A\nb"),
        json!([section([styled("A", "bold"), text("\n\nb")])])
    );
}

#[test]
fn references_images_and_bare_urls_are_links() {
    let shown = json!({"elements": displayed("[a][r] ![b](https://b.io) (https://c.io/x_(y)), https://d.io를\n\n[r]: https://a.io")});
    let urls: Vec<_> = leaves(&shown)
        .into_iter()
        .filter_map(|leaf| leaf["url"].as_str())
        .collect();
    assert_eq!(
        urls,
        [
            "https://a.io",
            "https://b.io",
            "https://c.io/x_(y)",
            "https://d.io"
        ]
    );
}

#[test]
fn colons_in_times_and_paths_are_not_emoji() {
    let typed = "12:30:45 std::vec::Vec a:b:c 이름:나이:주소";
    assert_eq!(displayed(typed), json!([section([text(typed)])]));
}

#[test]
fn pages_break_between_blocks_then_lines_and_keep_counting() {
    let pages = |source, limit| -> Vec<_> {
        Markdown::new(source)
            .to_pages(&names(), limit)
            .iter()
            .map(|page| json!(page)["elements"].take())
            .collect()
    };
    let paragraphs =
        ["one", "two\nsix", "a b c", "d e f"].map(|page| json!([section([text(page)])]));
    assert_eq!(pages("one\n\ntwo\nsix\n\na b c\nd e f", 8), paragraphs);
    let mut second = list("ordered", 0, &["two"]);
    second["offset"] = json!(1);
    assert_eq!(
        pages("1. one\n2. two", 4),
        [json!([list("ordered", 0, &["one"])]), json!([second])]
    );
    assert!(pages(" \n", 4).is_empty());
}
