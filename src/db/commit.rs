//! A change and its consequences, applied all or nothing.

use sea_orm::{
    DbBackend, Statement,
    sea_query::{self, CommonTableExpression, Expr, SubQueryStatement, WithClause},
};

use super::{Db, Write, expr::literal, statement};
use crate::error::Result;

/// The name of the change within the one statement that PostgreSQL gets.
const CHANGE: &str = "the_change";

/// A change, with what must be committed together with it.
///
/// ```text
/// Commit::new(rename).if_changed(message).always(audit_line)
/// ```
///
/// The commit itself puts the condition on each `if_changed` write, so none can run unfenced by
/// mistake.
///
/// PostgreSQL gets it as one statement: one round trip, and no lock that a frozen pod could keep.
/// All of its writes therefore see the database as it was before any of them, and no two may write
/// the same row. Where that is too strict, use [`Db::transaction`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Commit {
    change: Write,
    consequences: Vec<Consequence>,
}

#[derive(Clone, Debug)]
struct Consequence {
    write: Write,
    only_if_changed: bool,
}

impl Commit {
    pub fn new(change: impl Into<Write>) -> Self {
        Self {
            change: change.into(),
            consequences: Vec::new(),
        }
    }

    /// Adds a write that takes effect only if the change touched a row.
    pub fn if_changed(self, write: impl Into<Write>) -> Self {
        self.with(write.into(), true)
    }

    /// [`Commit::if_changed`] for none, one or several writes.
    pub fn if_changed_all(self, writes: impl IntoIterator<Item = impl Into<Write>>) -> Self {
        writes.into_iter().fold(self, Self::if_changed)
    }

    /// Adds a write that takes effect whether or not the change touched a row.
    pub fn always(self, write: impl Into<Write>) -> Self {
        self.with(write.into(), false)
    }

    fn with(mut self, write: Write, only_if_changed: bool) -> Self {
        if !write.is_empty() {
            self.consequences.push(Consequence {
                write,
                only_if_changed,
            });
        }
        self
    }

    /// Returns a row for each row that the change touched.
    fn into_one_statement(self) -> Statement {
        let engine = DbBackend::Postgres;
        let touched = sea_query::Query::returning().expr(literal(1));
        let mut changed_rows = sea_query::Query::select();
        changed_rows.expr(literal(1)).from(CHANGE);

        let mut steps = WithClause::new();
        steps.cte(step(
            CHANGE.into(),
            self.change.into_statement(engine, Some(touched)),
        ));
        // PostgreSQL promises no order, but runs these from last to first. Reversed, they run as on
        // other engines.
        for (index, consequence) in self.consequences.into_iter().enumerate().rev() {
            let mut write = consequence.write;
            if consequence.only_if_changed {
                write = write.only_if(Expr::exists(changed_rows.clone()));
            }
            steps.cte(step(
                format!("consequence_{index}"),
                write.into_statement(engine, None),
            ));
        }
        statement::build_any(engine, &changed_rows.with(steps))
    }
}

fn step(name: String, statement: sea_query::QueryStatement) -> CommonTableExpression {
    let statement: SubQueryStatement = match statement {
        sea_query::QueryStatement::Insert(insert) => insert.into(),
        sea_query::QueryStatement::Update(update) => update.into(),
        sea_query::QueryStatement::Delete(delete) => delete.into(),
        _ => unreachable!("a write is one of those"),
    };
    let mut step = CommonTableExpression::new();
    step.table_name(name).query(statement);
    step
}

impl Db {
    /// Applies a commit, and tells whether its change touched a row.
    pub async fn commit(&self, doing: &'static str, commit: Commit) -> Result<bool> {
        if commit.consequences.is_empty() {
            return Ok(self.execute(doing, commit.change).await? > 0);
        }
        if self.engine() == DbBackend::Postgres && !commit.change.is_empty() {
            return Ok(!self
                .rows(doing, commit.into_one_statement())
                .await?
                .is_empty());
        }
        let commit = &commit;
        self.transaction(doing, |tx| async move {
            let changed = tx.execute(doing, commit.change.clone()).await? > 0;
            for consequence in &commit.consequences {
                if changed || !consequence.only_if_changed {
                    tx.execute(doing, consequence.write.clone()).await?;
                }
            }
            Ok(changed)
        })
        .await
    }
}
