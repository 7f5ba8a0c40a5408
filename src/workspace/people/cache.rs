//! What this pod remembers about people, to spare a query on every click.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicI64, Ordering},
};

use chrono::TimeDelta;
use parking_lot::Mutex;

use super::Profile;
use crate::{clock::Time, i18n::Locale, ids::UserId};

const CACHED_FOR: TimeDelta = TimeDelta::minutes(15);
const MAX_PROFILES: usize = 5000;

/// A change to anyone's profile empties every pod's cache at its next heartbeat.
#[derive(Default)]
pub struct ProfileCache {
    entries: Mutex<HashMap<UserId, Entry>>,
    /// The value of `installation.people_revision` that the entries are up to.
    revision: AtomicI64,
}

struct Entry {
    profile: Profile,
    read_at: Time,
}

impl ProfileCache {
    pub(super) fn get(&self, id: &UserId, now: Time) -> Option<Profile> {
        let entries = self.entries.lock();
        let entry = entries.get(id)?;
        (now - entry.read_at < CACHED_FOR).then(|| entry.profile.clone())
    }

    /// Answers from an expired entry too.
    pub(super) fn last_locale(&self, id: &UserId) -> Option<Locale> {
        self.entries.lock().get(id)?.profile.locale
    }

    pub(super) fn insert(&self, profile: &Profile, now: Time) {
        let entry = Entry {
            profile: profile.clone(),
            read_at: now,
        };
        let mut entries = self.entries.lock();
        if entries.len() >= MAX_PROFILES {
            entries.clear();
        }
        entries.insert(profile.id.clone(), entry);
    }

    pub(super) fn remove(&self, id: &UserId) {
        self.entries.lock().remove(id);
    }

    /// Empties the cache if a profile has changed since the last heartbeat.
    pub fn follow_revision(&self, revision: i64) {
        if self.revision.swap(revision, Ordering::Relaxed) != revision {
            self.entries.lock().clear();
        }
    }
}

/// Slack's answers to whether a user is a bot. They never change, so they never expire.
#[derive(Default)]
pub struct KnownBots(Mutex<HashMap<UserId, bool>>);

impl KnownBots {
    /// `None` if Slack has not been asked.
    pub fn is_bot(&self, user: &UserId) -> Option<bool> {
        self.0.lock().get(user).copied()
    }

    pub fn record(&self, user: UserId, is_bot: bool) {
        self.0.lock().insert(user, is_bot);
    }
}
