use std::collections::BTreeSet;

use chrono::{Datelike, Timelike};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

fn calendar(cron: &str, zone: &str, on_days_off: OnDaysOff) -> Calendar {
    Calendar {
        timing: Timing::Cron(cron.parse().unwrap()),
        zone: zone.parse().unwrap(),
        on_days_off,
    }
}

/// Tuesday to Thursday.
fn chuseok() -> DaysOff {
    (14..=16)
        .map(|day| NaiveDate::from_ymd_opt(2027, 9, day).unwrap())
        .collect()
}

fn preview(calendar: &Calendar, after: &str, count: usize, days_off: &DaysOff) -> Vec<String> {
    let show = |time| calendar.zone.local(time).format("%m-%d %H:%M").to_string();
    let describe = |Occurrence { at, fate }| match fate {
        Fate::Runs => show(at),
        Fate::Skipped => format!("{} skipped", show(at)),
        Fate::Moved { from } => format!("{} from {}", show(at), show(from)),
    };
    calendar
        .preview(calendar.zone.parse_time(after).unwrap(), count, days_off)
        .into_iter()
        .map(describe)
        .collect()
}

fn firings(calendar: &Calendar, after: Time, until: Time, days_off: &DaysOff) -> Vec<Time> {
    let all = std::iter::successors(Some(after), |last| {
        calendar
            .next_after(*last, days_off)
            .inspect(|next| assert!(next > last, "{calendar:?} after {last}"))
    });
    all.skip(1).take_while(|at| *at <= until).collect()
}

#[test]
fn a_wrong_expression_names_its_field() {
    let field = |field, value: &str| CronError::Field {
        field,
        value: value.into(),
    };
    for (expression, error) in [
        ("60 9 * * *", field(CronField::Minute, "60")),
        ("60 0 9 * * *", field(CronField::Second, "60")),
        ("*/0 9 * * *", field(CronField::Minute, "*/0")),
        ("0 24 * * *", field(CronField::Hour, "24")),
        ("0 9 0 * *", field(CronField::DayOfMonth, "0")),
        ("0 9 * MON *", field(CronField::Month, "MON")),
        ("0 9 * * 월", field(CronField::DayOfWeek, "월")),
        ("0 9 * *", CronError::FieldCount { found: 4 }),
        ("0 0 9 * * * 2027", CronError::FieldCount { found: 7 }),
        (
            "0 9 31 4,6 *",
            CronError::NeverFires {
                expression: "0 9 31 4,6 *".into(),
            },
        ),
        (
            "0 9 30 2 *",
            CronError::NeverFires {
                expression: "0 9 30 2 *".into(),
            },
        ),
        (
            &"1,".repeat(MAX_CRON_BYTES),
            CronError::TooLong {
                limit: MAX_CRON_BYTES,
            },
        ),
    ] {
        assert_eq!(expression.parse::<Cron>(), Err(error));
    }
}

#[test]
fn a_rare_expression_is_not_taken_for_one_that_never_fires() {
    for weekday in 0..7 {
        let expression = format!("0 9 * 2 {weekday}#5");
        assert_eq!(expression.parse::<Cron>().unwrap().to_string(), expression);
    }
}

#[test]
fn a_preview_shows_what_is_skipped_and_what_moves() {
    let on = |rule| {
        preview(
            &calendar("30 9 * * TUE", "Asia/Seoul", rule),
            "2027-09-10",
            2,
            &chuseok(),
        )
    };
    assert_eq!(on(OnDaysOff::Run), ["09-14 09:30", "09-21 09:30"]);
    assert_eq!(
        on(OnDaysOff::Skip),
        ["09-14 09:30 skipped", "09-21 09:30", "09-28 09:30"]
    );
    assert_eq!(
        on(OnDaysOff::Move),
        ["09-17 09:30 from 09-14 09:30", "09-21 09:30"]
    );
}

#[test]
fn occurrences_that_move_onto_a_regular_one_fire_once() {
    let daily = calendar("0 9 * * *", "Asia/Seoul", OnDaysOff::Move);
    assert_eq!(
        preview(&daily, "2027-09-13 12:00", 2, &chuseok()),
        ["09-17 09:00 from 09-14 09:00", "09-18 09:00"]
    );
}

#[test]
fn a_one_off_is_still_found_after_the_time_that_it_moved_from() {
    let zone: Zone = "Asia/Seoul".parse().unwrap();
    let timing = Timing::Once(zone.parse_time("2027-09-15 18:00").unwrap());
    let mut once = Calendar {
        timing,
        zone,
        on_days_off: OnDaysOff::Move,
    };
    assert_eq!(
        preview(&once, "2027-09-17 17:59:59", 3, &chuseok()),
        ["09-17 18:00 from 09-15 18:00"]
    );
    assert!(preview(&once, "2027-09-17 18:00", 3, &chuseok()).is_empty());
    once.on_days_off = OnDaysOff::Skip;
    assert_eq!(
        preview(&once, "2027-09-01", 3, &chuseok()),
        ["09-15 18:00 skipped"]
    );
}

#[test]
fn a_weekly_time_in_a_gap_that_ends_at_midnight_still_fires() {
    let saturdays = calendar("30 23 * * SAT", "America/Nuuk", OnDaysOff::Run);
    assert_eq!(
        preview(&saturdays, "2027-03-25", 2, &DaysOff::default()),
        ["03-28 00:00", "04-03 23:30"]
    );
}

#[test]
fn a_daily_job_fires_once_on_both_daylight_saving_days_in_every_zone() {
    let day = TimeDelta::days(1);
    let mut changes = 0;
    let crons: Vec<Cron> = (0..5)
        .chain(22..24)
        .map(|hour| format!("30 {hour} * * *").parse().unwrap())
        .collect();
    for zone in Zone::all_names()
        .iter()
        .map(|name| name.parse::<Zone>().unwrap())
    {
        let days = (0..365).map(|n| "2027-01-01T12:00:00Z".parse::<Time>().unwrap() + day * n);
        for eve in
            days.filter(|noon| zone.local(*noon).offset() != zone.local(*noon + day).offset())
        {
            changes += 1;
            let from = zone.start_of(zone.date(eve) - day);
            let to = zone.start_of(zone.date(eve) + day * 4);
            for cron in &crons {
                let daily = Calendar {
                    timing: Timing::Cron(cron.clone()),
                    zone: zone.clone(),
                    on_days_off: OnDaysOff::Run,
                };
                let times = firings(&daily, from, to, &DaysOff::default());
                assert_eq!(times.len(), 5, "{daily:?}: {times:?}");
                assert!(
                    times
                        .windows(2)
                        .all(|pair| (22..=26).contains(&(pair[1] - pair[0]).num_hours())),
                    "{daily:?}"
                );
            }
        }
    }
    assert!(changes > 300, "only {changes} changes of the clocks");
}

/// A schedule as sets of numbers, which the oracle reads without a cron library.
struct Sets {
    minutes: Vec<u32>,
    /// `None` is `*`, which makes it an interval.
    hours: Option<Vec<u32>>,
    weekdays: Vec<u32>,
}

impl Sets {
    fn random(rng: &mut StdRng) -> Self {
        let is_interval = rng.random_bool(0.2);
        let mut some = |all: &[u32]| {
            let count = rng.random_range(1..=3);
            all.sample(rng, count).copied().collect::<Vec<_>>()
        };
        let hours = (!is_interval).then(|| some(&[0, 1, 2, 3, 9, 23]));
        Self {
            minutes: some(&[0, 15, 30, 45]),
            hours,
            weekdays: some(&[0, 1, 2, 3, 4, 5, 6]),
        }
    }

    fn expression(&self) -> String {
        let list = |values: &Vec<u32>| {
            values
                .iter()
                .map(u32::to_string)
                .collect::<Vec<_>>()
                .join(",")
        };
        format!(
            "{} {} * * {}",
            list(&self.minutes),
            self.hours.as_ref().map_or("*".into(), list),
            list(&self.weekdays)
        )
    }

    /// Watches the zone's clock, quarter of an hour by quarter of an hour.
    fn oracle(
        &self,
        calendar: &Calendar,
        start: Time,
        days: i32,
        days_off: &DaysOff,
    ) -> BTreeSet<Time> {
        let step = TimeDelta::minutes(15);
        let clock: Vec<_> = (0..days * 96)
            .map(|n| start + step * n)
            .map(|at| (at, calendar.zone.local(at).naive_local()))
            .collect();
        let first_reaching = |wall| {
            clock
                .iter()
                .find(|(_, shown)| *shown >= wall)
                .map(|(at, _)| *at)
        };
        let walls = (0..days * 96)
            .map(|n| clock[0].1 + step * n)
            .filter(|wall| {
                self.minutes.contains(&wall.minute())
                    && self
                        .hours
                        .as_ref()
                        .is_none_or(|hours| hours.contains(&wall.hour()))
                    && self
                        .weekdays
                        .contains(&wall.weekday().num_days_from_sunday())
            });
        let mut times = BTreeSet::new();
        for wall in walls {
            match (days_off.contains(wall.date()), calendar.on_days_off) {
                (true, OnDaysOff::Skip) => {}
                (true, OnDaysOff::Move) => {
                    let day = wall
                        .date()
                        .iter_days()
                        .find(|day| days_off.is_working_day(*day))
                        .unwrap();
                    times.extend(first_reaching(day.and_time(wall.time())));
                }
                _ if self.hours.is_some() => times.extend(first_reaching(wall)),
                _ => times.extend(
                    clock
                        .iter()
                        .filter(|(_, shown)| *shown == wall)
                        .map(|(at, _)| *at),
                ),
            }
        }
        times
    }
}

#[test]
fn no_time_is_skipped_or_repeated_from_any_starting_point() {
    // Each fortnight holds a change of the clocks; Cairo's fall on working days.
    let fortnights = [
        ("Asia/Kathmandu", "2027-09-08"),
        ("Europe/Berlin", "2027-03-21"),
        ("America/New_York", "2027-10-31"),
        ("Australia/Lord_Howe", "2027-03-28"),
        ("America/Santiago", "2027-08-29"),
        ("America/Nuuk", "2027-03-21"),
        ("America/Nuuk", "2027-10-24"),
        ("Africa/Cairo", "2027-04-23"),
        ("Africa/Cairo", "2027-10-22"),
    ];
    for seed in 0..600 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let sets = Sets::random(rng);
        let (zone, first_day) = fortnights.choose(rng).unwrap();
        let rule = *[
            OnDaysOff::Run,
            OnDaysOff::Skip,
            OnDaysOff::Move,
            OnDaysOff::Move,
        ]
        .choose(rng)
        .unwrap();
        let calendar = calendar(&sets.expression(), zone, rule);
        let start = calendar.zone.parse_time(first_day).unwrap();
        let days_off = calendar
            .zone
            .date(start)
            .iter_days()
            .take(12)
            .filter(|_| rng.random_bool(0.4))
            .collect();

        let mut expected = sets.oracle(&calendar, start, 17, &days_off);
        let end = start + TimeDelta::days(16);
        expected.retain(|at| *at <= end);
        assert_eq!(
            firings(&calendar, start - SECOND, end, &days_off),
            Vec::from_iter(expected.clone()),
            "seed {seed}"
        );
        for _ in 0..30 {
            let after = start + TimeDelta::milliseconds(rng.random_range(0..14 * 86_400_000));
            let next = calendar
                .next_after(after, &days_off)
                .filter(|at| *at <= end);
            assert_eq!(
                next,
                expected.iter().copied().find(|at| *at > after),
                "seed {seed}, after {after}"
            );
        }
    }
}
