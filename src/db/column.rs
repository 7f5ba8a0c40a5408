//! How our types go into statements and come out of rows. Every integer column is a `BIGINT`.

use anyhow::{Context, Result};
use chrono::{NaiveDate, TimeDelta};
use sea_orm::{ColIdx, QueryResult};
use serde::{Serialize, de::DeserializeOwned};

use super::{Json, Sql};
use crate::{
    clock::{Time, Zone},
    i18n::Locale,
    ids::{BotId, ChannelId, FileId, TeamId, Ts, UserId},
};

pub trait Bind {
    fn bind(&self) -> Sql;
    /// PostgreSQL wants to know the type of a null.
    fn null() -> Sql;
}

pub trait Column: Sized {
    fn read_nullable(row: &QueryResult, at: impl ColIdx) -> Result<Option<Self>>;

    fn read(row: &QueryResult, at: impl ColIdx) -> Result<Self> {
        Self::read_nullable(row, at)?.with_context(|| format!("column {at:?} is null"))
    }
}

/// A tuple, read by position, or a [`record!`](crate::record), read by name.
pub trait Row: Sized {
    fn from_row(row: &QueryResult) -> Result<Self>;
}

/// Makes a type a column: `column!(NoteId wraps i64)`, `column!(State as words)` for a strum enum,
/// or `column!(Time as i64, store, load)`.
#[macro_export]
macro_rules! column {
    ($type:ident wraps $stored:ty) => {
        $crate::column!($type as $stored, |value| Clone::clone(&value.0), |stored| {
            Ok($type(stored))
        });
    };
    ($type:ty as words) => {
        $crate::column!($type as String, |value| value.to_string(), |stored| Ok(
            stored.parse()?
        ));
    };
    ($type:ty as $stored:ty, $store:expr, $load:expr) => {
        impl $crate::db::Bind for $type {
            fn bind(&self) -> $crate::db::Sql {
                let store: fn(&Self) -> $stored = $store;
                $crate::db::Sql::value(store(self))
            }

            fn null() -> $crate::db::Sql {
                $crate::db::Sql::value(None::<$stored>)
            }
        }

        impl $crate::db::Column for $type {
            fn read_nullable(
                row: &sea_orm::QueryResult,
                at: impl sea_orm::ColIdx,
            ) -> anyhow::Result<Option<Self>> {
                let load: fn($stored) -> anyhow::Result<Self> = $load;
                // Asked for an `Option`, sea-orm would also give `None` for a column that is not
                // there.
                match <$stored as sea_orm::TryGetable>::try_get_by(row, at) {
                    Ok(stored) => load(stored).map(Some),
                    Err(sea_orm::TryGetError::Null(_)) => Ok(None),
                    Err(sea_orm::TryGetError::DbErr(error)) => Err(error.into()),
                }
            }
        }
    };
}

/// A row's id, stored as a `BIGINT`.
#[macro_export]
macro_rules! id {
    ($(#[$meta:meta])* $vis:vis struct $name:ident($inner:vis i64);) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, derive_more::Display, derive_more::FromStr)]
        $vis struct $name($inner i64);
        $crate::column!($name wraps i64);
    };
}

/// A struct whose fields are read from the columns of the same names.
/// sea-orm's own derive cannot serve, since Slack's id types are foreign to it.
#[macro_export]
macro_rules! record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),+ $(,)?
    }) => {
        $(#[$meta])* $vis struct $name { $($(#[$field_meta])* $field_vis $field: $type),+ }

        impl $crate::db::Row for $name {
            fn from_row(row: &sea_orm::QueryResult) -> anyhow::Result<Self> {
                Ok(Self { $($field: $crate::db::Column::read(row, stringify!($field))?),+ })
            }
        }
    };
}

column!(i64 as i64, |number| *number, Ok);
column!(bool as bool, |flag| *flag, Ok);
column!(String as String, |text| without_nul(text), Ok);
column!(Vec<u8> as Vec<u8>, Clone::clone, Ok);
column!(Time as i64, |time| time.timestamp_millis(), |millis| {
    Time::from_timestamp_millis(millis).context("not a time")
});
column!(TimeDelta as i64, TimeDelta::num_milliseconds, |ms| {
    TimeDelta::try_milliseconds(ms).context("not a span")
});
column!(NaiveDate as words);
column!(Zone as words);
column!(Locale as words);
column!(UserId wraps String);
column!(ChannelId wraps String);
column!(TeamId wraps String);
column!(BotId wraps String);
column!(FileId wraps String);
column!(Ts wraps String);

/// PostgreSQL refuses NUL in text.
fn without_nul(text: &str) -> String {
    text.replace('\0', "")
}

impl<T: Serialize> Bind for Json<T> {
    fn bind(&self) -> Sql {
        Sql::value(serde_json::to_string(&self.0).expect("stored types have string keys"))
    }

    fn null() -> Sql {
        String::null()
    }
}

impl<T: DeserializeOwned> Column for Json<T> {
    fn read_nullable(row: &QueryResult, at: impl ColIdx) -> Result<Option<Self>> {
        Ok(String::read_nullable(row, at)?
            .map(|json| serde_json::from_str(&json))
            .transpose()?
            .map(Json))
    }
}

impl Bind for str {
    fn bind(&self) -> Sql {
        Sql::value(without_nul(self))
    }

    fn null() -> Sql {
        String::null()
    }
}

impl Bind for Sql {
    fn bind(&self) -> Sql {
        self.clone()
    }

    fn null() -> Sql {
        Sql::text("NULL", Vec::new())
    }
}

impl<T: Bind + ?Sized> Bind for &T {
    fn bind(&self) -> Sql {
        T::bind(self)
    }

    fn null() -> Sql {
        T::null()
    }
}

impl<T: Bind> Bind for Option<T> {
    fn bind(&self) -> Sql {
        self.as_ref().map_or_else(T::null, T::bind)
    }

    fn null() -> Sql {
        T::null()
    }
}

impl<T: Column> Column for Option<T> {
    fn read_nullable(row: &QueryResult, at: impl ColIdx) -> Result<Option<Self>> {
        T::read_nullable(row, at).map(Some)
    }
}

macro_rules! tuple_rows {
    ($(($($type:ident $at:literal),+))+) => {
        $(impl<$($type: Column),+> Row for ($($type,)+) {
            fn from_row(row: &QueryResult) -> Result<Self> {
                Ok(($($type::read(row, $at as usize)?,)+))
            }
        })+
    };
}

tuple_rows!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

impl Bind for sea_orm::sea_query::Expr {
    fn bind(&self) -> Sql {
        Sql::of_node(super::sql::Node::Expr(std::sync::Arc::new(self.clone())))
    }

    fn null() -> Sql {
        Sql::null()
    }
}

impl Bind for sea_orm::Condition {
    fn bind(&self) -> Sql {
        sea_orm::sea_query::Expr::from(self.clone()).bind()
    }

    fn null() -> Sql {
        Sql::null()
    }
}
