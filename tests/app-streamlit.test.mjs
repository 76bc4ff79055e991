// Whole jobs in a Streamlit app, judged by the file that it writes.
import { application } from "./apps/streamlit/app.mjs";
import { jobs } from "./apps/streamlit/jobs.mjs";
import { testJobs } from "./apps/suite.mjs";

await testJobs(application, jobs, { onlyInFull: true });
