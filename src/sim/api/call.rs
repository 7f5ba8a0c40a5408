//! The way of one call: faults and gates, rate limits, the effect, the log.

use std::{io, sync::Arc, time::Instant};

use axum::{
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::sim::{
    Call, Failure, Fault, LocalSlack,
    faults::{Hold, Interference},
    json::Json,
    log::Denial,
    workspace::State,
};

pub(super) trait Effect:
    FnOnce(&mut State, &Value) -> Result<Response, Denial> + Send + 'static
{
}
impl<F: FnOnce(&mut State, &Value) -> Result<Response, Denial> + Send + 'static> Effect for F {}

struct Incoming {
    slack: LocalSlack,
    method: String,
    args: Arc<Value>,
    fault: Option<Fault>,
}

pub(super) async fn serve(
    slack: LocalSlack,
    method: String,
    args: Value,
    effect: impl Effect,
) -> Response {
    let interference = {
        let mut state = slack.lock();
        let target = args.str(if args.has("channel") {
            "channel"
        } else {
            "channel_id"
        });
        let slot = state
            .slots
            .get(target)
            .or_else(|| state.dms.get(target))
            .copied();
        state.faults.pick(&method, slot, &args).or_else(|| {
            let now = state.clock.now();
            let wait = state
                .config
                .rate_limits
                .then(|| state.budgets.spend(&method, slot, now))??;
            Some(Interference::Fault(Fault::Fail(Failure::RateLimited(wait))))
        })
    };
    let call = Incoming {
        slack,
        method,
        args: Arc::new(args),
        fault: None,
    };
    // In a task of its own, a delayed call still takes effect after its caller has hung up.
    let delayed = match interference {
        None => return call.perform(effect),
        Some(Interference::Fault(fault)) => tokio::spawn(call.suffer(fault, effect)),
        Some(Interference::Hold(hold)) => tokio::spawn(call.wait_at(hold, effect)),
    };
    delayed
        .await
        .unwrap_or_else(|_| failed(&Failure::Disconnect))
}

impl Incoming {
    fn perform(&self, effect: impl Effect) -> Response {
        let outcome = self.slack.change(|state| {
            let outcome = effect(state, &self.args);
            self.record(state, outcome.as_ref().err());
            outcome
        });
        outcome.unwrap_or_else(|denial| self.denied(&denial))
    }

    fn record(&self, state: &mut State, denial: Option<&Denial>) {
        if let Some(denial) = denial {
            state.log.note(&self.method, denial);
        }
        state.log.calls.push(Call {
            method: self.method.clone(),
            args: if state.config.log_arguments {
                self.args.clone()
            } else {
                Arc::default()
            },
            error: denial.map(|denial| denial.code.clone()),
            fault: self.fault.clone(),
            time: state.clock.now(),
            instant: Instant::now(),
        });
    }

    fn denied(&self, denial: &Denial) -> Response {
        let detail = denial.mistake.as_ref();
        let body = json!({"ok": false, "error": denial.code}).with(json!({
            "needed": detail.filter(|_| denial.code == "missing_scope"),
            "response_metadata": detail.map(|detail| json!({"messages": [format!("[ERROR] {detail}")]})),
        }));
        // Only the Web API proper reports errors with a 200.
        let status = match (self.method.as_str(), denial.code.as_str()) {
            ("response_url", "used_url" | "expired_url")
            | ("download" | "upload", "file_not_found") => 404,
            ("download", _) => 403,
            ("response_url" | "upload", _) => 400,
            _ => 200,
        };
        (
            StatusCode::from_u16(status).unwrap_or_default(),
            axum::Json(body),
        )
            .into_response()
    }

    async fn suffer(mut self, fault: Fault, effect: impl Effect) -> Response {
        self.fault = Some(fault.clone());
        match fault {
            Fault::Fail(failure) => self.fail(&failure),
            Fault::LoseReply(failure) => {
                self.perform(effect);
                failed(&failure)
            }
            Fault::AnswerLate(delay) => {
                let response = self.perform(effect);
                sleep(delay).await;
                response
            }
            Fault::ActLate(delay) => {
                let _busy = self.slack.busy();
                sleep(delay).await;
                self.perform(effect)
            }
        }
    }

    fn fail(&self, failure: &Failure) -> Response {
        let code = match failure {
            Failure::Disconnect => "disconnected".to_owned(),
            Failure::Status(status) => format!("http_{status}"),
            Failure::Error(code) => (*code).to_owned(),
            Failure::RateLimited(_) => "ratelimited".to_owned(),
        };
        self.record(&mut self.slack.lock(), Some(&code.as_str().into()));
        failed(failure)
    }

    async fn wait_at(self, hold: Hold, effect: impl Effect) -> Response {
        let Hold {
            before_effect,
            arrived,
            released,
            finished: _finished,
        } = hold;
        let wait = async {
            let _ = arrived.send(self.args.clone());
            released.await.is_ok()
        };
        if before_effect {
            if wait.await {
                self.perform(effect)
            } else {
                self.fail(&Failure::Disconnect)
            }
        } else {
            let response = self.perform(effect);
            wait.await;
            response
        }
    }
}

fn failed(failure: &Failure) -> Response {
    let error = |code| axum::Json(json!({"ok": false, "error": code}));
    match failure {
        // A body that fails makes the server close the connection.
        Failure::Disconnect => {
            let broken =
                futures::stream::iter([Err::<Bytes, _>(io::Error::other("injected disconnect"))]);
            Body::from_stream(broken).into_response()
        }
        Failure::Status(status) => StatusCode::from_u16(*status)
            .unwrap_or(StatusCode::BAD_GATEWAY)
            .into_response(),
        Failure::Error(code) => error(*code).into_response(),
        Failure::RateLimited(seconds) => (
            StatusCode::TOO_MANY_REQUESTS,
            [(header::RETRY_AFTER, seconds.to_string())],
            error("ratelimited"),
        )
            .into_response(),
    }
}
