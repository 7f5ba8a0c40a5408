//! The scheduler, with jobs that the tests define: catch-up, overlap, retries and fencing.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use tilbot::{
    config::{Config, Purpose},
    error::{Error, Result},
    ids::UserId,
    outbox,
    scheduler::{
        self, Done, Job, Jobs, Plan, Run, Runner, Schedule,
        Status::{self, Failed, Missed, Pending, Running, Succeeded},
        calendar::{OnDaysOff, Timing},
        edit::{self, Change},
        history::{self, Occurrence},
    },
    workspace::{Ctx, Settings},
};
use tokio::sync::{Mutex, mpsc};

use crate::{
    outbox::{operator, post},
    support::{RawSql, TimeDelta, World, eventually, seoul, sql},
};

/// Succeeds at once.
#[derive(Serialize, Deserialize)]
struct Well;

impl Job for Well {
    const NAME: &'static str = "well";
}

/// Hands its run to the test and never ends.
#[derive(Serialize, Deserialize)]
struct Held;

impl Job for Held {
    const NAME: &'static str = "held";
}

/// Fails in the way that the test registers.
#[derive(Serialize, Deserialize)]
struct Ill;

impl Job for Ill {
    const NAME: &'static str = "ill";
}

/// Two schedulers on one database.
struct Schedulers {
    world: World,
    pods: Vec<Ctx>,
    held: Mutex<mpsc::UnboundedReceiver<Run>>,
}

impl Schedulers {
    async fn start() -> Self {
        Self::with(Jobs::default()).await
    }

    async fn with(mut jobs: Jobs) -> Self {
        let world = World::without_pods().await;
        let (hand_over, held) = mpsc::unbounded_channel();
        jobs.register(async |ctx, run: Run, Well| run.finish(&ctx, []).await);
        jobs.register(move |_, run, Held| {
            hand_over.send(run).unwrap();
            std::future::pending()
        });
        let mut pods = Vec::new();
        for env in ["gasan", "pangyo"].map(|name| world.env(name)) {
            let ctx =
                Ctx::open(Config::read(Purpose::Command, &|name| env.get(name).cloned()).unwrap())
                    .await
                    .unwrap();
            tokio::spawn(Runner::new(&ctx, jobs.clone()).run());
            pods.push(ctx);
        }
        Self {
            world,
            pods,
            held: held.into(),
        }
    }

    /// A schedule named like its job.
    async fn add<J: Job>(&self, job: J, cron: &str, catch_up: TimeDelta) {
        edit::add(
            &self.world.ctx,
            &operator(),
            &J::NAME.into(),
            &job,
            &plan(cron, catch_up),
        )
        .await
        .unwrap();
    }

    async fn change(&self, name: &str, change: Change) {
        edit::change(&self.world.ctx, &operator(), &name.into(), change)
            .await
            .unwrap();
    }

    async fn at(&self, local: &str) {
        self.jump(seoul(local) - self.world.now()).await;
    }

    /// Returns once every schedule that came due is claimed.
    async fn jump(&self, by: TimeDelta) {
        self.world.jump(by).await;
        for pod in &self.pods {
            pod.catch_up().await.unwrap();
        }
        let due = sql!("SELECT count(*) FROM schedules WHERE next_at <= :now");
        self.until("nothing is due", async || {
            self.world.count(due.clone()).await == 0
        })
        .await;
    }

    async fn until(&self, what: &str, is_so: impl AsyncFn() -> bool) {
        eventually(what, async || {
            self.pods.iter().for_each(scheduler::wake);
            is_so().await.then_some(())
        })
        .await;
    }

    async fn schedule(&self, name: &str) -> Schedule {
        Schedule::named(&self.world.ctx.db, &name.into())
            .await
            .unwrap()
    }

    /// Oldest first.
    async fn history(&self, name: &str) -> Vec<Occurrence> {
        let newest_first = history::of(&self.world.ctx.db, self.schedule(name).await.id, 100_000)
            .await
            .unwrap();
        newest_first.into_iter().rev().collect()
    }

    /// Waits for this history, and checks that it stays so for some more turns.
    async fn shows(&self, name: &str, statuses: &[Status]) {
        let actual = async || {
            self.history(name)
                .await
                .iter()
                .map(|run| run.status)
                .collect::<Vec<_>>()
        };
        self.until(&format!("{name} shows {statuses:?}"), async || {
            actual().await == statuses
        })
        .await;
        for _ in 0..3 {
            self.pods.iter().for_each(scheduler::wake);
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        assert_eq!(actual().await, statuses);
    }

    async fn next_held(&self) -> Run {
        self.until("a run starts", async || !self.held.lock().await.is_empty())
            .await;
        self.held.lock().await.recv().await.unwrap()
    }

    /// Puts off a held run's lease, as its pod would have done during the time that the test jumps
    /// over.
    async fn keep_leases(&self) {
        let kept = sql!(
            "UPDATE runs SET due_at = :now + $1 WHERE status = 'running'",
            DAY
        );
        self.world.ctx.db.run(kept).await.unwrap();
    }

    async fn finish(&self, run: Run) {
        drop(run.finish(&self.world.ctx, []).await.unwrap());
    }
}

const DAY: TimeDelta = TimeDelta::days(1);

fn plan(cron: &str, catch_up: TimeDelta) -> Plan {
    Plan::new(Timing::Cron(cron.parse().unwrap()), catch_up)
}

#[tokio::test]
async fn after_an_outage_an_occurrence_runs_only_within_its_window() {
    let bot = Schedulers::start().await;
    bot.add(Well, "0 9 * * MON", TimeDelta::hours(12)).await;

    bot.at("2027-01-11 15:00").await;
    bot.shows("well", &[Succeeded]).await;
    bot.at("2027-01-18 21:01").await;
    bot.shows("well", &[Succeeded, Missed]).await;
}

#[tokio::test]
async fn of_a_week_of_occurrences_only_the_latest_runs_and_the_rest_are_recorded() {
    let bot = Schedulers::start().await;
    bot.add(Well, "*/2 * * * *", DAY * 7).await;

    bot.at("2027-01-13 10:00").await;

    bot.shows(
        "well",
        &[vec![Missed; 7 * 24 * 30 - 1], vec![Succeeded]].concat(),
    )
    .await;
}

#[tokio::test]
async fn resuming_or_retiming_fires_nothing_from_the_past() {
    let bot = Schedulers::start().await;
    bot.add(Well, "0 11 * * *", DAY).await;
    bot.change("well", Change::Pause).await;
    bot.at("2027-01-06 11:30").await;

    bot.change("well", Change::Resume).await;
    bot.shows("well", &[]).await;
    bot.change("well", Change::Plan(plan("15 11 * * *", DAY)))
        .await;
    bot.shows("well", &[]).await;

    assert_eq!(
        bot.schedule("well").await.next_at,
        Some(seoul("2027-01-07 11:15"))
    );
}

#[tokio::test]
async fn a_day_declared_off_after_its_occurrence_has_run_moves_nothing() {
    let bot = Schedulers::start().await;
    for (name, cron) in [("morning", "0 11 * * WED"), ("evening", "0 18 * * WED")] {
        let moving = Plan {
            on_days_off: OnDaysOff::Move,
            ..plan(cron, DAY)
        };
        edit::add(&bot.world.ctx, &operator(), &name.into(), &Well, &moving)
            .await
            .unwrap();
    }
    bot.at("2027-01-06 11:05").await;
    bot.shows("morning", &[Succeeded]).await;

    let before = &Settings::default();
    let after = &Settings {
        days_off: ["2027-01-06".parse().unwrap()].into(),
        ..Settings::default()
    };
    let realign = |tx| async move { scheduler::realign(&tx, before, after).await };
    bot.world
        .ctx
        .db
        .transaction("realign", realign)
        .await
        .unwrap();

    assert_eq!(
        bot.schedule("morning").await.next_at,
        Some(seoul("2027-01-13 11:00"))
    );
    assert_eq!(
        bot.schedule("evening").await.next_at,
        Some(seoul("2027-01-07 18:00"))
    );
}

#[tokio::test]
async fn runs_of_one_schedule_never_overlap() {
    let bot = Schedulers::start().await;
    bot.add(Held, "0 11,12 * * *", DAY).await;
    bot.at("2027-01-06 11:00").await;
    let first = bot.next_held().await;
    bot.keep_leases().await;

    edit::run_now(&bot.world.ctx, &operator(), &"held".into(), "a click")
        .await
        .unwrap();
    bot.shows("held", &[Running, Pending]).await;
    bot.finish(first).await;

    bot.shows("held", &[Succeeded, Running]).await;
    let both = sql!("UPDATE runs SET status = 'running'");
    assert!(
        bot.world.ctx.db.run(both).await.is_err(),
        "the database itself refuses an overlap"
    );
}

#[tokio::test]
async fn occurrences_that_piled_up_behind_a_slow_run_do_not_arrive_as_a_flood() {
    let bot = Schedulers::start().await;
    bot.add(Held, "0 * * * *", DAY).await;
    bot.at("2027-01-06 11:00").await;
    let slow = bot.next_held().await;
    for hour in 12..=14 {
        bot.keep_leases().await;
        bot.at(&format!("2027-01-06 {hour}:00")).await;
    }

    bot.finish(slow).await;

    bot.shows("held", &[Succeeded, Missed, Missed, Running])
        .await;
}

#[tokio::test]
async fn a_job_that_fails_or_panics_is_retried_with_backoff_then_failed_and_holds_no_other_up() {
    type Fault = fn() -> Result<Done>;
    let faults: [(Fault, _); 2] = [
        (|| Err(Error::fault("it broke")), "it broke"),
        (|| panic!("on purpose"), "the job panicked"),
    ];
    for (fault, error) in faults {
        let mut jobs = Jobs::default();
        let tries = Arc::new(AtomicUsize::new(0));
        let counted = tries.clone();
        jobs.register(move |_, _, Ill| {
            counted.fetch_add(1, SeqCst);
            async move { fault() }
        });
        let bot = Schedulers::with(jobs).await;
        bot.add(Ill, "0 11 * * *", DAY).await;
        bot.add(Well, "0 11 * * *", DAY).await;
        bot.at("2027-01-06 11:00").await;
        bot.shows("well", &[Succeeded]).await;

        for (done, backoff) in (1..).zip([4, 8, 16, 32, 64, 128]) {
            bot.until("it has been tried", async || tries.load(SeqCst) == done)
                .await;
            bot.shows("ill", &[Pending]).await;
            let waits = sql!(
                "SELECT due_at - started_at FROM runs WHERE status = 'pending' AND failures > 0"
            );
            assert!((backoff * 1000..backoff * 2000).contains(&bot.world.count(waits).await));
            assert_eq!(tries.load(SeqCst), done);
            bot.jump(TimeDelta::seconds(backoff)).await;
        }

        bot.shows("ill", &[Failed]).await;
        assert_eq!(
            (
                tries.load(SeqCst),
                bot.history("ill").await[0].error.as_deref()
            ),
            (7, Some(error))
        );
    }
}

#[tokio::test]
async fn a_run_that_has_been_taken_over_can_no_longer_write() {
    let bot = Schedulers::start().await;
    let ctx = &bot.world.ctx;
    bot.add(Held, "0 11 * * *", DAY).await;
    bot.at("2027-01-06 11:00").await;
    let stale = bot.next_held().await;

    bot.jump(TimeDelta::seconds(21)).await;
    let current = bot.next_held().await;

    let message = || [outbox::enqueue([post(&bot.world.channel("dev"), "stale")])];
    assert!(stale.commit(ctx, message()).await.is_err());
    let nothing = |_| std::future::ready(Ok(()));
    assert!(stale.transaction(ctx, "write", nothing).await.is_err());
    assert!(stale.finish(ctx, message()).await.is_err());
    assert_eq!(
        bot.world.count(sql!("SELECT count(*) FROM outbox")).await,
        0
    );
    bot.finish(current).await;
    bot.shows("held", &[Succeeded]).await;
}

#[tokio::test]
async fn a_corrupt_schedule_stops_only_itself() {
    let bot = Schedulers::start().await;
    let damages = [
        "cron = 'nonsense'",
        "zone = 'Mars/Olympus'",
        "on_days_off = ''",
        "cron = NULL",
        "cron = '* * * * * *', next_at = 0",
    ];
    bot.add(Well, "0 11 * * *", DAY).await;
    for damage in damages {
        edit::add(
            &bot.world.ctx,
            &operator(),
            &damage.into(),
            &Well,
            &plan("0 11 * * *", DAY),
        )
        .await
        .unwrap();
        bot.world
            .ctx
            .db
            .run(sql!(
                "UPDATE schedules SET $1 WHERE name = $2",
                sql!(damage),
                damage
            ))
            .await
            .unwrap();
    }

    bot.at("2027-01-06 11:00").await;

    bot.shows("well", &[Succeeded]).await;
    for damage in damages {
        assert!(bot.schedule(damage).await.broken.is_some(), "{damage}");
    }
}

#[tokio::test]
async fn an_idle_pod_with_a_thousand_schedules_makes_a_few_queries_a_second() {
    let world = World::without_pods().await;
    let yearly = plan("0 9 1 6 *", DAY);
    for number in 0..1000 {
        edit::add(
            &world.ctx,
            &operator(),
            &format!("s{number}").into(),
            &Well,
            &yearly,
        )
        .await
        .unwrap();
    }
    let mut env = world.env("gasan");
    env.insert("TILBOT_LOG".into(), "info,tilbot::db=trace".into());
    let pod = world.spawn_with("gasan", &env).await;
    tokio::time::sleep(Duration::from_secs(1)).await;

    let round_trips = || pod.log().matches("SQL round trip").count() as f64;
    let before = round_trips();
    let started = Instant::now();
    tokio::time::sleep(Duration::from_secs(4)).await;

    let per_second = (round_trips() - before) / started.elapsed().as_secs_f64();
    assert!(
        (1.0..6.0).contains(&per_second),
        "{per_second} queries a second"
    );
}

#[tokio::test]
async fn a_pod_starts_no_more_runs_than_it_has_room_for() {
    let bot = Schedulers::start().await;
    for number in 0..40 {
        let name = format!("held-{number}").into();
        edit::add(
            &bot.world.ctx,
            &operator(),
            &name,
            &Held,
            &plan("0 11 * * *", DAY),
        )
        .await
        .unwrap();
    }
    let running = async || {
        bot.world
            .count(sql!("SELECT count(*) FROM runs WHERE status = 'running'"))
            .await
    };

    bot.at("2027-01-06 11:00").await;

    bot.until("both pods are full", async || running().await >= 32)
        .await;
    bot.shows("held-39", &[Pending]).await;
    let by_pod = sql!("SELECT count(*) FROM runs WHERE status = 'running' GROUP BY region");
    assert_eq!(
        bot.world.ctx.db.values::<i64>(by_pod).await.unwrap(),
        [16, 16]
    );
}

#[tokio::test]
async fn a_run_whose_pod_keeps_stopping_fails_and_doctor_names_it() {
    let bot = Schedulers::start().await;
    bot.add(Held, "0 11 * * *", DAY).await;
    bot.at("2027-01-06 11:00").await;

    for _ in 0..7 {
        bot.until("a pod has the run", async || {
            bot.held.lock().await.try_recv().is_ok()
        })
        .await;
        bot.jump(TimeDelta::seconds(21)).await;
    }

    bot.shows("held", &[Failed]).await;
    assert!(
        bot.world
            .cli(&["doctor"])
            .await
            .stdout
            .contains("schedule held")
    );
}

/// Works for `owner`, and only mentions `about`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Errand {
    owner: UserId,
    about: UserId,
}

impl Job for Errand {
    const NAME: &'static str = "errand";

    fn person(&self) -> Option<&UserId> {
        Some(&self.owner)
    }
}

/// Defers an errand under its owner's id.
async fn defer_errand(world: &World, owner: &str, about: &str) -> Errand {
    let errand = Errand {
        owner: owner.into(),
        about: about.into(),
    };
    let write = scheduler::defer(owner, &errand, world.now() + DAY);
    world.ctx.db.execute("defer", write).await.unwrap();
    errand
}

async fn errand_of(world: &World, owner: &str) -> Option<Errand> {
    scheduler::deferred(&world.ctx.db, owner).await.unwrap()
}

#[tokio::test]
async fn erasure_deletes_a_persons_jobs_and_not_those_that_mention_them() {
    let world = World::without_pods().await;
    let mut jobs = Jobs::default();
    jobs.register(async |ctx, run: Run, _: Errand| run.finish(&ctx, []).await);
    defer_errand(&world, "U1", "U2").await;
    let others = defer_errand(&world, "U2", "U1").await;

    let db = &world.ctx.db;
    let deletion = jobs.deletion_for(db, &"U1".into()).await.unwrap();
    db.execute("erase", deletion).await.unwrap();

    assert_eq!(errand_of(&world, "U1").await, None);
    assert_eq!(errand_of(&world, "U2").await, Some(others));
}

#[tokio::test]
async fn updating_stored_jobs_changes_only_the_chosen_ones() {
    let world = World::without_pods().await;
    defer_errand(&world, "U1", "U7").await;
    defer_errand(&world, "U2", "U7").await;
    let unchanged = defer_errand(&world, "U3", "U8").await;

    let update = |errand: Errand| {
        (errand.about == UserId::from("U7")).then(|| Errand {
            about: "U9".into(),
            ..errand
        })
    };
    scheduler::update_jobs(&world.ctx.db, update).await.unwrap();

    for owner in ["U1", "U2"] {
        assert_eq!(
            errand_of(&world, owner).await.unwrap().about,
            UserId::from("U9")
        );
    }
    assert_eq!(errand_of(&world, "U3").await, Some(unchanged));
}
