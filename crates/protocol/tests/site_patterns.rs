use proptest::{prelude::*, test_runner::RngSeed};
use tabreins_protocol::{ErrorCode, SitePattern};
use url::Url;

fn matches(pattern: &str, url: &str) -> bool {
    pattern.parse::<SitePattern>().expect("a pattern").matches(&Url::parse(url).expect("a URL"))
}

#[test]
fn addresses_are_judged_by_their_parsed_host() {
    for (pattern, url, expected) in [
        ("example.com", "http://example.com:8080/a", true),
        (" EXAMPLE.com.\r\n", "https://Example.COM./", true),
        ("example.com", "https://www.example.com/", false),
        ("example.com", "https://example.com.evil.test/", false),
        ("example.com", "https://example.com@evil.test/", false),
        ("example.com", "https://evil.test\\@example.com/", false),
        ("example.com", "https://ex\u{430}mple.com/", false),
        ("example.com", "https://ｅｘａｍｐｌｅ。com/", true),
        ("example.com", "blob:https://example.com/1234", true),
        ("example.com", "ftp://example.com/", false),
        ("example.com", "view-source:https://example.com/", false),
        ("bücher.example", "https://xn--bcher-kva.example/", true),
        ("*.example.com", "https://example.com/", true),
        ("*.example.com", "https://a.b.example.com/", true),
        ("*.example.com", "https://notexample.com/", false),
        ("localhost:3000", "https://localhost:3000/", true),
        ("localhost:3000", "http://localhost:3001/", false),
        ("https://example.com/", "https://example.com/a", true),
        ("https://example.com", "http://example.com/", false),
        ("https://example.com", "https://example.com:8443/", false),
        ("https://example.com:*", "https://example.com:8443/", true),
        ("127.0.0.1", "http://2130706433/", true),
        ("127.0.0.1", "http://0x7f.1/", true),
        ("127.0.0.1", "http://[::ffff:127.0.0.1]/", true),
        ("[::1]:80", "http://[0:0::1]/", true),
        ("*", "https://anything.test/", true),
        ("*", "file:///notes.txt", false),
    ] {
        assert_eq!(matches(pattern, url), expected, "{pattern} against {url}");
    }
}

#[test]
fn a_pattern_includes_only_narrower_ones() {
    let widest_first =
        ["*", "*.example.com", "*.a.example.com", "a.example.com", "a.example.com:443", "https://a.example.com"];
    let patterns = widest_first.map(|text| text.parse::<SitePattern>().unwrap());
    for (place, pattern) in patterns.iter().enumerate() {
        for (other_place, other) in patterns.iter().enumerate() {
            assert_eq!(pattern.includes(other), place <= other_place, "{pattern} and {other}");
        }
    }
}

#[test]
fn a_bad_pattern_is_refused_with_its_reason() {
    for (pattern, reason) in [
        ("", "empty host"),
        ("example.com/admin", "leave out the path"),
        ("me@example.com", "user name"),
        ("example.com:99999", "port"),
        ("*example.com", "star"),
        ("a.test,b.test", "several sites"),
        (".example.com", "empty part"),
        ("*.127.0.0.1", "no subdomains"),
        ("file:///", "only http and https"),
        (&"a".repeat(2000), "too long"),
    ] {
        let error = pattern.parse::<SitePattern>().unwrap_err();
        assert_eq!(error.code, ErrorCode::InvalidArgument);
        assert!(error.message.contains(reason), "{pattern}: {error}");
    }
}

#[cfg(feature = "public-suffix")]
#[test]
fn a_wildcard_over_a_public_suffix_has_no_one_owner() {
    let has_one_owner = |text: &str| text.parse::<SitePattern>().unwrap().with_one_owner().is_ok();
    for broad in ["*", "*.com", "*.co.uk", "*.github.io", "*.ck"] {
        assert!(!has_one_owner(broad), "{broad}");
    }
    for owned in ["*.example.co.uk", "*.me.github.io", "github.io", "*.localhost", "127.0.0.1"] {
        assert!(has_one_owner(owned), "{owned}");
    }
}

const HOST: &str = "[a-z]{1,6}(\\.[a-z]{1,6}){0,3}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_parses_prints_as_the_same_pattern(text in "(https?://)?(\\*\\.)?[a-cA0-2.*ü:\\[\\]%]{0,9}(:(80|443|\\*))?/?") {
        if let Ok(pattern) = text.parse::<SitePattern>() {
            prop_assert_eq!(pattern.to_string().parse(), Ok(pattern));
        }
    }

    #[test]
    fn an_origin_reads_back_as_itself(host in "[ax01.*,]{1,6}") {
        if let Some(origin) = Url::parse(&format!("http://{host}/")).ok().as_ref().and_then(SitePattern::origin_of) {
            prop_assert!(!origin.to_string().contains('*'));
            prop_assert_eq!(origin.to_string().parse(), Ok(origin));
        }
    }

    #[test]
    fn a_host_inside_another_address_never_matches(host in HOST, glue in "[.@-]") {
        let (pattern, url) = (format!("*.{host}"), format!("https://{host}{glue}evil0.test0/{host}"));
        prop_assert!(!matches(&pattern, &url));
    }

    #[test]
    fn a_site_lists_the_key_of_each_pattern_that_covers_it(labels in HOST, host in HOST) {
        let site = SitePattern::origin_of(&Url::parse(&format!("https://{labels}.{host}")).unwrap()).unwrap();
        let pattern: SitePattern = format!("*.{host}").parse().unwrap();
        prop_assert!(pattern.includes(&site) && site.wider_keys().any(|key| key == pattern.key()));
    }
}

#[test]
fn filters_match_what_their_patterns_do() {
    let written =
        "a.test b.test x.c.test *.d.test https://e.test http://f.test:81 g.test:443 intranet 10.0.0.1 [::1] *:99";
    let patterns: Vec<SitePattern> = written.split(' ').map(|text| text.parse().unwrap()).collect();
    let filters = SitePattern::filters(&patterns);
    let hosts = "a.test a.test. w.a.test c.test x.c.test y.x.c.test d.test p.q.d.test e.test f.test g.test intranet \
                 w.intranet 10.0.0.1 10.0.0.2 [::1] other.test";
    for host in hosts.split(' ') {
        for (start, port) in [
            ("http://", ""),
            ("https://", ""),
            ("https://u.v@", ""),
            ("http://", ":81"),
            ("http://", ":443"),
            ("http://", ":99"),
        ] {
            let url = Url::parse(&format!("{start}{host}{port}/a.test/@b.test/")).unwrap();
            let is_under =
                |domain: &String| format!(".{}", host.trim_end_matches('.')).ends_with(&format!(".{domain}"));
            let is_filtered = filters.iter().any(|filter| {
                regex_lite::Regex::new(&filter.regex).unwrap().is_match(url.as_str())
                    && (filter.domains.is_empty() || filter.domains.iter().any(is_under))
            });
            assert_eq!(is_filtered, patterns.iter().any(|pattern| pattern.matches(&url)), "{url}");
        }
    }
}

#[test]
fn thousands_of_sites_need_a_handful_of_filters() {
    let forms = |n| [format!("s{n}.test"), format!("*.s{n}.example"), format!("https://www.s{n}.test")];
    let patterns: Vec<SitePattern> = (0..2000).flat_map(forms).map(|text| text.parse().unwrap()).collect();
    assert_eq!(SitePattern::filters(&patterns).len(), 3);
}
