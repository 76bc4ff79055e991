// The shopping task as an agent would do it, and what the shop must hold afterwards.
import assert from "node:assert/strict";

export const CUSTOMER = {
  name: "Ada Lovelace",
  email: "ada@example.com",
  password: "analytical engine 1843",
  plan: "club",
  terms: "on",
};

export const SIGN_UP_FIELDS = [
  { target: 'textbox "Name"', value: CUSTOMER.name },
  { target: 'textbox "Email"', value: CUSTOMER.email },
  { target: 'textbox "Password"', value: CUSTOMER.password },
  { target: 'combobox "Plan"', value: "Collectors' club" },
  { target: 'checkbox "I agree to the terms"', value: "true" },
];

/** The steps after the shop is open, as `[what, tool, args]`. */
export const STEPS = [
  ["Go to the sign-up form", "click", { target: 'link "Sign up"' }],
  ["Sign up", "fill", { fields: SIGN_UP_FIELDS, submit: true }],
  ["Search for mugs", "fill", { fields: [{ target: 'searchbox "Search the shop"', value: "mug" }], submit: true }],
  ["Add the blue mug", "click", { target: 'listitem "Blue mug" >> button "Add to cart"' }],
  ["Open the cart", "click", { target: 'link "Cart (1)"' }],
];

export function assertSignedUp(customer) {
  const received = Object.keys(CUSTOMER).map((name) => [name, customer?.[name]]);
  assert.deepEqual(Object.fromEntries(received), CUSTOMER);
}

export function assertTaskDone(site, shop) {
  assert.equal(shop.customers.length, 1);
  assertSignedUp(shop.customers[0]);
  assert.ok(site.requestsTo("/").some(({ query }) => query.q === "mug"));
  assert.deepEqual(
    shop.customers[0].cart.map(({ name }) => name),
    ["Blue mug"],
  );
}
