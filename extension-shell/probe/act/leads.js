// Where a click on an element would take the browser, as far as the markup says.

/** @import { Operations } from "../operations.js" */
import { elementOf } from "../shared/nodes.js";
import { outwards } from "../shared/tree.js";

/** @type {Operations["leadsTo"]} */
export const leadsTo = ({ node }) => {
  const control = /** @type {any} */ ([...outwards(elementOf(node))].find((it) => it.matches("a[href], area[href], button, input")));
  if (typeof control?.href === "string") return { url: control.href, posts: false };
  if (!control?.form || !["submit", "image"].includes(control.type)) return null;
  /** @param {string} name A field's name can hide any property of its form. */
  const attribute = (name) => control.getAttribute(`form${name}`) ?? Element.prototype.getAttribute.call(control.form, name);
  const target = attribute("target") ?? document.querySelector("base[target]")?.getAttribute("target") ?? "";
  const stays = /^(_self|_top|_parent|)$/i.test(target) || target === window.name || document.querySelector(`iframe[name="${CSS.escape(target)}"]`);
  const url = URL.parse(attribute("action") || location.href, document.baseURI);
  return url && !stays && attribute("method")?.toLowerCase() === "post" ? { url: url.href, posts: true } : null;
};
