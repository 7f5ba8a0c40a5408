//! A scheduled post: what it says, whom it notifies, and the job that queues it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use slack_morphism::prelude::SlackBlock;

use crate::{
    clock::spelling::excerpt,
    config::parse_ids,
    error::{Error, Result},
    features::ChannelMove,
    ids::{ChannelId, UserId},
    outbox::{self, Message},
    refusal,
    scheduler::{self, Done, Job, Run},
    slack::{
        Content, blocks,
        markup::{Markdown, Names, utf16_len},
    },
    workspace::{Ctx, people},
};

/// What Slack's plain text input holds, so that every post can be edited there.
pub const MAX_TEXT_CHARS: usize = blocks::MAX_INPUT_CHARS;
pub const MAX_NOTIFIED: usize = 50;
/// The length of the plain text that Slack shows in a notification.
const NOTIFICATION_CHARS: usize = 300;

/// The job of an admin's own schedule.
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

impl Job for Post {
    const NAME: &'static str = "post";
}

impl Post {
    /// The message, with the mentions that notify above its text.
    pub async fn content(&self, ctx: &Ctx) -> Result<Content> {
        let names = people::names(ctx, &self.text.mentions()).await?;
        let body = self
            .text
            .to_pages(&names, 2 * MAX_TEXT_CHARS)
            .into_iter()
            .map(SlackBlock::from);
        let mut content = Content::new(
            &self.text.excerpt(&names, NOTIFICATION_CHARS),
            body.collect(),
        );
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

impl Notify {
    pub fn mrkdwn(&self) -> String {
        let mut mentions = Vec::new();
        mentions.extend(self.crowd.map(|crowd| format!("<!{crowd}>")));
        mentions.extend(self.people.iter().map(|id| format!("<@{id}>")));
        mentions.join(" ")
    }

    /// Adds a member's id, `here` or `channel`.
    fn add(&mut self, word: &str) -> Result<()> {
        if let Ok(crowd) = word.parse() {
            // @channel stays, since it includes everyone who is here.
            if self.crowd != Some(Crowd::Channel) {
                self.crowd = Some(crowd);
            }
            return Ok(());
        }
        let ids: Vec<UserId> = parse_ids(word, "UW")
            .map_err(|word| refusal!("schedule-bad-notify", value = excerpt(word)))?;
        let new = ids.into_iter().find(|id| !self.people.contains(id));
        self.people.extend(new);
        if self.people.len() > MAX_NOTIFIED {
            return Err(refusal!("schedule-too-many-notified", most = MAX_NOTIFIED));
        }
        Ok(())
    }
}

/// Member ids, `@here` and `@channel`, separated by commas.
impl FromStr for Notify {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        let mut notify = Self::default();
        for word in list.split([',', ' ']) {
            notify.add(word.trim_start_matches('@'))?;
        }
        Ok(notify)
    }
}

impl fmt::Display for Notify {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = Vec::new();
        words.extend(self.crowd.map(|crowd| format!("@{crowd}")));
        words.extend(self.people.iter().map(ToString::to_string));
        f.pad(&words.join(","))
    }
}

/// Queues the post and finishes the run in one commit, since a thousand posts may be due in the
/// same second.
pub(super) async fn queue(ctx: Ctx, run: Run, post: Post) -> Result<Done> {
    // The key names no channel, so that it holds when the post is moved to another.
    let message = Message::post(run.key("post"), &post.channel, post.content(&ctx).await?);
    let message = run.own(message).expires_at(run.too_late_at());
    run.finish(&ctx, [outbox::enqueue([message])]).await
}

/// Points the posts of a channel at its new id.
pub(super) async fn follow_channel(ctx: Ctx, moved: ChannelMove) -> Result<()> {
    if moved.old == moved.new {
        return Ok(());
    }
    let follow = |post: Post| {
        (post.channel == moved.old).then(|| Post {
            channel: moved.new.clone(),
            ..post
        })
    };
    scheduler::update_jobs(&ctx.db, follow).await
}
