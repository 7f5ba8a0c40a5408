// SHIM: the whole file.
pub use crate::scheduler::notices::in_words;
use crate::{i18n::Locale, ingress::Ack, scheduler::notices};

pub fn tell(locale: Locale, all: &[notices::Notice]) -> Ack {
    notices::summary(locale, all).map_or(Ack::Done, Ack::Tell)
}
