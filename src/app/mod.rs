//! A running pod: wiring, health and shutdown.

#[cfg(feature = "sim")]
pub mod demo;
pub mod doctor;
mod health;
mod manifest;
mod ops;
mod pod;
mod recover;
mod ticker;

use std::sync::Arc;

pub use manifest::{SCOPES, Transport, manifest};
pub use pod::Pod;
pub use recover::recover;

use crate::features::{self, Registry, Services, search::Search};

/// What the features offer, with the services of a pod.
fn registry_for_pod(search: Arc<Search>) -> Registry {
    features::register(&Services {
        drops: Arc::default(),
        search,
    })
}

/// What the features offer, for a command, which starts none of their loops.
pub fn registry_for_command() -> Registry {
    features::register(&Services {
        drops: Arc::default(),
        search: Search::for_command(),
    })
}

/// Resolves on SIGTERM or Ctrl-C. The handlers are in place when this returns, before the future is
/// awaited.
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
