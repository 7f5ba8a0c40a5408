//! Who finds what.

use crate::{
    archive::archive,
    assert_contains, assert_lacks,
    search::{NOTHING, find, import, indexed, reply, titles},
    support::*,
};

async fn share(world: &World, author: &Member, text: &str) {
    author.command(&format!("/til {text}")).await;
    let saved = author.sees_ephemeral(text).await;
    author.on(&saved).click("Share").await;
    world.settle().await;
}

#[tokio::test]
async fn a_note_is_found_and_opened_by_others_only_while_it_is_shared_and_appears_once() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    mina.command("/til Bloom filters may lie").await;
    let id = world.count(sql!("SELECT id FROM notes")).await.to_string();
    let try_to_open = async |expected| {
        joon.open_home().await;
        joon.forge_click("search:open", &id).await;
        joon.sees_modal(expected).await;
        joon.close_modal().await;
    };
    assert_eq!(titles(&world, &joon, "bloom").await, NOTHING);
    try_to_open("not open to you").await;

    mina.open_home().await;
    mina.on_home().click("Share").await;
    world.settle().await;
    for reader in [&mina, &joon] {
        assert_eq!(
            titles(&world, reader, "bloom").await,
            ["Bloom filters may lie"]
        );
    }
    try_to_open("Bloom filters").await;
    mina.on_home().click("Edit").await;
    mina.fill("Note", "Bloom filters never forget").await;
    mina.submit().await;
    assert_eq!(
        titles(&world, &joon, "forget").await,
        ["Bloom filters never forget"]
    );

    mina.on_home().click("Unshare").await;
    assert_eq!(titles(&world, &joon, "bloom").await, NOTHING);
    assert_eq!(titles(&world, &mina, "bloom").await.len(), 1);
    try_to_open("not open to you").await;
}

#[tokio::test]
async fn a_guest_finds_only_their_own_things_and_their_channels() {
    let world = World::new().await;
    let joon = world.member("joon");
    let guest = world.add(Person::new("gil").guest());
    let dev = world.channel("dev");
    let design = world.channel("design").invite_bot().add(&guest);
    share(&world, &joon, "kafka shared").await;
    world
        .set("tech-channels", format!("{},{}", dev.id(), design.id()))
        .await;
    world.settle().await;
    joon.say(&dev, "kafka dev").await;
    joon.say(&design, "kafka design").await;
    guest.command("/til kafka mine").await;

    assert_eq!(
        titles(&world, &guest, "kafka").await,
        ["kafka mine", "kafka design"]
    );
    let id = world
        .count(sql!("SELECT id FROM notes WHERE share IS NOT NULL"))
        .await;
    guest.open_home().await;
    guest.forge_click("search:open", &id.to_string()).await;
    guest.sees_modal("not open to you").await;

    dev.add(&guest);
    assert_eq!(titles(&world, &guest, "kafka").await.len(), 4);
    world
        .slack
        .on("users.conversations")
        .always()
        .inject(Fault::Fail(Failure::Error("internal_error")));
    assert_eq!(titles(&world, &guest, "kafka").await, ["kafka mine"]);
}

#[tokio::test]
async fn a_channel_made_private_leaves_search_within_five_minutes_without_an_event() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    share(&world, &joon, "raft note").await;
    joon.say(&dev, "raft post").await;
    assert_eq!(titles(&world, &mina, "raft").await.len(), 2);

    world.slack.set_events(Events::Drop);
    dev.make_private();
    world.advance(TimeDelta::minutes(5)).await;
    assert_eq!(titles(&world, &mina, "raft").await, NOTHING);
    assert_eq!(titles(&world, &joon, "raft").await, ["raft note"]);
}

#[tokio::test]
async fn a_bookmark_from_a_private_conversation_is_found_by_its_owner_alone() {
    let world = World::new().await;
    let mina = world.member("mina");
    let admin = world.admin("ada");
    let message = admin
        .say(
            &world.channel("leads").make_private().add(&mina),
            "The launch slips",
        )
        .await;
    mina.shortcut("archive:bookmark", &message).await;

    assert_eq!(titles(&world, &mina, "launch").await, ["The launch slips"]);
    assert_eq!(titles(&world, &admin, "launch").await, NOTHING);
    archive(&world, &mina).await;
    mina.on_home().click("Remove").await;
    assert_eq!(indexed(&world).await, 0);
}

#[tokio::test]
async fn an_admin_removes_a_result_and_erasure_leaves_no_terms() {
    let world = World::new().await;
    let joon = world.member("joon");
    let admin = world.admin("ada");
    let dev = world.channel("dev");
    share(&world, &joon, "a leaked password").await;
    admin.command("/til search leaked").await;
    admin
        .on(&admin.sees_ephemeral("1 match").await)
        .click("Remove")
        .await;
    assert_eq!(titles(&world, &admin, "leaked").await, NOTHING);

    let aside = joon.say(&world.channel("random"), "an aside").await;
    joon.say(&dev, "a post").await;
    for reader in [&admin, &joon] {
        reader.shortcut("archive:bookmark", &aside).await;
    }
    assert_eq!(indexed(&world).await, 4);
    world
        .cli(&["erase", "--user", &joon.id().to_string(), "--yes"])
        .await
        .ok();
    assert_eq!(indexed(&world).await, 0);
}

#[tokio::test]
async fn the_command_line_finds_what_that_person_may_see_and_trusts_nobody_unknown() {
    let world = World::new().await;
    let mina = world.member("mina");
    let unmet = world.member("unmet");
    mina.command("/til Quorum reads").await;
    mina.say(&world.channel("dev"), "A quorum is a majority of the nodes")
        .await;
    let mut without_token = world.env("cli");
    without_token.remove("SLACK_BOT_TOKEN");
    let search = async |env: &Env, person: &Member, limit| {
        let args = [
            "search",
            "quorum",
            "--user",
            &person.id().to_string(),
            "--limit",
            limit,
            "--json",
        ];
        let hits = run(world.folder.path(), env, &args).await.json();
        hits.as_array()
            .unwrap()
            .iter()
            .map(|hit| hit["kind"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };

    assert_eq!(search(&without_token, &mina, "10").await, ["note", "post"]);
    assert_eq!(search(&without_token, &mina, "1").await, ["note"]);
    assert_eq!(search(&without_token, &unmet, "10").await, NOTHING);
    assert_eq!(search(&world.env("cli"), &unmet, "10").await, ["post"]);
    assert_contains!(
        world
            .cli(&[
                "search",
                "quorum",
                "reads",
                "--user",
                &mina.id().to_string()
            ])
            .await
            .ok(),
        "Quorum"
    );
    assert_contains!(world.cli(&["audit"]).await.ok(), "notes search");
}

#[tokio::test]
async fn counts_corrections_and_related_notes_reveal_nothing_that_is_hidden() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    import(
        &world,
        &joon,
        ["# Secret\nZanzibar raft leader election quorum"],
    )
    .await;
    share(&world, &joon, "Shared raft leader election quorum").await;
    let post = joon.say(&dev, "Madagascar raft").await;
    mina.shortcut("archive:bookmark", &post).await;
    archive(&world, &mina).await;
    mina.on_home().click("Remark").await;
    mina.fill("Only you see this", "for Friday").await;
    mina.submit().await;
    mina.command("/til Own raft leader election quorum").await;
    let under_own_note = async || {
        mina.command("/til search own").await;
        mina.on(&mina.ephemerals().pop().unwrap())
            .click("Open")
            .await;
        let text = mina.sees_modal("Own raft").await.text();
        mina.close_modal().await;
        text
    };

    assert_eq!(find(&world, &mina, "raft", false).await.total, Some(3));
    assert_lacks!(reply(&mina, "zanzibra").await, "zanzibar");
    assert_contains!(reply(&mina, "madagascra").await, "Madagascar");
    let related = under_own_note().await;
    assert_contains!(related, "Shared raft");
    assert_lacks!(related, "Secret");

    dev.make_private();
    world.advance(TimeDelta::minutes(5)).await;
    assert_eq!(find(&world, &mina, "raft", false).await.total, Some(1));
    let typo = find(&world, &mina, "madagascra", false).await;
    assert!(typo.corrections.is_empty() && typo.hits.is_empty());
    assert_lacks!(under_own_note().await, "Shared raft");
    let remark = reply(&mina, "friday").await;
    assert_contains!(remark, "1 match");
    assert_lacks!(remark, "Madagascar");
}
