//! Showing a person how their request went, in the acknowledgement or after it.

use serde_json::{Value, json};
use slack_morphism::prelude::*;

use super::{Ack, Click, ClickedMessage};
use crate::{
    clock::Time,
    error::{Error, Result},
    i18n::Locale,
    ids::UserId,
    outbox::{self, Key, Message},
    slack::{Content, SlackResult, blocks, markup::Markdown, time_of, ts_at},
    t,
    workspace::Ctx,
};

/// How much of what a person typed is quoted back to them.
const MAX_QUOTE_LENGTH: usize = 8000;

/// What the transport says to Slack.
pub enum Answer {
    /// Whatever the request changes is committed.
    Ack(Option<Value>),
    /// Not known to be committed. Slack sends an event again, and shows a warning beside a button.
    NoAck,
}

impl Answer {
    pub(super) fn with(payload: Value) -> Self {
        Self::Ack(Some(payload))
    }

    /// Answers a command with a message that only its sender sees.
    pub(super) fn ephemeral(content: &Content) -> Self {
        Self::with(json!({
            "response_type": "ephemeral",
            "text": content.text,
            "blocks": content.blocks,
        }))
    }

    pub(super) fn to_submission(locale: Locale, ack: Ack) -> Self {
        match ack {
            Ack::Done => Self::Ack(None),
            Ack::CloseAll => Self::with(json!({ "response_action": "clear" })),
            Ack::Open(modal) => Self::modal("push", modal),
            Ack::Redraw(modal) => Self::modal("update", modal),
            Ack::Tell(content) | Ack::Replace(content) => {
                Self::modal("update", notice(locale, content))
            }
        }
    }

    /// Shows the error under its own input or else the first, which keeps the modal open with
    /// everything that was typed.
    pub(super) fn form_error(locale: Locale, fields: &[String], error: &Error) -> Self {
        let own_field = match error {
            Error::Refused {
                field: Some(field), ..
            } => fields.iter().find(|shown| shown == field),
            _ => None,
        };
        let words = error.explain(locale);
        match own_field.or(fields.first()) {
            Some(field) => {
                Self::with(json!({ "response_action": "errors", "errors": { field: words } }))
            }
            None => Self::modal("update", notice(locale, Content::words(&words))),
        }
    }

    fn modal(action: &str, modal: SlackModalView) -> Self {
        Self::with(json!({ "response_action": action, "view": SlackView::Modal(modal) }))
    }
}

/// Shows a click's outcome by the best way open: the response URL, a modal, or failing those a DM.
pub async fn tell(
    ctx: &Ctx,
    user: &UserId,
    locale: Locale,
    click: &Click,
    outcome: Result<Ack>,
) -> Result<()> {
    let ack = outcome.unwrap_or_else(|error| Ack::words(error.explain(locale)));
    let reply = Reply {
        ctx,
        user,
        locale,
        click,
        in_place: matches!(ack, Ack::Replace(_) | Ack::Redraw(_)),
    };
    match ack {
        Ack::Done | Ack::CloseAll => Ok(()),
        Ack::Tell(content) | Ack::Replace(content) => reply.show_content(content).await,
        Ack::Open(modal) | Ack::Redraw(modal) => {
            let Err(error) = reply.show_modal(modal).await else {
                return Ok(());
            };
            tracing::warn!(%error, "could not show a modal");
            let apology = Content::words(&t!(locale, "error-no-modal"));
            reply.show_content(apology).await
        }
    }
}

struct Reply<'a> {
    ctx: &'a Ctx,
    user: &'a UserId,
    locale: Locale,
    click: &'a Click,
    /// Whether it should take the place of what was clicked.
    in_place: bool,
}

impl Reply<'_> {
    async fn show_modal(&self, modal: SlackModalView) -> SlackResult<()> {
        let slack = &self.ctx.slack;
        match &self.click.modal {
            Some(open) if self.in_place => slack.update_modal(&open.id, modal).await,
            Some(_) => slack.push_modal(&self.click.trigger, modal).await,
            None => slack.open_modal(&self.click.trigger, modal).await,
        }
    }

    async fn show_content(&self, content: Content) -> Result<()> {
        let slack = &self.ctx.slack;
        let clicked = self.click.message.as_ref();
        // Replacing an ordinary message would change it for everyone.
        let replace = self.in_place && clicked.is_some_and(|message| message.ephemeral);
        // A response URL's answer shows in the channel, where someone in a thread would miss it.
        if !replace && let Some(root) = clicked.and_then(ClickedMessage::thread) {
            let whispered = slack.whisper(self.user, root, content.clone()).await;
            if whispered.is_ok() {
                return Ok(());
            }
        }
        let shown = match &self.click.response_url {
            Some(url) => slack.respond(url, &content, replace).await,
            None => self.show_modal(notice(self.locale, content.clone())).await,
        };
        match shown {
            Ok(()) => Ok(()),
            Err(_) => self.send_dm(content).await,
        }
    }

    async fn send_dm(&self, content: Content) -> Result<()> {
        let asked_at = time_of(&self.click.at).unwrap_or_else(|| self.ctx.now());
        let key = Key::new("answer", &self.click.trigger);
        let message = Message::post(key, self.user, content).unless_erased_since(asked_at);
        outbox::send(self.ctx, [message]).await
    }
}

/// `words`, followed by what the person typed, so that they can copy it.
pub fn quote_back(words: &str, typed: &Markdown) -> Content {
    let mut content = Content::words(words);
    let pages = typed.to_pages(&Default::default(), MAX_QUOTE_LENGTH);
    let first_page = pages.into_iter().next();
    content.blocks.extend(first_page.map(SlackBlock::from));
    content
}

fn notice(locale: Locale, content: Content) -> SlackModalView {
    blocks::dialog(locale, "tilbot", content.blocks)
}

impl Click {
    /// Commands and shortcuts are answered the same way as a click on a message.
    pub(super) fn standing_in(
        at: Time,
        trigger: SlackTriggerId,
        response_url: Option<SlackResponseUrl>,
    ) -> Self {
        Self {
            action: String::new(),
            value: String::new(),
            at: ts_at(at),
            trigger,
            response_url,
            message: None,
            modal: None,
        }
    }
}
