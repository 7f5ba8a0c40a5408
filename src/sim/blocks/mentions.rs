//! Who a message would notify.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::sim::json::{Json, walk};

pub(super) const BROADCASTS: [&str; 3] = ["here", "channel", "everyone"];

/// User ids, `!here`, `!channel`, `!everyone` and `!subteam^ID`. `id_of` resolves a bare `@name`.
pub(in crate::sim) fn notified(
    message: &Value,
    id_of: &dyn Fn(&str) -> Option<String>,
) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    found.extend(explicit(message.str("text")));
    if message.flag("link_names") {
        found.extend(bare(message.str("text"), id_of));
    }
    walk(&message["blocks"], &mut |object| match object.kind() {
        "mrkdwn" | "markdown" => {
            found.extend(explicit(object.str("text")));
            if !object.flag("verbatim") {
                found.extend(bare(object.str("text"), id_of));
            }
        }
        "user" => found.extend([object.str("user_id").to_owned()]),
        "broadcast" => found.extend([format!("!{}", object.str("range"))]),
        "usergroup" => found.extend([format!("!subteam^{}", object.str("usergroup_id"))]),
        _ => {}
    });
    found
}

fn explicit(text: &str) -> impl Iterator<Item = String> {
    text.split('<').skip(1).filter_map(|rest| {
        let target = rest.split_once('>')?.0.split('|').next()?;
        match target.split_at_checked(1)? {
            ("@", user) => Some(user.to_owned()),
            ("!", name) if BROADCASTS.contains(&name) || name.starts_with("subteam^") => {
                Some(target.to_owned())
            }
            _ => None,
        }
    })
}

fn bare(text: &str, id_of: &dyn Fn(&str) -> Option<String>) -> impl Iterator<Item = String> {
    text.match_indices('@').filter_map(move |(at, _)| {
        let mention = mention_at(&text[at..]);
        if text[..at].ends_with(char::is_alphanumeric) {
            None
        } else if BROADCASTS.contains(&&mention[1..]) {
            Some(mention.replace('@', "!"))
        } else {
            id_of(mention)
        }
    })
}

/// The `@name` or `#name` that `text` begins with.
pub(super) fn mention_at(text: &str) -> &str {
    let end = text[1..].find(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    &text[..end.map_or(text.len(), |end| end + 1)]
}
