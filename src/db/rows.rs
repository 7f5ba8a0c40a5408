//! Rows from the program that a write reads as a table, under the name `given`.

use sea_orm::{
    ActiveModelTrait, ColumnTrait, DbBackend, EntityTrait, Iterable, Value,
    sea_query::{
        DynIden, Expr, ExprTrait, Func, IntoIden, Query, SelectStatement, TableRef, UnionType,
    },
};

use super::{expr::col_of, statement::without_nul};

const ALIAS: &str = "given";

/// In an [`Insert`](super::Insert) or an [`UpdateRows`](super::UpdateRows), a column of the row
/// that was passed in.
pub fn given(column: impl ColumnTrait) -> Expr {
    col_of(ALIAS, column)
}

#[derive(Clone, Debug)]
pub(super) struct Rows {
    columns: Vec<DynIden>,
    values: Vec<Vec<Value>>,
}

impl Rows {
    /// Takes the columns that are set in the first model. Every model must set the same ones.
    pub fn of<A: ActiveModelTrait>(models: impl IntoIterator<Item = A>) -> Self {
        let mut models = models.into_iter().peekable();
        let columns: Vec<_> = <A::Entity as EntityTrait>::Column::iter()
            .filter(|column| {
                models
                    .peek()
                    .is_some_and(|first| !first.is_not_set(*column))
            })
            .collect();
        let values = models.map(|mut model| {
            let cells = columns
                .iter()
                .map(|column| model.take(*column).into_value());
            cells
                .map(|cell| cell.expect("every row sets the same columns"))
                .collect()
        });
        Self {
            values: values.collect(),
            columns: columns.into_iter().map(IntoIden::into_iden).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Each column, with the expression that reads it.
    pub fn columns(&self) -> impl Iterator<Item = (DynIden, Expr)> {
        self.columns
            .iter()
            .map(|column| (column.clone(), Expr::col((ALIAS, column.clone()))))
    }

    /// `None` for a single row without columns, which needs no table.
    pub fn into_table(self, engine: DbBackend) -> Option<TableRef> {
        if self.columns.is_empty() {
            return None;
        }
        let has_bytes = self
            .values
            .iter()
            .flatten()
            .any(|value| matches!(value, Value::Bytes(Some(_))));
        let select = if self.values.len() == 1 || has_bytes || engine == DbBackend::MySql {
            self.bound_one_by_one()
        } else {
            self.bound_as_json(engine)
        };
        Some(TableRef::SubQuery(Box::new(select), ALIAS.into_iden()))
    }

    fn bound_one_by_one(self) -> SelectStatement {
        let mut selects = self.values.into_iter().map(|row| {
            let mut select = Query::select();
            for (column, value) in self.columns.iter().zip(row) {
                select.expr_as(value, column.clone());
            }
            select
        });
        let mut union = selects.next().expect("writes without rows are skipped");
        union.unions(selects.map(|select| (UnionType::All, select)));
        union
    }

    /// All rows go as one value, so any number of them share one prepared statement.
    fn bound_as_json(self, engine: DbBackend) -> SelectStatement {
        let mut select = Query::select();
        for (index, (column, value)) in self.columns.into_iter().zip(&self.values[0]).enumerate() {
            let cell = Expr::cust(format!("value ->> {index}"));
            select.expr_as(cell.cast_as(sql_type(value, engine)), column);
        }
        let rows = self
            .values
            .into_iter()
            .map(|row| row.into_iter().map(to_json).collect::<serde_json::Value>());
        let json = Expr::val(rows.collect::<serde_json::Value>().to_string());
        let elements = match engine {
            DbBackend::Postgres => Func::cust("jsonb_array_elements").arg(json.cast_as("JSONB")),
            _ => Func::cust("json_each").arg(json),
        };
        select.from_function(elements, "element");
        select
    }
}

fn sql_type(value: &Value, engine: DbBackend) -> &'static str {
    match value {
        Value::BigInt(_) => "BIGINT",
        Value::Bool(_) => "BOOLEAN",
        Value::Bytes(_) if engine == DbBackend::Postgres => "BYTEA",
        Value::Bytes(_) => "BLOB",
        _ => "TEXT",
    }
}

fn to_json(value: Value) -> serde_json::Value {
    match value {
        Value::BigInt(number) => number.into(),
        Value::Bool(flag) => flag.into(),
        Value::String(text) => text.map(without_nul).into(),
        Value::Bytes(None) => serde_json::Value::Null,
        _ => unreachable!("every column is a BIGINT, a BOOLEAN, a TEXT or bytes"),
    }
}
