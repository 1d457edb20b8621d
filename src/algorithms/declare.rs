//! Macros by which an algorithm declares its messages and its options once.

/// Declares `enum Message`. A kind is its variant's name in capitals, with hyphens between its words.
macro_rules! messages {
    ($($(#[$doc:meta])* $kind:ident $({ $($(#[$note:meta])* $field:ident: $type:ty),* $(,)? })?),* $(,)?) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "kind", rename_all = "SCREAMING-KEBAB-CASE")]
        pub enum Message {
            $($(#[$doc])* $kind $({ $($(#[$note])* $field: $type),* })?),*
        }

        impl AsRef<str> for Message {
            #[inline]
            fn as_ref(&self) -> &str {
                match *self {
                    $(Message::$kind { .. } => spelled!($kind, make_ascii_uppercase)),*
                }
            }
        }

        impl DeclaredMessages for Message {
            const KINDS: &'static [MessageSpec] = &[$(MessageSpec {
                kind: spelled!($kind, make_ascii_uppercase),
                fields: &[$($(stringify!($field)),*)?],
            }),*];
        }
    };
}

/// Declares an algorithm's struct. Each field is an option, with its [`OptionKind`](crate::model::OptionKind)
/// and its comment as its help. A `derived` field is worked out from the setting and the fields before it.
macro_rules! options {
    (
        pub struct $name:ident { $(#[doc = $about:literal] $option:ident: $type:ty = $kind:expr,)* }
        $(derived from $setting:ident { $($(#[$doc:meta])* $field:ident: $field_type:ty = $value:expr,)* })?
    ) => {
        #[derive(Clone)]
        #[allow(dead_code, reason = "an option may serve only to derive a field")]
        pub struct $name {
            $($option: $type,)*
            $($($(#[$doc])* $field: $field_type,)*)?
        }

        #[allow(unused, reason = "there may be no options, or nothing derived")]
        impl DeclaredOptions for $name {
            const OPTIONS: &'static [OptionSpec] = {
                use OptionKind::*;
                &[$(OptionSpec { name: spelled!($option, make_ascii_lowercase), kind: $kind, about: $about.trim_ascii() }),*]
            };

            fn build(options: &Options, setting: &Setting) -> Result<Self, BadOption> {
                let mut values = options.iter().map(|(_, value)| value.clone());
                $(let $option: $type = FromOption::from_option(values.next().flatten())
                    .expect(concat!("the type of `", stringify!($option), "` suits its kind"));)*
                $(let $setting = setting; $(let $field: $field_type = $value;)*)?
                Ok($name { $($option,)* $($($field,)*)? })
            }
        }
    };
}

/// Declares the enum of an option that is a `Choice`. The first variant is the default.
macro_rules! choice {
    ($(#[$doc:meta])* $visibility:vis enum $name:ident $variants:tt) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
        #[strum(serialize_all = "kebab-case")]
        $visibility enum $name $variants

        impl $name {
            pub const NAMES: &'static [&'static str] = <$name as strum::VariantNames>::VARIANTS;
        }

        impl FromOption for $name {
            fn from_option(value: Option<OptionValue>) -> Option<Self> {
                if let OptionValue::Choice(word) = value? { word.parse().ok() } else { None }
            }
        }
    };
}

/// An identifier as a constant text in the given case, with hyphens between its words.
macro_rules! spelled {
    ($name:ident, $case:ident) => {{
        const SPELLING: ([u8; $crate::algorithms::declare::LONGEST_NAME], usize) = {
            let (mut bytes, length) = $crate::algorithms::declare::hyphenated(stringify!($name));
            bytes.$case();
            (bytes, length)
        };
        const { if let Ok(text) = str::from_utf8(SPELLING.0.split_at(SPELLING.1).0) { text } else { unreachable!() } }
    }};
}

pub const LONGEST_NAME: usize = 32;

/// The bytes, and how many of them are used.
pub const fn hyphenated(name: &str) -> ([u8; LONGEST_NAME], usize) {
    let (mut bytes, mut length, mut i) = ([b'-'; LONGEST_NAME], 0, 0);
    while i < name.len() {
        let byte = name.as_bytes()[i];
        if i > 0 && byte.is_ascii_uppercase() {
            length += 1;
        }
        if byte != b'_' {
            bytes[length] = byte;
        }
        (length, i) = (length + 1, i + 1);
    }
    (bytes, length)
}
