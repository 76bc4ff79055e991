// A job taught by hand in each real application replays, as the application itself shows. TABREINS_REPLAYS says how often.
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { startWithBrowser } from "./apps/jobs.mjs";
import { lessons } from "./apps/lessons.mjs";
import { teardown } from "./support/teardown.mjs";
import { teach } from "./support/teaching.mjs";
import { until } from "./support/until.mjs";

const REPLAYS = Number(process.env.TABREINS_REPLAYS ?? 3);

for (const [folder, ofApplication] of Object.entries(lessons)) {
  const [{ application }, { jobs }] = await Promise.all([import(`./apps/${folder}/app.mjs`), import(`./apps/${folder}/jobs.mjs`)]);
  for (const [name, lesson] of Object.entries(ofApplication)) {
    test(`${application.name}: ${name}`, { skip: application.source.missing() }, async (t) => {
      t.after(teardown);
      const [{ app, browser }, job] = [await startWithBrowser(application), jobs.find((job) => job.name === name)];
      const first = await job.prepare(app);
      const taught = await teach(browser, first.url, lesson);
      await job.check(app, first);
      writeFileSync(taught.file, taught.text.replace(JSON.stringify(first.url), '"{{var:url}}"'));
      for (let round = 0; round < REPLAYS; round++) {
        const task = await job.prepare(app);
        await taught.replay("--var", `url=${task.url}`);
        // The server may still be storing the last step's request.
        await until("the job's result", async () => (await job.check(app, task), true)).catch(() => job.check(app, task));
      }
      t.diagnostic(`${taught.steps.length} steps, ${REPLAYS} replays`);
    });
  }
}
