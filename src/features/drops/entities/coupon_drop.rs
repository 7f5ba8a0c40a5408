//! The table `drops`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    features::drops::model::{Day, DropId, State},
    ids::ChannelId,
};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "drops")]
pub struct Model {
    /// Counts up, to list the drops in order.
    #[sea_orm(primary_key)]
    pub number: i64,
    /// Random, so that a restored backup never gives a forgotten drop's id to a new one.
    pub id: DropId,
    pub title: String,
    /// Null when it is claimed over the API.
    pub channel: Option<ChannelId>,
    pub state: State,
    pub quantity: i64,
    /// Moved by the statement that inserts the claims.
    pub issued: i64,
    /// How many codes it has, spare ones included.
    pub stock: i64,
    /// Whether an admin supplied the codes. Otherwise they are generated.
    pub own_codes: bool,
    pub opens_at: Time,
    pub closes_at: Option<Time>,
    /// The first and last day on which sharing earns a place in the audience. Null for everyone.
    pub shared_from: Option<Day>,
    pub shared_to: Option<Day>,
    /// Whether the announcement has been queued, and the audience frozen.
    pub announced: bool,
    /// Moves with every change but a claim. It follows the clock, so no value comes again after a
    /// restore.
    pub revision: i64,
    /// The time of the last claim or change.
    pub touched_at: Time,
    /// While it is paused, how many withheld codes resuming would put back.
    pub kept: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
