//! The Schedules page and its forms.

use tilbot::{
    features::schedules::edits::{self, What, When},
    workspace::audit::Actor,
};

use crate::{assert_contains, assert_lacks, schedules::*, support::*};

/// Labels, each with what to enter there.
type Inputs = [(&'static str, &'static str)];

async fn admin_at_schedules(world: &World) -> Member {
    let ara = world.admin("ara");
    open_page(&ara, "Schedules", "Built-in jobs").await;
    ara
}

async fn fill_all(admin: &Member, inputs: &Inputs) {
    for (label, value) in inputs {
        admin.on_modal().fill(label, value).await;
    }
}

fn error_shown(admin: &Member) -> String {
    admin.modal().unwrap().errors().concat()
}

#[tokio::test]
async fn an_admin_sees_the_next_three_times_before_saving_and_the_post_arrives() {
    let world = World::new().await;
    let team = world.channel("team");
    let mina = world.member("mina");
    world.channel("old").archive();
    let ara = admin_at_schedules(&world).await;

    ara.click("New scheduled post").await;
    fill_all(&ara, &[("Repeat", "Weekdays"), ("Time", "09:30")]).await;
    ara.submit().await;
    ara.sees_modal("• Thu, Jan 7, 09:30\n• Fri, Jan 8, 09:30\n• Mon, Jan 11, 09:30")
        .await;
    let post = [
        ("Name", "Stand-up"),
        ("Channel", "old"),
        ("Text", "In *five* minutes @channel"),
        ("Notify people", "mina"),
    ];
    fill_all(&ara, &post).await;
    ara.submit().await;
    assert_eq!(error_shown(&ara), "#old is archived.");
    assert_eq!(listed(&world, "Stand-up").await, Value::Null);
    ara.fill("Channel", "team").await;
    ara.submit().await;

    assert!(ara.modal().is_none());
    ara.sees_home(
        "*Stand-up* → #team\nWeekdays at 09:30 (Asia/Seoul)\nNext run: Thu, Jan 7, 09:30",
    )
    .await;
    world.at("2027-01-07 09:30").await;
    let posted = team.shows("In *five* minutes").await;
    assert_eq!(posted.notified(), [mina.id().to_string()].into());
}

#[tokio::test]
async fn every_kind_of_repeat_is_said_in_words_and_comes_back_when_edited() {
    let world = World::new().await;
    add(&world, "notice", &WEEKDAYS).await;
    let ara = admin_at_schedules(&world).await;
    let kinds: [(&str, &Inputs, &str); 7] = [
        ("Every day", &[("Time", "08:15")], "Every day at 08:15"),
        (
            "Chosen days of the week",
            &[("Days of the week", "Tuesday")],
            "Every Tuesday at 08:15",
        ),
        (
            "Monthly, on a date",
            &[("Day of the month", "25")],
            "Day 25 of every month",
        ),
        (
            "Monthly, on a date",
            &[("Day of the month", "The last day")],
            "The last day of every month",
        ),
        (
            "Monthly, such as the first Monday",
            &[("Which one", "second"), ("Day of the week", "Friday")],
            "The second Friday of",
        ),
        (
            "Once",
            &[("Date", "2028-03-02"), ("Time zone", "Europe/Berlin")],
            "Thu, Mar 2, 08:15 (2028) (Europe/Berlin)",
        ),
        (
            "Cron expression",
            &[("Expression", "*/20 9 * * *")],
            "`*/20 9 * * *`",
        ),
    ];
    for (repeat, inputs, words) in kinds {
        ara.on_home().near("notice").click("Edit").await;
        fill_all(&ara, &[&[("Repeat", repeat)], inputs].concat()).await;
        ara.submit().await;
        ara.sees_modal(words).await;
        ara.submit().await;
        ara.sees_home(words).await;

        ara.on_home().near("notice").click("Edit").await;
        let form = ara
            .sees_modal(&format!("Repeat: [{repeat} ▾]"))
            .await
            .text();
        inputs
            .iter()
            .for_each(|(_, value)| assert_contains!(form, format!("[{value}")));
        ara.close_modal().await;
    }
    assert_eq!(listed(&world, "notice").await["text"], "notice");
}

#[tokio::test]
async fn text_that_slacks_editor_cannot_hold_is_edited_as_markdown() {
    let world = World::new().await;
    add(
        &world,
        "rota",
        &[
            &WEEKDAYS[..],
            &["--notify", "@channel", "--catch-up", "90m"],
        ]
        .concat(),
    )
    .await;
    schedule(
        &world,
        &[
            "set",
            "rota",
            "--text",
            "| Day | Who |\n|---|---|\n| Mon | Ops |",
        ],
    )
    .await
    .ok();
    let before = listed(&world, "rota").await;
    let ara = admin_at_schedules(&world).await;

    ara.near("rota").click("Edit").await;
    ara.submit().await;
    ara.sees_modal("|---|---|").await;
    ara.submit().await;

    assert!(ara.modal().is_none());
    assert_eq!(listed(&world, "rota").await, before);
}

#[tokio::test]
async fn a_post_with_a_mention_is_saved_without_touching_its_text() {
    let world = World::new().await;
    let team = add(&world, "rota", &WEEKDAYS).await;
    let mina = world.member("mina");
    let ara = admin_at_schedules(&world).await;

    for mention in [
        format!("[@mina](slack:user/{})", mina.id()),
        format!("[#team](slack:channel/{})", team.id()),
    ] {
        let text = format!("Ask {mention} first");
        schedule(&world, &["set", "rota", "--text", &text])
            .await
            .ok();
        ara.on_home().near("rota").click("Edit").await;
        ara.submit().await;
        ara.submit().await;

        assert!(ara.modal().is_none());
        assert_eq!(listed(&world, "rota").await["text"], text);
    }
}

#[tokio::test]
async fn the_other_rich_editor_saves_a_note_with_a_mention_untouched_too() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    mina.command("/til Ask @joon about partial indexes").await;
    mina.open_home().await;
    mina.sees_home("partial indexes").await;

    mina.on_home().click("Edit").await;
    mina.sees_modal(&format!("(slack:user/{})", joon.id()))
        .await;
    mina.submit().await;

    assert!(mina.modal().is_none());
}

#[tokio::test]
async fn a_digest_without_a_channel_promises_no_post() {
    let world = World::new().await;
    world.set("digest-channel", "").await;
    let why = listed(&world, "weekly-digest").await["problem"]
        .as_str()
        .unwrap()
        .to_owned();

    let ara = admin_at_schedules(&world).await;

    assert_contains!(
        ara.home().text(),
        format!("Every Monday at 09:00 (Asia/Seoul)\n{why}\nLast run")
    );
}

#[tokio::test]
async fn a_mistake_is_shown_under_its_field_in_the_admins_language() {
    let world = World::new().await;
    let ara = world.add(Person::new("ara").admin().locale("ko-KR"));
    ara.open_home().await;
    for label in ["관리", "일정", "새 예약 글"] {
        ara.click(label).await;
    }

    fill_all(&ara, &[("반복", "cron 식"), ("식", "0 25 * * *")]).await;
    assert_contains!(
        ara.submit().await.json()["errors"]["cron"].to_string(),
        "시 칸에는"
    );
    fill_all(&ara, &[("식", "0 9 30 2 *")]).await;
    assert_contains!(
        ara.submit().await.json()["errors"]["cron"].to_string(),
        "한 번도 실행되지 않아요"
    );
    fill_all(&ara, &[("식", "0 9 * * MON#1"), ("시간대", "Seoul")]).await;
    assert_contains!(
        ara.submit().await.json()["errors"]["tz"].to_string(),
        "Seoul"
    );
    fill_all(&ara, &[("시간대", "")]).await;
    ara.submit().await;
    ara.sees_modal("매월 첫째 월요일 09:00").await;
}

#[tokio::test]
async fn skipping_and_pausing_are_one_click_each() {
    let world = World::new().await;
    add(&world, "standup", &WEEKDAYS).await;
    let ara = admin_at_schedules(&world).await;
    let standup = ara.on_home().near("standup");

    standup.click("Skip next").await;
    ara.sees_home("Will skip Thu, Jan 7, 09:30\nNext run: Fri, Jan 8, 09:30")
        .await;
    standup.click("Undo skip").await;
    ara.sees_home("Next run: Thu, Jan 7, 09:30").await;
    standup.fill("Pause until", "2027-01-18").await;
    ara.sees_home("Paused until Mon, Jan 18, 00:00\nNext run: Mon, Jan 18, 09:30")
        .await;
    standup.click("Resume").await;
    ara.sees_home("Next run: Thu, Jan 7, 09:30").await;
    standup.click("Pause").await;
    ara.sees_home("Paused\nLast run").await;
    standup.click("Remove").await;
    ara.sees_home("no scheduled posts").await;
}

#[tokio::test]
async fn run_now_previews_runs_once_on_a_double_submit_and_can_be_retracted() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await;
    let ara = admin_at_schedules(&world).await;

    ara.near("standup").click("Run now").await;
    assert_contains!(
        ara.sees_modal("This goes to #team now").await.text(),
        "---\nstandup\n---"
    );
    world.settle().await;
    assert!(texts(&team).is_empty());
    let gasan = ara.via("gasan");
    let pangyo = ara.via("pangyo");
    tokio::join!(gasan.submit(), pangyo.submit());
    world.settle().await;
    assert_eq!(texts(&team), ["standup"]);

    ara.on_home().near("standup").click("History").await;
    let history = ara
        .sees_home("(Run now) · Succeeded · 1 delivered\nRan Wed, Jan 6, 10:00:")
        .await
        .text();
    assert!(
        history.contains("in `gasan`") || history.contains("in `pangyo`"),
        "{history}"
    );
    ara.click("Retract").await;
    world.settle().await;
    assert!(texts(&team).is_empty());
    assert_lacks!(ara.open_home().await.text(), "[Retract]");
}

#[tokio::test]
async fn a_queued_post_is_cancelled_from_its_history() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await;
    world
        .slack
        .on("chat.postMessage")
        .inject(Fault::Fail(Failure::RateLimited(120)));
    world.at("2027-01-07 09:30").await;
    let ara = admin_at_schedules(&world).await;

    ara.near("standup").click("History").await;
    ara.click("Cancel post").await;
    world.advance(TimeDelta::minutes(3)).await;

    assert!(world.slack.deleted_messages().is_empty() && texts(&team).is_empty());
    assert_contains!(ara.open_home().await.text(), "1 expired or taken back");
}

#[tokio::test]
async fn a_built_in_job_says_what_run_now_does_and_shows_its_last_run() {
    let world = World::new().await;
    let ara = admin_at_schedules(&world).await;
    ara.sees_home(
        "Every Friday at 19:00 (Asia/Seoul)\nNext run: Fri, Jan 8, 19:00\nLast run: none yet",
    )
    .await;

    ara.near("til-reminder").click("Run now").await;
    ara.sees_modal("Everyone with unfinished notes gets a DM now")
        .await;
    ara.submit().await;
    world.settle().await;

    assert_contains!(
        ara.open_home().await.text(),
        "Next run: Fri, Jan 8, 19:00\nLast run: Wed, Jan 6, 10:00 · Succeeded"
    );
}

#[tokio::test]
async fn a_member_cannot_use_an_admins_buttons_or_forms() {
    let world = World::new().await;
    add(&world, "standup", &WEEKDAYS).await;
    let mina = world.member("mina");
    let before = listed(&world, "standup").await;

    for action in [
        "schedule:pause",
        "schedule:remove",
        "schedule:run",
        "schedule:edit",
        "days-off:add",
        "outbox:cancel",
    ] {
        mina.forge_click(action, "standup").await;
        mina.sees_modal("Only tilbot's admins").await;
        mina.close_modal().await;
    }
    mina.forge_submission("schedule:run", "standup", json!({}))
        .await;
    world.settle().await;

    assert_eq!(listed(&world, "standup").await, before);
}

#[tokio::test]
async fn the_list_pages_through_a_thousand_schedules() {
    let mut world = World::without_pods().await;
    let when = When {
        cron: Some("@yearly".into()),
        ..When::default()
    };
    let what = What {
        channel: Some(world.channel("team").id().to_string()),
        text: Some("Hello".into()),
        notify: None,
    };
    edits::add(&world.ctx, &Actor::Api, &"post-1000".into(), &when, &what)
        .await
        .unwrap();
    let copies = sql!(
        "INSERT INTO schedules (name, kind, job, payload, cron, on_days_off, catch_up, next_at)
         WITH RECURSIVE numbers (n) AS (SELECT 1001 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1999)
         SELECT 'post-' || n, kind, job, payload, cron, on_days_off, catch_up, next_at FROM numbers, schedules WHERE job = 'post'"
    );
    world.ctx.db.run(copies).await.unwrap();
    world.start_pods().await;
    let ara = admin_at_schedules(&world).await;

    let mut shown = 0;
    while shown < 1000 {
        let page = ara
            .sees_home(&format!("*post-{}*", 1000 + shown))
            .await
            .text();
        shown += page.matches("*post-").count();
        assert_eq!(page.contains("[Next]"), shown < 1000);
        ara.click(if shown < 1000 { "Next" } else { "Previous" })
            .await;
    }

    assert_eq!(shown, 1000);
    assert_contains!(ara.sees_home("*post-1975*").await.text(), "*post-1989*");
    assert_eq!(listed(&world, "post-1999").await["state"], "active");
}
