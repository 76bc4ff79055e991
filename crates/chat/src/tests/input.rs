use crate::{
    markdown::{MarkdownElement, MarkdownEvent, steps},
    settings::{Service, secret},
};

#[test]
fn an_address_works_in_each_form_that_docs_give() {
    for written in ["localhost:8080", " http://localhost:8080/v1/ ", "HTTP://localhost:8080/v1/chat/completions"] {
        assert_eq!(Service::Compatible.address(written).as_deref(), Some("http://localhost:8080/v1"), "{written}");
    }
    assert_eq!(Service::Compatible.address("llm.test/openai").as_deref(), Some("https://llm.test/openai"));
    assert_eq!(Service::Anthropic.address("llm.test/proxy").as_deref(), Some("https://llm.test/proxy/v1"));
    for written in ["", "file:///x", "https://me:pw@llm.test", "https://llm.test/?key=1", "two words"] {
        assert_eq!(Service::Compatible.address(written), None, "{written}");
    }
    assert_eq!((secret(" Bearer abc\r\n").as_deref(), secret("a\nb")), (Some("abc"), None));
}

#[test]
fn hostile_markdown_opens_only_harmless_elements() {
    let opened = |markdown: &str| -> Vec<MarkdownElement> {
        steps(markdown)
            .into_iter()
            .filter_map(|step| if let MarkdownEvent::Open(it) = step { Some(it) } else { None })
            .collect()
    };
    assert_eq!(
        opened("a <img src=x> [b](JavaScript:c) [d](options.html) ![e](data:,f)"),
        [MarkdownElement::Plain("p")]
    );
    assert_eq!(opened("![a](https://b.test/c)")[1], MarkdownElement::Link("https://b.test/c".parse().unwrap()));
    let deep = format!("{} deep", ">".repeat(5_000));
    assert_eq!((opened(&deep).len(), steps(&deep).len()), (24, 49));
}
