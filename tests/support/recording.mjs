/**
 * A script for a test page. For each event of `types` (separated by spaces) it adds the value of
 * `describe`, an expression of `event`, to the page's `events`.
 */
export function recording(types, describe = "event.target.id") {
  return `<script>
    var events = [];
    for (const type of "${types}".split(" ")) {
      addEventListener(type, (event) => events.push(${describe}), true);
    }
  </script>`;
}
