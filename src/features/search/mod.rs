//! Search over a person's notes and bookmarks, everyone's shared notes and the tech channels'
//! posts.
//!
//! SQL is the truth. Each pod derives an [`index`] from it, and catches up with the change feed
//! before it answers. A search ([`find`]) lets that index propose items, and SQL then says which of
//! them the person may see, and gives their text. The engine itself is [`crate::search`].
//! With a model, texts are also found by their [`meaning`].

mod documents;
mod find;
mod handlers;
mod index;
mod item;
mod meaning;
mod operators;
mod related;
mod scope;
mod store;
pub mod terms;
mod views;

use std::sync::Arc;

pub use find::{Hit, Match, Page, Question};
use futures::FutureExt;
pub use index::{Freshness, check_folder};
pub use item::{Item, Kind};
pub use meaning::{Progress, check_model, fill_vectors, progress};
use tokio::sync::Semaphore;

use self::{
    index::{Index, Keeper},
    meaning::Meaning,
};
use super::Registry;
use crate::{
    config::Config,
    content::{bookmarks::views::ARCHIVE_TAB, notes},
    db::feed,
    error::Result,
    home,
    workspace::{Ctx, Role::Guest},
};

/// Each takes a thread, and some 30 bytes for every document in the index.
const SEARCHES_AT_ONCE: usize = 4;

mod action {
    /// The box on Home.
    pub const WORDS: &str = "search:words";
    /// The results on Home. Its state is a `views::Asked`.
    pub const TAB: &str = "home:tab:search";
    /// Another page of the command's reply. Its value is a `views::Asked`.
    pub const PAGE: &str = "search:page";
}

/// A process's search service. It touches no file until it is first used.
pub struct Search {
    index: Arc<Index>,
    meaning: Arc<Meaning>,
    thesaurus: terms::Cache,
    turns: Arc<Semaphore>,
}

impl Search {
    /// Keeps an index of its own, and never makes a searcher wait long for it.
    pub fn for_pod() -> Arc<Self> {
        Self::new(Keeper::Pod)
    }

    /// Reads the index of a pod on this machine if there is one, and waits until it is current.
    pub fn for_command() -> Arc<Self> {
        Self::new(Keeper::Command)
    }

    fn new(keeper: Keeper) -> Arc<Self> {
        Arc::new(Self {
            index: Arc::new(Index::new(keeper)),
            meaning: Arc::new(Meaning::new(keeper)),
            thesaurus: terms::Cache::default(),
            turns: Arc::new(Semaphore::new(SEARCHES_AT_ONCE)),
        })
    }

    /// Brings the index up to date, and returns how many documents it has.
    pub async fn catch_up(&self, ctx: &Ctx) -> Result<u64> {
        Ok(self.index.exact(ctx).await?.documents())
    }

    /// Loads the model, if one is configured. A pod does so before it serves.
    pub async fn load_model(&self, config: &Config) -> Result<()> {
        if config.model_dir.is_some() {
            self.meaning.model(config).await?;
        }
        Ok(())
    }

    /// Returns when every text has its vectors. It needs a model to be configured.
    pub async fn embed_all(&self, ctx: &Ctx) -> Result<()> {
        self.meaning.embed_all(ctx).await
    }

    /// How many documents the index has so far.
    pub fn documents(&self) -> u64 {
        self.index.documents()
    }

    /// Runs `work` off the async workers, when it has its turn.
    async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = self.turns.clone().acquire_owned().await?;
        let in_turn = move || {
            let _turn = turn;
            work()
        };
        Ok(tokio::task::spawn_blocking(in_turn).await?)
    }
}

pub fn register(registry: &mut Registry, search: &Arc<Search>) {
    let router = &mut registry.router;
    router.command("search", Guest, with(search, handlers::command));
    router.command("검색", Guest, with(search, handlers::command));
    router.action(action::PAGE, Guest, with(search, handlers::turn_page));
    router.action(action::WORDS, Guest, handlers::enter);
    router.action(notes::action::READ, Guest, with(search, handlers::open));

    registry.home_sections.headers.push(views::empty_search_box);
    registry.subtabs.push(home::Subtab {
        action: action::TAB,
        parent: ARCHIVE_TAB,
        least: Guest,
        draw: home::draw_with(with(search, handlers::draw_results)),
    });
    let related = with(search, handlers::related_notes);
    registry
        .note_sections
        .push(Arc::new(move |ctx, person, note| {
            related(ctx, person, note).boxed()
        }));
    terms::register(registry);

    let index = search.index.clone();
    registry.task(move |ctx| index.keep_current(ctx));
    let meaning = search.meaning.clone();
    let index = search.index.clone();
    registry.task(move |ctx| meaning.run(ctx, index));
    registry.on_erasure(|ctx, _| index::remove_idle_copies(ctx));
    registry.pruning.push(feed::prune());
}

/// Gives a handler the service as its first argument.
fn with<P, R, F>(
    search: &Arc<Search>,
    handler: fn(Arc<Search>, Ctx, P, R) -> F,
) -> impl Fn(Ctx, P, R) -> F + use<P, R, F> {
    let search = search.clone();
    move |ctx, person, request| handler(search.clone(), ctx, person, request)
}
