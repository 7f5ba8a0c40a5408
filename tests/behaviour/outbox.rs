//! Order, pace and expiry in the outbox, and what its other tests share.

mod claims;

use std::time::Duration;

use futures::future::join_all;
use tilbot::{
    ids::{ChannelId, UserId},
    outbox::{self, Key, Message, Priority, State, review},
    slack::Content,
    workspace::audit::Actor,
};

use crate::support::{Channel, Failure, Fault, Member, RawSql, TimeDelta, World, eventually, sql};

pub const POST: &str = "chat.postMessage";
/// The lease and the settling time, and a second.
pub const PAST_THE_LEASE: TimeDelta = TimeDelta::seconds(26);

pub fn key(text: &str) -> Key {
    Key::new("test", text)
}

pub fn id(channel: &Channel) -> ChannelId {
    channel.id().to_string().into()
}

pub fn post(channel: &Channel, text: &str) -> Message {
    Message::post(key(text), &id(channel), Content::words(text))
}

pub fn dm(member: &Member, text: &str) -> Message {
    Message::post(
        key(text),
        &UserId::from(member.id().to_string()),
        Content::words(text),
    )
}

pub fn operator() -> Actor {
    Actor::CommandLine("test".into())
}

/// What the bot has said there, thread replies included.
pub fn said(channel: &Channel) -> Vec<String> {
    channel
        .bot_messages()
        .iter()
        .map(|message| message.json()["text"].as_str().unwrap().to_owned())
        .collect()
}

pub fn wake(world: &World) {
    world.pods.iter().for_each(|pod| outbox::wake(&pod.ctx));
}

pub async fn queue(world: &World, messages: impl IntoIterator<Item = Message>) {
    outbox::send(&world.ctx, messages).await.unwrap();
    wake(world);
}

pub async fn send(world: &World, messages: impl IntoIterator<Item = Message>) {
    queue(world, messages).await;
    world.settle().await;
}

pub async fn entry(world: &World, text: &str) -> review::Entry {
    let id = world
        .ctx
        .db
        .value(sql!("SELECT id FROM outbox WHERE key = $1", key(text)))
        .await
        .unwrap();
    review::find(&world.ctx.db, id).await.unwrap()
}

pub async fn reaches(world: &World, text: &str, state: State) {
    eventually(&format!("{text:?} is {state}"), async || {
        wake(world);
        (entry(world, text).await.state == state).then_some(())
    })
    .await;
}

async fn at_slacks_own_pace() -> World {
    let world = World::new().await;
    world.slack.configure(|config| config.rate_limits = true);
    world.set("pace", 100).await;
    world
}

/// Moves the clock a second at a time, letting the pods send what they may, until `is_done`.
async fn pass_seconds(world: &World, is_done: impl Fn() -> bool) {
    eventually("enough time has passed", async || {
        world.jump(TimeDelta::seconds(1)).await;
        wake(world);
        world.slack.quiet(Duration::from_millis(40)).await;
        is_done().then_some(())
    })
    .await;
}

#[tokio::test]
async fn messages_keep_their_order_in_a_conversation_whatever_fails() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let texts: Vec<String> = (0..30)
        .map(|number| format!("message {number:02}"))
        .collect();
    world
        .slack
        .on(POST)
        .containing("message 07")
        .inject(Fault::Fail(Failure::Error("service_unavailable")));
    world
        .slack
        .on(POST)
        .containing("message 15")
        .inject(Fault::Fail(Failure::Status(502)));

    let priorities = [Priority::Bulk, Priority::Reply].into_iter().cycle();
    send(
        &world,
        texts
            .iter()
            .zip(priorities)
            .map(|(text, priority)| post(&dev, text).priority(priority)),
    )
    .await;
    world.advance(TimeDelta::seconds(2)).await;
    assert_eq!(said(&dev), texts[..15]);
    world.advance(PAST_THE_LEASE).await;

    assert_eq!(said(&dev), texts);
}

#[tokio::test]
async fn the_same_key_queued_twice_is_one_message() {
    let world = World::new().await;
    let dev = world.channel("dev");

    send(&world, [post(&dev, "once"), post(&dev, "once")]).await;
    send(&world, [post(&dev, "once")]).await;

    assert_eq!(said(&dev), ["once"]);
}

#[tokio::test]
async fn a_stuck_conversation_holds_up_no_other() {
    let world = World::new().await;
    let [hanging, failing, well] =
        ["hanging", "failing", "well"].map(|name| world.channel(name).invite_bot());
    let mut gate = world
        .slack
        .on(POST)
        .in_channel(&hanging)
        .hold_before_effect();
    world
        .slack
        .on(POST)
        .in_channel(&failing)
        .always()
        .inject(Fault::Fail(Failure::Status(500)));

    queue(
        &world,
        [
            post(&hanging, "held"),
            post(&hanging, "behind it"),
            post(&failing, "failing"),
        ],
    )
    .await;
    gate.arrived().await;
    queue(&world, [post(&well, "first"), post(&well, "second")]).await;

    well.shows("second").await;
    assert!(said(&hanging).is_empty());
    gate.release().await;
    hanging.shows("behind it").await;
}

#[tokio::test]
async fn direct_messages_that_the_app_may_not_send_pause_no_channel() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let mina = world.member("mina");
    world
        .slack
        .on(POST)
        .containing("private")
        .always()
        .inject(Fault::Fail(Failure::Error("messages_tab_disabled")));
    send(&world, [dm(&mina, "private")]).await;

    send(&world, [post(&dev, "public")]).await;
    assert_eq!(said(&dev), ["public"]);

    world.slack.heal();
    world.advance(TimeDelta::seconds(30)).await;
    assert_eq!(said(&mina.dm_channel()), ["private"]);
}

#[tokio::test]
async fn two_pods_together_stay_within_slacks_limits() {
    let world = at_slacks_own_pace().await;
    let busy = world.channel("dev");
    let people = (0..90).map(|number| {
        dm(
            &world.member(&format!("member{number}")),
            &format!("to {number}"),
        )
    });
    let messages: Vec<_> = (0..10)
        .map(|number| post(&busy, &format!("busy {number}")))
        .chain(people)
        .collect();

    queue(&world, messages).await;
    pass_seconds(&world, || world.slack.bot_messages().len() == 100).await;

    let calls = world.slack.calls_to(POST);
    assert_eq!(
        calls
            .iter()
            .map(|call| call.error.clone())
            .collect::<Vec<_>>(),
        vec![None; 100]
    );
    // 300 a minute are 50 in ten seconds. The rest is the burst, and a step of the clock.
    for calls in calls.windows(62) {
        assert!(calls[61].time - calls[0].time >= TimeDelta::seconds(10));
    }
    let in_one_channel: Vec<_> = calls
        .iter()
        .filter(|call| call.args["channel"] == *busy.id())
        .collect();
    assert!(in_one_channel[9].time - in_one_channel[0].time >= TimeDelta::seconds(8));
}

#[tokio::test]
async fn a_crowd_that_opens_drafts_at_once_gets_a_thread_each_within_slacks_limits() {
    let world = at_slacks_own_pace().await;
    let crowd: Vec<_> = (0..40)
        .map(|number| world.member(&format!("member{number}")))
        .collect();

    join_all(crowd.iter().map(|member| member.command("/til"))).await;
    pass_seconds(&world, || world.slack.bot_messages().len() == crowd.len()).await;

    let calls = world.slack.calls_to(POST);
    assert!(calls[39].time - calls[0].time >= TimeDelta::seconds(5));
    assert!(
        crowd
            .iter()
            .all(|member| member.dm_channel().bot_messages().len() == 1)
    );
    assert_eq!(
        world
            .count(sql!("SELECT count(*) FROM outbox WHERE resends > 0"))
            .await,
        0,
        "nothing was in doubt"
    );
}

#[tokio::test]
async fn retry_after_stops_every_pod_for_that_long_and_only_that_method() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let digest = world.channel("digest");
    let other = world.channel("other").invite_bot();
    send(&world, [post(&other, "draft")]).await;
    world
        .slack
        .on(POST)
        .inject(Fault::Fail(Failure::RateLimited(120)));
    send(&world, [post(&dev, "limited")]).await;
    world.slack.take_calls();

    let update = Message::update(&key("draft"), &id(&other), Content::words("final"));
    queue(&world, [post(&digest, "another"), update]).await;
    world.jump(TimeDelta::seconds(90)).await;
    wake(&world);
    other.shows("final").await;
    world.slack.quiet(Duration::from_millis(400)).await;
    assert_eq!(world.slack.calls_to(POST).len(), 0);

    world.advance(TimeDelta::seconds(31)).await;
    assert_eq!([said(&dev), said(&digest)], [["limited"], ["another"]]);
}

#[tokio::test]
async fn home_is_published_while_posts_are_rate_limited() {
    let world = World::new().await;
    world
        .slack
        .on(POST)
        .inject(Fault::Fail(Failure::RateLimited(600)));
    send(&world, [post(&world.channel("dev"), "limited")]).await;
    let queued = world.count(sql!("SELECT count(*) FROM outbox")).await;

    let mina = world.member("mina");
    mina.open_home().await;

    assert!(mina.home_publishes() > 0);
    assert_eq!(
        world.count(sql!("SELECT count(*) FROM outbox")).await,
        queued
    );
}

#[tokio::test]
async fn a_reply_goes_ahead_of_a_thousand_reminders() {
    let world = at_slacks_own_pace().await;
    let people: Vec<_> = (0..1000)
        .map(|number| world.member(&format!("member{number}")))
        .collect();
    let reminder =
        |(number, member)| dm(member, &format!("reminder {number}")).priority(Priority::Bulk);
    queue(&world, people.iter().enumerate().map(reminder)).await;
    people[0].sees_dm("reminder 0").await;

    // The last one's reply has to pull their reminder along.
    queue(
        &world,
        [
            post(&world.channel("dev"), "a reply"),
            dm(&people[999], "your reply"),
        ],
    )
    .await;
    let sent_before = world.slack.calls_to(POST).len();
    people[999].sees_dm("your reply").await;

    let later = &world.slack.calls_to(POST)[sent_before..];
    let place = |text| {
        later
            .iter()
            .position(|call| call.args["text"] == text)
            .unwrap_or(0)
    };
    assert!(
        place("a reply") <= 6 && place("your reply") <= 20,
        "{later:#?}"
    );
    assert_eq!(
        said(&people[999].dm_channel()),
        ["reminder 999", "your reply"]
    );
}

#[tokio::test]
async fn a_backlog_of_posts_hides_no_other_kind_of_work() {
    let world = World::new().await;
    let dev = world.channel("dev");
    send(&world, [post(&dev, "draft")]).await;
    world
        .slack
        .on(POST)
        .inject(Fault::Fail(Failure::RateLimited(600)));
    send(&world, [post(&world.channel("digest"), "limited")]).await;
    let waiting = |number| {
        dm(
            &world.member(&format!("member{number}")),
            &format!("to {number}"),
        )
    };
    queue(&world, (0..300).map(waiting).collect::<Vec<_>>()).await;

    queue(
        &world,
        [Message::update(
            &key("draft"),
            &id(&dev),
            Content::words("final"),
        )],
    )
    .await;

    dev.shows("final").await;
}

#[tokio::test]
async fn no_warning_about_midnight_goes_out_after_midnight() {
    let world = World::new().await;
    let mina = world.member("mina");
    world.at("2027-01-06 23:58").await;
    let midnight = crate::support::seoul("2027-01-07 00:00");
    world.slack.go_down();
    send(
        &world,
        [
            dm(&mina, "in doubt").expires_at(midnight),
            dm(&mina, "waiting").expires_at(midnight),
        ],
    )
    .await;
    send(&world, [dm(&mina, "timeless")]).await;

    world.at("2027-01-07 00:00").await;
    world.slack.heal();
    world.advance(TimeDelta::minutes(1)).await;

    assert_eq!(said(&mina.dm_channel()), ["timeless"]);
    for text in ["in doubt", "waiting"] {
        assert_eq!(entry(&world, text).await.state, State::Expired);
    }
}

#[tokio::test]
async fn an_unreadable_row_stops_only_itself() {
    let mut world = World::without_pods().await;
    let dev = world.channel("dev");
    queue(&world, [post(&dev, "corrupt"), post(&dev, "sound")]).await;
    world
        .ctx
        .db
        .run(sql!(
            "UPDATE outbox SET payload = '{' WHERE key = $1",
            key("corrupt")
        ))
        .await
        .unwrap();

    world.start_pods().await;

    assert_eq!(said(&dev), ["sound"]);
    assert_eq!(
        entry(&world, "corrupt").await.error.unwrap(),
        "unreadable_row"
    );
}
