// Django's admin, over a small library.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../../support/scratch.mjs";
import { openDatabase } from "../database.mjs";
import { fromPypi } from "../install.mjs";
import { startServer } from "../server.mjs";

const source = fromPypi("django", "5.2.20");
const [USER, PASSWORD] = ["librarian", "quiet-please-7"];

const GIVEN_NAMES = ["Ada", "Bruno", "Chiara", "Dmitri", "Elif", "Farid", "Greta", "Hiro"];
const FAMILY_NAMES = ["Abara", "Brandt", "Costa", "Duval", "Eriksen", "Fontaine", "Gupta", "Horvat"];
const TOPICS = ["Astronomy", "Botany", "Cooking", "Geology", "History", "Music", "Sailing", "Travel"];
const SUBJECTS = ["Rivers", "Orchards", "Bridges", "Comets", "Harbours", "Glaciers", "Markets", "Lanterns"];
const FORMS = ["A Year of", "Notes on", "The Book of", "Among the", "Drawing"];

/** Leaves 64 authors, 8 topics and 40 books, of which every fourth is lost. */
function reset(query) {
  query("BEGIN IMMEDIATE");
  for (const table of ["chapter", "book_topics", "book", "topic", "author"]) query(`DELETE FROM library_${table}`);
  query("DELETE FROM django_admin_log");
  const authors = GIVEN_NAMES.flatMap((given) => FAMILY_NAMES.map((family) => `${given} ${family}`));
  authors.forEach((name, index) => query("INSERT INTO library_author (id, name, country) VALUES (?, ?, '')", index + 1, name));
  TOPICS.forEach((name, index) => query("INSERT INTO library_topic (id, name) VALUES (?, ?)", index + 1, name));
  FORMS.flatMap((form) => SUBJECTS.map((subject) => `${form} ${subject}`)).forEach((title, index) => {
    const [id, status] = [index + 1, (index + (index >> 3)) % 4 === 0 ? "lost" : "shelved"];
    query("INSERT INTO library_book (id, title, author_id, shelf_mark, status) VALUES (?, ?, ?, ?, ?)", id, title, id, `A-${id}`, status);
  });
  query("COMMIT");
}

/** Gives `{url, query(sql, ...values), reset(), signIn(agent)}`. */
async function start() {
  const python = join(await source.install(), "bin/python");
  const home = scratch();
  for (const name of ["serve.py", "library"]) cpSync(join(import.meta.dirname, name), join(home, name), { recursive: true });
  const [origin] = await startServer(python, ["serve.py", USER, PASSWORD], { home, ready: /http:\/\/127\.0\.0\.1:\d+(?=\/)/ });
  const url = `${origin}/admin/`;
  const query = openDatabase(join(home, "library.db"));
  reset(query);

  async function signIn(agent) {
    await agent.ok("navigate", { url });
    const fields = [
      { target: 'textbox "Username"', value: USER },
      { target: 'textbox "Password"', value: PASSWORD },
    ];
    await agent.ok("fill", { fields, submit: true });
  }
  return { url, query, reset: () => reset(query), signIn };
}

export const application = { name: "Django", source, start };
