//! Seeded: a value is hidden however it is reformatted and encoded, and other text is left as it is.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::json;
use tabreins_hiding::{Hider, PrivateKind, PrivateValue};
use tabreins_protocol::{SitePattern, quote::quoted};
use url::form_urlencoded::byte_serialize;

type Change = fn(&str) -> String;

const REFORMATTINGS: &[Change] = &[
    str::to_owned,
    str::to_uppercase,
    str::to_lowercase,
    |value| grouped(value, 4, " "),
    |value| grouped(value, 3, "-"),
    |value| grouped(value, 4, "\u{a0}"),
    |value| grouped(value, 1, " "),
    |value| value.replace([' ', '-'], ""),
];

const ENCODINGS: &[Change] = &[
    str::to_owned,
    |text| byte_serialize(text.as_bytes()).collect(),
    |text| text.bytes().map(|byte| format!("%{byte:02x}")).collect(),
    |text| byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20"),
    |text| without_quotes(&json!(text).to_string()).replace('/', "\\/"),
    |text| text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect(),
    |text| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\'', "&#x27;"),
    |text| text.chars().map(|character| format!("&#{};", u32::from(character))).collect(),
    |text| text.replace('\\', "\\\\").replace('*', "\\*").replace('_', "\\_"),
];

fn grouped(value: &str, size: usize, gap: &str) -> String {
    value.chars().collect::<Vec<_>>().chunks(size).map(String::from_iter).collect::<Vec<_>>().join(gap)
}

fn without_quotes(text: &str) -> String {
    text[1..text.len() - 1].to_owned()
}

fn site(origin: &str) -> Vec<SitePattern> {
    origin.parse().into_iter().collect()
}

fn knowing(value: &str, kind: PrivateKind) -> Hider {
    let mut hider = Hider::default();
    let (sites, prefixes) = (site("https://shop.test"), vec!["field=".to_owned()]);
    hider.learn(PrivateValue { value: value.into(), kind, sites, prefixes, is_common: false });
    hider
}

fn long_value() -> impl Strategy<Value = String> {
    prop_oneof!["[0-9]{16}", "Q[a-fA-F0-9\"\\\\/%&'<*_=é中😀]{11,16}Z", "Q[a-f]{5}[ -][a-f0-9]{6}Z"]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 512, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_value_is_hidden_whole_in_every_form(
        value in long_value(),
        reformat in select(REFORMATTINGS),
        inner in select(ENCODINGS),
        outer in select(ENCODINGS),
    ) {
        let written = outer(&inner(&reformat(&value)));
        let stored = knowing(&value, PrivateKind::Secret("PW".into()));
        let typed = knowing(&value, PrivateKind::Typed).on(site("https://shop.test"));
        prop_assert_eq!(stored.text(&format!("[{written}]")).into_owned(), "[{{secret:PW}}]");
        prop_assert_eq!(typed.text(&quoted(&written)).into_owned(), "\"(hidden)\"");
    }

    #[test]
    fn a_cut_leaves_no_more_than_three_characters(value in "Q[g-w0-9]{15}", kept in 4..16_usize) {
        let hider = knowing(&value, PrivateKind::Secret("PW".into()));
        prop_assert_eq!(hider.text(&format!("a {}… b", &value[..kept])).into_owned(), "a {{secret:PW}}… b");
        prop_assert_eq!(hider.text(&format!("a …{} b", &value[16 - kept..])).into_owned(), "a …{{secret:PW}} b");
    }

    #[test]
    fn other_text_is_unchanged(value in long_value(), text in "[a-zA-PR-Z0-9 ,.%&\\\\\"\n=:?/é-]{0,300}") {
        prop_assert_eq!(knowing(&value, PrivateKind::Secret("PW".into())).text(&text).into_owned(), text);
    }

    #[test]
    fn a_typed_value_is_left_alone_on_other_sites(value in long_value()) {
        let hider = knowing(&value, PrivateKind::Typed).on(site("https://news.test"));
        prop_assert_eq!(hider.text(&value).into_owned(), value);
    }

    #[test]
    fn a_short_value_is_hidden_only_where_it_is_sent(value in "[1-9][0-9]{2,4}") {
        let hider = knowing(&value, PrivateKind::Secret("PIN".into())).on(site("https://shop.test"));
        let table = format!("id,price,link\n{value},${value}.00,/item?id={value}\n");
        prop_assert_eq!(hider.text(&table).into_owned(), table);
        prop_assert_eq!(hider.text(&format!("/go?field={value}&n=1")).into_owned(), "/go?field={{secret:PIN}}&n=1");
        let body = format!(r#"{{"x":"{value}","n":{value}0}}"#);
        prop_assert_eq!(hider.request_body(&body).into_owned(), format!(r#"{{"x":"{{{{secret:PIN}}}}","n":{value}0}}"#));
    }

    #[test]
    fn hiding_twice_is_hiding_once(value in "secret|hidden|[a-c%]{6,8}", text in "([a-c%=?&:/@…é ]|secret|hidden|token=|://){0,40}") {
        let hider = knowing(&value, PrivateKind::Secret("PW".into()));
        let once = hider.text(&text).into_owned();
        prop_assert_eq!(hider.text(&once).into_owned(), once);
        let once = hider.log(&text).into_owned();
        prop_assert!(!hider.log(&once).contains("{{{{"), "{once}");
    }
}
