use tilbot::{
    content::notes::{NoteId, Writing, store},
    slack::markup::Markdown,
};

use crate::{assert_contains, assert_lacks, support::*};

async fn share(world: &World, author: &Member, text: &str) -> Message {
    author.command(&format!("/til {text}")).await;
    author.sees_home("[Share]").await;
    author.on_home().click("Share").await;
    world.settle().await;
    world
        .channel("dev")
        .bot_messages()
        .into_iter()
        .rfind(|message| message.thread_ts().is_none_or(|root| root == message.ts()))
        .unwrap()
}

#[tokio::test]
async fn text_after_the_command_is_saved_at_once_and_stays_private() {
    let world = World::new().await;
    let mina = world.member("mina");
    let jun = world.member("jun");

    let ack = mina
        .via("gasan")
        .command("/til Indexes can be partial #Postgres")
        .await;

    assert_contains!(ack.body, "Saved");
    insta::assert_snapshot!(mina.via("pangyo").open_home().await.text());
    assert_lacks!(jun.open_home().await.text(), "Indexes");
    assert!(world.slack.bot_messages().is_empty());
}

#[tokio::test]
async fn text_that_starts_with_a_command_word_can_still_be_saved() {
    let world = World::new().await;
    let mina = world.member("mina");

    assert_lacks!(mina.command("/til help").await.body, "Save as a note");
    mina.command("/til Help text is worth <b>testing</b> & reading")
        .await;
    mina.click("Save as a note").await;

    mina.sees_home("Help text is worth <b>testing</b> & reading")
        .await;
}

#[tokio::test]
async fn sharing_posts_once_under_the_authors_name_and_notifies_nobody() {
    let world = World::new().await;
    let mina = world.member("mina");
    let _jun = world.member("jun");

    let post = share(&world, &mina, "@here ask @jun about *vacuum* and `ANALYZE`").await;
    mina.click("Share").await;
    mina.sees_ephemeral("already shared").await;

    assert_contains!(post.text(), "TIL from @mina");
    assert_contains!(post.text(), "@jun");
    assert!(post.notified().is_empty());
    assert_eq!(world.channel("dev").bot_messages().len(), 1);
}

#[tokio::test]
async fn with_several_tech_channels_the_author_chooses_and_a_guest_only_among_their_own() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let infra = world.channel("infra");
    world
        .set("tech-channels", format!("{},{}", dev.id(), infra.id()))
        .await;
    let mina = world.member("mina");
    let guest = world.add(Person::new("guest").guest());

    mina.command("/til etcd wants fast disks").await;
    mina.click("Share").await;
    mina.fill("Channel", "#infra").await;
    mina.submit().await;
    guest.command("/til hello from outside the channels").await;
    let saved = guest.sees_ephemeral("Saved").await;
    guest.on(&saved).click("Share").await;

    infra.shows("etcd wants fast disks").await;
    guest
        .sees_ephemeral("not in any of the tech channels")
        .await;
    assert!(dev.bot_messages().is_empty());
}

#[tokio::test]
async fn a_channel_that_is_now_shared_with_another_company_gets_no_note() {
    let world = World::new().await;
    let mina = world.member("mina");
    world.slack.set_events(Events::Drop);
    world.channel("dev").share();

    mina.command("/til our secret sauce").await;
    let saved = mina.sees_ephemeral("Saved").await;
    mina.on(&saved).click("Share").await;

    mina.sees_ephemeral("shared with another company").await;
    assert!(world.slack.bot_messages().is_empty());
}

#[tokio::test]
async fn a_shared_copy_follows_an_edit_an_unshare_and_a_deletion() {
    let world = World::new().await;
    let mina = world.member("mina");
    let post = share(&world, &mina, "Redis is single-threaded").await;

    mina.on_home().click("Edit").await;
    mina.fill("Note", "Redis runs commands on *one* thread #redis")
        .await;
    mina.submit().await;
    world.settle().await;
    assert_contains!(post.current().unwrap().text(), "runs commands on");
    assert_contains!(mina.home().text(), "#redis");

    mina.on_home().click("Unshare").await;
    world.settle().await;
    assert!(post.current().is_none());

    mina.on_home().click("Share").await;
    world.settle().await;
    assert_eq!(world.channel("dev").bot_messages().len(), 1);
    mina.on_home().click("Delete").await;
    mina.sees_modal("its copy in the channel too").await;
    mina.submit().await;
    world.settle().await;
    assert!(world.channel("dev").bot_messages().is_empty());
    assert_lacks!(mina.home().text(), "Redis");
}

#[tokio::test]
async fn a_long_note_is_short_in_lists_and_whole_when_opened_edited_and_shared() {
    let world = World::new().await;
    let mina = world.member("mina");
    let root = mina.dm("A saga").await;
    for chapter in 0..6 {
        mina.reply(&root, format!("{}end{chapter}", "긴 이야기 ".repeat(500)))
            .await;
    }
    mina.click("Done").await;
    assert_lacks!(mina.sees_home("Today's notes").await.text(), "end0");

    mina.on_home().click("Open").await;
    let mut read = mina.sees_modal("Page 1").await.text();
    for page in (2..).take_while(|_| mina.modal().unwrap().text().contains("[Next]")) {
        mina.click("Next").await;
        read += &mina.sees_modal(&format!("Page {page}")).await.text();
    }
    mina.close_modal().await;
    mina.on_home().click("Share").await;
    world.settle().await;
    mina.on_home().click("Edit").await;
    mina.fill("Markdown, part 1 of", "A shorter saga").await;
    mina.submit().await;
    world.settle().await;

    let shared: String = world
        .channel("dev")
        .bot_messages()
        .iter()
        .map(Message::text)
        .collect();
    assert_contains!(shared, "A shorter saga");
    for ending in (0..6).map(|chapter| format!("end{chapter}")) {
        assert_eq!(
            (
                read.matches(&ending).count(),
                shared.matches(&ending).count()
            ),
            (1, 1),
            "{ending}"
        );
    }
}

#[tokio::test]
async fn a_drafts_files_are_uploaded_again_for_its_readers_and_leave_with_it() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.dm(Draft::new("See the flame graph").file(Upload::new("flame.png", &b"pixels"[..])))
        .await;
    mina.click("Done").await;
    mina.on_home().click("Share").await;
    mina.sees_modal("flame.png").await;
    mina.submit().await;
    world.settle().await;

    let files = || {
        world
            .channel("dev")
            .bot_messages()
            .iter()
            .flat_map(Message::files)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        files()
            .iter()
            .map(|file| (&*file.name, &*file.bytes))
            .collect::<Vec<_>>(),
        [("flame.png", &b"pixels"[..])]
    );
    mina.on_home().click("Unshare").await;
    world.settle().await;
    assert!(files().is_empty());
}

#[tokio::test]
async fn someone_elses_note_id_opens_and_changes_nothing() {
    let world = World::new().await;
    let mina = world.member("mina");
    let eve = world.admin("eve");
    mina.command("/til a finished secret").await;
    mina.dm("a drafted secret").await;
    eve.open_home().await;
    world.settle().await;
    let snapshot = || {
        world
            .ctx
            .db
            .all::<(i64, String, i64)>(sql!("SELECT id, state, revision FROM notes ORDER BY id"))
    };
    let before = snapshot().await.unwrap();

    for id in before.iter().map(|(id, ..)| id.to_string()) {
        let menu = ["edit", "unshare", "delete"].map(|item| ("til:menu", format!("{item} {id}")));
        let buttons = [
            "til:open",
            "til:share",
            "til:done",
            "til:keep",
            "til:discard",
            "til:restore",
        ];
        for (action, value) in buttons
            .map(|action| (action, id.clone()))
            .into_iter()
            .chain(menu)
        {
            eve.forge_click(action, &value).await;
            eve.sees_modal("is not yours").await;
            eve.close_modal().await;
        }
        for form in ["til:edit", "til:delete", "til:share"] {
            assert_contains!(
                eve.forge_submission(form, &id, json!({})).await.body,
                "is not yours"
            );
        }
    }

    assert_eq!(snapshot().await.unwrap(), before);
}

#[tokio::test]
async fn the_streak_and_today_go_by_the_persons_own_calendar() {
    let world = World::new().await;
    let alex = world.add(Person::new("alex").tz("America/Los_Angeles", -8 * 3600));

    // Thursday and Friday evening, then Monday evening, in Los Angeles.
    for day in ["08", "09", "12"] {
        world.at(&format!("2027-01-{day} 12:00")).await;
        alex.command(&format!("/til note of the {day}th")).await;
    }
    world.at("2027-01-12 16:59").await;
    let home = alex.open_home().await.text();

    assert_contains!(home, "3 days in a row");
    assert_contains!(home, "⬜⬜⬜🟩🟩▫️▫️\n🟩\n");
    assert_contains!(home, "note of the 12th");
    world.at("2027-01-12 17:00").await;
    assert_lacks!(alex.open_home().await.text(), "note of the 12th");
}

#[tokio::test]
async fn a_streak_is_counted_whole_past_the_grid_and_past_days_with_many_notes() {
    let world = World::new().await;
    let mina = world.member("mina");
    let author = mina.id().to_string().into();
    // 250 yesterday, one every 11 hours for 900 days but for nine days off, and one beyond a week
    // without any.
    let hours_ago = [24; 250]
        .into_iter()
        .chain((24..=900 * 24).step_by(11))
        .chain([908 * 24]);
    let holiday = seoul("2026-09-19 00:00")..seoul("2026-09-28 00:00");
    let hours_ago =
        hours_ago.filter(|hours| !holiday.contains(&(world.now() - TimeDelta::hours(*hours))));
    for day in 21..=25 {
        world
            .cli(&["days-off", "add", &format!("2026-09-{day}")])
            .await
            .ok();
    }
    world.advance(TimeDelta::zero()).await;
    let note = |(number, hours_ago): (usize, i64)| store::Imported {
        id: NoteId::of(&author, number),
        finished_at: world.now() - TimeDelta::hours(hours_ago),
        updated_at: None,
        writing: Writing::new(Markdown::new("x"), Vec::new(), Default::default()),
    };
    for notes in hours_ago
        .enumerate()
        .map(note)
        .collect::<Vec<_>>()
        .chunks(500)
    {
        store::import(
            &world.ctx,
            &tilbot::workspace::people::stand_in(
                &world.ctx,
                &author,
                tilbot::workspace::Role::Member,
            ),
            notes,
        )
        .await
        .unwrap();
    }

    assert_contains!(mina.open_home().await.text(), "891 days in a row");
}

#[tokio::test]
async fn an_edit_never_follows_a_copy_into_a_channel_that_is_now_shared_with_another_company() {
    let world = World::new().await;
    let mina = world.member("mina");
    let post = share(&world, &mina, "harmless").await;
    world.channel("dev").share();

    mina.on_home().click("Edit").await;
    mina.fill("Note", "our secret sauce").await;

    assert_contains!(mina.submit().await.body, "another company");
    assert_lacks!(post.current().unwrap().text(), "sauce");
}

#[tokio::test]
async fn a_form_left_open_does_not_overwrite_a_later_edit() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.command("/til first").await;
    mina.on_home().click("Edit").await;
    let opened_with = mina.sees_modal("first").await.json()["private_metadata"].clone();
    mina.fill("Note", "from the phone").await;
    mina.submit().await;

    mina.on_home().click("Edit").await;
    mina.fill("Note", "from the laptop").await;
    mina.tamper_with_modal(|modal| modal["private_metadata"] = opened_with);

    assert_contains!(mina.submit().await.body, "changed a moment ago");
    mina.sees_home("from the phone").await;
}
