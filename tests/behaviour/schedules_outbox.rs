//! Parked messages: admins are told, and retry or cancel them.

use tilbot::{
    ids::{ChannelId, UserId},
    outbox::{self, Key, Recipient},
    slack::Content,
};

use crate::{assert_contains, assert_lacks, schedules::*, support::*};

/// The bot knows an admin once they have opened it.
async fn known_admin(world: &World, person: Person) -> Member {
    let admin = world.add(person.admin());
    admin.open_home().await;
    admin
}

async fn queue(world: &World, text: &str, recipients: impl IntoIterator<Item = Recipient>) {
    let message =
        |to: Recipient| outbox::Message::post(Key::new("test", &to), to, Content::words(text));
    outbox::send(&world.ctx, recipients.into_iter().map(message))
        .await
        .unwrap();
    world.settle().await;
}

#[tokio::test]
async fn admins_are_told_once_in_their_language_and_one_retries_elsewhere() {
    let world = World::new().await;
    let ara = known_admin(&world, Person::new("ara")).await;
    let hana = known_admin(&world, Person::new("hana").locale("ko-KR")).await;
    add(&world, "standup", &WEEKDAYS).await.archive();
    let other = world.channel("other");

    world.at("2027-01-07 09:30").await;
    world.at("2027-01-08 09:30").await;

    assert_eq!(
        (
            texts(&ara.dm_channel()).len(),
            texts(&hana.dm_channel()).len()
        ),
        (1, 1)
    );
    hana.sees_dm("채널이 보관 처리됐어요").await;
    let notice = ara
        .sees_dm(
            "A message to #team could not be delivered, and is parked. The channel is archived.",
        )
        .await;
    ara.on(&notice).click("Retry").await;
    ara.fill("another channel", "other").await;
    ara.submit().await;
    world.settle().await;
    assert_eq!(texts(&other), ["standup"]);
    ara.on(&notice).click("Retry").await;
    ara.sees_ephemeral("is not parked").await;

    open_page(&ara, "Outbox", "Parked: *1*").await;
    ara.click("Cancel message").await;
    ara.sees_home("Parked: *0*").await;
}

#[tokio::test]
async fn the_command_line_retries_in_place_or_elsewhere() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await.archive();
    world.at("2027-01-07 09:30").await;
    world.at("2027-01-08 09:30").await;
    let parked = world.cli(&["outbox", "list", "--json"]).await.json();
    assert_eq!(
        (&parked[0]["state"], &parked[0]["error"]),
        (&json!("parked"), &json!("is_archived"))
    );
    assert_contains!(
        schedule(&world, &["history", "standup"]).await.ok(),
        "0 of 1, 1 parked"
    );
    let first = parked[0]["id"].to_string();
    let second = parked[1]["id"].to_string();
    let other = world.channel("other");

    let refused = world
        .cli(&[
            "outbox",
            "retry",
            &first,
            "--channel",
            &team.id().to_string(),
        ])
        .await
        .error();
    assert_contains!(refused, "--channel: #team is archived");
    world
        .cli(&[
            "outbox",
            "retry",
            &first,
            "--channel",
            &other.id().to_string(),
        ])
        .await
        .ok();
    team.unarchive().invite_bot();
    world.cli(&["outbox", "retry", &second]).await.ok();
    world.settle().await;

    assert_eq!(
        (texts(&team), texts(&other)),
        (vec!["standup".to_owned()], vec!["standup".to_owned()])
    );
}

#[tokio::test]
async fn a_parked_dm_is_never_shown_to_an_admin_nor_moved() {
    let world = World::new().await;
    let ara = known_admin(&world, Person::new("ara")).await;
    let gone = UserId(
        world
            .add(Person::new("gone").deactivated())
            .id()
            .to_string(),
    );

    queue(&world, "a private matter", [Recipient::Person(gone)]).await;

    let notice = ara.sees_dm("The account is deactivated").await;
    let page = open_page(&ara, "Outbox", "to @gone").await;
    ara.on_home().click("Retry").await;
    let form = ara.sees_modal("however late").await.text();
    let listed = world.cli(&["outbox", "list", "--json"]).await.json();
    assert_lacks!(
        format!("{} {page} {form} {listed}", notice.json()),
        "private matter"
    );
    assert_lacks!(form, "another channel");
    let moved = [
        "outbox",
        "retry",
        &listed[0]["id"].to_string(),
        "--channel",
        &world.channel("dev").id().to_string(),
    ];
    assert_contains!(world.cli(&moved).await.error(), "Only a post to a channel");
}

#[tokio::test]
async fn a_notice_that_parks_causes_no_notice() {
    let world = World::new().await;
    let ara = known_admin(&world, Person::new("ara")).await;
    let hana = known_admin(&world, Person::new("hana")).await;
    let to_hana = world
        .slack
        .on("chat.postMessage")
        .containing(&hana.id().to_string());
    to_hana
        .always()
        .inject(Fault::Fail(Failure::Error("cannot_dm_bot")));

    queue(&world, "Hello", [Recipient::Channel("C0GONE".into())]).await;

    assert_eq!(texts(&ara.dm_channel()).len(), 1);
    assert_eq!(
        world
            .count(sql!("SELECT count(*) FROM outbox WHERE state = 'parked'"))
            .await,
        2
    );
}

#[tokio::test]
async fn a_thousand_parkings_are_six_notices_and_the_next_hour_is_told_again() {
    let world = World::new().await;
    let ara = known_admin(&world, Person::new("ara")).await;
    let gone = |number: usize| Recipient::Channel(ChannelId(format!("C0GONE{number}")));

    queue(&world, "Hello", (0..1000).map(gone)).await;

    let notices = texts(&ara.dm_channel());
    assert_eq!(
        (
            notices.len(),
            notices
                .iter()
                .filter(|text| text.contains("More messages"))
                .count()
        ),
        (6, 1)
    );
    assert_contains!(open_page(&ara, "Outbox", "Parked: *1000*").await, "[Next]");
    world.advance(TimeDelta::hours(1)).await;
    queue(&world, "Hello", [gone(1000)]).await;
    assert_eq!(texts(&ara.dm_channel()).len(), 7);
}

#[tokio::test]
async fn an_admin_who_has_never_opened_the_bot_is_told() {
    let world = World::new().await;
    let ara = world.admin("ara");

    queue(&world, "Hello", [Recipient::Channel("C0GONE".into())]).await;

    ara.sees_dm("could not be delivered").await;
}
