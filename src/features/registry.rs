//! What features register with the pod.

use std::sync::Arc;

use futures::{FutureExt, future::BoxFuture};
use slack_morphism::prelude::{SlackBlock, SlackBlockButtonElement};

use crate::{
    content::notes::NoteId,
    db::Write,
    error::Result,
    home::{Subtab, Tab, admin::Page},
    i18n::Locale,
    ids::{ChannelId, UserId},
    ingress::Router,
    outbox::Hooks,
    scheduler::{DefaultSchedule, Done, Job, Jobs, Run},
    workspace::{Ctx, Person, entities::preference},
};

/// Builds a feature's HTTP routes.
pub type Routes = Box<dyn FnOnce(&Ctx) -> axum::Router + Send>;

type Task = Box<dyn FnOnce(Ctx) -> BoxFuture<'static, ()> + Send>;

/// What a feature does about something that happened in another. It may be run again after a
/// failure.
pub type Reaction<T> = Arc<dyn Fn(Ctx, T) -> BoxFuture<'static, Result<()>> + Send + Sync>;

/// Blocks to show under an opened note. They never keep it from opening, so there is no error.
pub type NoteSection =
    Arc<dyn Fn(Ctx, Person, NoteId) -> BoxFuture<'static, Vec<SlackBlock>> + Send + Sync>;

/// Sharing a channel can change its id.
#[derive(Clone, Debug)]
pub struct ChannelMove {
    pub old: ChannelId,
    pub new: ChannelId,
}

/// What features add to tabs that other features draw, in the order of registering.
#[derive(Clone, Default)]
pub struct HomeSections {
    /// At the top of Today and of the archive.
    pub headers: Vec<fn(Locale) -> SlackBlock>,
    /// Near the foot of Today, each for one of the person's preferences.
    pub switches: Vec<fn(Locale, &preference::Model) -> SlackBlock>,
    /// The last row of Today.
    pub buttons: Vec<fn(Locale) -> SlackBlockButtonElement>,
}

/// All that the features offer. The pod takes its parts from here, and so does a feature that
/// shows or runs what others have added. That is how features meet without importing each other.
#[derive(Default)]
pub struct Registry {
    // Requests.
    pub router: Router,
    pub routes: Vec<Routes>,

    // What people see.
    pub tabs: Vec<Tab>,
    pub subtabs: Vec<Subtab>,
    pub admin_pages: Vec<Page>,
    pub home_sections: HomeSections,
    pub note_sections: Vec<NoteSection>,

    // Background work.
    pub jobs: Jobs,
    /// Created at start-up, unless they are there.
    pub schedules: Vec<DefaultSchedule>,
    pub tasks: Vec<Task>,
    pub outbox: Hooks,
    /// Writes that delete what is past its time. Every hour, each runs until it changes no row.
    pub pruning: Vec<Write>,

    // Reactions to what happens in other features.
    /// The writes that erase what a feature holds on a person. In turn, each runs until it changes
    /// no row.
    pub erasers: Vec<fn(&UserId) -> Vec<Write>>,
    /// See [`Registry::on_erasure`].
    pub scrubbers: Vec<Reaction<Vec<UserId>>>,
    /// The writes that move a feature's rows to a channel's new id. A job repeats them until they
    /// change no row.
    pub channel_moves: Vec<fn(&ChannelMove) -> Vec<Write>>,
    /// See [`Registry::on_channel_moved`].
    pub channel_moved: Vec<Reaction<ChannelMove>>,
    /// See [`Registry::on_withdrawal`].
    pub withdrawals: Vec<Reaction<Run>>,
}

impl Registry {
    /// A job that runs when it is deferred, or that admins can schedule.
    pub fn job<J: Job, F>(&mut self, handler: impl Fn(Ctx, Run, J) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.jobs.register(handler);
    }

    /// A job without data, with a schedule of its name that admins can pause and retime.
    pub fn built_in<J: Job, F>(
        &mut self,
        cron: &str,
        catch_up: chrono::TimeDelta,
        handler: impl Fn(Ctx, Run, J) -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.job(handler);
        self.schedules
            .push(DefaultSchedule::built_in::<J>(cron, catch_up));
    }

    /// A recurring job without data, which one pod does for all and admins do not see.
    pub fn maintenance<J: Job, F>(
        &mut self,
        cron: &str,
        handler: impl Fn(Ctx, Run, J) -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.job(handler);
        self.schedules.push(DefaultSchedule::maintenance::<J>(cron));
    }

    /// Runs after people's rows are erased, to clear what no transaction reaches.
    pub fn on_erasure<F>(&mut self, scrub: impl Fn(Ctx, Vec<UserId>) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.scrubbers.push(reaction(scrub));
    }

    /// Runs before the event is acknowledged, for what is small and cannot wait for the job that
    /// runs [`Registry::channel_moves`].
    pub fn on_channel_moved<F>(
        &mut self,
        follow: impl Fn(Ctx, ChannelMove) -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.channel_moved.push(reaction(follow));
    }

    /// Runs in a job, after content that others could see was edited or taken back. It must not
    /// finish the run, which the other reactions share.
    pub fn on_withdrawal<F>(&mut self, follow: impl Fn(Ctx, Run) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.withdrawals.push(reaction(follow));
    }

    /// Routes on the public port, beside Slack's.
    pub fn routes(&mut self, routes: impl FnOnce(&Ctx) -> axum::Router + Send + 'static) {
        self.routes.push(Box::new(routes));
    }

    /// A loop that every pod runs. It returns once `ctx.stopping` is cancelled.
    pub fn task<F>(&mut self, task: impl FnOnce(Ctx) -> F + Send + 'static)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.tasks.push(Box::new(move |ctx| task(ctx).boxed()));
    }
}

fn reaction<T, F>(react: impl Fn(Ctx, T) -> F + Send + Sync + 'static) -> Reaction<T>
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    Arc::new(move |ctx, cause| react(ctx, cause).boxed())
}
