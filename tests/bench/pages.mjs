// What the contestants work on.
import { openShop } from "../demo/shop.mjs";
import { serveRustDocs } from "../support/rust-docs.mjs";

const WORKBENCH = `<title>Workbench</title><script>var clicks = 0, evaluations = 0</script>
  <button style="position: fixed; inset: 0 auto auto 0; width: 90px; height: 40px"
    onclick="count.textContent = 'Pressed ' + ++clicks">Press</button>
  <h1 style="margin-top: 60px">Workbench</h1><p id="count">Pressed 0</p>
  <label>Note <input id="field"></label>`;

function table(site) {
  const row = (_, n) => `<tr><td><a href="/orders/${n}">Order ${n}</a></td><td>Customer ${n % 97}</td>
    <td>$${n % 400}.50</td><td><button>Refund</button></td></tr>`;
  const rows = Array.from({ length: 2000 }, row).join("");
  return { name: "2,000-row table", url: site.page(`<h1>Orders</h1><table>${rows}</table>`), nearEnd: "Order 1999" };
}

/** Two real pages from rustup's `rust-docs` component, where that is installed. */
function rustDocs(site) {
  if (!serveRustDocs(site)) return [];
  return [
    { name: "Rust book 4.1", url: site.url("/book/ch04-01-what-is-ownership.html"), nearEnd: "too much ceremony" },
    { name: "`Vec` docs", url: site.url("/std/vec/struct.Vec.html"), nearEnd: "Blanket Implementations" },
  ];
}

export function servePages(site) {
  return {
    workbench: site.page(WORKBENCH),
    shop: openShop(site),
    signUp: site.url("/join"),
    documents: [table(site), ...rustDocs(site)],
  };
}
