// A small shop: sign up, search, add to cart.
import { randomUUID } from "node:crypto";
import { cartPage, joinPage, productsPage, redesigned } from "./pages.mjs";

const PRODUCTS = [
  { id: "blue-mug", name: "Blue mug", dollars: 18, shape: "mug", colour: "#2f5fa8" },
  { id: "noodle-bowl", name: "Noodle bowl", dollars: 26, shape: "bowl", colour: "#3f7d5c" },
  { id: "clay-mug", name: "Clay mug", dollars: 16, shape: "mug", colour: "#b4441f" },
  { id: "bud-vase", name: "Bud vase", dollars: 32, shape: "vase", colour: "#7a4e8c" },
  { id: "honey-mug", name: "Honey mug", dollars: 19, shape: "mug", colour: "#c8901a" },
  { id: "salad-bowl", name: "Salad bowl", dollars: 44, shape: "bowl", colour: "#4a4f57" },
];

const goTo = (location, headers) => ({ status: 303, headers: { location, ...headers } });

/**
 * Serves the shop on `site`. Gives `{url, customers, redesigned}`: each customer is the sign-up
 * form's fields with a `cart`, and setting `redesigned` changes every id, class and layout.
 */
export function openShop(site) {
  const shop = { url: site.url("/"), customers: [], redesigned: false };
  const styled = (html) => (shop.redesigned ? redesigned(html) : html);
  const signedIn = ({ headers }) => shop.customers.find(({ key }) => headers.cookie?.includes(key));

  site.route("/", (request) => {
    const query = request.query.q?.trim() ?? "";
    const found = PRODUCTS.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
    return styled(productsPage(signedIn(request), found, query));
  });

  site.route("/join", ({ method, fields }) => {
    if (method === "GET") return styled(joinPage());
    const key = randomUUID();
    shop.customers.push({ ...fields, key, cart: [] });
    return goTo("/", { "set-cookie": `customer=${key}; HttpOnly` });
  });

  site.route("/cart", (request) => {
    const customer = signedIn(request);
    if (!customer) return goTo("/join");
    if (request.method === "GET") return styled(cartPage(customer));
    const product = PRODUCTS.find(({ id }) => id === request.text);
    return { json: { added: product.name, count: customer.cart.push(product) } };
  });

  return shop;
}
