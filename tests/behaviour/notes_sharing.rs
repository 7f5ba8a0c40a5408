//! Share shows attachments and private quotes first.

use crate::{assert_contains, assert_lacks, support::*};

const INCLUDE: &str = "Attachments and private quotes";

/// Writes a note that begins with a message forwarded from `from`, and presses Share.
async fn press_share(world: &World, author: &Member, from: &Channel, files: &[&str]) -> Message {
    let original = world
        .member("jun")
        .say(from, "The zanzibar deal closes soon #merger")
        .await;
    let root = author.dm(Draft::new("").forwarding(&original)).await;
    let lesson = Draft::new("Partial indexes speed up queries on large tables");
    author
        .reply(
            &root,
            files.iter().fold(lesson, |draft, name| {
                draft.file(Upload::new(name, &b"pixels"[..]))
            }),
        )
        .await;
    author
        .on(&author.sees_dm("This is now a draft").await)
        .click("Done")
        .await;
    author.sees_home("Today's notes").await;
    author.on_home().click("Share").await;
    world.settle().await;
    root.message
}

fn posted(world: &World, channel: &str) -> String {
    world
        .channel(channel)
        .bot_messages()
        .iter()
        .map(Message::text)
        .collect()
}

#[tokio::test]
async fn what_is_left_out_reaches_nobody_else_through_any_edit_and_returns_on_unsharing() {
    let world = World::new().await;
    let mina = world.member("mina");
    let reader = world.member("reader");
    let root = press_share(
        &world,
        &mina,
        &world.channel("board").make_private(),
        &["plan.png", "quokka.png"],
    )
    .await;
    assert_contains!(mina.sees_modal("quokka.png").await.text(), "zanzibar");
    assert_eq!(posted(&world, "dev"), "");

    mina.pick(INCLUDE, &["plan.png"]).await;
    mina.submit().await;
    world.advance(TimeDelta::seconds(5)).await;
    mina.edit(
        &root
            .replies()
            .into_iter()
            .find(|reply| !reply.is_from_bot())
            .unwrap(),
        "Indexes help queries a lot",
    )
    .await;
    mina.on(&mina.sees_dm("Update the note").await)
        .click("Update the note")
        .await;
    world.settle().await;
    assert_contains!(posted(&world, "dev"), "Indexes help");
    assert_lacks!(posted(&world, "dev"), "zanzibar");
    mina.on_home().click("Edit").await;
    assert_lacks!(mina.sees_modal("Edit").await.text(), "zanzibar");
    mina.fill("Note", "Partial indexes speed up queries, and stay small")
        .await;
    mina.submit().await;
    world.settle().await;
    mina.on_home().click("Open").await;
    assert_contains!(mina.sees_modal("zanzibar").await.text(), "quokka.png");
    mina.close_modal().await;
    world.at("2027-01-11 09:00").await;

    let found = reader.command("/til search indexes").await.body;
    for seen in [posted(&world, "dev"), posted(&world, "digest"), found] {
        assert_contains!(seen, "stay small");
        for secret in ["zanzibar", "merger", "quokka"] {
            assert_lacks!(seen, secret);
        }
    }
    assert_contains!(posted(&world, "dev"), "plan.png");
    assert_lacks!(
        reader.command("/til search zanzibar").await.body,
        "stay small"
    );
    let id: i64 = world
        .ctx
        .db
        .value(sql!("SELECT id FROM notes"))
        .await
        .unwrap();
    let unshare = json!({"value": format!("unshare {id}")});
    mina.forge_action(
        json!({"type": "overflow", "action_id": "til:menu", "selected_option": unshare}),
    )
    .await;
    assert_contains!(
        mina.command("/til search zanzibar").await.body,
        "stay small"
    );
}

#[tokio::test]
async fn a_private_quote_is_shared_when_it_is_ticked() {
    let world = World::new().await;
    let mina = world.member("mina");
    press_share(&world, &mina, &world.channel("board").make_private(), &[]).await;

    mina.pick(INCLUDE, &["zanzibar"]).await;
    mina.submit().await;

    world.channel("dev").shows("zanzibar").await;
}

#[tokio::test]
async fn a_quote_from_a_public_channel_is_shared_at_once() {
    let world = World::new().await;
    let mina = world.member("mina");

    press_share(&world, &mina, &world.channel("random"), &[]).await;

    assert_contains!(posted(&world, "dev"), "zanzibar");
}
