//! Shorthands for reading JSON in which anything may be absent.

use serde_json::Value;

pub(super) trait Json {
    /// The string under `key`, or "".
    fn str(&self, key: &str) -> &str;
    /// The array under `key`, or nothing.
    fn list(&self, key: &str) -> &[Value];
    fn has(&self, key: &str) -> bool;
    /// A boolean, which a form spells `true` or `1`.
    fn flag(&self, key: &str) -> bool;
    /// A whole number, which a form sends as a string.
    fn number(&self, key: &str) -> Option<usize>;
    fn kind(&self) -> &str {
        self.str("type")
    }
    /// Copies the fields of another object into this one, leaving out nulls.
    fn with(self, fields: Value) -> Value;
}

impl Json for Value {
    fn str(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn has(&self, key: &str) -> bool {
        !self[key].is_null()
    }

    fn flag(&self, key: &str) -> bool {
        self[key] == true || self[key] == 1 || matches!(self.str(key), "true" | "1")
    }

    fn number(&self, key: &str) -> Option<usize> {
        self[key]
            .as_u64()
            .map(|number| number as usize)
            .or_else(|| self.str(key).parse().ok())
    }

    fn with(mut self, fields: Value) -> Value {
        if let (Some(object), Value::Object(fields)) = (self.as_object_mut(), fields) {
            object.extend(fields.into_iter().filter(|(_, value)| !value.is_null()));
        }
        self
    }
}

/// Slack's docs say "characters"; UTF-16 units are the strictest plausible reading.
pub(super) fn length(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.encode_utf16().count()
    }
}

/// Calls `visit` on every object in `value`, parents first.
pub(super) fn walk<'a>(value: &'a Value, visit: &mut impl FnMut(&'a Value)) {
    match value {
        Value::Object(fields) => {
            visit(value);
            fields.values().for_each(|field| walk(field, visit));
        }
        Value::Array(items) => items.iter().for_each(|item| walk(item, visit)),
        _ => {}
    }
}
