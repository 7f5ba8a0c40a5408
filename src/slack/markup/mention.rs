//! Mentions, stored as links such as `[#general](slack:channel/C024BE7LR)`.
//!
//! Typed text cannot make one: brackets that would form a link are escaped, and Slack's own links
//! keep only http, https and mailto.

use std::collections::HashMap;

use super::{
    Names,
    document::{Block, Role, Span, Style},
    text::{one_line, shorten},
};
use crate::ids::UserId;

pub const SCHEME: &str = "slack:";
const MAX_ID_BYTES: usize = 32;
const MAX_NAME_UNITS: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Target {
    User,
    Channel,
    Group,
}

/// A mention, labelled with its id if Slack gave no name.
pub fn span(target: Target, id: &str, name: &str, style: Style) -> Span {
    let sigil = if target == Target::Channel { '#' } else { '@' };
    let name = one_line(name);
    let name = shorten(name.trim_start_matches([sigil, ' ']), MAX_NAME_UNITS);
    let label = format!("{sigil}{}", if name.is_empty() { id } else { &name });
    let role = if is_id(id) {
        Role::Mention(target, id.to_owned())
    } else {
        Role::Text
    };
    Span::new(label, style.without(Style::CODE), role)
}

fn is_id(id: &str) -> bool {
    (1..=MAX_ID_BYTES).contains(&id.len())
        && id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub fn address(target: Target, id: &str) -> String {
    format!("{SCHEME}{target}/{id}")
}

pub fn parse(address: &str) -> Option<(Target, &str)> {
    let (target, id) = address.strip_prefix(SCHEME)?.split_once('/')?;
    Some((target.parse().ok()?, id)).filter(|_| is_id(id))
}

/// Rich text has only ids; the same message's mrkdwn may name its channels and groups.
pub fn copy_labels(from: &[Block], to: &mut [Block]) {
    let labels: HashMap<&String, &String> = (from.iter().flat_map(|block| &block.spans))
        .filter_map(|span| match &span.role {
            Role::Mention(_, id) => Some((id, &span.text)),
            _ => None,
        })
        .collect();
    for span in to.iter_mut().flat_map(|block| &mut block.spans) {
        if let Role::Mention(_, id) = &span.role
            && let Some(label) = labels.get(id)
        {
            span.text.clone_from(label);
        }
    }
}

/// The `@name` of a person whose name is known.
pub fn current_name(target: Target, id: &str, names: &Names) -> Option<String> {
    let name = names
        .get(&UserId(id.to_owned()))
        .filter(|_| target == Target::User)?;
    Some(span(target, id, name, Style::NONE).text)
}

/// Turns mentions into text. A channel known only by id is left for Slack to name, which notifies
/// nobody.
pub fn resolve(mut blocks: Vec<Block>, names: &Names) -> Vec<Block> {
    for span in blocks.iter_mut().flat_map(|block| &mut block.spans) {
        let Role::Mention(target, id) = &span.role else {
            continue;
        };
        if *target == Target::Channel && span.text.strip_prefix('#') == Some(id) {
            continue;
        }
        if let Some(name) = current_name(*target, id, names) {
            span.text = name;
        }
        span.role = Role::Text;
    }
    blocks
}
