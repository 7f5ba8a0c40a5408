//! A posted digest follows what its authors take back, and keeps its ranking.

use crate::{
    assert_contains, assert_lacks,
    digest::{MONDAY, digests},
    posts::share_a_note,
    support::*,
};

#[tokio::test]
async fn what_is_edited_out_of_a_post_or_a_note_leaves_the_digest_and_its_thread() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    share_a_note(&world, &mina, "The token is swordfish").await;
    for number in 0..10 {
        mina.say(&dev, format!("Tip {number}")).await;
    }
    let post = mina.say(&dev, "The password is hunter2").await;
    world.at(MONDAY).await;

    mina.edit(&post, "The password is in the vault").await;
    world.settle().await;
    assert_contains!(digests(&world)[0], "in the vault");
    assert_lacks!(digests(&world)[0], "hunter2");

    let note = world.count(sql!("SELECT id FROM notes")).await;
    let edit = "UPDATE notes SET title = 'The token', excerpt = 'The token', body = 'The token', updated_at = :now,
         revision = revision + 1 WHERE id = $1";
    world.ctx.db.run(sql!(edit, note)).await.unwrap();
    world.advance(TimeDelta::minutes(2)).await;
    assert_lacks!(digests(&world)[0], "swordfish");

    world.slack.take_calls();
    world.advance(TimeDelta::minutes(2)).await;
    assert!(world.slack.calls_to("chat.update").is_empty());
}

#[tokio::test]
async fn someone_who_leaves_the_hall_of_fame_leaves_those_already_posted() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    mina.say(&dev, "Her tip").await;
    joon.say(&dev, "His tip").await;
    world.at(MONDAY).await;
    assert_contains!(digests(&world)[0], "🥇 mina");

    mina.open_home().await;
    mina.click("Leave the hall of fame").await;
    world.settle().await;

    assert_contains!(digests(&world)[0], "🥇 joon");
    assert_lacks!(digests(&world)[0], "mina · 1 post");
    assert_contains!(digests(&world)[0], "Her tip");
}

#[tokio::test]
async fn a_redrawn_digest_shows_the_numbers_that_it_is_ranked_by() {
    for is_of_0_1_0 in [false, true] {
        let world = World::new().await;
        let mina = world.member("mina");
        let joon = world.member("joon");
        let dev = world.channel("dev");
        let early = mina.say(&dev, "Early hit").await;
        let late = mina.say(&dev, "Late hit").await;
        let regretted = mina.say(&dev, "Regretted").await;
        joon.react(&early, "tada").await;
        world.at(MONDAY).await;
        if is_of_0_1_0 {
            world
                .ctx
                .db
                .run(sql!(
                    "UPDATE digest_entries SET reactions = NULL, replies = NULL"
                ))
                .await
                .unwrap();
        }
        for name in ["tada", "eyes", "fire"] {
            joon.react(&late, name).await;
        }
        world.advance(TimeDelta::minutes(2)).await;

        mina.delete(&regretted).await;
        world.settle().await;

        let digest = digests(&world).remove(0);
        assert_lacks!(digest, "Regretted");
        assert_eq!(digest.contains("👍 3"), is_of_0_1_0, "{digest}");
        assert_eq!(
            digest.find("Late hit") < digest.find("Early hit"),
            is_of_0_1_0,
            "{digest}"
        );
    }
}

#[tokio::test]
async fn a_person_erased_while_the_digest_is_built_is_never_queued() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    mina.say(&dev, "Her words").await;
    joon.say(&dev, "His words").await;
    let mut naming = world
        .slack
        .on("users.info")
        .containing(&joon.id().to_string())
        .hold_before_effect();
    world.jump(seoul(MONDAY) - world.now()).await;
    naming.arrived().await;

    world
        .cli(&["erase", "--user", &mina.id().to_string(), "--yes"])
        .await
        .ok();
    naming.release().await;
    world.settle().await;

    let posted: String = world
        .slack
        .calls_to("chat.postMessage")
        .iter()
        .map(|call| call.args.to_string())
        .collect();
    assert_contains!(posted, "His words");
    assert_lacks!(posted, "Her words");
}

#[tokio::test]
async fn without_a_digest_channel_the_run_is_skipped_and_says_why() {
    let world = World::new().await;
    world
        .member("mina")
        .say(&world.channel("dev"), "Nowhere to go")
        .await;
    world.set("digest-channel", "").await;

    world.at(MONDAY).await;

    let run = sql!(
        "SELECT status, error FROM runs JOIN schedules ON schedules.id = schedule WHERE name = 'weekly-digest'"
    );
    let (status, reason): (String, String) = world.ctx.db.one(run).await.unwrap();
    assert_eq!(
        (&*status, &*reason),
        ("skipped", "no digest channel is set")
    );
}
