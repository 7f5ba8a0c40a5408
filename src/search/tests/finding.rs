//! Which texts a word finds.

use proptest::prelude::*;

use super::*;

fn has_all(words: &str, text: &str) -> bool {
    Fixture::notes(&[text])
        .search(words)
        .hits
        .iter()
        .any(|hit| hit.matched == Matched::All)
}

#[test]
fn words_are_found_in_their_other_forms() {
    let found = [
        ("번역", "문서의 번역을 맡았다"),
        ("번역을", "번역 도구"),
        ("번역", "기계번역이란"),
        ("기계 번역", "기계번역"),
        ("기계번역", "기계 번역을"),
        ("격리수준", "격리 수준"),
        ("트랜잭션 격리 수준이 뭐야", "트랜잭션의 격리수준"),
        ("분산락", "분산 락을"),
        ("분산 락", "분산락을"),
        ("쿠버네티스란", "쿠버네티스에 배포한다"),
        ("배포했다", "쿠버네티스에 배포한다"),
        ("배포하는 방법", "방법: 자동 배포"),
        ("커밋 되돌리는 법", "커밋을 되돌렸다"),
        ("띄우기", "서버를 띄웠다"),
        ("락", "락이 걸린다"),
        ("락을", "분산 락"),
        ("값이", "값을 바꾼다"),
        ("고양이", "고양이를 키운다"),
        ("사과가", "사과를 먹는다"),
        ("redis", "Redis를 쓴다"),
        ("Redis를 캐시로", "캐시 REDIS"),
        ("\u{1107}\u{1165}\u{11ab}\u{110b}\u{1167}\u{11a8}", "번역"),
        ("번역", "\u{1107}\u{1165}\u{11ab}\u{110b}\u{1167}\u{11a8}을"),
        ("'\"\\번역:* & | !(;", "번역"),
        ("c++", "C++17에서는"),
        ("C#", "C#에서 쓰기"),
        (".net", "ASP.NET Core"),
        ("map", "Array#map"),
        ("std::optional", "has `std::optional`"),
        ("snake_case", "use SNAKE_CASE names"),
        ("case", "snake_case"),
        ("user_id", "current_user_id"),
        ("buffered reader", "new BufferedReader()"),
        ("BufferedReader", "a buffered reader"),
        ("update select for", "SELECT … FOR UPDATE;"),
        ("the who", "The Who"),
        ("queries", "a query"),
        ("index", "indexes"),
        ("caching", "cached"),
        ("fixing", "fixed"),
        ("run", "running"),
        ("zeppel", "Zeppelin"),
        ("configurat", "configuration"),
        ("postgres", "PostgreSQL"),
        ("cafe strasse sql", "Café Straße ＳＱＬ"),
        ("東京", "東京都に行く"),
        ("쿠버네티스", "on k8s"),
        ("k8s", "쿠버네티스를"),
        ("pull requests", "open a PR"),
        ("의존성주입이란", "Dependency injection"),
        ("깃브랜치", "git branch"),
    ];
    let missed: Vec<_> = found
        .iter()
        .filter(|(words, text)| !has_all(words, text))
        .collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn look_alikes_are_not_found() {
    let apart = [
        ("C++", "C and C#"),
        ("C#", "C and C++"),
        ("c", "C++ code"),
        ("N+1", "f(n-1) + 1"),
        ("snake_case", "a snake in a case"),
        ("go", "google"),
        ("rails", "a rail"),
        ("락", "연락을 받았다"),
        ("속도", "물 속 깊이"),
        ("재시도", "서버 재시작"),
        ("고양이", "고양시청"),
        ("인덱스", "인덱 덱스"),
    ];
    let found: Vec<_> = apart
        .iter()
        .filter(|(words, text)| !Fixture::notes(&[text]).finds_nothing(words))
        .collect();
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn a_typo_is_corrected_and_reported() {
    let mut index = Fixture::notes(&["쿠버네티스에 배포한다", "A zeppelin flies"]);
    let typos = [
        ("kuberentes", "kubernetes", 0),
        ("쿠버네티즈", "쿠버네티스", 0),
        ("zepelin", "zeppelin", 1),
        ("zeppalin", "zeppelin", 1),
        ("zepppelin", "zeppelin", 1),
    ];
    for (typed, searched, id) in typos {
        assert_eq!(index.ids(typed), [id], "{typed}");
        assert_eq!(
            index.search(typed).corrections,
            [Correction {
                typed: typed.into(),
                searched: searched.into()
            }]
        );
    }
    assert!(index.search("zeppelin").corrections.is_empty());
    assert_eq!(index.ids("zeppelinz"), [1]);
    assert!(index.search("zeppelinz").corrections.is_empty());
    index.all_words = true;
    assert!(index.finds_nothing("zepelin"));
}

#[test]
fn nonsense_finds_nothing_even_with_a_real_word_in_it() {
    let index = Fixture::notes(&[
        "How to vacuum a table",
        "테이블을 청소하는 방법",
        "It is what it is",
    ]);
    for nonsense in [
        "asdfgh qwerty",
        "뷁쀍 휇뛟뀪",
        "how to xqzt",
        "뷁쀍 하는 방법",
        "blorp snarf table wibble zonk",
    ] {
        assert!(index.finds_nothing(nonsense), "{nonsense}");
    }
}

#[test]
fn a_companys_groups_apply_without_reindexing() {
    let mut index = Fixture::notes(&["Moneta is down", "정산기를 고쳤다", "the ledger"]);
    index.add((3..30).map(|id| note(id, "something else")));
    assert_eq!(index.ids("moneta"), [0]);
    index.thesaurus = Thesaurus::with_groups("# Ours\nMoneta, 정산기\n~ moneta, ledger").unwrap();
    let hits = index.search("moneta").hits;
    assert_eq!(
        hits.iter().map(|hit| hit.matched).collect::<Vec<_>>(),
        [Matched::All, Matched::All, Matched::Some]
    );
    assert_eq!(hits[2].key, key(2));

    assert_eq!(
        Thesaurus::with_groups("a, b\nalone").unwrap_err(),
        ThesaurusError::GroupSize(2)
    );
    assert_eq!(
        Thesaurus::with_groups("a, ?!").unwrap_err(),
        ThesaurusError::TermSize(1, "?!".into())
    );
}

#[test]
fn words_may_be_spread_over_title_tags_body_and_extra_text_but_a_phrase_may_not() {
    let document = Document {
        tags: vec!["beta".into()],
        extra: "delta.png".into(),
        ..note(0, "alpha\ngamma")
    };
    let index = Fixture::of([document, note(1, "격리\n수준")]);
    assert_eq!(
        index.search("alpha beta gamma delta").hits[0].matched,
        Matched::All
    );
    assert!(index.finds_nothing("\"alpha gamma\"") && index.finds_nothing("\"격리 수준\""));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_text_finds_itself(text in "([ _+.'\\-;\\\\*a-cS1을이락\u{301}ﷺ⑴東]|\\PC){1,14}") {
        prop_assume!(!text.contains(['#', '"']) && Query::parse(&text).is_ok());
        prop_assert!(has_all(&text, &text));
        let quoted = format!("\"{text}\"");
        prop_assert!(has_all(&quoted, &text));
    }
}
