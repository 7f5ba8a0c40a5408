//! A digest that Slack has and a restored database has forgotten.

use chrono::TimeDelta;

use super::{gather::LOOK_BACK, store};
use crate::{
    clock::Time,
    db::Sql,
    error::{Error, Result},
    outbox::{self, Key},
    slack::{Message, SlackError, Stretch, time_of, ts_at},
    sql,
    workspace::{Ctx, Settings},
};

/// How far to look when no digest is on record.
const LONGEST_LOOK: TimeDelta = TimeDelta::days(90);

pub struct Forgotten {
    pub posted_at: Time,
    scheduled_for: Time,
    manual: bool,
    key: Key,
    cursors: Option<Sql>,
}

impl Forgotten {
    /// The newest one in the digest channel.
    pub async fn find(ctx: &Ctx) -> Result<Option<Self>> {
        let settings = Settings::load(&ctx.db).await?;
        let Some(channel) = &settings.digest_channel else {
            return Ok(None);
        };
        let cursor: Option<Time> = ctx
            .db
            .value(sql!("SELECT max(until) FROM digest_cursors"))
            .await?;
        let oldest = ts_at(cursor.unwrap_or(ctx.now() - LONGEST_LOOK) - LOOK_BACK);
        let messages = match outbox::read_paced(
            ctx,
            &Stretch {
                oldest: Some(oldest),
                ..Stretch::of_channel(channel)
            },
        )
        .await
        {
            Ok(messages) => messages,
            // The bot has lost the channel, which must not keep everything else from being served.
            Err(error) if matches!(error.cause(), Some(SlackError::Rejected(_))) => {
                return Ok(None);
            }
            Err(error) => {
                return Err(Error::fault(format!(
                    "cannot read the digest channel: {error}"
                )));
            }
        };
        let digests = messages
            .iter()
            .filter_map(|message| Self::read(ctx, &settings, message));
        let Some(newest) = digests.max_by_key(|digest| digest.posted_at) else {
            return Ok(None);
        };
        let on_record = sql!(
            "SELECT EXISTS (SELECT 1 FROM digests WHERE message = $1)",
            newest.key
        );
        let known: bool = ctx.db.value(on_record).await?;
        Ok((!known).then_some(newest))
    }

    /// The key is `Run::key("digest")`.
    fn read(ctx: &Ctx, settings: &Settings, message: &Message) -> Option<Self> {
        let (key, posted_at) = (Key::on(ctx, message)?, time_of(&message.ts)?);
        let spelled = key.to_string();
        let occasion = spelled
            .strip_prefix("run:weekly-digest:")?
            .strip_suffix(":digest")?;
        let scheduled_for =
            Time::from_timestamp_millis(occasion.trim_end_matches('m').parse().ok()?)?;
        // With no record of what it listed, the next digest must not look back into its time.
        let cursors = store::set_cursors(
            settings
                .tech_channels
                .iter()
                .map(|channel| (channel, posted_at + LOOK_BACK)),
        );
        Some(Self {
            posted_at,
            scheduled_for,
            manual: occasion.ends_with('m'),
            key,
            cursors,
        })
    }

    /// Records its run as done, and starts the next digest where it ended. Running it again would
    /// take newer posts for delivered, since Slack has a message with its key.
    pub fn acknowledge(&self) -> Vec<Sql> {
        let schedule = sql!("(SELECT id FROM schedules WHERE name = 'weekly-digest')");
        let mut steps = vec![
            sql!(
                "UPDATE runs SET status = 'succeeded', finished_at = $3
                 WHERE schedule = $1 AND scheduled_for = $2 AND status IN ('pending', 'running')",
                schedule,
                self.scheduled_for,
                self.posted_at
            ),
            sql!(
                "INSERT INTO runs (schedule, scheduled_for, status, claimed_at, due_at, finished_at)
                 SELECT $1, $2, 'succeeded', $2, $2, $3 WHERE NOT $4 ON CONFLICT DO NOTHING",
                schedule,
                self.scheduled_for,
                self.posted_at,
                self.manual
            ),
            // It took over whatever earlier digests had failed to deliver.
            store::give_up(sql!("state = 'parked'")),
            sql!(
                "DELETE FROM digest_entries WHERE $1",
                sql!(store::UNDELIVERED)
            ),
        ];
        steps.extend(self.cursors.clone());
        steps
    }
}
