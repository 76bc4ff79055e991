import { useVirtualizer } from "@tanstack/react-virtual";
import { createElement as h, useRef } from "react";
import { createRoot } from "react-dom/client";

const ROW_HEIGHT = 40;
window.opened = [];

function Invoices() {
  const pane = useRef(null);
  const list = useVirtualizer({ count: 10_000, estimateSize: () => ROW_HEIGHT, getScrollElement: () => pane.current });
  // Keyed by slot, so scrolling recycles each element for another invoice.
  const rows = list
    .getVirtualItems()
    .map(({ index, start }, slot) =>
      h(
        "li",
        { key: slot, style: { position: "absolute", top: start } },
        `Invoice ${index} `,
        h("button", { onClick: () => window.opened.push(index) }, "Open"),
      ),
    );
  const content = h("ul", { style: { position: "relative", margin: 0, height: list.getTotalSize() } }, rows);
  return h("section", { ref: pane, "aria-label": "Invoices", style: { height: 400, overflow: "auto" } }, content);
}

createRoot(document.querySelector("main")).render(h(Invoices));
