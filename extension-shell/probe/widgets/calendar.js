// Facts about the calendar that a date field opens.

/** @import { Operations } from "../operations.js" */
import { isDisabled } from "../act/aim.js";
import { elementOf, idOf } from "../shared/nodes.js";
import { fits } from "../shared/tree.js";
import { boxesOf, drawnWithin, holds, isDrawn, ownText } from "./drawn.js";
import { popupsOf } from "./popups.js";

const SHORTEST_MONTH = 28;
const LARGEST_ARROW_PX = 64;

/**
 * The days of the first month that is drawn whole. Those of its neighbours may stand before and after.
 * @param {Element[]} inside
 */
function daysAmong(inside) {
  /** @type {Element[]} */
  let days = [];
  for (const cell of inside.filter((it) => /^\d\d?$/.test(ownText(it)))) {
    const number = Number(ownText(cell));
    // The number of a week may stand between two days.
    if (number === days.length + 1) days.push(cell);
    else if (number === 1 && days.length >= SHORTEST_MONTH) break;
    else if (number === 1) days = [cell];
  }
  return days.length >= SHORTEST_MONTH ? days : [];
}

/** @param {string} heading The month that it names, from 1, in the page's language, the browser's or English. */
function monthIn(heading) {
  const languages = [document.documentElement.lang, navigator.language, "en"].filter((tag) => /^[a-z]{2,3}(-[a-z]{2})?$/i.test(tag));
  const names = languages.flatMap((language) =>
    /** @type {const} */ (["long", "short"]).flatMap((month) => {
      const format = new Intl.DateTimeFormat(language, { month, calendar: "gregory" });
      return Array.from({ length: 12 }, (_, at) => ({ month: at + 1, name: format.format(new Date(2000, at)).replace(".", "") }));
    }),
  );
  const named = names.filter(({ name }) => heading.toLowerCase().includes(name.toLowerCase()));
  return named.sort((one, other) => other.name.length - one.name.length)[0]?.month;
}

/** @param {Element} element */
function headingText(element) {
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? "";
  return element instanceof HTMLInputElement ? element.value : element.closest("select") ? "" : ownText(element);
}

/** @param {Element} element */
function isArrow(element) {
  const { width, height } = element.getBoundingClientRect();
  const isPressed = fits(element, "button, a, [role=button]") || getComputedStyle(element).cursor === "pointer";
  const text = drawnWithin(element).map(headingText).join("");
  return isPressed && Math.max(width, height) < LARGEST_ARROW_PX && isDrawn(element) && !/\d/.test(text) && !monthIn(text);
}

/** @type {Operations["describeCalendar"]} */
export const describeCalendar = ({ node }) => {
  const field = elementOf(node);
  for (const popup of popupsOf(field, boxesOf(field).frame)) {
    const inside = drawnWithin(popup);
    const days = daysAmong(inside);
    if (days.length === 0) continue;
    const { top } = days[0].getBoundingClientRect();
    const above = inside.filter((it) => it.getBoundingClientRect().bottom <= top);
    const texts = above.map(headingText);
    const month = texts.map((text) => text && monthIn(text)).find(Boolean);
    const year = texts.join(" ").match(/(?<!\d)\d{4}(?!\d)/)?.[0];
    if (!month || !year) continue;
    const arrows = above.filter(isArrow).filter((it, _, all) => !all.some((outer) => outer !== it && holds(outer, it)));
    const yearInput = above.find((it) => it instanceof HTMLInputElement && it.value === year && !it.disabled && !it.readOnly);
    return {
      year: Number(year),
      month,
      days: days.map((day) => ({ node: idOf(day), disabled: isDisabled(day) || getComputedStyle(day).cursor === "not-allowed" })),
      arrows: arrows.sort((one, other) => one.getBoundingClientRect().x - other.getBoundingClientRect().x).map(idOf),
      yearInput: yearInput ? idOf(yearInput) : null,
    };
  }
  return null;
};
