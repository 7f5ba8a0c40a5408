//! Slack hiding a message, by the free plan's limit or a retention policy, is not its author
//! deleting it.

use crate::{
    archive::archive,
    assert_contains, assert_lacks,
    posts::{share_a_note, shown},
    support::*,
};

fn hide_after(world: &World, days: i64, says_is_limited: bool) {
    world.slack.configure(|config| {
        (config.history_days, config.says_is_limited) = (Some(days), says_is_limited)
    });
}

async fn shared_notes(world: &World) -> i64 {
    world
        .count(sql!("SELECT count(*) FROM notes WHERE share IS NOT NULL"))
        .await
}

#[tokio::test]
async fn what_a_limit_hides_stays_shared_found_bookmarked_and_counted() {
    for (days, says_is_limited) in [(90, true), (30, false)] {
        let world = World::new().await;
        hide_after(&world, days, says_is_limited);
        let mina = world.member("mina");
        let joon = world.member("joon");
        let dev = world.channel("dev");
        let copy = share_a_note(&world, &mina, "Sparse checkout saves time").await;
        let post = mina.say(&dev, "Worktrees save more").await;
        for message in [&copy, &post] {
            joon.react(message, "bookmark").await;
        }

        world.advance(TimeDelta::days(100)).await;
        world.advance(TimeDelta::minutes(3)).await;

        assert!(copy.current().is_none());
        assert_eq!(
            shown(&world).await,
            ["Sparse checkout saves time", "Worktrees save more"]
        );
        assert_eq!(shared_notes(&world).await, 1);
        let stale = sql!("SELECT count(*) FROM posts WHERE stale_at IS NOT NULL");
        assert_eq!(world.count(stale).await, 0);
        let january = world
            .cli(&[
                "report",
                "--from",
                "2027-01-01",
                "--to",
                "2027-01-31",
                "--csv",
            ])
            .await
            .ok();
        assert_contains!(january, r##""#dev","1","0","1","0","2""##);
        assert_contains!(archive(&world, &joon).await, "Worktrees save more");
        joon.on_home().click("Open").await;
        joon.sees_modal("Sparse checkout saves time").await;
        joon.close_modal().await;
        joon.command("/til search sparse").await;
        joon.on(&joon.ephemerals().pop().unwrap())
            .click("Open")
            .await;
        joon.sees_modal("Sparse checkout saves time").await;
    }
}

#[tokio::test]
async fn a_missed_deletion_is_still_found_on_this_side_of_the_limit() {
    let world = World::new().await;
    hide_after(&world, 90, true);
    world.slack.configure(|config| config.page_size = 2);
    let mina = world.member("mina");
    let dev = world.channel("dev");
    mina.say(&dev, "Hidden by now").await;
    world.advance(TimeDelta::days(50)).await;
    let mut posts = Vec::new();
    for text in ["Older", "Regretted", "Newer", "Newest"] {
        posts.push(mina.say(&dev, text).await);
    }
    world.advance(TimeDelta::days(50)).await;

    world.slack.set_events(Events::Drop);
    mina.delete(&posts[1]).await;
    world.advance(TimeDelta::hours(13)).await;

    assert_eq!(
        shown(&world).await,
        ["Hidden by now", "Older", "Newer", "Newest"]
    );
}

#[tokio::test]
async fn a_channel_that_comes_back_after_a_month_unshares_nothing() {
    let world = World::new().await;
    hide_after(&world, 30, false);
    share_a_note(&world, &world.member("mina"), "Still shared").await;
    world.set("tech-channels", "").await;
    world.advance(TimeDelta::minutes(3)).await;
    world.advance(TimeDelta::days(31)).await;

    world.set("tech-channels", world.channel("dev").id()).await;
    world.advance(TimeDelta::minutes(3)).await;
    world.advance(TimeDelta::minutes(3)).await;

    assert_eq!(shared_notes(&world).await, 1);
}

#[tokio::test]
async fn post_retention_from_setup_drops_old_copies_for_good_and_keeps_notes() {
    let world = World::new().await;
    let mina = world.member("mina");
    let ada = world.admin("ada");
    let dev = world.channel("dev");
    share_a_note(&world, &mina, "An old note").await;
    mina.say(&dev, "An old post").await;
    let aside = mina.say(&world.channel("random"), "An old aside").await;
    ada.shortcut("archive:bookmark", &aside).await;
    world.advance(TimeDelta::days(40)).await;
    mina.say(&dev, "A new post").await;

    ada.open_home().await;
    ada.click("Admin").await;
    ada.click("Change").await;
    ada.fill("Keep copies of messages for", "30").await;
    let answer = ada.submit().await.json();
    assert_contains!(
        answer["errors"]["post-retention"].as_str().unwrap(),
        "such as 90d"
    );
    ada.fill("Keep copies of messages for", "30d").await;
    ada.submit().await;
    world.settle().await;

    assert_eq!(shown(&world).await, ["An old note", "A new post"]);
    assert_eq!(
        world.cli(&["settings", "list", "--json"]).await.json()["post-retention"],
        "30d"
    );
    world.advance(TimeDelta::days(8)).await;
    ada.shortcut("archive:bookmark", &aside).await;
    assert_lacks!(archive(&world, &ada).await, "An old aside");
    assert_eq!(shown(&world).await, ["An old note", "A new post"]);
    world.advance(TimeDelta::days(23)).await;
    assert_eq!(
        world
            .count(sql!("SELECT count(*) FROM posts WHERE body <> ''"))
            .await,
        0
    );
    assert_eq!(shared_notes(&world).await, 1);
}
