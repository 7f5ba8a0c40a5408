//! Parking and retrying, a changed channel or token, and updates and retractions that race with the
//! send.

use tilbot::{
    db::Commit,
    outbox::{self, Message, State, Subject, review},
    slack::Content,
};

use crate::{
    outbox::{
        PAST_THE_LEASE, POST, dm, entry, id, key, operator, post, queue, reaches, said, send, wake,
    },
    support::{Channel, Events, Failure, Fault, RawSql, TimeDelta, World, sql},
};

async fn retry(
    world: &World,
    text: &str,
    elsewhere: Option<&Channel>,
) -> tilbot::error::Result<()> {
    review::retry(
        &world.ctx,
        &operator(),
        entry(world, text).await.id,
        elsewhere.map(id).as_ref(),
    )
    .await
}

fn update(channel: &Channel, original: &str, text: &str) -> Message {
    Message::update(&key(original), &id(channel), Content::words(text))
}

fn subject() -> Subject {
    Subject::new("test", 1)
}

async fn retract(world: &World) {
    let [delete, cancel] = outbox::retract(&[subject()]);
    outbox::commit(
        &world.ctx,
        "retract",
        Commit::new(delete).if_changed(cancel),
    )
    .await
    .unwrap();
    wake(world);
}

#[tokio::test]
async fn a_permanent_failure_is_parked_with_its_reason_and_can_be_retried() {
    let world = World::new().await;
    let old = world.channel("old").invite_bot().archive();
    let gone = world.member("gone");
    gone.update(|person| person.deactivated = true).await;
    send(&world, [post(&old, "archived"), dm(&gone, "deactivated")]).await;
    world.advance(TimeDelta::minutes(5)).await;

    for (text, reason) in [
        ("archived", "is_archived"),
        ("deactivated", "user_disabled"),
    ] {
        let entry = entry(&world, text).await;
        assert_eq!(
            (entry.state, entry.error.as_deref()),
            (State::Parked, Some(reason))
        );
        assert_eq!(
            world
                .slack
                .calls_to(POST)
                .iter()
                .filter(|call| call.args["text"] == text)
                .count(),
            1
        );
    }
    assert!(
        retry(&world, "deactivated", Some(&world.channel("dev")))
            .await
            .is_err(),
        "a DM stays private"
    );

    old.unarchive();
    send(&world, [post(&old, "not held up")]).await;
    retry(&world, "archived", None).await.unwrap();
    world.settle().await;
    assert_eq!(said(&old), ["not held up", "archived"]);
    assert!(
        retry(&world, "archived", None).await.is_err(),
        "it is no longer parked"
    );
}

#[tokio::test]
async fn a_message_parked_while_in_doubt_is_not_sent_twice_by_a_retry() {
    let world = World::new().await;
    let other = world.channel("other").invite_bot();
    world.slack.set_events(Events::Drop);
    world
        .slack
        .on(POST)
        .inject(Fault::LoseReply(Failure::Disconnect));
    send(&world, [post(&other, "doubt")]).await;
    other.remove_bot();
    world.advance(PAST_THE_LEASE).await;
    assert_eq!(entry(&world, "doubt").await.state, State::Parked);

    other.invite_bot();
    retry(&world, "doubt", None).await.unwrap();
    world.settle().await;

    assert_eq!(entry(&world, "doubt").await.state, State::Sent);
    assert_eq!(said(&other), ["doubt"]);
}

#[tokio::test]
async fn a_retry_to_another_channel_takes_the_whole_thread_and_the_latest_words() {
    let world = World::new().await;
    let old = world.channel("old").invite_bot().archive();
    let dev = world.channel("dev");
    let page = |text| post(&old, text).under(&key("root"));
    send(
        &world,
        [
            post(&old, "root"),
            page("parked page"),
            update(&old, "root", "new root"),
        ],
    )
    .await;
    assert_eq!(entry(&world, "parked page").await.state, State::Parked);
    // This one is still queued at the retry.
    world
        .slack
        .on(POST)
        .inject(Fault::Fail(Failure::RateLimited(60)));
    send(&world, [post(&world.channel("digest"), "limited")]).await;
    send(&world, [page("queued page")]).await;

    retry(&world, "root", Some(&dev)).await.unwrap();
    world.advance(TimeDelta::seconds(61)).await;

    assert_eq!(said(&dev), ["new root", "parked page", "queued page"]);
    assert_eq!(dev.messages()[0].replies().len(), 2);
}

#[tokio::test]
async fn a_retried_update_does_not_overwrite_a_later_one() {
    let world = World::new().await;
    let dev = world.channel("dev");
    world
        .slack
        .on("chat.update")
        .inject(Fault::Fail(Failure::Error("is_inactive")));
    send(
        &world,
        [post(&dev, "first"), update(&dev, "first", "second")],
    )
    .await;
    let parked = world
        .ctx
        .db
        .value(sql!("SELECT id FROM outbox WHERE state = 'parked'"))
        .await
        .unwrap();
    send(&world, [update(&dev, "first", "third")]).await;

    review::retry(&world.ctx, &operator(), parked, None)
        .await
        .unwrap();
    world.settle().await;

    assert_eq!(said(&dev), ["third"]);
}

#[tokio::test]
async fn a_changed_channel_id_is_followed_even_if_slack_says_so_late() {
    let world = World::new().await;
    let other = world.channel("other").invite_bot();
    send(&world, [post(&other, "before")]).await;
    let to_the_old_id = [
        post(&other, "parked"),
        post(&other, "in its thread").under(&key("parked")),
    ];
    let old_update = update(&other, "before", "edited");
    world.slack.set_events(Events::Hold);
    other.change_id();
    send(&world, to_the_old_id.into_iter().chain([old_update])).await;
    assert_eq!(entry(&world, "parked").await.state, State::Parked);

    world.slack.release_events().await;
    world.settle().await;

    assert_eq!(said(&other), ["edited", "parked", "in its thread"]);
}

#[tokio::test]
async fn a_channel_id_that_changes_in_mid_send_parks_nothing() {
    let world = World::new().await;
    let other = world.channel("other").invite_bot();
    let mut gate = world.slack.on(POST).hold_before_effect();
    queue(&world, [post(&other, "under way"), post(&other, "waiting")]).await;
    gate.arrived().await;

    other.change_id();
    reaches(&world, "under way", State::Unsure).await;
    gate.release().await;
    world.settle().await;
    world.advance(PAST_THE_LEASE).await;

    assert_eq!(said(&other), ["under way", "waiting"]);
}

#[tokio::test]
async fn a_revoked_token_parks_nothing_and_delivery_resumes_once_it_is_replaced() {
    let mut world = World::new().await;
    let dev = world.channel("dev");
    let mina = world.member("mina");
    world.slack.revoke_token();
    send(
        &world,
        [
            post(&dev, "first"),
            post(&dev, "second"),
            dm(&mina, "direct"),
        ],
    )
    .await;
    for _ in 0..25 {
        world.advance(TimeDelta::minutes(1)).await;
    }
    assert_eq!(review::backlog(&world.ctx.db).await.unwrap().parked, 0);

    world.stop_pods().await;
    world.slack.replace_token("xoxb-replaced");
    world.start_pods().await;
    world.advance(TimeDelta::seconds(11)).await;

    assert_eq!(said(&dev), ["first", "second"]);
    assert_eq!(said(&mina.dm_channel()), ["direct"]);
}

#[tokio::test]
async fn of_updates_that_wait_behind_a_send_only_the_last_goes() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let mut gate = world.slack.on(POST).hold_before_effect();
    queue(&world, [post(&dev, "first")]).await;
    gate.arrived().await;

    queue(
        &world,
        ["second", "third", "fourth"].map(|text| update(&dev, "first", text)),
    )
    .await;
    gate.release().await;
    world.settle().await;

    assert_eq!(said(&dev), ["fourth"]);
    assert_eq!(world.slack.calls_to("chat.update").len(), 1);
}

#[tokio::test]
async fn an_update_in_doubt_is_repeated_before_the_next() {
    let world = World::new().await;
    let dev = world.channel("dev");
    world
        .slack
        .on("chat.update")
        .inject(Fault::Fail(Failure::Status(500)));
    send(
        &world,
        [post(&dev, "first"), update(&dev, "first", "second")],
    )
    .await;
    send(&world, [update(&dev, "first", "third")]).await;

    world.advance(PAST_THE_LEASE).await;

    assert_eq!(said(&dev), ["third"]);
}

#[tokio::test]
async fn errors_that_slack_calls_temporary_park_nothing() {
    let world = World::new().await;
    let dev = world.channel("dev");
    send(&world, [post(&dev, "first")]).await;

    for error in [
        "update_failed",
        "file_update_failed",
        "external_channel_migrating",
        "accesslimited",
    ] {
        world
            .slack
            .on("chat.update")
            .inject(Fault::Fail(Failure::Error(error)));
        send(&world, [update(&dev, "first", &error.replace('_', " "))]).await;
        world.advance(PAST_THE_LEASE).await;

        assert_eq!(said(&dev), [error.replace('_', " ")]);
    }
}

#[tokio::test]
async fn a_retraction_in_mid_send_deletes_the_message_and_cancels_what_waits() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let mut gate = world.slack.on(POST).hold_before_effect();
    let waiting = post(&dev, "waiting").about(&subject());
    queue(
        &world,
        [
            post(&dev, "under way").about(&subject()),
            waiting,
            update(&dev, "under way", "edited"),
        ],
    )
    .await;
    gate.arrived().await;

    retract(&world).await;
    gate.release().await;
    world.settle().await;

    assert!(said(&dev).is_empty());
    assert_eq!(entry(&world, "under way").await.state, State::Retracted);
    assert_eq!(entry(&world, "waiting").await.state, State::Cancelled);
    assert_eq!(world.slack.calls_to(POST).len(), 1);
}

#[tokio::test]
async fn a_message_retracted_while_in_doubt_is_deleted_if_it_arrived_and_never_sent_if_not() {
    for (fault, end) in [
        (Fault::LoseReply as fn(_) -> _, State::Retracted),
        (Fault::Fail, State::Cancelled),
    ] {
        let world = World::new().await;
        let dev = world.channel("dev");
        world.slack.set_events(Events::Drop);
        world.slack.on(POST).inject(fault(Failure::Disconnect));
        send(&world, [post(&dev, "doubt").about(&subject())]).await;

        retract(&world).await;
        world.advance(PAST_THE_LEASE).await;

        assert!(said(&dev).is_empty());
        assert_eq!(
            (
                entry(&world, "doubt").await.state,
                world.slack.calls_to(POST).len()
            ),
            (end, 1)
        );
    }
}

#[tokio::test]
async fn more_than_a_batch_of_messages_follows_a_channel_to_its_new_id() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let insert = sql!(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5001)
         INSERT INTO outbox (key, op, lane, conversation, priority, state, created_at, due_at)
         SELECT 'old:' || i, 'post', $1, $1, 0, 'sent', :now, :now FROM n",
        dev.id().to_string()
    );
    world.ctx.db.run(insert).await.unwrap();

    dev.change_id();
    world.settle().await;

    let moved = sql!(
        "SELECT count(*) FROM outbox WHERE conversation = $1 AND lane = $1",
        dev.id().to_string()
    );
    assert_eq!(world.count(moved).await, 5001);
}
