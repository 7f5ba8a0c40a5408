//! A scheduled post: what it says, whom it notifies, and the job that queues it.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use slack_morphism::prelude::SlackBlock;

use crate::{
    clock::spelling::excerpt,
    config::parse_ids,
    error::{Error, Result},
    ids::{ChannelId, UserId},
    ingress::Event,
    outbox::{self, Message},
    refusal,
    scheduler::{Done, Run, Schedule},
    slack::{
        Content, blocks,
        markup::{Markdown, Names, utf16_len},
    },
    sql,
    workspace::{Ctx, people},
};

pub const JOB: &str = "post";
/// What Slack's plain text input holds, so that every post can be edited there.
pub const MAX_TEXT_CHARS: usize = 3000;
pub const MAX_NOTIFIED: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Post {
    pub channel: ChannelId,
    pub text: Markdown,
    #[serde(default)]
    pub notify: Notify,
}

/// The only way in which a post notifies anyone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notify {
    pub crowd: Option<Crowd>,
    pub people: Vec<UserId>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Crowd {
    Here,
    Channel,
}

impl Post {
    /// `None` for a built-in job, and for a payload that cannot be read.
    pub fn of(schedule: &Schedule) -> Option<Self> {
        serde_json::from_str(&schedule.payload)
            .ok()
            .filter(|_| schedule.job == JOB)
    }

    pub async fn content(&self, ctx: &Ctx) -> Result<Content> {
        let names = people::names(ctx, &self.text.mentions()).await?;
        let body = self
            .text
            .to_pages(&names, 2 * MAX_TEXT_CHARS)
            .into_iter()
            .map(SlackBlock::from);
        let mut content = Content::new(&self.text.excerpt(&names, 300), body.collect());
        let mentions = self.notify.mrkdwn();
        if !mentions.is_empty() {
            content.blocks.insert(0, blocks::section(&mentions));
            content.text = format!("{mentions} {}", content.text);
        }
        Ok(content)
    }
}

pub fn read_text(typed: &str) -> Result<Markdown> {
    let length = utf16_len(typed);
    if length > MAX_TEXT_CHARS {
        return Err(refusal!(
            "schedule-text-long",
            length = length,
            most = MAX_TEXT_CHARS
        ));
    }
    let text = Markdown::new(typed);
    if text.plain_text(&Names::new()).trim().is_empty() {
        Err(refusal!("schedule-text-empty"))
    } else {
        Ok(text)
    }
}

pub fn read_channel(typed: &str) -> Result<ChannelId> {
    let only = parse_ids(typed, "CG")
        .ok()
        .filter(|ids| ids.len() == 1)
        .and_then(|mut ids| ids.pop());
    only.ok_or_else(|| refusal!("setting-bad-channel", value = excerpt(typed)))
}

impl Notify {
    pub fn mrkdwn(&self) -> String {
        let crowd = self.crowd.map(|crowd| format!("<!{crowd}>"));
        crowd
            .into_iter()
            .chain(self.people.iter().map(|id| format!("<@{id}>")))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// Member ids, `@here` and `@channel`, separated by commas.
impl FromStr for Notify {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        let mut notify = Self::default();
        for word in list
            .split([',', ' '])
            .map(|word| word.trim_start_matches('@'))
        {
            match word.parse() {
                // @channel includes everyone who is here.
                Ok(_) if notify.crowd == Some(Crowd::Channel) => {}
                Ok(crowd) => notify.crowd = Some(crowd),
                Err(_) => {
                    let ids: Vec<UserId> = parse_ids(word, "UW")
                        .map_err(|word| refusal!("schedule-bad-notify", value = excerpt(word)))?;
                    let new = ids.into_iter().find(|id| !notify.people.contains(id));
                    notify.people.extend(new);
                }
            }
            if notify.people.len() > MAX_NOTIFIED {
                return Err(refusal!("schedule-too-many-notified", most = MAX_NOTIFIED));
            }
        }
        Ok(notify)
    }
}

impl fmt::Display for Notify {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let crowd = self.crowd.map(|crowd| format!("@{crowd}"));
        f.pad(
            &crowd
                .into_iter()
                .chain(self.people.iter().map(ToString::to_string))
                .collect::<Vec<_>>()
                .join(","),
        )
    }
}

/// One statement, since a thousand posts may be due in the same second.
pub(super) async fn job(ctx: Ctx, run: Run) -> Result<Done> {
    let post: Post = run.payload()?;
    // The key names no channel, so that it holds when the post is moved to another.
    let message = Message::post(run.key("post"), &post.channel, post.content(&ctx).await?);
    run.finish(
        &ctx,
        outbox::enqueue_legacy([run.own(message).expires_at(run.too_late_at())]),
    )
    .await
}

pub(super) async fn follow_channel(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let Event::ChannelIdChanged { old, new } = &*event else {
        return Ok(());
    };
    // Quotes within the text are escaped, so only the field itself matches.
    let field = |id: &ChannelId| format!("\"channel\":{}", serde_json::json!(id));
    let followed = sql!(
        "UPDATE schedules SET payload = replace(payload, $1, $2), revision = revision + 1
         WHERE job = $3 AND payload <> replace(payload, $1, $2)",
        field(old),
        field(new),
        JOB
    );
    ctx.db.run(followed).await.map(drop)
}
