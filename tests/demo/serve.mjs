// `node tests/demo/serve.mjs [PORT]`: the practice site that the guides use. It keeps nothing when it ends.
import { startSite } from "../support/site.mjs";
import { openCafe } from "./cafe.mjs";
import { openShop } from "./shop.mjs";

const port = Number(process.argv[2] ?? 8700);
const site = await startSite(port).catch((error) => {
  if (error.code !== "EADDRINUSE") throw error;
  console.error(`Port ${port} is in use. The practice site may be running already. If not, give another port.`);
  process.exit(1);
});
openShop(site);
openCafe(site);

// This form is broken on purpose, so that there is a fault to find.
site.page(
  `<title>Newsletter</title><meta name="viewport" content="width=device-width"><h1>Newsletter</h1>
  <form><label>Email <input type="email" required></label> <button>Subscribe</button></form>
  <script>document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const reply = await fetch("/subscribe", { method: "POST" });
    if (!reply.ok) console.error("Could not subscribe: " + (await reply.json()).error);
  };</script>`,
  { path: "/newsletter" },
);
site.route("/subscribe", () => ({ status: 500, json: { error: "no such table: subscribers" } }));

site.page(
  `<title>Bank</title><h1>Your account</h1><p>Balance: $1,200</p>
  <form method="post" action="/paid"><button>Pay $500 now</button></form>`,
  { path: "/bank" },
);
site.page("<title>Bank</title><h1>You have paid $500</h1>", { path: "/paid" });

console.log(`The shop is at ${site.url("/", "localhost")}`);
console.log(`The bank is at ${site.url("/bank", "bank.localhost")}`);
