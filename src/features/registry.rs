//! What features register with the pod.

use futures::{FutureExt, future::BoxFuture};
use slack_morphism::SlackUserId;

use super::admin::Page;
use crate::{
    db::Sql,
    error::Result,
    home::Tab,
    ingress::Router,
    outbox::Hooks,
    scheduler::{Done, Jobs, Kind, Plan, Run, calendar::Timing},
    workspace::Ctx,
};

type Task = Box<dyn FnOnce(Ctx) -> BoxFuture<'static, ()> + Send>;

#[derive(Default)]
pub struct Registry {
    pub router: Router,
    pub tabs: Vec<Tab>,
    pub admin_pages: Vec<Page>,
    pub jobs: Jobs,
    pub outbox: Hooks,
    /// Created at start-up, unless they are there.
    pub schedules: Vec<(&'static str, Kind, Plan)>,
    /// Statements that delete what is past its time. Every hour, each runs until it changes no row.
    pub pruning: Vec<Sql>,
    /// The statements that erase what a feature holds on a person. In turn, each runs until it changes no row.
    pub erasers: Vec<fn(&SlackUserId) -> Vec<Sql>>,
    /// Routes on the public port, beside Slack's.
    pub http: Vec<fn(&Ctx) -> axum::Router>,
    pub tasks: Vec<Task>,
}

impl Registry {
    /// A job with a schedule of its name, which admins can pause and retime.
    pub fn built_in<F>(&mut self, name: &'static str, cron: &str, catch_up: chrono::TimeDelta, job: fn(Ctx, Run) -> F)
    where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.jobs.add(name, job);
        self.schedules.push((name, Kind::BuiltIn, Plan::new(timing(cron), catch_up)));
    }

    /// Recurring upkeep that one pod does for all, and admins do not see.
    pub fn chore<F>(&mut self, name: &'static str, cron: &str, job: impl Fn(Ctx, Run) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.jobs.add(name, job);
        self.schedules.push((name, Kind::Chore, Plan::new(timing(cron), chrono::TimeDelta::zero())));
    }

    /// A loop that every pod runs. It returns once `ctx.stopping` is cancelled.
    pub fn task<F: Future<Output = ()> + Send + 'static>(&mut self, task: fn(Ctx) -> F) {
        self.tasks.push(Box::new(move |ctx| task(ctx).boxed()));
    }
}

fn timing(cron: &str) -> Timing {
    Timing::Cron(cron.parse().expect("our own expressions are valid"))
}
