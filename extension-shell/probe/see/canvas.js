// What a page offers in place of the text that it draws on a canvas.

/** @import { Operations } from "../operations.js" */
import { holdsSecret } from "../guard/secrets.js";
import { elementOf } from "../shared/nodes.js";
import { elementAt, outwards } from "../shared/tree.js";
import { referredTo } from "./facts.js";
import { bytesWithin } from "./reading.js";

/** What editors keep beside their canvas for screen readers. */
const MIRRORS = "textarea, [role=textbox], [role=document], [role=log], [role=list], [role=region], [aria-live]";
const WRAPPER_LEVELS = 3;
/** Less in an editor's input is only what was typed last. */
const LEAST_MIRRORED_CHARS = 20;
const MAX_TEXT_CHARS = 1_000_000;

/**
 * Nothing inside a canvas is laid out, so `innerText` knows of no lines there.
 * @param {Node} node
 * @returns {string}
 */
function linesOf(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  const { display, whiteSpaceCollapse } = getComputedStyle(node);
  if (display === "none" || node.ariaHidden === "true" || holdsSecret(node)) return "";
  if (node instanceof HTMLTextAreaElement) return node.value;
  const parts = [...node.childNodes].map((child) => (child instanceof Text && whiteSpaceCollapse === "collapse" ? child.data.replace(/[ \t\r\n]+/g, " ") : linesOf(child)));
  const text = parts.join("").replace(/(^|\n) (?=\n|$)/g, "");
  return node.localName === "br" || (!display.startsWith("inline") && !text.endsWith("\n")) ? `${text}\n` : text;
}

/** @param {Element} element */
function areaOf(element) {
  const { width, height } = element.getBoundingClientRect();
  return width * height;
}

/** @type {Operations["describeCanvas"]} */
export const describeCanvas = ({ node }) => {
  const canvas = elementOf(node);
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const wrappers = [...outwards(canvas)].slice(1, 1 + WRAPPER_LEVELS).filter((it) => areaOf(it) <= 2 * areaOf(canvas));
  const beside = [...((wrappers.at(-1) ?? canvas.parentElement)?.querySelectorAll(MIRRORS) ?? [])];
  const isOutOfSight = (/** @type {Element} */ it) => areaOf(it) < 100 || !it.checkVisibility({ opacityProperty: true }) || it.getBoundingClientRect().right < 0;
  const mirrors = beside.filter((it) => it.checkVisibility() && (isOutOfSight(it) || wrappers.length > 0) && !it.contains(canvas));
  const named = ["aria-describedby", "aria-details", "aria-owns"].flatMap((name) => referredTo(canvas, name));
  const mirrored = mirrors.map(linesOf).filter((text) => text.trim().length >= LEAST_MIRRORED_CHARS);
  const own = [...canvas.childNodes].map(linesOf).join("");
  const hit = elementAt({ x: x + width / 2, y: y + height / 2 });
  return {
    area: { x, y, width, height },
    share: (Math.min(width, innerWidth) * Math.min(height, innerHeight)) / (innerWidth * innerHeight) || 0,
    isCovered: !!hit && hit !== canvas && !!hit.textContent?.trim(),
    texts: [own, ...named.map(linesOf), ...mirrored].map((text) => text.slice(0, MAX_TEXT_CHARS).replace(/^\s*\n/, "").trimEnd()),
  };
};

/** @type {Operations["textAlternatives"]} */
export const textAlternatives = () =>
  [...document.querySelectorAll("link")].filter((it) => it.relList.contains("alternate") && /^text\/(plain|markdown|csv)/i.test(it.type)).map((it) => it.href);

/**
 * A page of HTML in answer is a sign-in or an error.
 * @type {Operations["fetchText"]}
 */
export const fetchText = async ({ url, mayLeaveSite, maxBytes }) => {
  try {
    const response = await fetch(url, { mode: mayLeaveSite ? "cors" : "same-origin", cache: "no-store" });
    if (!response.ok || !response.body || !/^text\/(?!html)/i.test(response.headers.get("content-type") ?? "")) return null;
    const content = await bytesWithin(response.body, maxBytes);
    return content && (await content.text());
  } catch {
    return null;
  }
};
