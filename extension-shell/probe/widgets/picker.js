// Facts about a picker that the page draws itself: what it offers, and what it shows as chosen.

/** @import { Chip, Operations, OptionFacts } from "../operations.js" */
import { isDisabled } from "../act/aim.js";
import { labelsOf, referredTo } from "../see/facts.js";
import { elementOf, idOf } from "../shared/nodes.js";
import { nextFrame } from "../shared/timing.js";
import { fits, outwards, typingTarget } from "../shared/tree.js";
import {
  TEXT_INPUT, boxesOf, drawnWithin, floats, hasBackground, hasBorder, holds, isDrawn, layersAround, ownText, textIn,
  wrappersOf,
} from "./drawn.js";
import { focusedSearchBox, popupsOf } from "./popups.js";

const OPTION = "[role=option], [role^=menuitem], [role=treeitem]";
const TOGGLE = "[role=radio], [role=checkbox], input[type=radio], input[type=checkbox]";
const ALWAYS_OPEN = "[role=listbox], [role=radiogroup], [role=group], [role=tree], fieldset";
const ICON = "button, [role=button], a, svg, img, i";
const NO_VALUE = "label, legend, select, [aria-live], [role=tooltip]";
const CROSS = /^[×✕✖⨯x]$/i;
const REMOVES = /remove|delete|close|clear|dismiss|deselect/i;
/** As in "+2" or "+ 2 more": chips that there was no room for. */
const OVERFLOW = /^\+ ?(\d+)/;
const MOST_OPTION_CHARS = 2000;
const MOST_TEXTS = 200;
const PAGE_SHARE = 0.8;

/** @param {Element} field A button may have the role of the list that it opens. */
const isAlwaysOpen = (field) => fits(field, ALWAYS_OPEN) && !field.hasAttribute("aria-expanded");

/**
 * Options with no role are told apart by how they are laid out: each is a block of text.
 * @param {Element} list
 * @param {boolean} withToggles
 */
export function optionsIn(list, withToggles = false) {
  const inside = drawnWithin(list);
  const marked = inside.filter((it) => fits(it, OPTION) && isDrawn(it));
  if (marked.length > 0) return marked;
  if (withToggles) {
    const toggles = [...new Set([...inside, ...list.querySelectorAll(TOGGLE)])].filter((it) => fits(it, TOGGLE));
    if (toggles.length > 0 || list.role !== "listbox") return toggles;
  }
  /** @param {Element} element */
  const blockOf = (element) => [...outwards(element)].find((it) => it === list || !/^(inline|contents)$/.test(getComputedStyle(it).display));
  return [...new Set(inside.filter(ownText).flatMap((it) => blockOf(it) ?? []))].filter(isDrawn);
}

/**
 * @param {Element} option
 * @param {Element[]} active
 * @returns {OptionFacts}
 */
function describeOption(option, active) {
  const row = option.closest("[aria-selected], [aria-checked]") ?? option;
  const selected = fits(row, "[aria-selected=true], [aria-checked=true], :checked") || !!option.querySelector(":checked");
  const icons = option.querySelectorAll("svg, img");
  return {
    node: idOf(option),
    value: option.getAttribute("data-value") ?? option.getAttribute("value"),
    text: textIn(option).slice(0, MOST_OPTION_CHARS),
    selected,
    active: active.includes(option),
    disabled: isDisabled(option) || getComputedStyle(option).cursor === "not-allowed",
    link: !!(option.closest("a") ?? option.querySelector("a"))?.getAttribute("href")?.match(/^(?!#|javascript:)./),
    icons: [...icons].filter((icon) => icon.checkVisibility({ opacityProperty: true, visibilityProperty: true })).length,
  };
}

/** @param {Element} element */
const saysRemove = (element) => REMOVES.test(`${element.ariaLabel} ${element.getAttribute("title")}`) || CROSS.test(ownText(element));

/** @param {Element} element */
const isRemover = (element) => CROSS.test(ownText(element)) || (fits(element, "button, a") && saysRemove(element) && REMOVES.test(ownText(element)));

/**
 * The chip that a text is in: a box of its own, that is painted or has a button to remove it.
 * @param {Element} holder
 * @param {Element[]} holders All that hold a text.
 * @param {Element} field
 * @param {Element} frame
 * @returns {Chip | []}
 */
function chipAround(holder, holders, field, frame) {
  const boxes = [];
  for (const outer of outwards(holder)) {
    if (holds(outer, field) || holders.some((other) => other !== holder && holds(outer, other))) break;
    boxes.push(outer);
  }
  const isInside = holds(frame, holder);
  const painted = isInside ? boxes.findLast((box) => hasBackground(box) || hasBorder(box)) : undefined;
  /** @param {Element | undefined} box */
  const besideText = (box) => (box ? drawnWithin(box).filter((it) => !holds(it, holder) && isDrawn(it)) : []);
  const { right } = holder.getBoundingClientRect();
  const remover =
    besideText(boxes.at(-1)).find(saysRemove) ??
    besideText(painted).find((it) => fits(it, ICON) && it.getBoundingClientRect().left >= right - 8);
  return painted || remover ? { text: ownText(holder), remover: remover ? idOf(remover) : null } : [];
}

/**
 * What a hidden `select` holds that the widget was drawn for.
 * @param {Element} field
 * @param {Element} around
 */
function hiddenSelection(field, around) {
  const wrappers = [field, ...wrappersOf(field)].filter((box) => holds(around, box));
  const near = [...around.querySelectorAll("select"), ...wrappers.map((box) => box.previousElementSibling)];
  const select = near.find((it) => it instanceof HTMLSelectElement && it.multiple && (!isDrawn(it) || it.tabIndex < 0));
  return select instanceof HTMLSelectElement ? [...select.selectedOptions].filter((it) => it.value).map((it) => it.label) : null;
}

/**
 * The box that scrolls a list which draws only the options in view.
 * @param {Element[]} options
 * @param {Element} field
 */
function partialScroller(options, field) {
  const [first, last] = [options[0], options.at(-1)];
  if (!first || !last) return undefined;
  const drawnHeight = last.getBoundingClientRect().bottom - first.getBoundingClientRect().top;
  const outers = [...outwards(first)].filter((outer) => outer === field || !holds(outer, field));
  const scroller = outers.find((it) => it.scrollHeight > it.clientHeight + 8 && getComputedStyle(it).overflowY !== "visible");
  const isPartial = scroller && (scroller.scrollHeight > drawnHeight * 1.3 || getComputedStyle(scroller).overflowY === "hidden");
  return isPartial ? scroller : undefined;
}

/** @param {Element} field */
function listsOf(field) {
  const { frame, around } = boxesOf(field);
  const alwaysOpen = isAlwaysOpen(field);
  const lists = alwaysOpen ? [field] : popupsOf(field, frame);
  return { frame, around, alwaysOpen, lists, options: [...new Set(lists.flatMap((list) => optionsIn(list, alwaysOpen)))] };
}

/** @type {Operations["describePicker"]} */
export const describePicker = ({ node }) => {
  const field = elementOf(node);
  const { frame, around, alwaysOpen, lists, options } = listsOf(field);
  const focused = typingTarget();
  const keyTakers = focused ? [focused, ...(holds(frame, focused) ? [frame] : [])] : [];
  const active = keyTakers.flatMap((part) => [part, ...referredTo(part, "aria-activedescendant")]);
  const inputs = [focusedSearchBox(field), ...lists.flatMap((list) => [...(layersAround(list, field).at(-1) ?? list).querySelectorAll("input")])];
  const hasOwnInput = alwaysOpen || fits(field, "input:read-write, textarea:read-write");
  const search = inputs.find((it) => it && it !== field && !hasOwnInput && fits(it, TEXT_INPUT) && fits(it, ":read-write") && isDrawn(it));

  const labels = [...labelsOf(field), ...referredTo(field, "aria-labelledby").filter((label) => !holds(frame, label))];
  /** @param {Element} it */
  const isOtherList = (it) => it.role === "listbox" && (!holds(frame, it) || layersAround(it, field).length > 0);
  /** @param {Element} it */
  const isNoValue = (it) => !holds(it, field) && (lists.includes(it) || labels.includes(it) || isOtherList(it) || fits(it, NO_VALUE));
  const inside = alwaysOpen ? [] : drawnWithin(around, isNoValue);
  const holders = inside.filter((it) => /[\p{L}\p{N}]/u.test(ownText(it)) && !isRemover(it)).slice(0, MOST_TEXTS);
  const framed = holders.filter((it) => holds(frame, it));
  const overflow = framed.length > 1 ? ownText(framed[framed.length - 1]).match(OVERFLOW) : null;
  const chips = holders.filter((it) => !overflow || it !== framed.at(-1)).flatMap((it) => chipAround(it, holders, field, frame));
  const clearer = [...frame.querySelectorAll("*")].findLast((it) => saysRemove(it) && !chips.some(({ remover }) => remover === idOf(it)));

  const selection = alwaysOpen ? null : hiddenSelection(field, around);
  const saysMultiple = (/** @type {Element} */ it) => it.ariaMultiSelectable === "true" || !!it.querySelector("[aria-multiselectable=true]");
  const hasBoxes = options.some((it) => fits(it, "[role$=checkbox], [type=checkbox]") || it.querySelector("[type=checkbox]"));
  const expanded = field.ariaExpanded ?? frame.ariaExpanded;
  const input = search ?? field;
  return {
    drawn: field.checkVisibility(),
    frame: idOf(frame),
    alwaysOpen,
    expanded: expanded ? expanded === "true" : null,
    floats: lists.some((list) => floats(list) || layersAround(list, field).length > 0),
    multiple: selection !== null || hasBoxes || [field, ...lists].some(saysMultiple),
    options: options.map((option) => describeOption(option, active)),
    drawsPart: !!partialScroller(options, field),
    search: search ? idOf(search) : null,
    typed: input instanceof HTMLInputElement || input instanceof HTMLTextAreaElement ? input.value : "",
    shown: framed.map(ownText),
    around: holders.map(ownText),
    chips,
    undrawnChips: Number(overflow?.[1] ?? 0),
    clearer: clearer ? idOf(clearer) : null,
    selection,
  };
};

/** @type {Operations["scrollOptions"]} */
export const scrollOptions = async ({ node, toTop }) => {
  const field = elementOf(node);
  const scroller = partialScroller(listsOf(field).options, field);
  if (!scroller) return false;
  const before = scroller.scrollTop;
  scroller.scrollTo({ top: toTop ? 0 : before + scroller.clientHeight * PAGE_SHARE, behavior: "instant" });
  const moved = scroller.scrollTop !== before;
  // A tab in the background gets no scroll event of its own.
  scroller.dispatchEvent(new Event("scroll"));
  await nextFrame();
  return moved;
};
