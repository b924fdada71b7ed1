# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_shared_runs:
  - read_answer
