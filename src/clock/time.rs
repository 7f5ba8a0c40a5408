//! An instant, and how SQL stores it.

use std::ops::{Add, AddAssign, Deref, Sub, SubAssign};

use chrono::{DateTime, TimeDelta, TimeZone, Utc};
use sea_orm::{
    ColIdx, DbErr, QueryResult, TryGetError, TryGetable, Value,
    sea_query::{ArrayType, ColumnType, Nullable, ValueType, ValueTypeErr},
};
use serde::{Deserialize, Serialize};

/// chrono's `DateTime<Utc>`, whose methods it has. A column holds it as a `BIGINT` of milliseconds
/// since 1970.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    derive_more::Display,
    derive_more::FromStr,
)]
pub struct Time(pub DateTime<Utc>);

impl Time {
    pub const UNIX_EPOCH: Self = Self(DateTime::UNIX_EPOCH);
    pub const MAX_UTC: Self = Self(DateTime::<Utc>::MAX_UTC);

    pub fn from_timestamp(seconds: i64, nanos: u32) -> Option<Self> {
        DateTime::from_timestamp(seconds, nanos).map(Self)
    }

    pub fn from_timestamp_millis(millis: i64) -> Option<Self> {
        DateTime::from_timestamp_millis(millis).map(Self)
    }

    pub fn from_timestamp_micros(micros: i64) -> Option<Self> {
        DateTime::from_timestamp_micros(micros).map(Self)
    }

    pub fn checked_add_signed(self, span: TimeDelta) -> Option<Self> {
        self.0.checked_add_signed(span).map(Self)
    }

    pub fn checked_sub_signed(self, span: TimeDelta) -> Option<Self> {
        self.0.checked_sub_signed(span).map(Self)
    }
}

impl Deref for Time {
    type Target = DateTime<Utc>;

    fn deref(&self) -> &DateTime<Utc> {
        &self.0
    }
}

impl<Z: TimeZone> From<DateTime<Z>> for Time {
    fn from(time: DateTime<Z>) -> Self {
        Self(time.to_utc())
    }
}

impl From<Time> for DateTime<Utc> {
    fn from(time: Time) -> Self {
        time.0
    }
}

impl Add<TimeDelta> for Time {
    type Output = Self;

    fn add(self, span: TimeDelta) -> Self {
        Self(self.0 + span)
    }
}

impl Sub<TimeDelta> for Time {
    type Output = Self;

    fn sub(self, span: TimeDelta) -> Self {
        Self(self.0 - span)
    }
}

impl AddAssign<TimeDelta> for Time {
    fn add_assign(&mut self, span: TimeDelta) {
        self.0 += span;
    }
}

impl SubAssign<TimeDelta> for Time {
    fn sub_assign(&mut self, span: TimeDelta) {
        self.0 -= span;
    }
}

impl Sub for Time {
    type Output = TimeDelta;

    fn sub(self, earlier: Self) -> TimeDelta {
        self.0 - earlier.0
    }
}

impl From<Time> for Value {
    fn from(time: Time) -> Self {
        time.timestamp_millis().into()
    }
}

impl TryGetable for Time {
    fn try_get_by<I: ColIdx>(row: &QueryResult, index: I) -> Result<Self, TryGetError> {
        let millis = i64::try_get_by(row, index)?;
        Ok(Self::from_timestamp_millis(millis)
            .ok_or_else(|| DbErr::Type(format!("{millis} is not a time")))?)
    }
}

impl ValueType for Time {
    fn try_from(value: Value) -> Result<Self, ValueTypeErr> {
        Self::from_timestamp_millis(<i64 as ValueType>::try_from(value)?).ok_or(ValueTypeErr)
    }

    fn type_name() -> String {
        "Time".into()
    }

    fn array_type() -> ArrayType {
        ArrayType::BigInt
    }

    fn column_type() -> ColumnType {
        ColumnType::BigInteger
    }
}

impl Nullable for Time {
    fn null() -> Value {
        Value::BigInt(None)
    }
}
