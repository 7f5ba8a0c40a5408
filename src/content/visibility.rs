//! The one rule of who may see what, as conditions for queries.
//!
//! - A finished note is its author's alone, until they share it in a tech channel.
//! - What is in a tech channel is shown only while that channel is open: public, not shared with
//!   another organisation, and still listed in the settings.
//! - Members see every open channel, guests only those that they are in, and outsiders none.
//!
//! The conditions name the tables `posts` and `notes` without an alias.

use sea_orm::sea_query::{ExprTrait, Query};

use super::{
    entities::{note, post, tech_channel},
    notes, posts,
};
use crate::{
    db::prelude::*,
    error::Result,
    ids::{ChannelId, UserId},
    workspace::{Ctx, Person, Role, settings},
};

/// Whether what is in `channel`, a column or a value, may be shown.
pub fn channel_is_open(channel: impl Into<Expr>) -> Expr {
    let open = tech_channel::Column::ClosedAt
        .is_null()
        .and(channel_is_listed());
    channel
        .into()
        .in_subquery(select(tech_channel::Column::Channel, open))
}

/// For a query on `tech_channels`. It reads the setting itself, so that a change takes effect at
/// once.
pub(super) fn channel_is_listed() -> Expr {
    settings::is_tech_channel(col(tech_channel::Column::Channel))
}

/// Whether a post may be shown. A shared note's post goes the moment that the note is unshared.
pub fn post_is_visible() -> Expr {
    is(post::Column::State, posts::State::Live)
        .and(channel_is_open(col(post::Column::Channel)))
        .and(post::Column::Note.is_null().or(post_is_of_shared_note()))
}

/// Whether a post may be shown and is no chatter. The digest, the report and drops count these.
pub fn post_counts() -> Expr {
    col(post::Column::Counts).and(post_is_visible())
}

/// Whether a post is the bot's copy of a note that is still shared.
pub(super) fn post_is_of_shared_note() -> Expr {
    // The outer query may have joined `notes` too.
    const SHARED: &str = "shared";
    let mut note = Query::select();
    note.expr(literal(1))
        .from_as(note::Entity, SHARED)
        .and_where(col_of(SHARED, note::Column::Id).eq(col(post::Column::Note)))
        .and_where(col_of(SHARED, note::Column::ShareTs).eq(col(post::Column::Ts)));
    Expr::exists(note)
}

/// The tech channels that a person may read and post in. For a guest, Slack is asked where they
/// are.
pub async fn channels_open_to(ctx: &Ctx, person: &Person) -> Result<Vec<ChannelId>> {
    let mut channels = ctx.settings().tech_channels.clone();
    if person.role == Role::Guest {
        let joined = ctx.slack.public_channels_of(&person.id).await?;
        channels.retain(|id| joined.iter().any(|channel| channel.id == *id));
    }
    Ok(channels)
}

/// A person who reads, with the tech channels whose content they may see.
#[derive(Clone, Debug)]
pub struct Viewer {
    person: UserId,
    channels: Option<Vec<ChannelId>>,
}

impl Viewer {
    pub async fn of(ctx: &Ctx, person: &Person) -> Self {
        let channels = match person.role {
            Role::Member | Role::Admin => None,
            // If Slack cannot say where they are, they still see their own things.
            Role::Guest => Some(channels_open_to(ctx, person).await.unwrap_or_default()),
            Role::Outsider => Some(Vec::new()),
        };
        Self {
            person: person.id.clone(),
            channels,
        }
    }

    pub fn person(&self) -> &UserId {
        &self.person
    }

    /// The channels that they are limited to, or `None` if they may see every tech channel.
    pub fn channels(&self) -> Option<&[ChannelId]> {
        self.channels.as_deref()
    }

    /// For a query on `notes`.
    pub fn may_read_note(&self) -> Expr {
        let is_theirs = note::Column::Author.eq(&self.person);
        let is_shared_with_them = channel_is_open(col(note::Column::ShareChannel))
            .and(self.may_enter(note::Column::ShareChannel));
        is(note::Column::State, notes::State::Done).and(is_theirs.or(is_shared_with_them))
    }

    /// For a query on `posts`.
    pub fn may_read_post(&self) -> Expr {
        post_is_visible().and(self.may_enter(post::Column::Channel))
    }

    fn may_enter(&self, channel: impl ColumnTrait) -> Expr {
        match self.channels() {
            None => literal(true),
            Some(channels) => one_of(channel, channels),
        }
    }
}
