//! Which workspace and bot this database belongs to.

use std::time::Duration;

use super::entities::installation::{ActiveModel, Column, Entity};
use crate::{
    db::prelude::*,
    error::{Error, Result},
    ids::{BotId, ChannelId, TeamId, Ts, UserId},
    slack::{Message, Slack},
};

/// A command works on the database alone, so it waits only briefly for Slack.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(2);

/// The Slack fields are empty until a pod has served once.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Identity {
    /// A random number that is part of every Redis key.
    #[sea_orm(from_col = "id")]
    pub installation: i64,
    pub team: TeamId,
    pub enterprise: Option<TeamId>,
    pub bot_user: UserId,
    bot: Option<BotId>,
    url: String,
}

impl Identity {
    /// `None` if no pod or command has opened this database yet.
    pub async fn find(db: &Conn) -> Result<Option<Self>> {
        db.fetch_optional("read the installation", Entity::find().read_partial())
            .await
    }

    pub(super) async fn find_or_create(db: &Conn) -> Result<Self> {
        // Reading first spares a read-only database the insert.
        if let Some(identity) = Self::find(db).await? {
            return Ok(identity);
        }
        let installation = ActiveModel {
            single: Set(true),
            id: Set(random_installation_id()),
            ..Default::default()
        };
        let create = Insert::one(installation).or_ignore();
        db.execute("create the installation", create).await?;
        db.fetch_one("read the installation", Entity::find().read_partial())
            .await
    }

    /// Gives the installation a new id, which leaves behind all that Redis holds for it.
    pub fn renew_installation_id() -> Write {
        Entity::update_many()
            .col_expr(Column::Id, Expr::val(random_installation_id()))
            .into()
    }

    /// Asks Slack who the bot is, and stores the answer. After the first time, a pod can start
    /// without one.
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
        self.require_team(&me.team_id)?;
        let update = Entity::update_many().set(ActiveModel {
            team: Set(me.team_id),
            enterprise: Set(me.enterprise_id),
            bot_user: Set(me.user_id),
            bot: Set(me.bot_id),
            url: Set(me.url),
            ..Default::default()
        });
        db.execute("store who the bot is", update).await?;
        Self::find_or_create(db).await
    }

    /// For a command: refuses another workspace's token. If Slack does not answer now, it is asked
    /// before any call.
    pub async fn check_token(&self, slack: &Slack) -> Result<()> {
        if !slack.has_token() || self.team.0.is_empty() {
            return Ok(());
        }
        if let Ok(Ok(me)) = tokio::time::timeout(COMMAND_TIMEOUT, slack.who_am_i()).await {
            return self.require_team(&me.team_id);
        }
        slack.keep_to(&self.team);
        Ok(())
    }

    fn require_team(&self, theirs: &TeamId) -> Result<()> {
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

fn random_installation_id() -> i64 {
    rand::random_range(0..i64::MAX)
}
