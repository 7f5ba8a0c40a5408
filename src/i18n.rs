//! Every text that people see, from the Fluent files in `locales/`.

use std::{borrow::Cow, sync::LazyLock};

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate};
use fluent_bundle::{FluentArgs, FluentResource, concurrent::FluentBundle};
use include_dir::{Dir, include_dir};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/locales");
static BUNDLES: LazyLock<[FluentBundle<FluentResource>; 2]> =
    LazyLock::new(|| Locale::ALL.map(load));

/// `text!("key", name = value)` is a [`Text`], whose language is chosen later.
#[macro_export]
macro_rules! text {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::i18n::Text { key: $key, args: vec![$((stringify!($name), $crate::i18n::Arg::from($value))),*] }
    };
}

/// `t!(locale, "key", name = value)` is the text as a `String`. Arguments are not escaped.
#[macro_export]
macro_rules! t {
    ($locale:expr, $($text:tt)+) => { $crate::text!($($text)+).render($locale) };
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[sea_orm(value_type = "String")]
pub enum Locale {
    En,
    Ko,
}

impl Locale {
    pub const ALL: [Self; 2] = [Self::En, Self::Ko];

    /// From a Slack language such as `ko-KR`. Languages that we lack get English.
    pub fn from_slack(language: &str) -> Self {
        if language.starts_with("ko") {
            Self::Ko
        } else {
            Self::En
        }
    }

    /// "Fri, Jan 8"
    pub fn day(self, date: NaiveDate) -> String {
        let weekday = date.weekday().number_from_monday();
        t!(
            self,
            "format-day",
            weekday = weekday,
            month = date.month(),
            day = date.day()
        )
    }

    /// "Jan 8, 2027"
    pub fn date(self, date: NaiveDate) -> String {
        t!(
            self,
            "format-date",
            year = date.year().to_string(),
            month = date.month(),
            day = date.day()
        )
    }

    /// "Fri, Jan 8, 19:00"
    pub fn moment(self, local: DateTime<FixedOffset>) -> String {
        t!(
            self,
            "format-moment",
            day = self.day(local.date_naive()),
            time = local.format("%H:%M").to_string()
        )
    }
}

#[derive(Clone, Debug)]
pub struct Text {
    pub key: &'static str,
    pub args: Vec<(&'static str, Arg)>,
}

#[derive(Clone, Debug)]
pub enum Arg {
    Words(String),
    Number(i64),
    Text(Text),
}

impl Text {
    pub fn render(&self, locale: Locale) -> String {
        let bundle = &BUNDLES[locale as usize];
        let Some(pattern) = bundle
            .get_message(self.key)
            .and_then(|message| message.value())
        else {
            debug_assert!(false, "no text for {}", self.key);
            return self.key.to_owned();
        };
        let mut args = FluentArgs::with_capacity(self.args.len());
        for (name, arg) in &self.args {
            match arg {
                Arg::Words(words) => args.set(*name, words.as_str()),
                Arg::Number(number) => args.set(*name, *number),
                Arg::Text(text) => args.set(*name, text.render(locale)),
            }
        }
        let mut problems = Vec::new();
        let rendered = bundle
            .format_pattern(pattern, Some(&args), &mut problems)
            .into_owned();
        debug_assert!(problems.is_empty(), "{}: {problems:?}", self.key);
        rendered
    }
}

macro_rules! args_from {
    ($($type:ty),+ => |$value:ident| $arg:expr) => {
        $(impl From<$type> for Arg {
            fn from($value: $type) -> Self {
                $arg
            }
        })+
    };
}

args_from!(String => |words| Self::Words(words));
args_from!(&str, &String, Cow<'_, str> => |words| Self::Words(words.into()));
args_from!(i64, i32, u32, u64, usize => |number| Self::Number(i64::try_from(number as i128).unwrap_or(i64::MAX)));
args_from!(Text => |text| Self::Text(text));

fn load(locale: Locale) -> FluentBundle<FluentResource> {
    let name: &str = locale.into();
    let mut bundle = FluentBundle::new_concurrent(vec![
        name.parse().expect("a locale's name is a language tag"),
    ]);
    // Fluent's invisible direction marks would break Slack's links and emphasis.
    bundle.set_use_isolating(false);
    for file in FILES.get_dir(name).into_iter().flat_map(Dir::files) {
        let path = file.path().display();
        let source = file
            .contents_utf8()
            .expect("locale files are UTF-8")
            .to_owned();
        let resource = FluentResource::try_new(source)
            .unwrap_or_else(|(_, errors)| panic!("{path}: {errors:?}"));
        bundle
            .add_resource(resource)
            .unwrap_or_else(|errors| panic!("{path}: {errors:?}"));
    }
    bundle
}
