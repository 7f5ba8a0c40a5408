//! Coupon drops.

pub mod code_list;
