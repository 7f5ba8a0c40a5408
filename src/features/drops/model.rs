//! A drop, and where it stands.

use chrono::NaiveDate;
use sea_orm::{DerivePartialModel, DeriveValueType};
use serde::Serialize;

use super::entities::coupon_drop;
use crate::{clock::Time, ids::ChannelId};

/// Each drop has a range of this many keys in `codes` and `claims`, which is more than it can have
/// codes.
pub(super) const SLOTS_PER_DROP: i64 = 1_000_000;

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
    DeriveValueType,
)]
pub struct DropId(i64);

impl DropId {
    pub fn random() -> Self {
        Self(rand::random_range(100_000_000_000..1_000_000_000_000))
    }

    /// The key, in `codes` and `claims`, of the coupon that is given out at this place.
    pub(super) fn slot(self, place: i64) -> i64 {
        self.0 * SLOTS_PER_DROP + place
    }
}

/// Where a claim comes from. Each drop takes claims through one door.
#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Door {
    /// A button in this channel.
    #[strum(default)]
    Slack(ChannelId),
    Api,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, DeriveValueType)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum State {
    /// Whether it is open depends on the clock and the count.
    Live,
    /// Closed by an admin, for good.
    Closed,
    /// Closed, and its unclaimed codes may go into another drop.
    Returned,
    Cancelled,
    /// Stopped after a failover or a restored backup, until an admin resumes or reopens it.
    Review,
}

/// Where a drop stands, by its state, its count and the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    NotOpen,
    Open,
    SoldOut,
    Closed,
    Cancelled,
    /// In review, with codes that an admin can still have given out.
    Paused,
    NeedsReview,
}

impl Phase {
    /// Whether nobody can win any more, unless an admin changes the drop.
    pub fn is_over(self) -> bool {
        !matches!(self, Self::NotOpen | Self::Open)
    }
}

/// Whole days in the workspace's zone, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub from: NaiveDate,
    pub to: NaiveDate,
}

/// A date as SQL stores it: `2027-01-08`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, derive_more::Display, derive_more::FromStr, DeriveValueType,
)]
#[sea_orm(value_type = "String")]
pub struct Day(NaiveDate);

/// A drop's row, whose entity explains the columns, and the time at which it was read.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "coupon_drop::Entity")]
pub struct CouponDrop {
    pub number: i64,
    pub id: DropId,
    pub title: String,
    pub channel: Option<ChannelId>,
    pub state: State,
    pub quantity: i64,
    pub issued: i64,
    pub stock: i64,
    pub kept: i64,
    pub own_codes: bool,
    pub opens_at: Time,
    pub closes_at: Option<Time>,
    pub(super) shared_from: Option<Day>,
    pub(super) shared_to: Option<Day>,
    pub announced: bool,
    pub revision: i64,
    /// By the database's clock.
    #[sea_orm(from_expr = "super::store::time_of_reading()")]
    pub now: Time,
}

impl CouponDrop {
    /// A drop that is not stored yet, for a plan to fill in.
    pub(super) fn blank(id: DropId, now: Time) -> Self {
        Self {
            number: 0,
            id,
            title: String::new(),
            channel: None,
            state: State::Live,
            quantity: 0,
            issued: 0,
            stock: 0,
            kept: 0,
            own_codes: false,
            opens_at: now,
            closes_at: None,
            shared_from: None,
            shared_to: None,
            announced: false,
            revision: 0,
            now,
        }
    }

    pub fn door(&self) -> Door {
        self.channel.clone().map_or(Door::Api, Door::Slack)
    }

    pub fn left(&self) -> i64 {
        self.quantity - self.issued
    }

    /// When people must have shared to be in the audience. `None` for everyone.
    pub fn period(&self) -> Option<Period> {
        Some(Period {
            from: self.shared_from?.0,
            to: self.shared_to?.0,
        })
    }

    pub(super) fn set_period(&mut self, period: Option<Period>) {
        self.shared_from = period.map(|period| Day(period.from));
        self.shared_to = period.map(|period| Day(period.to));
    }

    pub fn is_before_opening(&self) -> bool {
        self.state == State::Live && self.now < self.opens_at
    }

    pub fn phase(&self) -> Phase {
        // Nobody can claim until the audience is frozen, which happens with the announcement.
        let awaits_audience = self.period().is_some() && !self.announced;
        match self.state {
            State::Closed | State::Returned => Phase::Closed,
            State::Cancelled => Phase::Cancelled,
            State::Review if self.kept > 0 => Phase::Paused,
            State::Review => Phase::NeedsReview,
            State::Live if self.left() == 0 => Phase::SoldOut,
            State::Live if self.closes_at.is_some_and(|time| time <= self.now) => Phase::Closed,
            State::Live if self.now < self.opens_at || awaits_audience => Phase::NotOpen,
            State::Live => Phase::Open,
        }
    }

    /// How the audit trail names it.
    pub(super) fn audit_detail(&self) -> String {
        format!(
            "{} \"{}\", {} of {} issued",
            self.id, self.title, self.issued, self.quantity
        )
    }

    pub fn summary(&self) -> Summary<'_> {
        Summary {
            id: self.id,
            title: &self.title,
            status: self.phase(),
            quantity: self.quantity,
            issued: self.issued,
            opens_at: self.opens_at,
            closes_at: self.closes_at,
            channel: self.channel.as_ref(),
        }
    }
}

/// What the API and the command line say of a drop.
#[derive(Serialize)]
pub struct Summary<'a> {
    id: DropId,
    title: &'a str,
    status: Phase,
    quantity: i64,
    issued: i64,
    opens_at: Time,
    closes_at: Option<Time>,
    channel: Option<&'a ChannelId>,
}
