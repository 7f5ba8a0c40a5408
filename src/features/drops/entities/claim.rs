//! The table `claims`.

use sea_orm::entity::prelude::*;

use crate::{clock::Time, features::drops::DropId};

/// A coupon that was won. It has no foreign keys, since checking them would cost more than the
/// inserts do.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "claims")]
pub struct Model {
    /// The slot of its code.
    #[sea_orm(primary_key, auto_increment = false)]
    pub slot: i64,
    pub drop_id: DropId,
    /// A Slack user's id, or an API customer's. Null once the person is erased.
    pub claimant: Option<String>,
    pub won_at: Time,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "super::coupon_drop::Entity",
        from = "Column::DropId",
        to = "super::coupon_drop::Column::Id"
    )]
    Drop,
}

impl Related<super::coupon_drop::Entity> for Entity {
    fn to() -> RelationDef {
        Relation::Drop.def()
    }
}

impl ActiveModelBehavior for ActiveModel {}
