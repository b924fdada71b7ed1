# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_the_box:
  - ide_list_running
  - ide_get_health
changes_to_the_box:
  - ide_attach
  - ide_detach
