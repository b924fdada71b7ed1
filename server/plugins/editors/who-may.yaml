# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_the_box:
  - ide_indexing_status
pages:
  - editor_list_tabs
  - editor_get_active
  - editor_open
  - code_get_problems
  - code_get_structure
  - code_find_symbol
  - code_find_usages
  - code_find_definition
  - ide_list_commands
changes_to_the_box:
  - ide_run_command
