//! Telling people's messages from bots'.
//!
//! `bot_id` cannot: what a person posts through an app has one, and a bot's upload has none. So the
//! bot knows its own messages by its user id, and asks Slack once about any other user who might be
//! a bot.

use super::{Event, MessageChange};
use crate::{
    error::Result,
    ids::UserId,
    outbox::{Budget, paced},
    slack::{Message, SlackError, User},
    workspace::Ctx,
};

/// Sets [`Message::by_bot`] before any listener sees the event.
pub(super) async fn identify_in_event(ctx: &Ctx, event: &mut Event) -> Result<()> {
    let Event::Message {
        channel,
        in_dm,
        change: MessageChange::Posted(message) | MessageChange::Edited(message),
    } = event
    else {
        return Ok(());
    };
    // Other bots cannot upload to our DMs, and outside the tech channels nothing depends on who
    // did.
    let may_be_upload = !*in_dm && ctx.settings().tech_channels.contains(channel);
    if let Some(user) = identify_if_known(ctx, message, may_be_upload) {
        let answer = ctx.slack.user(&user).await.map_err(Into::into);
        apply_answer(ctx, message, user, answer)?;
    }
    Ok(())
}

/// Sets [`Message::by_bot`] on a message from a channel's history, at a job's pace.
pub async fn identify(ctx: &Ctx, message: &mut Message) -> Result<()> {
    if let Some(user) = identify_if_known(ctx, message, true) {
        let answer = paced(ctx, Budget::People, || ctx.slack.user(&user)).await;
        apply_answer(ctx, message, user, answer)?;
    }
    Ok(())
}

/// Returns the user to ask Slack about, if that is needed.
fn identify_if_known(ctx: &Ctx, message: &mut Message, may_be_upload: bool) -> Option<UserId> {
    message.by_bot = ctx.identity.wrote(message);
    let in_doubt = message.bot_id.is_some() || (may_be_upload && !message.files.is_empty());
    let user = message.human_author().filter(|_| in_doubt)?.clone();
    let known = ctx.bots.is_bot(&user);
    message.by_bot = known.unwrap_or_default();
    known.is_none().then_some(user)
}

fn apply_answer(
    ctx: &Ctx,
    message: &mut Message,
    user: UserId,
    answer: Result<User>,
) -> Result<()> {
    match answer {
        Ok(found) => {
            message.by_bot = found.flags.is_bot;
            ctx.bots.record(user, found.flags.is_bot);
        }
        // Slack will not say, so `bot_id` is the best sign left.
        Err(error) if matches!(error.cause(), Some(SlackError::Rejected(_))) => {
            message.by_bot = message.bot_id.is_some()
        }
        Err(error) => return Err(error),
    }
    Ok(())
}
