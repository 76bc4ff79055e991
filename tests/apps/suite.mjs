import { test } from "node:test";
import { FULL } from "../support/index.mjs";
import { startWithBrowser, transcript } from "./jobs.mjs";

/** Makes a test of each job. They are skipped, with the reason, where the application cannot be installed. */
export async function testJobs(application, jobs, { onlyInFull = false } = {}) {
  const skip = onlyInFull && !FULL ? "runs only under --full" : application.source.missing();
  const running = skip ? undefined : await startWithBrowser(application);
  for (const job of jobs) {
    test(job.name, { skip }, async () => {
      const { calls, error } = await running.attempt(job);
      if (error) throw new Error(`${error.message}\n\n${transcript(calls)}`, { cause: error });
    });
  }
}
