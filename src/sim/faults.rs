//! Ways for Slack to misbehave on demand.

use std::{sync::Arc, time::Duration};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{Channel, LocalSlack, ids::Slot};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The call takes effect, and the caller sees this failure.
    LoseReply(Failure),
    /// The call has no effect, and the caller sees this failure.
    Fail(Failure),
    /// The call takes effect at once and is answered after this long.
    AnswerLate(Duration),
    /// The call takes effect after this long, even if the caller has hung up.
    ActLate(Duration),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Disconnect,
    Status(u16),
    /// 200 with `"ok": false` and this code.
    Error(&'static str),
    /// 429 with this `Retry-After`, in seconds.
    RateLimited(u64),
}

pub(super) enum Interference {
    Fault(Fault),
    Hold(Hold),
}

/// The server's side of a [`Gate`].
pub(super) struct Hold {
    pub before_effect: bool,
    pub arrived: oneshot::Sender<Arc<Value>>,
    pub released: oneshot::Receiver<()>,
    /// Dropped when the call is over.
    pub finished: oneshot::Sender<()>,
}

enum Frequency {
    Times(usize),
    Chance(f64, Box<StdRng>),
}

/// Chooses the calls that a fault or a gate applies to: by default, the next one.
#[must_use = "nothing is injected until `inject` or `hold_…` is called"]
pub struct Calls {
    slack: LocalSlack,
    filter: Filter,
}

struct Filter {
    method: String,
    slot: Option<Slot>,
    containing: Option<String>,
    frequency: Frequency,
}

impl Filter {
    fn takes(&mut self, method: &str, slot: Option<Slot>, args: &Value) -> bool {
        let matches = (self.method == "*" || self.method == method)
            && (self.slot.is_none() || self.slot == slot)
            && self
                .containing
                .as_ref()
                .is_none_or(|text| args.to_string().contains(text));
        matches
            && match &mut self.frequency {
                Frequency::Times(left) => left.checked_sub(1).map(|rest| *left = rest).is_some(),
                Frequency::Chance(probability, random) => random.random_bool(*probability),
            }
    }
}

#[derive(Default)]
pub(super) struct Faults(Vec<(Filter, Interference)>);

impl Faults {
    /// The oldest rule that takes this call decides.
    pub fn pick(&mut self, method: &str, slot: Option<Slot>, args: &Value) -> Option<Interference> {
        let index = self
            .0
            .iter_mut()
            .position(|(filter, _)| filter.takes(method, slot, args))?;
        Some(match &self.0[index].1 {
            Interference::Fault(fault) => Interference::Fault(fault.clone()),
            Interference::Hold(_) => self.0.remove(index).1,
        })
    }
}

impl Calls {
    pub fn in_channel(mut self, channel: &Channel) -> Self {
        self.filter.slot = Some(channel.slot);
        self
    }

    /// Only calls whose arguments, as JSON, contain this text.
    pub fn containing(mut self, text: &str) -> Self {
        self.filter.containing = Some(text.to_owned());
        self
    }

    pub fn times(mut self, count: usize) -> Self {
        self.filter.frequency = Frequency::Times(count);
        self
    }

    /// Every call until [`LocalSlack::heal`].
    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }

    pub fn randomly(mut self, probability: f64, seed: u64) -> Self {
        self.filter.frequency =
            Frequency::Chance(probability, Box::new(StdRng::seed_from_u64(seed)));
        self
    }

    pub fn inject(self, fault: Fault) {
        self.slack
            .lock()
            .faults
            .0
            .push((self.filter, Interference::Fault(fault)));
    }

    pub fn hold_before_effect(self) -> Gate {
        self.hold(true)
    }

    pub fn hold_after_effect(self) -> Gate {
        self.hold(false)
    }

    fn hold(self, before_effect: bool) -> Gate {
        let (arrived, arrival) = oneshot::channel();
        let (release, released) = oneshot::channel();
        let (finished, finish) = oneshot::channel();
        let hold = Hold {
            before_effect,
            arrived,
            released,
            finished,
        };
        self.slack
            .lock()
            .faults
            .0
            .push((self.filter, Interference::Hold(hold)));
        Gate {
            arrival,
            release,
            finish,
        }
    }
}

/// Holds one call. Dropping the gate fails a call held before its effect, as if it had never
/// arrived.
pub struct Gate {
    arrival: oneshot::Receiver<Arc<Value>>,
    release: oneshot::Sender<()>,
    finish: oneshot::Receiver<()>,
}

impl Gate {
    /// Waits for the call, for a minute at most, and returns its arguments.
    pub async fn arrived(&mut self) -> Arc<Value> {
        let arrival = tokio::time::timeout(Duration::from_secs(60), &mut self.arrival).await;
        arrival
            .ok()
            .and_then(Result::ok)
            .expect("no call reached the gate")
    }

    /// Lets the call go on, even if its caller has died, and waits until it has taken effect.
    pub async fn release(self) {
        let _ = self.release.send(());
        let _ = self.finish.await;
    }
}

impl LocalSlack {
    /// Calls to a Web API method, to `response_url`, `upload` or `download`, or to `*` for all of
    /// them.
    pub fn on(&self, method: &str) -> Calls {
        let filter = Filter {
            method: method.to_owned(),
            slot: None,
            containing: None,
            frequency: Frequency::Times(1),
        };
        Calls {
            slack: self.clone(),
            filter,
        }
    }

    /// Every call gets a 503 until [`Self::heal`].
    pub fn go_down(&self) {
        self.on("*")
            .always()
            .inject(Fault::Fail(Failure::Status(503)));
    }

    /// Removes every fault, and every gate that no call has reached.
    pub fn heal(&self) {
        self.lock().faults.0.clear();
    }

    /// The bot token gets `token_revoked` from now on.
    pub fn revoke_token(&self) {
        self.change(|state| {
            state.token_revoked = true;
            state.emit(json!({"type": "tokens_revoked", "tokens": {"oauth": [], "bot": [super::BOT_USER_ID]}}));
        });
    }

    /// Makes this the one valid bot token. It may be the revoked one again.
    pub fn replace_token(&self, token: &str) {
        let mut state = self.lock();
        state.bot_token = token.to_owned();
        state.token_revoked = false;
    }
}
