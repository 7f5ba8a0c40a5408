use crate::{assert_contains, assert_lacks, support::*};

/// Presses Done and returns the note as its reader shows it.
async fn finish(world: &World, author: &Member, near: &str) -> String {
    author.open_home().await;
    author.on_home().near(near).click("Done").await;
    author.sees_home("Today's notes").await;
    world.settle().await;
    author.on_home().click("Open").await;
    author.sees_modal("Note").await.text()
}

#[tokio::test]
async fn a_message_to_the_bot_becomes_a_note_with_its_edits_and_deletions() {
    let world = World::new().await;
    let mina = world.member("mina");

    let root = mina.dm("Partial indexes skip rows").await;
    mina.sees_dm("This is now a draft").await;
    let typo = mina.reply(&root, "They need a WHRE clause").await;
    let aside = mina.reply(&root, "lunch?").await;
    mina.edit(&typo, "They need a `WHERE` clause").await;
    mina.delete(&aside).await;

    let note = finish(&world, &mina, "Partial indexes").await;
    assert_contains!(note, "Partial indexes skip rows");
    assert_contains!(note, "WHERE");
    assert_lacks!(note, "WHRE");
    assert_lacks!(note, "lunch");
    assert_contains!(root.replies()[0].text(), "Saved");
}

#[tokio::test]
async fn the_bare_command_and_the_home_button_each_open_a_thread() {
    let world = World::new().await;
    let mina = world.member("mina");

    mina.command("/til").await;
    let opener = mina.sees_dm("What did you learn today?").await;
    mina.open_home().await;
    mina.click("Write a TIL").await;
    world.settle().await;
    assert_eq!(mina.dm_channel().bot_messages().len(), 2);

    mina.on(&opener).click("Done").await;
    mina.sees_ephemeral("nothing in this note yet").await;
    mina.reply(&opener, "git worktree shares one repository")
        .await;
    mina.on(&opener).click("Done").await;
    world.settle().await;

    assert_contains!(
        opener.current().unwrap().text(),
        "git worktree shares one repository"
    );
    let home = mina.home().text();
    assert_contains!(home, "git worktree");
    assert_contains!(home, "(nothing written yet)");
}

#[tokio::test]
async fn done_reads_the_thread_when_events_never_came() {
    let world = World::new().await;
    world.slack.configure(|config| config.page_size = 2);
    let mina = world.member("mina");
    let root = mina.dm("first").await;
    let gone = mina.reply(&root, "regretted").await;
    world.settle().await;

    world.slack.set_events(Events::Drop);
    for line in ["second", "third", "fourth"] {
        mina.reply(&root, line).await;
    }
    mina.delete(&gone).await;
    world.slack.set_events(Events::Deliver);

    let note = finish(&world, &mina, "first").await;
    let lines: Vec<&str> = note
        .split_whitespace()
        .filter(|word| word.chars().all(char::is_lowercase))
        .collect();
    assert_eq!(lines, ["first", "second", "third", "fourth"]);
}

#[tokio::test]
async fn events_in_reverse_and_twice_make_one_current_draft() {
    let world = World::new().await;
    let mina = world.member("mina");

    world.slack.set_events(Events::Hold);
    let root = mina.dm("wrong start").await;
    let second = mina.reply(&root, "old wording").await;
    mina.edit(&second, "new wording").await;
    mina.delete(&root).await;
    world.slack.set_events(Events::Duplicate);
    world.slack.release_events_reversed().await;
    mina.reply(&second, "more").await;
    world.settle().await;

    let home = mina.open_home().await.text();
    assert_eq!(home.matches("[Done]").count(), 1, "{home}");
    assert_contains!(home, "new wording");
    assert_eq!(mina.dm_channel().bot_messages().len(), 1);
}

#[tokio::test]
async fn a_discarded_draft_stays_gone_and_says_so_when_written_in() {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("never mind").await;
    let card = mina.sees_dm("This is now a draft").await;

    mina.on(&card).click("Discard").await;
    mina.edit(&root, "never mind at all").await;
    mina.reply(&root, "one more thing").await;

    mina.sees_dm("This draft is closed").await;
    assert_lacks!(mina.open_home().await.text(), "never mind");
}

#[tokio::test]
async fn a_thread_that_cannot_be_read_leaves_the_draft_as_it_was() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.dm("keep me").await;
    let card = mina.sees_dm("This is now a draft").await;

    world
        .slack
        .on("conversations.replies")
        .inject(Fault::Fail(Failure::Status(500)));
    mina.on(&card).click("Done").await;

    mina.sees_ephemeral("Your draft is safe").await;
    assert_contains!(finish(&world, &mina, "keep me").await, "keep me");
}

#[tokio::test]
async fn a_burst_of_replies_does_not_publish_home_for_each() {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("a long story").await;
    world.settle().await;
    let before = mina.home_publishes();

    for chapter in 0..10 {
        mina.reply(&root, format!("chapter {chapter}")).await;
    }
    world.settle().await;

    assert_eq!(mina.home_publishes(), before);
}

#[tokio::test]
async fn a_forwarded_message_and_a_pasted_table_become_the_note() {
    let world = World::new().await;
    let mina = world.member("mina");
    let original = world
        .member("joon")
        .say(&world.channel("random"), "Use `jq -r` for <raw> text")
        .await;

    let root = mina.dm(Draft::new("").forwarding(&original)).await;
    mina.reply(
        &root,
        Draft::new("Compared:").table(&[&["Tool", "*ms*"], &["jq", "12"]]),
    )
    .await;
    mina.on(&mina.sees_dm("This is now a draft").await)
        .click("Done")
        .await;

    let body: String = world
        .ctx
        .db
        .value(sql!("SELECT body FROM notes"))
        .await
        .unwrap();
    assert!(body.starts_with("> Use `jq -r` for"), "{body}");
    assert_contains!(body, original.permalink());
    assert_contains!(
        tilbot::slack::markup::Markdown::new(body).plain_text(&Default::default()),
        "Tool | *ms*\njq | 12"
    );
}

#[tokio::test]
async fn the_answer_to_a_button_in_a_thread_shows_in_that_thread() {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("Half an idea").await;
    let card = mina.sees_dm("This is now a draft").await;
    world
        .slack
        .on("conversations.replies")
        .inject(Fault::Fail(Failure::Error("service_unavailable")));

    mina.on(&card).click("Done").await;

    assert_eq!(
        mina.sees_ephemeral("").await.json()["thread_ts"],
        root.json()["ts"]
    );
}
