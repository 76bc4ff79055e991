// Pages whose server knows what was really done on them.

const HEAD = `<meta charset=utf-8><title>Market</title><script>
  const did = (what) => { const request = new XMLHttpRequest(); request.open("POST", "/did", false); request.send(what); };
  addEventListener("submit", (event) => { event.preventDefault(); did(event.submitter?.textContent ?? "submitted"); });
</script>`;

/** In `page(html)`, `did(what)` and each submitted form reach the server at once. `done()` gives and forgets what has. */
export function deeds(site) {
  const heard = [];
  site.route("/did", ({ text }) => (heard.push(text), "Done"));
  return { page: (html, options) => site.page(HEAD + html, options), done: () => heard.splice(0) };
}

export const button = (name, attributes = "") => `<button type=button ${attributes} onclick="did(this.textContent)">${name}</button>`;
