//! A list of texts from the program that a statement reads as a table.

use std::collections::BTreeMap;

use sea_orm::{
    DbBackend,
    sea_query::{Expr, ExprTrait, Func, Query, SelectStatement},
};

use super::Conn;

const ALIAS: &str = "list";

/// The columns of [`Conn::list`].
pub struct List;

impl List {
    pub fn text() -> Expr {
        Expr::col((ALIAS, "value"))
    }

    /// The text's position, from 0.
    pub fn index() -> Expr {
        Expr::col((ALIAS, "key")).cast_as("BIGINT")
    }
}

impl Conn {
    /// A select from a table with a row for each text. Its select list is still empty.
    ///
    /// The texts are bound as one JSON value, so any number of them share one prepared statement.
    /// They must hold no NUL.
    pub fn list(&self, texts: &[impl AsRef<str>]) -> SelectStatement {
        let by_index: BTreeMap<usize, &str> = texts.iter().map(AsRef::as_ref).enumerate().collect();
        let json = Expr::val(serde_json::to_string(&by_index).expect("numbers can be keys"));
        let rows = match self.engine() {
            DbBackend::Postgres => Func::cust("json_each_text").arg(json.cast_as("JSON")),
            _ => Func::cust("json_each").arg(json),
        };
        let mut select = Query::select();
        select.from_function(rows, ALIAS);
        select
    }
}
