//! Macros by which an algorithm declares its messages and its options once.

/// Declares `enum Message`. A kind is its variant's name in capitals.
macro_rules! messages {
    ($($(#[$doc:meta])* $kind:ident $({ $($field:ident: $type:ty),* $(,)? })?),* $(,)?) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "kind", rename_all = "UPPERCASE")]
        pub enum Message {
            $($(#[$doc])* $kind $({ $($field: $type),* })?),*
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

/// An identifier as a constant text in the given case, with hyphens for underscores.
macro_rules! spelled {
    ($name:ident, $case:ident) => {{
        const BYTES: [u8; stringify!($name).len()] = {
            let mut bytes = $crate::algorithms::declare::hyphenated(stringify!($name));
            bytes.$case();
            bytes
        };
        const { if let Ok(text) = str::from_utf8(&BYTES) { text } else { unreachable!() } }
    }};
}

pub const fn hyphenated<const LENGTH: usize>(name: &str) -> [u8; LENGTH] {
    let (mut bytes, mut i) = ([0; LENGTH], 0);
    while i < LENGTH {
        bytes[i] = if name.as_bytes()[i] == b'_' { b'-' } else { name.as_bytes()[i] };
        i += 1;
    }
    bytes
}
