//! What went wrong with a statement, and what it was for.

use sea_orm::{DbErr, RuntimeErr::SqlxError};

#[derive(Clone, Debug, thiserror::Error)]
#[error("could not {doing}: {reason}")]
pub struct DbError {
    /// Such as "save a note".
    pub doing: &'static str,
    pub kind: ErrorKind,
    /// The server's message, with its SQLSTATE or result code.
    reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A deadlock or a serialisation failure. Nothing was committed, and another try is safe.
    Conflict,
    UniqueViolation,
    /// Another constraint refused the row.
    ConstraintViolation,
    ReadOnly,
    /// No connection, or no answer. A write may or may not have been committed.
    Unavailable,
    /// A row came back that its type cannot hold.
    Unreadable,
    Other,
}

impl DbError {
    pub(super) fn timed_out(doing: &'static str) -> Self {
        Self {
            doing,
            kind: ErrorKind::Unavailable,
            reason: "the database did not answer in time".into(),
        }
    }

    pub(super) fn unreadable(doing: &'static str, reason: impl ToString) -> Self {
        Self {
            doing,
            kind: ErrorKind::Unreadable,
            reason: reason.to_string(),
        }
    }

    /// Takes the kind from the driver's error, which sea-orm may have wrapped.
    pub(super) fn new(doing: &'static str, error: &anyhow::Error) -> Self {
        let (kind, reason) = match (error.downcast_ref(), error.downcast_ref()) {
            (Some(cause), _) => classify(cause),
            (
                _,
                Some(
                    DbErr::Conn(SqlxError(cause))
                    | DbErr::Exec(SqlxError(cause))
                    | DbErr::Query(SqlxError(cause)),
                ),
            ) => classify(cause),
            (_, Some(DbErr::Conn(_) | DbErr::ConnectionAcquire(_))) | (None, None) => {
                (ErrorKind::Unavailable, error.to_string())
            }
            (_, Some(_)) => (ErrorKind::Other, error.to_string()),
        };
        Self {
            doing,
            kind,
            reason,
        }
    }
}

fn classify(error: &sqlx::Error) -> (ErrorKind, String) {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls};
    match error {
        Database(refusal) => {
            let code = refusal.code().unwrap_or_default();
            (
                kind_of(&**refusal, &code),
                format!("{} ({code})", refusal.message()),
            )
        }
        Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed => {
            (ErrorKind::Unavailable, error.to_string())
        }
        _ => (ErrorKind::Other, error.to_string()),
    }
}

fn kind_of(refusal: &dyn sqlx::error::DatabaseError, code: &str) -> ErrorKind {
    const SERIALIZATION_FAILURE: &str = "40001";
    const DEADLOCK_DETECTED: &str = "40P01";
    const READ_ONLY_TRANSACTION: &str = "25006";
    const SQLITE_READONLY: &str = "8";
    /// Connection exceptions, insufficient resources, and shutdowns or cancellations.
    const UNAVAILABLE_CLASSES: [&str; 3] = ["08", "53", "57"];

    let is_sqlstate = code.len() == 5;
    match code {
        SERIALIZATION_FAILURE | DEADLOCK_DETECTED => ErrorKind::Conflict,
        READ_ONLY_TRANSACTION | SQLITE_READONLY => ErrorKind::ReadOnly,
        _ if refusal.is_unique_violation() => ErrorKind::UniqueViolation,
        _ if refusal.kind() != sqlx::error::ErrorKind::Other => ErrorKind::ConstraintViolation,
        _ if is_sqlstate && UNAVAILABLE_CLASSES.contains(&&code[..2]) => ErrorKind::Unavailable,
        _ => ErrorKind::Other,
    }
}
