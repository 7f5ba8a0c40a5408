//! SQL, which is the truth: PostgreSQL for several pods, or an SQLite file for one.
//!
//! Each table is a sea-orm entity, kept beside the store that owns it. A store builds a [`Query`],
//! a [`Write`] or a [`Commit`] from entities and [`expr`], and runs it on a [`Conn`]. What differs
//! by engine stays in this folder.

mod clock;
mod commit;
mod conn;
mod connect;
pub mod erasure;
mod error;
pub mod expr;
pub mod feed;
mod group;
pub mod inspect;
mod json;
mod list;
mod migrate;
mod pool;
mod postgres_pool;
mod query;
mod rows;
mod session;
mod statement;
mod write;

pub use commit::Commit;
pub use conn::{Conn, Db, Tx};
pub use error::{DbError, ErrorKind};
pub use group::Group;
pub use json::Json;
pub use list::List;
use pool::Pool;
pub use query::{Query, ReadAs, ReadPartial, Returning, scalar};
pub use rows::given;
use sha2::{Digest, Sha256};
pub use write::{Insert, UpdateRows, Write};

/// What a store needs to build its statements: `use crate::db::prelude::*;`
pub mod prelude {
    pub use sea_orm::{
        ActiveValue::Set,
        ColumnTrait, Condition, DerivePartialModel, EntityTrait, FromQueryResult, QueryFilter,
        QueryOrder, QuerySelect, QueryTrait,
        sea_query::{Expr, OnConflict},
    };

    pub use super::{
        Commit, Conn, Db, Insert, Json, ReadAs, ReadPartial, Tx, UpdateRows, Write, expr::*, given,
        scalar,
    };
}

/// The file that a database URL names. A server has none.
pub fn file_of(url: &str) -> Option<std::path::PathBuf> {
    let options = url.parse::<sqlx::sqlite::SqliteConnectOptions>().ok()?;
    url.starts_with("sqlite:")
        .then(|| options.get_filename().to_owned())
}

/// An id made from what caused the row, so that the same cause always names the same row.
pub fn id_from(cause: std::fmt::Arguments<'_>) -> i64 {
    let hash = Sha256::digest(cause.to_string());
    i64::from_be_bytes(std::array::from_fn(|index| hash[index])) & i64::MAX
}
