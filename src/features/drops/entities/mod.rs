//! The tables that this module owns.

pub mod audience_member;
pub mod claim;
pub mod code;
pub mod coupon_drop;
