//! The faults.

use std::{
    collections::BTreeMap,
    fmt,
    ops::Range,
    time::{Duration, Instant},
};

use nix::sys::signal::Signal::{SIGCONT, SIGSTOP};
use rand::{RngExt, rngs::StdRng, seq::SliceRandom};
use tilbot::{clock::Time, db::Db, sim::Gate};
use tokio::time::sleep;

use super::{
    cluster::{Cluster, PODS},
    steps::{self, Step, catch},
};
use crate::support::{Events, Failure, Fault, TimeDelta, eventually, sql};

const POST: &str = "chat.postMessage";
/// By then another pod has reconciled it and sent again.
const LATE: Duration = Duration::from_secs(28);

#[derive(Clone, Copy, Debug)]
enum Blow {
    /// `kill -9` once the step's statement is with the database.
    KillAfter(Step),
    /// `kill -9`, and the step's statement is lost.
    KillBefore(Step),
    KillBeforeSlackHasIt,
    KillAfterSlackHasIt,
    /// Slack acts on the dead pod's call after another has sent the message again.
    KillAndSlackActsLate,
    FreezeBriefly(Step),
    /// The pod lives, and never hears what became of the statement.
    CutConnections(Step),
    CutOffOnePod,
    RestartPostgres,
    CrashPostgres,
    FailOver,
    FlushRedis,
    StopRedis,
}

const ROUND: [Blow; 21] = [
    Blow::KillAfter(Step::InsertRun),
    Blow::KillAfter(Step::MoveSchedule),
    Blow::KillAfter(Step::CommitClaim),
    Blow::KillAfter(Step::StartRun),
    Blow::KillBefore(Step::QueueMessage),
    Blow::KillAfter(Step::QueueMessage),
    Blow::KillAfter(Step::LeaseMessage),
    Blow::KillBeforeSlackHasIt,
    Blow::KillAfterSlackHasIt,
    Blow::KillAndSlackActsLate,
    Blow::KillBefore(Step::RecordSent),
    Blow::FreezeBriefly(Step::InsertRun),
    Blow::CutConnections(Step::CommitClaim),
    Blow::CutConnections(Step::QueueMessage),
    Blow::CutConnections(Step::RecordSent),
    Blow::CutOffOnePod,
    Blow::RestartPostgres,
    Blow::CrashPostgres,
    Blow::FailOver,
    Blow::FlushRedis,
    Blow::StopRedis,
];

pub struct Mayhem {
    pub cluster: Cluster,
    random: StdRng,
    rounds: u32,
    /// Calls that Slack is sitting on, and since when.
    held: Vec<(Instant, Gate)>,
}

impl Mayhem {
    pub fn new(cluster: Cluster, random: StdRng) -> Self {
        Self {
            cluster,
            random,
            rounds: 0,
            held: Vec::new(),
        }
    }

    fn db(&self) -> &Db {
        &self.cluster.world.ctx.db
    }

    pub async fn runs_succeeded(&self) -> u64 {
        let posts = sql!(
            "SELECT count(*) FROM runs JOIN schedules ON schedules.id = schedule WHERE status = 'succeeded' AND job = 'post'"
        );
        self.cluster.world.count(posts).await.unsigned_abs()
    }

    /// At one instant, one pod freezes in mid-send while it holds runs, one freezes inside the
    /// claim's transaction, and the third dies with messages leased. Returns how long its
    /// successor takes to deliver all that was due.
    pub async fn freeze_two_and_kill_the_third(&mut self) -> Duration {
        let mut gate = self.cluster.world.slack.on(POST).hold_before_effect();
        let db = self.db();
        let sender = steps::sender_of(db, &*gate.arrived().await).await;
        let starting = catch(db, Step::StartRun, Some(&sender)).await;
        let mut others: Vec<_> = PODS
            .iter()
            .map(|(name, _)| *name)
            .filter(|name| *name != sender)
            .collect();
        // Each pod is caught before the step that it waits at has starved the next of work.
        let leasing = loop {
            let caught = catch(db, Step::LeaseMessage, None).await;
            if others.contains(&caught.pod.as_str()) {
                break caught;
            }
            caught.release().await;
        };
        others.retain(|name| *name != leasing.pod);
        let claimer = others[0];
        let dying = leasing.pod.clone();
        let claiming = catch(db, Step::MoveSchedule, Some(claimer)).await;

        let since = Instant::now();
        let due_by = self.cluster.world.now();
        let frozen = [sender.as_str(), claimer];
        frozen
            .iter()
            .for_each(|name| self.cluster.pod(name).signal(SIGSTOP));
        self.cluster.kill(&dying).await;
        for caught in [starting, leasing, claiming] {
            caught.release().await;
        }
        self.cluster.start_again(&dying).await;
        let undone = sql!(
            "SELECT (SELECT count(*) FROM schedules WHERE next_at <= $1) + count(*) FROM runs
             WHERE scheduled_for <= $1 AND (status IN ('pending', 'running') OR id IN (
                 SELECT run FROM outbox WHERE state IN ('queued', 'sending', 'unsure')))",
            due_by
        );
        while self.cluster.world.count(undone.clone()).await > 0 && since.elapsed() < LATE * 2 {
            sleep(Duration::from_millis(100)).await;
        }
        let takeover = since.elapsed();
        gate.release().await;
        frozen
            .iter()
            .for_each(|name| self.cluster.pod(name).signal(SIGCONT));
        takeover
    }

    /// The replica knows of messages that wait, but not that they were then sent, nor of the runs
    /// that followed. Returns the time that is lost.
    pub async fn fail_over_to_a_replica_that_lags(&mut self) -> Range<Time> {
        let slack = self.cluster.world.slack.clone();
        slack.set_events(Events::Drop);
        let mut replica = self.cluster.postgres.standby().await;
        slack
            .on(POST)
            .always()
            .inject(Fault::Fail(Failure::Error("service_unavailable")));
        sleep(Duration::from_secs(1)).await;
        let since = tilbot::clock::Time(slack.now());
        replica.stop().await;
        slack.heal();
        sleep(Duration::from_secs(3)).await;
        self.cluster.postgres.fail_over_to(replica).await;
        let until = tilbot::clock::Time(slack.now());
        self.cluster.follow_postgres().await;
        let since_then = sql!(
            "SELECT count(*) FROM runs WHERE status = 'succeeded' AND scheduled_for > $1",
            tilbot::clock::Time(slack.now())
        );
        eventually("schedules run again", async || {
            (self.cluster.world.count(since_then.clone()).await > 0).then_some(())
        })
        .await;
        since..until
    }

    /// Every fault once, in the seed's order, while Slack misbehaves.
    pub async fn round(&mut self) {
        self.rounds += 1;
        // The bot's own message events settle most doubts, so every other round does without.
        self.cluster
            .world
            .slack
            .set_events(if self.rounds % 2 == 1 {
                Events::Drop
            } else {
                Events::Deliver
            });
        self.spoil_calls();
        let mut blows = ROUND;
        blows.shuffle(&mut self.random);
        for blow in blows {
            self.strike(blow).await;
            self.let_slack_act(LATE).await;
            sleep(Duration::from_millis(self.random.random_range(0..400))).await;
        }
        self.cluster.world.slack.heal();
    }

    fn spoil_calls(&mut self) {
        let spoilers = [
            (POST, 0.005, Fault::LoseReply(Failure::Disconnect)),
            (POST, 0.005, Fault::LoseReply(Failure::Status(504))),
            (
                POST,
                0.005,
                Fault::LoseReply(Failure::Error("internal_error")),
            ),
            (POST, 0.005, Fault::Fail(Failure::Status(503))),
            (POST, 0.005, Fault::AnswerLate(Duration::from_secs(12))),
            (POST, 0.005, Fault::ActLate(Duration::from_secs(2))),
            (POST, 0.002, Fault::Fail(Failure::RateLimited(1))),
            (
                "conversations.history",
                0.03,
                Fault::Fail(Failure::Status(500)),
            ),
            (
                "conversations.history",
                0.01,
                Fault::Fail(Failure::RateLimited(1)),
            ),
            ("chat.delete", 0.2, Fault::LoseReply(Failure::Disconnect)),
        ];
        for (method, chance, fault) in spoilers {
            self.cluster
                .world
                .slack
                .on(method)
                .randomly(chance, self.random.random())
                .inject(fault);
        }
    }

    async fn strike(&mut self, blow: Blow) {
        let a_while = Duration::from_millis(self.random.random_range(500..1500));
        match blow {
            Blow::KillAfter(step) | Blow::KillBefore(step) => {
                let caught = catch(self.db(), step, None).await;
                let pod = caught.pod.clone();
                self.cluster.kill(&pod).await;
                if matches!(blow, Blow::KillAfter(_)) {
                    caught.release().await
                } else {
                    caught.abort().await
                }
                self.cluster.start_again(&pod).await;
            }
            Blow::KillBeforeSlackHasIt | Blow::KillAfterSlackHasIt | Blow::KillAndSlackActsLate => {
                let calls = self.cluster.world.slack.on(POST);
                let has_it = matches!(blow, Blow::KillAfterSlackHasIt);
                let mut gate = if has_it {
                    calls.hold_after_effect()
                } else {
                    calls.hold_before_effect()
                };
                let pod = steps::sender_of(self.db(), &*gate.arrived().await).await;
                self.cluster.kill(&pod).await;
                self.held.extend(
                    matches!(blow, Blow::KillAndSlackActsLate).then_some((Instant::now(), gate)),
                );
                self.cluster.start_again(&pod).await;
            }
            Blow::FreezeBriefly(step) => {
                let caught = catch(self.db(), step, None).await;
                let pod = self.cluster.pod(&caught.pod);
                pod.signal(SIGSTOP);
                caught.release().await;
                sleep(a_while).await;
                pod.signal(SIGCONT);
            }
            Blow::CutConnections(step) => {
                let caught = catch(self.db(), step, None).await;
                self.cluster.pod(&caught.pod).link.cut();
                caught.release().await;
            }
            Blow::CutOffOnePod => {
                let link = &self.cluster.pods[self.random.random_range(0..PODS.len())].link;
                link.go_down();
                sleep(a_while).await;
                link.heal();
            }
            Blow::RestartPostgres => {
                self.cluster.postgres.restart().await;
                self.cluster.follow_postgres().await;
            }
            Blow::CrashPostgres => {
                self.cluster.postgres.crash().await;
                sleep(a_while).await;
                self.cluster.postgres.start_again().await;
                self.cluster.follow_postgres().await;
            }
            Blow::FailOver => {
                let standby = self.cluster.postgres.synchronous_standby().await;
                sleep(a_while).await;
                self.cluster.postgres.crash().await;
                standby.promote().await;
                self.cluster.postgres = standby;
                self.cluster.follow_postgres().await;
            }
            Blow::FlushRedis => self.cluster.redis.flush().await,
            Blow::StopRedis => {
                self.cluster.redis.crash().await;
                sleep(a_while + Duration::from_secs(1)).await;
                self.cluster.redis.start_again().await;
            }
        }
    }

    async fn let_slack_act(&mut self, after: Duration) {
        let ripe: Vec<_> = self
            .held
            .extract_if(.., |(since, _)| since.elapsed() >= after)
            .collect();
        for (_, gate) in ripe {
            gate.release().await;
        }
    }

    /// Once the schedules are paused: moves the clock past the leases that are left, then on to the
    /// next sweeps.
    pub async fn calm_down(&mut self) {
        let undone = sql!(
            "SELECT (SELECT count(*) FROM runs WHERE status IN ('pending', 'running')) + count(*) FROM outbox
             WHERE op = 'post' AND state IN ('queued', 'sending', 'unsure')"
        );
        self.quiet().await;
        for _ in 0..10 {
            if self.cluster.world.count(undone.clone()).await == 0 {
                break;
            }
            self.cluster.world.jump(TimeDelta::seconds(30)).await;
            self.quiet().await;
        }
        self.let_slack_act(Duration::ZERO).await;
        self.cluster.world.jump(TimeDelta::minutes(30)).await;
        self.quiet().await;
    }

    /// For longer than a pod's tick.
    async fn quiet(&self) {
        self.cluster
            .world
            .slack
            .quiet(Duration::from_millis(1200))
            .await;
    }
}

impl fmt::Display for Mayhem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut spoiled = BTreeMap::<_, u32>::new();
        for call in self.cluster.world.slack.calls() {
            call.fault.into_iter().for_each(|fault| {
                *spoiled
                    .entry((call.method.clone(), format!("{fault:?}")))
                    .or_default() += 1
            });
        }
        write!(f, "rounds of {} faults: {}", ROUND.len(), self.rounds)?;
        spoiled
            .iter()
            .try_for_each(|((method, fault), count)| write!(f, "\n{method} {fault}: {count}"))
    }
}
