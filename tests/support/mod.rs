//! What the behaviour and slow tests stand on. `scripts/test` provides the servers.
#![allow(dead_code, unused_imports, reason = "each test target uses a part")]

mod api;
pub mod interactions;
mod process;
mod proxy;
mod raw_sql;
mod servers;
mod store;
mod world;

pub use api::Api;
pub use chrono::TimeDelta;
pub use process::{Output, Process, binary, run, run_binary};
pub use proxy::Proxy;
pub(crate) use raw_sql::sql;
pub use raw_sql::{Argument, RawSql, Sql};
pub use serde_json::{Value, json};
pub use servers::{Postgres, Redis};
pub use store::Store;
pub use tilbot::sim::{
    Channel, Draft, Events, Failure, Fault, LocalSlack, Member, Message, Person, Signature, Upload,
};
pub use world::{API_TOKEN, Env, World, seoul};

/// Polls until `look` finds something, for a minute at most.
pub async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(
            std::time::Instant::now() < deadline,
            "gave up waiting until {what}"
        );
        tokio::time::sleep(std::time::Duration::from_millis(15)).await;
    }
}

/// For loopback only, so it takes no proxy and trusts no certificate.
pub fn http() -> reqwest::Client {
    tilbot::slack::use_ring();
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .timeout(std::time::Duration::from_secs(20))
        .build()
        .unwrap()
}

#[macro_export]
macro_rules! assert_contains {
    ($text:expr, $part:expr) => {{
        let text = &$text;
        let part = &$part;
        assert!(text.contains(&part[..]), "{part:?} is not in:\n{text}");
    }};
}

#[macro_export]
macro_rules! assert_lacks {
    ($text:expr, $part:expr) => {{
        let text = &$text;
        let part = &$part;
        assert!(!text.contains(&part[..]), "{part:?} is in:\n{text}");
    }};
}
