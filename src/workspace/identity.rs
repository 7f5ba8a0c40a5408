//! Which workspace and bot this database belongs to.

use std::time::Duration;

use crate::{
    db::Db,
    error::{Error, Result},
    ids::{BotId, ChannelId, TeamId, Ts, UserId},
    record,
    slack::{Message, Slack},
    sql,
};

/// A command works on the database alone, so it does not wait out Slack's silence.
const COMMAND_WAITS: Duration = Duration::from_secs(2);

record! {
    /// The Slack fields are empty until a pod has served once.
    #[derive(Clone, Debug)]
    pub struct Identity {
        pub installation: i64,
        pub team: TeamId,
        pub enterprise: Option<TeamId>,
        pub bot_user: UserId,
        bot: Option<BotId>,
        url: String,
    }
}

impl Identity {
    pub(super) async fn load(db: &Db) -> Result<Self> {
        let stored = || {
            sql!(
                "SELECT id AS installation, team, enterprise, bot_user, bot, url FROM installation"
            )
        };
        // Reading first spares a read-only database the insert.
        if let Some(identity) = db.first(stored()).await? {
            return Ok(identity);
        }
        let id = rand::random_range(0..i64::MAX);
        db.run(sql!(
            "INSERT INTO installation (single, id) VALUES (TRUE, $1) ON CONFLICT DO NOTHING",
            id
        ))
        .await?;
        db.one(stored()).await
    }

    /// Asks Slack. After the first time, a pod can start without an answer.
    pub(super) async fn confirm(self, db: &Db, slack: &Slack) -> Result<Self> {
        let known = !self.team.0.is_empty();
        let me = match slack.who_am_i().await {
            Ok(me) => me,
            Err(error) if known => {
                tracing::warn!(%error, "starting without Slack's word on the token");
                slack.keep_to(&self.team);
                return Ok(self);
            }
            Err(error) => {
                return Err(Error::fault(format!(
                    "cannot check SLACK_BOT_TOKEN: {error}"
                )));
            }
        };
        self.require(&me.team_id)?;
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

    /// For a command: refuses another workspace's token. If Slack does not answer now, it is asked
    /// before any call.
    pub async fn check_token(&self, slack: &Slack) -> Result<()> {
        if !slack.has_token() || self.team.0.is_empty() {
            return Ok(());
        }
        if let Ok(Ok(me)) = tokio::time::timeout(COMMAND_WAITS, slack.who_am_i()).await {
            return self.require(&me.team_id);
        }
        slack.keep_to(&self.team);
        Ok(())
    }

    fn require(&self, theirs: &TeamId) -> Result<()> {
        let ours = &self.team;
        if ours.0.is_empty() || ours == theirs {
            return Ok(());
        }
        Err(Error::fault(format!(
            "this database belongs to workspace {ours}, but the token to {theirs}"
        )))
    }

    /// Whether `team` is this workspace or its organisation.
    pub fn is_ours(&self, team: &TeamId) -> bool {
        *team == self.team || Some(team) == self.enterprise.as_ref()
    }

    pub fn wrote(&self, message: &Message) -> bool {
        message.user.as_ref() == Some(&self.bot_user)
            || (message.bot_id.is_some() && message.bot_id == self.bot)
    }

    /// The link that `chat.getPermalink` would give, without a call for each line of a digest.
    pub fn permalink(&self, channel: &ChannelId, ts: &Ts, thread: Option<&Ts>) -> String {
        let link = format!(
            "{}/archives/{channel}/p{}",
            self.url.trim_end_matches('/'),
            ts.0.replace('.', "")
        );
        match thread {
            Some(root) => format!("{link}?thread_ts={root}&cid={channel}"),
            None => link,
        }
    }
}
