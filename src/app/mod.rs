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

use crate::{
    features::{self, Registry},
    workspace::Ctx,
};

/// Builds the features' services, and collects what the features offer.
pub fn registry(_ctx: &Ctx) -> Registry {
    let services = features::Services {
        drops: Arc::default(),
    };
    features::register(&services)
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
