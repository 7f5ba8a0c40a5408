//! Who finds what, and that nothing else shapes the answer.

use proptest::prelude::*;

use super::*;

fn joons(id: i64, text: &str) -> Document {
    Document {
        owner: Some(PersonKey("joon".into())),
        ..note(id, text)
    }
}

#[test]
fn a_viewer_finds_their_own_and_what_is_shared_in_their_channels() {
    let shared = |id, channel: &str| Document {
        audience: Audience::SharedIn(ChannelKey(channel.into())),
        ..joons(id, "zebra")
    };
    let mut index = Fixture::of([
        note(0, "zebra"),
        joons(1, "zebra"),
        shared(2, "dev"),
        shared(3, "ops"),
    ]);
    assert_eq!(index.ids("zebra"), [3, 2, 0]);
    index.viewer.channels = Channels::Only(vec![ChannelKey("dev".into())]);
    assert_eq!(index.ids("zebra"), [2, 0]);
    index.viewer.channels = Channels::Only(Vec::new());
    assert_eq!(index.ids("zebra"), [0]);
}

#[test]
fn a_hidden_word_is_no_correction_and_prevents_none() {
    let index = Fixture::of([joons(0, "acquisition zepelin"), note(1, "zeppelin")]);
    assert!(index.search("acquisiton").corrections.is_empty());
    assert_eq!(index.ids("zepelin"), [1]);
}

fn text() -> impl Strategy<Value = String> {
    let words = [
        "zebra",
        "zebras",
        "zerba",
        "zeb",
        "yak",
        "the",
        "k8s",
        "쿠버네티스를",
        "격리",
        "수준",
        "격리수준",
        "락",
        "\n",
    ];
    prop::collection::vec(prop::sample::select(words.to_vec()), 1..7)
        .prop_map(|words| words.join(" "))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn hidden_documents_deleted_ones_and_the_order_of_commits_change_no_answer(
        texts in prop::collection::vec((text(), text(), text()), 1..8),
        typed in text().prop_filter("has words", |typed| Query::parse(typed).is_ok()),
    ) {
        let plain = Fixture::of((0..).zip(&texts).map(|(id, (text, _, _))| note(id, text)));
        let cluttered = Fixture::of([]);
        for (id, (text, hidden, replaced)) in texts.iter().enumerate().rev() {
            cluttered.add([joons(100 + id as i64, hidden), note(id as i64, replaced)]);
            cluttered.add([note(id as i64, text)]);
        }

        let answer = |index: &Fixture| {
            let results = index.search(&typed);
            let opened = note(0, &texts[0].0);
            let related = index.snapshot().related(&opened, &index.viewer, 3).unwrap();
            (results.hits, results.total, results.corrections, related)
        };
        prop_assert_eq!(answer(&plain), answer(&cluttered));
    }
}
