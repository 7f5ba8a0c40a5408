//! Which workspace and bot this database belongs to.

use slack_morphism::{SlackBotId, SlackChannelId, SlackTeamId, SlackTs, SlackUserId};

use crate::{
    db::Db,
    error::{Error, Result},
    record,
    slack::{Message, Slack},
    sql,
};

record! {
    /// The Slack fields are empty until a pod has served once.
    #[derive(Clone, Debug)]
    pub struct Identity {
        pub installation: i64,
        pub team: SlackTeamId,
        pub enterprise: Option<SlackTeamId>,
        pub bot_user: SlackUserId,
        bot: Option<SlackBotId>,
        url: String,
    }
}

impl Identity {
    pub(super) async fn load(db: &Db) -> Result<Self> {
        let id = rand::random_range(0..i64::MAX);
        db.run(sql!("INSERT INTO installation (single, id) VALUES (TRUE, $1) ON CONFLICT DO NOTHING", id)).await?;
        db.one(sql!("SELECT id AS installation, team, enterprise, bot_user, bot, url FROM installation")).await
    }

    /// Asks Slack. After the first time, a pod can start without an answer.
    pub(super) async fn confirm(self, db: &Db, slack: &Slack) -> Result<Self> {
        let known = !self.team.0.is_empty();
        let me = match slack.who_am_i().await {
            Ok(me) => me,
            Err(error) if known => {
                tracing::warn!(%error, "starting without Slack's word on the token");
                return Ok(self);
            }
            Err(error) => return Err(Error::fault(format!("cannot check SLACK_BOT_TOKEN: {error}"))),
        };
        if known && me.team_id != self.team {
            let (ours, theirs) = (&self.team, &me.team_id);
            return Err(Error::fault(format!("this database belongs to workspace {ours}, but the token to {theirs}")));
        }
        db.run(sql!(
            "UPDATE installation SET team = $1, enterprise = $2, bot_user = $3, bot = $4, url = $5",
            me.team_id,
            me.enterprise_id,
            me.user_id,
            me.bot_id,
            me.url
        ))
        .await?;
        Self::load(db).await
    }

    /// Whether `team` is this workspace or its organisation.
    pub fn is_ours(&self, team: &SlackTeamId) -> bool {
        *team == self.team || Some(team) == self.enterprise.as_ref()
    }

    pub fn wrote(&self, message: &Message) -> bool {
        message.user.as_ref() == Some(&self.bot_user) || (message.bot_id.is_some() && message.bot_id == self.bot)
    }

    /// The link that `chat.getPermalink` would give, without a call for each line of a digest.
    pub fn permalink(&self, channel: &SlackChannelId, ts: &SlackTs, thread: Option<&SlackTs>) -> String {
        let link = format!("{}/archives/{channel}/p{}", self.url.trim_end_matches('/'), ts.0.replace('.', ""));
        match thread {
            Some(root) => format!("{link}?thread_ts={root}&cid={channel}"),
            None => link,
        }
    }
}
