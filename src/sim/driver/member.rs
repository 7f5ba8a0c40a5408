//! A member of the workspace, and what they see.

use serde_json::{Value, json};

use super::{Channel, Message, View};
use crate::sim::{
    Ack, LocalSlack, Person, Signature,
    ids::{Slot, UserId},
    json::Json,
    workspace::{State, Surface},
};

/// Acts as one person. `via`, `on…`, `near` and `in_channel` return a copy that acts in that way.
#[derive(Clone)]
pub struct Member {
    pub(super) slack: LocalSlack,
    pub(super) id: UserId,
    pub(super) pod: Option<String>,
    pub(super) surface: Option<Surface>,
    pub(super) near: Option<String>,
    pub(super) place: Option<Slot>,
}

impl LocalSlack {
    /// Adds a member without an event. One of the same name is replaced, keeping their id.
    pub fn add_member(&self, person: Person) -> Member {
        let mut state = self.lock();
        let id = state
            .people_by_name
            .get(&person.name)
            .cloned()
            .unwrap_or_else(|| UserId(state.next_id("U")));
        state.enrol(id.clone(), person);
        self.acting_as(id)
    }

    /// The member of this name. One with the default profile is added if there is none.
    pub fn member(&self, name: &str) -> Member {
        let known = self.lock().people_by_name.get(name).cloned();
        known.map_or_else(
            || self.add_member(Person::new(name)),
            |id| self.acting_as(id),
        )
    }

    pub(in crate::sim) fn acting_as(&self, id: UserId) -> Member {
        Member {
            slack: self.clone(),
            id,
            pod: None,
            surface: None,
            near: None,
            place: None,
        }
    }
}

impl Member {
    pub fn id(&self) -> UserId {
        self.id.clone()
    }

    /// Their requests go to this pod, rather than to each in turn.
    pub fn via(&self, pod: &str) -> Self {
        Self {
            pod: Some(pod.to_owned()),
            ..self.clone()
        }
    }

    /// Commands are typed here, rather than in the DM with the bot.
    pub fn in_channel(&self, channel: &Channel) -> Self {
        Self {
            place: Some(channel.slot),
            ..self.clone()
        }
    }

    /// Changes their profile, with a `user_change` event.
    pub async fn update(&self, change: impl FnOnce(&mut Person)) -> Ack {
        let update = |state: &mut State| {
            let person = state.people.get_mut(&self.id).ok_or("user_not_found")?;
            change(person);
            let user = person.json(&self.id, true);
            state.emit(json!({"type": "user_change", "user": user}));
            Ok(())
        };
        self.slack.expect(self.raise(update).await).1
    }

    /// Makes a change, and waits for the first attempt at each event that it raises.
    pub(in crate::sim) async fn raise<T>(
        &self,
        change: impl FnOnce(&mut State) -> Result<T, String>,
    ) -> Result<(T, Ack), String> {
        let (outcome, deliveries) = self.slack.change_via(self.pod.as_deref(), change);
        let acks = futures::future::join_all(deliveries).await;
        Ok((
            outcome?,
            acks.into_iter()
                .flatten()
                .next()
                .unwrap_or_else(Ack::not_sent),
        ))
    }

    /// Raises `app_home_opened` for `home` or `messages`, without waiting for a view.
    pub async fn open_tab(&self, tab: &str) -> Ack {
        let open = |state: &mut State| {
            let dm = state.dm(&self.id);
            let view = state
                .screen(&self.id)
                .home
                .as_ref()
                .filter(|_| tab == "home")
                .map(|home| home.json.clone());
            let event = json!({"type": "app_home_opened", "user": self.id, "channel": state[dm].id, "tab": tab});
            state.emit(event.with(json!({"view": view})));
            Ok(())
        };
        self.slack.expect(self.raise(open).await).1
    }

    /// Opens Home and waits for the bot to publish it.
    pub async fn open_home(&self) -> View {
        let before = self.home_publishes();
        let ack = self.open_tab("home").await;
        let published = || (self.home_publishes() > before).then(|| self.home());
        self.slack
            .until(&format!("Home to be published after {ack:?}"), published)
            .await
    }

    pub fn home_publishes(&self) -> usize {
        self.slack.lock().screen(&self.id).publishes
    }

    pub(super) fn view(&self, surface: Surface) -> Option<View> {
        let mut state = self.slack.lock();
        let view = state.view_on(&self.id, surface)?.clone();
        Some(View::of(&state, &view))
    }

    /// Home as last published. Panics if it never was.
    pub fn home(&self) -> View {
        self.slack.expect(
            self.view(Surface::Home)
                .ok_or_else(|| "Home was never published".to_owned()),
        )
    }

    /// The top view of the open modal.
    pub fn modal(&self) -> Option<View> {
        self.view(Surface::Modal)
    }

    pub fn dm_channel(&self) -> Channel {
        Channel {
            slack: self.slack.clone(),
            slot: self.slack.lock().dm(&self.id),
        }
    }

    /// The messages that only they see, in every conversation, oldest first.
    pub fn ephemerals(&self) -> Vec<Message> {
        let state = self.slack.lock();
        let shown = state
            .screens
            .get(&self.id)
            .into_iter()
            .flat_map(|screen| &screen.ephemerals);
        let snapshots = shown.map(|ephemeral| {
            let mut message = Message::of(&self.slack, &state, ephemeral.slot, &ephemeral.post);
            message.surface = Surface::Ephemeral(ephemeral.post.ts);
            message
        });
        snapshots.collect()
    }

    async fn sees(&self, surface: Surface, wanted: &str, test: impl Fn(&View) -> bool) -> View {
        let look = || match self.view(surface) {
            Some(view) if test(&view) => Ok(view),
            other => Err(format!(
                "{surface:?} does not show {wanted}; it shows: {other:?}"
            )),
        };
        self.slack.insist(look).await
    }

    /// Waits until Home contains `text`.
    pub async fn sees_home(&self, text: &str) -> View {
        self.sees(Surface::Home, &format!("{text:?}"), |view| {
            view.text().contains(text)
        })
        .await
    }

    /// Waits until Home passes a test.
    pub async fn sees_tab(&self, label: &str) -> View {
        self.sees(Surface::Home, &format!("the tab {label:?}"), |view| {
            view.selected_tab().contains(label)
        })
        .await
    }

    pub async fn sees_modal(&self, text: &str) -> View {
        self.sees(Surface::Modal, &format!("{text:?}"), |view| {
            view.text().contains(text)
        })
        .await
    }

    /// Waits for a message from the bot containing `text` in their DM or its threads.
    pub async fn sees_dm(&self, text: &str) -> Message {
        self.slack
            .newest_with(text, || self.dm_channel().bot_messages())
            .await
    }

    pub async fn sees_ephemeral(&self, text: &str) -> Message {
        self.slack.newest_with(text, || self.ephemerals()).await
    }

    /// Posts any bytes to a pod over HTTP, once: as JSON if they begin with `{`, else as a form.
    pub async fn send_raw(&self, body: impl Into<Vec<u8>>, signature: Signature) -> Ack {
        self.slack
            .send_raw(body.into(), signature, self.pod.as_deref())
            .await
    }

    /// Sends any inner event in a proper callback.
    pub async fn forge_event(&self, event: Value) -> Ack {
        let emit = |state: &mut State| {
            state.emit(event);
            Ok(())
        };
        self.slack.expect(self.raise(emit).await).1
    }
}
