//! What the reader module is asked, and what it answers.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Job {
    /// `html` holds only what a person can see. With `main`, the rest of the page is left out where there is an article.
    Page {
        html: String,
        title: String,
        format: Format,
        main: bool,
    },
    Pdf {
        base64: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Markdown,
    Text,
    Html,
    Csv,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Converted {
    pub text: String,
    pub kind: Kind,
    /// Of CSV: the start of `text`, which `append` writes only once.
    pub first_rows: Option<FirstRows>,
    /// Sentences of our own about what is missing.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FirstRows {
    pub text: String,
    /// The page marks them as a header. Otherwise this is the first row, which may be one.
    pub are_header: bool,
}

/// What the content turned out to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Page,
    Article,
    Thread,
    Pdf,
}

/// The error says why the input cannot be read.
pub type Answer = Result<Converted, String>;
