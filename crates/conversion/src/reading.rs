//! What the reader module is asked, and what it answers.

use serde::{Deserialize, Serialize};
use tabreins_protocol::flow::RecordedStep;

#[derive(Debug, Serialize, Deserialize)]
pub enum ReadJob {
    /// `html` holds only what a person can see. With `main`, the rest of the page is left out where there is an article.
    Page {
        html: String,
        title: String,
        format: Format,
        main: bool,
    },
    /// `html` holds one element for each card. The format is CSV or JSON.
    Cards {
        html: String,
        format: Format,
    },
    Pdf {
        base64: String,
    },
    /// `map` is JSON or a `data:` address. Lines and columns count from 1. The answer is [`MappedPositions`].
    SourceMap {
        map: String,
        positions: Vec<(u32, u32)>,
    },
    PlaywrightTest {
        steps: Vec<RecordedStep>,
    },
}

/// For each position that the map knows, its file, line and column in the source.
pub type MappedPositions = Vec<Option<String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Markdown,
    Text,
    Html,
    Csv,
    /// An array with an object on each line.
    Json,
}

impl Format {
    pub fn has_rows(self) -> bool {
        matches!(self, Self::Csv | Self::Json)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Converted {
    pub text: String,
    pub kind: ContentKind,
    /// Of CSV: the start of `text`, which `append` writes only once.
    pub first_rows: Option<FirstRows>,
    /// Of CSV that holds one table: an entry for each of its records.
    pub rows: Vec<RowFacts>,
    /// The grids that draw only a part of themselves.
    pub partial_grids: Vec<PartialGrid>,
    /// Sentences of our own about what is missing.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FirstRows {
    pub text: String,
    /// The page marks them as a header. Otherwise this is the first row, which may be one.
    pub are_header: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowFacts {
    /// Its `aria-rowindex`.
    pub index: Option<usize>,
    /// A footer, or one cell in place of a row, such as "No results".
    pub is_remark: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartialGrid {
    pub rows: Option<Coverage>,
    pub columns: Option<Coverage>,
}

/// How many rows or columns are on the page, and how many there are if the grid says so.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub drawn: usize,
    pub all: Option<usize>,
}

impl std::fmt::Display for PartialGrid {
    /// As in "3 of its 21 columns".
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let told = |share: Option<Coverage>, noun: &str| {
            share.map(|Coverage { drawn, all }| match all {
                Some(all) => format!("{drawn} of its {all} {noun}"),
                None => format!("{drawn} of an unknown number of {noun}"),
            })
        };
        let shares: Vec<String> = told(self.rows, "rows").into_iter().chain(told(self.columns, "columns")).collect();
        f.write_str(&shares.join(" and "))
    }
}

/// What the content turned out to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ContentKind {
    #[default]
    Page,
    Article,
    Thread,
    Cards,
    Pdf,
}

/// The error says why the input cannot be read.
pub type ReadResult = Result<Converted, String>;
