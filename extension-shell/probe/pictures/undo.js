// What puts the page back once its picture is taken.

/** @type {(() => void)[]} */
export const undoAfterCapture = [];
