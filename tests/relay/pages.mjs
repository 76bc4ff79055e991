// The pages that both clients' scenarios use.

export function servePages(site) {
  const far = site.page(`<h1>Far</h1><input><button onclick="fetch('/far-press?' + document.querySelector('input').value)">Press</button>`, {
    host: "far.localhost",
    path: "/far",
  });
  const plain = site.page("<title>Plain</title><h1>Plain</h1>", { path: "/plain" });
  site.route("/data", () => ({ json: { from: "server" } }));
  site.route("/echo", ({ headers }) => ({ json: headers }));
  site.route("/worker.js", () => ({ headers: { "content-type": "text/javascript" }, body: "self.answer = 42" }));
  site.route("/report.txt", () => ({ headers: { "content-disposition": "attachment" }, body: "Figures" }));
  return {
    plain,
    far,
    hop: site.route("/hop", () => ({ status: 302, headers: { location: far } })),
    form: site.page(`<form method="post" action="/sent"><input name="name"><input type="checkbox" name="terms">
      <select name="plan"><option>free<option>team</select><button>Send</button></form>`),
    framed: site.page(`<h1>Outer</h1><iframe src="${far}"></iframe>`),
    nested: site.page(`<iframe src="${site.page(`<iframe src="${far}"></iframe>`, { host: "middle.localhost" })}"></iframe>`),
    sameProcess: site.page(`<iframe src="/plain"></iframe>`),
    worker: site.page("<script>window.worker = new Worker('/worker.js')</script>"),
    opener: site.page(`<button onclick="window.open('${plain}')">Open</button> <a href="${far}" target="_blank">Link</a>
      <a id="file" href="/report.txt">Report</a>`),
    dialogs: site.page(`<button onclick="fetch('/answer?' + confirm('Sure?') + '&' + prompt('Name?'))">Ask</button>`),
    tall: site.page(`<body style="margin: 0"><div style="height: 1500px; background: red"></div>
      <p style="margin: 0; width: 120px; height: 500px; background: blue" onmouseenter="fetch('/hovered')">`),
    late: site.page("<body><script>setTimeout(() => (document.body.innerHTML = '<h2>Late</h2>'), 100)</script>"),
  };
}

/** The request that a scenario's page sent to `path`, which no later scenario can mistake for its own. */
export async function taken(site, path) {
  const request = await site.received(path);
  site.requests.length = 0;
  return request;
}
