//! Coupon drops.
