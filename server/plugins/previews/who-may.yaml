# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
pages:
  - preview_open
  - preview_list
  - preview_close
  - preview_list_requests
  - preview_enter
