use crate::{assert_contains, assert_lacks, schedules::*, support::*};

const CALENDAR: &str = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\n\
    BEGIN:VEVENT\r\nUID:1\r\nDTSTART;VALUE=DATE:20270914\r\nDTEND;VALUE=DATE:20270917\r\nSUMMARY:추석\r\nEND:VEVENT\r\n\
    BEGIN:VEVENT\r\nUID:2\r\nDTSTART:20270920T010000Z\r\nDTEND:20270920T020000Z\r\nSUMMARY:Town hall\r\nEND:VEVENT\r\n\
    END:VCALENDAR\r\n";

async fn days_off(world: &World, args: &[&str]) -> Output {
    world.cli(&[&["days-off"], args].concat()).await
}

#[tokio::test]
async fn on_a_day_off_each_schedule_runs_skips_or_moves() {
    let world = World::new().await;
    for choice in ["run", "skip", "move"] {
        add(
            &world,
            choice,
            &["--cron", "0 9 * * THU", "--days-off", choice],
        )
        .await;
    }
    let team = world.channel("team");

    days_off(
        &world,
        &["add", "2027-01-07..2027-01-08", "Company", "retreat"],
    )
    .await
    .ok();

    world.at("2027-01-07 09:00").await;
    assert_eq!(texts(&team), ["run"]);
    world.at("2027-01-11 09:00").await;
    assert_eq!(texts(&team), ["run", "move"]);
    assert_eq!(
        listed(&world, "skip").await["next_at"],
        "2027-01-14T09:00:00+09:00"
    );
    assert_contains!(
        world.cli(&["audit"]).await.ok(),
        "2 days from 2027-01-07 to 2027-01-08"
    );
}

#[tokio::test]
async fn removing_a_day_off_brings_its_occurrence_back() {
    let world = World::without_pods().await;
    days_off(&world, &["add", "2027-01-07"]).await.ok();
    add(
        &world,
        "standup",
        &[&WEEKDAYS[..], &["--days-off", "skip"]].concat(),
    )
    .await;
    assert_eq!(
        listed(&world, "standup").await["next_at"],
        "2027-01-08T09:30:00+09:00"
    );

    days_off(&world, &["remove", "2027-01-07"]).await.ok();

    assert_eq!(
        listed(&world, "standup").await["next_at"],
        "2027-01-07T09:30:00+09:00"
    );
    assert_contains!(
        days_off(&world, &["remove", "2027-01-07"]).await.error(),
        "not on the list"
    );
}

#[tokio::test]
async fn an_import_names_what_it_left_out_and_a_bad_file_adds_nothing() {
    let world = World::without_pods().await;
    let import = async |name: &str, text: &str| {
        std::fs::write(world.folder.path().join(name), text).unwrap();
        days_off(&world, &["import", name]).await
    };

    assert_contains!(
        import("typed.txt", "2027-03-01\n2027-02-30 Nothing")
            .await
            .error(),
        "Line 2"
    );
    assert_contains!(
        import("cut.ics", &CALENDAR[..100]).await.error(),
        "not a whole .ics file"
    );
    assert_contains!(
        import("huge.txt", &"\n".repeat(5 << 20)).await.error(),
        "at most 4 MB"
    );
    assert_contains!(
        import("holidays.ics", CALENDAR).await.ok(),
        "\"Town hall\" (2027-09-20) does not last whole days"
    );
    assert_contains!(
        import("typed.txt", "2027-09-16\n2027-09-17 Bridge day")
            .await
            .ok(),
        "added: 1 (1 already listed)"
    );

    import(
        "sheet.CSV",
        "\u{feff}Date,Name\r\n\"2027-09-20\",\"Rest, at last\",\r\n,,\r\n",
    )
    .await
    .ok();

    let day = |day, name| json!({ "day": format!("2027-09-{day}"), "name": name });
    let expected = json!([
        day(14, "추석"),
        day(15, "추석"),
        day(16, "추석"),
        day(17, "Bridge day"),
        day(20, "Rest, at last")
    ]);
    assert_eq!(days_off(&world, &["list", "--json"]).await.json(), expected);
}

#[tokio::test]
async fn an_admin_types_imports_and_removes_days_off_in_slack() {
    let world = World::new().await;
    let ara = world.admin("ara");
    open_page(&ara, "Days off", "No days off").await;

    ara.click("Add days off").await;
    ara.fill("Days", "2027-03-01 <!here>\nsoon").await;
    ara.submit().await;
    assert_contains!(ara.modal().unwrap().errors().concat(), "Line 2");
    ara.fill("Days", "2027-03-01 <!here>").await;
    ara.attach("calendar file", &[Upload::new("holidays.ics", CALENDAR)])
        .await;
    ara.submit().await;
    assert_contains!(
        ara.sees_modal("Days off added: 4").await.text(),
        "Town hall"
    );
    ara.close_modal().await;

    assert_contains!(
        ara.sees_home("*Tue, Sep 14 (2027)* 추석").await.text(),
        "<!here>"
    );
    ara.near("Mar 1").click("Remove").await;
    world.settle().await;
    assert_lacks!(ara.home().text(), "Mar 1");
}

#[tokio::test]
async fn the_preview_shows_which_days_are_skipped_or_moved() {
    let world = World::new().await;
    days_off(&world, &["add", "2027-01-08"]).await.ok();
    let ara = world.admin("ara");
    open_page(&ara, "Schedules", "til-reminder").await;
    ara.near("til-reminder").click("Edit").await;

    ara.fill("On a day off", "Skips").await;
    ara.submit().await;
    let skipping = ara.sees_modal("Next times").await.text();
    assert_contains!(
        skipping,
        "~Fri, Jan 8, 19:00~ skipped: a day off\n• Fri, Jan 15, 19:00"
    );
    assert_contains!(skipping, "Fri, Jan 29, 19:00");
    ara.close_modal().await;
    ara.fill("On a day off", "Moves").await;
    ara.submit().await;
    ara.sees_modal("Mon, Jan 11, 19:00, moved from the day off on Fri, Jan 8")
        .await;
    ara.submit().await;

    ara.sees_home("Next run: Mon, Jan 11, 19:00").await;
}
