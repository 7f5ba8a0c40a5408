//! Reading what was typed, and turning `from:`, `in:`, `after:` and `before:` into a filter.

use super::{scope::Scope, store};
use crate::{
    config::parse_ids,
    error::Result,
    ids::ChannelId,
    refusal,
    search::{ChannelKey, Filter, PersonKey, Query, QueryError},
    slack::markup::{Markdown, shorten},
    workspace::{Ctx, Person, people},
};

/// Each costs a query.
const MAX_AUTHORS: usize = 8;
/// How much of a mistaken word a refusal repeats.
const QUOTED_CHARS: usize = 60;

pub fn parse(typed: &str) -> Result<Query> {
    Query::parse(typed).map_err(|error| match error {
        QueryError::Empty => refusal!("search-no-words"),
        QueryError::BadDay(value) => refusal!("search-bad-day", value = quoted(&value)),
    })
}

/// A slash command's text as a query. A mention after an operator becomes its id, and any other
/// becomes a name.
pub async fn from_mrkdwn(ctx: &Ctx, mrkdwn: &str) -> Result<String> {
    let text = Markdown::from_mrkdwn(&unwrap_mentions(mrkdwn));
    let names = people::names(ctx, &text.mentions()).await?;
    Ok(text.plain_text(&names))
}

fn unwrap_mentions(mrkdwn: &str) -> String {
    let mut pieces = mrkdwn.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, rest) = piece.split_once('>').unwrap_or_default();
        let (target, label) = inside.split_once('|').unwrap_or((inside, ""));
        let last_word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
        let is_operand = ["from:", "in:"].contains(&last_word.to_lowercase().as_str());
        match target.split_at_checked(1) {
            Some(("@" | "#", id)) if is_operand => text.extend([id, rest]),
            // Without its `#`, or it would be taken for a tag.
            Some(("#", id)) if label.is_empty() => text.extend([id, rest]),
            Some(("#", _)) => text.extend([label, rest]),
            _ => text.extend(["<", piece]),
        }
    }
    text
}

/// A name that fits nobody is refused, unless the query reads like a pasted message.
pub async fn filter(ctx: &Ctx, person: &Person, scope: &Scope, query: &Query) -> Result<Filter> {
    let first_day = query.after.and_then(|day| day.succ_opt());
    let mut filter = Filter {
        since: first_day.map(|day| person.zone.start_of(day).0),
        until: query.before.map(|day| person.zone.start_of(day).0),
        ..Filter::default()
    };
    for name in query.from.iter().take(MAX_AUTHORS) {
        let authors = match name.as_str() {
            "me" => vec![person.id.clone()],
            id if is_id(id, "UW") => vec![id.into()],
            name => store::people_named(&ctx.db, name).await?,
        };
        if authors.is_empty() && !query.is_prose() {
            return Err(refusal!("search-unknown-person", name = quoted(name)));
        }
        let authors = authors.into_iter().map(|id| PersonKey(id.0));
        filter.authors.extend(authors);
    }
    for name in &query.channels {
        match channel_named(scope, name) {
            Some(id) => filter.channels.push(ChannelKey(id.0)),
            None if query.is_prose() => {}
            None => return Err(refusal!("search-unknown-channel", name = quoted(name))),
        }
    }
    Ok(filter)
}

/// Any id will do, since a bookmark can be of any conversation.
fn channel_named(scope: &Scope, name: &str) -> Option<ChannelId> {
    let lower_case = name.to_lowercase();
    let mut channels = scope.channels.iter();
    match channels.find(|channel| channel.name == lower_case) {
        Some(channel) => Some(channel.id.clone()),
        None => is_id(name, "CGD").then(|| name.into()),
    }
}

/// Slack's ids have a digit, which tells them from a name in capitals.
fn is_id(text: &str, initials: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
        && parse_ids::<String>(text, initials).is_ok()
}

fn quoted(word: &str) -> String {
    shorten(word, QUOTED_CHARS).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_become_ids_after_an_operator_and_words_elsewhere() {
        assert_eq!(
            unwrap_mentions("From:<@U1|mina> in:<#C1|dev> <#C2|ops> <#C3> plugin:<@U2> <a"),
            "From:U1 in:C1 ops C3 plugin:<@U2> <a"
        );
    }
}
