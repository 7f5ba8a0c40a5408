//! Putting the view on the screen.
//!
//! Slack keeps whichever view lands last. So after each publish the pod checks that the person's
//! version has not moved, and publishes again if it has. A pod runs one publish a person at a time,
//! and the requests that come meanwhile are merged into the next.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::{Subtab, Tab, state, tabs::Tabs, throttle::Throttle};
use crate::{
    error::{Error, Result, contain_panic},
    ids::UserId,
    slack::SlackError,
    workspace::{
        Ctx, Role, people,
        signals::{HomeState, PublishCause, PublishQueue},
    },
};

const MAX_FAILURES: u32 = 4;
/// The wait after a first failure. It grows with the square of their number.
const FIRST_BACKOFF: Duration = Duration::from_millis(200);
const MAX_RATE_LIMIT_WAIT: Duration = Duration::from_secs(60);

/// Draws and publishes people's Home. A pod has one.
pub struct Publisher {
    ctx: Ctx,
    tabs: Tabs,
    /// The people being published for, each with the publish that is to follow, if any.
    in_progress: Mutex<HashMap<UserId, Option<StateSource>>>,
}

/// How a publish learns the person's place and version.
#[derive(Clone)]
pub(super) enum StateSource {
    Read,
    /// It was read or written a moment ago, which saves a round trip.
    Known(HomeState),
    /// The data changed: count the version up, so that a pod that is publishing older data notices.
    Touch,
}

impl Publisher {
    /// The first tab is where people start.
    pub fn new(ctx: &Ctx, tabs: Vec<Tab>, subtabs: Vec<Subtab>) -> Self {
        Self {
            ctx: ctx.clone(),
            tabs: Tabs { tabs, subtabs },
            in_progress: Mutex::default(),
        }
    }

    /// Serves the queue for as long as the pod runs. It only starts tasks, so one slow person
    /// delays nobody else.
    pub async fn run(self, mut queue: PublishQueue) {
        let ctx = self.ctx.clone();
        let publisher = Arc::new(self);
        let throttle = Arc::new(Throttle::new(ctx, publisher.clone()));
        while let Some(request) = queue.recv().await {
            let _in_span = request.span.enter();
            let source = match request.cause {
                PublishCause::Opened => StateSource::Read,
                PublishCause::Moved(state) => StateSource::Known(state),
                PublishCause::DataChanged => StateSource::Touch,
                PublishCause::DataChangedElsewhere => {
                    throttle.refresh(request.user, request.work);
                    continue;
                }
            };
            publisher.start(request.user, source);
        }
    }

    /// Returns the task that publishes, unless one is already under way for this person.
    pub(super) fn start(
        self: &Arc<Self>,
        user: UserId,
        source: StateSource,
    ) -> Option<JoinHandle<()>> {
        match self.in_progress.lock().entry(user.clone()) {
            Entry::Occupied(mut next) => {
                // A waiting `Touch` must not be lost, and it reads the latest state anyway.
                if !matches!(next.get(), Some(StateSource::Touch)) {
                    next.insert(Some(source));
                }
                return None;
            }
            Entry::Vacant(idle) => idle.insert(None),
        };
        let publishing = self.clone().publish_until_current(user, source);
        Some(self.ctx.spawn("publish Home", publishing))
    }

    async fn publish_until_current(
        self: Arc<Self>,
        user: UserId,
        mut source: StateSource,
    ) -> Result<()> {
        let mut failures = 0;
        loop {
            let source_of_retry = match source {
                StateSource::Touch => StateSource::Touch,
                _ => StateSource::Read,
            };
            let outcome = contain_panic(self.publish(&user, source)).await;
            let repeat = match &outcome {
                Ok(newer_state) => newer_state.clone().map(StateSource::Known),
                Err(error) => {
                    failures += 1;
                    let may_retry = self.back_off(error, failures).await;
                    may_retry.then_some(source_of_retry)
                }
            };
            match self.next_or_finish(&user, repeat) {
                Some(next) => source = next,
                None => return outcome.map(drop),
            }
        }
    }

    /// The publish that was asked for meanwhile, or else `repeat`. With neither, the person becomes
    /// idle under the same lock, so that no request can slip in between.
    fn next_or_finish(&self, user: &UserId, repeat: Option<StateSource>) -> Option<StateSource> {
        let mut in_progress = self.in_progress.lock();
        let next = in_progress.get_mut(user).and_then(Option::take).or(repeat);
        if next.is_none() {
            in_progress.remove(user);
        }
        next
    }

    /// Waits until it is time to try again. Returns `false` if that would not help, or if the
    /// pod stops.
    async fn back_off(&self, error: &Error, failures: u32) -> bool {
        if failures >= MAX_FAILURES {
            return false;
        }
        let wait = match error.cause::<SlackError>() {
            Some(SlackError::RateLimited(wait)) => MAX_RATE_LIMIT_WAIT.min(*wait),
            Some(SlackError::Unknown(_) | SlackError::Unavailable(_)) => {
                FIRST_BACKOFF * failures.pow(2)
            }
            Some(SlackError::AppRefused(_) | SlackError::Rejected(_)) | None => return false,
        };
        let sleep = tokio::time::sleep(wait);
        self.ctx.stopping.run_until_cancelled(sleep).await.is_some()
    }

    /// Returns the person's state if it moved while the view was on its way.
    async fn publish(&self, user: &UserId, source: StateSource) -> Result<Option<HomeState>> {
        let ctx = &self.ctx;
        let (shown, person) = tokio::join!(source.resolve(ctx, user), people::find(ctx, user));
        // Without their state, the first tab is better than nothing.
        let shown = shown.unwrap_or_default();
        let person = person?;
        if person.role == Role::Outsider {
            return Ok(None);
        }
        let view = self.tabs.draw(ctx, person, &shown.place).await;
        ctx.slack.publish_home(user, view).await?;
        let latest = state::read(ctx, user).await.ok();
        Ok(latest.filter(|latest| *latest != shown))
    }
}

impl StateSource {
    async fn resolve(self, ctx: &Ctx, user: &UserId) -> Result<HomeState> {
        match self {
            Self::Read => state::read(ctx, user).await,
            Self::Known(state) => Ok(state),
            Self::Touch => state::touch(ctx, user).await,
        }
    }
}
