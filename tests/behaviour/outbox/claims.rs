//! The sender's claim: one to a message, short, and quick.

use std::time::{Duration, Instant};

use futures::future::try_join_all;
use tilbot::{
    outbox::{self, Hooks, Message, Sender},
    slack::{Content, blocks},
};

use super::{POST, id, key, post, said, send};
use crate::support::{Proxy, World, eventually};

#[tokio::test]
async fn a_post_keeps_its_place_and_is_one_message_however_many_pods_queue_it() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let mut gate = world.slack.on(POST).hold_before_effect();
    let on_every_pod = async |text| {
        try_join_all(
            world
                .pods
                .iter()
                .map(|pod| outbox::send(&pod.ctx, [post(&dev, text)])),
        )
        .await
        .unwrap()
    };

    on_every_pod("first").await;
    gate.arrived().await;
    on_every_pod("second").await;
    world.slack.quiet(Duration::from_millis(200)).await;
    gate.release().await;
    world.settle().await;
    on_every_pod("first").await;
    world.settle().await;

    assert_eq!(said(&dev), ["first", "second"]);
}

#[tokio::test]
async fn a_post_too_long_to_come_with_its_claim_arrives_whole() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let text = "가".repeat(2500);
    let content = Content::new("long", vec![blocks::section(&text)]);

    send(&world, [Message::post(key("long"), &id(&dev), content)]).await;

    let messages = dev.bot_messages();
    assert_eq!(messages.len(), 1);
    assert_eq!(messages[0].json()["blocks"][0]["text"]["text"], *text);
}

/// One to queue it, and one to claim it.
#[tokio::test]
async fn a_drafts_opener_reaches_slack_after_two_round_trips() {
    // Long enough that a busy machine's own delays cannot pass for one.
    const ROUND_TRIP: Duration = Duration::from_millis(250);
    let mut world = World::without_pods().await;
    if world.store.is_embedded() {
        return;
    }
    let database = Proxy::before(&world.store.database_url).await;
    world.store.database_url = database.url.clone();
    world.start_pod("gasan", &world.env("gasan")).await;

    // A try takes longer if it has to prepare a statement, or meets a round that is under way.
    let mut times = Vec::new();
    for number in 0..12 {
        let person = world.member(&format!("person{number}"));
        // A pod's first sight of a person costs one more round trip.
        person.command("/til help").await;
        world.slack.take_calls();
        database.set_round_trip(ROUND_TRIP);
        let asked = Instant::now();
        person.command("/til").await;
        let opener = eventually("it is posted", async || world.slack.calls_to(POST).pop()).await;
        database.set_round_trip(Duration::ZERO);
        world.settle().await;
        let time = opener.instant - asked;
        if time < ROUND_TRIP * 3 {
            return;
        }
        times.push(time);
    }
    panic!("every try took three round trips or more: {times:?}");
}

#[tokio::test]
async fn there_is_no_sender_without_a_hook_for_parked_messages() {
    let world = World::without_pods().await;

    assert!(Sender::new(&world.ctx, Hooks::default()).is_err());
}
