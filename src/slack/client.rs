//! The Web API methods that we call. Nothing here retries or paces: callers know what is safe.

use std::sync::atomic::{AtomicBool, Ordering};

use secrecy::{ExposeSecret, SecretString};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use slack_morphism::prelude::*;

use super::{
    Channel, Content, Message, Page, SlackError, User, all_pages, connector::Connector, lenient,
};
use crate::{
    config::Config,
    error::Result,
    ids::{BotId, ChannelId, FileId, TeamId, Ts, UserId},
};

pub type SlackResult<T> = Result<T, SlackError>;

const PAGE_SIZE: &str = "200";
const END_OF_TIME: &str = "9999999999.999999";

pub struct Slack {
    pub(super) client: SlackClient<Connector>,
    pub(super) token: Option<SlackApiToken>,
    token_refused: AtomicBool,
}

/// Where a message is.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Posted {
    pub channel: ChannelId,
    pub ts: Ts,
}

#[derive(Debug, Deserialize)]
pub struct WhoAmI {
    pub team_id: TeamId,
    pub enterprise_id: Option<TeamId>,
    pub user_id: UserId,
    pub bot_id: Option<BotId>,
    pub url: String,
}

/// A range of a conversation, or of one thread in it. Both ends are included.
#[derive(Clone, Debug)]
pub struct HistoryRange {
    pub channel: ChannelId,
    pub thread: Option<Ts>,
    pub oldest: Option<Ts>,
    pub latest: Option<Ts>,
}

impl HistoryRange {
    pub fn of_channel(channel: &ChannelId) -> Self {
        Self {
            channel: channel.clone(),
            thread: None,
            oldest: None,
            latest: None,
        }
    }

    pub fn of_thread(channel: &ChannelId, root: &Ts) -> Self {
        Self {
            thread: Some(root.clone()),
            ..Self::of_channel(channel)
        }
    }
}

#[derive(Deserialize)]
struct WithChannel {
    #[serde(deserialize_with = "lenient::field")]
    channel: Channel,
}

impl Slack {
    pub fn new(config: &Config) -> Result<Self> {
        let token = config.bot_token.as_ref().map(api_token);
        Ok(Self {
            client: SlackClient::new(Connector::new(&config.slack_api)?),
            token,
            token_refused: false.into(),
        })
    }

    /// Commands run without one.
    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// Whether Slack's last word on the token was no.
    pub fn token_refused(&self) -> bool {
        self.token_refused.load(Ordering::Relaxed)
    }

    pub async fn who_am_i(&self) -> SlackResult<WhoAmI> {
        self.get("auth.test", &[]).await
    }

    pub async fn post_message(
        &self,
        request: &SlackApiChatPostMessageRequest,
    ) -> SlackResult<Posted> {
        self.post("chat.postMessage", request).await
    }

    /// Shows `content` to one person, in a thread.
    pub async fn whisper(&self, user: &UserId, root: Posted, content: Content) -> SlackResult<()> {
        let request =
            SlackApiChatPostEphemeralRequest::new(root.channel.into(), user.into(), content.into());
        self.act(
            "chat.postEphemeral",
            &request.with_thread_ts(root.ts.into()),
        )
        .await
    }

    pub async fn update_message(&self, at: &Posted, content: Content) -> SlackResult<()> {
        self.act(
            "chat.update",
            &SlackApiChatUpdateRequest::new((&at.channel).into(), content.into(), (&at.ts).into()),
        )
        .await
    }

    /// A message that is already gone counts as deleted.
    pub async fn delete_message(&self, at: &Posted) -> SlackResult<()> {
        match self
            .act(
                "chat.delete",
                &SlackApiChatDeleteRequest::new((&at.channel).into(), (&at.ts).into()),
            )
            .await
        {
            Err(error) if error.is_any(&["message_not_found"]) => Ok(()),
            outcome => outcome,
        }
    }

    /// Slack allows this once for each staged file. Without a title it can show the file as
    /// "Untitled".
    pub async fn share_file(
        &self,
        file: &FileId,
        title: &str,
        channel: &ChannelId,
        thread: Option<Ts>,
        comment: Option<String>,
    ) -> SlackResult<()> {
        let titled = SlackApiFilesComplete::new(file.into()).with_title(title.to_owned());
        let request = SlackApiFilesCompleteUploadExternalRequest::new(vec![titled])
            .with_channel_id(channel.into())
            .opt_thread_ts(thread.map(Into::into))
            .opt_initial_comment(comment);
        self.act("files.completeUploadExternal", &request).await
    }

    pub async fn publish_home(&self, user: &UserId, blocks: Vec<SlackBlock>) -> SlackResult<()> {
        let view = SlackView::Home(SlackHomeView::new(blocks));
        // The blocks are a thousand small allocations, which are cheapest to free before any wait.
        let request = self.connector().post(
            "views.publish",
            self.token()?,
            &SlackApiViewsPublishRequest::new(user.into(), view),
        );
        self.observe("views.publish", request.await)
    }

    /// The trigger works once, within three seconds of the click.
    pub async fn open_modal(
        &self,
        trigger: &SlackTriggerId,
        modal: SlackModalView,
    ) -> SlackResult<()> {
        self.act(
            "views.open",
            &SlackApiViewsOpenRequest::new(trigger.clone(), SlackView::Modal(modal)),
        )
        .await
    }

    pub async fn push_modal(
        &self,
        trigger: &SlackTriggerId,
        modal: SlackModalView,
    ) -> SlackResult<()> {
        self.act(
            "views.push",
            &SlackApiViewsPushRequest::new(trigger.clone(), SlackView::Modal(modal)),
        )
        .await
    }

    pub async fn update_modal(&self, view: &SlackViewId, modal: SlackModalView) -> SlackResult<()> {
        let request =
            SlackApiViewsUpdateRequest::new(SlackView::Modal(modal)).with_view_id(view.clone());
        self.act("views.update", &request).await
    }

    /// A channel's history comes newest first and without replies. A thread comes oldest first,
    /// with its root.
    pub async fn messages(
        &self,
        range: &HistoryRange,
        cursor: Option<String>,
    ) -> SlackResult<Page<Message>> {
        fn text(ts: Option<&Ts>) -> Option<&str> {
            ts.map(|ts| ts.0.as_str())
        }
        // Given `oldest` alone, history starts there and pages towards the newest.
        let open_end = range.thread.is_none().then_some(END_OF_TIME);
        let params = [
            ("channel", Some(range.channel.0.as_str())),
            ("ts", text(range.thread.as_ref())),
            ("oldest", text(range.oldest.as_ref())),
            ("latest", text(range.latest.as_ref()).or(open_end)),
            ("inclusive", Some("true")),
            ("include_all_metadata", Some("true")),
            ("limit", Some(PAGE_SIZE)),
            ("cursor", cursor.as_deref()),
        ];
        self.get(
            if range.thread.is_some() {
                "conversations.replies"
            } else {
                "conversations.history"
            },
            &params,
        )
        .await
    }

    pub async fn channel(&self, id: &ChannelId) -> SlackResult<Channel> {
        Ok(self
            .get::<WithChannel>("conversations.info", &[("channel", Some(&id.0))])
            .await?
            .channel)
    }

    pub async fn join(&self, id: &ChannelId) -> SlackResult<()> {
        self.act(
            "conversations.join",
            &SlackApiConversationsJoinRequest::new(id.into()),
        )
        .await
    }

    pub async fn open_dm(&self, user: &UserId) -> SlackResult<ChannelId> {
        let request = SlackApiConversationsOpenRequest::new().with_users(vec![user.into()]);
        Ok(self
            .post::<WithChannel>("conversations.open", &request)
            .await?
            .channel
            .id)
    }

    pub async fn public_channels_of(&self, user: &UserId) -> SlackResult<Vec<Channel>> {
        all_pages(|cursor| async move {
            let params = [
                ("user", Some(user.0.as_str())),
                ("limit", Some(PAGE_SIZE)),
                ("cursor", cursor.as_deref()),
            ];
            self.get("users.conversations", &params).await
        })
        .await
    }

    pub async fn user(&self, id: &UserId) -> SlackResult<User> {
        #[derive(Deserialize)]
        struct WithUser {
            #[serde(deserialize_with = "lenient::field")]
            user: User,
        }
        Ok(self
            .get::<WithUser>(
                "users.info",
                &[("user", Some(&id.0)), ("include_locale", Some("true"))],
            )
            .await?
            .user)
    }

    pub async fn users(&self, cursor: Option<String>) -> SlackResult<Page<User>> {
        let params = [
            ("include_locale", Some("true")),
            ("limit", Some(PAGE_SIZE)),
            ("cursor", cursor.as_deref()),
        ];
        self.get("users.list", &params).await
    }

    pub(super) fn connector(&self) -> &Connector {
        &self.client.http_api.connector
    }

    pub(super) fn session(&self) -> SlackResult<SlackClientSession<'_, Connector>> {
        Ok(self.client.open_session(self.token()?))
    }

    fn token(&self) -> SlackResult<&SlackApiToken> {
        self.token
            .as_ref()
            .ok_or_else(|| SlackError::AppRefused("SLACK_BOT_TOKEN is not set".into()))
    }

    pub(super) async fn get<T>(
        &self,
        method: &'static str,
        params: &[(&str, Option<&str>)],
    ) -> SlackResult<T>
    where
        T: DeserializeOwned + Send,
    {
        self.observe(
            method,
            self.session()?
                .http_session_api
                .http_get(method, &params.to_vec(), None)
                .await,
        )
    }

    async fn post<T>(
        &self,
        method: &'static str,
        request: &(impl Serialize + Send + Sync),
    ) -> SlackResult<T>
    where
        T: DeserializeOwned + Send,
    {
        self.observe(
            method,
            self.session()?
                .http_session_api
                .http_post(method, request, None)
                .await,
        )
    }

    /// A call whose reply says nothing that we need.
    pub(super) async fn act(
        &self,
        method: &'static str,
        request: &(impl Serialize + Send + Sync),
    ) -> SlackResult<()> {
        self.post::<IgnoredAny>(method, request).await.map(drop)
    }

    pub(super) fn observe<T>(
        &self,
        method: &'static str,
        reply: ClientResult<T>,
    ) -> SlackResult<T> {
        let reply = reply.map_err(SlackError::from);
        let outcome: &'static str = reply.as_ref().map_or_else(Into::into, |_| "ok");
        metrics::counter!("tilbot_slack_calls_total", "method" => method, "outcome" => outcome)
            .increment(1);
        if matches!(reply, Ok(_) | Err(SlackError::AppRefused(_))) && method.contains('.') {
            self.token_refused.store(reply.is_err(), Ordering::Relaxed);
        }
        reply
    }
}

pub(super) fn api_token(secret: &SecretString) -> SlackApiToken {
    SlackApiToken::new(SlackApiTokenValue(secret.expose_secret().to_owned()))
}
