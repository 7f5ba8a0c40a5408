//! Runs a request's handler, and answers Slack in time whatever the handler does.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use tokio::{sync::oneshot, time::Instant};
use tracing::Instrument;

use super::{
    Ack, Answer, Caller, Click, Command, Event, Request, Router, Shortcut, Submission, access,
    authors, quote_back, router::Route, tell,
};
use crate::{
    error::{Error, Result, contain_panic},
    i18n::Locale,
    ids::{TeamId, UserId},
    refusal,
    slack::{blocks, markup::Markdown},
    t,
    workspace::{Ctx, people},
};

/// Slack waits three seconds, the network included.
const ACK_WITHIN: Duration = Duration::from_millis(2600);

/// Takes the answer for Slack. Sending fails once [`ACK_WITHIN`] has passed.
type Responder = oneshot::Sender<Answer>;

/// The handler runs in a task of its own, so it is never cut off half-way by a deadline or a closed
/// connection.
pub async fn dispatch(ctx: &Ctx, router: &Arc<Router>, request: Request) -> Answer {
    let started = Instant::now();
    let kind = match &request {
        Request::Challenge(challenge) => return Answer::with(json!({ "challenge": challenge })),
        Request::Other => return Answer::Ack(None),
        Request::Event(..) => "event",
        Request::Click(..) => "click",
        Request::Shortcut(..) => "shortcut",
        Request::Command(..) => "command",
        Request::Submission(..) => "submission",
    };
    metrics::gauge!("tilbot_slack_last_request_timestamp_seconds")
        .set(ctx.now().timestamp() as f64);

    let fallback = Fallback::of(&request);
    let (responder, response) = oneshot::channel();
    // Boxed, because this future is large and each wrapper would copy it.
    let handling = Box::pin(handle(ctx.clone(), router.clone(), request, responder));
    ctx.work.spawn(handling.instrument(request_span(kind)));
    let answer = match tokio::time::timeout(ACK_WITHIN, response).await {
        Ok(Ok(answer)) => answer,
        _ => fallback.into_answer(ctx),
    };
    metrics::histogram!("tilbot_ack_seconds", "kind" => kind).record(started.elapsed());
    answer
}

/// Its level is `error`, so that a request's log lines carry its id whatever `TILBOT_LOG` says.
fn request_span(kind: &'static str) -> tracing::Span {
    let request_id = format!("{:016x}", rand::random::<u64>());
    tracing::error_span!("request", request_id, kind)
}

/// What to answer when the handler is too slow, so that what was typed is not lost.
enum Fallback {
    NoAck,
    QuoteCommand { user: UserId, text: String },
    KeepFormOpen { user: UserId, fields: Vec<String> },
}

impl Fallback {
    fn of(request: &Request) -> Self {
        match request {
            Request::Command(caller, command) => Self::QuoteCommand {
                user: caller.user.clone(),
                text: command.text.clone(),
            },
            Request::Submission(caller, submission) => Self::KeepFormOpen {
                user: caller.user.clone(),
                fields: submission.fields.clone(),
            },
            _ => Self::NoAck,
        }
    }

    fn into_answer(self, ctx: &Ctx) -> Answer {
        match self {
            Self::NoAck => Answer::NoAck,
            Self::QuoteCommand { user, text } => {
                let words = t!(last_locale(ctx, &user), "error-slow-command");
                Answer::ephemeral(&quote_back(&words, &Markdown::from_mrkdwn(&text)))
            }
            Self::KeepFormOpen { user, fields } => {
                let error = refusal!("error-slow-form");
                Answer::form_error(last_locale(ctx, &user), &fields, &error)
            }
        }
    }
}

async fn handle(ctx: Ctx, router: Arc<Router>, request: Request, responder: Responder) {
    let ctx = &ctx;
    let router = &*router;
    let finished = match request {
        Request::Event(teams, event) => on_event(ctx, router, &teams, event, responder).await,
        Request::Command(caller, command) => {
            on_command(ctx, router, caller, command, responder).await
        }
        Request::Click(caller, click) => on_click(ctx, router, caller, click, responder).await,
        Request::Shortcut(caller, shortcut) => {
            on_shortcut(ctx, router, caller, shortcut, responder).await
        }
        Request::Submission(caller, submission) => {
            let answer = on_submission(ctx, router, caller, submission).await;
            responder.send(answer).ok();
            Ok(())
        }
        Request::Challenge(_) | Request::Other => Ok(()),
    };
    if let Err(error) = finished {
        tracing::warn!(%error, "could not finish a request");
    }
}

async fn on_event(
    ctx: &Ctx,
    router: &Router,
    teams: &[TeamId],
    event: Event,
    responder: Responder,
) -> Result<()> {
    let outcome = if access::concerns_us(ctx, teams) {
        call_listeners(ctx, router, event).await
    } else {
        Ok(())
    };
    let answer = match outcome {
        Ok(()) => Answer::Ack(None),
        Err(_) => Answer::NoAck,
    };
    responder.send(answer).ok();
    outcome
}

/// Every listener runs to its end, even if another fails.
async fn call_listeners(ctx: &Ctx, router: &Router, mut event: Event) -> Result<()> {
    authors::identify_in_event(ctx, &mut event).await?;
    let event = Arc::new(event);
    let calls = router
        .listeners
        .iter()
        .map(|listener| contain_panic(listener(ctx.clone(), event.clone())));
    let outcomes = futures::future::join_all(calls).await;
    outcomes.into_iter().collect()
}

async fn on_command(
    ctx: &Ctx,
    router: &Router,
    caller: Caller,
    command: Command,
    responder: Responder,
) -> Result<()> {
    let began = ctx.now();
    let route = router.for_command(&command);
    let (locale, outcome) = call_handler(ctx, route, &caller, command.clone()).await;
    let ack = outcome.unwrap_or_else(|error| {
        let typed = Markdown::from_mrkdwn(&command.text);
        Ack::Tell(quote_back(&error.explain(locale), &typed))
    });
    if let Ack::Tell(content) = &ack {
        // Words go in the acknowledgement itself, unless it is too late for that.
        if responder.send(Answer::ephemeral(content)).is_ok() {
            return Ok(());
        }
    } else {
        responder.send(Answer::Ack(None)).ok();
    }
    let origin = Click::standing_in(began, command.trigger, command.response_url);
    tell(ctx, &caller.user, locale, &origin, Ok(ack)).await
}

async fn on_click(
    ctx: &Ctx,
    router: &Router,
    caller: Caller,
    click: Click,
    responder: Responder,
) -> Result<()> {
    // Slack also reports clicks on buttons that only open a URL.
    if click.action.starts_with(blocks::LINK_ACTION) {
        responder.send(Answer::Ack(None)).ok();
        return Ok(());
    }
    let route = router.for_click(&click);
    let (locale, outcome) = call_handler(ctx, route, &caller, click.clone()).await;
    responder.send(Answer::Ack(None)).ok();
    tell(ctx, &caller.user, locale, &click, outcome).await
}

async fn on_shortcut(
    ctx: &Ctx,
    router: &Router,
    caller: Caller,
    shortcut: Shortcut,
    responder: Responder,
) -> Result<()> {
    let origin = Click::standing_in(
        ctx.now(),
        shortcut.trigger.clone(),
        shortcut.response_url.clone(),
    );
    let route = router.shortcuts.get(shortcut.callback.as_str());
    let (locale, outcome) = call_handler(ctx, route, &caller, shortcut).await;
    responder.send(Answer::Ack(None)).ok();
    tell(ctx, &caller.user, locale, &origin, outcome).await
}

async fn on_submission(
    ctx: &Ctx,
    router: &Router,
    caller: Caller,
    submission: Submission,
) -> Answer {
    let fields = submission.fields.clone();
    let route = router.submissions.get(submission.callback.as_str());
    let (locale, outcome) = call_handler(ctx, route, &caller, submission).await;
    match outcome {
        Ok(ack) => Answer::to_submission(locale, ack),
        Err(error) => Answer::form_error(locale, &fields, &error),
    }
}

/// Identifies and authorises the caller, and runs the handler. Also returns the language in which
/// to show the outcome.
async fn call_handler<R: 'static>(
    ctx: &Ctx,
    route: Option<&Route<R>>,
    caller: &Caller,
    request: R,
) -> (Locale, Result<Ack>) {
    let mut locale = last_locale(ctx, &caller.user);
    let call = async {
        let route = route.ok_or_else(|| refusal!("error-stale"))?;
        let person = access::identify(ctx, caller, route.least).await?;
        locale = person.locale;
        access::authorise(&person, route.least)?;
        contain_panic(route.handler.call(ctx.clone(), person, request)).await
    };
    let outcome = call.await;
    if let Err(error @ Error::Fault(_)) = &outcome {
        tracing::error!(%error, "a request failed");
    }
    (locale, outcome)
}

/// The best guess at someone's language that needs no query.
fn last_locale(ctx: &Ctx, user: &UserId) -> Locale {
    people::last_locale(ctx, user).unwrap_or_else(|| ctx.settings().locale)
}
