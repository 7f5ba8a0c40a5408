use super::{
    super::{escape, link, shorten, utf16_len},
    Markdown, names,
};

#[test]
fn the_title_is_a_heading_near_the_top_or_the_first_line() {
    let title = |source: &str| Markdown::new(source).title(&names());
    assert_eq!(title("draft\n\n# Use `git`\ntext"), "Use git");
    assert_eq!(
        title("**first** line\nsecond\n\nb\n\nc\n\n## Links"),
        "first line"
    );
    assert_eq!(title(&"가".repeat(9000)), "가".repeat(79) + "…");
    assert_eq!(title(""), "");
}

#[test]
fn an_excerpt_is_one_plain_line() {
    let note = Markdown::new("# A\n\n- [@U1](slack:user/U1) *b*\n- c");
    assert_eq!(note.excerpt(&names(), 9), "A @지민 b c");
    assert_eq!(note.excerpt(&names(), 7), "A @지민…");
    assert_eq!(
        Markdown::new("\n".repeat(9000) + "late").excerpt(&names(), 9),
        "late"
    );
}

#[test]
fn tags_are_found_in_prose_only() {
    let note = Markdown::new(
        "# Head\n#Rust, #rust (#C++) **#번역** #node.js. #2fa #123 #12에서 #ff0000 a#b `#include` [#x](https://a.io) \
         https://a.io/,#y [#dev](slack:channel/C1)\n```\n#define\n```",
    );
    assert_eq!(note.tags(), ["rust", "c++", "번역", "node.js", "2fa"]);
}

#[test]
fn shortening_counts_utf16_units_and_the_ellipsis() {
    assert_eq!(utf16_len("a가😀"), 4);
    assert_eq!(
        [4, 3, 2, 1, 0].map(|limit| shorten("😀😀", limit)),
        ["😀😀", "😀…", "…", "…", ""]
    );
}

#[test]
fn a_mrkdwn_link_cannot_be_broken_out_of() {
    assert_eq!(escape("<!here> & co"), "&lt;!here&gt; &amp; co");
    assert_eq!(
        link("https://a.io/|><!here>?a&b", "x>\n<@U1>"),
        "<https://a.io/%7C%3E%3C!here%3E?a&amp;b|x&gt; &lt;@U1&gt;>"
    );
    assert_eq!(link("!channel", "all"), "all (!channel)");
    assert_eq!(link("mailto:a@a.io", ""), "<mailto:a@a.io>");
}
