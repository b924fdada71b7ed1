# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_the_box:
  - ide_indexing_status
pages:
  - editor_list_tabs
  - editor_get_active
  - editor_open
