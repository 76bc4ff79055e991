//! What the probe in a page can be asked. Each operation is a type that names its arguments, its answer and the level
//! that it needs.

/// `Level Name { arguments } -> Answer;` declares the probe's function `name`.
macro_rules! operations {
    ($($(#[$doc:meta])* $level:ident $name:ident { $($field:ident: $type:ty),* } -> $answer:ty;)*) => {$(
        $(#[$doc])*
        #[derive(serde::Serialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $(pub $field: $type),* }

        impl super::sealed::Sealed for $name {}

        impl super::Operation for $name {
            const NAME: &str = stringify!($name);
            type Level = super::$level;
            type Answer = $answer;
        }
    )*
        #[cfg(test)]
        pub(super) fn declare(all: &mut super::declarations::Declarations) {
            $(all.add::<$name>();)*
        }
    };
}

/// The types that operations take and give.
macro_rules! values {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

mod audits;
mod content;
#[cfg(test)]
mod declarations;
pub mod drivers;
mod editors;
mod fields;
mod lists;
mod page_tools;
mod pictures;
mod pointer;
mod site_data;
mod teaching;
mod widgets;

pub use audits::*;
pub use content::*;
pub use editors::*;
pub use fields::*;
pub use lists::*;
pub use page_tools::*;
pub use pictures::*;
pub use pointer::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub use site_data::*;
use tabreins_protocol::{ErrorCode, quote::one_line};
pub use teaching::*;
pub use widgets::*;

use crate::{
    Result,
    frame::Frame,
    gate::{Access, Act, Permitted, Read},
};

mod sealed {
    /// Keeps other code from declaring an operation anew at a lower level.
    pub trait Sealed {}
}

/// The level of what only a driver asks. There is no pass for it.
pub enum Driver {}

pub trait Operation: Serialize + sealed::Sealed {
    const NAME: &str;
    type Level;
    type Answer: DeserializeOwned;
}

/// An operation on its way to one document. Only a pass of the operation's own level makes one.
pub struct ProbeCall<'a, L> {
    pass: &'a Permitted<L>,
    name: &'static str,
    args: String,
}

impl<'a, L: Access> ProbeCall<'a, L> {
    pub fn new<O: Operation<Level = L>>(pass: &'a Permitted<L>, operation: &O) -> Self {
        Self { pass, name: O::NAME, args: serde_json::to_string(operation).unwrap_or_default() }
    }

    /// The frame, the name of the probe's function, and its arguments as JSON text.
    pub fn parts(&self) -> (&Frame, String, &str) {
        (self.pass.frame(), function_name(self.name), &self.args)
    }
}

pub fn function_name(operation: &str) -> String {
    operation[..1].to_lowercase() + &operation[1..]
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply<T> {
    Ok(T),
    Gone,
    Failed(String),
}

/// The value in the probe's JSON text. A node that has gone gives `stale_ref`.
pub fn read_answer<T: DeserializeOwned>(name: &str, answer: &str) -> Result<T> {
    let broken = |cause: &str| {
        ErrorCode::Internal.with(format!(
            "Tabreins's script in the page failed at `{}`: {}",
            function_name(name),
            one_line(cause)
        ))
    };
    match serde_json::from_str(answer).map_err(|cause| broken(&cause.to_string()))? {
        Reply::Ok(value) => Ok(value),
        Reply::Gone => Err(ErrorCode::StaleRef.with("the element has left the page. Take a new snapshot.")),
        Reply::Failed(cause) => Err(broken(&cause)),
    }
}
