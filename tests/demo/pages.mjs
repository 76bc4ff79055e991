// The shop's HTML.
import { readFileSync } from "node:fs";

const STYLE = readFileSync(new URL("shop.css", import.meta.url), "utf8");

const SHAPES = {
  mug: '<path d="M52 24h46v42a12 12 0 0 1-12 12H64a12 12 0 0 1-12-12zM98 33a17 17 0 0 1 0 34v-7a10 10 0 0 0 0-20z"/>',
  bowl: '<path d="M40 36h80a40 40 0 0 1-26 37v5H66v-5a40 40 0 0 1-26-37z"/>',
  vase: '<path d="M70 16h20c-6 18 12 24 12 42 0 10-5 18-10 22H68c-5-4-10-12-10-22 0-18 18-24 12-42z"/>',
};

const escaped = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const price = (dollars) => `$${dollars.toFixed(2)}`;

function picture({ shape, colour }) {
  return `<svg viewBox="0 0 160 96" fill="${colour}" aria-hidden="true">
    <rect width="160" height="96" opacity=".14"/>${SHAPES[shape]}</svg>`;
}

function frame(title, customer, content) {
  const account = customer
    ? `<span>${escaped(customer.name)}</span> <a id="cart" href="/cart">Cart (${customer.cart.length})</a>`
    : '<a href="/join">Sign up</a>';
  return `<!doctype html><html lang="en"><title>${escaped(title)} · Kiln &amp; Co</title>
    <meta name="viewport" content="width=device-width"><style>${STYLE}</style>
    <header><a class="brand" href="/">Kiln &amp; Co</a>
      <search><form action="/"><input type="search" name="q" aria-label="Search the shop"
        placeholder="Mugs, bowls, vases"><button>Search</button></form></search>
      <nav>${account}</nav></header>
    <main><h1>${escaped(title)}</h1>${content}</main>`;
}

export function joinPage() {
  const form = `<form id="join" class="card join" method="post" action="/join">
    <label>Name <input id="name" name="name" autocomplete="name" required></label>
    <label>Email <input id="email" name="email" type="email" required></label>
    <label>Password <input id="password" name="password" type="password" required></label>
    <label>Plan <select id="plan" name="plan">
      <option value="free">Free</option><option value="club">Collectors' club</option></select></label>
    <label><input id="terms" name="terms" type="checkbox" required> I agree to the terms</label>
    <button id="create">Create account</button></form>`;
  return frame("Create your account", undefined, form);
}

export function productsPage(customer, products, query) {
  const cards = products.map(
    (product) => `<li class="card">${picture(product)}<h2>${product.name}</h2>
      <p>${price(product.dollars)}</p><button value="${product.id}">Add to cart</button></li>`,
  );
  const greeting = customer ? `Welcome, ${customer.name}` : "Pottery for every day";
  const content = `<p id="notice" class="notice" role="status"></p>
    <ul class="products">${cards.join("")}</ul>
    <script>for (const button of document.querySelectorAll("li button")) button.onclick = async () => {
      const reply = await fetch("/cart", { method: "POST", body: button.value });
      if (reply.redirected) return location.assign(reply.url);
      const { added, count } = await reply.json();
      document.querySelector("[role=status]").textContent = added + " is in your cart";
      document.querySelector("[href='/cart']").textContent = "Cart (" + count + ")";
    };</script>`;
  return frame(query ? `Results for ${query}` : greeting, customer, content);
}

export function cartPage(customer) {
  const rows = customer.cart.map(
    (item) => `<tr><td>${picture(item)}${item.name}</td><td>${price(item.dollars)}</td></tr>`,
  );
  const total = customer.cart.reduce((sum, item) => sum + item.dollars, 0);
  const table = `<div class="card"><table><thead><tr><th>Item</th><th>Price</th></tr></thead>
    <tbody>${rows.join("")}</tbody>
    <tfoot><tr><th>Total</th><td>${price(total)}</td></tr></tfoot></table></div>`;
  return frame("Your cart", customer, table);
}

/** The same page after a redesign: other ids and classes, more wrappers, another layout. */
export function redesigned(html) {
  return html
    .replace(/\b(id|class)="([^"]*)"/g, (_, key, names) => `${key}="v2-${names.replaceAll(" ", "-")}"`)
    .replace(/<label>.*?<\/label>|<button.*?<\/button>/gs, "<div><span>$&</span></div>")
    .replace("</style>", "ul { display: flex; flex-flow: row-reverse wrap } li { width: 180px }</style>");
}
