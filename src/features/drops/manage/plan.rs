//! What an admin chooses for a drop, and the rules that it must meet.

use crate::{
    clock::Time,
    error::Result,
    features::drops::{
        code_list::{Code, MAX_CODES},
        model::{CouponDrop, Period},
    },
    ids::ChannelId,
    refusal,
};

pub const MAX_TITLE_CHARS: usize = 100;
pub const MAX_QUANTITY: i64 = MAX_CODES as i64;

/// What an admin chooses before the opening.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub title: String,
    pub quantity: i64,
    /// `None`, or a time that has passed, is at once.
    pub opens_at: Option<Time>,
    pub closes_at: Option<Time>,
    pub channel: Option<ChannelId>,
    pub period: Option<Period>,
    /// `None` generates them, or in an edit keeps those that it has.
    pub codes: Option<Vec<Code>>,
}

impl Plan {
    pub fn of(drop: &CouponDrop) -> Self {
        Self {
            title: drop.title.clone(),
            quantity: drop.quantity,
            opens_at: Some(drop.opens_at),
            closes_at: drop.closes_at,
            channel: drop.channel.clone(),
            period: drop.period(),
            codes: None,
        }
    }

    pub(super) fn apply_to(&self, drop: &mut CouponDrop) -> Result<()> {
        drop.title = self.checked_title()?.to_owned();
        drop.set_period(self.checked_period()?);
        drop.channel = self.channel.clone();
        drop.opens_at = self.opens_at.map_or(drop.now, |time| time.max(drop.now));
        drop.own_codes |= self.codes.is_some();
        set_quantity(drop, self.quantity)?;
        set_closing(drop, self.closes_at)
    }

    fn checked_title(&self) -> Result<&str> {
        let title = self.title.trim();
        if title.is_empty()
            || title.chars().count() > MAX_TITLE_CHARS
            || title.contains(char::is_control)
        {
            return Err(refusal!("drop-bad-title", most = MAX_TITLE_CHARS).in_field("title"));
        }
        Ok(title)
    }

    fn checked_period(&self) -> Result<Option<Period>> {
        match self.period {
            Some(_) if self.channel.is_none() => Err(refusal!("drop-audience-needs-channel")),
            Some(Period { from, to }) if to < from => {
                Err(refusal!("drop-bad-period").in_field("shared_to"))
            }
            period => Ok(period),
        }
    }
}

pub(super) fn set_quantity(drop: &mut CouponDrop, quantity: i64) -> Result<()> {
    check_quantity(quantity)?;
    drop.quantity = quantity;
    Ok(())
}

pub(super) fn check_quantity(quantity: i64) -> Result<()> {
    if !(1..=MAX_QUANTITY).contains(&quantity) {
        return Err(refusal!("drop-bad-quantity", most = MAX_QUANTITY).in_field("quantity"));
    }
    Ok(())
}

pub(super) fn set_closing(drop: &mut CouponDrop, closes_at: Option<Time>) -> Result<()> {
    if closes_at.is_some_and(|time| time <= drop.opens_at.max(drop.now)) {
        return Err(refusal!("drop-bad-closing").in_field("closes_at"));
    }
    drop.closes_at = closes_at;
    Ok(())
}
