//! Sending an admin a list of winners or codes, as a CSV file by DM.

use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    features::drops::{
        DropId,
        export::{self, List},
        store,
    },
    home,
    ids::UserId,
    ingress::{Ack, Click},
    outbox::{self, Message},
    refusal,
    scheduler::{self, Done, Job, Run},
    slack::{self, markup::escape},
    t,
    workspace::{Ctx, Person, audit::Actor},
};

/// A job, because finding the winners' names can take longer than a click may.
#[derive(Serialize, Deserialize)]
pub struct SendList {
    drop: DropId,
    list: List,
    admin: UserId,
}

impl Job for SendList {
    const NAME: &'static str = "drop-file";

    fn person(&self) -> Option<&UserId> {
        Some(&self.admin)
    }
}

/// The button's action ends in `#` and the list's name.
pub async fn request(ctx: Ctx, admin: Person, click: Click) -> Result<Ack> {
    let list = click
        .action
        .split_once('#')
        .and_then(|(_, list)| list.parse().ok());
    let job = SendList {
        drop: click.parse()?,
        list: list.ok_or(refusal!("error-stale"))?,
        admin: admin.id.clone(),
    };
    export::permit(&ctx, &Actor::Slack(admin.id.clone()), job.drop, job.list).await?;
    // Named and timed by the click, so that one that comes twice sends one file.
    let name = format!("{}-{}-{}", SendList::NAME, job.drop, click.at);
    let time = slack::time_of(&click.at).unwrap_or_else(|| ctx.now());
    let deferral = scheduler::defer(name, &job, time);
    ctx.db.execute("ask for a drop's list", deferral).await?;
    scheduler::wake(&ctx);
    home::refresh(&ctx, &admin.id);
    Ok(Ack::words(t!(admin.locale, "drops-file-coming")))
}

pub async fn send(ctx: Ctx, run: Run, job: SendList) -> Result<Done> {
    let drop = store::get(&ctx.db, job.drop).await?;
    let name = format!("drop-{}-{}.csv", drop.id, job.list);
    let bytes = export::csv(&ctx, &drop, job.list).await?;
    let comment = Some(escape(&drop.title));
    let file = Message::file(run.key(&job.admin), &job.admin, &name, bytes, comment);
    run.finish(&ctx, [outbox::enqueue([file])]).await
}
