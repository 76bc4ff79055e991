//! The macros that turn one declaration into a type, its parser and its parameter table.

/// A closed set of words. The first is the default.
#[macro_export]
macro_rules! choice {
    ($name:ident { $first:ident = $first_word:literal $(, $variant:ident = $word:literal)* $(,)? }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $name { #[default] $first, $($variant),* }

        impl $name {
            pub const WORDS: &[&str] = &[$first_word, $($word),*];

            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl $crate::tools::Argument for $name {
            const KIND: $crate::tools::ParamKind = $crate::tools::ParamKind::Choice(Self::WORDS);

            fn read(value: serde_json::Value) -> Result<Self, $crate::ToolError> {
                Ok([Self::$first, $(Self::$variant),*][$crate::tools::argument::choose(value, Self::WORDS)?])
            }
        }
    };
}

/// Doc comments as text. The extension never shows them, so it does not carry them.
#[macro_export]
macro_rules! doc_text {
    ($($line:literal)*) => {
        if cfg!(target_family = "wasm") { "" } else { concat!($($line, "\n"),*) }
    };
}

/// An object with named members. `as "name"` gives one a name that a Rust field could not have.
#[macro_export]
macro_rules! record {
    ($name:ident {
        $($(#[doc = $help:literal])* $field:ident $(as $written:literal)?: $type:ty = $description:literal),* $(,)?
    }) => {
        #[derive(Clone, Debug)]
        pub struct $name { $(pub $field: $type),* }

        impl $name {
            pub const PARAMS: &[$crate::tools::Param] = &[$($crate::tools::Param {
                name: [$($written,)? stringify!($field)][0],
                kind: <$type as $crate::tools::Argument>::KIND,
                required: <$type as $crate::tools::Argument>::REQUIRED,
                description: $description,
                help: $crate::doc_text!($($help)*),
            }),*];

            #[allow(unused_variables, reason = "a record may have no members")]
            pub(crate) fn take(members: &mut $crate::tools::argument::Members) -> Result<Self, $crate::ToolError> {
                Ok(Self { $($field: members.take([$($written,)? stringify!($field)][0])?),* })
            }
        }

        impl $crate::tools::Argument for $name {
            const KIND: $crate::tools::ParamKind = $crate::tools::ParamKind::Record(Self::PARAMS);

            fn read(value: serde_json::Value) -> Result<Self, $crate::ToolError> {
                Self::take(&mut $crate::tools::argument::Members::new(value, Self::PARAMS.iter())?)
            }
        }
    };
}

/// Every tool: its name, its title, what it may do and change, its description, its arguments and its traits. Those
/// after the `;` are not listed.
macro_rules! tools {
    (
        $($(#[doc = $help:literal])* $type:ident $head:tt $fields:tt => $traits:expr,)* ;
        $($unlisted:ident $unlisted_head:tt $unlisted_fields:tt => $unlisted_traits:expr,)*
    ) => {
        $(record!($type $fields);)*
        $(record!($unlisted $unlisted_fields);)*

        /// A tool with its arguments.
        #[derive(Clone, Debug)]
        pub enum ToolArgs { $($type($type),)* $($unlisted($unlisted),)* }

        impl ToolArgs {
            pub fn traits(&self) -> Traits<'_> {
                match self {
                    $(Self::$type(args) => ($traits as fn(&$type) -> Traits<'_>)(args),)*
                    $(Self::$unlisted(args) => ($unlisted_traits as fn(&$unlisted) -> Traits<'_>)(args),)*
                }
            }
        }

        pub static TOOLS: &[$crate::tools::Tool] = &[$(tools!(@one $type $head $($help)*)),*];
        /// What only a dialect needs. These pass the same gate, but no door offers them by name.
        pub static UNLISTED: &[$crate::tools::Tool] = &[$(tools!(@one $unlisted $unlisted_head)),*];
    };
    (@one $type:ident($name:literal, $title:literal, $effect:ident, $changes:ident, $description:literal) $($help:literal)*) => {
        $crate::tools::Tool {
            name: $name,
            title: $title,
            changes: $crate::tools::Changes::$changes,
            effect: $crate::tools::Effect::$effect,
            description: $description,
            help: $crate::doc_text!($($help)*),
            own_params: $type::PARAMS,
            take: |members| $type::take(members).map(ToolArgs::$type),
        }
    };
}
