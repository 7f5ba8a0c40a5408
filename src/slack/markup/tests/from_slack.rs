use serde_json::json;

use super::{Markdown, displayed, element, list, names, section, stored, styled, text};

#[test]
fn text_that_is_not_markup_is_stored_as_typed() {
    for typed in [
        "snake_case",
        "C++ and C#",
        "#tag",
        "a * b",
        "1~3, 5~7",
        "a[0] < b && c",
        r"C:\tmp",
        "one\ntwo\n\n3",
    ] {
        assert_eq!(Markdown::from_plain(typed).as_str(), typed);
    }
}

#[test]
fn text_that_would_be_markup_is_escaped_only_there() {
    for (typed, source) in [
        ("# my_var", r"\# my_var"),
        ("1. a * b", r"1\. a * b"),
        ("*x* in C++", r"\*x\* in C++"),
        ("Vec<String>", r"Vec\<String>"),
        ("&amp; & co", r"\&amp; & co"),
        ("a\n---", "a\n\\---"),
        ("if x:\n    y", "if x:\n&#32;   y"),
    ] {
        let note = Markdown::from_plain(typed);
        assert_eq!(
            (note.as_str(), note.plain_text(&names()).as_str()),
            (source, typed)
        );
    }
}

#[test]
fn emphasis_survives_against_particles_and_punctuation() {
    for (inline, source) in [
        (vec![styled("굵게", "bold"), text("를")], "**굵게**를"),
        (
            vec![
                text("("),
                styled("a", "italic"),
                text("), "),
                styled("b", "strike"),
            ],
            "(*a*), ~~b~~",
        ),
        (
            vec![styled("f()", "bold"), text("를 "), styled("쓴다", "bold")],
            "<strong>f()</strong>를 **쓴다**",
        ),
        (vec![styled("`a`", "code"), text("는")], "`` `a` ``는"),
    ] {
        assert_eq!(stored([section(inline.clone())]).as_str(), source);
        assert_eq!(displayed(source), json!([section(inline)]));
    }
}

#[test]
fn space_at_the_edge_of_emphasis_moves_outside_it() {
    assert_eq!(
        stored([section([styled("a \nb ", "bold"), text("c")])]).as_str(),
        "**a**\n**b** c"
    );
}

#[test]
fn lists_quotes_and_code_blocks_come_back_as_they_went() {
    let mut resumed = list("ordered", 0, &["two"]);
    resumed["offset"] = json!(1);
    let mut code = element("rich_text_preformatted", [text("```\n\tx")]);
    code["language"] = json!("rust");
    let quote = element("rich_text_quote", [text("q\n\nr")]);
    let elements = [
        list("ordered", 0, &["one"]),
        list("bullet", 1, &["a", "b\nc"]),
        resumed,
        quote,
        code,
    ];
    let note = stored(elements.clone());
    assert_eq!(
        note.as_str(),
        "1. one\n   - a\n   - b\n     c\n2. two\n\n> q\n>\n> r\n\n````rust\n```\n\tx\n````"
    );
    assert_eq!(displayed(note.as_str()), json!(elements));
}

#[test]
fn a_code_label_does_not_become_a_link_definition() {
    let link =
        json!({"type": "link", "url": "https://a.io", "text": "a]: z", "style": {"code": true}});
    assert_eq!(
        displayed(stored([section([link.clone()])]).as_str()),
        json!([section([link])])
    );
}

#[test]
fn typed_items_do_not_become_a_task_or_a_table() {
    let elements = [list("bullet", 0, &["[ ]", "b|"]), list("bullet", 1, &["|"])];
    assert_eq!(
        displayed(stored(elements.clone()).as_str()),
        json!(elements)
    );
}

#[test]
fn emoji_are_stored_as_characters_or_by_name() {
    let thumb = json!({"type": "emoji", "name": "+1", "unicode": "1f44d-1f3fc", "skin_tone": 3});
    let custom = json!({"type": "emoji", "name": "party_parrot"});
    let note = stored([section([thumb, custom.clone()])]);
    assert_eq!(note.as_str(), "👍🏼:party_parrot:");
    assert_eq!(
        displayed(note.as_str()),
        json!([section([text("👍🏼"), custom])])
    );
}

#[test]
fn unknown_elements_keep_their_text() {
    let inline = [
        json!({"type": "new", "text": "a "}),
        json!({"type": "canvas", "url": "https://a.io/c", "label": "b"}),
    ];
    assert_eq!(
        stored([element("rich_text_new", [section(inline)])]).as_str(),
        "a [b](https://a.io/c)"
    );
}

#[test]
fn a_message_is_read_from_its_rich_text_and_names_channels_from_its_text() {
    let blocks = [element(
        "rich_text",
        [section([json!({"type": "channel", "channel_id": "C1"})])],
    )];
    assert_eq!(
        Markdown::from_message("in <#C1|dev>", &blocks).as_str(),
        "[#dev](slack:channel/C1)"
    );
    assert_eq!(
        Markdown::from_message("*a*", &[json!({"type": "divider"})]).as_str(),
        "**a**"
    );
}

#[test]
fn mrkdwn_becomes_markdown() {
    for (mrkdwn, source) in [
        (
            "*굵게*를 _i_, ~s~ `a &lt; *b*`",
            "**굵게**를 *i*, ~~s~~ `a < *b*`",
        ),
        (
            "snake_case_name 2 * 3 * 4 &amp;&amp;",
            "snake_case_name 2 * 3 * 4 &&",
        ),
        (
            "<https://a.io/?a=1&amp;b_c_=2|docs> <https://a.io>",
            "[docs](https://a.io/?a=1&b_c_=2) <https://a.io>",
        ),
        (
            "run ```curl <http://a.io|a.io>\n  -v``` then",
            "run\n\n```\ncurl a.io\n  -v\n```\n\nthen",
        ),
        ("&gt; a\n&gt; b\nc", "> a\n> b\n\nc"),
        ("• a\n    ◦ b\n• c\n1. d", "- a\n  - b\n- c\n\n1. d"),
        (
            "<!here> <!subteam^S1|@devs> <!date^1^{date}|Jan 1>",
            "@here [@devs](slack:group/S1) Jan 1",
        ),
        ("a <!-- b | c -->", r"a \<!-- b | c -->"),
        ("<ftp://a.io|files>", "files (ftp://a.io)"),
    ] {
        assert_eq!(Markdown::from_mrkdwn(mrkdwn).as_str(), source);
    }
}

#[test]
fn typed_text_and_links_cannot_forge_a_mention() {
    let real = Markdown::from_mrkdwn("<@U1> <@U2|old> <@U1>");
    assert_eq!(real.mentions(), ["U1".into(), "U2".into()]);
    let linked = stored([section([
        json!({"type": "link", "url": "slack:user/U1", "text": "@U1"}),
    ])]);
    for forged in [
        Markdown::from_plain(real.as_str()),
        Markdown::from_mrkdwn("&lt;@U1&gt; `<@U1>`"),
        linked,
    ] {
        assert_eq!(forged.mentions(), []);
    }
}

#[test]
fn nul_is_dropped_on_every_way_in() {
    let parsed = serde_json::from_value(json!("a\0b")).unwrap();
    for note in [
        Markdown::new("a\0b"),
        Markdown::from_plain("a\0b"),
        Markdown::from_mrkdwn("a\0b"),
        parsed,
    ] {
        assert_eq!(json!(note), "ab");
    }
}

#[test]
fn every_line_ending_reads_the_same() {
    assert_eq!(
        Markdown::new("\ta\n\rb\r\nc").plain_text(&names()),
        "a\nb\nc"
    );
}

#[test]
fn what_one_part_leaves_open_does_not_swallow_the_next() {
    for open in [
        "```sh\nls",
        "~~~~\nls",
        "<!-- a",
        "<pre>\na",
        "> ```\n> a",
        "- ```\n  a",
        "    code",
    ] {
        let note = Markdown::join([open, " ", "#next"].map(Markdown::new));
        assert_eq!(note.tags(), ["next"], "{note:?}");
        assert!(
            note.as_str().starts_with(open)
                && displayed(note.as_str()).to_string().contains("#next")
        );
    }
    assert_eq!(
        Markdown::join(["a", "", "b"].map(Markdown::new)).as_str(),
        "a\n\nb"
    );
}
