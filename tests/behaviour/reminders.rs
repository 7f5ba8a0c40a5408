use crate::{assert_contains, assert_lacks, support::*};

const FRIDAY: &str = "2027-01-08 19:00";
const MIDNIGHT: &str = "2027-01-09 00:00";

fn reminders(member: &Member) -> Vec<Message> {
    member
        .dm_channel()
        .bot_messages()
        .into_iter()
        .filter(|message| message.text().contains('⏰'))
        .collect()
}

async fn drafts(world: &World) -> i64 {
    world
        .count(sql!("SELECT count(*) FROM notes WHERE state = 'draft'"))
        .await
}

async fn with_a_draft() -> (World, Member, Message) {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("half an idea").await.message;
    world.settle().await;
    (world, mina, root)
}

#[tokio::test]
async fn one_reminder_names_every_draft_and_midnight_moves_them_to_the_trash() {
    let (world, mina, root) = with_a_draft().await;
    let idle = world.member("idle");
    let jun = world.add(Person::new("jun").locale("ko-KR"));
    mina.dm("a good idea").await;
    jun.dm("절반의 생각").await;
    idle.command("/til all finished").await;
    world.settle().await;

    world.at(FRIDAY).await;
    let [reminder] = reminders(&mina).try_into().unwrap();
    assert_contains!(
        reminder.text(),
        "2 unfinished notes. They will be deleted at midnight, at the end of Fri, Jan 8"
    );
    assert_contains!(
        reminder.json().to_string(),
        root.permalink().split('?').next().unwrap()
    );
    assert_contains!(reminders(&jun)[0].text(), "1월 8일 (금) 밤 자정에 삭제돼요");
    assert!(reminders(&idle).is_empty());
    mina.on(&reminder)
        .near("a good idea")
        .click("Keep as a note")
        .await;
    mina.sees_ephemeral("Kept as a private note: a good idea")
        .await;

    world.at("2027-01-08 23:59").await;
    assert_eq!(drafts(&world).await, 2);
    world.at(MIDNIGHT).await;
    assert_eq!(drafts(&world).await, 0);

    mina.sees_home("Recently deleted drafts").await;
    mina.on_home().click("Restore").await;
    mina.on_home().click("Done").await;
    assert_contains!(mina.sees_home("Today's notes").await.text(), "half an idea");
}

#[tokio::test]
async fn fifty_drafts_make_one_reminder_with_the_rest_in_its_thread() {
    let world = World::new().await;
    let mina = world.member("mina");
    for number in 0..50 {
        mina.dm(format!("idea {number} {}", "<&> ".repeat(30)))
            .await;
    }
    world.settle().await;

    world.at(FRIDAY).await;

    let [reminder] = reminders(&mina).try_into().unwrap();
    let all: String = reminder
        .replies()
        .iter()
        .chain([&reminder])
        .map(Message::text)
        .collect();
    assert_eq!(all.matches("[Keep as a note]").count(), 50);
}

#[tokio::test]
async fn any_change_after_the_reminder_spares_a_draft_even_without_its_event() {
    let world = World::new().await;
    let mina = world.member("mina");
    let added = mina.dm("added to").await;
    let edited = mina.dm("edited").await;
    let trimmed = mina.dm("trimmed").await;
    let extra = mina.reply(&trimmed, "extra").await;
    mina.dm("untouched").await;
    world.settle().await;
    world.at(FRIDAY).await;

    world.slack.set_events(Events::Drop);
    mina.reply(&added, "more").await;
    mina.edit(&edited, "edited again").await;
    mina.delete(&extra).await;
    world.slack.set_events(Events::Deliver);
    world.at(MIDNIGHT).await;
    assert_eq!(drafts(&world).await, 3);

    world.at("2027-01-15 19:00").await;
    world.at("2027-01-16 00:00").await;
    assert_eq!(drafts(&world).await, 0);
}

#[tokio::test]
async fn a_draft_started_after_the_reminder_or_whose_thread_cannot_be_read_is_spared() {
    let (world, mina, _) = with_a_draft().await;
    world.at(FRIDAY).await;
    mina.dm("an evening thought").await;
    world.settle().await;

    world
        .slack
        .on("conversations.replies")
        .always()
        .inject(Fault::Fail(Failure::Status(503)));
    world.at(MIDNIGHT).await;

    assert_eq!(drafts(&world).await, 2);
}

#[tokio::test]
async fn a_reminder_that_came_under_three_hours_before_midnight_deletes_nothing() {
    let (world, mina, _) = with_a_draft().await;
    world
        .slack
        .on("chat.postMessage")
        .always()
        .inject(Fault::Fail(Failure::Error("service_unavailable")));
    world.at(FRIDAY).await;

    world
        .jump(TimeDelta::hours(2) + TimeDelta::minutes(1))
        .await;
    world.slack.heal();
    world.advance(TimeDelta::minutes(1)).await;
    world.at(MIDNIGHT).await;

    assert_eq!((reminders(&mina).len(), drafts(&world).await), (1, 1));
}

#[tokio::test]
async fn there_is_no_warning_about_midnight_after_midnight() {
    let (world, mina, _) = with_a_draft().await;
    world
        .slack
        .on("chat.postMessage")
        .always()
        .inject(Fault::Fail(Failure::Error("service_unavailable")));
    world.at(FRIDAY).await;

    world.at(MIDNIGHT).await;
    world.slack.heal();
    world.advance(TimeDelta::minutes(5)).await;

    assert_eq!((reminders(&mina).len(), drafts(&world).await), (0, 1));
}

#[tokio::test]
async fn the_reminder_states_a_retimed_cleanup_and_nothing_is_deleted_before_that() {
    let (world, mina, _) = with_a_draft().await;
    world
        .cli(&["schedule", "set", "til-cleanup", "--cron", "30 8 * * 1"])
        .await
        .ok();
    world.at(FRIDAY).await;
    assert_contains!(reminders(&mina)[0].text(), "deleted on Mon, Jan 11, 08:30");

    world.at("2027-01-10 12:00").await;
    world.cli(&["schedule", "run", "til-cleanup"]).await.ok();
    world.settle().await;
    assert_eq!(drafts(&world).await, 1);

    world.at("2027-01-11 08:30").await;
    assert_eq!(drafts(&world).await, 0);
}

#[tokio::test]
async fn with_the_cleanup_paused_the_reminder_threatens_nothing() {
    let (world, mina, _) = with_a_draft().await;
    world.cli(&["schedule", "pause", "til-cleanup"]).await.ok();

    world.at(FRIDAY).await;
    world.cli(&["schedule", "resume", "til-cleanup"]).await.ok();
    world.at(MIDNIGHT).await;

    assert_lacks!(reminders(&mina)[0].text(), "will be deleted");
    assert_eq!(drafts(&world).await, 1);
}

#[tokio::test]
async fn turning_reminders_off_keeps_drafts_and_ends_the_reminders() {
    let (world, mina, _) = with_a_draft().await;
    world.at(FRIDAY).await;

    mina.on(&reminders(&mina)[0])
        .click("Turn reminders off")
        .await;
    for time in [MIDNIGHT, "2027-01-15 19:00", "2027-01-16 00:00"] {
        world.at(time).await;
    }

    assert_eq!((reminders(&mina).len(), drafts(&world).await), (1, 1));
}

#[tokio::test]
async fn a_deactivated_person_gets_no_reminder() {
    let (world, mina, _) = with_a_draft().await;
    mina.update(|person| person.deactivated = true).await;
    world.slack.take_calls();

    world.at(FRIDAY).await;

    assert!(world.slack.calls_to("chat.postMessage").is_empty());
}

#[tokio::test]
async fn writing_in_a_trashed_draft_restores_it_until_it_is_gone_after_thirty_days() {
    let (world, mina, root) = with_a_draft().await;
    mina.dm("forgotten for good").await;
    world.settle().await;
    world.at(FRIDAY).await;
    world.at(MIDNIGHT).await;

    world.at("2027-02-07 12:00").await;
    mina.reply(&root, "the other half").await;
    assert_eq!(drafts(&world).await, 1);
    assert_contains!(mina.open_home().await.text(), "forgotten for good");

    world.at("2027-02-08 02:00").await;
    assert_lacks!(mina.open_home().await.text(), "forgotten for good");
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) FROM draft_parts WHERE body LIKE 'forgotten%'"
            ))
            .await,
        0
    );
}
