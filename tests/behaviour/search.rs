//! What is found, and in what order. Both engines must give these same answers.

use tilbot::{
    features::{
        search::{Query, find, index},
        til::{NoteId, Writing, store},
    },
    slack::markup::Markdown,
    workspace::people,
};

use crate::{
    archive::{archive, shown},
    assert_contains, assert_lacks,
    support::*,
};

pub async fn titles(world: &World, person: &Member, words: &str) -> Vec<String> {
    let ctx = world.pods.first().map_or(&world.ctx, |pod| &pod.ctx);
    let person = people::find(ctx, &person.id().to_string().into())
        .await
        .unwrap();
    let hits = find(ctx, &person, &Query::parse(words).unwrap(), 10)
        .await
        .unwrap();
    hits.into_iter().map(|hit| hit.found.title).collect()
}

/// How many texts the index holds once it is current.
pub async fn indexed(world: &World) -> i64 {
    index::catch_up(&world.ctx).await.unwrap();
    world
        .count(sql!("SELECT count(*) FROM search_entries"))
        .await
}

async fn import(
    world: &World,
    author: &Member,
    texts: impl IntoIterator<Item = impl Into<String>>,
) {
    let author = author.id().to_string().into();
    let note = |text: String| store::Imported {
        id: NoteId::of(&author, &text),
        finished_at: seoul("2026-01-01 12:00"),
        updated_at: None,
        writing: Writing::new(Markdown::new(text), Vec::new(), Default::default()),
    };
    let notes: Vec<_> = texts.into_iter().map(|text| note(text.into())).collect();
    store::import(
        &world.ctx,
        &tilbot::workspace::people::stand_in(&world.ctx, &author, tilbot::workspace::Role::Member),
        &notes,
    )
    .await
    .unwrap();
}

#[tokio::test]
async fn the_best_and_the_newest_matches_are_found_across_the_indexs_segments() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    import(
        &world,
        &mina,
        [
            "# Vacuum\nIt reclaims space",
            "# Oldest\nA freeze is a vacuum too",
        ],
    )
    .await;
    for (segment, notes) in [(1, 40), (12, 5)] {
        indexed(&world).await;
        let leap = sql!(
            "INSERT INTO search_entries (id, terms) VALUES ($1, 'filler')",
            segment * 32_768_i64
        );
        world.ctx.db.run(leap).await.unwrap();
        import(
            &world,
            &mina,
            (0..notes).map(|number| format!("# Segment {segment}\nRun vacuum {number}")),
        )
        .await;
    }
    indexed(&world).await;

    let found = titles(&world, &mina, "vacuum").await;
    assert_eq!(found[0], "Vacuum");
    assert_eq!(
        found[1..7],
        [&["Segment 12"; 5][..], &["Segment 1"]].concat()
    );
    assert_eq!(titles(&world, &mina, "freeze").await, ["Oldest"]);
}

#[tokio::test]
async fn korean_mixed_text_and_identifiers_are_found_in_any_order_and_case_before_and_after_indexing()
 {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    let notes = [
        "# 하나\n문서의 번역을 맡았다",
        "# 둘\nRedis를 캐시로 쓰면 락이 필요하다",
        "# cpp\nC++17 has `std::optional`",
        "# sharp\nC# has records, and C has none",
        "# names\nPrefer `snake_case` in PostgreSQL queries",
        "# zoo\nA snake in a case",
    ];
    import(&world, &mina, notes).await;
    let expected = [
        ("번역", "하나"),
        ("번역은 문서", "하나"),
        ("캐시를 REDIS", "둘"),
        ("락", "둘"),
        ("c++", "cpp"),
        ("std::optional", "cpp"),
        ("C#", "sharp"),
        ("snake_case", "names"),
        ("query postgres", "names"),
        ("'\"\\번역:* & | !(;", "하나"),
    ];
    for backlog in [6, 0] {
        for (words, title) in expected {
            assert_eq!(titles(&world, &mina, words).await, [title], "{words}");
        }
        assert_eq!(titles(&world, &mina, "번역 redis").await, [""; 0]);
        assert_eq!(titles(&world, &world.member("joon"), "번역").await, [""; 0]);
        assert_eq!(
            world
                .count(sql!("SELECT count(*) FROM search_backlog"))
                .await,
            backlog
        );
        assert_eq!(indexed(&world).await, 6);
    }
}

#[tokio::test]
async fn texts_that_change_while_several_pods_index_them_end_with_their_last_words() {
    let world = World::new().await;
    let mina = world.member("mina");
    import(
        &world,
        &mina,
        (0..40).map(|number| format!("Note {number}")),
    )
    .await;

    for round in 0..12 {
        let rewrite = async {
            tokio::time::sleep(std::time::Duration::from_millis(round)).await;
            world
                .ctx
                .db
                .run(sql!("UPDATE notes SET body = $1", format!("round{round}x")))
                .await
                .map(drop)
        };
        tokio::try_join!(
            index::catch_up(&world.pods[0].ctx),
            rewrite,
            index::catch_up(&world.ctx)
        )
        .unwrap();
    }

    eventually("the pods have caught up", async || {
        (world
            .count(sql!("SELECT count(*) FROM search_backlog"))
            .await
            == 0)
            .then_some(())
    })
    .await;
    let current =
        sql!("SELECT count(*) FROM search_entries WHERE CAST(terms AS TEXT) LIKE '%round11x%'");
    assert_eq!(
        (world.count(current).await, indexed(&world).await),
        (40, 40)
    );
}

#[tokio::test]
async fn old_best_matches_come_first_however_many_newer_notes_have_their_words() {
    let world = World::new().await;
    let mina = world.member("mina");
    let best_first = [
        "# SELECT FOR UPDATE\nIt locks rows.",
        "# Why select for update waits\nIt locks rows.",
        "# Update for one, select two\nIt locks rows.",
        "# Locks\nUse `SELECT ... FOR UPDATE` here.",
    ];
    import(&world, &mina, best_first).await;
    import(
        &world,
        &mina,
        (0..150).map(|n| format!("# Filler {n}\nAn update came, so for now select nothing.")),
    )
    .await;
    import(
        &world,
        &world.member("joon"),
        (0..150).map(|n| format!("# SELECT FOR UPDATE\nPrivate {n}")),
    )
    .await;

    let found = titles(&world, &mina, "select for update").await;
    let best = [
        "SELECT FOR UPDATE",
        "Why select for update waits",
        "Update for one, select two",
        "Locks",
    ];
    assert_eq!(found[..4], best);
    assert_eq!(
        found[4..],
        (144..150)
            .rev()
            .map(|n| format!("Filler {n}"))
            .collect::<Vec<_>>()
    );
    assert_eq!(
        titles(&world, &mina, "select").await[0],
        "SELECT FOR UPDATE"
    );
}

#[tokio::test]
async fn a_word_at_the_end_of_more_long_notes_than_can_be_read_finds_them_all() {
    let world = World::new().await;
    let mina = world.member("mina");
    let padding = "padding ".repeat(25_000);
    import(
        &world,
        &mina,
        ["Read", "Skimmed"].map(|title| format!("# {title}\n{padding}needle")),
    )
    .await;
    assert_eq!(indexed(&world).await, 2);

    mina.command("/til search needle").await;
    let reply = mina.sees_ephemeral("2 matches").await.text();
    let (read, skimmed) = reply.split_once("Skimmed").unwrap();
    assert_contains!(read, "*needle*");
    assert_lacks!(skimmed, "needle");
}

#[tokio::test]
async fn the_command_shows_excerpts_opens_the_note_and_offers_to_save_what_was_typed() {
    let world = World::new().await;
    let mina = world.add(Person::new("mina"));
    let padding = "Nothing to see here. ".repeat(400);
    import(
        &world,
        &mina,
        [format!(
            "# Long\n{padding}\n\nSearch engines use indexes.\n\n{padding}\n\nThe end."
        )],
    )
    .await;

    mina.command("/til search engines use indexes").await;
    let reply = mina.sees_ephemeral("1 match for").await;
    assert_contains!(reply.text(), "engines");
    assert!(reply.text().len() < 600);
    mina.on(&reply).click("Open").await;
    for page in ["Page 1 of 3", "Page 2 of 3"] {
        mina.sees_modal(page).await;
        mina.on_modal().click("Next").await;
    }
    mina.sees_modal("The end.").await;
    mina.close_modal().await;
    mina.on(&reply).click("Save as a note").await;
    mina.sees_ephemeral("Saved").await;
    assert_eq!(
        titles(&world, &mina, "engines").await,
        ["search engines use indexes", "Long"]
    );

    let yuna = world.add(Person::new("yuna").locale("ko-KR"));
    yuna.command("/til 검색 번역").await;
    yuna.sees_ephemeral("검색 결과가 없어요").await;
}

#[tokio::test]
async fn a_query_without_words_or_past_its_limits_is_refused_and_not_lost() {
    let world = World::new().await;
    let mina = world.member("mina");
    for (words, reason) in [
        ("?!".to_owned(), "Give a word"),
        ("word ".repeat(17), "16 words"),
        ("가".repeat(201), "200"),
    ] {
        mina.command(&format!("/til search {words}")).await;
        let reply = mina.ephemerals().pop().unwrap().text();
        assert_contains!(reply, reason);
        assert_contains!(reply, "Save as a note");
        assert_contains!(
            world
                .cli(&["search", &words, "--user", &mina.id().to_string()])
                .await
                .error(),
            reason
        );
    }
    mina.open_home().await;
    mina.fill("Search", &"x".repeat(2500)).await;
    mina.sees_home("200 characters").await;
}

#[tokio::test]
async fn the_box_on_either_tab_searches_and_a_lone_tag_filters_the_archive() {
    let world = World::new().await;
    let mina = world.member("mina");
    import(&world, &mina, ["# Lifetimes\n#rust", "# Rust on bikes"]).await;
    import(&world, &mina, (0..30).map(|n| format!("Common {n}"))).await;

    mina.open_home().await;
    mina.fill("Search", "rust").await;
    assert_eq!(
        mina.sees_home("2 matches").await.selected_tab(),
        "My archive"
    );
    assert_contains!(mina.via("pangyo").open_home().await.text(), "2 matches");
    mina.fill("Search", "common").await;
    mina.sees_home("The best 25").await;
    mina.on_home().click("Back to the archive").await;
    assert_lacks!(shown(&world, &mina).await, "matches");

    mina.fill("Search", "#Rust").await;
    let page = shown(&world, &mina).await;
    assert_contains!(page, "Lifetimes");
    assert_lacks!(page, "bikes");
}

#[tokio::test]
async fn finishing_editing_and_deleting_a_note_reach_search_at_once() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.dm("Mutexes block").await;
    let card = mina.sees_dm("This is now a draft").await;
    assert_eq!(titles(&world, &mina, "mutex").await, [""; 0]);
    mina.on(&card).click("Done").await;
    assert_eq!(titles(&world, &mina, "mutex").await, ["Mutexes block"]);

    mina.open_home().await;
    mina.on_home().click("Edit").await;
    mina.fill("Note", "Semaphores count").await;
    mina.submit().await;
    assert_eq!(titles(&world, &mina, "mutex").await, [""; 0]);
    assert_eq!(
        titles(&world, &mina, "semaphore").await,
        ["Semaphores count"]
    );

    mina.on_home().click("Delete").await;
    mina.sees_modal("Semaphores").await;
    mina.submit().await;
    assert_eq!(indexed(&world).await, 0);
}

#[tokio::test]
async fn a_posts_edit_and_deletion_reach_search_at_once_or_within_a_day_without_their_events() {
    let world = World::new().await;
    let (mina, joon, dev) = (
        world.member("mina"),
        world.member("joon"),
        world.channel("dev"),
    );
    let (heard, missed) = (
        joon.say(&dev, "alpha one").await,
        joon.say(&dev, "alpha two").await,
    );
    let lost = joon.say(&dev, "alpha three").await;
    joon.edit(&heard, "beta one").await;
    assert_eq!(
        titles(&world, &mina, "alpha").await,
        ["alpha three", "alpha two"]
    );
    assert_eq!(titles(&world, &mina, "beta").await, ["beta one"]);
    joon.delete(&heard).await;
    assert_eq!(titles(&world, &mina, "beta").await, [""; 0]);

    world.slack.set_events(Events::Drop);
    joon.edit(&missed, "beta two").await;
    joon.delete(&lost).await;
    world.advance(TimeDelta::days(1)).await;
    assert_eq!(titles(&world, &mina, "beta").await, ["beta two"]);
    assert_eq!(indexed(&world).await, 1);
}

#[tokio::test]
async fn a_result_is_bookmarked_and_then_found_by_its_remark_and_still_only_once() {
    let world = World::new().await;
    let mina = world.member("mina");
    let post = world
        .member("joon")
        .say(&world.channel("dev"), "Vacuum <!channel> reclaims space")
        .await;

    mina.command("/til search vacuum").await;
    let reply = mina.sees_ephemeral("1 match").await;
    assert_contains!(reply.json().to_string(), post.permalink());
    assert_lacks!(reply.text(), "Remove");
    assert!(reply.notified().is_empty());
    mina.on(&reply).click("Bookmark").await;
    assert_contains!(archive(&world, &mina).await, "Vacuum");
    mina.on_home().click("Remark").await;
    mina.fill("Only you see this", "vacuum on Friday").await;
    mina.submit().await;

    assert_eq!(titles(&world, &mina, "vacuum").await.len(), 1);
    assert_contains!(titles(&world, &mina, "friday").await[0], "Vacuum");
    assert_eq!(
        titles(&world, &world.member("joon"), "friday").await,
        [""; 0]
    );
}
