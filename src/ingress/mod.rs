//! Slack's requests: HTTP and Socket Mode both yield a [`Request`], which one dispatcher routes.

pub mod authors;
mod dispatch;
mod event;
mod form;
pub mod http;
mod parse;
mod request;
mod router;
pub mod server;
pub mod socket;
mod socket_link;

pub use dispatch::{Answer, dispatch, quote_back, tell};
pub use event::{Event, MessageChange};
pub use form::Form;
pub use request::{
    Ack, Caller, Click, ClickedMessage, Command, OpenModal, Request, Shortcut, Submission,
};
pub use router::{Handler, Router};
