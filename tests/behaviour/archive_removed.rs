//! What an admin removes stays removed, and bookmarks follow erasures and moves at any size.

use crate::{
    archive::archive,
    assert_contains, assert_lacks,
    digest::MONDAY,
    posts::{share_a_note, shown},
    support::*,
};

const SHORTCUT: &str = "archive:bookmark";

#[tokio::test]
async fn a_removed_til_cannot_be_shared_again() {
    let world = World::new().await;
    let mina = world.member("mina");
    let copy = share_a_note(&world, &mina, "A rude note").await;
    world
        .cli(&["digest", "remove", copy.permalink()])
        .await
        .ok();
    world.settle().await;

    mina.open_home().await;
    mina.forge_click(
        "til:share",
        &world.count(sql!("SELECT id FROM notes")).await.to_string(),
    )
    .await;
    world.settle().await;

    assert!(world.channel("dev").bot_messages().is_empty());
    mina.sees_modal("cannot be shared again").await;
}

#[tokio::test]
async fn bookmarks_neither_keep_nor_regain_a_removed_post() {
    let world = World::new().await;
    let [mina, early, late, reader] =
        ["mina", "early", "late", "reader"].map(|name| world.member(name));
    // Before its event arrives it is no post yet, so this bookmark holds a copy.
    world.slack.set_events(Events::Hold);
    let post = mina.say(&world.channel("dev"), "A rude post").await;
    early.shortcut(SHORTCUT, &post).await;
    world.slack.release_events().await;
    world.at(MONDAY).await;
    reader
        .shortcut(
            SHORTCUT,
            &world.channel("digest").shows("A rude post").await,
        )
        .await;
    world.slack.set_events(Events::Drop);

    world
        .cli(&["digest", "remove", post.permalink()])
        .await
        .ok();
    world.settle().await;
    world.slack.set_events(Events::Deliver);
    assert_lacks!(archive(&world, &early).await, "rude");
    early.shortcut(SHORTCUT, &post).await;
    late.react(&post, "bookmark").await;
    mina.edit(&post, "A rude post, edited").await;

    for person in [&early, &late] {
        assert_contains!(archive(&world, person).await, "no longer available");
    }
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) FROM bookmarks WHERE body LIKE '%rude%'"
            ))
            .await,
        0
    );
}

#[tokio::test]
async fn late_events_and_new_bookmarks_store_nothing_of_an_erased_person() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let random = world.channel("random").invite_bot();
    let hers = mina.say(&random, "Her aside").await;
    let his = joon.say(&random, "His aside").await;
    world.slack.set_events(Events::Hold);
    mina.react(&his, "bookmark").await;
    mina.react(&hers, "bookmark").await;
    mina.unreact(&hers, "bookmark").await;
    world.advance(TimeDelta::seconds(5)).await;

    world
        .cli(&["erase", "--user", &mina.id().to_string(), "--yes"])
        .await
        .ok();
    world.slack.release_events().await;
    joon.shortcut(SHORTCUT, &hers).await;
    world.settle().await;

    let kept = world
        .ctx
        .db
        .all::<(String, String)>(sql!("SELECT owner, body FROM bookmarks"))
        .await
        .unwrap();
    assert_eq!(kept, [(joon.id().to_string(), String::new())]);
}

#[tokio::test]
async fn a_change_of_id_moves_more_than_a_batch_and_goes_on_after_a_failure() {
    const ROWS: i64 = 5200;
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    share_a_note(&world, &mina, "Moves along").await;
    let db = &world.ctx.db;
    let old = dev.id().to_string();
    let numbers = sql!(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1)",
        ROWS
    );
    let ts = "CAST(1700000000 + i AS TEXT) || '.000000'";
    let posts = "$1 INSERT INTO posts (id, channel, ts, state, posted_at, stored_at) SELECT i, $2, $3, 'removed', 0, 0 FROM n";
    let bookmarks = "$1 INSERT INTO bookmarks (id, owner, channel, ts, saved_at, decided_at) SELECT i, 'U0', $2, $3, 0, 0 FROM n";
    for insert in [posts, bookmarks] {
        db.run(sql!(insert, numbers, old, sql!(ts))).await.unwrap();
    }
    let left = async || {
        let all = "SELECT (SELECT count(*) FROM posts WHERE channel = $1) + (SELECT count(*) FROM notes WHERE share_channel = $1)
             + (SELECT count(*) FROM outbox WHERE conversation = $1)";
        world.count(sql!(all, old)).await
    };

    // The move fails at its first batch of bookmarks.
    db.run(sql!("ALTER TABLE bookmarks RENAME COLUMN channel TO away"))
        .await
        .unwrap();
    dev.change_id();
    world.settle().await;
    assert!((1..ROWS).contains(&left().await));
    db.run(sql!("ALTER TABLE bookmarks RENAME COLUMN away TO channel"))
        .await
        .unwrap();
    world.advance(TimeDelta::minutes(5)).await;

    assert_eq!(left().await, 0);
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) FROM bookmarks WHERE channel = $1",
                dev.id().to_string()
            ))
            .await,
        ROWS
    );
    assert_eq!(shown(&world).await, ["Moves along"]);
}
