import { DatabaseSync } from "node:sqlite";
import { onTeardown } from "../support/teardown.mjs";

/** Opens an application's SQLite file beside the application. Gives `query(sql, ...values)`, which gives the rows. */
export function openDatabase(path) {
  const database = new DatabaseSync(path);
  database.exec("PRAGMA busy_timeout = 20000; PRAGMA synchronous = OFF");
  onTeardown(() => database.close());
  return (sql, ...values) => database.prepare(sql).all(...values).map((row) => ({ ...row }));
}
