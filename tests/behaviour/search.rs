//! What is found, and in what order. Both engines must give these same answers.

#[path = "search_index.rs"]
mod index;
#[path = "search_meaning.rs"]
mod meaning;
#[path = "search_purge.rs"]
mod purge;
#[path = "search_queries.rs"]
mod queries;

use tilbot::{
    content::notes::{NoteId, Writing, store},
    features::search::{Page, Question, Search},
    slack::markup::Markdown,
    workspace::{Role, people},
};

use crate::{
    archive::{archive, shown},
    assert_contains, assert_lacks,
    support::*,
};

pub const NOTHING: [&str; 0] = [];

/// Searches as a command does: in a pod's index, or without a pod in its own.
pub async fn find(world: &World, person: &Member, typed: &str, all_words: bool) -> Page {
    let ctx = world.pods.first().map_or(&world.ctx, |pod| &pod.ctx);
    let id = person.id().to_string().into();
    // Until a pod has served, everyone would be stored as an outsider.
    let person = match ctx.identity.team.0.is_empty() {
        true => people::stand_in(ctx, &id, Role::Member),
        false => people::find(ctx, &id).await.unwrap(),
    };
    let question = Question {
        typed,
        all_words,
        offset: 0,
        limit: 10,
    };
    let search = Search::for_command();
    search.find(ctx, &person, question).await.unwrap()
}

pub async fn titles(world: &World, person: &Member, typed: &str) -> Vec<String> {
    let page = find(world, person, typed, false).await;
    page.hits.into_iter().map(|hit| hit.title).collect()
}

/// What `/til search` answers.
pub async fn reply(person: &Member, typed: &str) -> String {
    let before = person.ephemerals().len();
    person.command(&format!("/til search {typed}")).await;
    eventually("the search is answered", async || {
        person.ephemerals().get(before).map(Message::text)
    })
    .await
}

/// How many documents the index holds once it is current.
pub async fn indexed(world: &World) -> u64 {
    Search::for_command().catch_up(&world.ctx).await.unwrap()
}

/// Private notes of 1 January 2026, each newer than the one before it.
pub async fn import(
    world: &World,
    author: &Member,
    texts: impl IntoIterator<Item = impl Into<String>>,
) {
    let author = author.id().to_string().into();
    let earlier = world.count(sql!("SELECT count(*) FROM notes")).await;
    let note = |(number, text): (i64, String)| store::Imported {
        id: NoteId::of(&author, &text),
        finished_at: seoul("2026-01-01 12:00") + TimeDelta::seconds(number),
        updated_at: None,
        writing: Writing::new(Markdown::new(text), Vec::new(), Default::default()),
    };
    let texts = texts.into_iter().map(Into::into);
    let notes: Vec<_> = (earlier..).zip(texts).map(note).collect();
    let person = people::stand_in(&world.ctx, &author, Role::Member);
    store::import(&world.ctx, &person, &notes).await.unwrap();
}

#[tokio::test]
async fn korean_mixed_text_and_identifiers_are_found_in_any_order_and_case() {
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
    for (words, title) in expected {
        let hits = find(&world, &mina, words, true).await.hits;
        let found: Vec<&str> = hits.iter().map(|hit| hit.title.as_str()).collect();
        assert_eq!(found, [title], "{words}");
        assert_eq!(titles(&world, &mina, words).await[0], title, "{words}");
    }
    assert!(
        find(&world, &mina, "번역 redis", true)
            .await
            .hits
            .is_empty()
    );
    assert_eq!(titles(&world, &world.member("joon"), "번역").await, NOTHING);
    assert_eq!(indexed(&world).await, 6);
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
    assert_eq!(
        found[..2],
        ["SELECT FOR UPDATE", "Why select for update waits"]
    );
    assert!(!found[2..4].iter().any(|title| title.starts_with("Filler")));
    let newest_fillers: Vec<_> = (144..150).rev().map(|n| format!("Filler {n}")).collect();
    assert_eq!(found[4..], newest_fillers);
    assert_eq!(
        titles(&world, &mina, "select").await[0],
        "SELECT FOR UPDATE"
    );
}

#[tokio::test]
async fn a_word_at_the_end_of_long_notes_finds_them_and_is_in_their_excerpts() {
    let world = World::new().await;
    let mina = world.member("mina");
    let padding = "padding ".repeat(25_000);
    import(
        &world,
        &mina,
        ["One", "Two"].map(|title| format!("# {title}\n{padding}needle")),
    )
    .await;
    assert_eq!(indexed(&world).await, 2);

    let reply = reply(&mina, "needle").await;
    assert_contains!(reply, "2 matches");
    assert_eq!(reply.matches("*needle*").count(), 2);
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
async fn a_query_without_words_or_with_a_bad_operator_is_refused_and_not_lost() {
    let world = World::new().await;
    let mina = world.member("mina");
    for (words, reason) in [
        ("?!", "Give a word"),
        ("vacuum after:friday", "needs a day"),
        ("vacuum from:nobody", "nobody called"),
        ("vacuum in:nowhere", "not one of the tech channels"),
    ] {
        mina.command(&format!("/til search {words}")).await;
        let reply = mina.ephemerals().pop().unwrap().text();
        assert_contains!(reply, reason);
        assert_contains!(reply, "Save as a note");
        assert_contains!(
            world
                .cli(&["search", words, "--user", &mina.id().to_string()])
                .await
                .error(),
            reason
        );
    }
    mina.open_home().await;
    mina.fill("Search", &"x".repeat(2500)).await;
    mina.sees_home("Nothing matches").await;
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
    mina.sees_home("showing 1 to 25").await;
    mina.on_home().click("Next").await;
    assert_contains!(mina.sees_home("showing 26 to 30").await.text(), "Common 0");
    mina.on_home().click("Back to the archive").await;
    assert_lacks!(shown(&world, &mina).await, "matches");

    mina.command("/til Borrowed today #rust").await;
    mina.fill("Search", "#Rust").await;
    let page = shown(&world, &mina).await;
    assert_contains!(page, "Borrowed today");
    assert_contains!(page, "Lifetimes");
    assert_lacks!(page, "bikes");
}

#[tokio::test]
async fn finishing_editing_and_deleting_a_note_reach_search_at_once() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.dm("Mutexes block").await;
    let card = mina.sees_dm("This is now a draft").await;
    assert_eq!(titles(&world, &mina, "mutex").await, NOTHING);
    mina.on(&card).click("Done").await;
    assert_eq!(titles(&world, &mina, "mutex").await, ["Mutexes block"]);

    mina.open_home().await;
    mina.on_home().click("Edit").await;
    mina.fill("Note", "Semaphores count").await;
    mina.submit().await;
    assert_eq!(titles(&world, &mina, "mutex").await, NOTHING);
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
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    let heard = joon.say(&dev, "alpha one").await;
    let missed = joon.say(&dev, "alpha two").await;
    let lost = joon.say(&dev, "alpha three").await;
    joon.edit(&heard, "beta one").await;
    assert_eq!(
        titles(&world, &mina, "alpha").await,
        ["alpha three", "alpha two"]
    );
    assert_eq!(titles(&world, &mina, "beta").await, ["beta one"]);
    joon.delete(&heard).await;
    assert_eq!(titles(&world, &mina, "beta").await, NOTHING);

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
    let joon = world.member("joon");
    let post = joon
        .say(&world.channel("dev"), "Vacuum <!channel> reclaims space")
        .await;

    mina.command("/til search vacuum").await;
    let reply = mina.sees_ephemeral("1 match").await;
    assert_contains!(reply.json().to_string(), post.permalink());
    assert_lacks!(reply.text(), "Remove");
    assert!(reply.notified().is_empty());
    mina.on(&reply).click("Bookmark").await;
    assert_contains!(self::reply(&mina, "reclaims").await, "Remark");
    assert_contains!(archive(&world, &mina).await, "Vacuum");
    mina.on_home().click("Remark").await;
    mina.fill("Only you see this", "vacuum on Friday").await;
    mina.submit().await;

    assert_eq!(titles(&world, &mina, "vacuum").await.len(), 1);
    assert_contains!(titles(&world, &mina, "friday").await[0], "Vacuum");
    let word_of_each = find(&world, &mina, "friday reclaims", true).await;
    assert_eq!(word_of_each.total, Some(1));
    assert_eq!(titles(&world, &joon, "friday").await, NOTHING);

    joon.edit(&post, "Freezing wraps around").await;
    assert_eq!(
        find(&world, &mina, "friday wraps", true).await.total,
        Some(1)
    );
    assert_eq!(titles(&world, &mina, "reclaims").await, NOTHING);
}
