//! A stored message's id, operation and state.

use crate::workspace::set_aside::Item;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    derive_more::Display,
    derive_more::FromStr,
    sea_orm::DeriveValueType,
)]
pub struct MessageId(pub i64);

impl MessageId {
    /// How `doctor` names a message that was set aside.
    pub(super) fn as_item(self) -> Item {
        Item::new("sending", format_args!("outbox message {self}"))
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    strum::Display,
    strum::EnumString,
    sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum State {
    /// Slack does not have it.
    Queued,
    /// A pod holds the lease.
    Sending,
    /// Slack may have it: reconcile before sending again.
    Unsure,
    Sent,
    /// It cannot be sent until an admin acts.
    Parked,
    Expired,
    Cancelled,
    Retracted,
}

impl State {
    /// The states of a message that the sender still works on. The partial indexes list them in
    /// this order.
    pub(super) const PENDING: [Self; 3] = [Self::Queued, Self::Sending, Self::Unsure];
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    strum::Display,
    strum::VariantArray,
    strum::EnumString,
    sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum Op {
    Post,
    Upload,
    Update,
    Delete,
    /// Looks for late copies of a message that was sent again, and deletes them.
    Sweep,
}

impl Op {
    /// Whether repeating it would make a second message. The others can simply be repeated.
    pub fn adds_a_message(self) -> bool {
        matches!(self, Self::Post | Self::Upload)
    }
}
