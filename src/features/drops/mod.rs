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

pub use engine::Engine;
pub use model::{CouponDrop, Door, DropId, Period, Phase, State};
pub use recovery::{close_for_review, pause};
pub use store::issuing::raw_statements;

use super::{ChannelMove, Registry};
use crate::{
    error::Result,
    home::{self, Tab},
    workspace::{Ctx, Role},
};

const CLAIM: &str = "drop:claim";

pub fn register(registry: &mut Registry, engine: &Arc<Engine>) {
    admin::register(registry);
    register_claiming(registry, engine);
    registry.tabs.push(Tab {
        action: member::TAB,
        label: "tab-coupons",
        least: Role::Guest,
        draw: home::draw_with(member::draw_coupons),
    });
    registry.job(announcement::announce);
    registry.on_channel_moved(follow_channel);
    registry.erasers.push(store::retention::erase);
    registry.pruning.extend(store::retention::prune());
}

/// The three that use the engine: the Claim button, the API and the sweep.
fn register_claiming(registry: &mut Registry, engine: &Arc<Engine>) {
    let for_button = engine.clone();
    let claim = move |ctx, person, click| member::claim(for_button.clone(), ctx, person, click);
    registry.router.action(CLAIM, Role::Outsider, claim);

    let for_api = engine.clone();
    registry.routes(move |ctx| api::routes(ctx, for_api));

    let for_sweep = engine.clone();
    registry.task(move |ctx| for_sweep.sweep(ctx));
}

/// This cannot wait for a job, since clicks under the new id are refused until it is done.
async fn follow_channel(ctx: Ctx, moved: ChannelMove) -> Result<()> {
    let write = store::move_channel(&moved.old, &moved.new);
    ctx.db
        .execute("move drops to a channel's new id", write)
        .await?;
    Ok(())
}
