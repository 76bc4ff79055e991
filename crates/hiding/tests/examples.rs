//! What is hidden, beside neighbours that must not be.

use serde_json::json;
use tabreins_hiding::{Hider, PrivateKind, PrivateValue, is_word_of, note_on_file};
use tabreins_protocol::{
    Outcome, Part, SitePattern,
    outcome::{Base64, Place},
};

fn shop() -> Vec<SitePattern> {
    "https://shop.test".parse().into_iter().collect()
}

fn knowing(values: &[(&str, PrivateKind)]) -> Hider {
    let mut hider = Hider::default();
    for (value, kind) in values {
        let (value, kind, prefixes) = ((*value).to_owned(), kind.clone(), vec!["f=".to_owned()]);
        hider.learn(PrivateValue { value, kind, sites: shop(), prefixes, is_common: false });
    }
    hider
}

fn secret(name: &str) -> PrivateKind {
    PrivateKind::Secret(name.into())
}

#[test]
fn credentials_are_known_by_name_or_shape() {
    for written in [
        "?user[password]=@&passengers=2",
        "?access_token=@&code=@&state=1",
        "?X-Amz-Signature=@&X-Amz-Credential=@&sig=@",
        "SAMLResponse=@&pw=@",
        "/a;jsessionid=@",
        "?next=/back?code=@",
        "?next=%2Fback%3Fcode%3D@%26n%3D1&n=2",
        r#"{"sessionId": "@", "password_confirmation":"@","n":"x"}"#,
        r#"{"body":"{\"apiKey\":\"@\",\"n\":1}"}"#,
        "{user: ada, password: @}",
        "name=\"otp\"\r\n\r\n@\r\n--",
        r#"<input type="hidden" name="SAMLResponse" value="@">"#,
        "<wsse:Password>@</wsse:Password>",
        "sent Bearer @",
    ] {
        let hidden = Hider::default().log(&written.replace('@', "M4DEUP7aaaaaaaaaa")).into_owned();
        assert_eq!(hidden, written.replace('@', "(hidden)"));
    }
    assert_eq!(Hider::default().log("got eyJhbGciOiJIUzI1.eyJzdWIiOiIx.c2ln!"), "got (hidden)!");
}

#[test]
fn ordinary_values_under_like_names_stay() {
    for written in [
        "?code=US&key=name&session=morning&passengers=2&spin=3&max_tokens=100",
        r#"{"code":404,"error":{"code":"INVALID_ARGUMENT"},"productCode":"AB12345678","hasPassword":true}"#,
        r#"{"code":"ResourceNotFoundException","signature":"Best, Ada"}"#,
    ] {
        assert_eq!(Hider::default().log(written), written);
    }
    assert_eq!(Hider::default().header("access-control-allow-credentials", "true"), "true");
    assert_eq!(Hider::default().header("x-session-id", "7"), "(hidden)");
}

#[test]
fn a_password_before_the_host_is_hidden_in_addresses_and_errors_but_not_in_a_manual() {
    let hider = Hider::default();
    assert_eq!(hider.address("http://ada:p@ss@a.test:80/b@c"), "http://ada:(hidden)@a.test:80/b@c");
    assert_eq!(hider.sentence("http://ada:pw@a.test/ did not load."), "http://ada:(hidden)@a.test/ did not load.");
    assert_eq!(hider.text("Use postgres://user:pw@host/db"), "Use postgres://user:pw@host/db");
}

#[test]
fn a_link_keeps_its_own_token_and_loses_what_the_pages_address_hides() {
    let hider = Hider::default();
    let links = hider.links_of("https://ada:pw@shop.test/in?password=abc");
    assert_eq!(links.hidden("/in?password=abc&page=2"), "/in?password=(hidden)&page=2");
    assert_eq!(links.hidden("https://ada:pw@shop.test/pw"), "https://ada:(hidden)@shop.test/pw");
    assert_eq!(links.hidden("/reset?token=xyz"), "/reset?token=xyz");
}

#[test]
fn a_tab_is_hidden_by_its_own_site_and_its_title_may_be_its_address() {
    let mut place =
        Place { title: "shop.test/in?x=two words1".into(), url: "https://shop.test/in?x=two+words1".into() };
    knowing(&[("two words1", PrivateKind::Typed)]).place(&mut place);
    assert_eq!([place.title, place.url], ["https://shop.test/in?x=(hidden)"; 2]);
}

#[test]
fn a_form_may_carry_a_typed_value_to_another_site() {
    let hider =
        knowing(&[("123", PrivateKind::Typed), ("sunshine", PrivateKind::Typed), ("Tr0ub4dor", PrivateKind::Typed)]);
    let address = "https://pay.test/123?f=123&q=sunshine&x=Tr0ub4dor";
    assert_eq!(hider.address(address), "https://pay.test/123?f=(hidden)&q=sunshine&x=(hidden)");
}

#[test]
fn words_and_numbers_that_only_resemble_a_value_stay() {
    let hider =
        knowing(&[("welcome", PrivateKind::Typed), ("123456", PrivateKind::Typed), ("notable", PrivateKind::Typed)])
            .on(shop());
    let text = "Welcome! Not able to show 91234567 on pages 1 2 3 4 5 6";
    assert_eq!(hider.text(text), text);
    assert_eq!(hider.text("WELCOME 123 456 %20123456"), "(hidden) (hidden) %20(hidden)");
    assert!(is_word_of("Forgot your Password?", "password") && !is_word_of("Wrong: hunter22", "hunter22"));
}

#[test]
fn a_secret_that_starts_with_another_is_hidden_whole() {
    let hider = knowing(&[("hunter", secret("PW")), ("hunter2000", secret("LONG"))]);
    assert_eq!(
        hider.text("hunter2000 hunter hunt aHVudGVyMjAwMA"),
        "{{secret:LONG}} {{secret:PW}} hunt {{secret:LONG}}"
    );
}

#[test]
fn values_and_saved_text_are_hidden_and_downloads_and_paths_are_not() {
    let file = |text: &str| Part::FileToSave { path: "492100.txt".into(), data: Base64::encode(text) };
    let download = Part::DownloadToSave { path: "492100".into(), name: "a".into(), data: Base64::encode("492100") };
    let parts = vec![Part::Value(json!({"492100": [492100, 7]})), file("pin 492100"), download.clone()];
    let hidden = knowing(&[("492100", secret("PW"))]).outcome(Outcome { parts, ..Outcome::default() }).parts;
    let value = Part::Value(json!({"{{secret:PW}}": ["{{secret:PW}}", 7]}));
    assert_eq!(hidden, [value, file("pin {{secret:PW}}"), download]);
    assert_eq!(hidden.iter().filter_map(note_on_file).count(), 1);
    assert_eq!(note_on_file(&file("nothing")), None);
}
