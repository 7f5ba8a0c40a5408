use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use super::{super::utf16_len, Markdown, element, leaves, names, section, stored};

/// Seeded, unless `PROPTEST_RNG_SEED` gives another seed for a longer run with `PROPTEST_CASES`.
pub(super) fn config() -> Config {
    let config = Config::default();
    let rng_seed = if config.rng_seed == RngSeed::Random {
        RngSeed::Fixed(7)
    } else {
        config.rng_seed
    };
    Config {
        rng_seed,
        failure_persistence: None,
        ..config
    }
}

#[rustfmt::skip]
pub(super) const FRAGMENTS: &[&str] = &[
    "a", "word", "를", "굵게", "😀", "1", " ", " ", "    ", "\t", "\u{a0}", "\u{b}", "\u{c}", "\n", "\n", "\n\n", "\r", "\0",
    "*", "**", "_", "__", "~", "~~", "`", "```", "~~~", "\\", "#", "# ", "- ", "+ ", "1. ", "2) ", "> ", "---", "=", "|",
    "|-|", "[", "]", "(", ")", "](", "]: ", "[ ] ", "!", "<", ">", "&", ";", "&gt;", "&#32;", "\"", ".", ":", "<b>",
    "</b>", "<br>", "<div>", "<!--", "<?", "<img src='a'>", "https://a.io", "javascript:x", "a@b.io", "<@U1>", "<!here>",
    "@channel", "<!subteam^S1>", "[@U1](slack:user/U1)", "<slack:group/S1>", "[r]", "\n\n[r]: https://r.io\n",
];

fn soup(most: usize) -> impl Strategy<Value = String> {
    let fragment = prop_oneof![30 => select(FRAGMENTS).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    vec(fragment, 0..most).prop_map(|fragments| fragments.concat())
}

fn inline() -> impl Strategy<Value = Value> {
    let urls = select(
        &[
            "https://l.io",
            "https://a.io/a_(b)?c&amp;d=\\*",
            "mailto:a@b.io",
            "http://a.io/한)`",
        ][..],
    );
    let element = prop_oneof![
        6 => soup(6).prop_map(|text| json!({"type": "text", "text": text})),
        1 => (urls, soup(3)).prop_map(|(url, text)| json!({"type": "link", "url": url, "text": format!("a{text}z")})),
        1 => Just(json!({"type": "user", "user_id": "U1"})),
    ];
    (element, [0.25; 4].map(proptest::bool::weighted)).prop_map(
        |(mut element, [bold, italic, strike, code])| {
            let code = code && element["type"] != "user";
            element["style"] =
                json!({"bold": bold, "italic": italic, "strike": strike, "code": code});
            element
        },
    )
}

fn rich_text() -> impl Strategy<Value = Vec<Value>> {
    let list = (
        select(&["bullet", "ordered"][..]),
        0..4,
        0..3,
        0..2,
        vec(vec(inline(), 1..3).prop_map(section), 1..3),
    );
    let block = prop_oneof![
        (select(&["rich_text_section", "rich_text_quote"][..]), vec(inline(), 1..6)).prop_map(|(kind, inline)| element(kind, inline)),
        (soup(8), 0..2).prop_map(|(code, border)| json!({"type": "rich_text_preformatted", "border": border, "elements": [super::text(&code)]})),
        list.prop_map(|(style, indent, offset, border, items)| {
            json!({"type": "rich_text_list", "style": style, "indent": indent, "offset": offset, "border": border, "elements": items})
        }),
    ];
    vec(block, 1..5)
}

fn any_note() -> impl Strategy<Value = Markdown> {
    prop_oneof![
        3 => soup(40).prop_map(Markdown::new),
        1 => soup(40).prop_map(|text| Markdown::from_mrkdwn(&text)),
        1 => rich_text().prop_map(stored),
    ]
}

fn label(leaf: &Value) -> String {
    let first = ["text", "url", "user_id"]
        .into_iter()
        .find_map(|key| leaf[key].as_str());
    first.map_or_else(
        || format!(":{}:", leaf["name"].as_str().unwrap()),
        str::to_owned,
    )
}

fn visible(character: &char) -> bool {
    !character.is_whitespace() && *character != '\0'
}

/// Each visible character with all that a reader can tell about it.
fn appearance(elements: &[Value]) -> Vec<String> {
    let mut characters = Vec::new();
    for block in elements {
        let place = format!(
            "{} {} {}",
            block["type"],
            block["style"],
            block["border"] == 1
        );
        for leaf in leaves(block) {
            let styles =
                ["bold", "italic", "strike", "code"].map(|style| leaf["style"][style] == true);
            // A bare URL in text gains a link, with no label.
            let url = leaf["text"].as_str().and(leaf["url"].as_str());
            let look = format!("{place} {styles:?} {url:?} {}", leaf["user_id"]);
            characters.extend(
                label(leaf)
                    .chars()
                    .filter(visible)
                    .map(|character| format!("{character} {look}")),
            );
        }
    }
    characters
}

fn has_empty_part(value: &Value) -> bool {
    value["text"] == ""
        || value["elements"]
            .as_array()
            .is_some_and(|all| all.is_empty() || all.iter().any(has_empty_part))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn rich_text_comes_back_looking_the_same(elements in rich_text()) {
        let note = stored(elements.clone());
        let back = json!(note.to_editable());
        // Slack's emoji carry no style, so there is none to compare.
        if leaves(&back).iter().all(|leaf| leaf["type"] != "emoji") {
            prop_assert_eq!(appearance(back["elements"].as_array().unwrap()), appearance(&elements), "{:?}", note);
        }
        let has_mention = leaves(&back).iter().any(|leaf| leaf["type"] == "user");
        prop_assert_eq!(note.survives_editing(), !has_mention, "{:?}", note);
    }

    #[test]
    fn saving_an_untouched_editor_changes_no_text(elements in rich_text()) {
        let note = stored(elements);
        let saved = Markdown::from_rich_text(&json!(note.to_editable()));
        prop_assert_eq!(saved.plain_text(&names()), note.plain_text(&names()), "{:?}", note);
    }

    #[test]
    fn plain_text_comes_back_line_for_line(typed in soup(30)) {
        let lines = |text: &str| -> Vec<String> {
            let lines = text.split(['\r', '\n']).map(|line| line.replace('\0', "").trim_end().to_owned());
            lines.filter(|line| !line.is_empty()).collect()
        };
        let note = Markdown::from_plain(&typed);
        prop_assert_eq!(lines(&note.plain_text(&names())), lines(&typed), "{:?}", note);
        prop_assert_eq!(note.mentions(), []);
    }

    #[test]
    fn nothing_displayed_notifies_or_links_to_another_scheme(note in any_note()) {
        let shown = json!(note.to_rich_text(&names()));
        prop_assert!(note.is_empty() || !has_empty_part(&shown));
        for leaf in leaves(&shown) {
            prop_assert!(["text", "link", "emoji"].contains(&leaf["type"].as_str().unwrap()), "{}", leaf);
            let scheme = leaf["url"].as_str().map(|url| url.split(':').next().unwrap());
            prop_assert!(matches!(scheme, None | Some("http" | "https" | "mailto")), "{}", leaf);
        }
    }

    #[test]
    fn pages_are_within_the_limit_and_lose_no_text(note in any_note(), limit in 2..120usize) {
        let mut paged = String::new();
        for page in note.to_pages(&names(), limit).iter().map(|page| json!(page)) {
            let strings = leaves(&page).into_iter().flat_map(|leaf| ["text", "url", "name"].map(|key| leaf[key].as_str()));
            prop_assert!(strings.flatten().map(utf16_len).sum::<usize>() <= limit && !has_empty_part(&page), "{}", page);
            paged.extend(leaves(&page).into_iter().map(label));
        }
        // A link longer than a page adds its address to the text.
        let mut paged = paged.chars();
        prop_assert!(note.plain_text(&names()).chars().filter(visible).all(|wanted| paged.any(|found| found == wanted)));
    }

    #[test]
    fn summaries_are_one_short_line(note in any_note(), limit in 0..40usize) {
        for (line, limit) in [(note.title(&names()), 80), (note.excerpt(&names(), limit), limit)] {
            prop_assert!(utf16_len(&line) <= limit && !line.contains(['\n', '\r', '\0']), "{:?}", line);
        }
        prop_assert!(note.tags().iter().all(|tag| !tag.is_empty() && !tag.contains(char::is_whitespace)));
        prop_assert!(!note.with_names(&names()).contains('\0'));
    }

    #[test]
    fn no_part_swallows_the_next(note in any_note()) {
        let joined = Markdown::join([note, Markdown::from_mrkdwn("<@U9>")]);
        prop_assert!(joined.mentions().contains(&"U9".into()), "{:?}", joined);
    }
}
