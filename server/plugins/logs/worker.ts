/** The thread in which logs are read as records, bundled by itself. */
import { serveJobs } from "../../kernel/bounded-thread";
import { answer } from "./reading/jobs";

serveJobs(answer);
