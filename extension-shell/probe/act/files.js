// Giving files to a page. An extension from a store may not name local paths, so the bytes come in pieces.

/** @import { Operations } from "../operations.js" */
import { NodeGone, elementOf } from "../shared/nodes.js";
import { madeByPage } from "../shared/page-world.js";
import { elementAt } from "../shared/tree.js";
import { announceEdit } from "./fields.js";

/** @type {{ name: string, mime: string, pieces: Blob[] }[]} */
let offeredFiles = [];
/** @type {HTMLInputElement | undefined} It may be outside the document. */
let chooserInput;

/** @type {Operations["offerFiles"]} */
export const offerFiles = ({ files }) => void (offeredFiles = files.map((file) => ({ ...file, pieces: [] })));

/**
 * A blob leaves the page's memory at once, so the file is never there twice.
 * @type {Operations["addFilePiece"]}
 */
export const addFilePiece = ({ file, base64 }) => void offeredFiles[file].pieces.push(new Blob([Uint8Array.fromBase64(base64)]));

/** @param {HTMLInputElement} input */
export function holdChooser(input) {
  chooserInput = input;
}

/**
 * Answers whether the element is, labels or wraps one file input.
 * @type {Operations["findFileInput"]}
 */
export const findFileInput = ({ node }) => {
  const element = elementOf(node);
  const inner = element.querySelectorAll("input[type=file]");
  const candidates = [element, element.closest("label")?.control, inner.length === 1 ? inner[0] : null];
  chooserInput = /** @type {HTMLInputElement | undefined} */ (candidates.find((it) => it?.matches("input[type=file]")));
  return !!chooserInput;
};

/** @type {Operations["describeFileInput"]} */
export const describeFileInput = () => ({ multiple: chooserInput?.multiple ?? false, disabled: chooserInput?.matches(":disabled") ?? false });

function takeOfferedFiles() {
  const transfer = new DataTransfer();
  for (const { name, mime, pieces } of offeredFiles.splice(0)) transfer.items.add(new File(pieces, name, { type: mime }));
  return transfer;
}

/** @type {Operations["giveFiles"]} */
export const giveFiles = () => {
  if (!chooserInput) throw new NodeGone();
  chooserInput.files = takeOfferedFiles().files;
  announceEdit(chooserInput, "input", "change");
  chooserInput = undefined;
};

/**
 * Answers whether the page took the drop.
 * @type {Operations["dropFiles"]}
 */
export const dropFiles = ({ point }) => {
  const zone = elementAt(point);
  const init = { bubbles: true, cancelable: true, composed: true, clientX: point.x, clientY: point.y };
  const offered = takeOfferedFiles();
  const dataTransfer = madeByPage("transfer", offered.files) ?? offered;
  /** @param {string} type */
  const taken = (type) => !!zone && !zone.dispatchEvent(new DragEvent(type, { ...init, dataTransfer }));
  taken("dragenter");
  const accepted = taken("dragover");
  return taken("drop") || accepted;
};
