//! Filling inputs, found by their label or placeholder.

use chrono::DateTime;
use serde_json::Value;

use super::{
    Member,
    clicking::{fit, option_labelled},
    interact::Entry,
};
use crate::sim::{Ack, Upload, blocks::Control, json::Json, workspace::State};

fn labelled(label: &str) -> impl Fn(Control) -> Option<u8> {
    move |Control { block, element, .. }| {
        let labels = [&block["label"], &element["placeholder"], &block["text"]];
        let takes_input = !matches!(element.kind(), "button" | "overflow");
        labels
            .into_iter()
            .filter_map(|shown| fit(shown, label))
            .min()
            .filter(|_| takes_input)
    }
}

/// Turns what a person reads or types into the element's own value.
fn value(state: &State, element: &Value, given: &str) -> Result<String, String> {
    let named = |sign: char| {
        let id = state.id_of(&format!("{sign}{}", given.trim_start_matches(sign)));
        id.or_else(|| state.name_of(given).map(|_| given.to_owned()))
    };
    let value = match element.kind().trim_start_matches("multi_") {
        _ if given.is_empty() => Some(String::new()),
        "static_select" | "checkboxes" | "radio_buttons" => {
            option_labelled(element, given).map(|(_, value)| value)
        }
        "users_select" => named('@'),
        "channels_select" | "conversations_select" => named('#').or_else(|| named('@')),
        "datetimepicker" => DateTime::parse_from_rfc3339(given)
            .ok()
            .map(|time| time.timestamp().to_string()),
        _ => Some(given.to_owned()),
    };
    value.ok_or_else(|| format!("{given:?} is not a choice in {element}"))
}

impl Member {
    /// Fills one input: with text, an option's label, a member's or channel's name or id,
    /// `2027-01-31`, `09:30`, or an RFC 3339 time; "" clears it. An input that dispatches, such
    /// as a search box, sends its action.
    pub async fn fill(&self, label: &str, text: &str) -> Ack {
        self.pick(label, &[text]).await
    }

    /// Sets the whole choice of a multi-select or of checkboxes.
    pub async fn pick(&self, label: &str, choices: &[&str]) -> Ack {
        self.use_element(label, labelled(label), |state, control, _| {
            let values = choices
                .iter()
                .map(|choice| value(state, control.element, choice));
            Ok(Entry::Values(values.collect::<Result<_, _>>()?))
        })
        .await
    }

    pub async fn attach(&self, label: &str, files: &[Upload]) -> Ack {
        self.use_element(label, labelled(label), |_, _, _| {
            Ok(Entry::Files(files.to_vec()))
        })
        .await
    }
}
