//! Acting as a person. The lower layer (`interact`, `modal`) addresses things by id and returns
//! errors, for the demo page; [`Member`] finds things by what is on screen and panics, for tests.

mod channel;
mod clicking;
mod filling;
mod interact;
mod member;
mod modal;
mod snapshot;
mod waiting;
mod writing;

pub(super) use self::interact::Entry;
pub use self::{
    channel::Channel,
    member::Member,
    snapshot::{Message, View},
    writing::{Draft, Posted},
};
