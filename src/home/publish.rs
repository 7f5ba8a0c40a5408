//! Putting the view on the screen.
//!
//! Slack keeps whichever view lands last. So after each publish the pod checks that the person's
//! version has not moved, and publishes again if it has. A pod runs one publish a person at a time,
//! and requests that come meanwhile share the next.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::OnceLock,
    time::Duration,
};

use parking_lot::Mutex;
use slack_morphism::prelude::*;
use tokio::{sync::Semaphore, task::JoinHandle, time::Instant};
use tokio_util::task::task_tracker::TaskTrackerToken;
use tracing::Instrument;

use super::{
    Tab,
    state::{self, HomeState, Place},
};
use crate::{
    error::{Error, Result},
    ids::UserId,
    slack::{SlackError, blocks},
    t,
    workspace::{Ctx, Person, Role, people},
};

const MOST_FAILURES: u32 = 4;
const REST: Duration = Duration::from_secs(1);
const UNHURRIED_AT_ONCE: usize = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Publisher {
    pub tabs: OnceLock<Vec<Tab>>,
    /// The people being published for, each with what has been asked since that began.
    busy: Mutex<HashMap<UserId, Option<Wish>>>,
}

struct Unhurried {
    /// The people who just had a refresh or are due one. A stopping pod waits for the token of
    /// those who are due.
    due: Mutex<HashMap<UserId, Option<TaskTrackerToken>>>,
    turns: Semaphore,
}

impl Default for Unhurried {
    fn default() -> Self {
        Self {
            due: Mutex::default(),
            turns: Semaphore::new(UNHURRIED_AT_ONCE),
        }
    }
}

#[derive(Default)]
struct Wish {
    data_changed: bool,
    /// Saves reading it again.
    known: Option<HomeState>,
}

/// Redraws a person's Home after a committed change to what it shows. Returns at once.
pub fn refresh(ctx: &Ctx, user: &UserId) {
    request(
        ctx,
        user,
        Wish {
            data_changed: true,
            known: None,
        },
    );
}

/// Like [`refresh`], for a change made away from Home, where nobody is watching: a run of them is
/// shown once a second, and a crowd's take turns, so that they do not slow the writes that people
/// are waiting for.
pub fn refresh_unhurried(ctx: &Ctx, user: &UserId) {
    let unhurried = ctx.part::<Unhurried>();
    if unhurried
        .due
        .lock()
        .insert(user.clone(), Some(ctx.work.token()))
        .is_some()
    {
        return;
    }
    let (ctx, user) = (ctx.clone(), user.clone());
    let take_turns = async move {
        loop {
            let turn = ctx
                .stopping
                .run_until_cancelled(unhurried.turns.acquire())
                .await;
            let token = unhurried.due.lock().insert(user.clone(), None);
            let rested = Instant::now() + REST;
            if let Some(publishing) = request(
                &ctx,
                &user,
                Wish {
                    data_changed: true,
                    known: None,
                },
            ) {
                tokio::time::timeout_at(rested, publishing).await.ok();
            }
            drop((turn, token));
            ctx.stopping
                .run_until_cancelled(tokio::time::sleep_until(rested))
                .await;
            let mut due = unhurried.due.lock();
            if due[&user].is_none() {
                due.remove(&user);
                return;
            }
        }
    };
    tokio::spawn(take_turns.in_current_span());
}

pub(super) fn draw(ctx: &Ctx, user: &UserId, known: Option<HomeState>) {
    request(
        ctx,
        user,
        Wish {
            data_changed: false,
            known,
        },
    );
}

/// Returns the task that publishes, unless one is already under way.
fn request(ctx: &Ctx, user: &UserId, wish: Wish) -> Option<JoinHandle<()>> {
    let publisher = ctx.part::<Publisher>();
    // A command draws nothing: Home is drawn afresh whenever it is opened.
    publisher.tabs.get()?;
    match publisher.busy.lock().entry(user.clone()) {
        Entry::Occupied(mut busy) => {
            let data_changed = wish.data_changed
                || busy
                    .get()
                    .as_ref()
                    .is_some_and(|earlier| earlier.data_changed);
            busy.insert(Some(Wish {
                data_changed,
                ..wish
            }));
            None
        }
        Entry::Vacant(idle) => {
            idle.insert(None);
            Some(ctx.spawn(
                "publish Home",
                keep_current(ctx.clone(), user.clone(), wish),
            ))
        }
    }
}

async fn keep_current(ctx: Ctx, user: UserId, mut wish: Wish) -> Result<()> {
    let publisher = ctx.part::<Publisher>();
    let mut failures = 0;
    loop {
        let data_changed = wish.data_changed;
        let published = futures::FutureExt::catch_unwind(std::panic::AssertUnwindSafe(publish(
            &ctx, &publisher, &user, wish,
        )));
        let outcome = published
            .await
            .unwrap_or_else(|_| Err(Error::fault("a tab panicked")));
        let again = match &outcome {
            Ok(moved) => moved.clone().map(|state| Wish {
                data_changed: false,
                known: Some(state),
            }),
            Err(error) => {
                failures += 1;
                let wait = retry_after(error, failures).filter(|_| failures < MOST_FAILURES);
                let waited = match wait {
                    Some(wait) => {
                        ctx.stopping
                            .run_until_cancelled(tokio::time::sleep(wait))
                            .await
                    }
                    None => None,
                };
                waited.map(|()| Wish {
                    data_changed,
                    known: None,
                })
            }
        };
        let mut busy = publisher.busy.lock();
        match busy.get_mut(&user).and_then(Option::take).or(again) {
            Some(next) => wish = next,
            None => {
                busy.remove(&user);
                return outcome.map(drop);
            }
        }
    }
}

fn retry_after(error: &Error, failures: u32) -> Option<Duration> {
    match error.cause::<SlackError>()? {
        SlackError::RateLimited(wait) => Some(LONGEST_WAIT.min(*wait)),
        SlackError::Unknown(_) | SlackError::Unavailable(_) => {
            Some(Duration::from_millis(200) * failures.pow(2))
        }
        SlackError::AppRefused(_) | SlackError::Rejected(_) => None,
    }
}

/// Returns the person's state if it moved while the view was on its way.
async fn publish(
    ctx: &Ctx,
    publisher: &Publisher,
    user: &UserId,
    wish: Wish,
) -> Result<Option<HomeState>> {
    let state = async {
        match wish {
            Wish {
                data_changed: true, ..
            } => state::touch(ctx, user).await,
            Wish {
                known: Some(state), ..
            } => Ok(state),
            Wish { known: None, .. } => state::read(ctx, user).await,
        }
    };
    let (state, person) = tokio::join!(state, people::find(ctx, user));
    let (state, person) = (state.unwrap_or_default(), person?);
    if person.role == Role::Outsider {
        return Ok(None);
    }
    let tabs = publisher.tabs.get().map_or(&[][..], Vec::as_slice);
    ctx.slack
        .publish_home(user, view(ctx, tabs, person, &state.place).await)
        .await?;
    Ok(state::read(ctx, user)
        .await
        .ok()
        .filter(|now| *now != state))
}

async fn view(ctx: &Ctx, tabs: &[Tab], person: Person, place: &Place) -> Vec<SlackBlock> {
    let (locale, role) = (person.locale, person.role);
    let allowed = || tabs.iter().filter(move |tab| role >= tab.least);
    let (chosen, state) = match allowed().find(|tab| tab.action == place.tab) {
        Some(tab) => (tab, place.state.clone()),
        None => (&tabs[0], String::new()),
    };
    let bar = allowed().map(|tab| {
        let button = blocks::button(&t!(locale, tab.label), tab.action, "");
        if tab.action == chosen.action {
            blocks::primary(button)
        } else {
            button
        }
    });
    let content = (chosen.draw)(ctx.clone(), person, state)
        .await
        .unwrap_or_else(|error| {
            tracing::warn!(%error, tab = chosen.action, "could not draw a tab");
            vec![blocks::words(&error.explain(locale))]
        });
    [blocks::actions(bar), blocks::divider()]
        .into_iter()
        .chain(content)
        .collect()
}
