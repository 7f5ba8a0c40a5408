//! The table `pods`.

use sea_orm::entity::prelude::*;

use crate::{cache::CacheId, clock::Time, workspace::pods::PodId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "pods")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: PodId,
    pub region: String,
    pub cache: Option<CacheId>,
    pub seen_at: Time,
    /// Grows with each heartbeat that finds nothing amiss. The pod remembers it, and so notices a
    /// database that went back.
    pub trusted_at: Option<Time>,
    /// The lineage on which the pod found its last heartbeat again, if that heartbeat was
    /// replicated synchronously.
    pub vouches_for: Option<String>,
    /// How many Socket Mode connections a pod holds. One that does not say is taken to hold one.
    pub sockets: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
