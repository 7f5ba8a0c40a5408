//! The order of hits.

use super::*;

#[test]
fn old_titles_and_phrases_come_before_any_number_of_newer_scattered_words() {
    let index = Fixture::notes(&[
        "SELECT FOR UPDATE\nIt locks rows.",
        "Why select for update waits\nIt locks rows.",
        "Update for one, select two\nIt locks rows.",
        "Locks\nUse `SELECT ... FOR UPDATE` here.",
    ]);
    index.add((4..500).map(|id| {
        note(
            id,
            &format!("Filler {id}\nAn update came, so for now select nothing."),
        )
    }));
    assert_eq!(
        index.ids("select for update")[..7],
        [0, 1, 2, 3, 499, 498, 497]
    );
}

#[test]
fn a_tag_counts_for_more_than_a_mention() {
    let tagged = Document {
        tags: vec!["vacuum".into()],
        ..note(0, "It reclaims space")
    };
    assert_eq!(
        Fixture::of([tagged, note(1, "Vacuum reclaims space")]).ids("vacuum"),
        [0, 1]
    );
}

#[test]
fn whole_words_come_before_the_starts_of_words() {
    let long = format!("Long\n{} a zep", "padding ".repeat(500));
    assert_eq!(
        Fixture::notes(&[&long, "Zeppelin\nZeppelins and zeppelins"]).ids("zep"),
        [0, 1]
    );
}

#[test]
fn code_words_put_their_own_notes_first() {
    let index = Fixture::notes(&[
        "JPA 페치 조인\n반복 조회하면 N+1 문제가 생긴다",
        "재귀\n`f(n-1) + f(n-1) + f(n-1)`",
        "Undo\nRun git reset --hard to start again",
        "Undo\nA git reset is hard to explain",
    ]);
    assert_eq!(index.ids("N+1"), [0]);
    assert_eq!(index.ids("git reset --hard"), [2, 3]);
}

#[test]
fn hits_with_every_word_come_first_unless_a_partial_one_is_clearly_better() {
    let buried = format!("Diary\nzebra {0} yak {0} walrus", "padding ".repeat(500));
    let mut index = Fixture::notes(&[
        "One\nzebra yak walrus",
        "Zebra yak\nzebra yak",
        &buried,
        "Two\nnothing",
    ]);
    let marks: Vec<_> = index
        .search("zebra yak walrus")
        .hits
        .iter()
        .map(|hit| (hit.key.id, hit.matched))
        .collect();
    assert_eq!(
        marks,
        [(0, Matched::All), (1, Matched::Some), (2, Matched::All)]
    );

    index.all_words = true;
    assert_eq!(index.ids("zebra yak walrus"), [0, 2]);
    assert!(index.finds_nothing("the zebra"));
}

#[test]
fn the_share_says_how_much_of_the_query_was_matched() {
    let index = Fixture::notes(&[
        "Zebra stripes\nzebra stripes",
        "Other\nthings",
        "More\nthings",
    ]);
    let [whole, half] =
        ["zebra stripes", "zebra xqzt"].map(|words| index.search(words).hits[0].share);
    assert!(whole > 0.8 && whole <= 1.0 && half < 0.4, "{whole} {half}");
}

#[test]
fn pages_add_up_to_the_whole_ranking() {
    let index = Fixture::of((0..35).map(|id| note(id, &"zebra ".repeat(1 + id as usize % 3))));
    let query = Query::parse("zebra").unwrap();
    let page = |offset| {
        index
            .snapshot()
            .search(&Request {
                offset,
                limit: 10,
                ..index.request(&query)
            })
            .unwrap()
    };
    let pages = [0, 10, 20, 30, 40].map(page);
    assert!(pages.iter().all(|page| page.total == 35));
    assert_eq!(
        pages.map(|page| page.hits).concat(),
        index.search("zebra").hits
    );
}

#[test]
fn related_notes_share_telling_words() {
    let texts = [
        "Vacuum in Postgres\nVacuum reclaims dead tuples in a table.",
        "Tuning vacuum\nDead tuples pile up when vacuum is slow.",
        "Lunch\nWe booked a table in the corner.",
    ];
    let index = Fixture::notes(&texts);
    let related = |viewer| {
        index
            .snapshot()
            .related(&note(0, texts[0]), &member(viewer), 3)
            .unwrap()
    };
    assert_eq!(
        related("mina")
            .iter()
            .map(|hit| hit.key)
            .collect::<Vec<_>>(),
        [key(1)]
    );
    assert!(related("joon").is_empty());
}
