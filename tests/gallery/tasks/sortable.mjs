import Sortable from "sortablejs";

const items = ["Wedge", "Throw", "Glaze", "Fire"].map(
  (name) => `<li data-id="${name}" style="padding: 16px">${name}</li>`,
);
document.querySelector("main").innerHTML = `<ul>${items.join("")}</ul>`;

// With `forceFallback` it follows pointer events instead of HTML5 drag and drop.
const sortable = new Sortable(document.querySelector("ul"), {
  forceFallback: location.search === "?pointer",
  onEnd: () => (window.order = sortable.toArray()),
});
