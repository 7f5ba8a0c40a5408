// SHIM: the whole file.

use super::Message;
use crate::{db::Write, error::Result, ids::ChannelId, slack, workspace::Ctx};

pub fn enqueue_legacy(messages: impl IntoIterator<Item = Message>) -> Option<Write> {
    Some(super::enqueue(messages)).filter(|write| !write.is_empty())
}

pub async fn observe(_: &Ctx, _: &ChannelId, _: &slack::Message) -> Result<()> {
    Ok(())
}
