// Giving files to a page. An extension from a store may not name local paths, so the bytes come in pieces.

/** @type {{ name: string, mime: string, pieces: Uint8Array<ArrayBuffer>[] }[]} */
let offeredFiles = [];
/** @type {HTMLInputElement | undefined} It may be outside the document. */
let chooserInput;

/** @param {{ files: { name: string, mime: string }[] }} args */
methods.offerFiles = ({ files }) => void (offeredFiles = files.map((file) => ({ ...file, pieces: [] })));

/** @param {{ file: number, base64: string }} args */
methods.addFilePiece = ({ file, base64 }) => void offeredFiles[file].pieces.push(Uint8Array.fromBase64(base64));

/** @param {HTMLInputElement} input */
methods.holdChooser = (input) => void (chooserInput = input);

/** @param {{ node: number }} args Answers whether the element is, labels or wraps one file input. */
methods.findFileInput = ({ node }) => {
  const element = elementOf(node);
  const inner = element.querySelectorAll("input[type=file]");
  const candidates = [element, element.closest("label")?.control, inner.length === 1 ? inner[0] : null];
  chooserInput = /** @type {HTMLInputElement | undefined} */ (candidates.find((it) => it?.matches("input[type=file]")));
  return !!chooserInput;
};

methods.describeFileInput = () => ({ multiple: chooserInput?.multiple ?? false, disabled: chooserInput?.matches(":disabled") ?? false });

function takeOfferedFiles() {
  const transfer = new DataTransfer();
  for (const { name, mime, pieces } of offeredFiles.splice(0)) transfer.items.add(new File(pieces, name, { type: mime }));
  return transfer;
}

methods.giveFiles = () => {
  if (!chooserInput) throw new NodeGone();
  chooserInput.files = takeOfferedFiles().files;
  announceEdit(chooserInput, "input", "change");
  chooserInput = undefined;
};

/** @param {{ point: AimPoint }} args Answers whether the page took the drop. */
methods.dropFiles = ({ point }) => {
  const zone = elementAt(point);
  const init = { bubbles: true, cancelable: true, composed: true, clientX: point.x, clientY: point.y };
  const offered = takeOfferedFiles();
  const dataTransfer = madeByPage("transfer", offered.files) ?? offered;
  /** @param {string} type */
  const taken = (type) => !!zone && !zone.dispatchEvent(new DragEvent(type, { ...init, dataTransfer }));
  taken("dragenter");
  const welcome = taken("dragover");
  return taken("drop") || welcome;
};
