//! First-come coupon drops, claimed with a button in Slack or over the HTTP API.
//!
//! Nobody hears "won" before SQL has committed the coupon, whatever happens to Redis or to a pod.

mod admin;
pub mod announcement;
pub mod api;
pub mod audience;
pub mod code_list;
pub mod codes;
pub mod engine;
mod entities;
pub mod export;
pub mod manage;
mod member;
mod model;
mod recovery;
pub mod store;

use std::sync::Arc;

pub use model::{CouponDrop, Door, DropId, Period, Phase, State};
pub use recovery::{close_for_review, pause};

use super::Registry;
use crate::{
    error::Result,
    home::{self, Tab},
    ingress::Event,
    workspace::{Ctx, Role},
};

const CLAIM: &str = "drop:claim";

pub fn register(registry: &mut Registry) {
    admin::register(registry);
    registry.router.action(CLAIM, Role::Outsider, member::claim);
    let draw = home::draw_with(member::coupons);
    registry.tabs.push(Tab {
        action: member::TAB,
        label: "tab-coupons",
        least: Role::Guest,
        draw,
    });
    registry.router.listen(follow_channel);
    registry.http.push(api::routes);
    registry.task(engine::sweep);
    registry.jobs.add(announcement::JOB, announcement::job);
    registry.erasers.push(store::erase);
    registry.pruning.extend(store::prune());
}

async fn follow_channel(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let Event::ChannelIdChanged { old, new } = &*event else {
        return Ok(());
    };
    ctx.db.run(store::follow_channel(old, new)).await.map(drop)
}
