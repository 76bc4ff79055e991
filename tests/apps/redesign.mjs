// Seeded redesigns of a saved page. This runs in the page. It knows each control by its place before the redesign, and
// leaves no mark of that in the markup.
export const KINDS = ["renamed", "moved", "restyled", "translated", "reordered", "removed"];

export function redesign() {
  const query = new URLSearchParams(location.search);
  const controls = [...document.querySelectorAll("a[href], button, input, select, textarea, summary")];
  const onClick = (event) => {
    event.preventDefault();
    const place = controls.findLastIndex((control) => control.contains(event.target));
    navigator.sendBeacon(`${location.origin}/pressed?case=${query.get("case")}&place=${place}`);
  };
  addEventListener("click", onClick, true);
  if (!query.has("kind")) return;

  let state = Number(query.get("case")) * 7919 + 13;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const pick = (list) => list[Math.floor(random() * list.length)];
  const place = Number(query.get("place"));
  // A redesign changes no data.
  const DATA = "#result_list tbody, #issue-list, #repo-files-table";
  const textsIn = (root) => {
    const [walker, texts] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), []];
    while (walker.nextNode()) texts.push(walker.currentNode);
    return texts.filter((text) => text.data.trim() && !text.parentElement.closest(`script, style, ${DATA}`));
  };
  const reword = (root, change) => {
    for (const text of textsIn(root)) text.data = change(text.data);
    for (const element of [root, ...root.querySelectorAll("*")].filter((element) => !element.closest(DATA))) {
      const names = ["aria-label", "title", "alt", "placeholder", "data-tooltip-content", ...(element.type === "submit" && element.localName === "input" ? ["value"] : [])];
      for (const name of names.filter((name) => element.getAttribute(name))) element.setAttribute(name, change(element.getAttribute(name)));
    }
  };
  const foreign = (text) => text.replace(/\p{L}/gu, (letter) => "zkuvopymetarigwlbnsdjhcfqx"[letter.toLowerCase().charCodeAt(0) % 26]);
  const rename = (control) => {
    const change = pick([foreign, (text) => text.replace(/\p{L}+/u, foreign), (text) => text.replace(/\p{L}+(?=\P{L}*$)/u, foreign)]);
    for (const element of [control, ...(control.labels ?? [])]) reword(element, change);
  };
  const renameSome = () => controls.filter((control, at) => at === place || random() < 0.15).forEach(rename);
  const target = controls[place];

  ({
    renamed: renameSome,
    moved() {
      renameSome();
      const block = target.closest("tr, .item-list > *, .flex-item, li, .form-row, form") ?? target.parentElement;
      block.parentElement[pick(["prepend", "append"])](block);
    },
    restyled() {
      const looks = [...document.querySelectorAll("body *")].map((element) => [element, getComputedStyle(element).display]);
      for (const [element, display] of looks) {
        if (display === "none") element.style.display = "none";
        element.setAttribute("class", `c${Math.floor(random() * 1e6)}`);
        element.removeAttribute("inert");
      }
      for (const control of controls) {
        if (control.matches("a")) control.role = control.role === "button" ? "link" : "button";
        else if (control.matches("button, [type=submit]")) control.role = "link";
        else if (control.matches("[type=checkbox]")) control.role = "switch";
        else if (control.matches("[type=text], [type=search]")) control.type = control.type === "text" ? "search" : "text";
      }
    },
    translated() {
      reword(document.body, foreign);
      document.documentElement.lang = "eo";
    },
    reordered() {
      renameSome();
      const list = (target.closest("tr, .flex-item, li, .form-row") ?? target).parentElement;
      list.append(...[...list.children].map((child) => [random(), child]).sort(([a], [b]) => a - b).map(([, child]) => child));
    },
    removed() {
      (target.closest(DATA) ? (target.closest("tr, .flex-item, .repo-file-item") ?? target) : target).remove();
      if (random() < 0.5) renameSome();
    },
  })[query.get("kind")]();
}
