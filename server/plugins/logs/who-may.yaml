# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_shared_runs:
  - log_query
  - log_list_errors
  - log_count
  - log_get_cause
