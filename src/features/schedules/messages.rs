//! Sending a parked message after all.

use super::edits::field;
use crate::{
    error::Result,
    ids::ChannelId,
    outbox::{MessageId, review},
    workspace::{Ctx, audit::Actor, channels},
};

/// Retries a message, perhaps in another channel. That channel is first checked and joined through
/// Slack. It must not be shared with another company, since the message may be a digest or a note.
pub async fn retry(
    ctx: &Ctx,
    actor: &Actor,
    id: MessageId,
    elsewhere: Option<&ChannelId>,
) -> Result<()> {
    if let Some(channel) = elsewhere {
        channels::require_internal(ctx, channel)
            .await
            .map_err(|error| error.in_field(field::CHANNEL))?;
    }
    review::retry(ctx, actor, id, elsewhere).await
}
