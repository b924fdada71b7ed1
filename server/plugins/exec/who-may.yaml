# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
administration:
  - exec_get_settings
  - exec_save_settings
changes_to_the_box:
  - exec_execute_script
