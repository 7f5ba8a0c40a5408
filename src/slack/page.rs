//! One page of a paged method. Each item is read on its own, so an odd one costs only itself.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::lenient;

/// A short page is not the last one: only an empty cursor is.
#[derive(Debug, Deserialize)]
#[serde(from = "RawPage", bound = "T: DeserializeOwned")]
pub struct Page<T> {
    pub items: Vec<T>,
    /// How many items were left out, because not even their ids could be read.
    pub left_out: usize,
    /// The workspace's plan hides older messages. Slack does not always say so.
    pub is_limited: bool,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct RawPage {
    #[serde(rename = "messages", alias = "channels", alias = "members")]
    items: Option<Vec<Box<RawValue>>>,
    is_limited: Option<bool>,
    response_metadata: Option<Paging>,
}

#[derive(Deserialize)]
struct Paging {
    next_cursor: Option<String>,
}

impl<T: DeserializeOwned> From<RawPage> for Page<T> {
    fn from(page: RawPage) -> Self {
        // A message reads its own fields one by one, which survives more than reading it whole
        // would.
        let read = |raw: &RawValue| {
            let item = serde_json::from_str(raw.get()).or_else(|_| lenient::read(raw.get()));
            item.inspect_err(|error| {
                tracing::warn!(field = error.path, "left an unreadable item out of a page")
            })
            .ok()
        };
        let listed = page.items.unwrap_or_default();
        let items: Vec<T> = listed.iter().filter_map(|raw| read(raw)).collect();
        Self {
            left_out: listed.len() - items.len(),
            items,
            is_limited: page.is_limited.unwrap_or_default(),
            next_cursor: page.response_metadata.and_then(|paging| paging.next_cursor),
        }
    }
}

impl<T> Page<T> {
    pub fn next_cursor(&self) -> Option<String> {
        self.next_cursor.clone().filter(|cursor| !cursor.is_empty())
    }
}

/// Every item of a paged method: `fetch` gets the cursor of the page to read.
pub async fn all_pages<T, E, F>(mut fetch: impl FnMut(Option<String>) -> F) -> Result<Vec<T>, E>
where
    F: Future<Output = Result<Page<T>, E>>,
{
    let mut items = Vec::new();
    let mut cursor = None;
    loop {
        let page = fetch(cursor).await?;
        cursor = page.next_cursor();
        items.extend(page.items);
        if cursor.is_none() {
            return Ok(items);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::slack::{Message, User};

    #[test]
    fn an_odd_message_costs_only_itself() {
        let messages = [
            r#"{"ts": "1.1", "user": "U1", "text": null, "files": null, "thread_ts": "", "edited": {}}"#.to_owned(),
            r#"{"ts": "1.2", "user": "U1", "text": "cut \ud83d", "reply_count": "2"}"#.to_owned(),
            format!(r#"{{"ts": "1.3", "user": "U1", "metadata": {}{}}}"#, "[".repeat(500), "]".repeat(500)),
            r#"{"ts": "1.4", "user": "U1", "text": {"type": "mrkdwn"}}"#.to_owned(),
            r#"{"text": "no id"}"#.to_owned(),
            "null".to_owned(),
        ];
        let page: Page<Message> =
            serde_json::from_str(&format!(r#"{{"messages": [{}]}}"#, messages.join(","))).unwrap();

        let read: Vec<_> = page
            .items
            .iter()
            .map(|message| (&*message.text, message.unreadable))
            .collect();
        assert_eq!(
            read,
            [
                ("", false),
                ("cut \u{FFFD}", false),
                ("", false),
                ("", true)
            ]
        );
        assert_eq!(
            (&*page.items[0].root().0, &*page.items[0].version().0),
            ("1.1", "1.1")
        );
        assert_eq!(page.left_out, 2);
    }

    #[test]
    fn a_member_may_have_null_fields() {
        let json = r#"{"members": [{"id": "U1", "name": null, "profile": null, "deleted": null, "is_admin": true}]}"#;
        assert!(
            serde_json::from_str::<Page<User>>(json).unwrap().items[0]
                .flags
                .is_admin
        );
    }
}
