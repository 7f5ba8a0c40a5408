use tilbot::{content::posts::Place, features::posts::removal};

use crate::{assert_contains, assert_lacks, support::*};

const SHORTCUT: &str = "archive:bookmark";

/// The archive's first page as it is now.
pub async fn archive(world: &World, person: &Member) -> String {
    person.open_home().await;
    person.forge_click("home:tab:archive", "").await;
    shown(world, person).await
}

/// Home once every publish has landed.
pub async fn shown(world: &World, person: &Member) -> String {
    world.settle().await;
    person.home().text()
}

async fn press(world: &World, person: &Member, label: &str) -> String {
    person.on_home().click(label).await;
    shown(world, person).await
}

fn numbers(page: &str) -> Vec<u32> {
    page.split("item-")
        .skip(1)
        .map(|rest| rest[..2].parse().unwrap())
        .collect()
}

#[tokio::test]
async fn notes_reach_the_archive_the_next_day_and_any_state_draws() {
    let world = World::new().await;
    let mina = world.add(Person::new("mina").guest());
    mina.command("/til Partial indexes skip rows").await;
    assert_contains!(archive(&world, &mina).await, "Nothing here yet");

    world.advance(TimeDelta::days(1)).await;
    assert_contains!(archive(&world, &mina).await, "Partial indexes");
    assert_eq!(mina.home().selected_tab(), "My archive");
    for state in [
        "archive",
        "{",
        r#"{"cursor":{"older":[0,0]}}"#,
        r#"{"cursor":{"newer":[9223372036854775807,0]}}"#,
    ] {
        mina.forge_click("home:tab:archive", state).await;
        assert_contains!(shown(&world, &mina).await, "Partial indexes");
    }
    assert_lacks!(
        archive(&world, &world.member("joon")).await,
        "Partial indexes"
    );
}

#[tokio::test]
async fn pages_of_notes_and_bookmarks_turn_both_ways_without_gap_or_overlap() {
    let world = World::new().await;
    let mina = world.member("mina");
    let random = world.channel("random");
    for number in 10..35 {
        world.jump(TimeDelta::seconds(1)).await;
        if number % 3 == 0 {
            let message = mina.say(&random, format!("item-{number}")).await;
            mina.shortcut(SHORTCUT, &message).await;
        } else {
            mina.command(&format!("/til item-{number}")).await;
        }
    }
    world.advance(TimeDelta::days(1)).await;
    mina.command("/til item-99 is of today").await;
    let down = |from: u32, to: u32| (to..=from).rev().collect::<Vec<_>>();

    assert_eq!(numbers(&archive(&world, &mina).await), down(34, 25));
    assert_eq!(numbers(&press(&world, &mina, "Next").await), down(24, 15));
    let last = press(&world, &mina, "Next").await;
    assert_eq!(numbers(&last), down(14, 10));
    assert_lacks!(last, "[Next]");
    assert_eq!(
        numbers(&press(&world, &mina, "Previous").await),
        down(24, 15)
    );
    let first = press(&world, &mina, "Previous").await;
    assert_eq!(numbers(&first), down(34, 25));
    assert_lacks!(first, "[Previous]");
}

#[tokio::test]
async fn filters_by_kind_and_tag_combine() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.command("/til item-11 #a_b").await;
    mina.command("/til item-12 #axb #a_bc").await;
    world.advance(TimeDelta::days(1)).await;
    let post = world
        .member("joon")
        .say(&world.channel("dev"), "item-13 #a_b")
        .await;
    mina.shortcut(SHORTCUT, &post).await;

    archive(&world, &mina).await;
    assert_eq!(numbers(&press(&world, &mina, "#a_b").await), [13, 11]);
    assert_eq!(numbers(&press(&world, &mina, "Notes only").await), [11]);
    assert_eq!(numbers(&press(&world, &mina, "Bookmarks only").await), [13]);
    press(&world, &mina, "All tags").await;
    assert_eq!(numbers(&press(&world, &mina, "Everything").await).len(), 3);
}

#[tokio::test]
async fn a_tag_also_lists_todays_notes() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.command("/til item-11 #rust").await;
    world.advance(TimeDelta::days(1)).await;
    mina.command("/til item-12 #rust").await;

    assert_eq!(numbers(&archive(&world, &mina).await), [11]);
    assert_eq!(numbers(&press(&world, &mina, "#rust").await), [12, 11]);
}

#[tokio::test]
async fn a_private_message_is_bookmarked_once_for_its_owner_with_a_remark_until_removed() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let secret = world.channel("leads").make_private().add(&mina);
    let message = joon.say(&secret, "The launch slips to March").await;

    mina.shortcut(SHORTCUT, &message).await;
    let told = mina.sees_ephemeral("Kept in My archive").await;
    mina.on(&told).click("Add a remark").await;
    mina.fill("Only you see this", "ask <!channel> *why*").await;
    mina.submit().await;
    mina.shortcut(SHORTCUT, &message).await;
    let page = archive(&world, &mina).await;
    assert_eq!(page.matches("The launch slips").count(), 1);
    assert_contains!(page, "ask <!channel> *why*");
    assert_contains!(mina.home().json().to_string(), message.permalink());

    let id = world
        .count(sql!("SELECT id FROM bookmarks"))
        .await
        .to_string();
    assert_lacks!(archive(&world, &joon).await, "launch");
    for action in ["archive:remark", "archive:remove"] {
        joon.forge_click(action, &id).await;
        joon.sees_modal("not yours").await;
        joon.close_modal().await;
    }
    joon.forge_submission("archive:remark", &id, json!({}))
        .await;
    assert_contains!(archive(&world, &mina).await, "*why*");

    assert_contains!(press(&world, &mina, "Remove").await, "Nothing here yet");
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) FROM bookmarks WHERE body <> '' OR remark <> ''"
            ))
            .await,
        0
    );
}

#[tokio::test]
async fn a_reaction_bookmarks_posts_replies_and_other_channels_messages() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let post = joon.say(&world.channel("dev"), "item-11 is a post").await;
    let reply = joon.reply(&post, "item-12 is a reply").await;
    let elsewhere = joon
        .say(
            &world.channel("random").invite_bot(),
            "item-13 is elsewhere",
        )
        .await;
    mina.react(&post, "eyes").await;
    assert_contains!(archive(&world, &mina).await, "Nothing here yet");

    world.slack.set_events(Events::Duplicate);
    for message in [&post, &reply, &elsewhere] {
        mina.react(message, "bookmark").await;
        world.advance(TimeDelta::seconds(1)).await;
    }
    assert_eq!(numbers(&archive(&world, &mina).await), [13, 12, 11]);
    assert_contains!(mina.home().json().to_string(), reply.permalink());

    mina.unreact(&reply, "bookmark").await;
    assert_eq!(numbers(&shown(&world, &mina).await), [13, 11]);
}

#[tokio::test]
async fn the_last_reaction_or_click_decides_in_whatever_order_events_arrive() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let dropped = mina.say(&dev, "item-11").await;
    let kept = mina.say(&dev, "item-12").await;

    world.slack.set_events(Events::Hold);
    for message in [&dropped, &kept] {
        mina.react(message, "bookmark").await;
        mina.unreact(message, "bookmark").await;
    }
    mina.react(&kept, "bookmark").await;
    world.slack.release_events_reversed().await;
    world.slack.set_events(Events::Deliver);
    assert_eq!(numbers(&archive(&world, &mina).await), [12]);

    world.slack.set_events(Events::Hold);
    mina.unreact(&kept, "bookmark").await;
    mina.react(&kept, "bookmark").await;
    world.jump(TimeDelta::seconds(5)).await;
    press(&world, &mina, "Remove").await;
    world.slack.release_events().await;
    assert_contains!(shown(&world, &mina).await, "Nothing here yet");
}

#[tokio::test]
async fn a_bookmark_follows_edits_and_keeps_only_its_remark_once_the_original_is_deleted() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    for channel in [world.channel("dev"), world.channel("random").invite_bot()] {
        let message = joon.say(&channel, "Use a mutex").await;
        mina.shortcut(SHORTCUT, &message).await;
        archive(&world, &mina).await;
        mina.on_home().click("Remark").await;
        mina.fill("Only you see this", "for the cache").await;
        mina.submit().await;

        joon.edit(&message, "Use a semaphore").await;
        assert_contains!(archive(&world, &mina).await, "Use a semaphore");
        joon.delete(&message).await;
        let page = archive(&world, &mina).await;
        assert_lacks!(page, "Use a");
        assert_contains!(page, "no longer available");
        assert_contains!(page, "for the cache");
        press(&world, &mina, "Remove").await;
    }
}

#[tokio::test]
async fn what_an_admin_removes_or_an_erased_person_wrote_leaves_other_peoples_bookmarks() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    let removed = mina.say(&dev, "item-11").await;
    let others = [
        joon.say(&dev, "item-12").await,
        joon.say(&world.channel("random"), "item-13").await,
    ];
    for message in others.iter().chain([&removed]) {
        mina.shortcut(SHORTCUT, message).await;
    }
    joon.shortcut(SHORTCUT, &removed).await;
    assert_eq!(numbers(&archive(&world, &mina).await).len(), 3);

    let place = Place {
        channel: dev.id().to_string().into(),
        ts: removed.ts().to_string().into(),
    };
    let operator = tilbot::workspace::audit::Actor::CommandLine("test".into());
    removal::remove(&world.ctx, &operator, &place)
        .await
        .unwrap();
    for statement in tilbot::app::registry_for_command()
        .erasers
        .iter()
        .flat_map(|erase| erase(&joon.id().to_string().into()))
    {
        world.ctx.db.execute("erase", statement).await.unwrap();
    }
    let page = archive(&world, &mina).await;
    assert_lacks!(page, "item-");
    assert_eq!(page.matches("no longer available").count(), 3);
    assert_eq!(world.count(sql!("SELECT count(*) FROM bookmarks")).await, 3);
}

#[tokio::test]
async fn a_guest_bookmarks_a_post_by_its_id_only_in_their_own_channels() {
    let world = World::new().await;
    let guest = world.add(Person::new("gil").guest());
    let dev = world.channel("dev");
    world.member("joon").say(&dev, "item-11").await;
    let id = world.count(sql!("SELECT id FROM posts")).await.to_string();

    guest.open_home().await;
    guest.forge_click("archive:post", &id).await;
    guest.sees_modal("not open to you").await;
    guest.close_modal().await;
    dev.add(&guest);
    guest.forge_click("archive:post", &id).await;
    assert_eq!(numbers(&archive(&world, &guest).await), [11]);

    let moved = dev.change_id();
    world.settle().await;
    guest.open_home().await;
    assert_contains!(
        guest.home().json().to_string(),
        format!("/archives/{}/", moved.id())
    );
}
