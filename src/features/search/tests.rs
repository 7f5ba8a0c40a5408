use proptest::{prelude::*, test_runner::RngSeed};

use super::{Query, rank::rank, terms};
use crate::features::til::MAX_NOTE_BYTES;

/// Whether the index offers the text, and the ranking keeps it.
fn finds(words: &str, text: &str) -> bool {
    let (query, terms) = (
        Query::parse(words).unwrap(),
        format!("@{}", terms::of("", &[], text)),
    );
    let offered = query
        .tiers(vec!["@".into()])
        .iter()
        .any(|tier| tier.is_met_by(&terms.split(' ').collect()));
    offered && rank(&query, "", &[], text, true).is_some()
}

#[test]
fn words_are_found_in_their_other_forms() {
    let found = [
        ("번역", "문서의 번역을 맡았다"),
        ("번역을", "번역 도구"),
        ("번역", "기계번역이란"),
        ("트랜잭션에서", "트랜잭션의 격리"),
        ("배포하는 방법", "방법: 자동 배포"),
        ("락", "락이 걸린다"),
        ("락을", "분산 락"),
        ("값이", "값을 바꾼다"),
        ("고양이", "고양이를 키운다"),
        ("redis", "Redis를 쓴다"),
        ("Redis를 캐시로", "캐시 REDIS"),
        ("\u{1107}\u{1165}\u{11ab}\u{110b}\u{1167}\u{11a8}", "번역"),
        ("번역", "\u{1107}\u{1165}\u{11ab}\u{110b}\u{1167}\u{11a8}을"),
        ("c++", "C++17에서는"),
        ("C#", "C#에서 쓰기"),
        ("map", "Array#map"),
        ("snake_case", "use SNAKE_CASE names"),
        ("case", "snake_case"),
        ("user_id", "current_user_id"),
        ("update select for", "SELECT … FOR UPDATE;"),
        ("queries", "a query"),
        ("index", "indexes"),
        ("caching", "cached"),
        ("run", "running"),
        ("postgres", "PostgreSQL"),
        ("cafe strasse sql", "Café Straße ＳＱＬ"),
        ("東京", "東京都に行く"),
    ];
    let missed: Vec<_> = found
        .iter()
        .filter(|(words, text)| !finds(words, text))
        .collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn look_alikes_are_not_found() {
    let apart = [
        ("C++", "C and C#"),
        ("C#", "C and C++"),
        ("c", "C++ code"),
        ("snake_case", "a snake in a case"),
        ("go", "google"),
        ("락", "연락을 받았다"),
        ("속도", "물 속 깊이"),
        ("인덱스", "인덱 덱스"),
        ("redis lock", "redis"),
    ];
    let found: Vec<_> = apart
        .iter()
        .filter(|(words, text)| finds(words, text))
        .collect();
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn titles_come_before_phrases_and_phrases_before_scattered_words() {
    let best_first = [
        ("Partial indexes", ""),
        ("When a partial index helps", ""),
        ("An index that is partial", ""),
        ("Postgres", "a partial index skips rows"),
        ("Postgres", "index, index: it is only partial"),
        (
            "Postgres",
            "the index gave a partial answer, and then many more words followed it",
        ),
        ("Partially indexed", ""),
    ];
    let query = Query::parse("partial index").unwrap();
    let ranks = best_first.map(|(title, text)| rank(&query, title, &[], text, true).unwrap().0);
    assert!(
        ranks.is_sorted_by(|better, worse| better > worse),
        "{ranks:#?}"
    );
}

#[test]
fn an_excerpt_is_one_line_around_the_match() {
    let padding = "select other words\n".repeat(100);
    let text = format!("{padding}then SELECT\nFOR UPDATE locks {padding}");
    let (_, excerpt) = rank(
        &Query::parse("select for update").unwrap(),
        "Locks",
        &[],
        &text,
        true,
    )
    .unwrap();
    let line = excerpt.to_string();
    assert!(
        line.starts_with('…') && line.ends_with('…') && line.chars().count() <= 202,
        "{line}"
    );
    assert!(line.contains("then SELECT FOR UPDATE locks"), "{line}");
    assert!(excerpt.0.contains(&("UPDATE".into(), true)));
}

#[test]
fn the_most_varied_note_fits_a_tsvector() {
    let han = |index: usize| char::from_u32(0x4e00 + (index * index / 7 % 20_011) as u32).unwrap();
    let half: String = (0..MAX_NOTE_BYTES / 3).map(han).collect();
    assert!(
        (300_000..1_000_000).contains(&terms::of("", std::slice::from_ref(&half), &half).len())
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_finds_itself_by_terms_that_no_engine_reads_as_syntax(text in "([ _+#'\":;\\\\*a-cS을이락\u{301}ﷺ⑴]|\\PC){1,14}") {
        let terms = terms::of(&text, &[], &text);
        let is_safe = |letter: char| !letter.is_ascii() || letter.is_ascii_alphanumeric() || " ^!=~_+#".contains(letter);
        prop_assert!(terms.chars().all(|letter| is_safe(letter) && (letter == ' ' || !letter.is_whitespace())), "{terms}");
        prop_assert!(Query::parse(&text).is_err() || finds(&text, &text));
    }
}
