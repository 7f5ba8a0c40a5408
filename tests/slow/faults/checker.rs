//! The verdict, from what Slack received and the run history alone. It never reads the outbox.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt,
};

use tilbot::{
    clock::Time,
    scheduler::{
        Schedule, Status,
        history::{self, Occurrence},
    },
};

use super::timetable::{Line, Timetable};
use crate::support::{Message, TimeDelta, World};

/// No pod may conclude that a message did not arrive sooner than this after it was queued.
const EARLIEST_LOOK: TimeDelta = TimeDelta::seconds(24);
const LONGEST_QUEUE: TimeDelta = TimeDelta::minutes(1);

#[derive(Default)]
pub struct Verdict {
    pub delivered: u64,
    pub missed: u64,
    /// Sent before a failover, and run again after it.
    pub found_again: u64,
    pub late_copies_deleted: u64,
    pub regions: BTreeSet<String>,
    duplicates: Vec<String>,
    losses: Vec<String>,
    unaccounted: Vec<String>,
    /// Early, out of order or overlapping.
    untimely: Vec<String>,
}

struct Copy {
    arrived: Time,
    stands: bool,
    message: Message,
}

struct Checker {
    /// By the key in their metadata, oldest first.
    copies: BTreeMap<String, Vec<Copy>>,
    /// When the history of each channel was read.
    history_reads: HashMap<String, Vec<Time>>,
    verdict: Verdict,
}

pub async fn check(world: &World, timetable: &Timetable) -> Verdict {
    let mut checker = Checker::reading(world);
    for line in &timetable.lines {
        let schedule = Schedule::named(&world.ctx.db, &line.name.as_str().into())
            .await
            .unwrap();
        let mut history = history::of(&world.ctx.db, schedule.id, i64::MAX)
            .await
            .unwrap();
        history.reverse();
        checker.check_completeness(line, &history, timetable);
        checker.check_deliveries(line, &history, timetable);
    }
    let strays = checker
        .copies
        .keys()
        .map(|key| format!("{key:?} is in Slack, but no run succeeded for it"));
    checker.verdict.unaccounted.extend(strays);
    checker.verdict
}

impl Checker {
    fn reading(world: &World) -> Self {
        let mut copies = BTreeMap::<_, Vec<_>>::new();
        let standing = world
            .slack
            .bot_messages()
            .into_iter()
            .map(|message| (message, true));
        for (message, stands) in standing.chain(
            world
                .slack
                .deleted_messages()
                .into_iter()
                .map(|it| (it, false)),
        ) {
            let key = message.json()["metadata"]["event_payload"]["key"]
                .as_str()
                .unwrap_or_default()
                .to_owned();
            let micros = message.ts().to_string().replace('.', "").parse().unwrap();
            let arrived = Time::from_timestamp_micros(micros).unwrap();
            copies.entry(key).or_default().push(Copy {
                arrived,
                stands,
                message,
            });
        }
        copies
            .values_mut()
            .for_each(|copies| copies.sort_by_key(|copy| copy.arrived));
        let mut history_reads = HashMap::<_, Vec<_>>::new();
        for call in world
            .slack
            .calls_to("conversations.history")
            .iter()
            .filter(|call| call.error.is_none())
        {
            history_reads
                .entry(call.args["channel"].as_str().unwrap().to_owned())
                .or_default()
                .push(call.time.into());
        }
        Self {
            copies,
            history_reads,
            verdict: Verdict::default(),
        }
    }

    /// The history holds every time that was due, and no other.
    fn check_completeness(&mut self, line: &Line, history: &[Occurrence], timetable: &Timetable) {
        let recorded: BTreeSet<i64> = history
            .iter()
            .map(|run| run.scheduled_for.timestamp_millis())
            .collect();
        let seconds = timetable.begun.timestamp() + 1..=timetable.ended.timestamp();
        let absent = seconds
            .map(|second| second * 1000)
            .filter(|at| line.is_due_at(*at) && !recorded.contains(at));
        let invented = recorded.iter().copied().filter(|at| !line.is_due_at(*at));
        self.verdict
            .unaccounted
            .extend(absent.map(|at| format!("{} has no run for {at}", line.name)));
        self.verdict
            .unaccounted
            .extend(invented.map(|at| format!("{} was not due at {at}", line.name)));
    }

    fn check_deliveries(&mut self, line: &Line, history: &[Occurrence], timetable: &Timetable) {
        let mut seen = BTreeSet::new();
        let mut last_finish = None;
        let mut last_arrival = None;
        for run in history {
            let key = format!(
                "run:{}:{}:post",
                line.name,
                run.scheduled_for.timestamp_millis()
            );
            if !seen.insert(run.scheduled_for) {
                self.verdict
                    .duplicates
                    .push(format!("{key} has a second run"));
                continue;
            }
            match run.status {
                Status::Succeeded => {
                    let Some(arrived) = self.check_copies(&key, line, run) else {
                        continue;
                    };
                    if arrived < run.scheduled_for
                        || Some(arrived) < last_arrival
                        || run.started_at < last_finish
                    {
                        self.verdict
                            .untimely
                            .push(format!("{key} arrived at {arrived}: {run:?}"));
                    }
                    let is_repeat = timetable
                        .forgotten
                        .as_ref()
                        .is_some_and(|lost| arrived < lost.end && run.started_at > Some(lost.end));
                    self.verdict.found_again += u64::from(is_repeat);
                    (last_arrival, last_finish) = (Some(arrived), run.finished_at);
                    self.verdict.regions.extend(run.region.clone());
                }
                Status::Missed if had_to_be_missed(line, run, timetable) => {
                    self.verdict.missed += 1;
                    // It may have run in the time that is lost. A second copy would still be left
                    // as a stray.
                    let lost = timetable.forgotten.as_ref();
                    let ran_then = |copies: &Vec<Copy>| {
                        copies.len() == 1
                            && lost.is_some_and(|lost| lost.contains(&copies[0].arrived))
                    };
                    if self.copies.get(&key).is_some_and(ran_then) {
                        self.copies.remove(&key);
                    }
                }
                _ => self
                    .verdict
                    .losses
                    .push(format!("{key} did not run: {run:?}")),
            }
        }
    }

    /// Returns when the copy that stands arrived.
    fn check_copies(&mut self, key: &str, line: &Line, run: &Occurrence) -> Option<Time> {
        let mut copies = self.copies.remove(key).unwrap_or_default();
        copies.retain(|copy| {
            copy.message.channel().id() == line.channel.id()
                && copy.message.text().contains(&line.name)
        });
        let standing: Vec<Time> = copies
            .iter()
            .filter(|copy| copy.stands)
            .map(|copy| copy.arrived)
            .collect();
        // Deleting a second copy excuses it only if reconciling, after the settling time, could not
        // have seen the first.
        let was_late = || {
            let in_vain = run.finished_at.unwrap() + EARLIEST_LOOK
                ..=copies[0].arrived + TimeDelta::milliseconds(1);
            self.history_reads
                .get(&line.channel.id().to_string())
                .into_iter()
                .flatten()
                .any(|read| in_vain.contains(read))
        };
        if standing.len() > 1 || (copies.len() > 1 && !was_late()) {
            let arrivals: Vec<_> = copies
                .iter()
                .map(|copy| (copy.arrived, copy.stands))
                .collect();
            self.verdict
                .duplicates
                .push(format!("{key} arrived as {arrivals:?}"));
        } else if standing.is_empty() {
            self.verdict
                .losses
                .push(format!("{key} succeeded and is not in Slack: {run:?}"));
        } else {
            self.verdict.delivered += 1;
            self.verdict.late_copies_deleted += copies.len() as u64 - 1;
        }
        standing.first().copied()
    }
}

/// The next occurrence was due before any pod could claim or start this one, or the suite had
/// paused the schedule.
fn had_to_be_missed(line: &Line, run: &Occurrence, timetable: &Timetable) -> bool {
    run.claimed_at - run.scheduled_for >= TimeDelta::seconds(line.period)
        || run
            .started_at
            .is_some_and(|started| started - run.scheduled_for > LONGEST_QUEUE)
        || run.claimed_at >= timetable.ended
}

impl Verdict {
    fn violations(&self) -> [(&str, &Vec<String>); 4] {
        [
            ("duplicates", &self.duplicates),
            ("lost", &self.losses),
            ("unaccounted for", &self.unaccounted),
            ("early, out of order or overlapping", &self.untimely),
        ]
    }

    pub fn is_clean(&self) -> bool {
        self.violations().iter().all(|(_, cases)| cases.is_empty())
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "delivered once: {}\nrecorded as missed: {}",
            self.delivered, self.missed
        )?;
        writeln!(f, "late copies deleted: {}", self.late_copies_deleted)?;
        writeln!(f, "found again after a failover: {}", self.found_again)?;
        for (kind, cases) in self.violations() {
            writeln!(f, "{kind}: {}", cases.len())?;
            cases
                .iter()
                .take(3)
                .try_for_each(|case| writeln!(f, "  {case}"))?;
        }
        Ok(())
    }
}
