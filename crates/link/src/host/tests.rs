//! The host between real sockets and a stand-in for the extension's port.

use std::io::ErrorKind;
use std::time::Duration;

use interprocess::local_socket::tokio::Stream;
use serde_json::{Value, json};
use tabreins_protocol::wire::chunks::{self, Joiner};
use tabreins_protocol::wire::{self, ClientId, Door, Progress, SessionSpec, Status, ToExtension, ToHost};
use tabreins_protocol::{ErrorCode, Outcome, Part};
use tokio::io::{AsyncWriteExt, DuplexStream};

use crate::directory::{self, HostListing};
use crate::socket::{self, FromClient, Hello, ToClient};
use crate::{AgentSession, BrowserChoice, Files, Home, frames};

/// What a browser accepts in one message.
const BROWSER_LIMIT: usize = 1024 * 1024;

struct Browser {
    port: DuplexStream,
    home: Home,
    listing: HostListing,
    _folder: tempfile::TempDir,
}

fn spec() -> SessionSpec {
    SessionSpec::new(Door::Mcp, crate::random_id(), "test")
}

impl Browser {
    async fn start(version: u32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let (mut port, far_end) = tokio::io::duplex(64 * 1024);
        let (input, output) = tokio::io::split(far_end);
        tokio::spawn(super::serve(home.clone(), input, output));
        let (extension_version, install_id, browser_name) = ("9.9".into(), "abcd".into(), "stand-in".into());
        let status =
            Status { version, extension_version, install_id, browser_name, launched: false, asks_for_pieces: true };
        frames::send(&mut port, &ToHost::Status(status)).await.unwrap();
        loop {
            if let Some(listing) = directory::browsers(&home).pop() {
                return Self { port, home, listing, _folder: folder };
            }
            tokio::task::yield_now().await;
        }
    }

    fn session(&self) -> AgentSession {
        let files = Files::new(&[], self.home.path(), &self.home).unwrap();
        AgentSession::new(self.home.clone(), spec(), BrowserChoice::Running(None), files)
    }

    async fn bare_client(&self, token: &str) -> (Stream, ToClient) {
        let mut stream = socket::connect(&self.listing.address).await.unwrap();
        let joining = Some((ClientId(crate::random_id()), spec()));
        frames::send(&mut stream, &Hello { version: socket::VERSION, token: token.into(), joining }).await.unwrap();
        let reply = frames::receive(&mut stream, BROWSER_LIMIT).await.unwrap();
        (stream, reply)
    }

    async fn next<T>(&mut self, wanted: impl Fn(ToExtension) -> Option<T>) -> T {
        let mut joiner = Joiner::default();
        loop {
            let message = match frames::receive(&mut self.port, BROWSER_LIMIT).await.unwrap() {
                ToExtension::Chunk(chunk) => {
                    joiner.push(chunk).unwrap().map(|json| serde_json::from_str(&json).unwrap())
                }
                message => Some(message),
            };
            if let Some(found) = message.and_then(&wanted) {
                return found;
            }
        }
    }

    async fn request(&mut self) -> (u64, Value) {
        self.next(|message| match message {
            ToExtension::ToolRequest { id, params, .. } => Some((id, params.args)),
            _ => None,
        })
        .await
    }

    async fn answer(&mut self, (id, value): (u64, Value)) {
        let response = ToHost::ToolResponse { id, answer: Outcome::from(Part::Value(value)).into() };
        for chunk in chunks::split(&serde_json::to_string(&response).unwrap()) {
            frames::send(&mut self.port, &ToHost::Chunk(chunk)).await.unwrap();
        }
    }

    async fn assert_serves(&mut self, query: &str) {
        let (session, args) = (self.session(), json!({"query": query}));
        let echo = async {
            let request = self.request().await;
            self.answer(request).await;
        };
        assert!(tokio::join!(session.call("find", args.clone(), drop), echo).0.data() == args);
    }
}

async fn find(session: &AgentSession, query: &str) -> Outcome {
    session.call("find", json!({"query": query}), drop).await
}

async fn refusal(stream: &mut Stream) -> ErrorCode {
    let ToClient::Refused(error) = frames::receive(stream, BROWSER_LIMIT).await.unwrap() else { panic!("not refused") };
    assert_eq!(frames::read(stream, 0).await.unwrap_err().kind(), ErrorKind::UnexpectedEof);
    error.code
}

#[tokio::test]
async fn a_message_past_the_browsers_limit_crosses_both_ways() {
    Browser::start(wire::VERSION).await.assert_serves(&"é\"😀".repeat(300_000)).await;
}

#[tokio::test]
async fn answers_in_any_order_reach_their_own_callers() {
    let mut browser = Browser::start(wire::VERSION).await;
    let (one, other) = (browser.session(), browser.session());
    let backwards = async {
        for request in [browser.request().await, browser.request().await, browser.request().await].into_iter().rev() {
            browser.answer(request).await;
        }
    };
    let (a, b, c, ()) = tokio::join!(find(&one, "a"), find(&other, "b"), find(&one, "c"), backwards);
    assert_eq!([a, b, c].map(|outcome| outcome.data()["query"].clone()), ["a", "b", "c"]);
}

#[tokio::test]
async fn a_dropped_call_is_cancelled_in_the_extension() {
    let mut browser = Browser::start(wire::VERSION).await;
    let session = browser.session();
    let (id, _) =
        tokio::select! { request = browser.request() => request, _ = find(&session, "a") => panic!("answered") };
    let cancelled = browser.next(|message| if let ToExtension::Cancel { id } = message { Some(id) } else { None });
    assert_eq!(cancelled.await, id);
}

#[tokio::test]
async fn a_call_cut_short_says_that_input_was_sent() {
    let mut browser = Browser::start(wire::VERSION).await;
    let session = browser.session();
    let dying = async {
        let (id, _) = browser.request().await;
        frames::send(&mut browser.port, &ToHost::Progress { id, progress: Progress::InputSent }).await.unwrap();
        browser.port.shutdown().await.unwrap();
    };
    let text = tokio::join!(find(&session, "a"), dying).0.text();
    assert!(text.starts_with("interrupted:") && text.contains("Input was already sent"), "{text}");
}

#[tokio::test]
async fn what_only_a_newer_host_can_read_ends_the_call_and_says_to_update() {
    let mut browser = Browser::start(wire::VERSION).await;
    let session = browser.session();
    let answer = |part| json!({"type": "tool_response", "result": {"content": {"parts": [part]}}});
    for mut message in [
        answer(json!({"novel": 1})),
        answer(json!({"saved": {"path": "a", "bytes": 1, "novel": 1}})),
        json!({"type": "novel_question"}),
    ] {
        let newer = async {
            message["id"] = browser.request().await.0.into();
            frames::send(&mut browser.port, &message).await.unwrap();
        };
        let text = tokio::join!(find(&session, "a"), newer).0.text();
        assert!(text.starts_with("unsupported:") && text.contains("Update tabreins"), "{text}");
    }
    browser.assert_serves("next").await;
}

#[tokio::test]
async fn a_message_that_only_a_newer_host_can_read_leaves_the_call_alone() {
    let mut browser = Browser::start(wire::VERSION).await;
    let session = browser.session();
    let newer = async {
        let request = browser.request().await;
        for message in
            [json!({"type": "novel_news"}), json!({"type": "progress", "id": request.0, "progress": "novel"})]
        {
            frames::send(&mut browser.port, &message).await.unwrap();
        }
        browser.answer(request).await;
    };
    assert_eq!(tokio::join!(find(&session, "a"), newer).0.error, None);
}

#[tokio::test]
async fn an_extension_or_a_host_of_another_version_is_named_with_the_fix() {
    for (version, age, fix) in
        [(wire::VERSION + 1, "newer", "Update tabreins"), (wire::VERSION - 1, "older", "Update the extension")]
    {
        let browser = Browser::start(version).await;
        let text = find(&browser.session(), "a").await.text();
        assert!(
            text.starts_with("unsupported:") && text.contains(&format!("(9.9) is {age}")) && text.contains(fix),
            "{text}"
        );
        let of_host = HostListing { version, ..browser.listing }.compatible().unwrap_err().message;
        assert!(of_host.contains(&format!("{age} tabreins")), "{of_host}");
    }
}

#[tokio::test]
async fn unauthenticated_malformed_and_oversized_clients_cost_only_themselves() {
    let mut browser = Browser::start(wire::VERSION).await;
    let _silent = socket::connect(&browser.listing.address).await.unwrap();
    assert!(matches!(browser.bare_client(&"0".repeat(32)).await.1, ToClient::Refused(_)));

    let (mut malformed, _) = browser.bare_client(&browser.listing.token).await;
    frames::write(&mut malformed, b"{not json").await.unwrap();
    assert_eq!(refusal(&mut malformed).await, ErrorCode::InvalidArgument);

    let (mut oversized, _) = browser.bare_client(&browser.listing.token).await;
    oversized.write_u32_le(u32::MAX).await.unwrap();
    assert_eq!(refusal(&mut oversized).await, ErrorCode::TooLarge);
    browser.assert_serves("still here").await;
}

#[tokio::test]
async fn a_client_that_never_reads_is_held_back_and_others_are_served() {
    const SENT: u64 = 2_000;
    let mut browser = Browser::start(wire::VERSION).await;
    let (mut flooding, _) = browser.bare_client(&browser.listing.token).await;
    tokio::spawn(async move {
        for id in 0..SENT {
            let call = FromClient::Call { id, tool: "find".into(), args: Value::Null, attachments: vec![] };
            frames::send(&mut flooding, &call).await.unwrap();
        }
        std::future::pending::<()>().await;
    });
    let mut passed_on = 0;
    while let Ok((id, _)) = tokio::time::timeout(Duration::from_millis(200), browser.request()).await {
        browser.answer((id, "x".repeat(10_000).into())).await;
        passed_on += 1;
    }
    assert!((1..SENT / 2).contains(&passed_on), "{passed_on}");
    browser.assert_serves("still here").await;
}

#[tokio::test]
async fn answers_past_the_bound_in_bytes_are_dropped_and_the_client_is_told() {
    const SENT: u64 = 8;
    let mut browser = Browser::start(wire::VERSION).await;
    let (mut slow, _) = browser.bare_client(&browser.listing.token).await;
    for id in 0..SENT {
        let call = FromClient::Call { id, tool: "find".into(), args: Value::Null, attachments: vec![] };
        frames::send(&mut slow, &call).await.unwrap();
        let (id, _) = browser.request().await;
        browser.answer((id, "x".repeat(4_000_000).into())).await;
    }
    browser.assert_serves("still here").await;
    let mut codes = Vec::new();
    while codes.len() < SENT as usize {
        if let ToClient::Answer { outcome, .. } = frames::receive(&mut slow, 10_000_000).await.unwrap() {
            codes.push(outcome.error.map(|error| error.code));
        }
    }
    assert_eq!((codes[0], codes[7]), (None, Some(ErrorCode::TooLarge)));
}

#[cfg(unix)]
#[tokio::test]
async fn only_this_user_can_open_the_socket_or_read_the_token() {
    use std::os::unix::fs::PermissionsExt;
    let browser = Browser::start(wire::VERSION).await;
    let folder = directory::folder(&browser.home);
    let paths = [crate::home::entries(&folder), vec![folder]].concat();
    assert_eq!(paths.len(), 3);
    assert!(paths.iter().all(|path| path.metadata().unwrap().permissions().mode() & 0o077 == 0));
}
