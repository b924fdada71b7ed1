import { matchingRows } from "../../../shared/text-matcher";
import { serveJobs } from "../../kernel/bounded-thread";

serveJobs(matchingRows);
