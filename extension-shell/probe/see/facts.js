// One element as the worker receives it. crates/page/src/facts.rs reads this format.

/** @import { Fact } from "../operations.js" */
/** @import { Setting } from "./layout.js" */
import { holdsSecret } from "../guard/secrets.js";
import { idOf } from "../shared/nodes.js";
import { fits } from "../shared/tree.js";
import { listening, queryAsUsual } from "./changes.js";
import { isDisabledByClass } from "./disabled.js";
import { drawnText } from "./drawn-lines.js";
import { drawnEditorOf, editContextOf, isTerminal, leavesLinesOut } from "./editors.js";

/** The bits of a fact's flags, in the order of `Flag` in facts.rs. */
export const FLAG = Object.freeze({
  block: 1 << 0,
  inlineBox: 1 << 1,
  undisplayed: 1 << 2,
  invisible: 1 << 3,
  transparent: 1 << 4,
  boxClipped: 1 << 5,
  textClipped: 1 << 6,
  camouflaged: 1 << 7,
  pointer: 1 << 8,
  listening: 1 << 9,
  grabbable: 1 << 10,
  preformatted: 1 << 11,
  scrolls: 1 << 12,
  editable: 1 << 13,
  checked: 1 << 14,
  mixed: 1 << 15,
  selected: 1 << 16,
  disabled: 1 << 17,
  invalid: 1 << 18,
  masked: 1 << 19,
  modal: 1 << 20,
  backdrop: 1 << 21,
  onTop: 1 << 22,
  raised: 1 << 23,
  lowered: 1 << 24,
  struck: 1 << 25,
  code: 1 << 26,
  drawnEditor: 1 << 27,
  partlyDrawn: 1 << 28,
});

const TOLD_ATTRIBUTES = new Set(
  `role alt title type placeholder label name autocomplete required readonly multiple size list open scope inert
  tabindex controls colspan data-testid data-icon aria-label aria-hidden aria-checked aria-selected aria-expanded
  aria-pressed aria-disabled aria-required aria-readonly aria-invalid aria-current aria-level aria-modal aria-busy
  aria-sort aria-valuenow aria-valuetext aria-placeholder aria-haspopup accesskey`.split(/\s+/),
);
const STATE_CLASS = /active|selected|checked|current|completed|done|[eE]rror|invalid|alert|flash|success/;
/** What an editor's input says about the whole editor. */
const EDITOR_ATTRIBUTES = "aria-label aria-required aria-readonly aria-invalid readonly name placeholder".split(" ");
const LIGATURE = /^\s*[a-z][a-z\d_]{2,40}\s*$/;
const UNLIKE_A_PICTURE = FLAG.pointer | FLAG.listening | FLAG.masked | FLAG.camouflaged | FLAG.textClipped;
const MAY_BE_CONTROL = /^(a|button|input|li)$/;
const MAY_HAVE_STATE = /^(button|fieldset|input|meter|object|optgroup|option|output|progress|select|textarea)$|-/;
const OWN_ROOT = `${location.origin}/`;
const MAX_ATTRIBUTE_CHARS = 1000;
const MAX_VALUE_CHARS = 5000;
/** Stands for a value that must not leave the page. */
const MASKED_VALUE = "•";

/**
 * A "show password" button changes the field's type, not what it holds.
 * @type {WeakSet<Element>}
 */
export const passwordFields = new WeakSet();

/**
 * @param {Element} element
 * @param {Setting} setting
 * @param {(Element | string)[]} children
 */
export function factOf(element, setting, children) {
  /** @type {Fact} */
  const fact = { i: idOf(element), t: setting.tag, f: setting.flags, c: undefined, a: undefined };
  if (listening.has(element)) fact.f |= FLAG.listening;
  const closed = fact.t === "details" && element instanceof HTMLDetailsElement && !element.open;
  const content = children.map((child) => (typeof child === "string" ? asDrawn(child, setting, closed) : idOf(child)));
  const { before, after } = setting;
  if (before || after) fact.c = [...(before ? [before] : []), ...content, ...(after ? [after] : [])];
  else if (content.length > 0) fact.c = content;
  if (setting.attributes.length > 0) addAttributes(fact, element, setting.attributes, children.length <= 1 || isPaddedIcon(children));
  const [only] = children;
  const mayBeLigature = children.length === 1 && typeof only === "string" && LIGATURE.test(only) && !(fact.f & UNLIKE_A_PICTURE);
  if (mayBeLigature && /icon|symbols/i.test(setting.style?.fontFamily.split(",")[0] ?? "") && !fits(element, "a, button, [role]")) {
    describeLigature(fact, only.trim());
  }
  if (!setting.isEditorInput && MAY_HAVE_STATE.test(fact.t)) addControlState(fact, element, setting);
  if (fact.f & FLAG.invalid || fact.a?.some(([name, value]) => name === "aria-invalid" && value === "true")) {
    fact.d = ["aria-errormessage", "aria-describedby"].flatMap((name) => referredTo(element, name).map(idOf));
  }
  if (setting.flags & FLAG.editable) addEditorState(fact, element);
  if (setting.nearDisabledClass && (MAY_BE_CONTROL.test(fact.t) || fact.f & FLAG.listening || element.hasAttribute("role"))) {
    if (isDisabledByClass(element)) fact.f |= FLAG.disabled;
  }
  return fact;
}

/**
 * Whether there is nothing but one picture, with white space around it.
 * @param {(Element | string)[]} children
 */
function isPaddedIcon(children) {
  if (children.length > 3) return false;
  const drawn = children.filter((child) => typeof child !== "string" || /\S/.test(child));
  return drawn.length === 1 && typeof drawn[0] !== "string" && /^(svg|i|img)$/.test(drawn[0].localName);
}

/**
 * @param {Fact} fact
 * @param {Element} element
 */
function addEditorState(fact, element) {
  const editor = drawnEditorOf(element);
  if (passwordFields.has(element) || holdsSecret(element)) fact.f |= FLAG.masked;
  /** @param {string} text */
  const hold = (text) => text && (fact.v = fact.f & FLAG.masked ? MASKED_VALUE : text.slice(0, MAX_VALUE_CHARS).toWellFormed());
  if (!editor) {
    if (leavesLinesOut(element)) fact.f |= FLAG.partlyDrawn;
    if (!element.textContent) hold(editContextOf(element)?.text ?? "");
    return;
  }
  const { input } = editor;
  const taken = EDITOR_ATTRIBUTES.filter((name) => input.hasAttribute(name));
  fact.a = (fact.a ?? []).filter(([name]) => name !== "role" && !taken.includes(name));
  for (const name of taken) fact.a.push([name, (input.getAttribute(name) ?? "").slice(0, MAX_ATTRIBUTE_CHARS).toWellFormed()]);
  fact.l = labelsOf(input).map(idOf);
  if (input.hasAttribute("aria-labelledby")) fact.b = referredTo(input, "aria-labelledby").map(idOf);
  if (fits(input, ":disabled")) fact.f |= FLAG.disabled;
  const isOnCanvas = editor.lines.querySelector("canvas") !== null;
  const { text, isPartial } = isTerminal(editor) && !isOnCanvas ? { text: "", isPartial: false } : drawnText(editor);
  const lacksText = isPartial || text.length > MAX_VALUE_CHARS || (isOnCanvas && !text);
  fact.f |= FLAG.drawnEditor | (lacksText ? FLAG.partlyDrawn : 0);
  if (isTerminal(editor)) fact.a.push(["aria-multiline", "false"]);
  else hold(text);
}

/**
 * An icon font draws a word such as `check_circle` as one picture.
 * @param {Fact} fact
 * @param {string} word
 */
function describeLigature(fact, word) {
  delete fact.c;
  fact.a = [...(fact.a ?? []), ["data-icon", word]];
  if (!fact.a.some(([name]) => name === "aria-hidden" || name === "aria-label")) fact.a.push(["role", "img"], ["aria-label", word]);
}

/**
 * @param {string} written
 * @param {Setting} setting
 * @param {boolean} folded Bare text in a closed `details` has no element whose style could say so.
 */
function asDrawn(written, { flags, textCase, keepsOnlyBreaks }, folded) {
  if (folded) return "";
  if (flags & FLAG.masked) return MASKED_VALUE;
  if (written === " ") return written;
  let text = inCase(written, textCase);
  if (flags & FLAG.code) text = text.replaceAll("\u00a0", " ");
  if (keepsOnlyBreaks) text = text.replace(/[ \t]*\n[ \t]*/g, "\n").replace(/[ \t]+/g, " ");
  // Half of a surrogate pair is not valid in Rust.
  return (flags & FLAG.preformatted ? text : text.replace(/[ \t\n\r\f]+/g, " ")).toWellFormed();
}

/**
 * @param {string} text
 * @param {string | undefined} transform
 */
function inCase(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize"
    ? text.replace(/(?<![\p{L}\p{N}'’])\p{Ll}/gu, (first) => first.toUpperCase())
    : text;
}

/**
 * @param {Fact} fact
 * @param {Element} element
 * @param {[string, string][]} attributes
 * @param {boolean} mayBeIcon
 */
function addAttributes(fact, element, attributes, mayBeIcon) {
  /** @param {string} name @param {string} value */
  const tell = (name, value) => (fact.a ??= []).push([name, value.slice(0, MAX_ATTRIBUTE_CHARS).toWellFormed()]);
  for (const [name, value] of attributes) {
    if (TOLD_ATTRIBUTES.has(name)) tell(name, value);
    else if (name === "lang" && fact.t === "html") tell(name, value);
    else if (name === "id" && (mayBeIcon || /^(a|button|select|iframe)$/.test(fact.t))) tell(name, value);
    else if (name === "class" && (mayBeIcon || STATE_CLASS.test(value))) tell(name, value.slice(0, 200));
    // Only to know a button again after a redesign, as is the next.
    else if (name === "class" && fact.t === "button") tell("plain-class", value.slice(0, 200));
    else if (name === "action" && fact.t === "form") tell(name, value.split(/[?#;]/, 1)[0]);
    else if (name === "href" || name === "xlink:href") tell("href", addressFromHere(element, value));
    else if (name === "src" && !value.startsWith("data:")) tell(name, value.slice(-100));
    else if (name === "value" && fact.t === "option") tell(name, value);
    else if (/^on(click|dblclick|mousedown|pointerdown)$/.test(name)) fact.f |= FLAG.listening;
    else if (name === "draggable" && value === "true") fact.f |= FLAG.grabbable;
    else if (name === "aria-labelledby") fact.b = referredTo(element, name).map(idOf);
    else if (name === "form") fact.m = referredTo(element, name).map(idOf)[0];
    else if (name === "aria-activedescendant") fact.e = referredTo(element, name).map(idOf)[0];
    else if (name === "aria-controls" || name === "aria-owns")
      (fact.o ??= []).push(...referredTo(element, name).map(idOf));
  }
}

/** @type {Map<string, string>} By how they are written, for one walk. */
const addresses = new Map();

/**
 * A link's address, without the origin when that is this document's.
 * @param {Element} element
 * @param {string} written
 */
function addressFromHere(element, written) {
  if (written.startsWith("#") || !(element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement)) return written;
  let address = addresses.get(written);
  if (address === undefined) {
    if (addresses.size === 0) queueMicrotask(() => addresses.clear());
    const { href } = element;
    addresses.set(written, (address = href.startsWith(OWN_ROOT) ? href.slice(OWN_ROOT.length - 1) : href));
  }
  return address;
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
export function referredTo(element, attribute) {
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => /** @type {Document | ShadowRoot} */ (element.getRootNode()).getElementById(id) ?? []);
}

/**
 * Each control's labels, worked out once for a walk: `labels` searches the whole document for every control.
 * @type {Map<Element, Element[]> | null}
 */
let labelsByControl = null;

/** @param {Element} element */
export function labelsOf(element) {
  if (!("labels" in element) && !element.localName.includes("-")) return [];
  if (!labelsByControl) {
    const labels = /** @type {HTMLLabelElement[]} */ (queryAsUsual("label"));
    labelsByControl = /** @type {Map<Element, Element[]>} */ (Map.groupBy(labels, (label) => label.control));
    queueMicrotask(() => (labelsByControl = null));
  }
  // A walk may meet a shadow root after the table was made.
  const inShadow = element.getRootNode() instanceof ShadowRoot;
  const control = /** @type {HTMLInputElement} */ (element);
  return [...((inShadow ? control.labels : labelsByControl.get(element)) ?? [])];
}

/**
 * @param {Fact} fact
 * @param {Element} element
 * @param {Setting} setting
 */
function addControlState(fact, element, { style }) {
  const labels = labelsOf(element);
  if (labels.length > 0) fact.l = labels.map(idOf);
  if ("disabled" in element && fits(element, ":disabled")) fact.f |= FLAG.disabled;
  if ("validity" in element && fits(element, ":user-invalid")) fact.f |= FLAG.invalid;
  if (element instanceof HTMLOptionElement && element.selected) fact.f |= FLAG.selected;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) fact.v = String(element.value);
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return;

  let { value } = element;
  if (element instanceof HTMLInputElement) {
    if (element.type === "hidden") return;
    if (element.checked) fact.f |= FLAG.checked;
    if (element.indeterminate) fact.f |= FLAG.mixed;
    if (element.files) value = [...element.files].map(({ name }) => name).join(", ");
    if (element.type === "password") passwordFields.add(element);
  }
  if (passwordFields.has(element) || holdsSecret(element) || (style && drawsDots(style))) fact.f |= FLAG.masked;
  if (value) fact.v = fact.f & FLAG.masked ? MASKED_VALUE : value.slice(0, MAX_VALUE_CHARS).toWellFormed();
}

/** @param {Pick<CSSStyleDeclaration, "getPropertyValue">} style */
export function drawsDots(style) {
  return /disc|circle|square/.test(style.getPropertyValue("-webkit-text-security"));
}
