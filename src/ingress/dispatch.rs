//! Authorises a request, runs its handler, and makes sure that the person hears how it went.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use serde_json::{Value, json};
use slack_morphism::prelude::*;
use tokio::{sync::oneshot, time::Instant};
use tracing::Instrument;

use super::{
    Ack, Caller, Click, ClickedMessage, Command, Event, Request, Router, Submission, authors,
    router::Route,
};
use crate::{
    clock::Time,
    error::{Error, Result},
    i18n::Locale,
    ids::{TeamId, UserId},
    outbox::{self, Key, Message},
    refusal,
    slack::{Content, blocks, markup::Markdown, time_of, ts_at},
    t,
    workspace::{Ctx, Person, Role, people},
};

/// Slack waits three seconds, the network included.
const ACK_WITHIN: Duration = Duration::from_millis(2600);

/// What the transport says to Slack.
pub enum Answer {
    /// Whatever the request changes is committed.
    Ack(Option<Value>),
    /// Not known to be committed. Slack sends an event again, and shows a warning beside a button.
    NoAck,
}

/// The handler runs in a task of its own, so it is never cut off half-way by a deadline or a closed
/// connection.
pub async fn dispatch(ctx: &Ctx, router: &Arc<Router>, request: Request) -> Answer {
    let started = Instant::now();
    let (kind, if_slow) = match &request {
        Request::Challenge(challenge) => {
            return Answer::Ack(Some(json!({ "challenge": challenge })));
        }
        Request::Other => return Answer::Ack(None),
        Request::Event(..) => ("event", None),
        Request::Click(..) => ("click", None),
        Request::Shortcut(..) => ("shortcut", None),
        Request::Command(caller, command) => (
            "command",
            Some((caller.user.clone(), Slow::Command(command.text.clone()))),
        ),
        Request::Submission(caller, form) => (
            "submission",
            Some((caller.user.clone(), Slow::Form(form.fields.clone()))),
        ),
    };
    metrics::gauge!("tilbot_slack_last_request_timestamp_seconds")
        .set(ctx.now().timestamp() as f64);
    let (answer, answered) = oneshot::channel();
    let span = tracing::info_span!(
        "request",
        request_id = format!("{:016x}", rand::random::<u64>()),
        kind
    );
    ctx.work
        .spawn(Box::pin(handle(ctx.clone(), router.clone(), request, answer)).instrument(span));
    let answer = match tokio::time::timeout(ACK_WITHIN, answered).await {
        Ok(Ok(answer)) => answer,
        _ => if_slow.map_or(Answer::NoAck, |(user, slow)| {
            slow.answer(locale_of(ctx, &user))
        }),
    };
    metrics::histogram!("tilbot_ack_seconds", "kind" => kind).record(started.elapsed());
    answer
}

/// What to say when there is no outcome in time, so that what was typed is not lost.
enum Slow {
    Command(String),
    Form(Vec<String>),
}

impl Slow {
    fn answer(self, locale: Locale) -> Answer {
        match self {
            Self::Command(text) => reply(&quote_back(
                &t!(locale, "error-slow-command"),
                &Markdown::from_mrkdwn(&text),
            )),
            Self::Form(fields) => form_error(locale, &fields, &refusal!("error-slow-form")),
        }
    }
}

async fn handle(ctx: Ctx, router: Arc<Router>, request: Request, answer: oneshot::Sender<Answer>) {
    let told = match request {
        Request::Event(teams, event) => {
            let handled = if concerns_us(&ctx, &teams) {
                announce(&ctx, &router, event).await
            } else {
                Ok(())
            };
            answer
                .send(if handled.is_ok() {
                    Answer::Ack(None)
                } else {
                    Answer::NoAck
                })
                .ok();
            handled
        }
        Request::Command(caller, command) => {
            on_command(&ctx, &router, caller, command, answer).await
        }
        Request::Submission(caller, submission) => {
            answer
                .send(on_submission(&ctx, &router, caller, submission).await)
                .ok();
            Ok(())
        }
        Request::Click(_, click) if click.action.starts_with(blocks::LINK_ACTION) => {
            answer.send(Answer::Ack(None)).ok();
            Ok(())
        }
        Request::Click(caller, click) => {
            let (locale, outcome) =
                call(&ctx, router.for_click(&click), &caller, click.clone()).await;
            answer.send(Answer::Ack(None)).ok();
            tell(&ctx, &caller.user, locale, &click, outcome).await
        }
        Request::Shortcut(caller, shortcut) => {
            let origin = Click::standing_in(
                ctx.now(),
                shortcut.trigger.clone(),
                shortcut.response_url.clone(),
            );
            let (locale, outcome) = call(
                &ctx,
                router.shortcuts.get(shortcut.callback.as_str()),
                &caller,
                shortcut,
            )
            .await;
            answer.send(Answer::Ack(None)).ok();
            tell(&ctx, &caller.user, locale, &origin, outcome).await
        }
        Request::Challenge(_) | Request::Other => Ok(()),
    };
    if let Err(error) = told {
        tracing::warn!(%error, "could not finish a request");
    }
}

async fn announce(ctx: &Ctx, router: &Router, mut event: Event) -> Result<()> {
    authors::identify_in_event(ctx, &mut event).await?;
    let event = Arc::new(event);
    let listeners = router
        .listeners
        .iter()
        .map(|listener| contained(listener(ctx.clone(), event.clone())));
    futures::future::join_all(listeners)
        .await
        .into_iter()
        .collect()
}

async fn on_command(
    ctx: &Ctx,
    router: &Router,
    caller: Caller,
    command: Command,
    answer: oneshot::Sender<Answer>,
) -> Result<()> {
    let began = ctx.now();
    let (locale, outcome) = call(ctx, router.for_command(&command), &caller, command.clone()).await;
    let ack = outcome.unwrap_or_else(|error| {
        Ack::Tell(quote_back(
            &error.explain(locale),
            &Markdown::from_mrkdwn(&command.text),
        ))
    });
    let in_time = answer
        .send(if let Ack::Tell(content) = &ack {
            reply(content)
        } else {
            Answer::Ack(None)
        })
        .is_ok();
    if in_time && matches!(ack, Ack::Tell(_)) {
        return Ok(());
    }
    tell(
        ctx,
        &caller.user,
        locale,
        &Click::standing_in(began, command.trigger, command.response_url),
        Ok(ack),
    )
    .await
}

async fn on_submission(
    ctx: &Ctx,
    router: &Router,
    caller: Caller,
    submission: Submission,
) -> Answer {
    let fields = submission.fields.clone();
    let (locale, outcome) = call(
        ctx,
        router.submissions.get(submission.callback.as_str()),
        &caller,
        submission,
    )
    .await;
    match outcome {
        Ok(Ack::Done) => Answer::Ack(None),
        Ok(Ack::CloseAll) => Answer::Ack(Some(json!({ "response_action": "clear" }))),
        Ok(Ack::Open(modal)) => modal_action("push", modal),
        Ok(Ack::Redraw(modal)) => modal_action("update", modal),
        Ok(Ack::Tell(content) | Ack::Replace(content)) => {
            modal_action("update", notice(locale, content))
        }
        Err(error) => form_error(locale, &fields, &error),
    }
}

async fn call<R: 'static>(
    ctx: &Ctx,
    route: Option<&Route<R>>,
    caller: &Caller,
    request: R,
) -> (Locale, Result<Ack>) {
    let mut locale = locale_of(ctx, &caller.user);
    let outcome = async {
        let route = route.ok_or_else(|| refusal!("error-stale"))?;
        let person = identify(ctx, caller, route.least).await?;
        locale = person.locale;
        match (person.role, route.least) {
            (role, least) if role >= least => {
                contained(route.handler.call(ctx.clone(), person, request)).await
            }
            (Role::Outsider, _) => Err(refusal!("error-outsider")),
            (_, Role::Admin) => Err(refusal!("error-admins-only")),
            _ => Err(refusal!("error-members-only")),
        }
    };
    let outcome = outcome.await;
    if let Err(error @ Error::Fault(_)) = &outcome {
        tracing::error!(%error, "a request failed");
    }
    (locale, outcome)
}

async fn identify(ctx: &Ctx, caller: &Caller, least: Role) -> Result<Person> {
    let at_home = caller
        .home_team
        .as_ref()
        .map(|team| ctx.identity.is_ours(team));
    // In an organisation, a member's home may be a sibling workspace; only Slack can tell.
    let foreign = at_home == Some(false) && ctx.identity.enterprise.is_none();
    if foreign || !concerns_us(ctx, &caller.teams) {
        return Ok(people::stand_in(ctx, &caller.user, Role::Outsider));
    }
    if least == Role::Outsider && at_home == Some(true) {
        return Ok(people::remembered(ctx, &caller.user)
            .unwrap_or_else(|| people::stand_in(ctx, &caller.user, Role::Guest)));
    }
    people::find(ctx, &caller.user).await
}

fn concerns_us(ctx: &Ctx, teams: &[TeamId]) -> bool {
    teams.is_empty() || teams.iter().any(|team| ctx.identity.is_ours(team))
}

async fn contained<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work)
        .catch_unwind()
        .await
        .unwrap_or_else(|_| Err(Error::fault("a handler panicked")))
}

fn locale_of(ctx: &Ctx, user: &UserId) -> Locale {
    people::last_locale(ctx, user).unwrap_or_else(|| ctx.settings().locale)
}

/// Shows a click's outcome by the best way open: the response URL, a modal, or failing those a DM.
pub async fn tell(
    ctx: &Ctx,
    user: &UserId,
    locale: Locale,
    click: &Click,
    outcome: Result<Ack>,
) -> Result<()> {
    let open = async |modal| match &click.modal {
        Some(_) => ctx.slack.push_modal(&click.trigger, modal).await,
        None => ctx.slack.open_modal(&click.trigger, modal).await,
    };
    let show = async |modal, in_place: bool| match click.modal.as_ref().filter(|_| in_place) {
        Some(shown) => ctx.slack.update_modal(&shown.id, modal).await,
        None => open(modal).await,
    };
    let ack = outcome.unwrap_or_else(|error| Ack::words(error.explain(locale)));
    let in_place = matches!(ack, Ack::Replace(_) | Ack::Redraw(_));
    let content = match ack {
        Ack::Done | Ack::CloseAll => return Ok(()),
        Ack::Tell(content) | Ack::Replace(content) => content,
        Ack::Open(modal) | Ack::Redraw(modal) => match show(modal, in_place).await {
            Ok(()) => return Ok(()),
            Err(error) => {
                tracing::warn!(%error, "could not show a modal");
                Content::words(&t!(locale, "error-no-modal"))
            }
        },
    };
    // Replacing an ordinary message would change it for everyone.
    let replace = in_place
        && click
            .message
            .as_ref()
            .is_some_and(|message| message.ephemeral);
    // A response URL's private answer shows in the channel, out of sight of someone in a thread.
    if let Some(root) = click
        .message
        .as_ref()
        .filter(|_| !replace)
        .and_then(ClickedMessage::thread)
        && ctx.slack.whisper(user, root, content.clone()).await.is_ok()
    {
        return Ok(());
    }
    let shown = match &click.response_url {
        Some(url) => ctx.slack.respond(url, &content, replace).await,
        None => show(notice(locale, content.clone()), in_place).await,
    };
    match shown {
        Ok(()) => Ok(()),
        Err(_) => {
            let asked_at = time_of(&click.at).unwrap_or_else(|| ctx.now());
            let answer = Message::post(Key::new("answer", &click.trigger), user, content);
            outbox::send(ctx, [answer.unless_erased_since(asked_at)]).await
        }
    }
}

/// `words`, followed by what the person typed, so that they can copy it.
pub fn quote_back(words: &str, typed: &Markdown) -> Content {
    let mut content = Content::words(words);
    let pages = typed.to_pages(&Default::default(), 8000);
    content
        .blocks
        .extend(pages.into_iter().take(1).map(SlackBlock::from));
    content
}

fn reply(content: &Content) -> Answer {
    Answer::Ack(Some(
        json!({ "response_type": "ephemeral", "text": content.text, "blocks": content.blocks }),
    ))
}

fn notice(locale: Locale, content: Content) -> SlackModalView {
    blocks::dialog(locale, "tilbot", content.blocks)
}

fn modal_action(action: &str, modal: SlackModalView) -> Answer {
    Answer::Ack(Some(
        json!({ "response_action": action, "view": SlackView::Modal(modal) }),
    ))
}

/// An error under an input keeps the modal open with everything that was typed.
fn form_error(locale: Locale, fields: &[String], error: &Error) -> Answer {
    let named = match error {
        Error::Refused {
            field: Some(field), ..
        } => fields.iter().find(|shown| shown == field),
        _ => None,
    };
    let words = error.explain(locale);
    match named.or(fields.first()) {
        Some(field) => Answer::Ack(Some(
            json!({ "response_action": "errors", "errors": { field: words } }),
        )),
        None => modal_action("update", notice(locale, Content::words(&words))),
    }
}

impl Click {
    /// Commands and shortcuts are answered the same way as a click on a message.
    fn standing_in(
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
