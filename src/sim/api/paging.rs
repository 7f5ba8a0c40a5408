//! Cursor paging. A cursor names the first item of the next page, so it survives changes to the
//! list.

use serde_json::{Value, json};

use crate::sim::{json::Json, log::Denial, workspace::State};

/// The position that the caller's cursor names.
pub(super) fn cursor(args: &Value) -> Result<Option<i64>, Denial> {
    let cursor = args.str("cursor");
    if cursor.is_empty() {
        return Ok(None);
    }
    // The padding is there because real cursors end in it, and must be escaped in a query.
    let position = cursor
        .strip_prefix("next")
        .and_then(|rest| rest.strip_suffix('=')?.parse().ok());
    position
        .map(Some)
        .ok_or_else(|| Denial::mistake("invalid_cursor", cursor))
}

/// One page of `items`, each with its position, as the field `key` of an answer.
pub(super) fn page<T>(
    state: &State,
    args: &Value,
    key: &str,
    mut items: impl Iterator<Item = (i64, T)>,
    show: impl Fn(T) -> Value,
) -> Value {
    let limit = args
        .number("limit")
        .filter(|limit| *limit > 0)
        .unwrap_or(100)
        .min(state.config.page_size);
    let page: Vec<_> = items
        .by_ref()
        .take(limit)
        .map(|(_, item)| show(item))
        .collect();
    let next = items
        .next()
        .map(|(position, _)| format!("next{position}="))
        .unwrap_or_default();
    let mut answer =
        json!({"has_more": !next.is_empty(), "response_metadata": {"next_cursor": next}});
    answer[key] = page.into();
    answer
}
