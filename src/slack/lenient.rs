//! Reading Slack's JSON, which carries whatever other apps gave it.

use std::borrow::Cow;

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _},
};
use serde_json::{Value, value::RawValue};

/// Says where, and never what: a parser's own message can quote people's text.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the field {path}")]
pub struct Unreadable {
    /// Such as `files[0].size`, or `.` for the whole.
    pub path: String,
}

/// Reads a field that is `null` as absent, and half of a surrogate pair as U+FFFD.
pub fn read<T: DeserializeOwned>(json: &str) -> Result<T, Unreadable> {
    let mut value = serde_json::from_str(&whole_characters(json))
        .map_err(|_| Unreadable { path: ".".into() })?;
    drop_null_fields(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| Unreadable {
        path: error.path().to_string(),
    })
}

/// [`read`], for `deserialize_with`.
pub(super) fn field<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<T, D::Error> {
    let raw = Box::<RawValue>::deserialize(deserializer)?;
    read(raw.get())
        .inspect_err(|error| tracing::warn!(field = error.path, "unreadable reply"))
        .map_err(D::Error::custom)
}

/// The parser has already limited the depth.
fn drop_null_fields(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_null_fields);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_null_fields),
        _ => {}
    }
}

/// Replaces each escaped surrogate that lacks its other half, as when an app cuts a text in the
/// middle of an emoji.
pub fn whole_characters(json: &str) -> Cow<'_, str> {
    const ESCAPE_BYTES: usize = r"\uD83D".len();
    let unit_at = |at: usize| {
        u16::from_str_radix(json.get(at..at + ESCAPE_BYTES)?.strip_prefix(r"\u")?, 16).ok()
    };
    let mut repaired = Cow::Borrowed(json);
    let mut next = 0;
    for (at, _) in json.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit_at(at) {
            Some(0xD800..=0xDBFF)
                if matches!(unit_at(at + ESCAPE_BYTES), Some(0xDC00..=0xDFFF)) =>
            {
                next = at + 2 * ESCAPE_BYTES;
            }
            Some(0xD800..=0xDFFF) => repaired
                .to_mut()
                .replace_range(at..at + ESCAPE_BYTES, r"\uFFFD"),
            _ => {}
        }
    }
    repaired
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_half_pairs_are_replaced() {
        let text: String =
            read(r#""\ud83d\ude00 \ud83d \ude00\ud83d\ud83d\ude00 \\ud83d 한\n""#).unwrap();
        assert_eq!(text, "😀 \u{FFFD} \u{FFFD}\u{FFFD}😀 \\ud83d 한\n");
    }

    #[test]
    fn an_error_names_the_field_and_not_its_value() {
        let error =
            read::<Vec<crate::slack::File>>(r#"[{"id": "F1", "name": null, "size": "hunter2"}]"#)
                .unwrap_err();
        assert_eq!(error.to_string(), "cannot read the field [0].size");
    }
}
