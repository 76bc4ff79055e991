// The probe's entry point. The probe collects facts and performs primitives; Rust judges them.
// No other module adds a listener as it loads, so the order of imports does not matter.

/** @import { Operations } from "./operations.js" */
import { elementUnder, isBehindLayer, pointInFrame, pointInParent } from "./act/aim.js";
import { dropPoint, listItems } from "./act/drop.js";
import { copyScreen, copySelected, describeEditor, pasteText } from "./act/editor.js";
import {
  describeField, describeSettledField, dropDownOf, findFocus, focus, formOf, selectOptions, setValue, submitForm, tryValue,
} from "./act/fields.js";
import {
  addFilePiece, describeFileInput, dropFiles, findFileInput, giveFiles, holdChooser, offerFiles,
} from "./act/files.js";
import { keyPlace } from "./act/key-place.js";
import { leadsTo } from "./act/leads.js";
import { callPageTool, listPageTools } from "./act/page-tools.js";
import { aim, aimAtOffset, endPress, guardPress, landingSoFar, resumePress, withholdClick } from "./act/press.js";
import { scrollAtRest, scrollByScript, scrollSurvey, scrollToPosition, watchScroll } from "./act/scroll.js";
import { beginAction, listUnfinished, paintedAndIdle, settled, watchForDownloads } from "./act/settle.js";
import { checkAccessibility, concludeAccessibility } from "./audit/accessibility.js";
import { hasLibrary } from "./audit/libraries.js";
import { readVitals, watchVitals } from "./audit/performance.js";
import { readStorage, writeStorage } from "./act/storage.js";
import { acceptDriver } from "./dom-driver/connection.js";
import {
  flushLog, keepAnswer, moveInHistory, nextPaint, readOrigin, readTitle, runScript, stopLoading,
} from "./dom-driver/document.js";
import { frameHolders, placeInParent } from "./dom-driver/frames.js";
import { watchBarPresses } from "./guard/bar-presses.js";
import { hideIndicator, listenForIndications, showsBar } from "./guard/indicator.js";
import { fieldValues, guardSecret, keepValue } from "./guard/secrets.js";
import { watchTopLayer } from "./guard/top-layer.js";
import { measure, prepareForPicture, restorePage, revealForPicture } from "./pictures/prepare.js";
import { beginScrolling, movablePanes, pinOnce, scrollToScreen, surveyPanes } from "./pictures/scrolling.js";
import { describeCanvas, fetchText, textAlternatives } from "./see/canvas.js";
import { isLarge, listListeners, see } from "./see/capture.js";
import { noteListener } from "./see/changes.js";
import { describeElements, firstMatches, inspectElement, matching } from "./see/elements.js";
import { awaitList, beginListScroll, measureList, scrollList } from "./see/list-scrolling.js";
import { contentType, fetchFile, readingDetails, selectedText } from "./see/reading.js";
import { saveRefs, savedRefs } from "./see/refs.js";
import { fetchSourceMap, findSourceMap } from "./see/source-maps.js";
import { holdsUnsentInput, watchEdits } from "./see/unsent-input.js";
import { IS_CONTENT_SCRIPT, hasExtensionApis } from "./shared/environment.js";
import { answerAsJson } from "./shared/json.js";
import { NodeGone, elementOf, idOf } from "./shared/nodes.js";
import { nextFrame } from "./shared/timing.js";
import { cancelDrag, sendDrag } from "./synthetic/drag.js";
import { continueTab } from "./synthetic/focus.js";
import { sendKeys } from "./synthetic/keys.js";
import { sendMouse } from "./synthetic/pointer.js";
import { awaitInputs, endInputs, watchInputs } from "./teach/inputs.js";
import { describeCalendar } from "./widgets/calendar.js";
import { describePicker, scrollOptions } from "./widgets/picker.js";
import { watchField } from "./widgets/popups.js";
import { finishTyping, leaveField, startTyping, textBeside } from "./widgets/typing.js";

/**
 * What the worker may call. `crates/core/src/probe` declares each one, and `operations.d.ts` is generated from there.
 * @type {Operations}
 */
const operations = {
  contentType, describeElements, fetchFile, firstMatches, holdsUnsentInput, inspectElement, isLarge, listListeners,
  matching, readingDetails, saveRefs, savedRefs, see, selectedText,

  awaitList, beginListScroll, describeCanvas, fetchText, measureList, scrollList, textAlternatives,

  addFilePiece, aim, beginAction, describeField, describeSettledField, describeFileInput, dropDownOf,
  dropFiles, elementUnder, endPress, findFileInput, findFocus, focus, formOf, giveFiles, guardPress, isBehindLayer,
  listUnfinished, nextFrame, offerFiles, paintedAndIdle, pointInParent, scrollAtRest, scrollByScript,
  scrollSurvey, scrollToPosition, selectOptions, setValue, settled, submitForm, tryValue, watchScroll,

  describeCalendar, describePicker, finishTyping, leaveField, scrollOptions, startTyping, textBeside, watchField,

  copyScreen, copySelected, describeEditor, keyPlace, pasteText,
  aimAtOffset, dropPoint, landingSoFar, leadsTo, listItems, pointInFrame, resumePress,

  beginScrolling, measure, movablePanes, pinOnce, prepareForPicture, restorePage, revealForPicture, scrollToScreen,
  surveyPanes,

  fieldValues, guardSecret, hideIndicator, keepValue, showsBar,

  callPageTool, checkAccessibility, concludeAccessibility, hasLibrary, listPageTools, readVitals, watchVitals,

  fetchSourceMap, findSourceMap, readStorage, writeStorage,

  awaitInputs, endInputs, watchInputs,

  cancelDrag, continueTab, sendDrag, sendKeys, sendMouse, withholdClick,

  flushLog, frameHolders, keepAnswer, moveInHistory, nextPaint, placeInParent, readOrigin, readTitle,
  runScript, stopLoading,
};

/**
 * Answers with JSON text, which crosses into WASM in one copy.
 * @param {keyof Operations} name
 * @param {unknown} args Rust has written them from the operation's own type.
 */
async function answer(name, args) {
  if (IS_CONTENT_SCRIPT && !hasExtensionApis()) return JSON.stringify("cut off");
  try {
    return answerAsJson(await operations[name](/** @type {never} */ (args)));
  } catch (error) {
    return JSON.stringify(error instanceof NodeGone ? "gone" : { failed: String(error) });
  }
}

// All but `answer` take or give a live element, which only the debugger can pass.
Object.assign(globalThis, { tabreins: { answer, elementOf, idOf, holdChooser, listening: { add: noteListener } } });

watchForDownloads();
acceptDriver(answer);
listenForIndications();
watchBarPresses();
watchTopLayer();
watchEdits();
