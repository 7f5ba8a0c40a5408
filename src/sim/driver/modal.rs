//! Submitting and closing a modal.

use serde_json::{Value, json};

use super::Member;
use crate::sim::{
    Ack,
    blocks::{controls, inputs},
    json::Json,
    log::Denial,
    workspace::{State, Surface},
};

const NO_MODAL: &str = "No modal is open.";

impl Member {
    /// Presses the modal's submit button. Panics where Slack's client would send nothing: if a
    /// required input is empty, or an editor that began with a mention is untouched.
    pub async fn submit(&self) -> Ack {
        self.sees_modal("").await;
        let outcome = self.submit_modal().await;
        self.slack
            .expect(outcome.map_err(|problem| format!("{problem} {:?}", self.modal())))
    }

    /// Presses the modal's close button, which goes back one view.
    pub async fn close_modal(&self) -> Ack {
        self.slack.expect(self.dismiss_modal(false).await)
    }

    /// Submits a view that the bot never opened. `values` is its `state.values`.
    pub async fn forge_submission(
        &self,
        callback_id: &str,
        private_metadata: &str,
        values: Value,
    ) -> Ack {
        let view = self.invented_view(&mut self.slack.lock(), Surface::Modal);
        let fields = json!({"callback_id": callback_id, "private_metadata": private_metadata, "state": {"values": values}});
        self.send_submission(view.with(fields)).await
    }

    /// Changes the open modal's JSON, as a tampering client would, before a click or a submission.
    pub fn tamper_with_modal(&self, change: impl FnOnce(&mut Value)) {
        let changed = self
            .slack
            .lock()
            .view_on(&self.id, Surface::Modal)
            .map(|view| change(&mut view.json));
        self.slack
            .expect(changed.ok_or_else(|| NO_MODAL.to_owned()));
    }

    pub(in crate::sim) async fn submit_modal(&self) -> Result<Ack, String> {
        let view = self.slack.change(|state| {
            let open = state.view_on(&self.id, Surface::Modal).ok_or(NO_MODAL)?;
            let view = open.with_state();
            let empty = controls(view.list("blocks")).filter(|control| {
                let (block, action) = control.key();
                let required = control.block.kind() == "input" && !control.block.flag("optional");
                required && inputs::raw(&view["state"]["values"][block][action]).is_empty()
            });
            open.errors = empty
                .map(|control| (control.key().0, "Please complete this required field."))
                .collect();
            let is_stuck = controls(view.list("blocks")).any(|control| {
                !open.entered.contains_key(&control.key())
                    && inputs::starts_with_a_mention(control.element)
            });
            if is_stuck {
                return Err("We had some trouble connecting: an untouched editor holds a mention.");
            }
            match (view.has("submit"), open.errors == json!({})) {
                (false, _) => Err("This modal has no submit button."),
                (true, false) => Err("A required field is empty."),
                (true, true) => Ok(view),
            }
        })?;
        Ok(self.send_submission(view).await)
    }

    async fn send_submission(&self, view: Value) -> Ack {
        let payload = self.payload(&mut self.slack.lock(), "view_submission");
        let ack = self
            .interact(&payload.with(json!({"view": view, "response_urls": []})))
            .await;
        if ack.is_ok() {
            let mut state = self.slack.lock();
            if let Err(denial) = self.follow(&mut state, &view, &ack) {
                state.log.note("view_submission", &denial);
            }
        }
        ack
    }

    /// Carries out the `response_action` of an acknowledged submission.
    fn follow(&self, state: &mut State, submitted: &Value, ack: &Ack) -> Result<(), Denial> {
        let response = ack.json();
        let next = match response.str("response_action") {
            "update" | "push" => Some(state.accept_view(&response["view"], "modal")?),
            _ => None,
        };
        let stack = &mut state.screen(&self.id).modals;
        let Some(position) = stack
            .iter()
            .position(|view| view.json["id"] == submitted["id"])
        else {
            return Ok(());
        };
        match (response.str("response_action"), next) {
            ("push", Some(next)) => state.push_modal(&self.id, next)?,
            (_, Some(next)) => stack[position].replace(next),
            ("clear", _) => stack.clear(),
            ("errors", _) => {
                let is_input = |id: &str| {
                    submitted
                        .list("blocks")
                        .iter()
                        .any(|block| block.kind() == "input" && block["block_id"] == id)
                };
                let errors = response["errors"]
                    .as_object()
                    .filter(|errors| !errors.is_empty());
                if !errors.is_some_and(|errors| {
                    errors
                        .iter()
                        .all(|(id, error)| is_input(id) && error.is_string())
                }) {
                    return Err(Denial::mistake(
                        "invalid_errors",
                        format!("must name input blocks: {response}"),
                    ));
                }
                stack[position].errors = response["errors"].clone();
            }
            _ if ack.body.is_empty() || response == json!({}) => _ = stack.remove(position),
            _ => return Err(Denial::mistake("invalid_response_action", &ack.body)),
        }
        Ok(())
    }

    /// Closes the top view, or with `all` the whole stack.
    pub(in crate::sim) async fn dismiss_modal(&self, all: bool) -> Result<Ack, String> {
        let payload = self.slack.change(|state| {
            let stack = &mut state.screen(&self.id).modals;
            let view = stack.pop().ok_or(NO_MODAL)?.with_state();
            let cleared = all || view.flag("clear_on_close");
            if cleared {
                stack.clear();
            }
            let fields = json!({"view": view, "is_cleared": cleared});
            Ok::<_, &str>(
                view.flag("notify_on_close")
                    .then(|| self.payload(state, "view_closed").with(fields)),
            )
        })?;
        Ok(match payload {
            Some(payload) => self.interact(&payload).await,
            None => Ack::not_sent(),
        })
    }
}
