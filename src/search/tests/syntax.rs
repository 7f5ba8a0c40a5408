//! Phrases, tags and operators.

use chrono::NaiveDate;
use proptest::prelude::*;

use super::*;

#[test]
fn operators_are_parsed_to_plain_values() {
    let query = Query::parse(
        "lock “for update” #DB from:@mina in:#dev after:2026-01-02 Before:2026.3.4 #123",
    )
    .unwrap();
    let expected = Query {
        words: "lock #123".into(),
        phrases: vec!["for update".into()],
        tags: vec!["db".into()],
        from: vec!["mina".into()],
        channels: vec!["dev".into()],
        after: NaiveDate::from_ymd_opt(2026, 1, 2),
        before: NaiveDate::from_ymd_opt(2026, 3, 4),
        text: "lock for update #123".into(),
    };
    assert_eq!(query, expected);
}

#[test]
fn a_query_without_words_or_with_a_bad_day_is_refused() {
    assert_eq!(Query::parse("?! \"\""), Err(QueryError::Empty));
    assert_eq!(
        Query::parse("x after:2026-02-30"),
        Err(QueryError::BadDay("after:2026-02-30".into()))
    );
    assert!(Query::parse("x after:lunch").is_err());
    assert!(Query::parse("the hook before:each has failed").is_ok());
}

#[test]
fn a_phrase_is_required_unless_it_is_part_of_a_pasted_message() {
    let index = Fixture::notes(&[
        "select for update",
        "update for select",
        "ERROR: relation \"orders\" does not exist",
    ]);
    assert_eq!(index.ids("\"select for update\""), [0]);
    assert_eq!(index.ids("select \"for update\""), [0]);
    assert_eq!(index.ids("ERROR: relation \"users\" does not exist"), [2]);
}

#[test]
fn a_tag_filters_and_alone_lists_from_the_newest() {
    let tagged = |id, text| Document {
        tags: vec!["Rust".into()],
        ..note(id, text)
    };
    let index = Fixture::of([
        tagged(0, "lifetimes"),
        tagged(1, "traits"),
        note(2, "rust lifetimes include a file"),
    ]);
    assert_eq!(index.ids("#rust"), [1, 0]);
    assert_eq!(index.ids("#rust lifetimes"), [0]);
    assert!(index.finds_nothing("#go lifetimes"));
    assert_eq!(index.ids("#include cannot find a file"), [2]);
}

#[test]
fn filters_narrow_by_kind_author_channel_and_time() {
    let joon = PersonKey("joon".into());
    let dev = ChannelKey("dev".into());
    let mut index = Fixture::of([
        Document {
            author: Some(joon.clone()),
            ..note(0, "zebra")
        },
        Document {
            channel: Some(dev.clone()),
            ..note(1, "zebra")
        },
        Document {
            key: Key { kind: 7, id: -2 },
            ..note(2, "zebra")
        },
    ]);
    let second = |second| DateTime::from_timestamp(second, 0);
    let filters = [
        (
            Filter {
                authors: vec![joon],
                ..Filter::default()
            },
            0,
        ),
        (
            Filter {
                channels: vec![dev],
                ..Filter::default()
            },
            1,
        ),
        (
            Filter {
                kinds: vec![7],
                ..Filter::default()
            },
            -2,
        ),
        (
            Filter {
                since: second(1),
                until: second(2),
                ..Filter::default()
            },
            1,
        ),
    ];
    for (filter, id) in filters {
        index.filter = filter;
        assert_eq!(index.ids("zebra"), [id]);
    }
}

#[test]
fn keys_from_elsewhere_are_held_to_the_same_rules() {
    let hidden = Document {
        owner: None,
        ..note(3, "for update")
    };
    let index = Fixture::of([
        note(0, "for update"),
        note(1, "update for"),
        note(2, "for update"),
        hidden,
    ]);
    let query = Query::parse("\"for update\"").unwrap();
    let mut admitted = index.snapshot().admitted(&index.request(&query)).unwrap();
    admitted.sort();
    assert_eq!(admitted, [key(0), key(2)]);
}

#[test]
fn a_huge_query_is_cut_short() {
    let words: String = (0..100_000).map(|number| format!("w{number} ")).collect();
    assert!(Query::parse(&words).unwrap().words.len() <= 2_000);
    let index = Fixture::notes(&[&words[..1_000]]);
    assert_eq!(index.ids(&words), [0]);
    assert!(index.finds_nothing(&"가".repeat(100_000)));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whatever_parses_is_a_valid_search(
        typed in "(\"|#| |from:|after:|--|_|락을|재시도|select|\\PC){0,30}",
    ) {
        let index = Fixture::notes(&["select 락을 재시도"]);
        if let Ok(query) = Query::parse(&typed) {
            let results = index.snapshot().search(&index.request(&query)).unwrap();
            prop_assert!(results.hits.iter().all(|hit| (0.0..=1.0).contains(&hit.share)));
        }
    }
}
