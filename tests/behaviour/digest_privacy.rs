use tilbot::content::notes;

use crate::{
    assert_contains, assert_lacks,
    digest::{MONDAY, NEXT_MONDAY, add_infra, digests},
    posts::{share_a_note, shown},
    support::*,
};

/// Checks both the posted digest and the stored one.
async fn assert_only_left(world: &World, kept: &str, gone: &[&str]) {
    for digest in [
        digests(world).remove(0),
        world.cli(&["digest", "show"]).await.ok(),
    ] {
        assert_contains!(digest, kept);
        gone.iter().for_each(|gone| assert_lacks!(digest, gone));
    }
}

#[tokio::test]
async fn it_notifies_nobody_whatever_posts_and_names_contain() {
    let world = World::new().await;
    let [sly, _] = ["<!channel> @here", "joon"].map(|name| world.member(name));
    let text = "@here @channel ask @joon about <!everyone> <!subteam^S123> indexes";
    assert_eq!(
        sly.say(&world.channel("dev"), text).await.notified().len(),
        3
    );

    world.at(MONDAY).await;

    let digest = world.channel("digest").shows("ask @joon about").await;
    assert_eq!(digest.notified(), [].into());
}

#[tokio::test]
async fn a_channel_made_private_a_moment_before_is_left_out() {
    let world = World::new().await;
    let mina = world.member("mina");
    let infra = add_infra(&world).await;
    mina.say(&world.channel("dev"), "Public knowledge").await;
    mina.say(&infra, "Secret plans").await;
    world.slack.set_events(Events::Drop);
    infra.make_private();

    world.cli(&["schedule", "run", "weekly-digest"]).await.ok();
    world.settle().await;

    assert_only_left(&world, "Public knowledge", &["Secret plans", "infra"]).await;
    assert!(world.slack.calls_to("chat.update").is_empty());
}

#[tokio::test]
async fn nothing_goes_to_a_shared_channel_and_nothing_is_lost() {
    let world = World::new().await;
    let admin = world.admin("ada");
    admin.open_home().await;
    admin.say(&world.channel("dev"), "Internal know-how").await;
    let shared = world.channel("partners").invite_bot();
    world.set("digest-channel", shared.id()).await;
    shared.share();

    world.at(MONDAY).await;
    admin.sees_dm("shared with another company").await;
    world.at("2027-01-15 09:00").await;
    world
        .set("digest-channel", world.channel("digest").id())
        .await;
    world.at(NEXT_MONDAY).await;

    assert!(shared.bot_messages().is_empty());
    assert_contains!(digests(&world)[0], "Internal know-how");
}

#[tokio::test]
async fn a_waiting_digest_is_held_back_when_its_channel_becomes_shared() {
    let world = World::new().await;
    world
        .member("mina")
        .say(&world.channel("dev"), "Internal know-how")
        .await;
    world
        .slack
        .on("chat.postMessage")
        .inject(Fault::Fail(Failure::RateLimited(600)));
    world.at(MONDAY).await;

    world.channel("digest").share();
    world.settle().await;
    world.advance(TimeDelta::minutes(11)).await;

    assert!(digests(&world).is_empty());
}

#[tokio::test]
async fn holding_back_a_waiting_digest_leaves_the_refresh_of_a_delivered_one() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    mina.say(&dev, "Kept").await;
    let regretted = mina.say(&dev, "Regretted").await;
    world.at(MONDAY).await;
    mina.say(&dev, "From week two").await;
    world
        .slack
        .on("chat.postMessage")
        .inject(Fault::Fail(Failure::RateLimited(600)));
    world.at(NEXT_MONDAY).await;
    // The first digest's update now waits behind the second digest.
    mina.delete(&regretted).await;
    world.settle().await;
    assert_contains!(digests(&world)[0], "Regretted");

    world.channel("digest").share();
    world.settle().await;
    world.advance(TimeDelta::minutes(11)).await;

    let [digest] = &digests(&world)[..] else {
        panic!("one digest")
    };
    assert_contains!(digest, "Kept");
    assert_lacks!(digest, "Regretted");
}

#[tokio::test]
async fn what_is_deleted_unshared_erased_or_made_private_leaves_a_posted_digest() {
    let world = World::new().await;
    let [mina, joon, sora] = ["mina", "joon", "sora"].map(|name| world.member(name));
    let dev = world.channel("dev");
    share_a_note(&world, &joon, "Unshared later").await;
    let infra = add_infra(&world).await;
    for number in 0..10 {
        mina.say(&dev, format!("Stays {number}")).await;
    }
    let deleted = mina.say(&dev, "Deleted later").await;
    sora.say(&dev, "Erased later").await;
    mina.say(&infra, "Private later").await;
    world.at(MONDAY).await;
    let all = [
        "Deleted later",
        "Unshared later",
        "joon",
        "Erased later",
        "sora",
        "Private later",
    ];
    all.iter()
        .for_each(|text| assert_contains!(digests(&world)[0], text));

    mina.delete(&deleted).await;
    world.settle().await;
    assert_only_left(&world, "Erased later", &all[..1]).await;

    world.slack.set_events(Events::Drop);
    let id = world
        .ctx
        .db
        .value(sql!("SELECT id FROM notes"))
        .await
        .unwrap();
    let note = notes::store::own_finished(&world.ctx.db, &joon.id().to_string().into(), id)
        .await
        .unwrap();
    notes::shared_copy::unshare(&world.pods[0].ctx, &note, Vec::new())
        .await
        .unwrap();
    world
        .cli(&["erase", "--user", &sora.id().to_string(), "--yes"])
        .await
        .ok();
    infra.make_private();
    world.advance(TimeDelta::minutes(3)).await;

    assert_only_left(&world, "Stays 9", &all).await;
    assert_contains!(digests(&world)[0], "10 posts from 1 person");
}

#[tokio::test]
async fn a_post_deleted_while_the_digest_waits_never_goes_out() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    mina.say(&dev, "Harmless").await;
    let leak = mina.say(&dev, "The password is hunter2").await;
    world
        .slack
        .on("chat.postMessage")
        .inject(Fault::Fail(Failure::RateLimited(600)));
    world.at(MONDAY).await;

    mina.delete(&leak).await;
    world.settle().await;
    let mut send = world.slack.on("chat.postMessage").hold_before_effect();
    world.jump(TimeDelta::minutes(11)).await;

    let sent = send.arrived().await.to_string();
    assert_contains!(sent, "Harmless");
    assert_lacks!(sent, "hunter2");
    send.release().await;
}

#[tokio::test]
async fn an_admin_removes_posts_for_good_and_nobody_else_can() {
    let world = World::new().await;
    let mina = world.member("mina");
    let admin = world.admin("ada");
    let dev = world.channel("dev");
    let copy = share_a_note(&world, &mina, "A rude note").await;
    let [typed, listed, _] = [
        mina.say(&dev, "A rude post").await,
        mina.say(&dev, "A rude result").await,
        mina.say(&dev, "A kind post").await,
    ];
    world.at(MONDAY).await;
    let id = world
        .count(sql!("SELECT id FROM posts WHERE title = 'A rude result'"))
        .await
        .to_string();

    mina.open_home().await;
    mina.forge_click("posts:remove", &id).await;
    assert_eq!(shown(&world).await.len(), 4);

    crate::digest_admin::open_page(&admin, "Digest").await;
    admin.click("Remove a post").await;
    admin.sees_modal("Link to the message").await;
    admin
        .fill("Link to the message", "https://example.com/nothing")
        .await;
    admin.submit().await;
    assert_contains!(admin.modal().unwrap().text(), "not a link to a message");
    admin.fill("Link to the message", copy.permalink()).await;
    admin.submit().await;
    admin.sees_modal("has been removed").await;
    admin.close_modal().await;
    admin.on_home().forge_click("posts:remove", &id).await;
    world
        .cli(&["digest", "remove", typed.permalink()])
        .await
        .ok();
    world.settle().await;

    assert!(copy.current().is_none() && typed.current().is_some());
    mina.sees_dm("An admin removed your shared TIL").await;
    assert_only_left(&world, "A kind post", &["rude"]).await;
    mina.edit(&listed, "A rude result, edited").await;
    world.advance(TimeDelta::days(30)).await;
    world.advance(TimeDelta::days(1)).await;
    assert_eq!(shown(&world).await, ["A kind post"]);
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) FROM audit WHERE action = 'post remove'"
            ))
            .await,
        3
    );
}
