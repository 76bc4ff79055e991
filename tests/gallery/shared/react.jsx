// A page of controlled React fields.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { searchAuthors } from "./data.mjs";
import { field } from "./field.mjs";

function Row({ declared, Draw }) {
  const [value, set] = useState(declared.value);
  declared.value = value;
  const { name } = declared;
  return (
    <div style={{ margin: 16, width: 420 }}>
      <Draw name={name} id={name.replaceAll(" ", "-")} value={value} set={set} />
    </div>
  );
}

/** Each row is `[name, declaration, component]`, and the component gets `{name, id, value, set}`. */
export function show(rows, Around = "div") {
  const drawn = rows.map(([name, kind, Draw]) => <Row key={name} declared={field(name, kind)} Draw={Draw} />);
  createRoot(document.querySelector("main")).render(<Around>{drawn}</Around>);
}

/** The authors that the server finds, a moment after the last change of the query. */
export function useAuthors() {
  const [query, setQuery] = useState("");
  const [authors, setAuthors] = useState([]);
  useEffect(() => {
    if (!query) return;
    const timer = setTimeout(async () => setAuthors(await searchAuthors(query)), 150);
    return () => clearTimeout(timer);
  }, [query]);
  return [authors, setQuery];
}
