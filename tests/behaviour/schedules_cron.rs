//! Cron expressions mean what they mean to Debian's cron, or are refused.

use chrono::{Datelike, NaiveDate};
use tilbot::{
    clock::Zone,
    scheduler::calendar::{Calendar, DaysOff, OnDaysOff, Timing},
};

use crate::{assert_contains, schedules::*, support::*};

#[tokio::test]
async fn a_form_that_debian_reads_otherwise_is_refused_with_its_reason() {
    let world = World::without_pods().await;
    add(&world, "standup", &WEEKDAYS).await;
    for (cron, reason) in [
        ("0 9 */2 * MON", "both the day and the weekday"),
        ("0 9 1 * */2", "both the day and the weekday"),
        ("*/90 * * * *", "longer than its field"),
        ("*/90 * * * * *", "longer than its field"),
        ("0 0-23/36 * * *", "longer than its field"),
        ("0 9 * * sat-sun", "runs backwards"),
        ("0 9 ? * 2", "cannot be \"?\""),
        ("0 9 15W * *", "cannot be \"15W\""),
        ("0 9 LW * *", "cannot be \"LW\""),
        ("0 9 1 * +MON", "cannot be \"+MON\""),
        ("5/15 9 * * *", "cannot be \"5/15\""),
        ("1,,2 9 * * *", "cannot be \"1,,2\""),
    ] {
        assert_contains!(
            schedule(&world, &["set", "standup", "--cron", cron])
                .await
                .error(),
            reason
        );
    }
    assert_contains!(
        schedule(&world, &["next", "*/90 * * * *"]).await.error(),
        "longer than its field"
    );
    assert_eq!(listed(&world, "standup").await["cron"], WEEKDAYS[1]);
}

#[test]
fn every_accepted_pair_of_day_fields_fires_on_debians_days() {
    type Field = (&'static str, fn(u32) -> bool);
    let days: [Field; 7] = [
        ("*", |_| true),
        ("*/1", |_| true),
        ("*/2", |day| day % 2 == 1),
        ("1-31/2", |day| day % 2 == 1),
        ("1-31", |_| true),
        ("13", |day| day == 13),
        ("2,*/10", |day| day == 2 || day % 10 == 1),
    ];
    let weekdays: [Field; 7] = [
        ("*", |_| true),
        ("*,1", |_| true),
        ("*/2", |day| day % 2 == 0),
        ("0-7", |_| true),
        ("WED", |day| day == 3),
        ("6-7", |day| day == 6 || day == 0),
        ("SUN-TUE", |day| day <= 2),
    ];
    let first = NaiveDate::from_ymd_opt(2027, 1, 1).unwrap();
    let mut accepted = 0;
    for ((day, has_day), (weekday, has_weekday)) in days
        .iter()
        .flat_map(|day| weekdays.map(|other| (*day, other)))
    {
        let Ok(cron) = format!("0 9 {day} * {weekday}").parse() else {
            continue;
        };
        accepted += 1;
        let fires_in_debian = |date: &NaiveDate| {
            let matches = [
                has_day(date.day()),
                has_weekday(date.weekday().num_days_from_sunday()),
            ];
            if day.starts_with('*') || weekday.starts_with('*') {
                matches == [true; 2]
            } else {
                matches != [false; 2]
            }
        };
        let calendar = Calendar {
            timing: Timing::Cron(cron),
            zone: Zone::utc(),
            on_days_off: OnDaysOff::Run,
        };
        let times = calendar.preview(calendar.zone.start_of(first), 40, &DaysOff::default());
        let dates: Vec<_> = times.iter().map(|time| time.at.date_naive()).collect();
        assert_eq!(
            dates,
            Vec::from_iter(first.iter_days().filter(fires_in_debian).take(40)),
            "{day} {weekday}"
        );
    }
    assert_eq!(accepted, 35);
}

#[tokio::test]
async fn a_range_of_hours_with_a_step_is_fixed_times_when_the_clocks_change() {
    let world = World::without_pods().await;
    let next = async |cron, after| {
        let args = [
            "next",
            cron,
            "--tz",
            "America/New_York",
            "--after",
            after,
            "--count",
            "2",
            "--json",
        ];
        schedule(&world, &args).await.json()
    };

    let autumn = next("30 1-5/2 * * *", "2027-11-07 00:00").await;
    let spring = next("30 2-6/2 * * *", "2027-03-14 00:00").await;
    let hourly = next("@hourly", "2027-11-07 00:30").await;

    assert_eq!(
        autumn,
        json!(["2027-11-07T01:30:00-04:00", "2027-11-07T03:30:00-05:00"])
    );
    assert_eq!(
        spring,
        json!(["2027-03-14T03:00:00-04:00", "2027-03-14T04:30:00-04:00"])
    );
    assert_eq!(
        hourly,
        json!(["2027-11-07T01:00:00-04:00", "2027-11-07T01:00:00-05:00"])
    );
}

#[tokio::test]
async fn a_stored_expression_in_doubt_keeps_running_can_be_edited_and_is_named_by_doctor() {
    let world = World::new().await;
    let team = add(&world, "rota", &["--cron", "0 9 1-31/2 * MON"]).await;
    world
        .ctx
        .db
        .run(sql!(
            "UPDATE schedules SET cron = '0 9 */2 * MON' WHERE name = 'rota'"
        ))
        .await
        .unwrap();

    let ara = world.admin("ara");
    open_page(&ara, "Schedules", "rota").await;
    ara.near("rota").click("Edit").await;
    ara.submit().await;
    ara.fill("Text", "Swap over").await;
    ara.submit().await;
    for day in ["07", "08", "09"] {
        world.at(&format!("2027-01-{day} 09:00")).await;
    }

    assert_eq!(texts(&team), ["Swap over", "Swap over"]);
    let findings = world.cli(&["doctor", "--json"]).await.stdout;
    assert_contains!(
        findings,
        "The meaning of rota, `0 9 */2 * MON`, is in doubt"
    );
}
