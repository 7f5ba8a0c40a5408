//! Changing a drop that others may be changing too: read it, decide, and commit if it is still as
//! it was read.

use crate::{
    db::{Commit, Conn, Db, Tx, Write},
    error::Result,
    features::drops::model::DropId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locking {
    /// No lock and no transaction, which costs the fewest round trips.
    Optimistic,
    /// A transaction that holds the drop's row from before the read.
    RowLock,
}

impl Locking {
    /// The attempts to make, in turn. A pod far from the database would lose every optimistic race,
    /// so the later ones lock.
    pub const ATTEMPTS: [Self; 3] = [Self::Optimistic, Self::RowLock, Self::RowLock];
}

/// One attempt at a change: read through [`Attempt::db`], then [`Attempt::commit`].
pub enum Attempt<'a> {
    Optimistic(&'a Db),
    Locked(Tx),
}

pub enum Attempted<T> {
    Finished(T),
    /// The commit's change touched no row, and nothing was written.
    Overtaken,
}

/// Ends an attempt early. It is an error so that the transaction is rolled back.
#[derive(Debug, thiserror::Error)]
#[error("the drop is no longer as it was read")]
struct Overtaken;

impl<'a> Attempt<'a> {
    /// Runs `work` as one attempt. After a deadlock it runs again, so it must only query.
    pub async fn run<T, F>(
        db: &'a Db,
        doing: &'static str,
        id: DropId,
        locking: Locking,
        work: impl Fn(Self) -> F,
    ) -> Result<Attempted<T>>
    where
        F: Future<Output = Result<T>>,
    {
        let work = &work;
        let under_lock = |tx: Tx| async move {
            super::lock(&tx, id).await?;
            work(Self::Locked(tx)).await
        };
        let outcome = match locking {
            Locking::Optimistic => work(Self::Optimistic(db)).await,
            Locking::RowLock => db.transaction(doing, under_lock).await,
        };
        match outcome {
            Err(error) if error.cause::<Overtaken>().is_some() => Ok(Attempted::Overtaken),
            outcome => outcome.map(Attempted::Finished),
        }
    }

    pub fn db(&self) -> &Conn {
        match self {
            Self::Optimistic(db) => db,
            Self::Locked(tx) => tx,
        }
    }

    /// Applies `change` and its consequences. If `change` touches no row, none of them is applied,
    /// and the error must be passed on to [`Attempt::run`].
    pub async fn commit(
        self,
        doing: &'static str,
        change: Write,
        consequences: Vec<Write>,
    ) -> Result<()> {
        match self {
            Self::Optimistic(db) => {
                let commit = Commit::new(change).if_changed_all(consequences);
                if !db.commit(doing, commit).await? {
                    return Err(Overtaken.into());
                }
            }
            Self::Locked(tx) => {
                if tx.execute(doing, change).await? == 0 {
                    return Err(Overtaken.into());
                }
                for consequence in consequences {
                    tx.execute(doing, consequence).await?;
                }
            }
        }
        Ok(())
    }
}
