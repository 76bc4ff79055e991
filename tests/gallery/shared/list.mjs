// What the pages of sortable lists have in common. The address's query holds the library's options, as JSON.
export const options = JSON.parse(decodeURIComponent(location.search.slice(1)) || "{}");
export const LISTS = [["Wedge", "Throw", "Trim", "Glaze", "Fire"], ["Pack", "Label", "Ship"]];

document.head.insertAdjacentHTML("beforeend", `<style>
  main { display: flex; gap: 40px; align-items: start } ul { width: 220px; margin: 0; padding: 8px; background: #eee }
  li { list-style: none; margin: 4px 0; padding: 10px; background: white; user-select: none; box-sizing: border-box }
  li[data-name=Trim] { padding-bottom: 50px }</style>`);

/** Draws the lists for a library that works on plain elements, and gives them. */
export function drawLists() {
  const item = (name) => `<li data-name="${name}"><span>${name}</span></li>`;
  document.querySelector("main").innerHTML = LISTS.map((names) => `<ul>${names.map(item).join("")}</ul>`).join("");
  return [...document.querySelectorAll("ul")];
}

/** The names in each list, as the page shows them. */
window.order = () => [...document.querySelectorAll("ul")].map((list) => [...list.children].map((it) => it.dataset.name).join(" "));
