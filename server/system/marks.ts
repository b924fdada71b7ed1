/** Every process of a run inherits the run's id in this variable, which is how strays are found. */
export const RUN_TAG = "PORTHOLE_PROCESS_ID";

/** The runner's process title, by which one runner knows another, and a stop knows to spare it. */
export const RUNNER_TITLE = "porthole-runner";
