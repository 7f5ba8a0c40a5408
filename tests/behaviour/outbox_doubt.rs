//! Sends whose outcome is unknown, and late copies.

use std::time::{Duration, Instant};

use tilbot::outbox::{Message, State};

use crate::{
    outbox::{PAST_THE_LEASE, POST, dm, entry, id, key, post, queue, reaches, said, send},
    support::{Channel, Events, Failure, Fault, TimeDelta, World, eventually, sql},
};

const SHARE: &str = "files.completeUploadExternal";
const UNKNOWN: [Failure; 5] = [
    Failure::Disconnect,
    Failure::Status(500),
    Failure::Status(504),
    Failure::Error("internal_error"),
    Failure::Error("fatal_error"),
];

/// Slack does not tell the bot of its own posts, so only reconciling can find them.
async fn without_events() -> World {
    with_events(Events::Drop).await
}

async fn with_events(events: Events) -> World {
    let world = World::new().await;
    world.slack.set_events(events);
    world.slack.take_calls();
    world
}

fn reconciliations(world: &World) -> usize {
    world.slack.calls_to("conversations.history").len()
        + world.slack.calls_to("conversations.replies").len()
}

/// One message for each unknown outcome, in a channel of its own.
async fn send_each(world: &World, fault: fn(Failure) -> Fault) -> Vec<Channel> {
    let mut channels = Vec::new();
    for (number, failure) in UNKNOWN.into_iter().enumerate() {
        let channel = world.channel(&format!("channel{number}")).invite_bot();
        world
            .slack
            .on(POST)
            .in_channel(&channel)
            .inject(fault(failure));
        channels.push(channel);
    }
    let both = |channel: &Channel| {
        ["doubt", "next"].map(|text| post(channel, &format!("{text} {}", channel.name())))
    };
    send(world, channels.iter().flat_map(both)).await;
    channels
}

#[track_caller]
fn assert_each_has_both(channels: &[Channel]) {
    for channel in channels {
        assert_eq!(
            said(channel),
            ["doubt", "next"].map(|text| format!("{text} {}", channel.name()))
        );
    }
}

#[tokio::test]
async fn a_post_whose_reply_is_lost_is_found_after_the_settling_time() {
    let world = without_events().await;
    let channels = send_each(&world, Fault::LoseReply).await;

    world.advance(TimeDelta::seconds(16)).await;
    assert_eq!(reconciliations(&world), 0);
    world.advance(TimeDelta::seconds(10)).await;

    assert_each_has_both(&channels);
    assert_eq!(
        (world.slack.calls_to(POST).len(), reconciliations(&world)),
        (10, 5)
    );
}

#[tokio::test]
async fn the_bots_own_message_event_settles_a_doubt_without_a_look() {
    for events in [Events::Deliver, Events::Duplicate, Events::Hold] {
        let world = with_events(events).await;

        let channels = send_each(&world, Fault::LoseReply).await;
        world.slack.release_events().await;
        world.settle().await;

        assert_each_has_both(&channels);
        assert_eq!(
            (world.slack.calls_to(POST).len(), reconciliations(&world)),
            (10, 0)
        );
    }
}

#[tokio::test]
async fn a_post_that_never_arrived_is_sent_again_after_a_look() {
    for events in [Events::Deliver, Events::Drop] {
        let world = with_events(events).await;
        let channels = send_each(&world, Fault::Fail).await;
        assert_eq!(world.slack.bot_messages().len(), 0);

        world.advance(PAST_THE_LEASE).await;

        assert_each_has_both(&channels);
    }
}

#[tokio::test]
async fn a_send_that_hangs_is_abandoned_before_its_lease_ends() {
    let world = without_events().await;
    let dev = world.channel("dev");
    let mut gate = world.slack.on(POST).hold_after_effect();
    queue(&world, [post(&dev, "slow")]).await;
    gate.arrived().await;
    let started = Instant::now();

    reaches(&world, "slow", State::Unsure).await;
    assert!(started.elapsed() < Duration::from_secs(15));
    world.advance(PAST_THE_LEASE).await;

    assert_eq!(entry(&world, "slow").await.state, State::Sent);
    assert_eq!(said(&dev), ["slow"]);
}

#[tokio::test]
async fn nothing_is_sent_again_while_the_look_fails() {
    let world = without_events().await;
    let dev = world.channel("dev");
    world
        .slack
        .on(POST)
        .inject(Fault::LoseReply(Failure::Disconnect));
    for failure in [
        Failure::Status(500),
        Failure::RateLimited(20),
        Failure::Error("service_unavailable"),
    ] {
        world
            .slack
            .on("conversations.history")
            .inject(Fault::Fail(failure));
    }
    send(&world, [post(&dev, "doubt")]).await;

    for _ in 0..4 {
        world.advance(TimeDelta::seconds(31)).await;
    }

    assert_eq!(entry(&world, "doubt").await.state, State::Sent);
    assert_eq!(
        (world.slack.calls_to(POST).len(), reconciliations(&world)),
        (1, 4)
    );
}

#[tokio::test]
async fn the_look_reads_every_page_and_is_not_fooled_by_the_same_words() {
    let world = without_events().await;
    let dev = world.channel("dev");
    let digest = world.channel("digest");
    let mina = world.member("mina");
    world.slack.configure(|config| config.page_size = 2);
    world
        .slack
        .on(POST)
        .in_channel(&dev)
        .inject(Fault::LoseReply(Failure::Disconnect));
    world
        .slack
        .on(POST)
        .in_channel(&digest)
        .inject(Fault::Fail(Failure::Disconnect));
    send(&world, [post(&dev, "buried"), post(&digest, "imitated")]).await;
    for _ in 0..5 {
        mina.say(&dev, "chatter").await;
    }
    mina.say(&digest, "imitated").await;

    world.advance(PAST_THE_LEASE).await;

    assert_eq!([said(&dev), said(&digest)], [["buried"], ["imitated"]]);
}

#[tokio::test]
async fn doubts_are_settled_in_threads_and_direct_messages() {
    for fault in [Fault::LoseReply, Fault::Fail] {
        let world = without_events().await;
        let dev = world.channel("dev");
        let digest = world.channel("digest");
        let mina = world.member("mina");
        mina.say(&digest, "a question").await;
        let question = digest.shows("a question").await;
        for text in ["own thread", "answer", "direct"] {
            world
                .slack
                .on(POST)
                .containing(text)
                .inject(fault(Failure::Status(500)));
        }
        let answer = post(&digest, "answer").in_thread(&question.ts().to_string().into());
        let under_root = post(&dev, "own thread").under(&key("root"));
        send(
            &world,
            [post(&dev, "root"), under_root, answer, dm(&mina, "direct")],
        )
        .await;

        world.advance(PAST_THE_LEASE).await;

        assert_eq!(said(&dev), ["root", "own thread"]);
        assert_eq!(
            (dev.messages()[0].replies().len(), question.replies().len()),
            (1, 1)
        );
        assert_eq!(said(&mina.dm_channel()), ["direct"]);
        assert_eq!(
            world
                .count(sql!(
                    "SELECT count(*) FROM outbox WHERE op = 'post' AND state <> 'sent'"
                ))
                .await,
            0
        );
    }
}

fn file(channel: &Channel) -> Message {
    Message::file(
        key("file"),
        &id(channel),
        "notes.txt",
        b"my notes".to_vec(),
        None,
    )
}

#[tokio::test]
async fn a_file_arrives_once_whichever_step_fails() {
    for method in ["files.getUploadURLExternal", "upload", SHARE] {
        for fault in [Fault::LoseReply, Fault::Fail] {
            let world = without_events().await;
            let dev = world.channel("dev");
            world.slack.on(method).inject(fault(Failure::Status(500)));
            send(&world, [file(&dev)]).await;

            world.advance(PAST_THE_LEASE).await;

            assert_eq!(
                dev.bot_messages()
                    .iter()
                    .map(|message| message.files().len())
                    .collect::<Vec<_>>(),
                [1]
            );
            assert_eq!(entry(&world, "file").await.state, State::Sent);
        }
    }
}

#[tokio::test]
async fn a_file_that_slack_shares_after_the_look_is_not_uploaded_again() {
    let world = without_events().await;
    let dev = world.channel("dev");
    let [mut first, mut second] = [(); 2].map(|()| world.slack.on(SHARE).hold_before_effect());
    queue(&world, [file(&dev)]).await;
    first.arrived().await;
    world.jump(PAST_THE_LEASE).await;
    second.arrived().await;

    first.release().await;
    second.release().await;
    world.settle().await;
    world.advance(TimeDelta::minutes(1)).await;

    assert_eq!(dev.bot_messages().len(), 1);
    assert_eq!(entry(&world, "file").await.state, State::Sent);
}

#[tokio::test]
async fn a_late_copy_is_deleted_when_its_sender_hears_of_it() {
    let world = without_events().await;
    let dev = world.channel("dev");
    let mut gate = world
        .slack
        .on(POST)
        .containing("twice")
        .hold_before_effect();
    queue(
        &world,
        [post(&dev, "root"), post(&dev, "twice").under(&key("root"))],
    )
    .await;
    gate.arrived().await;
    world.jump(PAST_THE_LEASE).await;
    let kept = dev.shows("twice").await;
    reaches(&world, "twice", State::Sent).await;

    gate.release().await;
    world.settle().await;

    assert_eq!(
        dev.messages()[0]
            .replies()
            .iter()
            .map(|reply| reply.ts())
            .collect::<Vec<_>>(),
        [kept.ts()]
    );
    assert_eq!(entry(&world, "twice").await.late_copies, 1);
}

#[tokio::test]
async fn a_late_copy_is_deleted_at_its_event_or_else_by_a_later_sweep() {
    let late_copy = async |events| {
        let world = with_events(events).await;
        let dev = world.channel("dev");
        let mut gate = world.slack.on(POST).hold_before_effect();
        queue(&world, [post(&dev, "twice")]).await;
        gate.arrived().await;
        reaches(&world, "twice", State::Unsure).await;
        world.advance(PAST_THE_LEASE).await;
        world.advance(TimeDelta::hours(1)).await;
        let kept = dev.shows("twice").await;

        gate.release().await;
        world.settle().await;
        if events == Events::Drop {
            assert_eq!(said(&dev), ["twice", "twice"]);
            world.advance(TimeDelta::hours(3)).await;
        }

        assert_eq!(
            dev.bot_messages()
                .iter()
                .map(|message| message.ts())
                .collect::<Vec<_>>(),
            [kept.ts()]
        );
        assert_eq!(entry(&world, "twice").await.late_copies, 1);
        world.advance(TimeDelta::hours(25)).await;
        let open =
            sql!("SELECT count(*) FROM outbox WHERE state IN ('queued', 'sending', 'unsure')");
        eventually("the sweeps end", async || {
            (world.count(open.clone()).await == 0).then_some(())
        })
        .await;
    };
    tokio::join!(late_copy(Events::Deliver), late_copy(Events::Drop));
}
