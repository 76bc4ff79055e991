use std::{cell::Cell, future::pending, rc::Rc};

use super::*;
use crate::{failure::FailureKind, mcp::McpServers, settings::McpServer, toolbox::Toolbox};

/// Its server never answers, and its clock runs only as far as the test lets it.
#[derive(Default)]
struct Hanging {
    time_allowed: Cell<Duration>,
    requests: Cell<u32>,
}

#[async_trait(?Send)]
impl Web for Hanging {
    async fn send(&self, _: HttpRequest) -> Result<HttpResponse, String> {
        self.requests.set(self.requests.get() + 1);
        pending().await
    }

    async fn sleep(&self, time: Duration) {
        if time > self.time_allowed.get() {
            pending::<()>().await;
        }
    }

    fn spawn(&self, work: LocalBoxFuture<'static, ()>) {
        work.now_or_never();
    }
}

#[test]
fn only_the_first_message_waits_for_a_hanging_server() {
    let web = Rc::new(Hanging::default());
    let (known, servers) = (McpServers::new(web.clone()), [McpServer::default()]);
    for seconds in [3, 0, 0] {
        web.time_allowed.set(Duration::from_secs(seconds));
        let toolbox = Toolbox::gather(&known, &servers).now_or_never().unwrap();
        assert_eq!(toolbox.failures[0].1.kind, FailureKind::Silent);
    }
    assert_eq!(web.requests.get(), 1);
}
