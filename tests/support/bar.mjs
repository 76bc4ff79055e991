// The bar in an agent's tab, under a real mouse.
import { until } from "./until.mjs";

/** A page's script that notes in `window.heard` every part of a press that reaches it, at the earliest point. */
export const HEARS_PRESSES = `<script>
  window.heard = [];
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"]) {
    addEventListener(type, ({ clientX: x, clientY: y, tangentialPressure }) => heard.push({ type, x, y, byAgent: tangentialPressure > 0 }), true);
  }
</script>`;

/** The middle of the bar's button in the page. The accessibility tree would not list it where it is inert. */
function placeOfButton(page, label) {
  return page.session(async (send) => {
    const { root } = await send("DOM.getDocument", { depth: -1, pierce: true });
    const all = (node) => [node, ...[...(node.children ?? []), ...(node.shadowRoots ?? [])].flatMap(all)];
    const bar = all(root).find(({ localName }) => localName === "tabreins-indicator");
    const button = bar && all(bar).find(({ localName, children }) => localName === "button" && children[0].nodeValue === label);
    // The bar may change between the two questions.
    const box = button && (await send("DOM.getBoxModel", { nodeId: button.nodeId }).catch(() => undefined));
    return box && { x: (box.model.border[0] + box.model.border[4]) / 2, y: (box.model.border[1] + box.model.border[5]) / 2 };
  });
}

/** Where on the screen the bar's button is, once it has come to rest and is painted. */
export function findBarButton(desktop, page, label) {
  let last;
  return until(`the bar's ${label}`, async () => {
    const [before, inPage] = [last, await placeOfButton(page, label)];
    last = inPage && (await desktop.onScreen(page, inPage));
    // Just below a button, the bar's own colour shows.
    return last && before?.x === last.x && before.y === last.y && desktop.colourAt({ x: last.x, y: last.y + 17 }) === "#202124" && last;
  });
}

export async function pressBarButton(desktop, page, label, options) {
  await desktop.clickAt(await findBarButton(desktop, page, label), options);
}
