# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_the_box:
  - tool_list
administration:
  - plugin_list
  - plugin_reload
  - plugin_set_enabled
