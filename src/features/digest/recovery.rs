//! A digest that Slack has and a restored database has forgotten.

use chrono::TimeDelta;

use super::{
    gather::OVERLAP,
    job::{KEY_SUFFIX, WeeklyDigest},
    store,
};
use crate::{
    clock::Time,
    content::posts::DIGEST_JOB,
    db::Write,
    error::{Error, Result},
    ids::ChannelId,
    outbox::{self, Key},
    scheduler,
    slack::{HistoryRange, Message, SlackError, time_of, ts_at},
    workspace::{Ctx, Settings},
};

/// How far back the digest channel is searched when no digest is on record.
const LONGEST_SEARCH: TimeDelta = TimeDelta::days(90);

pub struct Forgotten {
    pub posted_at: Time,
    scheduled_for: Time,
    /// Whether an admin started its run by hand.
    manual: bool,
    key: Key,
    tech_channels: Vec<ChannelId>,
}

impl Forgotten {
    /// The newest digest in the digest channel, unless the database knows it.
    pub async fn find(ctx: &Ctx) -> Result<Option<Self>> {
        let settings = Settings::load(&ctx.db).await?;
        let Some(channel) = &settings.digest_channel else {
            return Ok(None);
        };
        let messages = read_since_last_digest(ctx, channel).await?;
        let newest = messages
            .iter()
            .filter_map(|message| Self::recognise(ctx, &settings, message))
            .max_by_key(|digest| digest.posted_at);
        let Some(newest) = newest else {
            return Ok(None);
        };
        let on_record = store::find_by_message(&ctx.db, &newest.key).await?;
        Ok(on_record.is_none().then_some(newest))
    }

    /// Knows a digest's first message by its key, which [`scheduler::Run::key`] made.
    fn recognise(ctx: &Ctx, settings: &Settings, message: &Message) -> Option<Self> {
        let key = Key::on(ctx, message)?;
        let spelled = key.to_string();
        let occasion = spelled
            .strip_prefix(&format!("run:{DIGEST_JOB}:"))?
            .strip_suffix(&format!(":{KEY_SUFFIX}"))?;
        let millis = occasion.trim_end_matches('m').parse().ok()?;
        Some(Self {
            posted_at: time_of(&message.ts)?,
            scheduled_for: Time::from_timestamp_millis(millis)?,
            manual: occasion.ends_with('m'),
            key,
            tech_channels: settings.tech_channels.clone(),
        })
    }

    /// The writes that record its run as done, and start the next digest where it ended.
    ///
    /// The run must not be repeated. Slack already has a message with its key, so newer posts would
    /// count as delivered without ever being sent.
    pub fn acknowledge(&self) -> Vec<Write> {
        let mut writes = scheduler::record_success::<WeeklyDigest>(
            self.scheduled_for,
            self.posted_at,
            self.manual,
        );
        // It took over whatever earlier digests had failed to deliver.
        writes.push(store::cancel_parked());
        writes.push(store::forget_undelivered());
        // There is no record of what it listed, so the next digest must not overlap with it.
        let cursor = self.posted_at + OVERLAP;
        let cursors = self.tech_channels.iter().map(|channel| (channel, cursor));
        writes.push(store::cursors::set(cursors));
        writes
    }
}

async fn read_since_last_digest(ctx: &Ctx, channel: &ChannelId) -> Result<Vec<Message>> {
    let newest_cursor = store::cursors::all(&ctx.db).await?.into_values().max();
    let since = newest_cursor.unwrap_or(ctx.now() - LONGEST_SEARCH) - OVERLAP;
    let range = HistoryRange {
        oldest: Some(ts_at(since)),
        ..HistoryRange::of_channel(channel)
    };
    match outbox::read_paced(ctx, &range).await {
        Ok(messages) => Ok(messages),
        // The bot has lost the channel, which must not keep everything else from being served.
        Err(error) if matches!(error.cause(), Some(SlackError::Rejected(_))) => Ok(Vec::new()),
        Err(error) => Err(Error::fault(format!(
            "cannot read the digest channel: {error}"
        ))),
    }
}
