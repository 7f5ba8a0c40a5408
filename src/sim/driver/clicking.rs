//! Finding an element by what the screen shows, and clicking it.

use serde_json::{Value, json};

use super::{Member, Message, View, interact::Entry};
use crate::sim::{
    Ack,
    blocks::{self, Control, controls},
    ids::MessageRef,
    json::Json,
    workspace::{State, Surface},
};

/// How well a visible label fits the wanted one: 0 for exactly, 1 for containing it.
pub(super) fn fit(label: &Value, wanted: &str) -> Option<u8> {
    let label = label.str("text");
    label.contains(wanted).then_some(u8::from(label != wanted))
}

/// The value of the option whose label fits best, and how well.
pub(super) fn option_labelled(element: &Value, label: &str) -> Option<(u8, String)> {
    let fitting =
        blocks::options(element).filter_map(|option| Some((fit(&option["text"], label)?, option)));
    fitting
        .min_by_key(|(fit, _)| *fit)
        .map(|(fit, option)| (fit, option.str("value").to_owned()))
}

struct Found {
    rank: (u8, usize, bool, usize),
    surface: Surface,
    position: usize,
    block: Value,
    element: Value,
}

impl Member {
    /// Looks for labels only on this message, ephemeral or not.
    pub fn on(&self, message: &Message) -> Self {
        Self {
            surface: Some(message.surface),
            ..self.clone()
        }
    }

    pub fn on_home(&self) -> Self {
        Self {
            surface: Some(Surface::Home),
            ..self.clone()
        }
    }

    pub fn on_modal(&self) -> Self {
        Self {
            surface: Some(Surface::Modal),
            ..self.clone()
        }
    }

    /// Of several elements with one label, takes the first at or after this text, or else the last
    /// before it.
    pub fn near(&self, text: &str) -> Self {
        Self {
            near: Some(text.to_owned()),
            ..self.clone()
        }
    }

    /// Clicks a button, or chooses an option of a menu, select or checkbox, by its label or a part
    /// of it. A confirmation dialog is confirmed.
    pub async fn click(&self, label: &str) -> Ack {
        let rate = |control: Control| match control.element.kind() {
            "button" => fit(&control.element["text"], label),
            _ => option_labelled(control.element, label).map(|(fit, _)| fit),
        };
        self.use_element(label, rate, |_, control, current| {
            let chosen = option_labelled(control.element, label).map(|(_, value)| value);
            let mut values = if control.element.kind() == "checkboxes" {
                current
            } else {
                Vec::new()
            };
            match values
                .iter()
                .position(|value| Some(value) == chosen.as_ref())
            {
                Some(checked) => _ = values.remove(checked),
                None => values.extend(chosen),
            }
            Ok(Entry::Values(values))
        })
        .await
    }

    /// Sends a button click that nothing on screen offers: from Home, or from where `on…` says.
    pub async fn forge_click(&self, action_id: &str, value: &str) -> Ack {
        let label = json!({"type": "plain_text", "text": "Forged"});
        let action = json!({"type": "button", "action_id": action_id, "text": label});
        self.forge_action(
            action.with(json!({"value": Some(value).filter(|value| !value.is_empty())})),
        )
        .await
    }

    /// Sends any entry of `actions`, such as an overflow menu's.
    pub async fn forge_action(&self, action: Value) -> Ack {
        self.send_action(
            self.surface.unwrap_or(Surface::Home),
            json!({"block_id": "forged"}).with(action),
        )
        .await
    }

    /// Waits for the element that `rate` likes best, and gives it the entry made from its current
    /// values.
    pub(super) async fn use_element(
        &self,
        label: &str,
        rate: impl Fn(Control) -> Option<u8>,
        entry: impl Fn(&State, Control, Vec<String>) -> Result<Entry, String>,
    ) -> Ack {
        // Finding and entering happen under one lock, so that a publish cannot come between them.
        let attempt = || {
            let mut state = self.slack.lock();
            let found = self
                .find(&mut state, &rate)
                .ok_or_else(|| self.not_found(&mut state, label))?;
            let control = Control {
                position: found.position,
                block: &found.block,
                element: &found.element,
            };
            let entered = state
                .view_on(&self.id, found.surface)
                .and_then(|view| view.entered.get(&control.key()));
            let current = entered
                .cloned()
                .or_else(|| blocks::inputs::initial(control.element))
                .unwrap_or_default();
            let entry = entry(&state, control, blocks::inputs::raw(&current));
            Ok((
                found.surface,
                entry.and_then(|entry| self.enter(&mut state, found.surface, control, entry)),
            ))
        };
        let (surface, action) = self.slack.insist(attempt).await;
        match self.slack.expect(action) {
            Some(action) => self.send_action(surface, action).await,
            None => Ack::not_sent(),
        }
    }

    /// Where to look, in order of preference.
    fn surfaces(&self, state: &mut State) -> Vec<Surface> {
        if let Some(surface) = self.surface {
            return vec![surface];
        }
        let slot = state.dm(&self.id);
        let screen = state.screen(&self.id);
        let views = [
            screen.modals.last().map(|_| Surface::Modal),
            screen.home.as_ref().map(|_| Surface::Home),
        ];
        let mut messages: Vec<_> = screen
            .ephemerals
            .iter()
            .map(|shown| (shown.post.ts, Surface::Ephemeral(shown.post.ts)))
            .collect();
        let from_bot = state[slot].posts.values().filter(|post| post.is_from_bot());
        messages.extend(
            from_bot.map(|post| (post.ts, Surface::Message(MessageRef { slot, ts: post.ts }))),
        );
        messages.sort_by_key(|(ts, _)| std::cmp::Reverse(*ts));
        views
            .into_iter()
            .flatten()
            .chain(messages.into_iter().map(|(_, surface)| surface))
            .collect()
    }

    fn find(&self, state: &mut State, rate: &impl Fn(Control) -> Option<u8>) -> Option<Found> {
        let mut best: Option<Found> = None;
        for (order, surface) in self.surfaces(state).into_iter().enumerate() {
            let blocks = state.blocks_on(&self.id, surface);
            let shows = |block, text| {
                state
                    .render(&Value::Null, |renderer| renderer.block(block))
                    .contains(text)
            };
            let anchor = self.near.as_deref().map_or(Some(0), |text| {
                blocks.iter().position(|block| shows(block, text))
            });
            let Some(anchor) = anchor else { continue };
            for control @ Control {
                position,
                block,
                element,
            } in controls(&blocks)
            {
                let rank = rate(control)
                    .map(|fit| (fit, order, position < anchor, position.abs_diff(anchor)));
                if let Some(rank) =
                    rank.filter(|rank| best.as_ref().is_none_or(|best| *rank < best.rank))
                {
                    best = Some(Found {
                        rank,
                        surface,
                        position,
                        block: block.clone(),
                        element: element.clone(),
                    });
                }
            }
            if best.as_ref().is_some_and(|best| best.rank.0 == 0) {
                break;
            }
        }
        best
    }

    fn not_found(&self, state: &mut State, label: &str) -> String {
        let near = self
            .near
            .as_ref()
            .map(|text| format!(" near {text:?}"))
            .unwrap_or_default();
        let mut report = format!("{label:?} is not on screen{near}. This is:");
        for surface in self.surfaces(state) {
            let text = match state.view_on(&self.id, surface).cloned() {
                Some(view) => Some(View::of(state, &view).text()),
                None => state
                    .post_on(&self.id, surface)
                    .map(|(_, post)| state.message_text(&post.body)),
            };
            report += &format!(
                "\n\n{surface:?}\n{}",
                text.as_deref().unwrap_or("(nothing)")
            );
        }
        report
    }
}
