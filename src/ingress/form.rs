//! What was entered in a modal, by the block id of each input.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use crate::slack::{File, markup::Markdown};

#[derive(Clone, Default, Deserialize)]
pub struct Form {
    #[serde(default)]
    values: HashMap<String, HashMap<String, Value>>,
}

impl Form {
    /// What was typed or picked in a single-valued input, trimmed. Empty when nothing was.
    pub fn text(&self, field: &str) -> &str {
        self.untrimmed(field).trim()
    }

    pub fn untrimmed(&self, field: &str) -> &str {
        single_value(self.state(field))
    }

    /// The ids or option values of an input that takes several.
    pub fn many<T: From<String>>(&self, field: &str) -> Vec<T> {
        let state = self.state(field);
        let lists = [
            "selected_conversations",
            "selected_channels",
            "selected_users",
            "selected_options",
        ];
        let items = lists
            .iter()
            .filter_map(|list| state[list].as_array())
            .flatten();
        items
            .filter_map(|item| item.as_str().or(item["value"].as_str()))
            .map(|id| id.to_owned().into())
            .collect()
    }

    /// For a date-and-time picker: seconds since 1970.
    pub fn timestamp(&self, field: &str) -> Option<i64> {
        self.state(field)["selected_date_time"].as_i64()
    }

    pub fn rich_text(&self, field: &str) -> Markdown {
        Markdown::from_rich_text(&self.state(field)["rich_text_value"])
    }

    pub fn files(&self, field: &str) -> Vec<File> {
        Vec::deserialize(&self.state(field)["files"]).unwrap_or_default()
    }

    pub fn has(&self, field: &str) -> bool {
        self.values.contains_key(field)
    }

    fn state(&self, field: &str) -> &Value {
        self.values
            .get(field)
            .and_then(|actions| actions.values().next())
            .unwrap_or(&Value::Null)
    }
}

/// An action and an input's state spell their value alike.
pub(super) fn single_value(state: &Value) -> &str {
    let keys = [
        "value",
        "selected_conversation",
        "selected_channel",
        "selected_user",
        "selected_date",
        "selected_time",
    ];
    let candidates = keys
        .iter()
        .map(|key| &state[key])
        .chain([&state["selected_option"]["value"]]);
    candidates
        .filter_map(Value::as_str)
        .find(|value| !value.is_empty())
        .unwrap_or_default()
}
