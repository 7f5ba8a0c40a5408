//! The passage that is shown, and what is bold in it.

use proptest::prelude::*;

use super::*;

/// The excerpt, with brackets for bold.
fn shown(typed: &str, text: &str) -> String {
    let excerpt = Fixture::notes(&[text])
        .search(typed)
        .highlighter
        .excerpt(text);
    let pieces = excerpt.pieces().into_iter();
    pieces
        .map(|(piece, is_bold)| {
            if is_bold {
                format!("[{piece}]")
            } else {
                piece.to_owned()
            }
        })
        .collect()
}

#[test]
fn forms_synonyms_and_corrections_are_bold() {
    assert_eq!(
        shown("fixing the kuberentes", "I  fixed\nthe k8s"),
        "I [fixed] the [k8s]"
    );
    assert_eq!(
        shown("격리수준이", "트랜잭션 격리 수준을 본다"),
        "트랜잭션 [격리 수준]을 본다"
    );
    assert_eq!(
        shown("N+1 --hard zep", "n, N+1, --hard, zeppelin"),
        "n, [N+1], [--hard], [zeppelin]"
    );
}

#[test]
fn the_passage_is_where_the_words_come_together() {
    let padding = "select other words\n".repeat(20_000);
    let line = shown(
        "select for update",
        &format!("{padding}then SELECT\nFOR UPDATE locks {padding}"),
    );
    assert!(line.starts_with('…') && line.ends_with('…'), "{line}");
    assert!(line.contains("then [SELECT] FOR [UPDATE] locks"), "{line}");
}

#[test]
fn a_text_without_matches_shows_its_start() {
    assert!(shown("zebra", &format!("First {}", "word ".repeat(100))).starts_with("First word"));
    assert_eq!(shown("zebra", ""), "");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn an_excerpt_is_one_short_line_that_holds_the_match(
        before in "(락을 | |\n|a_b|\\PC){0,300}",
        after in "(락을 | |\n|a_b|\\PC){0,300}",
    ) {
        let text = format!("{before} zebra 락 {after}");
        let excerpt = Fixture::of([]).search("zebra 락 a_b").highlighter.excerpt(&text);
        prop_assert!(excerpt.text.chars().count() <= 202 && !excerpt.text.contains('\n'));
        prop_assert!(excerpt.bold.windows(2).all(|pair| pair[0].end < pair[1].start));
        prop_assert!(excerpt.pieces().contains(&("zebra", true)), "{excerpt:?}");
    }
}
