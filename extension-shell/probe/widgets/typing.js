// What becomes of text after it was typed into a field.

/** @import { Operations } from "../operations.js" */
import { announceEdit, focus } from "../act/fields.js";
import { listUnfinished } from "../act/settle.js";
import { elementOf } from "../shared/nodes.js";
import { fits, typingTarget } from "../shared/tree.js";
import { announceFocus } from "../synthetic/focus.js";
import { TEXT_INPUT, boxesOf, drawnWithin, ownText, wrappersOf } from "./drawn.js";
import { optionsIn } from "./picker.js";
import { anythingWasTouched, pageHasChanged, popupsOf, watchField } from "./popups.js";

/** A popup with this many bare numbers picks a date or a time. */
const NUMBERS_OF_A_CLOCK = 12;
const MOST_CHARS_BESIDE = 500;

/** @type {Operations["startTyping"]} */
export const startTyping = ({ node }) => {
  watchField({ node });
  return focus({ node, select: true });
};

/**
 * Pages take up a value when the focus leaves its field. Answers whether nothing has the focus then.
 * @type {Operations["leaveField"]}
 */
export const leaveField = ({ node }) => {
  const field = elementOf(node);
  if (typingTarget() !== field) return false;
  field.blur();
  announceFocus();
  return !typingTarget();
};

/**
 * A list of suggestions says that it is one, or repeats what was typed. A calendar or a hint does neither.
 * @param {HTMLElement} field
 */
function showsSuggestions(field) {
  const start = /** @type {HTMLInputElement} */ (field).value.toLowerCase().match(/[\p{L}\p{N}]+/u)?.[0] ?? "";
  /** @param {Element} option */
  const suggests = (option) => option.role === "option" || (start !== "" && option.textContent.toLowerCase().includes(start));
  const options = popupsOf(field, boxesOf(field).frame).flatMap((popup) => optionsIn(popup));
  return options.some(suggests) && options.filter((option) => /^\s*\d\d?\s*$/.test(option.textContent)).length < NUMBERS_OF_A_CLOCK;
}

/** @type {Operations["finishTyping"]} */
export const finishTyping = ({ node, watchForList, mayWait, then }) => {
  const field = elementOf(node);
  const unfinished = watchForList && mayWait ? listUnfinished() : null;
  if (unfinished && Object.values(unfinished).includes(true)) return "pageIsBusy";
  if (watchForList && anythingWasTouched() && showsSuggestions(field)) return "listOpened";
  if (then === "announce") announceEdit(field, "change");
  return then === "leave" && leaveField({ node }) ? "left" : "stayed";
};

/** @type {Operations["textBeside"]} */
export const textBeside = ({ node }) => {
  const field = elementOf(node);
  const inside = drawnWithin(wrappersOf(field).slice(0, 3).at(-1) ?? field.parentElement ?? field);
  const place = inside.indexOf(field);
  const boxes = inside.slice(place + 1).filter((it) => fits(it, `${TEXT_INPUT}, [type=password][maxlength="1"]`));
  return {
    before: inside.slice(0, Math.max(place, 0)).map(ownText).join(" ").slice(-MOST_CHARS_BESIDE),
    following: boxes.map((box) => /** @type {HTMLInputElement} */ (box).value).join("").slice(0, MOST_CHARS_BESIDE),
    pageChanged: pageHasChanged(),
  };
};
