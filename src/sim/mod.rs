//! The local Slack: a strict, stateful stand-in on loopback, behind the tests and `tilbot demo`.
//!
//! It imports nothing from the bot and reads its JSON as plain values, so it checks the bot rather
//! than agreeing with it. It repeats what Slack's documentation says; it has not been compared with
//! Slack itself.
//!
//! ```no_run
//! # use tilbot::sim::*;
//! # async fn example() {
//! let slack = LocalSlack::start().await;
//! // Start the bot with slack.api_url(), slack.bot_token() and SIGNING_SECRET. Then:
//! slack.add_pod("gasan", "http://127.0.0.1:3000");
//! let dev = slack.channel("dev").invite_bot();
//! let mina = slack.add_member(Person::new("mina").admin());
//!
//! mina.command("/til Indexes can be partial").await;
//! mina.via("gasan").open_home().await;
//! mina.near("Indexes").click("Share").await;
//! mina.fill("Channel", "#dev").await;
//! slack.on("chat.postMessage").in_channel(&dev).inject(Fault::LoseReply(Failure::Disconnect));
//! mina.submit().await;
//!
//! assert!(dev.shows("Indexes can be partial").await.notified().is_empty());
//! assert_eq!(slack.refusals(), []);
//! # }
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Connect a bot | [`LocalSlack::add_pod`], or [`LocalSlack::app_token`] for Socket Mode |
//! | Set up | [`Config`], [`LocalSlack::add_member`], [`LocalSlack::channel`], [`Channel`] |
//! | Write | [`Member::say`], [`Member::dm`], [`Member::reply`], [`Member::command`], [`Draft`] |
//! | Click and fill | [`Member::click`], [`Member::fill`], [`Member::pick`], [`Member::attach`], [`Member::submit`] |
//! | Look | [`Member::home`], [`Member::modal`], [`Member::ephemerals`], [`Channel::messages`] |
//! | Wait | `Member::sees_…`, [`Channel::shows`], [`LocalSlack::until`], [`LocalSlack::idle`], [`LocalSlack::quiet`] |
//! | Move time | [`LocalSlack::advance`], [`LocalSlack::set`], [`Draft::at`] |
//! | Break the Web API | [`LocalSlack::on`], [`Fault`], [`Gate`], [`LocalSlack::go_down`], [`LocalSlack::revoke_token`] |
//! | Break delivery | [`LocalSlack::set_events`], [`LocalSlack::refresh_sockets`], [`LocalSlack::silence_sockets`] |
//! | Send bad input | `Member::forge_…`, [`Member::tamper_with_modal`], [`Member::send_raw`] |
//! | Use it in a browser | [`LocalSlack::serve_page`], [`Page`] |
//! | Check afterwards | [`LocalSlack::calls`], [`LocalSlack::refusals`], [`LocalSlack::bot_messages`] |
//!
//! # Finding things on screen
//!
//! A label is looked for in the open modal, then on Home, then in the member's ephemeral messages
//! and their DM with the bot, newest first; an exact label beats one that only contains the text.
//! [`Member::on`] looks at one message, in any channel. The driver waits [`Config::patience`] for a
//! label to appear, then panics and prints the screen.
//!
//! An action returns when the bot has acknowledged it, which may be before it has drawn anything.
//! Follow it with a `sees_…` call rather than reading the screen at once.
//!
//! # Time
//!
//! Timestamps, signatures, event retries, rate limits and the life of a `response_url` follow the
//! workspace's clock, so a bot's clock must be moved along with it. Triggers and acknowledgements
//! are timed in real time.

mod api;
mod blocks;
mod clock;
mod config;
mod delivery;
mod driver;
mod faults;
mod ids;
mod json;
mod log;
mod page;
#[cfg(test)]
mod tests;
mod workspace;

use std::{
    io,
    net::Ipv4Addr,
    sync::{Arc, atomic::AtomicUsize},
    time::Duration,
};

use axum::{middleware::from_fn_with_state, serve::ListenerExt};
use parking_lot::{Mutex, MutexGuard};
use tokio::{net::TcpListener, runtime::Handle, sync::Semaphore, task::JoinHandle};

use self::workspace::State;
pub use self::{
    config::Config,
    delivery::{Ack, Events, Signature},
    driver::{Channel, Draft, Member, Message, Posted, View},
    faults::{Calls, Failure, Fault, Gate},
    ids::{APP_ID, BOT_ID, BOT_USER_ID, ChannelId, OTHER_TEAM_ID, TEAM_ID, Ts, UserId},
    log::{Call, Refusal},
    page::Page,
    workspace::{Person, Upload},
};

pub const SIGNING_SECRET: &str = "local-signing-secret";

/// Bounds the connections that a flood of events opens to the bot.
const EVENTS_AT_ONCE: usize = 64;
const RETRY_TICK: Duration = Duration::from_millis(250);

/// A handle to one workspace. Its server runs until the runtime that started it ends.
#[derive(Clone)]
pub struct LocalSlack(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    http: reqwest::Client,
    runtime: Handle,
    in_flight: AtomicUsize,
    event_slots: Semaphore,
}

impl LocalSlack {
    pub async fn start() -> Self {
        Self::start_with(Config::default()).await
    }

    /// Panics if no loopback port is free.
    pub async fn start_with(config: Config) -> Self {
        Self::listen(0, config).await.expect("a free loopback port")
    }

    /// Starts on a given loopback port, or on any for 0.
    pub async fn listen(port: u16, config: Config) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let address = listener.local_addr()?;
        let slack = Self(Arc::new(Shared {
            state: Mutex::new(State::new(config, format!("http://{address}"))),
            http: delivery::client(),
            runtime: Handle::current(),
            in_flight: AtomicUsize::new(0),
            event_slots: Semaphore::new(EVENTS_AT_ONCE),
        }));
        let routes = api::routes()
            .merge(delivery::routes())
            .merge(page::routes());
        let routes = routes
            .layer(from_fn_with_state(slack.clone(), page::guard))
            .with_state(slack.clone());
        tokio::spawn(
            axum::serve(
                listener.tap_io(|stream| _ = stream.set_nodelay(true)),
                routes,
            )
            .into_future(),
        );
        let retrying = slack.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(RETRY_TICK).await;
                retrying.retry_due_events();
            }
        });
        Ok(slack)
    }

    /// The workspace's address, without a trailing slash. Permalinks and files are under it.
    pub fn url(&self) -> String {
        self.lock().url.clone()
    }

    /// Makes it give out another address as its own, that of a TLS front for one.
    pub fn set_url(&self, url: &str) {
        self.lock().url = url.to_owned();
    }

    /// The value for `SLACK_API_URL`.
    pub fn api_url(&self) -> String {
        format!("{}/api", self.url())
    }

    pub fn bot_token(&self) -> String {
        self.lock().bot_token.clone()
    }

    /// Changes the set-up of a running workspace.
    pub fn configure(&self, change: impl FnOnce(&mut Config)) {
        change(&mut self.lock().config);
    }

    /// For reading, and for changes that raise no event.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock()
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        self.change_via(None, change).0
    }

    /// Makes a change and starts delivering the events that it raised.
    fn change_via<T>(
        &self,
        pod: Option<&str>,
        change: impl FnOnce(&mut State) -> T,
    ) -> (T, Vec<JoinHandle<Ack>>) {
        let mut state = self.lock();
        let outcome = change(&mut state);
        let raised = std::mem::take(&mut state.raised);
        drop(state);
        let deliveries = raised.into_iter().filter_map(|mut event| {
            event.pod = pod.map(str::to_owned);
            self.dispatch(event)
        });
        (outcome, deliveries.collect())
    }
}
