//! A finished note whose thread changes.

use crate::{assert_contains, assert_lacks, privacy::tables_holding, support::*};

async fn finish_and_share(world: &World, author: &Member) {
    author
        .on(&author.sees_dm("This is now a draft").await)
        .click("Done")
        .await;
    author.sees_home("Today's notes").await;
    author.on_home().click("Share").await;
    world.settle().await;
    if author.modal().is_some() {
        author.submit().await;
        world.settle().await;
    }
}

fn offers(author: &Member) -> Vec<Message> {
    author
        .dm_channel()
        .bot_messages()
        .into_iter()
        .filter(|it| it.text().contains("[Update the note]"))
        .collect()
}

async fn accept_offer(world: &World, author: &Member) {
    world.settle().await;
    author
        .on(offers(author).last().expect("an offer"))
        .click("Update the note")
        .await;
    world.settle().await;
}

fn shared(world: &World) -> String {
    world
        .channel("dev")
        .bot_messages()
        .iter()
        .map(Message::text)
        .collect()
}

#[tokio::test]
async fn an_edit_and_a_deletion_are_each_offered_once_and_reach_the_note_and_its_copy() {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("Log in with zanzibar").await;
    let picture = mina
        .reply(
            &root,
            Draft::new("Like so").file(Upload::new("quokka.png", &b"pixels"[..])),
        )
        .await;
    finish_and_share(&world, &mina).await;
    assert_contains!(shared(&world), "quokka.png");
    world.advance(TimeDelta::seconds(5)).await;
    let afterthought = mina.reply(&root, "An afterthought").await;
    mina.edit(&afterthought, "Another afterthought").await;
    world.settle().await;
    assert!(offers(&mina).is_empty());

    world.slack.set_events(Events::Duplicate);
    mina.edit(&root, "Log in with your own password").await;
    accept_offer(&world, &mina).await;
    assert_contains!(shared(&world), "your own password");
    mina.delete(&picture).await;
    accept_offer(&world, &mina).await;

    assert_eq!(offers(&mina).len(), 2);
    for gone in ["zanzibar", "quokka", "afterthought"] {
        assert_lacks!(shared(&world), gone);
        assert_eq!(tables_holding(&world, gone).await, [""; 0]);
    }
}

#[tokio::test]
async fn a_note_from_before_sources_were_kept_follows_too() {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("Log in").await;
    let secret = mina.reply(&root, "with zanzibar").await;
    world.advance(TimeDelta::seconds(5)).await;
    finish_and_share(&world, &mina).await;
    world
        .ctx
        .db
        .run(sql!("UPDATE notes SET sources = NULL"))
        .await
        .unwrap();

    mina.delete(&secret).await;
    accept_offer(&world, &mina).await;

    assert_contains!(shared(&world), "Log in");
    assert_lacks!(shared(&world), "zanzibar");
}

#[tokio::test]
async fn the_thread_never_undoes_what_was_done_in_the_editor() {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("Log in with zanzibar").await;
    let picture = mina
        .reply(
            &root,
            Draft::new("").file(Upload::new("quokka.png", &b"pixels"[..])),
        )
        .await;
    finish_and_share(&world, &mina).await;
    mina.on_home().click("Edit").await;
    mina.sees_modal("Edit").await;
    mina.fill("Note", "Log in as yourself").await;
    mina.submit().await;

    mina.delete(&picture).await;
    accept_offer(&world, &mina).await;

    mina.sees_modal("Log in as yourself").await;
    assert_contains!(shared(&world), "Log in as yourself");
    assert_lacks!(shared(&world), "quokka");
}

#[tokio::test]
async fn a_thread_with_nothing_left_asks_before_the_note_is_deleted() {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("Log in with zanzibar").await;
    finish_and_share(&world, &mina).await;

    mina.delete(&root).await;
    accept_offer(&world, &mina).await;

    mina.sees_modal("deletes the note for good").await;
    assert_contains!(shared(&world), "zanzibar");
}

#[tokio::test]
async fn an_edit_or_a_deletion_while_done_reads_the_thread_reaches_the_note() {
    for deletes in [false, true] {
        let world = World::new().await;
        let mina = world.member("mina");
        let root = mina.dm("Log in").await;
        let secret = mina.reply(&root, "with zanzibar").await;
        let card = mina.sees_dm("This is now a draft").await;
        world.advance(TimeDelta::seconds(5)).await;
        let mut reading = world.slack.on("conversations.replies").hold_after_effect();

        let meanwhile = async {
            reading.arrived().await;
            if deletes {
                mina.delete(&secret).await;
            } else {
                mina.edit(&secret, "as yourself").await;
            }
            eventually("the event is stored", async || {
                tables_holding(&world, "zanzibar")
                    .await
                    .is_empty()
                    .then_some(())
            })
            .await;
            reading.release().await;
        };
        let on_card = mina.on(&card);
        tokio::join!(on_card.click("Done"), meanwhile);
        world.settle().await;

        let finished = sql!("SELECT count(*) FROM notes WHERE state = 'done'");
        assert_eq!(world.count(finished).await, 1);
        assert_eq!(tables_holding(&world, "zanzibar").await, [""; 0]);
    }
}
