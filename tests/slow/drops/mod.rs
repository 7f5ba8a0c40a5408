//! Coupon drops on real pods, with servers that fail.

mod baseline;
mod checker;
mod crowd;
mod failover;
mod outages;
mod rig;
mod rush;
mod slack_crowd;
