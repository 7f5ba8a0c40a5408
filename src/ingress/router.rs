//! Which handler takes a request, and the least role that may call it.

use std::{collections::BTreeMap, sync::Arc};

use futures::{FutureExt, future::BoxFuture};

use super::{Ack, Click, Command, Event, Shortcut, Submission};
use crate::{
    error::Result,
    workspace::{Ctx, Person, Role},
};

/// `async fn handler(ctx: Ctx, person: Person, request: R) -> Result<Ack>`
pub trait Handler<R>: Send + Sync + 'static {
    fn call(&self, ctx: Ctx, person: Person, request: R) -> BoxFuture<'static, Result<Ack>>;
}

impl<R, H, F> Handler<R> for H
where
    H: Fn(Ctx, Person, R) -> F + Send + Sync + 'static,
    F: Future<Output = Result<Ack>> + Send + 'static,
{
    fn call(&self, ctx: Ctx, person: Person, request: R) -> BoxFuture<'static, Result<Ack>> {
        self(ctx, person, request).boxed()
    }
}

pub(super) struct Route<R> {
    pub least: Role,
    pub handler: Box<dyn Handler<R>>,
}

type Routes<R> = BTreeMap<&'static str, Route<R>>;
type Listener = Box<dyn Fn(Ctx, Arc<Event>) -> BoxFuture<'static, Result<()>> + Send + Sync>;

/// A route for [`Role::Outsider`] is open to anyone and made for crowds: its person is whatever the
/// payload and the pod's memory say, with no query behind it.
#[derive(Default)]
pub struct Router {
    commands: Routes<Command>,
    actions: Routes<Click>,
    pub(super) submissions: Routes<Submission>,
    pub(super) shortcuts: Routes<Shortcut>,
    pub(super) listeners: Vec<Listener>,
}

/// Longer text is a note, whatever it starts with. Shorter text fits in the value of a Save button.
const LONGEST_SUBCOMMAND_BYTES: usize = 1900;

impl Router {
    /// `/til WORD …`. The empty word takes everything that no other does.
    pub fn command(&mut self, word: &'static str, least: Role, handler: impl Handler<Command>) {
        add(&mut self.commands, word, least, handler);
    }

    pub fn action(&mut self, action: &'static str, least: Role, handler: impl Handler<Click>) {
        add(&mut self.actions, action, least, handler);
    }

    pub fn submission(
        &mut self,
        callback: &'static str,
        least: Role,
        handler: impl Handler<Submission>,
    ) {
        add(&mut self.submissions, callback, least, handler);
    }

    pub fn shortcut(
        &mut self,
        callback: &'static str,
        least: Role,
        handler: impl Handler<Shortcut>,
    ) {
        add(&mut self.shortcuts, callback, least, handler);
    }

    /// Every listener gets every event. An error makes Slack send it to all of them again.
    pub fn listen<F>(&mut self, listener: impl Fn(Ctx, Arc<Event>) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.listeners
            .push(Box::new(move |ctx, event| listener(ctx, event).boxed()));
    }

    pub fn action_ids(&self) -> impl Iterator<Item = &'static str> {
        self.actions.keys().copied()
    }

    pub fn submission_ids(&self) -> impl Iterator<Item = &'static str> {
        self.submissions.keys().copied()
    }

    pub(super) fn for_command(&self, command: &Command) -> Option<&Route<Command>> {
        let word = if command.text.len() > LONGEST_SUBCOMMAND_BYTES {
            ""
        } else {
            command.split().0
        };
        self.commands
            .get(word.to_lowercase().as_str())
            .or_else(|| self.commands.get(""))
    }

    /// What follows a `#` in the action id only keeps the buttons of one block apart.
    pub(super) fn for_click(&self, click: &Click) -> Option<&Route<Click>> {
        self.actions.get(click.action.split('#').next()?)
    }
}

fn add<R>(routes: &mut Routes<R>, id: &'static str, least: Role, handler: impl Handler<R>) {
    let route = Route {
        least,
        handler: Box::new(handler),
    };
    let earlier = routes.insert(id, route);
    assert!(earlier.is_none(), "{id} is registered twice");
}
