//! The two ways that things go wrong: a mistake that the person can correct, and a fault that
//! they cannot.

use std::{fmt, panic::AssertUnwindSafe};

use futures::FutureExt;

use crate::i18n::{Locale, Text};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Error {
    /// Shown to the person in their language, under the form's `field` if there is one.
    Refused {
        text: Text,
        field: Option<&'static str>,
    },
    /// Logged. The person only hears that it did not work.
    Fault(anyhow::Error),
}

/// `refusal!("key", name = value)` is an [`Error::Refused`] with that text of the locale files.
#[macro_export]
macro_rules! refusal {
    ($($text:tt)+) => { $crate::error::Error::Refused { text: $crate::text!($($text)+), field: None } };
}

impl Error {
    pub fn fault(message: impl Into<String>) -> Self {
        Self::Fault(anyhow::Error::msg(message.into()))
    }

    /// Points a refusal at the input that caused it.
    pub fn in_field(self, field: &'static str) -> Self {
        match self {
            Self::Refused { text, .. } => Self::Refused {
                text,
                field: Some(field),
            },
            fault => fault,
        }
    }

    pub fn cause<E: std::error::Error + Send + Sync + 'static>(&self) -> Option<&E> {
        match self {
            Self::Fault(fault) => fault.downcast_ref(),
            Self::Refused { .. } => None,
        }
    }

    /// What to tell the person in Slack, which never includes a fault's details.
    pub fn explain(&self, locale: Locale) -> String {
        match self {
            Self::Refused { text, .. } => text.render(locale),
            Self::Fault(_) => crate::t!(locale, "error-fault"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { text, .. } => f.write_str(&text.render(Locale::En)),
            Self::Fault(fault) => write!(f, "{fault:#}"),
        }
    }
}

impl<E: Into<anyhow::Error>> From<E> for Error {
    fn from(fault: E) -> Self {
        Self::Fault(fault.into())
    }
}

/// Turns a panic in `work` into a fault, so that it costs one request, run or item and never the
/// pod.
pub async fn contain_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err(Error::fault("it panicked")))
}
