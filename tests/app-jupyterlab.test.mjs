// Whole jobs in JupyterLab, judged by its files and API.
import { application } from "./apps/jupyterlab/app.mjs";
import { jobs } from "./apps/jupyterlab/jobs.mjs";
import { testJobs } from "./apps/suite.mjs";

await testJobs(application, jobs, { onlyInFull: true });
