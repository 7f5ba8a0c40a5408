//! The jobs that one feature asks for and another does.

use serde::{Deserialize, Serialize};

use crate::{
    db::Write,
    scheduler::{self, Job},
    workspace::Ctx,
};

/// The name of the digest's job and schedule, which is also in the keys of its messages.
pub const DIGEST_JOB: &str = "weekly-digest";

/// Joins the tech channels that have never been read, and reads their history.
#[derive(Serialize, Deserialize)]
pub struct ReadInChannels;

impl Job for ReadInChannels {
    const NAME: &'static str = "read-in-channels";
}

impl ReadInChannels {
    pub fn soon(ctx: &Ctx) -> Write {
        soon(ctx, &Self)
    }
}

/// Applies a new retention period.
#[derive(Serialize, Deserialize)]
pub struct ExpirePosts;

impl Job for ExpirePosts {
    const NAME: &'static str = "expire-posts-now";
}

impl ExpirePosts {
    pub fn soon(ctx: &Ctx) -> Write {
        soon(ctx, &Self)
    }
}

/// Tells the features that content which others could see was edited or taken back.
#[derive(Serialize, Deserialize)]
pub struct ContentWithdrawn;

impl Job for ContentWithdrawn {
    const NAME: &'static str = "after-withdrawal";
}

impl ContentWithdrawn {
    pub fn soon(ctx: &Ctx) -> Write {
        soon(ctx, &Self)
    }
}

/// The schedule has the job's own name, so requests that come close together share one run.
fn soon<J: Job>(ctx: &Ctx, job: &J) -> Write {
    scheduler::defer(J::NAME, job, ctx.now())
}
