//! Inserts, updates and deletions as values, so that a [`Commit`](super::Commit) can put a
//! condition on any of them.

use std::marker::PhantomData;

use sea_orm::{
    ActiveModelTrait, Condition, DbBackend, DeleteMany, EntityTrait, QueryTrait, UpdateMany,
    sea_query::{
        self, DeleteStatement, DynIden, Expr, ExprTrait, InsertStatement, IntoCondition, IntoIden,
        OnConflict, QueryStatement, ReturningClause, SelectStatement, UpdateStatement,
    },
};

use super::{
    erasure::Fence,
    expr::{col, literal},
    rows::{Rows, given},
};

/// One statement that changes rows. Make it with `.into()` from sea-orm's `update_many` or
/// `delete_many`, from an [`Insert`], or from an [`UpdateRows`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Write {
    kind: Kind,
    /// Conditions whose spelling depends on the engine.
    pub(super) fences: Vec<Fence>,
}

#[derive(Clone, Debug)]
enum Kind {
    Insert(Box<InsertParts>),
    /// With the rows that it reads as `given`, if any.
    Update(Box<UpdateStatement>, Option<Rows>),
    Delete(Box<DeleteStatement>),
}

#[derive(Clone, Debug)]
struct InsertParts {
    table: DynIden,
    rows: Option<Rows>,
    /// Yields a row for each row to insert. Its select list is `columns`.
    source: SelectStatement,
    columns: Vec<(DynIden, Expr)>,
    on_conflict: Option<OnConflict>,
}

impl Write {
    fn new(kind: Kind) -> Self {
        Self {
            kind,
            fences: Vec::new(),
        }
    }

    /// The same write, but only where `condition` also holds.
    pub fn only_if(mut self, condition: impl IntoCondition) -> Self {
        match &mut self.kind {
            Kind::Insert(insert) => _ = insert.source.cond_where(condition),
            Kind::Update(update, _) => _ = update.cond_where(condition),
            Kind::Delete(delete) => _ = delete.cond_where(condition),
        }
        self
    }

    /// Whether it was made from no rows. Such a write costs no round trip.
    pub fn is_empty(&self) -> bool {
        match &self.kind {
            Kind::Insert(insert) => insert.rows.as_ref().is_some_and(Rows::is_empty),
            Kind::Update(_, rows) => rows.as_ref().is_some_and(Rows::is_empty),
            Kind::Delete(_) => false,
        }
    }

    pub(super) fn into_statement(
        mut self,
        engine: DbBackend,
        returning: Option<ReturningClause>,
    ) -> QueryStatement {
        for fence in std::mem::take(&mut self.fences) {
            self = self.only_if(fence.into_condition(engine));
        }
        match self.kind {
            Kind::Insert(parts) => {
                let mut insert = parts.into_statement(engine);
                if let Some(returning) = returning {
                    insert.returning(returning);
                }
                insert.into()
            }
            Kind::Update(mut update, rows) => {
                if let Some(table) = rows.and_then(|rows| rows.into_table(engine)) {
                    update.from(table);
                }
                if let Some(returning) = returning {
                    update.returning(returning);
                }
                (*update).into()
            }
            Kind::Delete(mut delete) => {
                if let Some(returning) = returning {
                    delete.returning(returning);
                }
                (*delete).into()
            }
        }
    }
}

impl InsertParts {
    fn into_statement(self, engine: DbBackend) -> InsertStatement {
        let mut source = self.source;
        if let Some(table) = self.rows.and_then(|rows| rows.into_table(engine)) {
            source.from(table);
        }
        let (names, values): (Vec<DynIden>, Vec<Expr>) = self.columns.into_iter().unzip();
        // Without a WHERE, SQLite would read the ON of ON CONFLICT as a join's.
        source
            .clear_selects()
            .exprs(values)
            .and_where(literal(true));
        let mut insert = sea_query::Query::insert();
        insert.into_table(self.table).columns(names);
        insert.select_from(source).expect("each column has a value");
        if let Some(on_conflict) = self.on_conflict {
            insert.on_conflict(on_conflict);
        }
        insert
    }
}

/// An insert into `E`'s table. Unlike sea-orm's own, it can have a condition, and columns that the
/// database computes.
///
/// ```text
/// Insert::one(audit::ActiveModel { actor: Set(actor), ..Default::default() }).set(audit::Column::At, now())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Insert<E> {
    parts: Box<InsertParts>,
    entity: PhantomData<E>,
}

impl<E: EntityTrait> Insert<E> {
    pub fn one(model: impl ActiveModelTrait<Entity = E>) -> Self {
        Self::many([model])
    }

    /// Any number of rows, in order. Every model must set the same columns.
    pub fn many<A: ActiveModelTrait<Entity = E>>(models: impl IntoIterator<Item = A>) -> Self {
        let rows = Rows::of(models);
        let mut insert = Self::from_select(sea_query::Query::select());
        insert.parts.columns = rows.columns().collect();
        insert.parts.rows = Some(rows);
        insert
    }

    /// A row for each row of `source`, whose own select list is ignored. [`Insert::set`] fills
    /// every column.
    pub fn from_select(source: SelectStatement) -> Self {
        let parts = InsertParts {
            table: E::default().into_iden(),
            rows: None,
            source,
            columns: Vec::new(),
            on_conflict: None,
        };
        Self {
            parts: Box::new(parts),
            entity: PhantomData,
        }
    }

    /// Fills a column from an expression, which may read the row's own values with [`given`].
    pub fn set(mut self, column: E::Column, value: impl Into<Expr>) -> Self {
        assign(&mut self.parts.columns, column.into_iden(), value.into());
        self
    }

    /// Inserts only the rows for which `condition` holds.
    pub fn only_if(mut self, condition: impl IntoCondition) -> Self {
        self.parts.source.cond_where(condition);
        self
    }

    pub fn on_conflict(mut self, on_conflict: &OnConflict) -> Self {
        self.parts.on_conflict = Some(on_conflict.clone());
        self
    }

    /// Leaves out any row that would break a unique key.
    pub fn or_ignore(self) -> Self {
        self.on_conflict(OnConflict::new().do_nothing())
    }
}

/// An update that gives each of many rows its own values, in one statement.
#[derive(Clone, Debug)]
#[must_use]
pub struct UpdateRows<E> {
    rows: Rows,
    columns: Vec<(DynIden, Expr)>,
    condition: Condition,
    entity: PhantomData<E>,
}

impl<E: EntityTrait> UpdateRows<E> {
    /// Finds each model's row by the `key` columns, and stores the model's other columns in it.
    pub fn by<A: ActiveModelTrait<Entity = E>>(
        key: impl IntoIterator<Item = E::Column>,
        models: impl IntoIterator<Item = A>,
    ) -> Self {
        let rows = Rows::of(models);
        let mut columns: Vec<(DynIden, Expr)> = rows.columns().collect();
        let mut condition = Condition::all();
        for column in key {
            columns.retain(|(name, _)| *name != column.into_iden());
            condition = condition.add(col(column).eq(given(column)));
        }
        Self {
            rows,
            columns,
            condition,
            entity: PhantomData,
        }
    }

    /// Fills a column from an expression, which may read the model's values with [`given`].
    pub fn set(mut self, column: E::Column, value: impl Into<Expr>) -> Self {
        assign(&mut self.columns, column.into_iden(), value.into());
        self
    }

    pub fn only_if(mut self, condition: impl IntoCondition) -> Self {
        self.condition = self.condition.add(condition.into_condition());
        self
    }
}

fn assign(columns: &mut Vec<(DynIden, Expr)>, column: DynIden, value: Expr) {
    columns.retain(|(name, _)| *name != column);
    columns.push((column, value));
}

impl<E: EntityTrait> From<Insert<E>> for Write {
    fn from(insert: Insert<E>) -> Self {
        Self::new(Kind::Insert(insert.parts))
    }
}

impl<E: EntityTrait> From<UpdateRows<E>> for Write {
    fn from(each: UpdateRows<E>) -> Self {
        let mut update = sea_query::Query::update();
        update
            .table(E::default())
            .values(each.columns)
            .cond_where(each.condition);
        Self::new(Kind::Update(Box::new(update), Some(each.rows)))
    }
}

impl<E: EntityTrait> From<UpdateMany<E>> for Write {
    fn from(update: UpdateMany<E>) -> Self {
        update.into_query().into()
    }
}

impl From<UpdateStatement> for Write {
    fn from(update: UpdateStatement) -> Self {
        Self::new(Kind::Update(Box::new(update), None))
    }
}

impl<E: EntityTrait> From<DeleteMany<E>> for Write {
    fn from(delete: DeleteMany<E>) -> Self {
        Self::new(Kind::Delete(Box::new(delete.into_query())))
    }
}
