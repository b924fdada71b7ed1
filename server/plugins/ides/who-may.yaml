# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_the_box:
  - ide_list_running
  - ide_get_health
  - ide_list_processes
changes_to_the_box:
  - ide_attach
  - ide_detach
  - ide_profile
  - ide_stop_process
