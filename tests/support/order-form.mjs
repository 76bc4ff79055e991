// A shop whose server knows of every order, so that tests judge by what was really ordered.
// Its button has a name that no guard asks about, so no question stands in for the refusal that a test is about.

const FORM = `<title>Shop</title><label>Item <input value="mug"></label>
<button onclick="fetch('/order?item=' + document.querySelector('input').value)">Take it</button>`;

export const PLACE_ORDER = { target: 'button "Take it"' };

/** Gives `{url, orders}`. */
export function orderForm(site, host) {
  site.route("/order", () => "Thanks");
  const orders = () => site.requestsTo("/order").filter((order) => order.host === host).map((order) => order.query.item);
  return { url: site.page(FORM, { host }), orders };
}
