//! One odd message costs only itself, and only people's messages count as people's.

use tilbot::workspace::set_aside;

use crate::{
    assert_contains,
    digest::{MONDAY, digests},
    posts::{share_a_note, shown},
    support::*,
};

fn post_oddities(channel: &Channel) {
    let nulls = json!({
        "bot_id": "B0ODD", "subtype": "bot_message", "text": null, "blocks": null, "attachments": null, "files": null,
        "reactions": null, "reply_count": null, "edited": null, "metadata": null,
    });
    channel.post_raw("U0ODD", nulls);
    channel.post_raw(
        "U0ODD",
        json!({"bot_id": "B0ODD", "text": 7, "files": [{}], "reactions": {}, "edited": true}),
    );
}

#[tokio::test]
async fn odd_messages_cost_a_channel_neither_its_digest_nor_a_send_in_doubt() {
    let world = World::new().await;
    world.slack.set_events(Events::Drop);
    world
        .member("mina")
        .say(&world.channel("dev"), "Among oddities")
        .await;
    post_oddities(&world.channel("dev"));
    world.at("2027-01-11 08:59").await;
    post_oddities(&world.channel("digest"));
    world
        .slack
        .on("chat.postMessage")
        .inject(Fault::LoseReply(Failure::Disconnect));

    world.at(MONDAY).await;
    world.advance(TimeDelta::minutes(2)).await;

    let [digest] = &digests(&world)[..] else {
        panic!("one digest")
    };
    assert_contains!(digest, "Among oddities");
    assert_eq!(
        world.cli(&["digest", "list", "--json"]).await.json()[0]["delivered"],
        true
    );
}

#[tokio::test]
async fn an_unreadable_message_is_not_deleted_and_its_neighbours_are_read() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let copy = share_a_note(&world, &mina, "A shared note").await;
    let post = mina.say(&dev, "A post").await;
    let neighbour = mina.say(&dev, "Its neighbour").await;
    world.advance(TimeDelta::hours(1)).await;
    world.slack.set_events(Events::Drop);
    mina.edit(&post, "A post, edited").await;
    mina.edit(&neighbour, "Its neighbour, edited").await;
    dev.garble(&post, "blocks", json!("?"))
        .garble(&copy, "metadata", json!(null));

    world.advance(TimeDelta::hours(13)).await;
    world.advance(TimeDelta::minutes(3)).await;

    assert_eq!(
        shown(&world).await,
        ["A shared note", "A post", "Its neighbour, edited"]
    );
}

#[tokio::test]
async fn an_event_may_hold_nulls_half_an_emoji_and_broken_markup() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let event = json!({
        "type": "message", "channel": dev.id(), "user": mina.id(), "ts": format!("{}.000001", world.now().timestamp()),
        "text": "Cut HALF \0<@> <@B0|x> <!date^x> <|> <", "blocks": null, "thread_ts": "", "edited": {},
        "files": [{"id": "F0", "name": null, "size": null}],
    });
    let body = json!({"type": "event_callback", "authorizations": null, "event": event});

    assert!(
        mina.send_raw(
            body.to_string().replace("HALF", r"\ud83d"),
            Signature::Valid
        )
        .await
        .is_ok()
    );

    assert_contains!(shown(&world).await[0], "Cut \u{FFFD}");
}

#[tokio::test]
async fn what_a_person_posts_through_an_app_is_theirs_and_a_bots_upload_is_not() {
    for events in [Events::Deliver, Events::Drop] {
        let world = World::new().await;
        let mina = world.member("mina");
        let ci = world.add(Person::new("ci").bot());
        let dev = world.channel("dev");
        world.slack.set_events(events);
        mina.say(&dev, Draft::new("Sent from my editor").through_app())
            .await;
        ci.say(&dev, "Build 42 has passed").await;
        ci.say(
            &dev,
            Draft::new("Its log").file(Upload::new("build.log", "ok")),
        )
        .await;
        dev.post_raw("USLACK", json!({"text": "This workspace has a new policy"}));
        if events == Events::Drop {
            world.advance(TimeDelta::hours(13)).await;
        }
        world.settle().await;

        assert_eq!(shown(&world).await, ["Sent from my editor"]);
    }
}

#[tokio::test]
async fn a_dm_through_an_app_starts_a_draft_and_slacks_own_notice_does_not() {
    let world = World::new().await;
    let mina = world.member("mina");

    mina.dm_channel()
        .post_raw("USLACK", json!({"text": "You have a new notice"}));
    let sent = mina
        .dm(Draft::new("Dictated to an assistant").through_app())
        .await;
    world.settle().await;
    mina.on(&sent.replies()[0]).click("Done").await;
    world.settle().await;

    let notes = world
        .ctx
        .db
        .all::<(String, String)>(sql!("SELECT author, title FROM notes"))
        .await
        .unwrap();
    assert_eq!(
        notes,
        [(mina.id().to_string(), "Dictated to an assistant".to_owned())]
    );
    assert!(
        world
            .slack
            .calls_to("users.info")
            .iter()
            .all(|call| call.args["user"] != "USLACK")
    );
}

async fn export(world: &World) -> Message {
    let mina = world.member("mina");
    mina.command("/til Mine alone").await;
    mina.open_home().await;
    mina.click("Export my notes").await;
    let export = mina.sees_dm(".zip").await;
    world.settle().await;
    export
}

#[tokio::test]
async fn the_bot_does_not_import_its_own_export() {
    let world = World::new().await;

    assert!(export(&world).await.json().get("bot_id").is_none());

    assert_eq!(world.count(sql!("SELECT count(*) FROM notes")).await, 1);
}

#[tokio::test]
async fn an_upload_has_a_title() {
    let world = World::new().await;

    let export = export(&world).await;

    assert_eq!(export.json()["files"][0]["title"], export.files()[0].name);
}

#[tokio::test]
async fn a_post_that_cannot_be_stored_is_set_aside_and_the_digest_goes_out() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let refuse = match world.store.is_embedded() {
        true => {
            "CREATE TRIGGER refuse BEFORE INSERT ON posts WHEN NEW.title = 'Poison' BEGIN SELECT RAISE(ABORT, 'no'); END"
        }
        false => "ALTER TABLE posts ADD CHECK (title <> 'Poison')",
    };
    world.ctx.db.run(sql!(refuse)).await.unwrap();
    world.slack.set_events(Events::Drop);
    let poison = mina.say(&dev, "Poison").await;
    mina.say(&dev, "Wholesome").await;

    world.at(MONDAY).await;

    assert_contains!(digests(&world)[0], "Wholesome");
    let aside = set_aside::list(&world.ctx.db).await.unwrap();
    assert_eq!(
        aside[0].item,
        format!("message {} {}", dev.id(), poison.ts())
    );
}
