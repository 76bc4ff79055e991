//! The collector's judgement of whole lists. `tests/paging.test.mjs` has the waiting, on real pages.

use tabreins_conversion::{Converted, FirstRows, RowFacts};
use tabreins_page::{DocumentKey, Key, listing::Listing};
use tabreins_protocol::ErrorCode;

use super::{Collector, Ending, Sheet, TurnWatch, Verdict};

/// Each page is its rows, a letter for each, and may end in the number that it shows. All are drawn anew.
fn collected(pages: &str, ending: Ending) -> Result<String, ErrorCode> {
    let (mut collector, mut texts, mut ending) = (Collector::default(), Vec::new(), ending);
    for (drawing, page) in (0..).zip(pages.split(' ')) {
        let rows: Vec<String> = page.matches(char::is_alphabetic).map(|row| format!("{row}\n")).collect();
        let converted = Converted {
            text: format!("#\n{}", rows.concat()),
            first_rows: Some(FirstRows { text: "#\n".into(), are_header: true }),
            rows: vec![RowFacts::default(); rows.len() + 1],
            ..Converted::default()
        };
        let key = Key { document: DocumentKey(drawing), ..Key::default() };
        let (items, numbers) = (rows.into_iter().map(|row| (key, row)), page.chars().filter_map(|c| c.to_digit(10)));
        let listing = Listing { items: items.collect(), numbers: numbers.collect(), ..Listing::default() };
        let sheet = Sheet::new(&converted, listing, String::new());
        texts.extend(collector.take(sheet, &TurnWatch::default()).map_err(|error| error.code)?);
        if matches!(collector.verdict, Some(Verdict::Ended(_))) {
            ending = Ending::NothingNew;
            break;
        }
    }
    collector.close(ending).map_err(|error| error.code)?;
    let rows = texts[..collector.pages_kept()].concat().replace(['#', '\n'], "");
    assert!(collector.total().starts_with(&format!("{} row", rows.len())), "{pages}: {}", collector.total());
    Ok(rows)
}

#[test]
fn equal_pages_are_kept_once_the_list_goes_on_or_runs_out() {
    for (pages, rows) in [("ab ab cd", "ababcd"), ("ab1 ab2", "abab"), ("aa aa aa", "aaaaaa"), ("ab bc ab", "abbcab")] {
        assert_eq!(collected(pages, Ending::NoNext).as_deref(), Ok(rows));
    }
}

#[test]
fn a_list_that_stays_or_comes_round_gives_each_row_once() {
    for pages in ["ab1 cd2 cd2", "ab cd cd cd cd cd", "ab1 cd2 ab1", "ab cd ab cd ab cd", "ab abc abcd abcd", "ab cd  "]
    {
        assert_eq!(collected(pages, Ending::Limit).as_deref(), Ok("abcd"), "{pages}");
    }
}

#[test]
fn a_growing_list_keeps_rows_that_equal_earlier_ones() {
    assert_eq!(collected("aa aaaa aaaaab", Ending::NoNext).as_deref(), Ok("aaaaab"));
}

#[test]
fn what_cannot_be_told_fails() {
    for pages in ["ab cd cd", "ab1 ab2 ab3 ab4 ab5", "ab1 ab2 ab2", "abc abxde"] {
        assert_eq!(collected(pages, Ending::NoNext), Err(ErrorCode::Ambiguous), "{pages}");
    }
    assert_eq!(collected("ab  cd", Ending::NoNext), Err(ErrorCode::Timeout));
}
