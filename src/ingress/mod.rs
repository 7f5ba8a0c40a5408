//! Slack's requests: HTTP and Socket Mode both yield a [`Request`], which one dispatcher routes.

mod access;
pub mod authors;
mod dispatch;
mod event;
mod form;
pub mod http;
mod parse;
mod reply;
mod request;
mod router;
pub mod server;
pub mod socket;

pub use dispatch::dispatch;
pub use event::{Event, MessageChange};
pub use form::Form;
pub use reply::{Answer, quote_back, tell};
pub use request::{
    Ack, Caller, Click, ClickedMessage, Command, OpenModal, Request, Shortcut, Submission,
};
pub use router::{Handler, Router};
