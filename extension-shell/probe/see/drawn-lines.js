// The text of an editor that draws its own lines. They are placed by coordinates, in any order, among cursors,
// highlights and line numbers.

/** @import { DrawnEditor } from "./editors.js" */
import { outwards } from "../shared/tree.js";

/** @typedef {{ text: string, area: DOMRect, inLines: boolean }} Piece */

const THINNEST_LINE_PX = 6;
/** Anything higher that holds no text is a layer, and no empty line. In font sizes. */
const TALLEST_LINE = 2.5;
/** More room than this beyond the drawn lines is not padding. In lines. */
const PADDING_LINES = 2;

/**
 * @param {DrawnEditor} editor
 * @returns {{ text: string, isPartial: boolean }}
 */
export function drawnText(editor) {
  const pieces = piecesOf(editor);
  const { width } = editor.box.getBoundingClientRect();
  /** @param {Piece} piece */
  const isWide = ({ area }) => area.width >= width / 3;
  /** @param {Piece} piece */
  const mayBeNumber = (piece) => /^\s*\d+\s*$/.test(piece.text) && !isWide(piece);
  const own = pieces.filter((piece) => piece.inLines && !mayBeNumber(piece));
  const [written, empty] = [own.filter(({ text }) => text.trim()), own.filter((it) => !it.text.trim() && isWide(it))];
  const lefts = (/** @type {Piece[]} */ some) => some.map(({ area }) => area.left);
  const margin = written.length > 0 ? Math.min(...lefts(written)) : Math.max(...lefts(empty));
  const numbers = pieces.filter((piece) => mayBeNumber(piece) && piece.area.left < margin - 1);
  written.push(...pieces.filter((piece) => piece.inLines && mayBeNumber(piece) && !numbers.includes(piece)));

  /** @type {Piece[]} */
  const rows = [];
  for (const piece of [...written.sort((a, b) => a.area.left - b.area.left), ...empty]) {
    const row = rows.find((other) => isBeside(piece, other));
    if (!row) rows.push({ ...piece });
    else if (piece.text.trim() || !row.text) row.text += piece.text;
  }
  rows.sort((a, b) => a.area.top - b.area.top);
  const rowNumbers = rows.map((row) => Number(numbers.find((number) => isBeside(number, row))?.text ?? NaN));
  const counted = rowNumbers.filter((number) => !Number.isNaN(number));
  const steps = counted.slice(1).map((number, place) => number - counted[place]);
  // Where each line has its number, a row without one carries on the line above.
  const numbersAll = counted.length === 1 || (steps.includes(1) && steps.every((step) => step > 0));
  /** @type {(row: Piece, place: number) => string} */
  const joined = ({ text }, place) => (place === 0 ? text : numbersAll && Number.isNaN(rowNumbers[place]) ? text.trimStart() : `\n${text}`);
  const isFolded = numbersAll && steps.some((step) => step > 1);
  return { text: rows.map(joined).join("").trimEnd(), isPartial: isFolded || hasRoomBeyond(editor, rows) };
}

/**
 * @param {Piece} piece
 * @param {Piece} row
 */
function isBeside({ area }, row) {
  const middle = area.top + Math.min(area.height, row.area.height) / 2;
  return middle >= row.area.top && middle < row.area.bottom;
}

/**
 * The innermost blocks of the editor that are drawn.
 * @param {DrawnEditor} editor
 */
function piecesOf({ box, input, lines }) {
  const tallest = parseFloat(getComputedStyle(lines).fontSize) * TALLEST_LINE;
  /** @param {Element} element */
  const isBlock = (element) => element.localName !== "br" && !/^(inline|contents|none)/.test(getComputedStyle(element).display);
  /** @type {Piece[]} */
  const pieces = [];
  /** @type {Element[]} */
  const waiting = [box];
  for (let element = waiting.pop(); element; element = waiting.pop()) {
    if (element === input || element.matches("textarea, style, script") || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    const text = element.textContent.replace(/[\u200b\u200c\ufeff]/g, "").replaceAll("\u00a0", " ");
    const area = element.getBoundingClientRect();
    const holdsLines = element.contains(input) || (element !== lines && element.contains(lines));
    const isPiece = !holdsLines && (text.trim() ? ![...element.children].some(isBlock) : area.height < tallest);
    if (!isPiece) waiting.push(...element.children);
    else if (area.height >= THINNEST_LINE_PX) pieces.push({ text, area, inLines: lines.contains(element) });
  }
  return pieces;
}

/**
 * Whether the editor scrolls on past its first or last drawn row.
 * @param {DrawnEditor} editor
 * @param {Piece[]} rows
 */
function hasRoomBeyond({ box, lines }, rows) {
  if (rows.length === 0) return false;
  const [first, last] = [rows[0].area, rows[rows.length - 1].area];
  const around = [...outwards(lines)];
  const layers = [...around.slice(0, around.indexOf(box)), ...lines.children].map((layer) => layer.getBoundingClientRect());
  const padding = PADDING_LINES * Math.min(first.height, last.height);
  const { top, bottom } = box.getBoundingClientRect();
  const goesOnAbove = first.top <= top + padding && layers.some((layer) => layer.top < first.top - padding);
  return goesOnAbove || (last.bottom >= bottom - THINNEST_LINE_PX && layers.some((layer) => layer.bottom > last.bottom + padding));
}
