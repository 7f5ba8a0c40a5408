//! Claimants who double-click, and who ask any pod again until they have an answer.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use futures::future::join_all;
use parking_lot::Mutex;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::{sync::Semaphore, task::JoinSet, time::sleep};

use super::checker::{self, Heard, Said};
use crate::support::{Api, Value};

const AT_ONCE: usize = 128;
const GIVES_UP_AFTER: Duration = Duration::from_secs(40);

pub struct Crowd {
    pub shared: Arc<Shared>,
    pub people: usize,
    claiming: JoinSet<()>,
    random: StdRng,
}

pub struct Shared {
    drop: String,
    pub pods: Mutex<Vec<Api>>,
    pub heard: Mutex<Vec<Heard>>,
    pub requests: AtomicUsize,
    pub pending: AtomicUsize,
    pub broken: AtomicUsize,
    seats: Semaphore,
}

/// `TEST_SEED` gives another order and timing of claims and faults.
pub fn seed() -> u64 {
    std::env::var("TEST_SEED").map_or(1, |seed| seed.parse().unwrap())
}

impl Crowd {
    pub fn new(drop: &str, pods: Vec<Api>) -> Self {
        let shared = Shared {
            drop: drop.to_owned(),
            pods: pods.into(),
            heard: Mutex::default(),
            requests: 0.into(),
            pending: 0.into(),
            broken: 0.into(),
            seats: Semaphore::new(AT_ONCE),
        };
        Self {
            shared: shared.into(),
            people: 0,
            claiming: JoinSet::new(),
            random: StdRng::seed_from_u64(seed()),
        }
    }

    /// Sends in more people, each at some moment within `spread`.
    pub fn arrive(&mut self, people: usize, spread: Duration) {
        for number in self.people..self.people + people {
            let shared = self.shared.clone();
            let user = format!("user-{number}");
            let delay = spread.mul_f64(self.random.random());
            let pod = self.random.random_range(0..2_usize);
            let clicks = if self.random.random_bool(0.3) { 2 } else { 1 };
            self.claiming.spawn(async move {
                sleep(delay).await;
                join_all((0..clicks).map(|click| shared.claim(&user, pod + click))).await;
            });
        }
        self.people += people;
    }

    pub async fn is_answered(&mut self) {
        std::mem::take(&mut self.claiming).join_all().await;
    }

    /// Has everyone who was told "won" ask once more, and returns all that was heard.
    pub async fn finish(&mut self) -> Vec<Heard> {
        self.is_answered().await;
        let so_far = self.shared.heard.lock().clone();
        join_all(
            checker::told_won(&so_far)
                .into_iter()
                .zip(0..)
                .map(|(user, pod)| self.shared.claim(user, pod)),
        )
        .await;
        self.shared.heard.lock().clone()
    }
}

impl Shared {
    async fn claim(&self, user: &str, first_pod: usize) {
        let _seat = self.seats.acquire().await.unwrap();
        let started = Instant::now();
        for pod in first_pod.. {
            let api = Some(self.pods.lock())
                .map(|pods| pods[pod % pods.len()].clone())
                .unwrap();
            let asked_at = Instant::now();
            self.requests.fetch_add(1, Ordering::Relaxed);
            match api.try_claim(&self.drop, user).await {
                Err(_) => self.broken.fetch_add(1, Ordering::Relaxed),
                Ok((202, _)) => self.pending.fetch_add(1, Ordering::Relaxed),
                Ok((status, body)) => {
                    let said = read(status, &body);
                    return self.heard.lock().push(Heard {
                        user: user.into(),
                        said,
                        asked_at,
                        heard_at: Instant::now(),
                    });
                }
            };
            assert!(
                started.elapsed() < GIVES_UP_AFTER,
                "{user} never got an answer"
            );
            sleep(Duration::from_millis(50)).await;
        }
    }
}

fn read(status: u16, body: &Value) -> Said {
    match (status, body["status"].as_str()) {
        // "duplicate" is how the baseline says that someone has already won.
        (200 | 201, Some("won")) | (409, Some("duplicate")) => Said::Won {
            code: body["code"].as_str().map(Into::into),
            is_new: status == 201,
        },
        (409, Some("sold_out")) => Said::SoldOut,
        _ => Said::Other(format!("{status} {body}")),
    }
}
