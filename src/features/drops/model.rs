//! A drop, and where it stands.

use chrono::NaiveDate;
use serde::Serialize;

use crate::{clock::Time, column, ids::ChannelId, record};

/// More than a drop can have codes.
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
    sea_orm::DeriveValueType,
)]
pub struct DropId(i64);
crate::column!(DropId wraps i64);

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

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum State {
    /// The clock and the count decide.
    Live,
    /// By an admin, for good.
    Closed,
    /// Closed, and its unclaimed codes may go into another drop.
    Returned,
    Cancelled,
    /// Stopped after a failover or a restored backup, until an admin resumes or reopens it.
    Review,
}
column!(State as words);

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

record! {
    #[derive(Clone, Debug)]
    pub struct CouponDrop {
        pub number: i64,
        pub id: DropId,
        pub title: String,
        pub channel: Option<ChannelId>,
        pub state: State,
        pub quantity: i64,
        pub issued: i64,
        pub stock: i64,
        /// While it is paused, how many codes resuming would put back.
        pub kept: i64,
        pub own_codes: bool,
        pub opens_at: Time,
        pub closes_at: Option<Time>,
        pub shared_from: Option<NaiveDate>,
        pub shared_to: Option<NaiveDate>,
        pub announced: bool,
        pub revision: i64,
        /// The database's time when the row was read.
        pub now: Time,
    }
}

impl CouponDrop {
    pub fn door(&self) -> Door {
        self.channel.clone().map_or(Door::Api, Door::Slack)
    }

    pub fn left(&self) -> i64 {
        self.quantity - self.issued
    }

    /// When people must have shared to be in the audience. `None` for everyone.
    pub fn period(&self) -> Option<Period> {
        Some(Period {
            from: self.shared_from?,
            to: self.shared_to?,
        })
    }

    pub fn is_before_opening(&self) -> bool {
        self.state == State::Live && self.now < self.opens_at
    }

    pub fn phase(&self) -> Phase {
        // The audience is frozen together with the announcement.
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
